"""How the pattern predictor fares against its rivals, and without parts of its evidence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nextplace.core.configuration import NEXT_PLACE, Configuration
from nextplace.core.errors import NotEnoughData
from nextplace.core.groups import Table
from nextplace.experiments.per_person import with_ids
from nextplace.experiments.predictor_comparison import PERSON, by_configuration, differences, overall
from nextplace.predictors.evaluation import accuracy
from nextplace.predictors.names import BASELINES
from nextplace.predictors.pattern.predictor import Pattern
from nextplace.predictors.pattern.weights import LEAVE_KINDS, PRIOR, WHERE_KINDS, Prior

RECENT_KINDS = ("visited lately", "seen recently", "here at this time lately", "a week ago")
MODES = ("pattern", "pattern_learning")
VARIANTS = ("no clock", "no recent visits", "no personal weights")


def score_pattern(sequences: Mapping[str, Table], scored: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Add `pattern`'s variants, and any mode or baseline that is missing, to a table of accuracies.

    Parameters
    ----------
    sequences
        A frame or `Groups` for each configuration, as from `Study.sequence_groups`.
    scored
        `configuration`, `user` and a column for each predictor. Only its people are scored, and none of them twice.
    seed
        Only the `Groups.sample` of those people is scored, which is all of them up to five million rows.

    Returns
    -------
    pandas.DataFrame
        The rows of `scored` that are long enough. "no clock", "no recent visits" and "no personal weights" each take
        one thing away from `pattern`, whose other starting weights are not fitted again.
    """
    forgetful, impersonal = (Prior(PRIOR.leave.copy(), PRIOR.where.copy()) for _ in range(2))
    forgetful.leave[..., np.isin(LEAVE_KINDS, RECENT_KINDS)] = 0
    forgetful.where[..., np.isin(WHERE_KINDS, RECENT_KINDS)] = 0
    impersonal.leave[:, 1] = impersonal.where[:, 1] = 0
    tables = {}
    for configuration, people in scored.groupby("configuration", sort=False)["user"].agg(set).items():
        frame = with_ids(sequences[str(configuration)], people).sample(seed=seed)
        is_located = frame.filter(["lat"]).notna().any(axis=None)
        missing = [name for name in (*MODES, "stay", *BASELINES) if name not in scored]
        table = accuracy(frame[["user", "place"]], "pattern").set_axis(["no clock"], axis="columns")
        table["no recent visits"] = accuracy(frame, Pattern(prior=forgetful))
        table["no personal weights"] = accuracy(frame, Pattern(prior=impersonal))
        if missing := [name for name in missing if is_located or name != "distance"]:
            table = table.join(accuracy(frame, missing))
        tables[str(configuration)] = table.dropna(subset="no clock")
    if not any(map(len, tables.values())):
        raise NotEnoughData("No held-out person has a sequence of the 30 symbols that a score needs.")
    return scored.merge(by_configuration(tables), on=PERSON).dropna(axis="columns", how="all")


def pattern_leads(
    scores: pd.DataFrame, sequences: Mapping[str, Table], resamples: int = 1000, seed: int = 0
) -> dict[str, pd.DataFrame]:
    """The paired lead of `pattern` over every other column of `score_pattern`.

    Parameters
    ----------
    scores, sequences
        The result of `score_pattern`, and the sequences that it was given.
    resamples, seed
        For the 95% intervals. A person is drawn with all their sequences.

    Returns
    -------
    dict of pandas.DataFrame
        `pattern_leads` has `configuration`, the `other` predictor, `people` and `lead`. `pattern_overall` has each
        `predictor`'s `accuracy` and that `lead`, as means over the configurations in which it ran. `pattern_baselines`
        has the same for each `kind` of sequence and the baselines alone, best first, and adds `learning_lead`, that of
        `pattern_learning`.
    """
    long = scores.melt(PERSON, var_name="predictor", value_name="accuracy").dropna()
    kinds = long["configuration"].map({name: Configuration.of(frame).kind for name, frame in sequences.items()})
    is_fair = long["predictor"].isin([*MODES, *BASELINES]) | ((long["predictor"] == "stay") & (kinds != NEXT_PLACE))
    standings = {}
    for kind, own in long[is_fair].groupby(kinds[is_fair], sort=False):
        frozen, learning = (overall(own, mode, resamples=resamples, seed=seed) for mode in MODES)
        table = frozen.filter(regex="accuracy|people").join(frozen.filter(like="lead").drop(MODES[0]))
        table = table.join(learning.filter(like="lead").drop(MODES[1]).add_prefix("learning_"))
        standings[kind] = table.sort_values("accuracy", ascending=False, kind="stable")
    pairs = [("pattern", name) for name in long["predictor"].unique() if name != "pattern"]
    return {
        "pattern_leads": differences(long, pairs, resamples, seed),
        "pattern_overall": overall(long, "pattern", resamples=resamples, seed=seed).reset_index(),
        "pattern_baselines": pd.concat(standings, names=["kind"]).reset_index(),
    }
