"""How near the ceiling and the limits come to the truth, and to what predictors reach."""

from collections.abc import Mapping, Sequence

import pandas as pd

from nextplace.core.groups import Table
from nextplace.core.parallel import map_tasks
from nextplace.experiments.per_person import with_ids
from nextplace.measures.ceiling.averaging import ceiling, ceiling_details
from nextplace.measures.fano import fano
from nextplace.measures.predictability import predictability
from nextplace.predictors.names import DRAWN
from nextplace.simulation.generators import FAMILIES, GROUPS, generate
from nextplace.statistics.bootstrap import interval_table

Lengths = tuple[int, int]
ROUNDING = 1e-9


def known_ceilings(
    n_sequences: int, families: Sequence[str] | None = None, spans: Sequence[Lengths] = ((100, 500),), seed: int = 0
) -> pd.DataFrame:
    """Try the ceiling and the Fano limit on simulated sequences whose best accuracy is known.

    Parameters
    ----------
    n_sequences, seed
        How many sequences of each family and span, and the random seed.
    families, spans
        Those of `generate`, by default all; and pairs of a shortest and a longest length.

    Returns
    -------
    pandas.DataFrame
        A row for each sequence: `group`, `family`, the truth, the columns of `ceiling`, `pi_max`, and their errors.
        The Fano limit's is the sum of `slack`, which it would have with the true entropy and alphabet, and
        `estimation`, which comes from estimating them.
    """
    tasks = [(family, n_sequences, lengths, seed) for lengths in spans for family in families or FAMILIES]
    table = pd.concat(map_tasks(_trial, tasks, "known ceilings"), ignore_index=True)
    truth, exact_limit = table["best_accuracy"], fano(table["entropy_bits"].to_numpy(), table["n_symbols"].to_numpy())
    return table.assign(
        group=table["family"].map({family: name for name, group in GROUPS.items() for family in group}),
        ceiling_error=(table["estimate"] - truth).abs(),
        ceiling_bias=table["estimate"] - truth,
        coverage=truth.between(table["low"], table["high"]).astype(float),
        width=table["high"] - table["low"],
        fano_error=(table["pi_max"] - truth).abs(),
        fano_below=(table["pi_max"] < truth).astype(float),
        slack=exact_limit - truth,
        estimation=table["pi_max"] - exact_limit,
    )


def _trial(task: tuple[str, int, Lengths, int]) -> pd.DataFrame:
    sequences, truth = generate(*task)
    measured = [ceiling(sequences), predictability(sequences[["user", "place"]], gaps="drop")[["pi_max"]]]
    return truth[["n", "n_symbols", "entropy_bits", "best_accuracy"]].join(measured).assign(family=task[0])


def sampled_ceilings(
    sequences: Mapping[str, Table], people: pd.DataFrame, max_sequences: int = 2000, seed: int = 0
) -> pd.DataFrame:
    """The ceilings of some people in each configuration of a study.

    Parameters
    ----------
    sequences, people
        Each configuration's sequences, and a table whose `configuration` and `user` (as text) say whose are wanted.
    max_sequences, seed
        The configurations share this many equally, and one that has more people takes a random sample.

    Returns
    -------
    pandas.DataFrame
        `configuration`, `user`, the columns of `ceiling`, and `model`: the kind with the most evidence.
    """
    groups, found = people.groupby("configuration", sort=False)["user"], {}
    for configuration, users in groups:
        users = users.drop_duplicates().sort_values()
        wanted = set(users.sample(min(len(users), max(max_sequences // groups.ngroups, 1)), random_state=seed))
        chosen = with_ids(sequences[str(configuration)], wanted).whole()
        found[configuration] = ceiling_details(chosen).rename(index=str)
    return pd.concat(found, names=["configuration"]).reset_index().astype({"user": str})


def room_left(limits: pd.DataFrame, scores: pd.DataFrame, resamples: int = 1000, seed: int = 0) -> pd.DataFrame:
    """Set each limit against the one predictor with the best mean accuracy in its configuration.

    Parameters
    ----------
    limits
        Indexed by `configuration` and `user`, with a column for each limit. That called "routine" is set against the
        accuracy on targets that are no first visits, and the predictor that is best at those.
    scores
        The study's table `accuracy_details`. People count only if every predictor of their configuration has a score.
    resamples, seed
        For the 95% intervals over people.

    Returns
    -------
    pandas.DataFrame
        Indexed by `configuration` and `limit`: the `people` who have both, the `predictor`, and the means of the
        limit's `value`, of the `accuracy`, of the `room` between them, and of whether the limit is `passed`.
    """
    scores = scores[~scores["predictor"].isin(list(DRAWN))].dropna(subset="accuracy")
    hits = sum((scores[move] * scores[f"n_{move}"]).fillna(0) for move in ("stay", "return"))
    scores = scores.assign(on_returns=hits / (scores["n_stay"] + scores["n_return"]))
    pairs = {}
    for configuration, own in limits.groupby("configuration", sort=False):
        scored = scores[scores["configuration"] == configuration]
        for limit, values in own.droplevel("configuration").items():
            measure = "on_returns" if limit == "routine" else "accuracy"
            table = scored.pivot(index="user", columns="predictor", values=measure).reindex(values.index).dropna()
            if table.size:
                best = table.mean().idxmax()
                pair = {"predictor": best, "value": values, "accuracy": table[best]}
                pairs[configuration, limit] = pd.DataFrame(pair).dropna()
    people, keys = pd.concat(pairs, names=["configuration", "limit"]), ["configuration", "limit"]
    people["room"] = people["value"] - people["accuracy"]
    people["passed"] = people["room"] < -ROUNDING
    means = interval_table(people, keys, ["value", "accuracy", "room", "passed"], resamples=resamples, seed=seed)
    return people.groupby(keys, sort=False)["predictor"].agg(people="size", predictor="first").join(means)
