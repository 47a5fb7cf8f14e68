from types import SimpleNamespace

import pandas as pd
import pytest

import nextplace as nxp

HOURS = "1 h, 33 m"


def frame(**columns):
    return pd.DataFrame({name: value if isinstance(value, list) else [value] for name, value in columns.items()})


SOUND = {
    "people": pd.DataFrame({"kept": [True] * 40, "kept_for_bins": True, "n_visits": 100, "n_copied": 0}),
    "accuracy_details": pd.DataFrame(
        {"configuration": HOURS, "user": range(40), "accuracy": 0.5, "n_stay": 40, "n_return": 50, "n_new": 10}
    ),
    "summary/accuracy": frame(configuration=HOURS, predictor="forest", above=0.02),
    "summary/input": frame(rows=1000),
    "summary/rows": frame(index=["read", "dropped with no time", "used"], rows=[1000, 1, 999]),
    "summary/sizes": frame(configuration=HOURS, sequences=40, **{"too short": 0, "one place": 0, "share of gaps": 0.1}),
    "summary/specification_verdicts": frame(sequence="hours", pi_max_min=0.9, pi_max_max=0.95),
    "summary/city_counts": frame(
        activity="walkers", to="2024-01-01", **{"from": "2022-01-01", "missing (%)": 1, "in outages (%)": 0}
    ),
    "summary/city_top_events": frame(kind="surge"),
    "summary/city_forecast_ahead": frame(activity="walkers", span="whole week", forecast="nextplace", held=0.8),
    "city/site_health": frame(status=["working", "working"]),
}


def texts(tables, kind="fixes", strays=0, **settings):
    def load(name):
        if name not in tables:
            raise nxp.NotEnoughData(name)
        return tables[name]

    study = SimpleNamespace(
        settings=SimpleNamespace(**{"traces": "a", "counts": ["b"], "tz": "UTC", "max_trained_people": 100} | settings),
        kind=kind,
        load=load,
        beside=lambda name: load(f"summary/{name}").assign(own=True),
        sequence_groups=lambda: {HOURS: SimpleNamespace(attrs={"strays": strays})},
    )
    return [text for text, _ in nxp.cautions(study)]


def test_sound_data_and_missing_tables_give_no_caution():
    assert texts(SOUND) == texts({}) == texts(SOUND, "symbols", tz=None, counts=[]) == []


@pytest.mark.parametrize(
    ("table", "changes", "words"),
    [
        ("people", {"kept": [True, False] * 20}, "left out 50%"),
        ("people", {"kept_for_bins": [True, False] * 20}, "time bins leave out 50%"),
        ("people", {"n_copied": 7}, "7% are exact copies"),
        ("accuracy_details", {"accuracy": [0.5] * 3 + [None] * 37}, "only 3 people"),
        ("accuracy_details", {"n_stay": 4, "n_return": 5, "n_new": 1}, "only 10 guesses"),
        ("accuracy_details", {"n_stay": 540}, "stay put for 90%"),
        ("accuracy_details", {"n_new": 60}, "40% of the steps tested are first visits"),
        ("summary/accuracy", {"above": 0.3}, "one predictor passes the limit for 30%"),
        ("summary/rows", {"rows": [1000, 200, 800]}, "20% were not used"),
        ("summary/sizes", {"too short": 9}, "under 30 symbols"),
        ("summary/sizes", {"share of gaps": 0.35}, "35% of the bins are empty"),
        ("summary/specification_verdicts", {"pi_max_min": 0.6}, "between 60% and 95%"),
        ("summary/city_counts", {"from": "2023-12-02"}, "only 31 days"),
        ("summary/city_counts", {"in outages (%)": 4}, "4% of the values were taken for sensor outages"),
        ("summary/city_forecast_ahead", {"held": 0.6}, "held only 60%"),
        ("city/site_health", {"status": ["working", "out of order"]}, "1 of the 2 sites"),
    ],
)
def test_each_weakness_is_named_with_its_figure(table, changes, words):
    [text] = texts(SOUND | {table: SOUND[table].assign(**changes)})
    assert words in text


@pytest.mark.parametrize(
    ("options", "words"),
    [({"kind": "records"}, "not whereabouts"), ({"strays": 50}, "5% jump"), ({"tz": None, "counts": []}, "UTC")],
)
def test_so_is_what_the_input_cannot_tell(options, words):
    [text] = texts(SOUND, **options)
    assert words in text
