"""The claims of Smolak et al. (2022). Check-ins have no time bins, so they test only those about next places."""

from functools import partial

import pandas as pd

from nextplace.core.configuration import NEXT_PLACE, TIME_BINS, Configuration
from nextplace.experiments.findings.claims import (
    HOURS,
    MOVES,
    PEOPLE,
    SIMULATED_PEOPLE,
    WITH_HOURS,
    Claim,
    Evidence,
    Results,
)
from nextplace.predictors.names import MARKOV
from nextplace.statistics.bootstrap import quoted

BEST_METRIC = {TIME_BINS: "IGA", NEXT_PLACE: "ESR"}


def _means(configuration: Configuration, results: Results) -> pd.DataFrame:
    """The paper's predictors' mean accuracy in this configuration, or on next places if there are no hours."""
    means = results.table("accuracy", "predictor").loc[["toploc", *MARKOV, "forest", "gru"]]
    rows = means[means["configuration"] == results.label(configuration)]
    return rows if len(rows) else means[means["configuration"] == results.label(MOVES)]


def _scope_of_means(configuration: Configuration, results: Results) -> str:
    return results.scope(_means(configuration, results))


def _scope_of_all_means(results: Results) -> str:
    return results.scope(results.table("accuracy").query("predictor == 'forest'"))


def _scope_of_fits(kind: str | None, results: Results) -> str:
    fits = results.table("explained").dropna(subset="r2")
    are_moves = fits["configuration"].str.startswith(NEXT_PLACE)
    return results.scope(fits[are_moves == (kind == NEXT_PLACE)] if kind else fits)


def _passes_limit(results: Results) -> Evidence:
    forest = _means(HOURS, results).loc["forest"]
    return f"{quoted(forest, 'above', '.1%')} of people", forest["above"] > 0


def _forest_is_best(results: Results) -> Evidence:
    means = results.table("accuracy").pivot(index="configuration", columns="predictor", values="accuracy")
    leaders = means[["toploc", *MARKOV, "forest", "gru"]].idxmax(axis="columns")
    return f"best in {(leaders == 'forest').sum()} of {len(leaders)}", (leaders == "forest").mean() > 0.5


def _chains_are_worse(results: Results) -> Evidence:
    chain, forest = (_means(HOURS, results).loc[name] for name in ("markov1", "forest"))
    return f"{quoted(chain, 'accuracy')} against {quoted(forest, 'accuracy')}", chain["accuracy"] < forest["accuracy"]


def _order_is_idle(results: Results) -> Evidence:
    chains = _means(MOVES, results).loc[list(MARKOV)]
    first, sixth = (quoted(chains.loc[name], "accuracy", ".3f") for name in ("markov1", "markov6"))
    return f"order 1, {first}; order 6, {sixth}", chains["accuracy"].max() - chains["accuracy"].min() < 0.01


def _explains(kind: str, published: float, results: Results) -> Evidence:
    fit = results.table("explained_by_kind", "kind", "model").loc[kind, BEST_METRIC[kind]]
    return quoted(fit, "r2"), fit["r2_high"] >= published


def _limit_explains_less(results: Results) -> Evidence:
    fits = results.table("explained_by_kind", "kind", "model")
    kinds = {kind: best for kind, best in BEST_METRIC.items() if (kind, best) in fits.index}
    text = "; ".join(
        f"{kind} {quoted(fits.loc[kind, 'Fano limit'], 'r2')} against {fits.at[(kind, best), 'r2']:.2f}"
        for kind, best in kinds.items()
    )
    return text, all(fits.at[(kind, "Fano limit"), "r2"] < fits.at[(kind, best), "r2"] for kind, best in kinds.items())


def _simple_metrics_explain_limit(results: Results) -> Evidence:
    limit, accuracy = (
        results.table(name, "kind", "model").loc[TIME_BINS, "regularity + stationarity"]
        for name in ("limit_explained_by_kind", "explained_by_kind")
    )
    return f"{quoted(limit, 'r2')} against {quoted(accuracy, 'r2')}", limit["r2"] > max(0.5, accuracy["r2"])


def _markovian(results: Results) -> Evidence:
    fit = results.table("explained_synthetic", "configuration", "model").loc["markovian", "ESR + NStationarity"]
    return f"{quoted(fit, 'r2')}, on {fit['people']:.0f} sequences", fit["r2_high"] >= 0.9


CLAIMS = [
    Claim(
        "The Fano limit explains less of accuracy than IGA does on time bins, and ESR on next places.",
        "a poor fit",
        PEOPLE,
        _limit_explains_less,
        partial(_scope_of_fits, None),
    ),
    Claim(
        "IGA explains accuracy on time bins: the interval of R² reaches the paper's.",
        "0.88",
        WITH_HOURS,
        partial(_explains, TIME_BINS, 0.88),
        partial(_scope_of_fits, TIME_BINS),
    ),
    Claim(
        "ESR explains accuracy on next places: the interval of R² reaches the paper's.",
        "0.59",
        PEOPLE,
        partial(_explains, NEXT_PLACE, 0.59),
        partial(_scope_of_fits, NEXT_PLACE),
    ),
    Claim(
        "On time bins, regularity and stationarity explain most of the limit, and less of accuracy.",
        "most of the limit",
        WITH_HOURS,
        _simple_metrics_explain_limit,
        partial(_scope_of_fits, TIME_BINS),
    ),
    Claim(
        "ESR with NStationarity explains accuracy on Markovian sequences.", "over 0.90", SIMULATED_PEOPLE, _markovian
    ),
    Claim(
        "Predictors pass the Fano limit for some people (the forest, on hours or check-ins).",
        "in several cases",
        PEOPLE,
        _passes_limit,
        partial(_scope_of_means, HOURS),
    ),
    Claim(
        "The forest is the best of the paper's predictors in most configurations, when none of them draws.",
        "the best",
        PEOPLE,
        _forest_is_best,
        _scope_of_all_means,
    ),
    Claim(
        "A first-order Markov chain scores below the forest (on hours or check-ins; ours names the likeliest place).",
        "noticeably worse",
        PEOPLE,
        _chains_are_worse,
        partial(_scope_of_means, HOURS),
    ),
    Claim(
        "A chain's order moves its accuracy by under a point (next places).",
        "under 0.01%",
        PEOPLE,
        _order_is_idle,
        partial(_scope_of_means, MOVES),
    ),
]
