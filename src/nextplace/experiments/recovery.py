"""How well detected stays and places match the true ones, where those are known."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core import geo
from nextplace.core.columns import VISITS, require_columns
from nextplace.core.labels import number_labels, ranges
from nextplace.core.timelines import end_to_end, timelines
from nextplace.files.traces.rows import Rows, select

ARRIVAL_S = 300


def recovery(found: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Compare detected stays with true ones. A stay or place is recovered if it and a detected one each share more
    time with the other than with any else, so a split costs precision and a merger costs recall.

    Parameters
    ----------
    found, truth
        Stays (`user`, `start`, `end`, `lat`, `lon`, `place`) that do not overlap within either frame. A detected
        stay counts as lasting five minutes at least, since an arrival may be all that was seen of it.

    Returns
    -------
    DataFrame
        A row for each user of `truth`: `stay_recall` and `place_recall` (the share of the true ones recovered),
        `stay_precision` and `place_precision` (the share of the detected ones), `place_f1` (the harmonic mean of the
        two), and `centre_error_m` (the median over the recovered stays).

    Examples
    --------
    >>> traces, truth, _ = nxp.simulate_people(1, days=7)
    >>> scores = nxp.recovery(nxp.stay_regions(nxp.stay_points(traces)), truth)
    >>> bool(scores["place_f1"].item() > 0.8)
    True
    """
    for stays in (found, truth):
        require_columns(stays, *VISITS, "lat", "lon", "place")
    users = timelines(truth["user"]).users
    true, seen = _in_order(truth, users), _in_order(found, users)
    seen["end"] = np.maximum(seen["end"], seen["start"] + ARRIVAL_S)
    # Each detected stay is paired with the run of true stays that it overlaps.
    first = np.searchsorted(true["end"], seen["start"], side="right")
    counts = np.maximum(np.searchsorted(true["start"], seen["end"]) - first, 0)
    a = select(true, ranges(first, first + counts))
    b = select(seen, np.arange(len(counts)).repeat(counts))
    shared_s = np.minimum(a["end"], b["end"]) - np.maximum(a["start"], b["start"])

    table, matches = {}, {}
    for what in ("stay", "place"):
        matches[what] = _mutual_best(a[what], b[what], shared_s)
        owners = [rows["person"][np.unique(rows[what], return_index=True)[1]] for rows in (true, seen)]
        n_matched, n_true, n_seen = (
            np.bincount(person, minlength=len(users)) for person in (a["person"][matches[what]], *owners)
        )
        table[f"{what}_recall"] = n_matched / n_true
        table[f"{what}_precision"] = n_matched / np.where(n_seen, n_seen, np.nan)
    table["place_f1"] = 2 * n_matched / (n_true + n_seen)
    a, b = select(a, matches["stay"]), select(b, matches["stay"])
    error_m = pd.Series(geo.distance_m(a["lat"], a["lon"], b["lat"], b["lon"])).groupby(a["person"]).median()
    return pd.DataFrame(table | {"centre_error_m": error_m.reindex(range(len(users))).to_numpy()}, users)


def _in_order(stays: pd.DataFrame, users: pd.Index) -> Rows:
    """The stays of `users` on one time axis, with a number for each stay and for each person's place."""
    codes, ids = number_labels(stays["user"])
    person = np.append(users.get_indexer(ids), -1)[codes]
    place, labels = number_labels(stays["place"])
    columns = {name: end_to_end(person, stays[name]) for name in ("start", "end")}
    columns |= {name: stays[name].to_numpy() for name in ("lat", "lon")}
    columns |= {"person": person, "stay": np.arange(len(stays)), "place": person * len(labels) + place}
    known = np.flatnonzero((person >= 0) & (place >= 0))
    return select(columns, known[np.argsort(columns["start"][known])])


def _mutual_best(a: NDArray[np.int64], b: NDArray[np.int64], shared: NDArray[np.int64]) -> NDArray[np.int64]:
    """One position for each pair of labels that share more, in total, with each other than with any else."""
    pair = a * (b.max(initial=0) + 1) + b
    _, positions, codes = np.unique(pair, return_index=True, return_inverse=True)
    positions = positions[np.argsort(-np.bincount(codes, shared), kind="stable")]
    return positions[~(pd.Index(a[positions]).duplicated() | pd.Index(b[positions]).duplicated())]
