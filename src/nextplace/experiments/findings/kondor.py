"""The claims of Kondor et al. (2017)."""

from functools import partial

from nextplace.experiments.findings.claims import CITIES, Claim, Evidence, Results
from nextplace.statistics.bootstrap import quoted


def _period(period_h: int, rank: int, results: Results) -> Evidence:
    found = results.table("city_periods").iloc[rank]
    return f"{found['period_h']:.3g} h, {found['share']:.0%} of the variance", round(found["period_h"]) == period_h


def _detail_helps(results: Results) -> Evidence:
    models = results.table("city_models", "model")
    steps = models.loc[["typical day", "weekday and weekend", "typical week", "typical week, with trends"]]
    text = f"{steps['held_out'].iloc[0]:.2f} to {quoted(steps.iloc[-1], 'held_out')}"
    return text, steps["held_out"].is_monotonic_increasing


def _city_is_regular(results: Results) -> Evidence:
    city = results.table("city_levels", "level").loc["city"]
    return quoted(city, "own_week"), city["own_week_high"] >= 0.96


def _short_window(results: Results) -> Evidence:
    sliding = results.table("city_models").dropna(subset="window").set_index("window")
    shortest, best = sliding.iloc[0], sliding["held_out"].idxmax()
    text = f"{shortest['in_sample']:.2f} falls to {quoted(shortest, 'held_out')}; {best:.0f} weeks is best"
    return text, best == sliding.index[0]


def _short_memory(results: Results) -> Evidence:
    half_life_h = results.row("city_residuals")["half_life_h"]
    return f"halved in {half_life_h:g} h", half_life_h <= 6


def _larger_is_steadier(results: Results) -> Evidence:
    sites, city = (results.table("city_levels", "level").loc[level] for level in ("sites", "city"))
    return f"{quoted(sites, 'own_week')} to {city['own_week']:.2f}", sites["own_week"] < city["own_week"]


def _clusters(results: Results) -> Evidence:
    levels = results.table("city_levels", "level")
    clusters, zones = levels.loc["clusters"], levels.drop(["sites", "pixels", "clusters", "city"]).iloc[0]
    return f"{quoted(clusters, 'finest')} against {quoted(zones, 'finest')}", clusters["finest"] > zones["finest"]


def _floor(results: Results) -> Evidence:
    law = results.row("city_volume_law")
    return f"{quoted(law, 'delta', '.3f')}, on {law['units']} pixels", law["delta_low"] > 0


def _holidays(results: Results) -> Evidence:
    days = results.row("city_outlier_days")
    text = f"{days['citywide_holidays']} of {days['citywide_days']}"
    return text, days["citywide_holidays"] > days["citywide_days"] / 2


def _finds_matches(results: Results) -> Evidence:
    rule = results.table("city_known_events", "method").loc["the paper's rule"]
    text = f"{rule['found']:.0f} of {rule['known']:.0f}, or {quoted(rule, 'recall', '.0%')}"
    return text, rule["recall_low"] > rule["shuffled_recall"]


def _scope(results: Results) -> str:
    counts = results.row("city_counts")
    return f"{counts['sites']} sites, {counts['interval (min)']:g} min"


_CLAIMS = [
    Claim("The strongest period is the day.", "24 h", CITIES, partial(_period, 24, 0)),
    Claim("The second strongest is the week.", "168 h", CITIES, partial(_period, 168, 1)),
    Claim(
        "Φ rises from a typical day, to weekday and weekend, to a typical week, to that with trends (held out).",
        "0.68 to 0.93, for calls",
        CITIES,
        _detail_helps,
    ),
    Claim("The whole city departs from its typical week by 4% or less.", "Φ of 0.96 to 0.98", CITIES, _city_is_regular),
    Claim(
        "A three-week window is the best sliding model, also when held out.",
        "Φ of 0.97 to 0.98, in sample",
        CITIES,
        _short_window,
    ),
    Claim("The errors' autocorrelation halves within six hours.", "gone in 6 h", CITIES, _short_memory),
    Claim(
        "The city is more predictable than its smallest units.", "0.91 to 0.97, for calls", CITIES, _larger_is_steadier
    ),
    Claim(
        "Functional clusters predict their pixels better than districts do.",
        "0.88 against 0.87, for calls",
        ("melbourne", "bogota"),
        _clusters,
    ),
    Claim("Volume cannot remove all irregularity: Δ is above zero.", "0.029", CITIES, _floor),
    Claim("City-wide outlier days are mostly public holidays.", "four holidays named", CITIES, _holidays),
    Claim(
        "The outlier rule finds football matches more often than chance.", "examples", ("melbourne",), _finds_matches
    ),
]
CLAIMS = [claim._replace(scope=_scope) for claim in _CLAIMS]
