"""The figures on the home page and in the README are those of the reference tables."""

import pytest
from book.test_reference import REFERENCE, ROOT

from nextplace.experiments.findings import kondor, smolak, song
from nextplace.experiments.findings.claims import CITIES, HOURS, MOVES, Results
from nextplace.statistics import quoted


def table(study, name, *index):
    return Results(REFERENCE / study).table(name, *index)


def missing(page, phrases):
    text = " ".join((ROOT / page).read_text("utf-8").split())
    return [phrase for phrase in phrases if phrase not in text]


@pytest.mark.parametrize("page", ["README.md", "book/index.md"])
def test_the_main_answers(page):
    students, phones = (table(study, "song_limits").iloc[-1] for study in ("studentlife", "hangzhou"))
    accuracy = table("studentlife", "accuracy", "configuration", "predictor")
    easiest = accuracy.loc[MOVES.label, "ranker"]
    hardest = table("gowalla", "accuracy", "predictor").loc["ranker"]
    controls = table("foursquare", "explained_controls").query("predictor == 'forest'").set_index(["sees", "model"])
    r2 = controls.loc["with the test"]
    matches = table("melbourne", "city_known_events", "method")
    phrases = [
        f"{quoted(students, 'limit', '.0%')} for {students['people']} students",
        quoted(phones, "limit", ".0%"),
        f"{phones['people']} phones",
        f"or {table('hangzhou', 'song_treatments', 'treatment').at['extrapolation', 'limit']:.0%}",
        f"right for {quoted(accuracy.loc[HOURS.label, 'stay'], 'accuracy', '.0%')} of",
        quoted(accuracy.loc[HOURS.label, "forest"], "accuracy", ".0%"),
        f"{quoted(easiest, 'accuracy', '.0%')} of the time for {easiest['people']:.0f} students",
        f"{quoted(hardest, 'accuracy', '.0%')} for {hardest['people']} users",
        f"Among {r2.at['ESR', 'people']:,} users",
        f"explains {quoted(r2.loc['ESR'], 'r2', '.0%')} of the differences",
        f"the limit {quoted(r2.loc['Fano limit'], 'r2', '.0%')}",
        f"explains {quoted(controls.loc['past alone', 'ESR'], 'r2', '.0%')}.",
        f"finds {matches['found'].iloc[-1]} of {matches['known'].iloc[-1]} football matches",
        f"in view, finds {matches.at['robust', 'found']}.",
        f"judges {len(smolak.CLAIMS + song.CLAIMS + kondor.CLAIMS)} claims",
    ]
    assert missing(page, phrases) == []


def test_the_home_pages_cities():
    scores = [table(city, "city_levels", "level").at["city", "own_week"] for city in CITIES]
    assert missing("book/index.md", [f"scores {min(scores):.2f} to {max(scores):.2f}"]) == []


def test_the_readmes_other_figures():
    acc1 = table("ranker", "benchmark", "data_set", "predictor")["acc1"]
    published = table("ranker", "published")
    untold = published.loc[published["told_time"] == "no", "acc1"].max()
    gap_error = table("studentlife", "gap_errors_held_out").query("method == 'imputation' and q == 0.7")["error"].max()
    phrases = [
        f"names the next place for {acc1['Foursquare', 'ranker']:.0%} of targets",
        f"and {acc1['Foursquare, told the time', 'ranker']:.0%} when told the time",
        f"chain reaches {acc1['Foursquare', 'markov1_decay']:.0%}",
        f"that we found {untold:.0%} and {published['acc1'].max():.0%}",
        f"median error is up to {gap_error:.0%}",
    ]
    assert missing("README.md", phrases) == []
