"""Song et al.'s three entropies, and the limit of predictability that each implies."""

from typing import Literal

import numpy as np
import pandas as pd

from nextplace.core.columns import RECORDS, SEQUENCES, require_columns
from nextplace.core.configuration import Configuration
from nextplace.core.errors import InputError
from nextplace.core.population import Population, encode
from nextplace.measures.entropy import uncorrelated_entropies
from nextplace.measures.fano import fano_limits
from nextplace.measures.gaps.corrections import complete_entropy, entropy_across_gaps, extrapolated_entropy
from nextplace.sequences.bins import bin_sequences
from nextplace.sequences.gaps import lacks_rows
from nextplace.sequences.split import MIN_LENGTH, TOO_SHORT

CLOSED = {"s_real": "s_real_closed", "pi_max": "pi_max_closed"}


def predictability(seqs: pd.DataFrame, gaps: Literal["impute", "extrapolate", "drop"] = "impute") -> pd.DataFrame:
    """Each person's entropies and Fano limits. Time is linear, and without gaps `s_real` is exactly `lz_entropy`.

    Parameters
    ----------
    seqs
        A frame with `user` and `place`, in order of `time` if it has one, and else of its rows. A missing place is a
        gap, and so is a row that was removed from time bins. Calls and other irregular records must first go through
        `bin_sequences` or `place_sequences`.
    gaps
        "impute" estimates the entropy of the complete sequence by filling its gaps in several plausible ways, from
        that person's bins alone, of which there may be a million. "extrapolate" is Song et al.'s correction, which is
        less accurate and has no interval. "drop" closes the gaps, and so describes the sequence that the predictors
        see.

    Returns
    -------
    pandas.DataFrame
        Indexed by user. `n` counts the known symbols, `n_places` the distinct ones, and `q` is the share of gaps.
        `s_rand`, `s_unc` and `s_real` are the random, uncorrelated and Lempel-Ziv entropies in bits per symbol;
        `pi_rand`, `pi_unc` and `pi_max` are their limits, which need 30 known symbols. `s_real_low` and `s_real_high`
        are a 90% interval for what the gaps hide, of no width where there are none. `reason` is empty, or says why
        values are missing.

    References
    ----------
    Song, Qu, Blumm and Barabási (2010), Science 327:1018.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "a", "place": list("HWHWHS") * 20})
    >>> nxp.predictability(seqs)[["pi_unc", "pi_max"]].round(2).to_dict("records")
    [{'pi_unc': 0.54, 'pi_max': 0.97}]
    """
    if gaps not in ("impute", "extrapolate", "drop"):
        raise InputError(f"gaps must be 'impute', 'extrapolate' or 'drop', not {gaps!r}.")
    require_columns(seqs, *SEQUENCES)
    population = encode(seqs, keep_gaps=gaps != "drop")
    if lacks_rows(seqs, population.step):
        population = encode(_binned(seqs), keep_gaps=gaps != "drop")
    return _limits(population, gaps, (Configuration.of(seqs).width_s or 3600) / 3600)


def _binned(seqs: pd.DataFrame) -> pd.DataFrame:
    if width_s := Configuration.of(seqs).width_s:
        return bin_sequences(seqs[[*RECORDS]], f"{width_s}s")
    raise InputError(
        "These rows come at uneven times and repeat their places, so they are records and no sequence yet: call "
        "bin_sequences for time bins or place_sequences for next places, or drop 'time' to take them as they are."
    )


def _limits(population: Population, gaps: str, bin_hours: float) -> pd.DataFrame:
    n = population.lengths - (0 if gaps == "drop" else population.n_gaps)
    if gaps == "drop" or not population.n_gaps.any():
        s_real = complete_entropy(population)
    elif gaps == "extrapolate":
        s_real = extrapolated_entropy(population)
    else:
        s_real = entropy_across_gaps(population, bin_hours)
    n_places = np.where(n > 0, population.n_places, np.nan)
    enough_places = np.where(n >= MIN_LENGTH, n_places, np.nan)
    if (is_short := (n > 0) & (n < MIN_LENGTH)).any():
        s_real.reason[is_short] = TOO_SHORT
    s_unc = uncorrelated_entropies(population)
    columns = {
        "n": n,
        "n_places": population.n_places.astype(np.int64),
        "q": population.n_gaps / (n + population.n_gaps),
        "s_rand": np.log2(n_places),
        "s_unc": s_unc,
        "s_real": s_real.bits,
        "s_real_low": s_real.low,
        "s_real_high": s_real.high,
        "pi_rand": 1 / enough_places,
        "pi_unc": fano_limits(s_unc, enough_places),
        "pi_max": fano_limits(s_real.bits, enough_places),
        "reason": s_real.reason,
    }
    return population.table(columns)


def both_limits(seqs: pd.DataFrame) -> pd.DataFrame:
    """`predictability`, with `s_real_closed` and `pi_max_closed` for the same sequences with their gaps closed."""
    limits = predictability(seqs)
    closed = predictability(seqs, "drop") if limits["q"].any() else limits
    return limits.drop(columns="reason").join([closed[list(CLOSED)].rename(columns=CLOSED), limits["reason"]])
