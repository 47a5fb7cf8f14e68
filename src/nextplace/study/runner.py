"""Running a study: each chapter unless it is up to date, then the book."""

import json
import shutil
import time
from collections.abc import Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from nextplace.core import parallel
from nextplace.core.checksums import checksum, code_digest, digest, versions
from nextplace.core.errors import InputError
from nextplace.files.attributes import read_attributes
from nextplace.study import migrations, privacy, schedule
from nextplace.study.book import Book, check_replaceable, withdraw
from nextplace.study.children import guarded
from nextplace.study.fingerprints import check_inputs_are_safe, content_checksum, input_bytes, input_checksums
from nextplace.study.folder import DOWNLOADS, FIGURES, PUBLIC, RESULTS_FORMAT, OutputFolder, read_json, write_text
from nextplace.study.own_copy import check_imports
from nextplace.study.settings import Settings
from nextplace.study.sources import OWN, PARTS, Chapter, built_in_sources, chapters

if TYPE_CHECKING:
    from nextplace.study.execute import Draft

Checksums = dict[str, str | None]


def run(
    settings: Settings,
    sources: Path,
    out: Path,
    only: Collection[str] = (),
    book: bool = True,
    tables_only: bool = False,
) -> Path:
    """Bring `out` up to date with `settings` and the chapters under `sources`, and return the book's first page.

    `only` names chapters by the start of their file names; others run only if those need their tables. With it, or
    without `book`, no book is built and the results folder is returned.

    `tables_only` is for making the reference results. No chapter then runs unless it is named. They see none of the
    old results, draw no figure, and skip their cells tagged `remove-input`, which only compute sentences.
    """
    folder = OutputFolder(out.absolute())
    parts = {*settings.parts, None, *([OWN] if settings.traces or settings.counts else [])}
    supported = [chapter for chapter in chapters(sources) if chapter.part in parts]
    if unknown := [start for start in only if not any(chapter.name.startswith(start) for chapter in supported)]:
        raise InputError(f"No chapter of this study starts with {unknown[0]!r}.")
    wanted = [chapter for chapter in supported if chapter.name.startswith(tuple(only) or "")]
    if sources != built_in_sources():
        check_imports(wanted, sources)
    check_inputs_are_safe(settings, folder)
    if settings.attributes:
        read_attributes(settings.attributes, settings.encoding)  # Or its faults would show only ten chapters on.
    if book := book and not only and not tables_only:
        check_replaceable(folder.html)
    if settings.scheduler:
        parallel.connect(settings.scheduler).close()
    with folder.lock():
        migrations.complete_records(folder)
        if only:
            _check_data_is_named(settings, folder)
        if not settings.show_individuals:
            _withdraw_individuals(folder)
        study = _Run(settings, sources, supported, folder, tables_only)
        study.write_manifest(complete=False)
        if input_bytes(settings) <= schedule.MAX_INPUT_BYTES:
            study.run_ahead(wanted, min(parallel.thread_count(), schedule.MAX_AT_ONCE))
        for chapter in supported:
            study.update(chapter) if chapter in wanted else study.adopt(chapter)
        if not only:
            folder.forget(folder.records().keys() - study.current.keys())
        study.write_manifest(complete=study.finish(book))
    return folder.html / "index.html" if book else folder.results


def _check_data_is_named(settings: Settings, folder: OutputFolder) -> None:
    """A forgotten option must not put the built-in data in the place of the user's."""
    for record in folder.records().values():
        setting = PARTS.get(record["part"])
        if setting and record["data"] and record["part"] in settings.parts and not getattr(settings, setting):
            raise InputError(
                f"{folder.root} holds results on {record['data'][0]['name']}, and this command names no {setting}: "
                f"give --{setting} again, or choose another --out."
            )


def _withdraw_individuals(folder: OutputFolder) -> None:
    """Before the manifest says that nobody is shown, delete every page, summary and figure that may show someone."""
    if read_json(folder.manifest).get("settings", {}).get("show_individuals", True):
        withdraw(folder.html)
        for name, record in folder.records().items():
            if "show_individuals" in record["uses"]["settings"]:
                folder.notebook(name).unlink(missing_ok=True)
                private = {file: value for file, value in record["written"].items() if not file.startswith(PUBLIC)}
                folder.write_record(name, record | {"written": private})
        folder.forget([])


class _Job(NamedTuple):
    """A chapter that was started with this `source`, and had then `seen` these tables."""

    draft: "Future[Draft]"
    voice: schedule.Voice
    source: str
    seen: Checksums
    start_s: float


class _Run:
    """The state of one run. A chapter sees only the tables of earlier chapters that are `current`."""

    def __init__(
        self, settings: Settings, sources: Path, supported: list[Chapter], folder: OutputFolder, tables_only: bool
    ) -> None:
        self.folder, self.sources, self.chapters = folder, sources, supported
        self.settings = settings.model_dump(mode="json")
        self.inputs = input_checksums(settings)
        reference = sources / "data" / "reference"
        self.context = {"settings": self.settings, "reference": str(reference), "tables_only": tables_only}
        # What a chapter can note that it has used, besides tables.
        self.values = self.settings | self.inputs | {"parts": sorted(settings.parts), "tables_only": tables_only}
        self.values["reference"] = None if tables_only else content_checksum(reference)
        self.current: dict[str, dict[str, Any]] = {}
        self.terminal = schedule.Terminal()

    def update(self, chapter: Chapter) -> None:
        """Make the chapter current, and before it any that were skipped and whose tables it turns out to need."""
        last_read = set(self._record(chapter).get("uses", {}).get("reads", []))
        for earlier in self._earlier(chapter):
            if earlier.name not in self.current and last_read & set(self._record(earlier).get("written", {})):
                self.update(earlier)
        while not self.adopt(chapter):
            with self._started(chapter, schedule.Voice(self.terminal)) as job:
                reads = job.draft.result().uses["reads"]
                job.voice.close()  # Or those that it turns out to need would not be heard.
                if not self._supply(chapter, reads):
                    return self._keep(chapter, job)

    def run_ahead(self, wanted: list[Chapter], at_once: int) -> None:
        """Run side by side those that follow no skipped chapter. `update` must then find that they missed no table."""
        waiting = {
            one: earlier for one, earlier in schedule.waits(self.chapters).items() if {one, *earlier} <= {*wanted}
        }
        running: dict[Chapter, tuple[_Job, ExitStack]] = {}
        with ExitStack() as everything:
            voices = {chapter: everything.enter_context(closing(schedule.Voice(self.terminal))) for chapter in waiting}
            while waiting or running:
                for chapter, earlier in list(waiting.items()):
                    if len(running) < at_once and not earlier & {*waiting, *running}:
                        del waiting[chapter]
                        if self.adopt(chapter):
                            voices[chapter].close()
                        else:
                            own = everything.enter_context(ExitStack())
                            running[chapter] = own.enter_context(self._started(chapter, voices[chapter])), own
                ended = wait([job.draft for job, _ in running.values()], return_when=FIRST_COMPLETED).done
                for chapter, (job, own) in list(running.items()):
                    if job.draft in ended:
                        self._keep(chapter, job)
                        own.close()
                        del running[chapter]
        self.current = {}

    @contextmanager
    def _started(self, chapter: Chapter, voice: schedule.Voice) -> Iterator[_Job]:
        """Execute the chapter in another thread. It is killed, and its draft deleted, when the block ends."""
        from nextplace.study import kernels

        kernels.prepare()
        from nextplace.study.execute import execute

        seen, source, start_s = self._available(chapter), chapter.digest, time.perf_counter()
        context = self.context | {"available": [*seen]}
        with closing(voice), self.folder.scratch() as work, ThreadPoolExecutor(1) as thread, guarded() as guard:
            voice.write(f"[{self.chapters.index(chapter) + 1}/{len(self.chapters)}] {chapter.name}\n")
            draft = thread.submit(execute, chapter, self.folder, work, context, guard, voice)
            yield _Job(draft, voice, source, seen, start_s)

    def adopt(self, chapter: Chapter) -> bool:
        """The chapter is current if nothing that it read has changed, and all that it wrote is as it left it."""
        if chapter.name not in self.current and (record := self._record(chapter)):
            uses = record["uses"]
            if any(self._suppliers(chapter, name) for name in uses["reads"]):
                return False
            made = {name: checksum(self.folder.results / name) for name in uses["writes"]}
            if record["fingerprint"] == self._fingerprint(
                chapter, chapter.digest, uses, self._available(chapter), made
            ):
                self.current[chapter.name] = record
        return chapter.name in self.current

    def finish(self, book: bool) -> bool:
        """Bind the book if asked, and tell whether everything in the folder is now up to date."""
        if not all([self.adopt(chapter) for chapter in self.chapters]):  # noqa: C419 (each is to be adopted)
            return False
        notebooks = {chapter.entry: self.folder.notebook(chapter.name) for chapter in self.chapters}
        files = [name for name in self._available() if name.startswith((FIGURES, DOWNLOADS))]
        first = next((chapter.entry for chapter in self.chapters if chapter.part == OWN), None)
        pages = Book(self.sources, notebooks, files, first, self.folder)
        if book and not pages.is_bound:
            for name, path in pages.prose.items() if not self.settings["show_individuals"] else ():
                if leak := self._leak(privacy.Publication(privacy.authored(path.read_bytes())), self.folder.results):
                    raise privacy.refusal(name.as_posix(), leak)
            pages.bind()
        return not pages.is_stale and self.folder.records().keys() == self.current.keys()

    def write_manifest(self, complete: bool) -> None:
        """`files` lists the results that are up to date. `complete` says that all are, and any book beside them."""
        manifest = {
            "format": RESULTS_FORMAT,
            "complete": complete,
            "settings": self.settings,
            "inputs": self.inputs,
            "versions": versions(),
            "chapter_seconds": {name: record["seconds"] for name, record in self.current.items()},
            "files": self._available(),
        }
        self.folder.claim([self.folder.manifest.name])
        write_text(self.folder.manifest, json.dumps(manifest, indent=2) + "\n")
        hidden = [name for record in self._of_other_data().values() for name in record["written"]]
        write_text(self.folder.context, json.dumps(self.context | {"of_other_data": hidden}))

    def _record(self, chapter: Chapter) -> dict[str, Any]:
        return read_json(self.folder.notebook(chapter.name).with_suffix(".json"))

    def _data(self, part: str | None) -> Any:
        """The checksums of the user's data for this part, or None if it is built in."""
        if part == OWN:
            return [self._data("people"), self._data("city")]
        return self.inputs.get(PARTS.get(part or "") or "")

    def _of_other_data(self) -> dict[str, dict[str, Any]]:
        return {name: made for name, made in self.folder.records().items() if made["data"] != self._data(made["part"])}

    def _earlier(self, chapter: Chapter | None) -> list[Chapter]:
        return self.chapters[: self.chapters.index(chapter)] if chapter else self.chapters

    def _available(self, before: Chapter | None = None) -> Checksums:
        records = [self.current[chapter.name] for chapter in self._earlier(before) if chapter.name in self.current]
        return {name: value for record in records for name, value in record["written"].items()}

    def _suppliers(self, chapter: Chapter, table: str) -> list[Chapter]:
        """The skipped chapters that could give a missing table: the one that last wrote it, or else any of its part."""
        if table in self._available(chapter) or self.context["tables_only"]:
            return []
        skipped = [other for other in self._earlier(chapter) if other.name not in self.current]
        writers = [other for other in skipped if table in self._record(other).get("written", {})]
        return writers or [other for other in skipped if chapter.part in (other.part, OWN, None) or not other.part]

    def _supply(self, chapter: Chapter, tables: list[str]) -> bool:
        """Run skipped chapters until `chapter` can see `tables`, and tell whether it now sees more of them."""
        missing = [table for table in tables if table not in self._available(chapter)]
        for table in missing:
            while suppliers := self._suppliers(chapter, table):
                self.update(suppliers[0])
        return any(table in self._available(chapter) for table in missing)

    def _check(self, chapter: Chapter, draft: "Draft") -> None:
        """Refuse a chapter that saw real people and shows one. If that is allowed, it depends on being allowed."""
        of_people = {name for made in self.current.values() if made["part"] == "people" for name in made["written"]}
        saw_people = {"traces", "attributes"} & {*draft.uses["settings"]} or of_people & {*draft.uses["reads"]}
        if saw_people and (leak := self._leak(draft.publication, draft.results)):
            if not self.settings["show_individuals"]:
                raise privacy.refusal(f"The chapter {chapter.name}", leak)
            draft.uses["settings"].append("show_individuals")

    def _leak(self, publication: privacy.Publication, drafts: Path) -> str | None:
        """`drafts` is a folder whose tables are newer than the results."""
        if not self.settings["traces"]:
            return None
        tables = {name: self.folder.results / name for name in privacy.PRIVATE_TABLES if name in self._available()}
        tables |= {name: drafts / name for name in privacy.PRIVATE_TABLES if (drafts / name).exists()}
        return privacy.find_leak(publication, list(tables.values()), self.settings["tz"])

    def _keep(self, chapter: Chapter, job: _Job) -> None:
        """Check a finished chapter's work, move it into the results, and delete what its part made from other data."""
        draft, seconds = job.draft.result(), time.perf_counter() - job.start_s
        if draft.ended_by:
            job.voice.write(f"  Not computed. {draft.ended_by}\n")
        self._check(chapter, draft)
        made = {name: checksum(draft.results / name) for name in draft.uses["writes"]}
        self.folder.claim(made)
        write_text(self.folder.notebook(chapter.name), draft.notebook)
        self.current[chapter.name] = {
            "part": draft.part,
            "data": self._data(draft.part),
            "uses": draft.uses,
            "fingerprint": self._fingerprint(chapter, job.source, draft.uses, job.seen, made),
            "written": made,
            "seconds": round(seconds, 1),
        }
        self.folder.write_record(chapter.name, self.current[chapter.name])
        for name in made:
            (self.folder.results / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft.results / name, self.folder.results / name)  # A linked folder may lie on another disk.
        outdated = self._of_other_data()
        self.folder.forget([name for name, record in outdated.items() if record["part"] in (draft.part, OWN)])
        self.write_manifest(complete=False)

    def _fingerprint(
        self, chapter: Chapter, source: str, uses: dict[str, list[str]], seen: Checksums, made: Checksums
    ) -> str:
        settings = {name: self.values.get(name) for name in uses["settings"]}
        reads = {name: seen.get(name) for name in [*uses["reads"], *uses.get("lacks", [])]}
        page = checksum(self.folder.notebook(chapter.name))
        return digest([code_digest(), source, settings, reads, made, page])
