# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: nextplace
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   nextplace:
#     part: own
# ---

# %% [markdown]
# # Your data
#
# This page sums up the data that the book was built from. The chapters explain each method, and set your results beside
# those of public data sets. Brackets hold 95% intervals.

# %% tags=["remove-input"]
from contextlib import contextmanager

import pandas as pd

import nextplace as nxp
from nextplace import experiments, plot, statistics

study = nxp.open_study("own")
settings = study.settings
headlines, scope = [], []
QUESTIONS = {"next place": "where a person goes next", "as given": "what comes next"}
PREDICTORS = {
    "toploc": "which names the commonest place of the training part",
    "frequency": "which names the commonest place so far",
    "stay": "which only repeats the last place",
    "markov": "which counts what followed the latest places",
    "forest": "a vote of decision trees",
    "gru": "a small neural network",
    "pattern": "which matches the recent past against the earlier one",
    "ranker": "which learns from everybody how to weigh habits",
    "popularity": "which names everybody's favourite places",
    "distance": "which names the nearest places",
}
VARIANTS = {"learning": " and keeps learning", "decay": " and slowly forgets"}


@contextmanager
def section(otherwise):
    """If an earlier chapter could not compute what this block needs, say why in the reader's terms."""
    try:
        yield
    except nxp.NotEnoughData:
        study.say(otherwise)


def question(configuration):
    """What a predictor is asked, in words."""
    steps = configuration.partition(", ")[0]
    return QUESTIONS.get(steps, f"where a person is in the next {'hour' if steps == '1 h' else steps}")


def described(predictor):
    """A predictor's name with a few words on what it is, unless it is the user's own."""
    family, _, variant = predictor.partition("_")
    words = PREDICTORS.get(family.rstrip("123456"))
    return f"“{predictor}” ({words}{VARIANTS.get(variant, '')})" if words else f"“{predictor}”"


# %% [markdown]
# ## What was used

# %% tags=["remove-input"]
if settings.traces:
    with study.optional():
        read, people = study.load("summary/input").iloc[0], study.load("people")
        text = f"There are {read['rows']:,} {read['kind']} from {len(people):,} {'people' if len(people) > 1 else 'person'}"
        if study.kind == "symbols":
            study.say(f"{text}. Symbols have no times to be judged by, so nobody is left out.", see="01_data")
        else:
            days = people["days"].median()
            kept, binned = people["kept"].sum(), people["kept_for_bins"].sum()
            text += f", with a median record of {days:,.0f} days. The filter keeps {kept:,} of them for next places, "
            text += f"and {binned:,} for time bins, which need a fuller record. A score also needs 30 visits or bins."
            for (is_kept, reason), n in people[~people["kept_for_bins"]].value_counts(["kept", "reason"]).items():
                text += (
                    f" The study leaves {n:,} out of {'time bins' if is_kept else 'both'} for this reason: {reason}."
                )
            if "n_copied" in people and people["n_copied"].any():
                text += f" {nxp.verdict_lines(people)[-1]}"
            if settings.held_out:
                text += " The setting held_out limits the tests of the new methods to some of these people."
            study.say(text, see="01_data")
            who = f"all {kept:,} people" if kept == len(people) > 1 else f"{kept:,} of the {len(people):,} in your data"
            scope.append(
                f"The study kept {who}"
                + (f", and {binned:,} have records full enough to ask by the clock." if binned < kept else ".")
            )
if settings.counts:
    with study.optional():
        for _, row in study.load("summary/city_counts").iterrows():
            study.say(
                f"“{row['activity']}” has {row['sites']:,} {'sites' if row['sites'] > 1 else 'site'}, counted "
                f"every {row['interval (min)']:,.0f} minutes from {row['from']} to {row['to']}.",
                see="16_city_rhythms",
            )

# %% [markdown]
# ## How predictable it is

# %% tags=["remove-input"]
winners = pd.DataFrame()
if settings.traces:
    with section("Nobody has a sequence of the 30 places that a score needs."):
        details = study.load("accuracy_details")
        study.require(len(details), "")
        both = study.beside("accuracy")
        both = both[both["kind"].isin(both.loc[both["own"], "kind"]) & ~both["predictor"].str.endswith("_drawn")]
        details = details[details["configuration"].isin(both.loc[both["own"], "configuration"])]
        winners = experiments.best_predictor(details, settings.resamples, settings.seed)
        limits, stay = (both[both["predictor"] == name] for name in ("Fano limit", "stay"))
        best = both.drop(limits.index).sort_values("accuracy").groupby(["data_set", "kind"]).tail(1).sort_index()
        parts = {"best predictor": best, "limit": limits, "staying put": stay[stay["accuracy"] > 0]}
        shown = pd.concat(parts, names=["mean of", None]).reset_index(0)
        options = {"share": "x", "value": "accuracy", "label": "label", "hue": "mean of"}
        study.figure(
            plot.facets(plot.intervals, shown, "kind", "Share of places guessed right", **options),
            "Your people beside the public data sets. “Next place” asks where the next move leads, and “time bins” where "
            "someone is in the next step of the clock. The limit is the accuracy that a sequence's entropy is said to "
            "allow. Distances give the scale at which stays were grouped into places.",
            "For each data set, dots for the best predictor, the limit and staying put.",
            table=shown.filter(regex="^(data_set|configuration|predictor|accuracy.*)$").rename(
                columns={"data_set": "data set"}
            ),
            name="your-accuracy",
        )
        limit = limits[limits["own"]].set_index("configuration")
        for name, row in winners.iterrows():
            right = f"{statistics.quoted(row, 'accuracy', '.0%')} of the time"
            unmoved = f", and guessing no change scores {row['stay']:.0%}" if row["stay"] else ""
            headlines.append(f"Asked {question(name)}, the best predictor is right {right}{unmoved}.")
            allowed = statistics.quoted(limit.loc[name], "accuracy", ".0%")
            study.say(f"For {question(name)}, the estimated limit is {allowed}.", see="04_entropy")

# %% tags=["remove-input"]
if settings.counts:
    with section("The counts are too few to score their typical week."):
        sites = study.beside("city_levels").query("level == 'sites'")
        study.require(sites["own"].any(), "")
        public = ", ".join(f"{r.data_set} {r.held_out:.2f}" for r in sites[~sites["own"]].itertuples())
        for _, row in sites[sites["own"]].iterrows():
            study.say(
                f"A site's typical week matches its values of “{row['activity']}” with a score of "
                f"{statistics.quoted(row, 'held_out')}, where 1 is perfect" + (f" ({public})." if public else "."),
                see="18_city_space",
            )
    with section("No event was found, or the counts are too short to look for any."):
        top = study.load("summary/city_top_events").head(3)
        study.require(len(top), "")
        top = top.assign(day=top["start"].str[:10], people=top["people"].round().astype(int))
        study.table(
            top.set_index("day")[["kind", "where", "people"]],
            "The largest departures from the usual: the day on which each began, and the people gained or lost.",
            name="your-events",
        )

# %% [markdown]
# ## What predicts it best


# %% tags=["remove-input"]
def lead(row, column):
    """With under ten people an interval is too unsure to settle anything."""
    verdict = "a clear lead" if row[f"{column}_low"] > 0 else "too close to call"
    points = statistics.quoted(100 * row.filter(like=column), column, ".1f")
    return f"{points} percentage points: {verdict if row['people'] >= 10 else 'too few people to tell'}."


for name, row in winners.iterrows():
    text = f"For {question(name)} (“{name}”), {described(row['predictor'])} scores highest. "
    text += f"It leads {described(row['runner_up'])} by {lead(row, 'lead')}"
    if row["stay"] and "stay" not in (row["predictor"], row["runner_up"]):
        text += f" It leads {described('stay')} by {lead(row, 'lead_over_stay')}"
    if row["predictor"] == "ranker" and row["people"] > 1:
        text += " The ranker may learn even from what other people did later."
    study.say(text, see="05_predictions")
if len(winners):
    study.say("A winner is picked on the same guesses that it is scored on, which flatters it a little.")
elif settings.traces:
    study.say("No predictor of places could be scored.")
if settings.counts:
    with section("The counts are too short to test a forecast on."):
        weeks = study.load("summary/city_forecast_ahead").query("span == 'whole week'")
        for activity, rows in weeks.groupby("activity", sort=False):
            ours, rival = rows.set_index("forecast").loc[["nextplace", "last eight weeks"], "relative_error"]
            text = f"A week ahead, the forecast of “{activity}” is off by {ours:.0%} of the count"
            study.say(f"{text}. The median of the last eight weeks is off by {rival:.0%}.", see="20_city_forecast")
            headlines.append(f"{text}, against {rival:.0%} for a simple rule.")

# %% [markdown]
# ## What to distrust

# %% tags=["remove-input"]
cautions = nxp.cautions(study)
for text, chapter in cautions:
    study.say(text, see=chapter)
if not cautions:
    study.say("None of the usual weaknesses stands out in the tables that could be computed.")
study.answer(
    " ".join([*(headlines or ["There is too little data to score a predictor."]), *scope])
    + " Read “What to distrust” before quoting a figure." * bool(cautions)
)
