"""Joining the readings of several files or sheets, which may be months, sites, or summaries of the others."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nextplace.core.counts import interval_of
from nextplace.core.errors import InputError
from nextplace.files.counts.intervals import MAX_MISALIGNED
from nextplace.files.counts.layouts import CountLayout
from nextplace.files.counts.readings import DIFFERING, ONE_EACH, REPEATED
from nextplace.files.counts.roles import label_key
from nextplace.files.tables.account import Account, listed
from nextplace.files.tables.blocks import Table
from nextplace.files.tables.owners import owners_of

# What a file's name may say besides its site.
NO_SITE = r"(?i)[-_ ](19|20)\d\d$|^(19|20)\d\d[-_ ]|[-_ ]?(daily|hourly|summary)"


@dataclass
class Piece:
    """One table's readings, with the columns (site, part)."""

    table: Table
    layout: CountLayout
    values: pd.DataFrame

    def skip(self, reason: str, account: Account) -> None:
        account.skip(self.table.path.name, reason, self.table.sheet)


def _joined(frames: list[pd.DataFrame]) -> tuple[pd.DataFrame, int, int]:
    """One frame from several, and the numbers of their counts that repeat an earlier one and that contradict it."""
    times = frames[0].index.append([frame.index for frame in frames[1:]]).unique().sort_values()
    columns = frames[0].columns.append([frame.columns for frame in frames[1:]]).unique()
    cells, repeated, differing = np.full((len(times), len(columns)), np.nan), 0, 0
    for frame in frames:
        where = np.ix_(times.get_indexer(frame.index), columns.get_indexer(frame.columns))
        earlier, later = cells[where], frame.to_numpy()
        repeated += (earlier == later).sum()
        differing += (np.abs(earlier - later) > 0).sum()
        cells[where] = np.where(np.isnan(earlier), later, earlier)
    return pd.DataFrame(cells, times, columns, copy=False), repeated, differing


def _contradict(readings: pd.DataFrame, repeated: int, differing: int) -> bool:
    """Whether tables disagree by more than the odd count that was revised."""
    return differing > min(max(10, repeated / 10), MAX_MISALIGNED * readings.count().sum())


def _name_sites(pieces: list[Piece], root: Path, account: Account) -> None:
    """Where each table is one series under the same header, its file or sheet may name its site."""
    if any("site" in piece.layout.roles or piece.layout.counted != pieces[0].layout.counted[:1] for piece in pieces):
        return
    names = [re.sub(NO_SITE, "", name) for name in owners_of(root, [piece.table for piece in pieces])]
    # Names that differ only in a number may number the files, unless those cover the same times.
    in_words = "count" in pieces[0].layout.roles and len({re.sub(r"[\W\d_]", "", name) for name in names}) > 1
    if len(set(names)) > 1 and (in_words or _contradict(*_joined([piece.values for piece in pieces]))):
        account.notes.append("Each file or sheet was taken as the site that it is named after.")
        for piece, name in zip(pieces, names, strict=True):
            piece.values = piece.values.rename(columns={piece.values.columns[0][0]: name}, level=0)


def _without_strangers(pieces: list[Piece], account: Account) -> list[Piece]:
    """Beside tables that name their sites in a column, one that has none of those sites holds something else."""
    sites = {site for piece in pieces if "site" in piece.layout.roles for site, _ in piece.values.columns}
    is_kin = [not sites or not sites.isdisjoint(piece.values.columns.get_level_values(0)) for piece in pieces]
    for piece in (piece for piece, kin in zip(pieces, is_kin, strict=True) if not kin):
        piece.skip("none of the sites that the other tables name", account)
    return [piece for piece, kin in zip(pieces, is_kin, strict=True) if kin]


def _without_summaries(pieces: list[Piece], account: Account) -> list[Piece]:
    """Daily totals, say, give way to the hourly counts of the same sites and days."""
    steps = [interval_of(it.values.index.tz_localize(None)) if len(it.values) > 2 else pd.NaT for it in pieces]
    spans = [(it.values.index[0], it.values.index[-1], it.values.columns) for it in pieces]
    for piece, step, (begin, end, _) in zip(pieces, steps, spans, strict=True):
        is_overall = "site" not in piece.layout.roles and len(piece.layout.counted) == 1
        for (first, last, columns), other in zip(spans, steps, strict=True):
            if other < step and first - step < end and begin <= last:
                times, own = piece.values.index, piece.values.columns
                same = own.isin(columns) | (is_overall and len(columns) > 1)
                piece.values = piece.values.mask(np.outer((times > first - step) & (times <= last), same))
        if not piece.values.count().sum():
            piece.skip("a summary of counts that are given at a shorter interval", account)
    return [piece for piece in pieces if piece.values.count().sum()]


def merged(pieces: list[Piece], root: Path, account: Account) -> tuple[pd.DataFrame, CountLayout]:
    """The readings of all the tables, and the layout of the first that is used."""
    if len(pieces) == 1:
        return pieces[0].values, pieces[0].layout
    _name_sites(pieces, root, account)
    pieces = _without_summaries(_without_strangers(pieces, account), account)
    readings, repeated, differing = _joined([piece.values for piece in pieces])
    if _contradict(readings, repeated, differing):
        raise InputError(f"{differing:,} counts differ from another table's for the same site and time; {ONE_EACH}.")
    account.dropped.update({REPEATED: repeated, DIFFERING: differing})
    return readings, pieces[0].layout


def under_one_name(readings: pd.DataFrame, account: Account) -> pd.DataFrame:
    """Sites whose names differ only as typing makes them, and which never count at once, take the commonest name."""
    sites, renamed = readings.columns.unique(0), dict[str, str]()
    keys = label_key(sites)
    for names in sites[is_alike := keys.duplicated(keep=False)].groupby(keys[is_alike]).values():
        counting = pd.DataFrame({name: readings[[name]].notna().any(axis="columns") for name in names})
        if counting.sum(axis="columns").max() == 1:
            renamed |= dict.fromkeys(names.drop(commonest := counting.sum().idxmax()), commonest)
    if not renamed:
        return readings
    account.notes.append(f"Taken as other spellings of a site: {listed(map(repr, renamed))}.")
    return readings.rename(columns=renamed, level=0).T.groupby(level=[0, 1], sort=False).first().T
