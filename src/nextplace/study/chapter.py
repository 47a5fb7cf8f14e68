"""What a chapter sees of its study: settings, earlier chapters' tables, and the page.

Every setting and table that a chapter reads is noted, so the runner knows exactly when it must run again. What it saves
goes to a folder of its own, from which only the runner moves it into the results.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote

import pandas as pd

from nextplace.core import parallel
from nextplace.core.errors import InputError, NotEnoughData
from nextplace.core.groups import Groups, Table
from nextplace.files.grouped import group_writer, read_groups
from nextplace.files.writing import atomic_path, write_csv
from nextplace.study import comparisons, display, migrations
from nextplace.study.exhibits import Exhibits, slug
from nextplace.study.folder import PUBLIC, OutputFolder, read_json
from nextplace.study.notes import Notes
from nextplace.study.privacy import watch_bare_figures
from nextplace.study.settings import INPUT_SETTINGS, Settings
from nextplace.study.sources import PARTS, built_in_sources
from nextplace.study.table_text import is_labelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OUT_VARIABLE = "NEXTPLACE_OUT"
WORK_VARIABLE = "NEXTPLACE_WORK"  # Set by the runner alone.
DEFAULT_OUT = "out"


def open_study(part: str | None = None) -> "Study":
    """The study of the run in progress or, in Jupyter, of the nearest output folder.

    That is `out` in the current folder or in one above it, unless `NEXTPLACE_OUT` names another.

    Parameters
    ----------
    part
        The data that the chapter is about: "people", "city", "reference", or "own" for whatever the user gave. A run
        takes it from the notebook's metadata, `nextplace: {part: city}`, and leaves out the chapters whose data it
        lacks. Jupyter cannot tell a chapter its metadata, so any part but "people" is named here too.

    Returns
    -------
    Study
        The study's settings and tables, and the chapter's page.

    Examples
    --------
    >>> study = nxp.open_study()  # doctest: +SKIP
    >>> study.load("people").query("kept")["days"].median()  # doctest: +SKIP
    """
    from nextplace.plot.style import use_style  # The runner imports this module, and draws nothing.

    if part not in [None, *PARTS]:
        raise InputError(f"There is no part {part!r}: choose one of {', '.join(PARTS)}.")
    work = Path(os.environ[WORK_VARIABLE]) if WORK_VARIABLE in os.environ else None
    nearby = [folder / DEFAULT_OUT for folder in [Path.cwd(), *Path.cwd().parents]]
    for folder in map(OutputFolder, [Path(os.environ[OUT_VARIABLE])] if OUT_VARIABLE in os.environ else nearby):
        if context := read_json(work / "context.json" if work else folder.context):
            folder.check_format()
            study = Study(folder, part, context, work)
            use_style()
            if study.simulated:
                _show(display.SIMULATED_PEOPLE)
            return study
    raise InputError(f"No study has run here: run `nextplace run` first, or set {OUT_VARIABLE} to its output folder.")


_notes_by_folder: dict[Path, Notes] = {}  # A chapter may open its study more than once.


class Study:
    """A chapter's access to its study. Get it from `open_study`.

    In a run, what a chapter saves joins the results when the chapter ends without an error. In Jupyter it lasts only as
    long as this object, so nothing that is tried there changes the results.

    Attributes
    ----------
    settings
        The settings of the study file, as attributes.

    Examples
    --------
    >>> stays = study.load("stays")  # doctest: +SKIP
    >>> per_person = stays.groupby("user").size().to_frame("n_stays")  # doctest: +SKIP
    >>> study.save("n_stays", per_person, csv=True)  # doctest: +SKIP
    >>> study.table(per_person.describe(), "Stays for each person.")  # doctest: +SKIP
    """

    def __init__(self, folder: OutputFolder, part: str | None, context: dict[str, Any], work: Path | None) -> None:
        self._folder, self._context, self._in_run = folder, context, work is not None
        self._settings = _settings(context["settings"])
        self.settings = cast(Settings, _NotedSettings(self))
        if work:
            self._work, self._available = work, set(context["available"])
        else:
            self._temporary = tempfile.TemporaryDirectory(prefix="nextplace-")
            self._work = Path(self._temporary.name)
            self._available = folder.owned() - set(context.get("of_other_data", []))
        self._notes = _notes_by_folder.setdefault(self._work, Notes(anchors=[*map(slug, context.get("headings", []))]))
        self._tables_only = self._in_run and context.get("tables_only", False)
        stated = context.get("part")
        if part and stated and part != stated:
            raise InputError(f"{context['chapter']} opens the part {part!r}, and its metadata says {stated!r}.")
        self._part = part or stated or "people"
        self._notes.part = self._notes.part or self._part
        self._notes.write(self._work)
        if work and not stated:
            self._note("settings", "parts")
            self.require(self._part in self._settings.parts, f"This study has no data for the part “{self._part}”.")
        if work and self._settings.traces:
            watch_bare_figures()
        parallel.scheduler_address.set(self._settings.scheduler)

    @cached_property
    def cache(self) -> Path:
        """The folder of trained scores, for `accuracy(cache=...)`. In Jupyter it is a copy."""
        if self._in_run:
            return self._folder.cache
        if self._folder.cache.exists():
            shutil.copytree(self._folder.cache, self._work / "cache")
        return self._work / "cache"

    @property
    def reference(self) -> Path:
        """The folder of the results on public data."""
        if self._tables_only:
            return self._work / "no-reference"
        self._note("settings", "reference")
        recorded = Path(self._context["reference"])
        return recorded if self._in_run or recorded.exists() else built_in_sources() / "data" / "reference"

    @property
    def simulated(self) -> bool:
        """Whether this chapter's people are the built-in, simulated ones."""
        return self._part == "people" and self.settings.traces is None

    @property
    def show_individuals(self) -> bool:
        """Whether the page may show one of the study's people."""
        return self.simulated or self.settings.show_individuals

    @property
    def kind(self) -> str:
        """Whether the traces hold "fixes", "visits", "records" or "symbols"."""
        return str(self.load("summary/input").at[0, "kind"])

    def load(self, name: str) -> pd.DataFrame:
        """A table that an earlier chapter saved.

        Parameters
        ----------
        name
            Its path under `results/` without the suffix, such as "stays" or "summary/accuracy". The built-in chapters'
            tables are listed under "The tables of a study".

        Returns
        -------
        DataFrame
            The table as it was saved. If no chapter could compute it, `NotEnoughData` is raised.
        """
        path = self._path(name)
        return pd.read_csv(path) if path.suffix == ".csv" else migrations.stated(pd.read_parquet(path), name)

    def groups(self, name: str) -> Groups:
        """A table that may be too large to `load`, such as "traces" or "stays", a group of people at a time.

        Parameters
        ----------
        name
            As for `load`.

        Returns
        -------
        Groups
            Those in which it was saved. A table that was saved as one frame is one group.
        """
        path = self._path(name)
        if path.suffix == ".csv":
            return Groups.of(self.load(name))
        return Groups(lambda: (migrations.stated(frame, name) for frame in read_groups(path)))

    def _path(self, name: str) -> Path:
        file = f"{name}.csv" if name.startswith("summary/") else f"{name}.parquet"
        folder = self._work / "results"
        if file not in self._notes.uses["writes"]:
            folder = self._folder.results
            self._note("reads", file)
            if file not in self._available and not self._in_run:
                raise NotEnoughData(f"{folder} holds no table “{name}” from the data of its last run.")
            self.require(file in self._available, f"An earlier chapter could not compute the table “{name}”.")
        return folder / file

    def save(self, name: str, frame: Table, csv: bool = False) -> None:
        """Keep a table under `results/`, for later chapters and for the user.

        Parameters
        ----------
        name
            The name that `load` takes. A slash makes a folder.
        frame
            The table, which may hold ids and positions. `Groups` are written one by one, to a single file.
        csv
            Write a copy for spreadsheets beside the Parquet file.
        """
        if name.lower().startswith(PUBLIC):
            raise InputError(f"{name!r} lies in a folder that may be published: keep it with `summary` or rename it.")
        with self._writing(f"{name}.parquet") as path:
            if isinstance(frame, Groups):
                with group_writer(path) as write:
                    for group in frame:
                        write(group)
            else:
                frame.to_parquet(path)
        if csv:
            self._save_csv(f"{name}.csv", self.load(name) if isinstance(frame, Groups) else frame)

    def read_traces(self) -> dict[str, Any]:
        """Read the study's own files, with its settings, into the table "traces". They are never all in memory.

        Returns
        -------
        dict
            The account of the read, which `nextplace.read_traces` gives as `attrs`.
        """
        from nextplace.files.traces.partitions import trace_groups  # Slow to import, and one chapter needs them.
        from nextplace.study.inputs import study_reader

        self.require(self.settings.traces, "This study names no traces to read.")
        reader = study_reader(self.settings)
        self.save("traces", Groups(lambda: trace_groups(reader)))
        return reader.account.attrs()

    def summary(self, name: str, frame: pd.DataFrame) -> None:
        """Keep a small table that holds nobody's id or position under `results/summary/`."""
        self._notes.publication.add_table(frame)
        self._save_csv(f"summary/{name}.csv", frame.round(dict.fromkeys(frame.select_dtypes("floating"), 6)))

    def per_person(self, name: str, frame: pd.DataFrame) -> None:
        """Keep measures with a row for each person (and `configuration`), without the ids, for `beside`."""
        rows = frame.reset_index(drop=not is_labelled(frame))
        self.save(f"{comparisons.PER_PERSON}/{name}", rows.drop(columns="user", errors="ignore"))

    def beside(
        self, name: str, per_person: bool = False, every_configuration: bool = False, paper: bool = False
    ) -> pd.DataFrame:
        """This study's table, followed by the same table from each of the public data sets.

        Parameters
        ----------
        name, per_person
            What it was called in `summary`, or in `per_person`. If this study could not compute it, only the public
            data sets have rows.
        every_configuration
            By default a table with a `configuration` column keeps two: the next places and the hours, each with the
            smallest places.
        paper
            Take the reference results that come from the paper's preprocessing.

        Returns
        -------
        DataFrame
            It gains `data_set`, which for this study is "Your data", "Simulated" or "Auckland"; `own`, true of this
            study's rows; `label`, which adds the resolution and the number of people, from a column `people` or by
            counting; and, with configurations, their `kind`.
        """
        table = f"{comparisons.PER_PERSON}/{name}" if per_person else name
        built_in_city = self._part == "city" and not self.settings.counts
        own = "Simulated" if self.simulated else "Auckland" if built_in_city else "Your data"
        tables = {}
        saved, suffix = (table, ".parquet") if per_person else (f"summary/{name}", ".csv")
        if self._part != "reference":
            if saved + suffix in {*self._available, *self._notes.uses["writes"]}:
                tables[own] = self.load(saved)
            else:  # Unlike a table that is read, this one is not worth running skipped chapters for.
                self._note("lacks", saved + suffix)
        references = comparisons.reference_tables(self.reference, f"{table}.csv", paper)
        others = {data_set: rows for data_set, rows in references.items() if data_set not in tables}
        both = comparisons.stacked(tables | others, per_person, every_configuration)
        self.require(len(both), f"Neither this study nor a reference study has the table “{name}”.")
        return both.assign(own=both["data_set"].isin(list(tables)))

    def save_sequences(self, sequences: dict[str, pd.DataFrame] | Groups, source: str = "mobility") -> None:
        """Keep a frame of sequences for each configuration, from a dictionary or from `Groups` that each give one."""
        groups: Iterable[dict[str, pd.DataFrame]] = sequences if isinstance(sequences, Groups) else [sequences]
        tables, writers = {}, {}
        with ExitStack() as files:
            for name, frame in (item for group in groups for item in group.items()):
                if name not in tables:
                    tables[name] = f"sequences/{source}-{re.sub(r'[^a-z0-9.]+', '-', name.lower())}"
                    if isinstance(sequences, Groups):
                        path = files.enter_context(self._writing(f"{tables[name]}.parquet"))
                        writers[name] = files.enter_context(group_writer(path))
                writers[name](frame) if writers else self.save(tables[name], frame)
        self.save(f"sequences/{source}", pd.DataFrame({"configuration": list(tables), "table": list(tables.values())}))

    def sequences(self, source: str = "mobility") -> dict[str, pd.DataFrame]:
        """The sequences of each configuration, or with `source="synthetic"` of each family, all in memory."""
        return {name: self.load(table) for name, table in self.load(f"sequences/{source}").itertuples(index=False)}

    def sequence_groups(self, source: str = "mobility") -> dict[str, Groups]:
        """The same as `sequences`, each as `Groups`, so that there may be any number of people."""
        return {name: self.groups(table) for name, table in self.load(f"sequences/{source}").itertuples(index=False)}

    def sample(self, frame: Table) -> pd.DataFrame:
        """The rows of at most `settings.max_trained_people` people: the same ones for any frame of the same people.

        It takes no more of them than five million rows allow, but always one.
        """
        return Groups.of(frame).sample(self.settings.max_trained_people, self.settings.seed)

    def held_out(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of the people on whom the new methods are judged."""
        if (pattern := self.settings.held_out) is None:
            return frame
        return frame[frame["user"].isin([user for user in frame["user"].unique() if re.search(pattern, str(user))])]

    def require(self, condition: Any, reason: str) -> None:
        """Unless `condition` holds, end the chapter's results here and give `reason` in their place."""
        if not condition:
            raise NotEnoughData(reason)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """If the data is too little for this block, give the reason and go on."""
        try:
            yield
        except NotEnoughData as reason:
            _show(display.not_computed(str(reason)))

    def say(self, text: str, terminal: bool = False, see: str | None = None) -> None:
        """Show a paragraph of plain text.

        Parameters
        ----------
        text, terminal
            With `terminal`, whoever is running the study reads it as well.
        see
            A chapter in the same folder, such as "01_data", to which the paragraph ends in a link.
        """
        _show(display.paragraph(text, see=see))
        if terminal:
            print(f"  {text}", file=sys.stderr, flush=True)

    def answer(self, text: str) -> None:
        """Give the chapter's answer, in plain text. The book shows it under the title, wherever this is called."""
        _show(display.answer(text))

    def table(
        self,
        frame: pd.DataFrame,
        caption: str,
        simulated: bool | None = None,
        decimals: int = 2,
        sections: bool = False,
        name: str | None = None,
        also: str | Sequence[str] | None = None,
    ) -> None:
        """Show a table, which the book also offers as CSV and LaTeX.

        Parameters
        ----------
        frame, caption
            Columns `x`, `x_low` and `x_high` are shown as one. Text is shown as it is, never as markup.
        simulated
            Whether to label it as simulated. By default it is if the study's people are. One that names a real data
            set beside them is labelled "partly simulated", and one that names real data alone has no label.
        decimals
            The most to show. Columns of large numbers get fewer. The CSV file has every digit.
        sections
            Let the index head each run of rows, in place of a column.
        name, also
            Its anchor on the page, such as "smolak-table-3", which also names its files; and further anchors.
        """
        if not self._tables_only:
            self._publish(self._exhibits.table(frame, caption, simulated, decimals, sections, _names(name, also)))

    def figure(
        self,
        figure: "Figure | Axes",
        caption: str,
        alt: str,
        simulated: bool | None = None,
        table: pd.DataFrame | None = None,
        name: str | None = None,
        also: str | Sequence[str] | None = None,
        decimals: int = 2,
    ) -> None:
        """Show a figure, which the book also offers as PDF.

        Parameters
        ----------
        figure, caption
            A Matplotlib figure or any of its axes, and the text beneath it.
        alt
            What it shows, for a reader who cannot see it.
        table
            Its numbers, which are folded beneath it.
        simulated, name, also, decimals
            As for `Study.table`.
        """
        from matplotlib import pyplot

        figure = cast("Figure", figure.get_figure(root=True))
        # Jupyter shows and closes pyplot's figures as each cell ends.
        was_shown = hasattr(figure, "number") and not pyplot.fignum_exists(figure.number)
        repeats = repr(figure) if was_shown else ""
        pyplot.close(figure)
        if not self._tables_only:
            html = self._exhibits.figure(figure, caption, alt, simulated, table, decimals, _names(name, also))
            self._publish(html, repeats=repeats)

    @cached_property
    def _exhibits(self) -> Exhibits:
        keep = self._keep if self._in_run else None
        return Exhibits(
            self._context.get("chapter", ""), self._notes, keep, self.simulated, bool(self._settings.traces)
        )

    def _publish(self, html: str, **metadata: str) -> None:
        self._notes.write(self._work)
        _show(html, **metadata)

    def _keep(self, file: str, content: bytes) -> str:
        """Save a file of the book, and give its address from this chapter's page."""
        with self._writing(file) as path:
            path.write_bytes(content)
        return self._context.get("root_url", "") + quote(file)

    def _save_csv(self, file: str, frame: pd.DataFrame) -> None:
        with self._writing(file) as path:
            write_csv(frame.reset_index(drop=not is_labelled(frame)), path)

    @contextmanager
    def _writing(self, file: str) -> Iterator[Path]:
        if not re.fullmatch(r"(\w[\w .,-]*/)*\w[\w .,-]*", file):
            raise InputError(f"{file!r} cannot name a result: use letters, digits, spaces and hyphens.")
        with atomic_path(self._work / "results" / file) as path:
            yield path
        if not self._in_run and not self._notes.uses["writes"]:
            print("What is saved here lasts for this session. `nextplace run` updates the results.", file=sys.stderr)
        self._note("writes", file)
        self._notes.write(self._work)

    def _note(self, use: str, name: str) -> None:
        if name not in self._notes.uses[use]:
            self._notes.uses[use].append(name)
            self._notes.write(self._work)


class _NotedSettings:
    def __init__(self, study: Study) -> None:
        self._study = study

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._study._settings, name)
        # A method or property could read any setting.
        for used in [name] if name in Settings.model_fields else Settings.model_fields:
            self._study._note("settings", used)
        return value


def _settings(recorded: dict[str, Any]) -> Settings:
    """The settings of a run. Its inputs may since have moved, or its results may have come from another machine."""
    inputs = {name: value for name in INPUT_SETTINGS if (value := recorded.get(name))}
    paths = {name: [*map(Path, value)] if isinstance(value, list) else Path(value) for name, value in inputs.items()}
    others = {name: value for name, value in recorded.items() if name not in inputs}
    return Settings.model_validate(others).model_copy(update=paths)


def _names(name: str | None, also: str | Sequence[str] | None) -> list[str]:
    return [name or "", *([also] if isinstance(also, str) else also or [])]


def _show(html: str, **metadata: str) -> None:
    from IPython.display import display as display_output

    display_output({"text/html": html}, raw=True, metadata=metadata)
