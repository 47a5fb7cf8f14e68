"""Smolak et al.'s comparison: which metric follows, and explains, a predictor's accuracy?"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nextplace.statistics.bootstrap import MISSING, summarised
from nextplace.statistics.regression import MIN_PEOPLE, Floats, Form, OutOfFold, out_of_fold, r_squared_draws, spearman

LABELS = {name: name.upper() for name in ("dr", "sr", "esr", "ga", "iga")}
LABELS |= {"nstationarity": "NStationarity", "pi_max": "Fano limit"}
METRICS = ("dr", "sr", "esr", "ga", "iga", "stationarity", "regularity", "pi_max")
EXPONENTIAL = ("dr", "sr", "esr")
LOGARITHMIC = ("stationarity", "regularity")


class Model(NamedTuple):
    """A regression on the column `metric` and, if there is one, a `second`, in the forms of the regression chapter."""

    metric: str
    """The column that explains."""
    second: str | None = None
    """Another column, if there is one."""

    @property
    def name(self) -> str:
        return " + ".join(LABELS.get(term, term) for term in self if term)

    @property
    def form(self) -> Form:
        return "exponential" if self.metric in EXPONENTIAL else "linear"

    def fit(self, people: pd.DataFrame, response: str, seed: int = 0) -> OutOfFold:
        first, *others = (_term(people, name) for name in self if name)
        return out_of_fold(first, people[response], self.form, others, seed)


class Unfitted(Model):
    """A `Model` that takes the column `metric` as it stands for the prediction, with no line fitted to the response."""

    def fit(self, people: pd.DataFrame, response: str, seed: int = 0) -> OutOfFold:
        return _known_errors((people[self.metric] - people[response]) ** 2)


class _Noise(Model):
    def fit(self, people: pd.DataFrame, response: str, seed: int = 0) -> OutOfFold:
        return _known_errors(people[self.metric])


Models = Sequence[Model | str] | None
PAPER_MODELS = [
    *map(Model, METRICS),
    # Stationarity and NStationarity differ only in their divisor, so they are not joined.
    *(Model(metric, "nstationarity") for metric in METRICS if metric != "stationarity"),
    Model("regularity", "stationarity"),
]


def correlations(
    people: pd.DataFrame, response: str, metrics: Sequence[str] = METRICS, resamples: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """Spearman's correlation of each metric with an accuracy, in each configuration.

    Parameters
    ----------
    people, response, resamples, seed
        As for `explained`.
    metrics
        The columns to correlate; by default those of Smolak et al.

    Returns
    -------
    pandas.DataFrame
        `configuration`, `model`, `people` and `rho`, with a 95% interval in `rho_low` and `rho_high`.
    """
    rows = [
        {"configuration": configuration, "model": Model(metric).name, "people": len(group)}
        | spearman(group[metric], group[response], resamples, seed).columns("rho")
        for configuration, group in _configurations(people, response).items()
        for metric in metrics
        if metric != response
    ]
    return pd.DataFrame(rows, columns=["configuration", "model", "people", *MISSING.columns("rho")])


def explained(
    people: pd.DataFrame,
    response: str,
    models: Models = None,
    resamples: int = 1000,
    seed: int = 0,
    against: str | None = None,
) -> pd.DataFrame:
    """How much of an accuracy each model explains: the out-of-fold R², in each configuration.

    Parameters
    ----------
    people
        A row for each person in each configuration: `configuration`, `user`, the metrics and the response. A model of
        stationarity or regularity also needs the length `n`.
    response
        The column to explain, which is a share.
    models
        The regressions to fit, each a column's name or a `Model`. By default they are the sixteen of Smolak et al.
    resamples, seed
        For the bootstrap and the folds.
    against
        A column with which to compare every model.

    Returns
    -------
    pandas.DataFrame
        `configuration`, `model`, `people` and `r2`, with a 95% interval in `r2_low` and `r2_high`. With `against`,
        `lead` is the model's R² less that column's, with a paired interval. Under ten people give missing values.

    Examples
    --------
    >>> people = pd.DataFrame({"configuration": "all", "user": range(20), "ga": np.linspace(0, 1, 20)})
    >>> nxp.statistics.explained(people.assign(accuracy=people["ga"] / 2), "accuracy", ["ga"])["r2"].round(2).tolist()
    [1.0]
    """
    chosen, rows = _models(models, response), []
    for configuration, group in _configurations(people, response).items():
        draws = _draws([group], response, [*chosen, Model(against)] if against else chosen, resamples, seed)[:, 0]
        for model, own in zip(chosen, draws.T, strict=False):
            row = {"configuration": configuration, "model": model.name, "people": len(group)}
            lead = summarised(own - draws[:, -1]).columns("lead") if against else {}
            rows.append(row | summarised(own).columns("r2") | lead)
    scores = [*MISSING.columns("r2"), *(MISSING.columns("lead") if against else [])]
    return pd.DataFrame(rows, columns=["configuration", "model", "people", *scores])


def mean_explained(
    people: pd.DataFrame, response: str, models: Models = None, resamples: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """`explained`, averaged over the configurations of each kind. A resample draws a person for all of them at once.

    Parameters
    ----------
    people, response, models, resamples, seed
        As for `explained`. `people` also has `kind`.

    Returns
    -------
    pandas.DataFrame
        `kind`, `model`, `people` (the most in any configuration) and `r2`, with `r2_low` and `r2_high`.
    """
    chosen, rows = _models(models, response), []
    for kind, members in people.groupby("kind", sort=False):
        groups = list(_configurations(members, response).values())
        means = np.ma.masked_invalid(_draws(groups, response, chosen, resamples, seed)).mean(axis=1).filled(np.nan)
        rows += [
            {"kind": kind, "model": model.name, "people": max(map(len, groups))} | summarised(own).columns("r2")
            for model, own in zip(chosen, means.T, strict=True)
        ]
    return pd.DataFrame(rows, columns=["kind", "model", "people", *MISSING.columns("r2")])


def noise_ceiling(
    people: pd.DataFrame, response: str, noise: str = "noise", resamples: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """The R² that a perfect forecast would reach, given that each measured accuracy is partly luck.

    Parameters
    ----------
    people, response, resamples, seed
        As for `explained`.
    noise
        The column of each accuracy's sampling variance, as `accuracy_details` gives it.

    Returns
    -------
    pandas.DataFrame
        As for `explained`, where `r2` is 1 − mean(noise) / var(response) and `model` is "noise ceiling".
    """
    return explained(people, response, [_Noise(noise)], resamples, seed).assign(model="noise ceiling")


def _configurations(people: pd.DataFrame, response: str) -> dict[Any, pd.DataFrame]:
    """Each configuration's people who have a response, in an order that the input's order cannot change."""
    groups = people.groupby("configuration", sort=False, observed=True)
    return {name: group.dropna(subset=response).sort_values("user") for name, group in groups}


def _models(models: Models, response: str) -> list[Model]:
    chosen = [Model(model) if isinstance(model, str) else model for model in models or PAPER_MODELS]
    return [model for model in chosen if model.metric != response]


def _known_errors(squared: pd.Series) -> OutOfFold:
    return OutOfFold(np.where(squared.count() >= MIN_PEOPLE, squared.to_numpy(float), np.nan), 0)


def _term(people: pd.DataFrame, name: str) -> pd.Series:
    # A constant stays one: otherwise log(0 + 1/n) would pass the sequence's length off as its stationarity.
    varies = people[name].nunique() > 1
    return np.log(people[name] + 1 / people["n"]) if name in LOGARITHMIC and varies else people[name]


def _draws(groups: list[pd.DataFrame], response: str, models: list[Model], resamples: int, seed: int) -> Floats:
    """R² by resample, group and model. That of a model with two terms is adjusted for their number."""
    people, users = pd.factorize(pd.concat([group["user"] for group in groups]), sort=True)
    errors, y = np.full((2, max(len(users), 1), len(groups), len(models)), np.nan)
    owners = np.split(people, np.cumsum([len(group) for group in groups])[:-1])
    for g, (group, own) in enumerate(zip(groups, owners, strict=True)):
        for m, model in enumerate(models):
            fit = model.fit(group, response, seed)
            errors[own, g, m], y[own, g, m] = fit.squared_errors * (fit.penalty if model.second else 1), group[response]
    draws = r_squared_draws(errors.reshape(len(y), -1), y.reshape(len(y), -1), resamples, seed)
    return draws.reshape(len(draws), len(groups), len(models))
