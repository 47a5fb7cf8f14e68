"""Binding executed chapters and prose pages into `html/`, which changes only once the new book is whole."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import metadata
from pathlib import Path
from urllib.parse import quote

from nextplace.core.checksums import checksum, code_digest, digest
from nextplace.core.errors import ChapterFailed
from nextplace.study.book_files import source_files
from nextplace.study.children import guarded
from nextplace.study.contents import keep_chapters, read_contents, write_contents
from nextplace.study.folder import OutputFolder, not_ours, raise_if_full, read_json, write_text
from nextplace.study.links import Targets
from nextplace.study.sources import built_in_sources
from nextplace.study.study_file import STUDY_FILE, new_study_file, read_yaml

# Lists the files of the book, to tell them from any that the user added, such as a CNAME or a git repository.
LISTING = ".nextplace.json"
WITHDRAWN = "<!DOCTYPE html><title>Withdrawn</title><p>This book could show individuals. Build it again.</p>\n"


def check_replaceable(html: Path) -> None:
    """Refuse, before any work, to build over a site that is not ours."""
    if html.is_symlink() or html.is_file() or ((html / "index.html").exists() and not (html / LISTING).exists()):
        raise not_ours(html)


def published(html: Path) -> list[Path]:
    """The files under `html` that a run wrote. The listing may have come from anywhere, with a clone."""
    names = map(Path, read_json(html / LISTING).get("files", []))
    return [html / name for name in names if not name.is_absolute() and ".." not in name.parts]


def withdraw(html: Path) -> None:
    """Put a notice in the place of each of the book's pages, and delete its other files."""
    files = published(html)
    pages = [file for file in files if file.suffix == ".html"]
    _delete(files, html)
    for page in pages:
        write_text(page, WITHDRAWN)
    if files:
        write_text(html / LISTING, json.dumps({"files": [page.relative_to(html).as_posix() for page in pages]}))


class Book:
    """The pages under `sources`, with the executed `notebooks` (by table-of-contents entry) as the chapters.

    `files` are the results that those pages show or offer for download. `first` is the entry that opens the book
    in the place of its home page.
    """

    def __init__(
        self, sources: Path, notebooks: dict[str, Path], files: list[str], first: str | None, folder: OutputFolder
    ) -> None:
        self._folder, self._entries, self._first = folder, set(notebooks), first
        self._files = {Path(name): folder.results / name for name in files}
        self.prose = {
            name: sources / name for name in source_files(sources) if name.parts[0] not in ("notebooks", "data")
        }
        self._pages = self.prose | {Path(f"{entry}.ipynb"): path for entry, path in notebooks.items()}
        checksums = {str(name): checksum(path) for name, path in (self._pages | self._files).items()}
        self._fingerprint = digest([code_digest(), checksums])

    @property
    def is_bound(self) -> bool:
        """Whether `html/` holds these very pages."""
        html = self._folder.html
        return read_json(html / LISTING).get("fingerprint") == self._fingerprint and all(
            map(Path.exists, published(html))
        )

    @property
    def is_stale(self) -> bool:
        """Whether `html/` holds another book."""
        return (self._folder.html / LISTING).exists() and not self.is_bound

    def bind(self) -> None:
        print("Building the book", file=sys.stderr, flush=True)
        with self._folder.scratch() as stage:
            self._stage(stage)
            built = _build(stage)
            for name, path in self._files.items():
                (built / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, built / name)
            if self._first:
                write_text(
                    built / "index.html", f'<meta http-equiv="Refresh" content="0; url={quote(self._first)}.html">\n'
                )
            self._publish(built)

    def _stage(self, stage: Path) -> None:
        """Copy the pages, leaving no entry for, or link to, a chapter that this study does not have."""
        targets = Targets([self._pages[Path(f"{entry}.ipynb")] for entry in self._entries])
        for name, path in self._pages.items():
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_bytes(targets.linked(path))
        (stage / "citation.bib").write_text(_citation(), "utf-8")
        (stage / STUDY_FILE).write_text(new_study_file(), "utf-8")  # The manual shows the defaults, never this study.
        contents = read_contents(stage)
        keep_chapters(contents, self._entries.__contains__)
        write_contents(stage, contents)

    def _publish(self, built: Path) -> None:
        """Move the files in one by one. The folder itself stays, so whatever else it holds is never touched."""
        html = self._folder.html
        old = {path.relative_to(html).as_posix() for path in published(html)}
        new = {path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()}
        if taken := [name for name in sorted(new - old) if os.path.lexists(html / name)]:
            raise not_ours(html / taken[0])
        write_text(html / LISTING, json.dumps({"files": sorted(old | new)}))
        for name in new:
            (html / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(built / name, html / name)
        _delete((html / name for name in old - new), html)
        write_text(html / LISTING, json.dumps({"fingerprint": self._fingerprint, "files": sorted(new)}))


def _citation() -> str:
    """A BibTeX entry for the version that builds the book."""
    package = metadata("nextplace")
    fields = {
        "author": f"{{{package['Author']}}}",
        "title": "nextplace: how predictable is human movement?",
        "year": read_yaml(built_in_sources() / "_config.yml")["copyright"],
        "note": f"Software, version {package['Version']}, {package['License-Expression']} licence",
    }
    return "@misc{nextplace,\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}\n"


def _build(stage: Path) -> Path:
    # The search for garbage would take a quarter of the time.
    launcher = "import gc; gc.set_threshold(200_000); from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-Pc", launcher, "build", str(stage), "--warningiserror", "--keep-going", "--quiet"]
    with guarded() as guard:
        build = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
        )
        guard(build.pid)
        said = build.communicate()[0].decode(errors="replace")
    if build.returncode:
        raise_if_full(said)
        causes = re.findall(r"^.*(?:WARNING|ERROR).*$", said, re.MULTILINE) or [said]
        raise ChapterFailed("\n".join([*causes, "The book could not be built."]).replace(f"{stage}/", ""))
    return stage / "_build" / "html"


def _delete(files: Iterable[Path], html: Path) -> None:
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in file.relative_to(html).parents[:-1]:
                (html / folder).rmdir()
