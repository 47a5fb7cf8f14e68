"""A small run of every chapter on the built-in data, and the files of its book."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from importlib.metadata import version
from urllib.parse import unquote, urldefrag, urlparse

import pytest
from book.small_studies import BUILT_IN, computed_text, executed_cells, run

from nextplace.study.folder import OutputFolder
from nextplace.study.links import LINK, Targets
from nextplace.study.schedule import followed
from nextplace.study.sources import OWN, built_in_sources, chapters

pytestmark = pytest.mark.xdist_group("built-in")
CHAPTERS = {chapter.name: chapter.part for chapter in chapters(built_in_sources()) if chapter.part != OWN}
# Each script gets its own names, and all share one process, which spares a minute of imports.
RUN_SCRIPTS = """
import contextlib, io, json, sys
printed = {}
for chapter, script in json.load(sys.stdin).items():
    with contextlib.redirect_stdout(io.StringIO()) as text:
        exec(compile(script, chapter, "exec"), {"__name__": "__main__"})
    printed[chapter] = text.getvalue()
print(json.dumps(printed))
"""


def examples(cells):
    return [cell for cell in cells if "example" in cell["metadata"].get("tags", [])]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_chapter_runs_to_its_end(study, chapter):
    text = computed_text(study, chapter)
    assert len(text) > 200
    assert "gives the method only" not in text
    assert not re.search(r"\bnan\b|<NA>|\binf\b", text)
    assert text.startswith("The answer") or CHAPTERS[chapter] == "reference"
    if CHAPTERS[chapter] == "people":
        assert "Simulated" in text


def test_each_chapter_waits_for_those_whose_tables_it_reads(study):
    records = {name[:2]: record for name, record in OutputFolder(study / "out").records().items()}
    writers = {table: number for number, record in records.items() for table in record["written"]}
    for number, record in records.items():
        read = {writers.get(table, number) for table in [*record["uses"]["reads"], *record["uses"]["lacks"]]}
        assert read <= {number, *followed(number)}


def test_a_second_run_does_nothing(study):
    assert run(study, **BUILT_IN) == ""


def test_a_chapter_runs_by_hand_and_changes_no_result(study):
    def results():
        return {path: path.stat().st_mtime_ns for path in (study / "out").rglob("*")}

    before = results()
    [script] = (built_in_sources() / "notebooks").glob("03_*.py")
    done = subprocess.run([sys.executable, script], cwd=study, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "lasts for this session" in done.stderr
    assert results() == before


def test_the_downloaded_examples_run_in_an_empty_folder_and_print_what_the_page_shows(study, tmp_path):
    scripts, shown = {}, {}
    for chapter in CHAPTERS:
        notebook = json.loads((study / f"out/html/downloads/{chapter}.ipynb").read_bytes())
        if cells := examples(notebook["cells"]):
            scripts[chapter] = "\n".join("".join(cell["source"]) for cell in cells)
            outputs = [output for cell in examples(executed_cells(study, chapter)) for output in cell["outputs"]]
            shown[chapter] = "".join("".join(output.get("text", "")) for output in outputs)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NEXTPLACE")}
    done = subprocess.run(
        [sys.executable, "-c", RUN_SCRIPTS],
        input=json.dumps(scripts),
        cwd=tmp_path,
        env=environment | {"MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == shown
    assert all(shown.values())
    assert len(shown) > 20


def test_every_link_within_the_book_leads_to_one_place(study):
    pages = {path: path.read_text("utf-8") for path in (study / "out/html").resolve().glob("[bn]*/*.html")}
    ids = {path: Counter(re.findall(r' id="([^"]+)"', text)) for path, text in pages.items()}
    for path, text in pages.items():
        for link in set(re.findall(r'<(?:a|img|source) [^>]*(?:href|src|srcset)="([^"]+)"', text)):
            target, anchor = urldefrag(link)
            if not urlparse(target).scheme:
                file = (path.parent / unquote(target)).resolve() if target else path
                assert file.exists(), (path.name, link)
                assert not anchor or ids[file][unquote(anchor)] == 1, (path.name, link)


def test_no_link_to_a_chapter_is_mistyped(study):
    """The book drops a link to what a study lacks, and the built-in study lacks nothing."""
    root = built_in_sources()
    targets = Targets(list((study / "out/results/.nextplace/chapters").glob("*.ipynb")))
    sources = [*root.glob("book/**/*.md"), *root.glob("notebooks/*.py")]
    links = [link for source in sources for link in LINK.finditer(source.read_text("utf-8"))]
    assert len(links) > 100
    lost = [link for link in links if targets.rewritten(link) == link["text"]]
    assert [link[0] for link in lost if link["chapter"] != "22_your_data"] == []


def test_every_result_has_its_downloads(study):
    for chapter in CHAPTERS:
        page = (study / f"out/html/notebooks/{chapter}.html").read_text("utf-8")
        for result in re.findall(r'<figure class="result.*?</figure>', page, re.DOTALL):
            offered = set(re.findall(r'\.(\w+)" download', result))
            assert ("pdf" in offered, {"csv", "tex"} <= offered) == ("<img" in result, "<table" in result)


def test_the_citation_has_this_version(study):
    assert f"version {version('nextplace')}, BSD-3-Clause" in (study / "out/html/book/citing.html").read_text("utf-8")
