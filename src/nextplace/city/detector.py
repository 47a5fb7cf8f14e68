"""Finding events: when and where the counts leave their ordinary course."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.city import _kernels
from nextplace.city.baseline import Baseline, robust_baseline
from nextplace.city.departures import city_expectation, departures, slot_weight
from nextplace.city.grid import Cells, Grid, over_sites
from nextplace.city.neighbours import group_events
from nextplace.city.outages import runs, site_outages
from nextplace.city.outlier_days import outlier_events
from nextplace.errors import InputError

MIN_WEEKS = 4
SLACK = 2.5  # Standard deviations that each slot must exceed to add to the evidence.
PATIENCE = "2h"
# Evidence must pass a bar that normal noise does not reach. Real noise has far heavier tails, so the bar rises to
# what the top 2% of site-days gather, but never past a multiple of what an unremarkable one does: where the noise is
# tame, any number of events can be found.
MIN_BAR = 5.0
REMARKABLE_QUANTILE = 0.98
UNREMARKABLE_QUANTILE = 0.8
MAX_MULTIPLE = 25
BAR_WEEKS = 52
LEARNING_WEEKS = 3
ALL_BUT_NOTHING = 0.02  # A dip to this share of the expected count is an outage.

Episode = tuple[int, int, int, int, str]  # Site, first slot, the slot that raised the alarm, stop, kind.


def _evidence(z: Cells, sign: int, patience: int) -> Cells:
    evidence = np.empty_like(z)
    over_sites(lambda part: _kernels.accumulate_evidence(z[part], sign, SLACK, patience, evidence[part]), z.shape)
    return evidence


def _bars(grid: Grid, baseline: Baseline, z: Cells, evidence: list[Cells]) -> NDArray[np.float32]:
    """The evidence that an event needs in each week."""
    daily = np.maximum(*(side.reshape(len(z), -1, grid.per_day).max(axis=2) for side in evidence))
    daily[np.isnan(z).reshape(*daily.shape, -1).all(axis=2)] = np.nan
    back, ahead = baseline.reach(BAR_WEEKS)
    bars = np.full(grid.n_weeks, np.inf, np.float32)
    for week in range(LEARNING_WEEKS if baseline.past_only else 0, grid.n_weeks):
        # A sum may still be open at midnight, so the day before a week cannot set its bar in advance.
        days = daily[:, 7 * max(week - back, 0) : 7 * (week + ahead + 1) if ahead else 7 * week - 1]
        if len(days := days[days == days]):
            remarkable, unremarkable = np.quantile(days, [REMARKABLE_QUANTILE, UNREMARKABLE_QUANTILE])
            bars[week] = max(MIN_BAR / slot_weight(grid), min(remarkable, MAX_MULTIPLE * unremarkable))
    return bars


def _episodes(grid: Grid, baseline: Baseline, adjusted: Cells, z: Cells, sensitivity: float) -> Iterator[Episode]:
    working = z.copy()
    for site in range(len(z)):
        for start, alarm, stop in site_outages(grid, baseline, adjusted, site):
            yield site, start, alarm, stop, "outage"
            # The slots on either side were probably part lost, which is no dip of its own.
            edges = slice(max(start - 1, 0), stop + 1)
            working[site, edges] = np.maximum(z[site, edges], 0)
            working[site, start:stop] = np.nan
    evidence = [_evidence(working, sign, grid.slots_in(PATIENCE) + 1) for sign in (1, -1)]
    bars = np.repeat(_bars(grid, baseline, working, evidence), grid.per_week) / sensitivity
    for kind, side in zip(("surge", "dip"), evidence, strict=True):
        for site, sums in enumerate(side):
            alarms = np.append(np.flatnonzero(sums >= bars), len(sums))
            starts, stops = runs(sums > 0)
            first_alarms = alarms[alarms.searchsorted(starts)]
            for episode in np.flatnonzero(first_alarms < stops):
                yield site, starts[episode], first_alarms[episode], stops[episode], kind


def _robust_events(counts: pd.DataFrame, past_only: bool, sensitivity: float) -> pd.DataFrame:
    grid = Grid.of(counts)
    grid.require_weeks(MIN_WEEKS, "The event detector")
    baseline = robust_baseline(grid, past_only)
    adjusted = city_expectation(grid, baseline)
    z = departures(grid, baseline, adjusted)
    found = []
    for site, start, alarm, stop, kind in _episodes(grid, baseline, adjusted, z, sensitivity):
        observed, expected = baseline.counts[site, start:stop], baseline.expected[site, start:stop]
        known = ~np.isnan(observed + expected)
        totals = [baseline.unit * values[known].sum(dtype=float) for values in (observed, expected)]
        strength = np.nansum(np.abs(z[site, start:stop]), dtype=float) * np.sqrt(slot_weight(grid) / known.sum())
        failed = kind == "dip" and totals[0] <= ALL_BUT_NOTHING * totals[1]
        found.append((site, start, stop - 1, strength, "outage" if failed else kind, *totals, alarm))
    types = {"site": int, "start": int, "end": int, "strength": float, "kind": "str"}
    types |= {"observed": float, "expected": float, "alarm": int}
    table = pd.DataFrame(found, columns=list(types)).astype(types).sort_values(["start", "site"], ignore_index=True)
    rows = grid.first_rows()
    return table.assign(
        site=grid.sites[table["site"]],
        start=grid.index[rows[table["start"]]],
        end=grid.index[rows[table["end"]]] + grid.interval,
        alarm=grid.index[rows[table["alarm"]]] + grid.interval,
    )


def events(
    counts: pd.DataFrame,
    method: str = "robust",
    *,
    sites: pd.DataFrame | None = None,
    radius_m: float = 500,
    past_only: bool = False,
    sensitivity: float = 1.0,
    slope: float | None = None,
) -> pd.DataFrame:
    """Find the events at each site.

    The robust method compares each count with a baseline that frequent events cannot lift, discounts what the whole
    city did at that time, and adds up the evidence from slot to slot. For the city's own events, such as holidays,
    pass it `city.total(counts)`. Missing counts are never an event. Time is linear in the number of counts.

    Parameters
    ----------
    method
        `"robust"`, or `"kondor"` for the paper's outlier days, with `slope` as in `outlier_days`.
    sites, radius_m
        Coordinates from `read_sites`. Events of one kind that overlap in time, within `radius_m`, share a `group`.
    past_only
        Judge each count by earlier ones alone, as if the data were arriving: later rows never change an event that
        has ended. The first three weeks are spent learning.
    sensitivity
        Above 1, weaker surges and dips are reported too.

    Returns
    -------
    A row an event, by start: `site`, `start`, `end` (exclusive), `strength` (in standard deviations), `kind`
    (`"surge"`, `"dip"` or `"outage"`), the `observed` and `expected` totals, and `group`. The robust method adds
    `alarm`, the time by which there was evidence enough.
    """
    if method not in ("robust", "kondor"):
        raise InputError(f"The method must be 'robust' or 'kondor', not {method!r}.")
    if not sensitivity > 0:
        raise InputError(f"The sensitivity must be above 0, not {sensitivity!r}.")
    if method == "kondor" and past_only:
        raise InputError("The paper's rule needs the whole series; use method='robust' with past_only.")
    found = _robust_events(counts, past_only, sensitivity) if method == "robust" else outlier_events(counts, slope)
    return found.assign(group=group_events(found, sites, radius_m))
