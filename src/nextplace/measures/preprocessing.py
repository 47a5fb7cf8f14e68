"""Choosing the stay radius, the linking distance and the bin width by what each costs in information."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import FIXES, Duration, duration, metres, require_columns, spans
from nextplace.core.configuration import NEXT_PLACE
from nextplace.core.errors import InputError, NotEnoughData
from nextplace.core.progress import track
from nextplace.core.timelines import timelines
from nextplace.measures.predictability import predictability
from nextplace.measures.preprocessing_loss import Detector, Evidence
from nextplace.sequences.bins import bin_sequences
from nextplace.sequences.next_place import place_sequences
from nextplace.stays.coverage import coverage
from nextplace.stays.points import stay_points
from nextplace.stays.regions import stay_regions

RADII_M = (50, 100, 200, 300, 400, 600)
EPS_M = (10, 20, 33, 60, 110, 204, 300, 600, 1688)
WIDTHS = ("15min", "30min", "1h", "2h")
KEEP_MOVES = 0.97
ERROR_RATIO = 1.5
STEPS_IN_EPS = 0.9  # A shorter eps splits a place, whose stays lie about a still phone's median step apart.
SETTING = ["radius_m", "eps_m", "sequence"]


class Preprocessing(NamedTuple):
    """A recommended setting, and the sweep behind it."""

    radius_m: float
    eps_m: float
    width: str | None
    table: pd.DataFrame
    people: pd.DataFrame


def choose_preprocessing(
    traces: pd.DataFrame,
    radii_m: Iterable[float] = RADII_M,
    eps_m: Iterable[float] = EPS_M,
    widths: Iterable[str] = WIDTHS,
    min_duration: Duration = "10min",
    max_gap: Duration | None = "12h",
    keep_moves: float = KEEP_MOVES,
    error_ratio: float = ERROR_RATIO,
    repair: bool | None = None,
) -> Preprocessing:
    """Try every radius, eps and bin width, and recommend one that clears the phones' noise and loses next to nothing.

    Time is linear in the fixes and in the number of settings; a sample of a hundred people takes seconds.

    Parameters
    ----------
    traces
        Fixes: `user`, `time`, `lat` and `lon`.
    radii_m, eps_m, widths
        The values to try in `stay_points`, `stay_regions` and `bin_sequences`.
    min_duration, max_gap, repair
        As in `stay_points`.
    keep_moves, error_ratio
        A radius and eps are eligible if eps clears the noise, and their next-place sequences retain at least
        `keep_moves` times as many moves as the best and have at most `error_ratio` times the least spatial error among
        those. The one with the highest product of limit and moves retained is recommended. The width is the widest that
        retains `keep_moves` of that setting's moves or, failing that, the one that retains the most.

    Returns
    -------
    Preprocessing
        The recommended `radius_m`, `eps_m` and `width`. Its `table` has a row for each setting, with the mean `pi_max`
        (gaps closed), `bits_a_day`, `n_places` and `moves_retained`, the median `spatial_error_m`, and whether it is on
        the `frontier`. Its `people` has the same for each person.

    Raises
    ------
    NotEnoughData
        If nobody is seen to move between two stops.

    Examples
    --------
    >>> traces = nxp.simulate_people(3, days=14).traces
    >>> nxp.choose_preprocessing(traces, radii_m=[200], eps_m=[60, 1688], widths=[]).eps_m
    60.0
    """
    radii = sorted({metres(radius, "radii_m") for radius in radii_m})
    distances = sorted({metres(eps, "eps_m") for eps in eps_m})
    widths = sorted(dict.fromkeys(widths), key=lambda width: duration(width, "widths"))
    if not radii or not distances:
        raise InputError("radii_m and eps_m each need at least one value.")
    if not 0 < keep_moves <= 1 <= error_ratio:
        raise InputError("keep_moves must be a share above 0 and at most 1, and error_ratio must be 1 or more.")
    detect = partial(stay_points, min_duration=min_duration, max_gap=max_gap, repair=repair)
    people, step_m = _sweep(traces, radii, distances, widths, detect)

    settings = people.groupby(SETTING, sort=False)
    table = settings.mean().assign(spatial_error_m=settings["spatial_error_m"].median())
    table["frontier"] = pd.concat(
        pd.Series(_undominated(rows), rows.index) for _, rows in table.groupby("sequence", sort=False)
    )

    eligible = table.xs(NEXT_PLACE, level="sequence")
    eligible = eligible[eligible.index.get_level_values("eps_m") >= min(distances[-1], STEPS_IN_EPS * step_m)]
    eligible = eligible[eligible["moves_retained"] >= keep_moves * eligible["moves_retained"].max()]
    eligible = eligible[eligible["spatial_error_m"] <= error_ratio * eligible["spatial_error_m"].min()]
    radius, eps = (eligible["pi_max"].fillna(eligible["pi_max"].min()).fillna(1) * eligible["moves_retained"]).idxmax()
    retained = table["moves_retained"].xs((radius, eps))
    enough = min(keep_moves * retained[NEXT_PLACE], retained[widths].max())
    width = next((width for width in reversed(widths) if retained[width] >= enough), None)
    return Preprocessing(float(radius), float(eps), width, table, people)


def _sweep(
    traces: pd.DataFrame,
    radii_m: list[float],
    eps_m: list[float],
    widths: list[str],
    detect: Detector,
) -> tuple[pd.DataFrame, float]:
    """The table of people, and the median phone's step between fixes while it keeps still."""
    require_columns(traces, *FIXES)
    fixes = traces[[*FIXES]].dropna(subset=["time", "lat", "lon"])
    people = timelines(fixes["user"], spans(fixes)[0])
    fixes = fixes.take(people.rows).assign(user=people.person_at(np.arange(len(people.rows))))
    fixes = fixes[fixes["user"].ne(fixes["user"].shift()) | fixes["time"].ne(fixes["time"].shift())]
    if fixes.empty or not len((evidence := Evidence(fixes, radii_m[0], radii_m[-1], detect)).moves):
        raise NotEnoughData("Nobody is seen to move from one stop to another, so no setting is better than the rest.")

    days, tables = coverage(fixes)["days"], {}
    points = {radius: detect(fixes, radius) for radius in radii_m}
    for radius, eps in track(product(radii_m, eps_m), "Trying settings", len(radii_m) * len(eps_m)):
        stays = stay_regions(points[radius], eps)
        visits = stays.drop(columns=["lat", "lon"])
        sequences = {NEXT_PLACE: place_sequences(visits)} | {width: bin_sequences(visits, width) for width in widths}
        for name, seqs in sequences.items():
            limits = predictability(seqs, gaps="drop").reindex(days.index)
            columns = {
                "pi_max": limits["pi_max"].to_numpy(float),
                "bits_a_day": limits["s_real"].to_numpy(float) * limits["n"].to_numpy(float) / days.to_numpy(),
                "n_places": np.nan_to_num(limits["n_places"].to_numpy(float)),
            }
            tables[radius, eps, name] = pd.DataFrame(columns | evidence.losses(seqs, stays), people.users)
    return pd.concat(tables, names=SETTING), evidence.step_m


def _undominated(table: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether no other row is as good in predictability, moves and spatial error, and better in one of them."""
    merits = table[["pi_max", "moves_retained", "spatial_error_m"]].fillna({"pi_max": 0}).to_numpy() * [1, 1, -1]
    beats = (merits[:, None] >= merits).all(axis=2) & (merits[:, None] > merits).any(axis=2)
    return ~beats.any(axis=0) & ~np.isnan(merits).any(axis=1)
