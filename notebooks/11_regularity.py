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
#     part: people
# ---

# %% [markdown]
# # The weekly routine
#
# How far does the clock alone go? On Monday at nine, guess wherever the person usually is on Monday at nine.
# {cite:t}`song2010` called the accuracy of that guess {term}`regularity`, found it to be about 70%, and saw no
# significant difference by age, by gender, or between weekdays and weekends.
#
# ## Regularity, hour by hour
#
# Cut the local week into 168 hours, and let $n_{t,p}$ count a person's records at place $p$ in hour $t$. Then
#
# $$
# R = \frac{\sum_t \max_p n_{t,p}}{\sum_t \sum_p n_{t,p}} .
# $$ (weekly-regularity)
#
# (The "regularity" of [the chapter on metrics](06_metrics.ipynb) shares only its name.) Here is a made-up person who
# picks one of five places at random every hour, so that no guess can be right more than 20% of the time.

# %% tags=["example"]
import numpy as np
import pandas as pd

import nextplace as nxp
from nextplace import plot, statistics

times = pd.date_range("2024-01-01", periods=50 * 168, freq="h")
places = np.random.default_rng(0).integers(5, size=len(times))
ann = pd.DataFrame({"user": "ann", "time": times, "place": places})

counts = pd.crosstab(24 * times.day_of_week + times.hour, places)
print(f"R = {counts.max(axis=1).sum() / len(ann):.0%}")

# %% [markdown]
# That is too high. $R$ is scored on the very records that chose the usual place, so the fewer the records, the more
# regular a person looks.
# {term}`Held-out <held-out score>` $R$ finds the usual place from the other weeks alone. It leaves out the whole
# week, since the calls of one burst would vouch for one another, and it skips an hour that no other week has.

# %% tags=["example"]
for weeks in (2, 10, 50):
    score = nxp.weekly_regularity(ann.head(168 * weeks)).people.loc["ann"]
    print(f"{weeks} weeks: R = {score['r']:.0%}, held out {score['r_held_out']:.0%}")

# %% [markdown]
# Simulated callers do keep a routine, and the paper's score flatters them too.

# %% tags=["example"]
calls = nxp.simulate_calls(40, days=28, seed=0)
callers = nxp.weekly_regularity(calls.records).people
print(f"R = {callers['r'].mean():.0%}, held out {callers['r_held_out'].mean():.0%}")
print(f"records skipped when held out: {callers['skipped'].mean():.0%}")

# %% [markdown]
# ## Real people's weeks
#
# The people are those who [meet the paper's criteria](08_records.ipynb). A *random mover* picks among their $N$ places,
# and so scores $1/N$.

# %%
study = nxp.open_study()
people = pd.DataFrame()
with study.optional():
    study.require(study.kind != "symbols", "Symbols have no times, and so no weeks.")
    records = study.groups("call_records")
    study.require(len(records.first(1)), "Nobody meets the criteria for call records.")
    people, week = nxp.weekly_regularity(records)

# %% tags=["hide-input"]
settings = study.settings
bootstrap = {"resamples": settings.resamples, "seed": settings.seed}
names = {"r": "R", "r_held_out": "held-out R", "r_rand": "R of a random mover"}
names |= {"skipped": "records skipped when held out"}
if len(people):
    about = {"people": len(people), "configuration": nxp.Configuration.of(study.groups("call_hours")).label}
    study.save("call_regularity", people, csv=True)
    study.summary("song_week", week.assign(**about))
    long = people[list(names)].rename(columns=names).melt(var_name="measure", value_name="mean")
    study.summary("song_regularity", statistics.interval_table(long, "measure", ["mean"], **bootstrap).assign(**about))


def dots(table, value, xlabel, caption, name):
    _, ax = plot.panels(height_in=1.5 + 0.5 * table["label"].nunique())
    plot.intervals(table, value, "label", "measure", ax=ax).axvline(0, color="grey", linewidth=0.8)
    ax.set_xlabel(xlabel)
    numbers = table.filter(regex=f"^(data_set|measure|week|{value})")
    alt = f"Dots with intervals for each data set. {xlabel}."
    study.figure(ax, f"{caption} Bars are 95% intervals.", alt, table=numbers, name=name, decimals=3)


with study.optional():
    means = study.beside("song_regularity")
    caption = "Regularity as the paper scores it, and held out. The paper's R was about 0.7."
    dots(means, "mean", "Share of records, mean over people", caption, "regularity-by-data-set")
    hourly = study.beside("song_week")
    for series, ylabel, caption, name in [
        ({"r": "R", "r_held_out": "held-out R"}, "Regularity", "There R reached 90% at night.", "3a"),
        ({"n_places": "places"}, "Places seen", "There it was highest where R was lowest.", "3b"),
    ]:
        hue = "measure" if len(series) > 1 else None
        lines = statistics.stack_measures(hourly, series)
        figure = plot.facets(plot.curves, lines, "label", "Local time", ylabel, x="hour", y="value", hue=hue)
        for ax in figure.axes:
            ax.set_xticks(range(12, 168, 24), ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
        study.figure(
            figure,
            f"{ylabel} in each hour of the week, with ticks at noon: means over the people with a record then, and "
            f"95% intervals. The paper's Figure {name.upper()}. {caption}",
            "For each data set, curves over the seven days that rise and fall daily.",
            name=f"song-figure-{name}",
            also="song-figure-3" if hue else None,
        )

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("song_regularity").query("not own and not data_set.str.contains('thinned')")
    who = {"StudentLife": "students", "Taxis": "taxis", "Hangzhou": "phone users in Hangzhou"}
    study.require(set(who) <= set(real["data_set"]), "The results on the real data sets are missing.")
    fair, kind = (real[real["measure"] == measure].set_index("data_set") for measure in ("held-out R", "R"))
    right = [
        f"{statistics.quoted(fair.loc[key], 'mean', '.0%')} for {fair.at[key, 'people']} {who[key]}" for key in who
    ]
    study.answer(
        "The time of the week tells where some people are, but far from everyone. Guess the place where a person usually "
        "was at that hour in other weeks, and the accuracy is {}, {} and {}.".format(*right)
    )
    added = 100 * (kind["mean"] - fair["mean"])
    study.say(
        f"On the public data, R as the paper scores it is {added.min():.0f} to {added.max():.0f} points "
        "above held-out R."
    )

# %% [markdown]
# How much of that is sleep? The curves' numbers are a table like any other. This is held-out $R$ in each six hours
# from midnight.

# %%
with study.optional():
    hourly = study.beside("song_week")
    quarters = ["night", "morning", "afternoon", "evening"]
    hourly["when"] = pd.cut(hourly["hour"] % 24, [-1, 5, 11, 17, 23], labels=quarters)
    by_quarter = hourly.pivot_table("r_held_out", "data_set", "when")
    print(by_quarter.rename_axis(index=None, columns=None).round(2))

# %% [markdown]
# ## Regularity and range
#
# The paper found that $R$ over a random mover's $R$ rises with the {term}`radius of gyration`, and concluded that those
# who travel most are relatively the most regular. But that ratio is simply $R \cdot N$, and a wider range may only mean
# more places. The simulated callers show how to tell: correlate the range with each factor.

# %% tags=["example"]
range_km = nxp.radius_of_gyration(calls.records)
r, n_places = callers["r"], 1 / callers["r_rand"]
for name, values in {"R · N": r * n_places, "N": n_places, "R": r}.items():
    print(f"{name}: rank correlation {values.corr(range_km, method='spearman'):+.2f}")

# %% tags=["hide-input"]
if len(people) and (radius_km := records.map(nxp.radius_of_gyration).whole().reindex(people.index)).gt(0).any():
    against = pd.DataFrame({"relative": people["r"] / people["r_rand"], "r": people["r"]})
    against["places"] = 1 / people["r_rand"]
    rho = {}
    for name, values in against.items():
        rho |= statistics.spearman(radius_km, values, **bootstrap).columns(name)
    study.summary("song_regularity_radius", pd.DataFrame([rho | about]))
    kept = against[["relative"]].assign(radius_km=radius_km, configuration=about["configuration"])
    study.per_person("song_regularity", kept.round(3))

with study.optional():
    ranging = study.beside("song_regularity", per_person=True).query("radius_km > 0")
    titles = "Radius of gyration (km)", "R · N"
    figure = plot.facets(plot.scatter, ranging, "label", *titles, x="radius_km", y="relative")
    for ax in figure.axes:
        plot.plain_log_ticks(ax, "x")
    study.figure(
        figure,
        "Each person's relative regularity against their range; the paper's Figure 3C.",
        "A scatter plot for each data set against the radius of gyration on a logarithmic axis.",
        name="song-figure-3c",
    )
    factors = {"relative": "R · N", "places": "N", "r": "R"}
    rho = statistics.stack_measures(study.beside("song_regularity_radius"), factors)
    caption = "If the ratio rises only because the places do, R itself has no positive correlation."
    dots(rho, "value", "Spearman's correlation with the radius", caption, "regularity-against-range")

# %% [markdown]
# ## Weekdays and weekends
#
# If work imposed the routine, it should loosen on Saturday and Sunday. The paper saw no such change, and suggested that
# regularity is intrinsic to people. Each person is compared with themselves, as here for the simulated callers.

# %% tags=["example"]
weekdays = 100 * callers["r_held_out_weekday"]
weekends = 100 * callers["r_held_out_weekend"]
change, low, high = statistics.paired_difference(weekends, weekdays)
print(f"weekdays {weekdays.mean():.0f}%, weekends {weekends.mean():.0f}%")
print(f"change: {change:+.1f} points, with an interval of {low:+.1f} to {high:+.1f}")

# %% tags=["hide-input"]
if len(people):
    rows = []
    for column in ("r", "r_held_out"):
        weekdays, weekends = people[f"{column}_weekday"], people[f"{column}_weekend"]
        row = {"measure": names[column]} | statistics.interval(weekdays, **bootstrap).columns("weekdays")
        row |= statistics.interval(weekends, **bootstrap).columns("weekends")
        rows.append(row | statistics.paired_difference(weekends, weekdays, **bootstrap).columns("change") | about)
    study.summary("song_weekends", pd.DataFrame(rows))

with study.optional():
    caption = "The mean change within a person. Below zero, weekends are less regular."
    dots(study.beside("song_weekends"), "change", "Weekends less weekdays", caption, "regularity-at-weekends")

# %% [markdown]
# ## Do groups differ?
#
# With 45,000 people almost any difference is significant, and with 40 almost none is. So each group is set against
# everyone else by the *size* of the difference: Hedges' $g$, the gap between their means in standard deviations. By
# convention 0.2 is small and 0.8 large. Gender shapes nothing in the simulation, so this is what chance alone can do
# with 40 people:

# %% tags=["example"]
groups = nxp.compare_groups(callers[["r_held_out"]], calls.attributes[["gender"]])
shown = groups.set_index("group")[["people", "effect", "effect_low", "effect_high"]]
print(shown.round(2))

# %% [markdown]
# A study's groups come from the optional table of `attributes`, which no public data set has. No group of under
# ten people is shown: rare values are pooled, and quantities are cut into thirds or halves whose edges are not given.
# Among the simulated people, lifestyle shapes movement, and age shapes lifestyle.

# %% tags=["hide-input"]
import sys

attributes = None
with study.optional():
    study.require(len(people), "Nobody has a regularity to compare.")
    file = settings.attributes if not study.simulated else None
    study.require(study.simulated or file, "No table of attributes was given; pass one with --attributes.")
    given = nxp.read_attributes(file, settings.encoding) if file else study.load("call_attributes")
    for line in nxp.account_lines(given.attrs):
        print(f"  {line}", file=sys.stderr)
    n_matched = people.index.astype(str).isin(given.index).sum()
    study.say(f"The attributes cover {n_matched:,} of the {len(people):,} people.", terminal=n_matched < len(people))
    study.require(n_matched, "No id in the table of attributes is among these people's, in results/call_people.csv.")
    limit, attributes = study.load("call_limits")["pi_max"], given

# %%
if attributes is not None:
    scores = {"limit": limit, "R": people["r"], "held-out R": people["r_held_out"]}
    measures = pd.DataFrame(scores)
    comparison = nxp.compare_groups(measures, attributes)
    trends = statistics.attribute_trends(measures, attributes, **bootstrap)

# %% tags=["hide-input"]
if attributes is not None:
    with study.optional():
        study.require(len(comparison), "No attribute divides these people into two groups of 10 or more.")
        study.summary("song_groups", comparison)
        if left_out := [name for name in map(str, attributes.columns) if name not in set(comparison["attribute"])]:
            study.say(f"These attributes make no two groups of 10 or more: {', '.join(left_out)}.")
        labels = comparison["attribute"].str[:30] + "\n" + comparison["group"].astype(str).str[:30]
        is_cut = labels.nunique() < len(comparison[["attribute", "group"]].drop_duplicates())
        labels = comparison["attribute"] + "\n" + comparison["group"].astype(str) if is_cut else labels
        ax = plot.intervals(comparison.assign(label=labels), "effect", "label", "measure")
        ax.set_xlabel("Hedges' g")
        ax.axvline(0, color="grey", linewidth=0.8)
        n_clear = ((comparison["effect_low"] > 0) | (comparison["effect_high"] < 0)).sum()
        study.figure(
            ax,
            "How far each group lies from everyone else in its limit of predictability and its regularity. Of the "
            f"{len(comparison)} intervals (95%), {n_clear} exclude zero; chance alone would do that to one in twenty.",
            "Points with horizontal intervals, a row for each group, around a vertical line at zero.",
            table=comparison,
            name="groups-compared",
            decimals=3,
        )
        if len(trends):
            study.summary("song_trends", trends)
            caption = "Spearman's correlation with each quantity, with 95% intervals."
            study.table(trends, caption, name="attribute-trends")

# %% [markdown]
# ## Take-aways
#
# - The paper's $R$ flatters short or sparse records most. That includes the night, when few people call.
# - Regularity is scored on the hours in which people leave records, and the [limit](10_limits.ipynb) on all hours, so
#   the distance between the two is only a rough guide to what the order of visits adds.
# - A difference between groups may be a difference in how they use their phones. Held-out $R$ depends on that less.
