"""From files to a row a person, part by part, on this machine or on a cluster."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from nextplace.core import parallel
from nextplace.core.clock import active_days, local_clock
from nextplace.core.configuration import Configuration
from nextplace.core.errors import InputError
from nextplace.core.progress import track
from nextplace.files.geojson import write_geojson
from nextplace.files.traces.cleaning import to_frame
from nextplace.files.traces.partitions import Part, by_people, partitioned
from nextplace.files.traces.roles import kind_from_roles
from nextplace.files.traces.rows import Rows, n_rows
from nextplace.measures.matching.similarity import similarity
from nextplace.measures.predictability import both_limits, predictability
from nextplace.sequences.bins import bin_sequences
from nextplace.sequences.gaps import moves_across_gaps
from nextplace.sequences.next_place import place_sequences
from nextplace.stays.copies import fingerprints
from nextplace.stays.selection import COPY, by_analysis, verdict_lines, without_copies
from nextplace.study.inputs import describe_kind, study_reader
from nextplace.study.preparation import is_robust, stray_lines, study_places, study_stays
from nextplace.study.settings import Settings

T = TypeVar("T")

TASK_ROWS = 250_000  # About 7 MB: Dask warns of tasks above 10.
WAVE_ROWS = 8_000_000  # Sent to a cluster at a time.
MAX_PARTS_AT_ONCE = 6  # Bounds memory on a large machine, whose other cores the kernels use.
COUNTS = ("days", "n_visits", "n_copied", "n", "n_places")
NO_STAYS = "no stays"
NO_ROWS = "no usable row"


class _Measured(NamedTuple):
    """What one part of the people gives."""

    people: pd.DataFrame
    measures: pd.DataFrame
    fingerprints: pd.DataFrame | None
    label: str
    n_strays: int
    stays: pd.DataFrame | None


def measure(settings: Settings, bins: str | None = None, geojson: Path | None = None) -> pd.DataFrame:
    """Measure each person in `settings.traces`, as book/sequences.md describes. The rows are never all in memory.

    The sequences are of next places or, with `bins` such as `"1h"`, of time bins. The result is the same with
    `settings.scheduler`. Its `attrs` are as for `read_traces`, and the notes say how the sequences were made.
    With `geojson`, everybody's stays are held in memory and written to that file.
    """
    if settings.traces is None:
        raise InputError("There is nothing to measure: give the path of some traces.")
    if bins is not None:
        local_clock(pd.DatetimeIndex([]), pd.DatetimeIndex([]), bins, None)  # Checks the width before any work.
    if geojson is not None and geojson.suffix.lower() not in (".geojson", ".json"):
        raise InputError(f"--geojson needs the name of a file that ends in .geojson, not {str(geojson)!r}.")
    if geojson is not None and geojson.resolve().is_relative_to(settings.traces.resolve()):
        raise InputError(f"{geojson} would replace or join the traces: save the stays somewhere else.")
    if settings.scheduler:
        parallel.connect(settings.scheduler).close()  # Fail before the files are read.
    reader = study_reader(settings)
    with partitioned(reader) as parts:
        kind = kind_from_roles(reader.columns)
        if bins and kind == "symbols":
            raise InputError(f"{settings.traces}: there are no times, so there can be no time bins.")
        if geojson and (kind == "symbols" or "lat" not in reader.columns):
            raise InputError(f"{settings.traces}: GeoJSON needs rows with times and coordinates.")
        surveys = _in_threads(partial(_survey, tz=settings.tz), parts, "Cleaning")
        reader.account.dropped += sum((dropped for _, dropped in surveys), Counter())
        days = reduce(pd.DatetimeIndex.union, (days for days, _ in surveys))
        work = partial(_measure_people, settings=settings, bins=bins, days=days, keep_stays=bool(geojson))
        if settings.scheduler:
            with parallel.cluster(settings.scheduler):
                done = [part for wave in _waves(parts) for part in parallel.map_tasks(work, wave, "Measuring")]
        else:
            done = _in_threads(lambda part: work(part()[0]), parts, "Measuring")

    users = reader.users.index.rename("user")
    if geojson:
        stays = pd.concat(part.stays for part in done)
        write_geojson(
            stays.assign(user=users.take(stays["user"].astype(int))).sort_values("user", kind="stable"), geojson
        )
        reader.account.notes.append(f"Wrote {len(stays):,} points to {geojson}. They locate people: keep it private.")
    people = _verdicts(done, users)
    table = people.rename(columns={"n_fixes": "n_rows", "q": "empty_hours"})
    table = table.assign(kept=table["kept_for_bins" if bins else "kept"], configuration=done[0].label)
    table = table.drop(columns=["kept_for_bins", "reason", "copy_of"], errors="ignore")
    table = table.join(_by_id([part.measures for part in done], users)).fillna({"reason": NO_STAYS})
    if len(copies := people[people["reason"] == COPY]):
        reasons = "a copy of " + copies["copy_of"].astype("str") + "; " + table.loc[copies.index, "reason"]
        table.loc[copies.index, "reason"] = reasons.str.removesuffix("; ")
    table = table.reindex(users.sort_values()).fillna(
        {"n_rows": 0, "kept": False, "reason": NO_ROWS, "configuration": done[0].label}
    )
    table = table.astype({"n_rows": "int64", "kept": "bool"} | {name: "Int64" for name in COUNTS if name in table})
    reader.account.notes += stray_lines(sum(part.n_strays for part in done))
    reader.account.notes += verdict_lines(people) if kind != "symbols" else []
    reader.account.notes.append(
        f"The rows are {describe_kind(kind)}. Everyone is measured, on the sequences: {done[0].label}."
    )
    if kind != "symbols" and not settings.tz:
        reader.account.notes.append("Days and hours are in UTC, since no time zone was given.")
    table.attrs = reader.account.attrs()
    return table


def _survey(part: Part, tz: str | None) -> tuple[pd.DatetimeIndex, Counter[str]]:
    """The days on which anyone in a part was observed, which every other part must know, and its dropped rows."""
    rows, dropped = part()
    return pd.DatetimeIndex([]) if kind_from_roles(rows) == "symbols" else active_days(to_frame(rows, tz)), dropped


def _measure_people(
    rows: Rows, settings: Settings, bins: str | None, days: pd.DatetimeIndex, keep_stays: bool
) -> _Measured:
    traces, repair = to_frame(rows, settings.tz), is_robust(settings)
    seqs = stays = study_stays(traces, settings)
    min_visits = settings.min_visits if repair else None
    people, prints = by_analysis(traces, stays, settings.min_days, settings.max_q, min_visits, days), None
    if kind_from_roles(rows) != "symbols":
        prints = fingerprints(stays)[1] if repair else None
        stays = study_places(stays, settings)
        placed = stays.drop(columns=["lat", "lon"], errors="ignore")
        seqs = bin_sequences(placed, bins, days, repair=repair) if bins else place_sequences(placed, repair)
    limits, metrics = (both_limits if bins else predictability)(seqs), similarity(seqs)
    reasons = zip(limits.pop("reason").fillna(""), metrics.pop("reason").fillna("").loc[limits.index], strict=True)
    reason = pd.Series(["; ".join(filter(None, dict.fromkeys(both))) for both in reasons], limits.index, "str")
    if bins:
        moves = moves_across_gaps(seqs)
        limits["moves_across_gaps"] = moves["across_gaps"] / moves["moves"].clip(lower=1)
    measures = limits.join([metrics, reason.rename("reason")])
    label, n_strays = Configuration.of(seqs).label, seqs.attrs.get("strays", 0)
    return _Measured(people, measures, prints, label, n_strays, stays if keep_stays else None)


def _verdicts(done: list[_Measured], users: pd.Index) -> pd.DataFrame:
    """A copy and its original may lie in different parts, so they are looked for last."""
    people = _by_id([part.people for part in done], users)
    if done[0].fingerprints is None:
        return people
    prints = pd.concat(part.fingerprints for part in done)
    prints = prints[prints["key"].duplicated(keep=False)]
    return without_copies(people, prints.assign(user=users.take(prints["user"])))


def _by_id(tables: list[pd.DataFrame], users: pd.Index) -> pd.DataFrame:
    """Join tables that are indexed by the users' codes."""
    table = pd.concat([table for table in tables if len(table)] or tables)
    return table.set_axis(users.take(table.index.astype(int))).sort_index()


def _in_threads(work: Callable[[Part], T], parts: list[Part], description: str) -> list[T]:
    """The kernels release the GIL, so threads do as well as processes here, with nothing to start or copy."""
    with ThreadPoolExecutor(min(parallel.thread_count(), MAX_PARTS_AT_ONCE)) as pool:
        return list(track(pool.map(work, parts), description, len(parts)))


def _waves(parts: list[Part]) -> Iterator[list[Rows]]:
    """Tasks for a cluster, a bounded number at a time. They carry their rows, so workers need not see the files."""
    wave: list[Rows] = []
    for part in parts:
        if sum(map(n_rows, wave)) >= WAVE_ROWS:
            yield wave
            wave = []
        wave += by_people(part()[0], TASK_ROWS)
    yield wave
