"""Each person's pattern-matching metrics, and the simpler measures that they are compared with."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from nextplace.core.errors import InputError
from nextplace.core.population import Population, encode
from nextplace.measures.matching._repeatability import self_transitions
from nextplace.measures.matching.merged import merged_scores
from nextplace.measures.matching.repeatability import MAX_SYMBOLS, Repeatability, repeatabilities
from nextplace.sequences.split import MIN_LENGTH, TOO_SHORT, train_length

METRICS = (*Repeatability._fields, "merged", "stationarity", "nstationarity", "regularity")
QUADRATIC = {"sr", "esr", "ga", "iga", "merged"}
TOO_LONG = f"over the limit of {MAX_SYMBOLS:,} symbols for pattern matching"
REASONS = pd.array(["", TOO_SHORT, TOO_LONG], "str")


def similarity(seqs: pd.DataFrame, metrics: str | Iterable[str] | None = None) -> pd.DataFrame:
    """How much of each person's test sequence repeats their training sequence, on the split that the predictors use.

    Parameters
    ----------
    seqs
        A frame with `user` and `place`, in the order of `time` if it has one. Gaps are dropped.
    metrics
        The columns to compute and return, in this order. By default all of them, and `reason`, which is also
        added whenever someone is over the limit below.

    Returns
    -------
    pandas.DataFrame
        Indexed by user. `dr`, `sr`, `esr`, `ga` and `iga` are those of `repeatability`, and `merged` is one metric for
        every kind of sequence. Over all n symbols, `stationarity` is self-transitions / n, `nstationarity` is
        self-transitions / (n − 1), and `regularity` is n / places. Under 30 symbols all are missing, as `reason` says.

    Notes
    -----
    `sr`, `esr`, `ga`, `iga` and `merged` take quadratic time, and are missing for someone with over 500,000 symbols.

    References
    ----------
    Smolak et al. (2022), for all but `merged`.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": list("HHWWG" * 8)})
    >>> nxp.similarity(seqs, ["esr", "stationarity"])
          esr  stationarity
    user
    ann   1.0           0.4
    """
    names = METRICS if metrics is None else [metrics] if isinstance(metrics, str) else list(metrics)
    if unknown := [name for name in names if name not in METRICS]:
        raise InputError(f"There is no metric {unknown[0]!r}: choose from {', '.join(METRICS)}.")
    people = encode(seqs)
    lengths = people.lengths
    n = np.where(lengths >= MIN_LENGTH, lengths, np.nan)
    too_long = (lengths > MAX_SYMBOLS) & bool(QUADRATIC.intersection(names))
    within_limit = people.emptied(too_long)
    columns = {"regularity": n / people.n_places, **_matching(within_limit, names)}
    if "dr" in names and too_long.any():
        columns["dr"] = _matching(people, ["dr"])["dr"]
    if "merged" in names:
        columns["merged"] = merged_scores(within_limit)
    if "stationarity" in names or "nstationarity" in names:
        stays = self_transitions(people.symbols, people.offsets)
        columns |= {"stationarity": stays / n, "nstationarity": stays / (n - 1)}
    table: dict[str, Any] = {name: columns[name] for name in names}
    if metrics is None or too_long.any():
        table["reason"] = REASONS.take(np.isnan(n) + 2 * too_long)
    return people.table(table)


def _matching(people: Population, names: Iterable[str]) -> dict[str, np.ndarray]:
    if not (wanted := set(names).intersection(Repeatability._fields)):
        return {}
    return repeatabilities(people.symbols, people.offsets, train_length(people.lengths), people.n_places, wanted)
