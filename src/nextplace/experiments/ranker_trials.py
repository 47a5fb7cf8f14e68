"""The ranker against its rivals, against its own stated probabilities, and without each kind of evidence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nextplace.core.configuration import Configuration
from nextplace.predictors.ranker.predictor import Ranker
from nextplace.predictors.scoring import evaluate_details
from nextplace.predictors.task import Answers, Task
from nextplace.statistics.bootstrap import joint_interval

N_GROUPS = 5
ALL = "all"
SHORT_MEMORY = 20


class Trial(NamedTuple):
    """The tables of `ranker_trial`."""

    scores: pd.DataFrame
    calibration: pd.DataFrame


def ranker_trial(seqs: pd.DataFrame, rivals: Sequence[str], seed: int = 0, **options: Any) -> Trial:
    """Train the ranker once, score it beside its rivals, and check its probabilities.

    Parameters
    ----------
    seqs, seed, **options
        As for `evaluate`.
    rivals
        The names of other predictors.

    Returns
    -------
    Trial
        A named tuple. `scores` has a row for each predictor: the columns of `evaluate`, `people`, `person_mean`, `new`
        (`acc10` on new places), and the ranker's paired `lead` in `acc1`. `calibration` has a row for `all` targets and
        for each fifth of them, from the least sure: the `stated` probability of the first place, and its `hit_rate`.
    """
    stated = []

    class Overheard(Ranker):
        name = "ranker"

        def answer(self, task: Task, depth: int) -> Answers:
            answers = super().answer(task, depth)
            assert answers.probabilities is not None
            stated.append(answers.probabilities[:, 0])
            return answers

    details = evaluate_details(seqs, [Overheard(), *rivals], seed=seed, **options)
    on_new = details.by_move.reset_index("move").query("move == 'new'")
    pooled = details.pooled.filter(regex="^(n_targets|acc|mrr)")
    scores = pooled.join([_renamed(details.person_means, "person_mean"), _renamed(details.leads, "lead")])
    scores = scores.assign(people=details.person_means["people"], new=on_new["acc10"])
    targets = pd.DataFrame(
        {
            "user": details.ranks["user"].array,
            "stated": np.concatenate(stated).astype(float),
            "hit": details.ranks["ranker"].eq(1).to_numpy(bool, na_value=False),
        }
    )
    fifth = 1 + (targets["stated"].rank(method="first").astype(int) - 1) * N_GROUPS // len(targets)
    groups = {ALL: targets} | {str(number): own for number, own in targets.groupby(fifth)}
    calibration = pd.DataFrame.from_dict({name: _hit_rate(own, seed) for name, own in groups.items()}, orient="index")
    return Trial(scores.rename_axis("predictor"), calibration.rename_axis("fifth"))


def ablation(seqs: pd.DataFrame, seed: int = 0, **options: Any) -> pd.DataFrame:
    """The ranker trained again without each thing in turn, and the `change` in Acc@1, with a paired interval."""
    own_places = replace(Configuration.of(seqs), shared_places=False).stated_on
    unlocated = seqs.drop(columns=["lat", "lon"])
    variants = {
        "nothing": (seqs, Ranker()),
        "the trees": (seqs, Ranker(max_trees=0)),
        "coordinates": (unlocated, Ranker()),
        "coordinates and the crowd": (own_places(unlocated), Ranker()),
        "times": (seqs.drop(columns="time"), Ranker()),
        f"visits before the last {SHORT_MEMORY}": (seqs, Ranker(memory=SHORT_MEMORY)),
    }
    found = {name: evaluate_details(*variant, seed=seed, **options) for name, variant in variants.items()}
    people = {name: details.by_person for name, details in found.items()}
    whole, rows = people["nothing"], {}
    for name, details in found.items():
        gained = (people[name]["acc1"] - whole["acc1"]) * whole["n_targets"]
        change = joint_interval([gained, whole["n_targets"]], _ratio, seed=seed).columns("change")
        rows[name] = details.pooled.iloc[0][["n_targets", "acc1", "acc10", "mrr"]].to_dict() | change
    return pd.DataFrame.from_dict(rows, orient="index").astype({"n_targets": int}).rename_axis("without")


def _renamed(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table's Acc@1 and its interval, as `name`. With no rival there is no table of leads."""
    ends = ("", "_low", "_high")
    return table.reindex(columns=[f"acc1{end}" for end in ends]).set_axis([name + end for end in ends], axis="columns")


def _hit_rate(targets: pd.DataFrame, seed: int) -> dict[str, float]:
    people = targets.groupby("user", observed=True)["hit"].agg(["sum", "size"])
    rate = joint_interval([people["sum"], people["size"]], _ratio, seed=seed)
    return {"n_targets": len(targets), "stated": targets["stated"].mean(), **rate.columns("hit_rate")}


def _ratio(part: np.ndarray, whole: np.ndarray, axis: int) -> np.ndarray:
    return part.sum(axis) / whole.sum(axis)
