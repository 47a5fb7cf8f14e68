"""Executing one chapter with papermill, and making the result fit to publish."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError

from nextplace.core import progress
from nextplace.core.errors import ChapterFailed, InputError, NotEnoughData
from nextplace.study import pages
from nextplace.study.chapter import OUT_VARIABLE, WORK_VARIABLE
from nextplace.study.folder import DOWNLOADS, PUBLIC, OutputFolder, raise_if_full, write_text
from nextplace.study.kernels import kernel_manager
from nextplace.study.notes import Notes
from nextplace.study.privacy import FIGURE_CONTENTS, Publication, authored
from nextplace.study.sources import Chapter


class Draft(NamedTuple):
    """A chapter's work, none of which is among the study's results yet.

    `notebook` is its page as JSON, and `results` the folder of its tables and figures. `ended_by` is the reason why it
    stopped early, if it had too little data.
    """

    notebook: str
    results: Path
    part: str | None
    uses: dict[str, list[str]]
    publication: Publication
    ended_by: str | None


def execute(
    chapter: Chapter, folder: OutputFolder, work: Path, context: dict[str, Any], guard: Callable[[int], None], said: Any
) -> Draft:
    """Run the chapter in the scratch folder `work`, with the `context` that `open_study` needs.

    `guard` is told the id of its process, and its messages are written to the file `said`.
    """
    source = chapter.read()
    source.metadata = nbformat.from_dict({"kernelspec": pages.KERNEL})
    copy, copy_name = pages.downloadable(source, chapter.part), f"{DOWNLOADS}{chapter.name}.ipynb"
    root_url = "../" * chapter.entry.count("/")
    headings = re.findall(r"^#+ (.*)", "\n".join(c.source for c in source.cells if c.cell_type == "markdown"), re.M)
    own = {"chapter": chapter.name, "part": chapter.part, "root_url": root_url, "headings": headings}
    (work / "context.json").write_text(json.dumps(context | own))
    environment = {
        OUT_VARIABLE: str(folder.root),
        WORK_VARIABLE: str(work),
        progress.INTERVAL_VARIABLE: "0.5" if progress.is_watched() else "60",
        "IPYTHONDIR": str(work),  # The user's start-up files must not change a result.
        "OMP_WAIT_POLICY": "PASSIVE",  # An idle thread leaves its core to another chapter.
        "MPLBACKEND": "agg" if context["tables_only"] else "module://matplotlib_inline.backend_inline",
    }
    if context["tables_only"]:
        source.cells = [cell for cell in source.cells if "remove-input" not in pages.tags(cell)]
    ended_by, log = None, work / "kernel.log"
    try:
        papermill.execute_notebook(
            source,
            work / "executed.ipynb",
            progress_bar=False,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
            stderr_file=said,
            start_timeout=300,
            kernel_manager_class=kernel_manager(chapter.stem.parent, environment, log, guard),
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        if error.ename != NotEnoughData.__name__:
            traceback = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
            raise_if_full(traceback)
            raise ChapterFailed(f"{traceback}\n\n{chapter.name} failed: {error.ename}: {error.evalue}") from None
        ended_by = error.evalue
    except DeadKernelError:
        last_words = log.read_text(errors="replace")
        raise ChapterFailed(
            f"{last_words}{chapter.name} failed: its Python process died, perhaps out of memory."
        ) from None
    notebook = nbformat.read(work / "executed.ipynb", as_version=4)
    if any(error.ename == "SystemExit" for error in _errors(notebook)):  # papermill takes that for a normal end.
        raise ChapterFailed(f"{chapter.name} failed: a cell exited before the chapter's end.")
    notes, page = Notes.read(work), pages.publishable(notebook, root_url + quote(copy_name))
    notes.uses["settings"].append("tables_only")
    if not context["tables_only"]:
        write_text(work / "results" / copy_name, nbformat.writes(copy))
        notes.uses["writes"].append(copy_name)
    publication = _with_page_and_files(notes.publication, page, source, work / "results")
    return Draft(nbformat.writes(page), work / "results", notes.part, notes.uses, publication, ended_by)


def _with_page_and_files(noted: Publication, page: Any, source: Any, results: Path) -> Publication:
    words = [noted.words, *(authored(cell.source.encode()) for cell in source.cells)]
    for output in (output for cell in page.cells for output in cell.get("outputs", [])):
        shown = output.get("data", {"text/plain": output.get("text")})
        if figure := shown.pop(FIGURE_CONTENTS, None):
            words.append(figure["words"])
            noted.numbers += figure["numbers"]
            noted.draws_individual |= figure["draws_individual"]
        words += [str(content) for kind, content in shown.items() if kind not in ("image/png", "image/jpeg")]
    files = [file for public in PUBLIC for file in (results / public).rglob("*")]
    words += [file.name for file in files]
    tables = [file.read_text("utf-8") for file in files if file.suffix == ".csv"]
    return replace(noted, words="\n".join(words), numbers="\n".join([noted.numbers, *tables]))


def _errors(notebook: Any) -> list[Any]:
    return [output for cell in notebook.cells for output in cell.get("outputs", []) if output.output_type == "error"]
