"""An executed chapter made into its page of the book, and its source into a notebook to take away."""

import re
from functools import cache
from typing import Any

import nbformat
from nbformat import v4

from nextplace.study import display
from nextplace.study.sources import built_in_sources

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
METADATA = {"kernelspec": KERNEL, "language_info": {"name": "python", "pygments_lexer": "ipython3"}}
HOW_TO_RUN = (
    "*This notebook needs the `nextplace` package. The examples before `open_study` run anywhere. The rest reads a "
    "study's results: start it in a folder where `nextplace run` has run.*"
)


def downloadable(source: Any, part: str | None) -> Any:
    """The chapter's cells, without any output or note that Jupyter may have saved beside them."""
    makers = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell, "raw": v4.new_raw_cell}
    cells = [makers[cell.cell_type](cell.source, metadata={"tags": tags(cell)}) for cell in source.cells]
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = plain_markdown(cell.source)
    cells.insert(1, v4.new_markdown_cell(HOW_TO_RUN))
    return _notebook(cells, METADATA | ({"nextplace": {"part": part}} if part else {}))


def plain_markdown(text: str) -> str:
    """Without the book's own markup, which Jupyter would show raw, or links to its other pages."""
    text = re.sub(r"\{cite:([tp])\}`([^`]*)`", lambda role: _citation(role[2].split(","), role[1] == "t"), text)
    text = re.sub(r"\{eq\}`([^`]*)`", r"(\1)", text)
    text = re.sub(r"\{[\w:]+\}`([^`<]*?)\s*(<[^`]*>)?`", r"\1", text)
    text = re.sub(r"^(:::+|```+)\{\w+\} *(.+?)$(.*?)^\1$", r"**\2**\n\3", text, flags=re.MULTILINE | re.DOTALL)
    return re.sub(r"\[([^][]*)\]\([\w./-]+\.(md|ipynb)(#[^)]*)?\)", r"\1", text)


def _citation(keys: list[str], is_in_sentence: bool) -> str:
    works = []
    for key in map(str.strip, keys):
        if not (entry := _bibliography().get(key)):
            works.append(key)
            continue
        names = [person.rich_last_names[0].render_as("text") for person in entry.persons["author"]]
        authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        works.append(f"{authors} ({entry.fields['year']})" if is_in_sentence else f"{authors}, {entry.fields['year']}")
    return "; ".join(works) if is_in_sentence else f"({'; '.join(works)})"


@cache
def _bibliography() -> Any:
    from pybtex.database import parse_file

    return parse_file(built_in_sources() / "book/references.bib").entries


def publishable(executed: Any, notebook_url: str) -> Any:
    """Strip what could hold a local path: papermill's notes, warnings and tracebacks.

    After a cell that had too little data the prose stays, since it still explains the method, and the code goes.
    """
    cells: list[Any] = []
    ended = False
    for cell in executed.cells:
        if "papermill-error-cell-tag" in tags(cell) or (ended and cell.cell_type == "code"):
            continue
        cell.metadata = nbformat.from_dict({"tags": tags(cell)})
        outputs = []
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                ended = True
                reason = f"{output.evalue} The rest of this chapter gives the method only."
                outputs.append(_html(display.not_computed(reason)))
            elif output.get("name") != "stderr":
                outputs.append(output)
        if cell.cell_type == "code":
            cell.outputs = outputs
        cells.append(cell)
    _drop_repeated_figures(cells)
    link = f'<p class="take-away">{display.link(notebook_url, "Download this chapter as a notebook")}</p>'
    opening = [*_take(cells, display.ANSWER), *_take(cells, display.BANNER)[:1], _html(link)]
    return _notebook(_under_title(cells, opening), METADATA)


def tags(cell: Any) -> list[str]:
    return cell.metadata.get("tags", [])


def _drop_repeated_figures(cells: list[Any]) -> None:
    """Jupyter shows a pyplot figure when its cell ends. If a later cell gave it a caption, only that showing stays."""
    bare: dict[str, tuple[Any, Any]] = {}
    for cell in cells:
        for output in list(cell.get("outputs", [])):
            if "image/png" in output.get("data", {}):
                bare[output.data.get("text/plain")] = cell, output
            elif earlier := bare.pop(output.get("metadata", {}).pop("repeats", ""), None):
                earlier[0].outputs.remove(earlier[1])


def _take(cells: list[Any], opening_tag: str) -> list[Any]:
    taken = []
    for cell in cells:
        for output in list(cell.get("outputs", [])):
            if output.get("data", {}).get("text/html", "").startswith(opening_tag):
                cell.outputs.remove(output)
                taken.append(output)
    return taken


def _under_title(cells: list[Any], outputs: list[Any]) -> list[Any]:
    shown = v4.new_code_cell("# The book skips an empty cell.", metadata={"tags": ["remove-input"]}, outputs=outputs)
    for number, cell in enumerate(cells):
        if cell.cell_type == "markdown" and (title := re.search(r"^# .*", cell.source, re.MULTILINE)):
            head, cell.source = cell.source[: title.end()], cell.source[title.end() :]
            return [*cells[:number], v4.new_markdown_cell(head), shown, *cells[number:]]
    return [*cells, shown]


def _html(html: str) -> Any:
    return v4.new_output("display_data", {"text/html": html})


def _notebook(cells: list[Any], metadata: dict[str, Any]) -> Any:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # By default it is random, and the same chapter would give another file.
    return v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))
