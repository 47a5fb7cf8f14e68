"""Tables that compare predictors across configurations, with bootstrap intervals over people."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nextplace.core.configuration import TIME_BINS, Configuration
from nextplace.core.groups import Groups, Table
from nextplace.predictors.base import BasePredictor, Predictor
from nextplace.predictors.catalogue import resolve
from nextplace.predictors.evaluation import accuracy_details
from nextplace.predictors.names import DRAWN
from nextplace.predictors.task import MOVES
from nextplace.sequences.split import MIN_LENGTH
from nextplace.statistics.bootstrap import interval, interval_table, mean_across_configurations

PERSON = ["configuration", "user"]
GROUP = ["configuration", "predictor"]
LIMIT = "Fano limit"


class Scores(NamedTuple):
    """The tables of `score_predictors`."""

    accuracy: pd.DataFrame
    details: pd.DataFrame


def score_predictors(
    sequences: Mapping[str, Table],
    predictors: Sequence[str | BasePredictor],
    sample: Callable[[pd.DataFrame], pd.DataFrame],
    extra: Sequence[str] = (),
    **options: Any,
) -> Scores:
    """`accuracy_details` in every configuration: the quick predictors on everyone, and the slow ones on a sample.

    Parameters
    ----------
    sequences
        A frame or `Groups` for each configuration, as from `Study.sequence_groups`.
    predictors
        As for `accuracy`. One that learns across people runs on their `Groups.sample`. The drawn variants come free.
    sample
        Chooses among the rows of those who have enough symbols, as `Study.sample` does.
    extra
        More names, unless they are among `predictors`. Here `ranker` counts as slow. Of the time bins, which cost it
        most, it takes only the hourly ones with the smallest places, or the nearest to those.
    **options
        `preset`, `seed` and `cache`, as for `accuracy`.

    Returns
    -------
    Scores
        A named tuple of two tables, each with `configuration` and `user` (as text). `accuracy` has a column for each
        predictor, missing where it did not run. `details` has a row for each `predictor` and each person of the
        sample, with the measures of `accuracy_details`.
    """
    given = {
        entry.name: (wanted, entry) for wanted, entry in zip(predictors, resolve(predictors, "quick"), strict=True)
    }
    is_ranker_extra = "ranker" in extra and "ranker" not in given
    names = list(dict.fromkeys([*given, *extra]))
    drawn = [variant for variant, name in DRAWN.items() if name in given]
    given |= {name: (name, resolve(name, "quick")[0]) for name in [*extra, *drawn] if name not in given}
    slow = {name for name, (_, entry) in given.items() if isinstance(entry.predictor, Predictor)}
    slow |= {"ranker"} if is_ranker_extra else set()
    pooled = {name for name, (_, entry) in given.items() if entry.predictor.across_people} - slow
    stated = {name: Configuration.of(frame) for name, frame in sequences.items()}
    bins = [name for name in sequences if stated[name].kind == TIME_BINS]
    other_bins = sorted(bins, key=lambda name: (stated[name].width_s != 3600, stated[name].resolution_m or 0))[1:]

    everyone, sampled = {}, {}
    for configuration, table in sequences.items():
        run = [name for name in given if not (name == "ranker" and is_ranker_extra and configuration in other_bins)]
        groups = Groups.of(table)
        lengths = pd.concat(frame.groupby("user", sort=False, observed=True)["place"].count() for frame in groups)
        chosen = sample(lengths[lengths >= MIN_LENGTH].reset_index())["user"]
        parts = []
        for kind in (given.keys() - slow - pooled, pooled, slow):
            if wanted := [given[name][0] for name in run if name in kind]:
                rows = groups.only(chosen).whole() if kind is slow else groups
                if kind is pooled:
                    rows = groups.sample(seed=options.get("seed", 0))
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", ".* has no score for")  # The chapter counts them.
                    parts.append(Groups.of(rows).map(accuracy_details, wanted, **options).whole())
        details = pd.concat(parts, axis="columns")
        everyone[configuration] = details.xs("accuracy", axis=1, level="measure").reindex(lengths.index)
        details = details[details.index.isin(chosen)]
        sampled[configuration] = pd.concat({name: details[name] for name in run}, names=["predictor"])
    return Scores(by_configuration(everyone).reindex(columns=[*PERSON, *names]), by_configuration(sampled))


def by_configuration(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack tables that are indexed by user, with `configuration` and `user` (as text) as columns."""
    stacked = pd.concat({name: table.rename(index=str, level="user") for name, table in tables.items()})
    return stacked.rename_axis(columns=None).reset_index(names=["configuration", *stacked.index.names[1:]])


def mean_accuracy(details: pd.DataFrame, resamples: int = 1000, seed: int = 0) -> pd.DataFrame:
    """Each predictor's mean accuracy, and how often it passes the Fano limit.

    Parameters
    ----------
    details
        Those of `score_predictors`, with each sequence's limit joined as `pi_max`.
    resamples, seed
        For the 95% intervals over people.

    Returns
    -------
    pandas.DataFrame
        `configuration`, `predictor`, `accuracy`, `above` (the share of people whose accuracy passes their limit) and
        `people`. The mean limit itself is each configuration's last predictor, "Fano limit".
    """
    above = (details["accuracy"] > details["pi_max"] + 1e-9).astype(float).where(details["accuracy"].notna())
    limit = details.drop_duplicates(PERSON).assign(predictor=LIMIT, accuracy=lambda rows: rows["pi_max"])
    return _means(pd.concat([details.assign(above=above), limit]), ["accuracy", "above"], resamples, seed)


def accuracy_breakdowns(details: pd.DataFrame, resamples: int = 1000, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Mean accuracy with more guesses, by kind of move, without the targets that follow a gap, and when drawing.

    Parameters
    ----------
    details
        Those of `score_predictors`.
    resamples, seed
        For the 95% intervals over people.

    Returns
    -------
    dict of pandas.DataFrame
        Each has `configuration`, `predictor` and `people`. `accuracy_top_k` adds `accuracy`, `top2`, `top3` and `top5`.
        `accuracy_by_move` adds the accuracy on each kind (`stay`, `return`, `new`), its share of the targets
        (`share_stay`), and the share of all targets that are its hits (`hits_stay`). `accuracy_next_bin` adds the share
        of targets `after_gap`, and the accuracy on the `adjacent` rest. `drawing_loss` has the `lead` of naming the
        likeliest place over drawing one. A table that would be empty is left out.
    """
    named = details[~details["predictor"].isin(DRAWN)].dropna(subset="accuracy")
    counts = named[[f"n_{move}" for move in MOVES]].set_axis(MOVES, axis="columns")
    shares = counts.div(counts.sum(axis="columns"), axis="index")
    parts = shares.add_prefix("share_").join((shares * named[list(MOVES)].fillna(0)).add_prefix("hits_"))
    parts = parts.groupby([named[key] for key in GROUP]).mean()
    bins = named.reindex(columns=named.columns.union(["adjacent", "n_adjacent"]))
    bins = bins.assign(after_gap=1 - bins["n_adjacent"] / counts.sum(axis="columns")).dropna(subset="after_gap")
    ranking = named[named["predictor"] != "stay"]  # It has no second guess.
    tables = {
        "accuracy_top_k": _means(ranking, ["accuracy", "top2", "top3", "top5"], resamples, seed),
        "accuracy_by_move": _means(named, list(MOVES), resamples, seed).join(parts, on=GROUP),
        "accuracy_next_bin": _means(bins, ["after_gap", "accuracy", "adjacent"], resamples, seed),
        "drawing_loss": differences(details, [pair[::-1] for pair in DRAWN.items()], resamples, seed),
    }
    return {name: table for name, table in tables.items() if len(table)}


def best_predictor(details: pd.DataFrame, resamples: int = 1000, seed: int = 0) -> pd.DataFrame:
    """The predictor with the highest mean accuracy in each configuration, and how sure its lead is.

    It is chosen on the same targets, which flatters it a little.

    Parameters
    ----------
    details
        Those of `score_predictors`. Only the people whom every predictor scored take part.
    resamples, seed
        For the 95% intervals over people.

    Returns
    -------
    pandas.DataFrame
        By configuration: `people`, the `predictor` and its `accuracy`; the `runner_up` and the paired `lead` over it;
        and the accuracy of `stay`, with the paired `lead_over_stay`. Of equal predictors the first named wins.
    """
    rows = {}
    for configuration, own in details[~details["predictor"].isin(DRAWN)].groupby("configuration", sort=False):
        scores = own.pivot(index="user", columns="predictor", values="accuracy")[own["predictor"].unique()]
        counts = own.groupby("user")[[f"n_{move}" for move in MOVES]].max()
        scores = scores.dropna(axis="columns", how="all").assign(stay=counts["n_stay"] / counts.sum(axis="columns"))
        scores = scores.dropna()
        best, second = scores.mean().sort_values(ascending=False, kind="stable").index[[0, 1 % scores.shape[1]]]
        found = {"accuracy": scores[best], "lead": scores[best] - scores[second], "stay": scores["stay"]}
        rows[configuration] = {"people": len(scores), "predictor": best, "runner_up": second}
        for name, values in (found | {"lead_over_stay": scores[best] - scores["stay"]}).items():
            rows[configuration] |= interval(values, np.mean, resamples, seed).columns(name)
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("configuration")


def _means(rows: pd.DataFrame, columns: list[str], resamples: int, seed: int) -> pd.DataFrame:
    table = interval_table(rows, GROUP, columns, resamples=resamples, seed=seed)
    return table.assign(people=rows.groupby(GROUP)["accuracy"].count()).reset_index()


def differences(scores: pd.DataFrame, pairs: Iterable[tuple[str, str]], resamples: int, seed: int) -> pd.DataFrame:
    """`configuration`, `predictor`, `other`, `people` and `lead`: the paired difference, wherever both have scores."""
    columns = ["configuration", "predictor", "other", "people", "lead", "lead_low", "lead_high"]
    pairs, rows = list(pairs), []
    for configuration, own in scores.groupby("configuration", sort=False):
        table = own.pivot(index="user", columns="predictor", values="accuracy")
        for first, second in pairs:
            if first in table and second in table and len(lead := (table[first] - table[second]).dropna()):
                rows.append([configuration, first, second, len(lead), *interval(lead, np.mean, resamples, seed)])
    return pd.DataFrame(rows, columns=columns)


def overall(scores: pd.DataFrame, first: str, **bootstrap: Any) -> pd.DataFrame:
    """Each predictor's `accuracy`, as the mean of the configurations' means, and the `lead` of `first` over it."""
    table = scores.pivot(index="user", columns=["predictor", "configuration"], values="accuracy")
    rows = {
        name: mean_across_configurations([table[name]], **bootstrap).columns("accuracy")
        | mean_across_configurations([table[first] - table[name]], **bootstrap).columns("lead")
        | {"people": table[name].notna().any(axis="columns").sum()}
        for name in scores["predictor"].unique()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("predictor")
