"""The last check before anything is published: that it holds no real person's id, position or map.

Chapters are written to show none, so this only catches mistakes. It looks for what cannot be a coincidence.
"""

import calendar
import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.checksums import PACKAGE
from nextplace.core.errors import InputError
from nextplace.study.book_files import source_files
from nextplace.study.sources import built_in_sources

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PRIVATE_TABLES = ("traces.parquet", "stays.parquet")
INDIVIDUAL = "individual"  # The `gid` of an artist that draws one person.
FIGURE_CONTENTS = "application/x.nextplace-figure+json"  # What a figure that Jupyter shows by itself holds.
WORD = re.compile(r"\w+")
DEGREES = re.compile(r"(?<![\d.])\d{1,3}\.\d{3,}")
# An id with no letter counts only if fewer than one in this many numbers of its length is an id.
RARITY = 100_000
STEPS_A_DEGREE = 1000  # A position is written with three decimals or more.


@dataclass
class Publication:
    """What a chapter or a page would publish.

    `words` are what a reader sees. `numbers` is the text of tables and plots at full precision, where a lone number is
    bound to equal some coordinate now and then. `users` are the values of columns named "user".
    """

    words: str = ""
    numbers: str = ""
    users: list[str] = field(default_factory=list)
    draws_individual: bool = False

    def add_table(self, frame: pd.DataFrame) -> None:
        if "user" in frame.index.names:
            self.users += map(str, frame.index.unique("user"))
        self.users += map(str, frame.loc[:, [name == "user" for name in frame.columns]].to_numpy().ravel())

    def add_values(self, frame: pd.DataFrame) -> None:
        """A download has every digit, and a latitude may stand any number of columns or rows from its longitude."""
        values = frame.select_dtypes("floating").to_numpy(float, na_value=np.nan)
        values = values[:, (abs(values) <= 180).any(axis=0)]
        pairs = values[:, np.transpose(np.triu_indices(values.shape[1], 1))]
        self.numbers += "".join(f"\n{value:.7f}" for value in np.r_[pairs.ravel(), values.T.ravel()])

    def add_figure(self, figure: "Figure", simulated: bool) -> None:
        """A picture cannot be searched, so take its text and its points."""
        from matplotlib.collections import Collection, LineCollection, PolyCollection
        from matplotlib.lines import Line2D
        from matplotlib.patches import PathPatch, Polygon
        from matplotlib.text import Text

        points = []
        for artist in figure.findobj():
            self.draws_individual |= artist.get_gid() == INDIVIDUAL and not simulated
            if isinstance(artist, Text):
                self.words += f"\n{artist.get_text()}"
            elif isinstance(artist, Line2D):
                points.append(artist.get_xydata())
            elif isinstance(artist, Polygon | PathPatch):
                points.append(artist.get_path().vertices)
            elif isinstance(artist, LineCollection | PolyCollection):
                points += [path.vertices for path in artist.get_paths()]
            elif isinstance(artist, Collection):
                points.append(artist.get_offsets())
        if points and not simulated:
            self.numbers += "".join(f"\n{value:.7f}" for part in points for value in np.asarray(part, float).ravel())


def watch_bare_figures() -> None:
    """Have Jupyter put a figure's contents beside its picture, when it shows one that `Study.figure` never saw."""
    from IPython.core.getipython import get_ipython

    def contents(figure: "Figure") -> dict[str, Any]:
        publication = Publication()
        publication.add_figure(figure, simulated=False)
        return {FIGURE_CONTENTS: asdict(publication)}

    if (shell := get_ipython()) and shell.display_formatter:
        shell.display_formatter.mimebundle_formatter.for_type_by_name("matplotlib.figure", "Figure", contents)


def find_leak(publication: Publication, tables: Sequence[Path], time_zone: str | None) -> str | None:
    """What `publication` gives away of the people in the Parquet `tables`, in words, or None."""
    if publication.draws_individual:
        return "a figure of one real person"
    words = html.unescape(re.sub(r"base64,[\w+/=]+", "", publication.words))
    text = f"{words}\n{publication.numbers}".replace(time_zone or "\n", "\n")
    ids = set().union(*(_ids(table, table.stat().st_ino, table.stat().st_mtime_ns) for table in tables))
    if user := next((user for user in publication.users if user in ids), None) or _written_id(text, ids):
        return f"the real id {user!r}"
    positions = (batch.abs().to_numpy(float) for table in tables for batch in _batches(table, ["lat", "lon"]))
    if position := _written_position(words, text, positions):
        return f"the real position {position}"
    return None


def refusal(name: str, leak: str) -> InputError:
    return InputError(f"{name} would publish {leak}: leave it out, or set show_individuals and keep the book private.")


def authored(content: bytes) -> str:
    """The lines of a page or a cell that are the user's and not the project's. A binary file has none."""
    lines = [] if b"\0" in content else content.decode(errors="replace").splitlines()
    return "\n".join(line for line in lines if line.strip("# ") not in _own_lines())


def _written_id(text: str, ids: set[str]) -> str | None:
    words = set(WORD.findall(text))
    for user in sorted(user for user in ids if words.issuperset(WORD.findall(user))):
        has_letter, n_digits = any(map(str.isalpha, user)), sum(map(str.isdigit, user))
        is_telling = len(user) > 2 if has_letter else 10**n_digits >= RARITY * len(ids)
        pattern = rf"(?<!\w)(?<!\d\.){re.escape(user)}(?!\w|\.\d)"
        # An id such as "home" is also a word of the book.
        if is_telling and re.search(pattern, text) and not re.search(pattern, _own_text(), re.IGNORECASE):
            return user
    return None


def _written_position(words: str, text: str, batches: Iterable[NDArray[np.float64]]) -> str | None:
    """Two numbers in a row that are a real position to their last digit, or in `words` one with five decimals.

    Signs are ignored, since they can be written in many ways.
    """
    numbers = DEGREES.findall(text)
    values = np.array(numbers, float)
    errors = np.array([0.51 * 10.0 ** -min(_n_decimals(number), 7) for number in numbers])
    n_decimals = np.array([_n_decimals(number.rstrip("0")) for number in numbers])
    # Three decimals of two small numbers are too easily met by chance.
    needed = np.where(np.maximum(values[:-1], values[1:]) < 10, 5, 3)
    first = np.flatnonzero(np.minimum(n_decimals[:-1], n_decimals[1:]) >= needed)
    as_lat, as_lon = np.r_[first, first + 1], np.r_[first + 1, first]
    alone = [number for number in DEGREES.findall(words) if _n_decimals(number.rstrip("0")) >= 5 and float(number) > 10]
    # Sorting is slow, so only the positions within a step of some written latitude are sorted.
    is_written = np.zeros(1000 * STEPS_A_DEGREE + 1, bool)
    is_written[(values[as_lat, None] * STEPS_A_DEGREE).astype(int) + np.array([-1, 0, 1])] = True
    for positions in batches if len(first) or alone else ():
        near = positions[is_written[(np.fmin(positions[:, 0], 999) * STEPS_A_DEGREE).astype(int)]]
        lats, lons = near[np.argsort(near[:, 0])].T
        starts, stops = (np.searchsorted(lats, values[as_lat] + side * errors[as_lat]) for side in (-1, 1))
        for pair in np.flatnonzero(stops > starts):
            if (abs(lons[starts[pair] : stops[pair]] - values[as_lon[pair]]) <= errors[as_lon[pair]]).any():
                return f"{numbers[as_lat[pair]]}, {numbers[as_lon[pair]]}"
        for number in alone:
            if (abs(positions - float(number)) <= 0.51 * 10.0 ** -_n_decimals(number)).any():
                return number
    return None


def _n_decimals(number: str) -> int:
    return len(number.partition(".")[2])


@lru_cache(maxsize=2 * len(PRIVATE_TABLES))
def _ids(table: Path, *version: int) -> set[str]:
    """Every chapter and page is checked, and the table may hold a hundred million rows."""
    return {str(user) for batch in _batches(table, ["user"]) for user in batch["user"].unique()}


def _batches(table: Path, columns: list[str]) -> Iterator[pd.DataFrame]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(table) as file:
        if set(columns) <= set(file.schema_arrow.names):
            for number in range(file.num_row_groups):
                yield file.read_row_group(number, columns).to_pandas(ignore_metadata=True)[columns]


@cache
def _own_text() -> str:
    """Every word that the project itself can put on a page."""
    root = built_in_sources()
    files = [*PACKAGE.rglob("*.py"), *(root / name for name in source_files(root) if name.parts[0] != "data")]
    texts = [file.read_text("utf-8", "ignore") for file in files if file.suffix != ".ipynb"]
    return "\n".join([*texts, *calendar.day_name, *calendar.day_abbr, *calendar.month_name, *calendar.month_abbr])


@cache
def _own_lines() -> set[str]:
    return {line.strip("# ") for line in _own_text().splitlines()}
