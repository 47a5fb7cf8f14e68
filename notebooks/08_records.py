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
# # Call records
#
# How much of a person's day does a phone company see? It sees them only when they call, as a social network sees them
# only when they check in. Yet it was from such {term}`records <record>` that {cite:t}`song2010` drew the best-known
# number in this field: that 93% of human whereabouts could in principle be predicted. This chapter looks at such
# records and chooses the people who have enough of them. The next three [bridge their gaps](09_gaps.ipynb), [turn them
# into a limit](10_limits.ipynb) and [look for the weekly routine](11_regularity.ipynb) behind it.
#
# ## Bursts and silences
#
# A record is a person, a time and a place. These are simulated: people call in bursts and seldom at night, and each
# call is placed at the nearest tower.

# %% tags=["example"]
import numpy as np
import pandas as pd

import nextplace as nxp
from nextplace import plot

plot.use_style()
calls = nxp.simulate_calls(20, days=28, seed=0)
first = calls.records["user"].iloc[0]
one = calls.records.query("user == @first")
ax = plot.week_of_records(one)

# %% tags=["hide-input"]
study = nxp.open_study()
study.figure(
    ax,
    "One person's fullest week, a line a call, with a colour for each common tower. After the paper's Figure 1C.",
    "Seven rows, one a day, of short vertical lines with empty stretches between them.",
    simulated=True,
    name="song-figure-1c",
)

# %% [markdown]
# Bursts waste records: ten calls in one hour reveal one hour. Their measure compares the standard deviation of the
# waits $\tau$ between records with their mean,
#
# $$
# B = \frac{\sigma_\tau - \bar\tau}{\sigma_\tau + \bar\tau}.
# $$ (burstiness)
#
# It is $-1$ for a metronome and 0 for calls at a steady random rate, and it nears 1 for bursts. Pooling people who call
# at different rates also raises it.


# %% tags=["example"]
def burstiness(waits):
    return (waits.std() - waits.mean()) / (waits.std() + waits.mean())


waits_h = nxp.inter_event_hours(calls.records)
steady_h = np.random.default_rng(0).exponential(waits_h.mean(), len(waits_h))
for name, waits in {"at a steady rate": steady_h, "these calls": waits_h}.items():
    minutes = 60 * np.median(waits)
    print(f"{name}: median wait {minutes:.0f} minutes, B = {burstiness(waits):.2f}")

# %% [markdown]
# ## Who has enough records
#
# The paper keeps people who visit more than two places, make at least 0.5 calls an hour, and whose share of hours with
# no record, {term}`q`, is below 0.8. A dozen check-ins on one busy day could pass those tests, so we also ask for 14 days
# and for 100 hours with a record.

# %% tags=["example"]
people, criteria = nxp.select_callers(calls.records)
print(criteria, end="\n\n")
print(f"median rate: {people['rate'].median():.1f} calls an hour")
print(f"median q: {people['q'].median():.2f}")

# %% [markdown]
# About a call an hour still leaves most hours empty. `bin_sequences` gives each hour its place, or a gap. Here is the
# same person's first week, with a line for each day and a dot for each gap.

# %% tags=["example"]
hours = nxp.bin_sequences(calls.records, "1h", whole_days=True)
week = hours.query("user == @first").head(7 * 24)
marks = np.where(week["place"].isna(), ".", "#")
for day in marks.reshape(7, 24):
    print("".join(day))

# %% [markdown]
# GPS sees far more. To compare like with like, `hide_hours` thins a full record to what a phone company would have seen.

# %% tags=["example"]
thinned = nxp.hide_hours(calls.hourly, q=0.7, pattern="bursts", seed=0)
print(f"empty hours before: {calls.hourly['place'].isna().mean():.0%}")
print(f"and after: {thinned['place'].isna().mean():.0%}")

# %% [markdown]
# ## This study's records
#
# Records that name a tower or a venue are used as they are. GPS fixes and visits become one record for each hour in
# which the place is known. They have no calling rate, so that test is skipped, and the setting `thin_to_q` can thin
# them. The built-in people are simulated for three months, as in the
# paper. They are made to resemble its people, so where they agree with it, that is no replication.

# %% tags=["hide-input"]
settings = study.settings
study.require(study.kind != "symbols", "These symbols have no times, so they have no hours, gaps or weeks to study.")
from_stays = not study.simulated and study.kind != "records"
if study.simulated:
    calls = nxp.simulate_calls(8 * settings.simulated_people, days=91, seed=settings.seed)
    records = nxp.Groups.of(calls.records)
elif from_stays:
    stays = study.groups("stays")
    records = stays.map(nxp.bin_sequences, "1h", nxp.active_days(stays))
    records = (
        records.map(nxp.hide_hours, settings.thin_to_q, "bursts", settings.seed) if settings.thin_to_q else records
    )
else:
    records = study.groups("traces").only(study.load("people").query("kept").index)
records = records.map(pd.DataFrame.dropna, subset=["time", "place"])
study.require(len(records.first(1)), "Nobody has a record with a place.")

# %%
min_rate = 0 if from_stays else 0.5
people, criteria = nxp.select_callers(records, min_rate=min_rate)
kept = records.only(people.query("kept").index)

# Simulated towers never flicker, so they need no repair.
repair = settings.preprocessing == "robust" and not study.simulated
days = nxp.active_days(records)
seen = kept.map(lambda rows: rows[["user", "time", "place"]])
hours = seen.map(nxp.bin_sequences, "1h", days, whole_days=True, repair=repair)

# %% tags=["hide-input"]
from nextplace import statistics

study.save("call_people", people, csv=True)
study.save("call_records", kept)
study.save("call_hours", hours)
kept, n_records = study.groups("call_records"), people["n_records"].sum()
if study.simulated:
    study.save("call_truth", calls.hourly[["user", "place"]])
    study.save("call_attributes", calls.attributes)

waits_h = nxp.inter_event_hours(records)
n_kept = people["kept"].sum()
about = {"configuration": nxp.Configuration.of(hours).label, "people": len(people)}
q = statistics.interval(people["q"], np.median, settings.resamples, settings.seed)
facts = about | {"kept": n_kept, "records": n_records, **q.columns("median_q")}
if waits_h.any():
    facts["burstiness"] = burstiness(waits_h)
study.summary("song_records", pd.DataFrame([facts]))
study.summary("song_criteria", criteria.assign(people=len(people)))
counts, edges = np.histogram(people["q"], np.linspace(0, 1, 21))
study.summary("song_q", pd.DataFrame({"q": edges[1:] - 0.025, "share": counts / len(people)} | about))
if waits_h.any() and not from_stays:  # Hourly whereabouts have no waits of their own.
    counts, edges = np.histogram(waits_h, 2.0 ** np.arange(-12, 18))
    density = counts.clip(1) / np.diff(edges) / len(waits_h)
    waits = {"wait_hours": edges[:-1] * 2**0.5, "log10_density": np.log10(density)}
    study.summary("song_waits", pd.DataFrame(waits | about)[counts > 0])

study.table(
    criteria.set_axis(["people who pass it", "people remaining"], axis=1),
    f"The selection among {len(people):,} people. Those remaining have passed this criterion and all above it.",
    name="callers-kept",
)

# %% tags=["remove-input"]
source = "simulated calls" if study.simulated else "known hours" if from_stays else "calls or check-ins"
verdict = f"The criteria keep {n_kept:,} of {len(people):,} people, from {n_records:,} {source}."
if from_stays and settings.thin_to_q:
    verdict += f" Hours were hidden in bursts until q was about {settings.thin_to_q:g}."
if n_kept < 0.05 * len(people):
    verdict = (
        f"{'Almost nobody' if n_kept else 'Nobody'} meets the criteria: {n_kept:,} of {len(people):,} people. "
        + (
            "These records are too sparse or too short for Song's hourly analysis to describe their population. The "
            "next-place analyses of the earlier chapters need no such coverage, and still apply."
        )
    )
study.say(verdict + " The file results/call_people.csv gives each person's figures and verdict.", terminal=True)

# %% [markdown]
# A record says only that the person was in its tower's *cell*, the area nearer to that tower than to any other. Joining
# consecutive records gives a network of places and of the moves seen between them. For the simulated caller above:

# %% tags=["example"]
steps = pd.DataFrame({"from": one["place"].shift(), "to": one["place"]}).dropna()
moves = steps[steps["from"] != steps["to"]]
links = moves.value_counts()
print(f"{one['place'].nunique()} places, {len(links)} links, {len(moves)} moves")
print(f"the two busiest links carry {links.head(2).sum() / len(moves):.0%} of them")


# %% tags=["hide-input"]
def n_places_of(rows):
    return rows.groupby("user", observed=True)[["place"]].nunique()


is_shown = study.show_individuals and "lat" in kept.first(1)
located = kept.map(pd.DataFrame.dropna, subset=["lat", "lon"])
stand_in = not (is_shown and len(located.first(1)))
located = nxp.Groups.of(calls.records) if stand_in else located
n_places = located.map(n_places_of).whole()["place"].sort_values(kind="stable")
two = located.only(n_places.index[[len(n_places) // 4, len(n_places) * 9 // 10]]).whole()
towers = calls.towers if stand_in or study.simulated else two
if not (stand_in or study.simulated or from_stays):
    towers = records.map(lambda rows: rows[["lat", "lon"]].drop_duplicates()).whole()
study.figure(
    plot.tower_maps(two, towers),
    "Two people, after the paper's Figures 1A and 1B. Each has a map of their moves among the cells, and the same "
    "as a network: a node's area is the place's share of the records, and a link's width its number of moves."
    + (" A map identifies its owner, so these are simulated people and not this study's." if stand_in else ""),
    "Maps of cells crossed by a person's moves, above networks in which a few large nodes hold most links.",
    simulated=stand_in or study.simulated,
    name="song-figure-1a",
    also="song-figure-1b",
)

# %% [markdown]
# ## How much real records see
#
# `beside` stacks this study's result on those of the public data sets. For GPS, an hour counts as empty unless the
# person is at a known place. A moving taxi has fixes but no place, so its q is higher here than in
# [the chapter on data](01_data.ipynb).

# %%
both = study.beside("song_records")
ax = plot.intervals(both, "median_q", "label", limits=(0, 1.02))

# %% tags=["hide-input"]
ax.set_xlabel("Median share of hours with no record, q")
study.figure(
    ax,
    "The median person's share of empty hours, before the selection, with 95% intervals.",
    "A dot for each data set, from GPS studies with few empty hours to check-ins with almost nothing else.",
    table=both.set_index("data_set").filter(regex="people|kept|median_q"),
    name="empty-hours",
)
with study.optional():
    shares = study.beside("song_q")
    ax = plot.curves(shares, "q", "share", "label", ax=plot.panels(height_in=4.6)[1])
    ax.axvline(0.8, color="black", linestyle="--")
    ax.set(xlabel="Share of hours with no record, q", ylabel="Share of people")
    study.figure(
        ax,
        "How q varies among people, in steps of 0.05. Those beyond the dashed line are left out. In the paper's "
        "Figure 1E, q peaks near 0.7.",
        "A curve for each data set, of the share of people against q.",
        name="song-figure-1e",
    )
with study.optional():
    waits = study.beside("song_waits")
    hues = pd.concat([study.beside("song_q"), waits])["label"].unique()
    waits["label"] = pd.Categorical(waits["label"], hues)
    ax = plot.curves(waits, "wait_hours", "log10_density", "label", ax=plot.panels(height_in=4)[1])
    plot.plain_log_ticks(ax, "x", [0.01, 1, 100])
    ax.set(xlabel="Wait between records, τ (hours)", ylabel="Density per hour, log₁₀ P(τ)")
    study.figure(
        ax,
        "The waits between a person's records, after the paper's Figure 1D. Calls at a steady rate would give a level "
        "line that ends in a cliff.",
        "Curves that fall steadily on logarithmic axes, from waits of seconds to waits of days.",
        name="song-figure-1d",
    )

# %% tags=["remove-input"]
real = both[~both["own"]].set_index("data_set")
if {"Hangzhou", "Foursquare"} <= set(real.index):
    phones, venues = real.loc["Hangzhou"], real.loc["Foursquare"]
    study.answer(
        f"A phone company sees only a small part of a person's day. Among {phones['people']:,} phone users in Hangzhou, "
        f"the typical one has no record in {statistics.quoted(phones, 'median_q', '.0%')} of hours. Among "
        f"{venues['people']:,} people who check in on Foursquare, it is "
        f"{statistics.quoted(venues, 'median_q', '.1%')}. "
        "So a result from such records describes those who use their phones most."
    )
    study.say(
        f"The paper's criteria keep {phones['kept']:,} of the people in Hangzhou, and {venues['kept']:,} on Foursquare."
    )

# %% [markdown]
# ## Take-aways
#
# - The paper's 45,000 people were drawn from ten million customers. Whether the rest move in the same way cannot be seen
#   in their records.
# - The hours without a call are no random sample of the day. A correction for them has to be tested on gaps that come in
#   bursts and favour the night, as in the [next chapter](09_gaps.ipynb).
