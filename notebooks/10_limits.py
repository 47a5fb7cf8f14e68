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
# # Is everyone 93% predictable?
#
# {cite:t}`song2010` studied the calls of 45,000 people, and found that the best possible predictor could name a
# person's cell tower in 93% of hours. They were more surprised that the figure hardly varied: nobody fell below 80%, and
# those who roamed a whole region were as predictable as those who never left their district. Does that hold for others?
#
# ## From calls to a limit
#
# Put each person's records into hours, most of which are empty. `predictability` estimates the {term}`entropy` of the
# hours, [correcting for the gaps](09_gaps.ipynb), and turns it into the {term}`Fano limit`: the highest accuracy that so
# much surprise allows. These callers are simulated.

# %% tags=["example"]
import pandas as pd

import nextplace as nxp

calls = nxp.simulate_calls(10, days=28, seed=0)
call_hours = nxp.bin_sequences(calls.records, "1h")
callers = nxp.predictability(call_hours)
typical = callers.median(numeric_only=True)
print("knowing how many places: {s_rand:.1f} bits, {pi_rand:.0%}".format(**typical))
print("and how often each is visited: {s_unc:.1f} bits, {pi_unc:.0%}".format(**typical))
print("and the order of the visits: {s_real:.1f} bits, {pi_max:.0%}".format(**typical))

# %% [markdown]
# Each of these [three limits](04_entropy.ipynb) is for a predictor that knows more than the one before. The last,
# `pi_max`, is the paper's 93%. It is a forgiving scale:

# %% tags=["example"]
for bits in (0.4, 0.8, 1.6):
    print(f"{bits} bits among 64 places: {nxp.fano(bits, 64):.0%}")

# %% [markdown]
# So a narrow spread of limits can hide a wide spread of entropies.
#
# ## Three entropies, three limits
#
# The people are those who [meet the paper's criteria](08_records.ipynb). Almost nobody in the check-in data sets does.

# %%
study = nxp.open_study()
limits = pd.DataFrame()
with study.optional():
    study.require(study.kind != "symbols", "Symbols have no times, and so no hours.")
    hours = study.groups("call_hours")
    study.require(len(hours.first(1)), "Nobody meets the criteria for call records.")
    limits = hours.map(nxp.predictability).whole()
    records = study.groups("call_records")
    limits["radius_km"] = records.map(nxp.radius_of_gyration).whole()

# %% tags=["hide-input"]
import numpy as np

from nextplace import plot, statistics

settings = study.settings
bootstrap = {"resamples": settings.resamples, "seed": settings.seed}
if len(limits):
    study.save("call_limits", limits, csv=True)
    for reason, n_missing in limits.loc[limits["pi_max"].isna(), "reason"].value_counts().items():
        study.say(f"People without an estimate because {reason}: {n_missing:,}.")
    limits = limits.dropna(subset="pi_max")
    about = {"people": len(limits), "configuration": nxp.Configuration.of(hours).label}

knowledge = {"number of places": "rand", "frequency of visits": "unc", "order of visits": "real"}


def by_knowledge(people):
    """A row for each person and each of the three things that a predictor may know."""
    people = people.rename(columns={"pi_max": "pi_real"})
    return pd.concat(
        people.assign(knowing=name, entropy=people[f"s_{end}"], limit=people[f"pi_{end}"])
        for name, end in knowledge.items()
    )


def medians(people, by, columns):
    return statistics.interval_table(people, by, columns, np.median, **bootstrap).assign(**about)


if len(limits):
    study.summary("song_limits", medians(by_knowledge(limits), "knowing", ["entropy", "limit"]))
    below = statistics.interval(limits["pi_max"] < 0.8, **bootstrap).columns("below_80")
    study.summary("song_spread", pd.DataFrame([below | about]))
    kept = limits.filter(regex="^(s_(rand|unc|real)|pi_(rand|unc|max)|radius_km)$").round(3)
    study.per_person("song_limits", kept.assign(configuration=about["configuration"]))

with study.optional():
    long = by_knowledge(study.beside("song_limits", per_person=True))
    titles = {"entropy": "Entropy (bits per hour)", "limit": "Limit of predictability"}
    long = long.rename(columns=titles).melt(["label", "knowing"], [*titles.values()], "measure")
    study.figure(
        plot.facets(plot.spread, long, "measure", " ", share="y", value="value", label="label", hue="knowing"),
        "The three entropies and their limits; the paper's Figures 2A and 2B, which peaked at 0.8 bits and 93%. Dots "
        "are medians, boxes span the middle half of people, and lines nine in ten.",
        "Box plots for each data set. Knowing the order of visits gives the lowest entropy and the highest limit.",
        table=study.beside("song_limits").filter(regex="^(data_set|knowing|entropy|limit)"),
        name="song-figure-2a",
        also=["song-figure-2", "song-figure-2b"],
    )

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("song_limits").query("not own and knowing == 'order of visits'")
    real = real.merge(study.beside("song_spread")[["data_set", "below_80"]]).set_index("data_set")
    who = {"StudentLife": "students", "Taxis": "taxis", "Hangzhou": "phone users in Hangzhou"}
    study.require(set(who) <= set(real.index), "The results on the real data sets are missing.")
    limit = [
        f"{statistics.quoted(real.loc[key], 'limit', '.0%')} for {real.at[key, 'people']} {who[key]}" for key in who
    ]
    below = [f"{real.at[key, 'below_80']:.0%} of the {who[key]}" for key in who]
    as_song = study.beside("song_treatments").query("data_set == 'Hangzhou' and treatment == 'extrapolation'").iloc[0]
    study.answer(
        "No: how predictable people are depends on who is followed, and on how large a place is. In theory, a typical "
        "person's place can be guessed, hour by hour, with an accuracy of up to {}, {} and {}. ".format(*limit)
        + f"Hangzhou's is {as_song['limit']:.0%} if its many empty hours are treated as we think the original study did."
    )
    study.say("The paper had nobody below 80%. Here, {}, {} and {} fall below it.".format(*below))

# %% [markdown]
# The paper's surprise was how little people differ. `beside` gives each person's figures, here and in the public data
# sets, so we can ask between which limits the middle eight in ten lie.

# %%
with study.optional():
    everyone = study.beside("song_limits", per_person=True)
    by_data_set = everyone.groupby("data_set", sort=False)["pi_max"]
    for name, each in by_data_set:
        print(f"{name}: {each.quantile(0.1):.0%} to {each.quantile(0.9):.0%}")

# %% [markdown]
# ## The same people, other places
#
# A limit is for one way of cutting space into places. The paper's were cell towers. From GPS they must be made:
# {term}`stay-regions <stay-region>` link stays that are within some distance of one another, and on a dense campus
# those links [chain whole districts together](02_stays.ipynb). Someone who has only a handful of places seldom seems to
# move. Places of a bounded width do not chain. For five simulated people:

# %% tags=["example"]
stays = nxp.stay_points(nxp.simulate_people(5, days=28, seed=0).traces)
for link_m in (33, 204, 1688):
    places = nxp.stay_regions(stays, eps_m=link_m)
    five = nxp.predictability(nxp.bin_sequences(places, "1h"), gaps="drop")
    n_places, limit = five[["n_places", "pi_max"]].median()
    print(f"links of {link_m} m: {n_places:.0f} places, limit {limit:.0%}")

# %% tags=["hide-input"]
if len(limits) and not study.simulated and not settings.thin_to_q and study.kind != "records":
    with study.optional():
        regions = study.load("limits").query("source == 'mobility' and configuration.str.startswith('1 h')")
        own = limits.rename(index=str).reset_index().assign(configuration=about["configuration"])
        cuts = pd.concat([regions, own]).dropna(subset="pi_max").drop_duplicates(["configuration", "user"])
        cuts = cuts[cuts.groupby("user")["pi_max"].transform("size") == cuts["configuration"].nunique()]
        table = statistics.interval_table(cuts, "configuration", ["n_places", "pi_max"], np.median, **bootstrap)
        study.summary("song_resolutions", table.assign(people=cuts["user"].nunique()))

with study.optional():
    cuts = study.beside("song_resolutions", every_configuration=True)
    cuts["label"] = cuts["label"].str.replace("1 h, ", "") + cuts["n_places"].map("\n{:.0f} places".format)
    ax = plot.intervals(cuts, "pi_max", "label", "data_set")
    ax.set_xlabel("Median limit of predictability")
    study.figure(
        ax,
        "The same people's hourly limit under each definition of a place, with 95% intervals and the median number of "
        "places. A plain distance is the longest link of a stay-region; “wide” is the greatest width of a bounded place.",
        "Dots with intervals. Within a data set, the fewer the places, the higher the limit.",
        table=cuts.filter(regex="^(data_set|configuration|n_places|pi_max)"),
        name="limit-by-resolution",
        decimals=3,
    )

# %% tags=["remove-input"]
with study.optional():
    students = study.beside("song_resolutions", every_configuration=True).query("data_set == 'StudentLife'")
    if len(students):
        low, high = (
            f"{statistics.quoted(row, 'pi_max', '.1%')} with {row['n_places']:.0f} places"
            for _, row in students.sort_values("pi_max").iloc[[0, -1]].iterrows()
        )
        study.say(
            f"So StudentLife has no one limit. For the same {students['people'].max()} students it runs from {low} to {high}."
        )

# %% [markdown]
# ## How much the gaps matter
#
# The same records also give a different limit under each treatment of their empty hours. For simulated people we know
# what a call in every hour would have shown.

# %% tags=["example"]
truth = nxp.predictability(calls.hourly[["user", "place"]])
print(f"the truth: {truth['pi_max'].median():.0%}")
for gaps in ("impute", "extrapolate", "drop"):
    estimate = nxp.predictability(call_hours, gaps=gaps)
    print(f"{gaps}: {estimate['pi_max'].median():.0%}")

# %% [markdown]
# The study treats its own hours in the same three ways.

# %%
if len(limits):
    treatments = {"imputation": limits}
    for name, gaps in {"extrapolation": "extrapolate", "gaps dropped": "drop"}.items():
        estimates = hours.map(nxp.predictability, gaps=gaps).whole()
        treatments[name] = estimates.loc[limits.index]
    if study.simulated:
        truth = nxp.predictability(study.load("call_truth"))
        treatments["the truth"] = truth.loc[limits.index]

# %% tags=["hide-input"]
if len(limits):
    treated = pd.concat(treatments, names=["treatment"]).rename(columns={"s_real": "entropy", "pi_max": "limit"})
    study.summary("song_treatments", medians(treated, "treatment", ["entropy", "limit"]))

with study.optional():
    treated = study.beside("song_treatments")
    ax = plot.intervals(treated, "limit", "label", "treatment")
    ax.set_xlabel("Median limit of predictability")
    study.figure(
        ax,
        "The limit under our imputation, under the paper's extrapolation, and with the gaps dropped, with 95% intervals.",
        "Dots with intervals for each data set, in a colour for each treatment of the gaps.",
        table=treated.filter(regex="^(data_set|treatment|entropy|limit)"),
        name="limit-by-treatment",
        decimals=3,
    )

# %% [markdown]
# ## Are travellers harder to predict?
#
# How far a person ranges is their {term}`radius of gyration`: the root-mean-square distance of their records from their
# centre. In the paper it ran from a kilometre to hundreds, yet beyond 10 km the limit stayed at 93%. Entropy counts
# choices, not kilometres: a long commute can be as regular as a short one. Here is a made-up commuter.

# %% tags=["example"]
day = ["home"] * 14 + ["work"] * 10
ann = pd.DataFrame({"user": "ann", "place": day * 28, "lon": 0.0})
for commute_km in (2, 200):
    ann["lat"] = (ann["place"] == "work") * commute_km / 111
    radius_km = nxp.radius_of_gyration(ann)["ann"]
    limit = nxp.predictability(ann).at["ann", "pi_max"]
    print(f"commute of {commute_km} km: radius {radius_km:.0f} km, limit {limit:.0%}")

# %% tags=["hide-input"]
if len(limits) and (limits["radius_km"] > 0).any():
    far = limits[limits["radius_km"] >= 10]
    facts = statistics.interval(limits["radius_km"], np.median, **bootstrap).columns("median_radius_km")
    facts |= statistics.spearman(limits["radius_km"], limits["pi_max"], **bootstrap).columns("spearman")
    facts |= statistics.interval(far["pi_max"], **bootstrap).columns("limit_beyond_10_km")
    facts |= statistics.spearman(far["radius_km"], far["pi_max"], **bootstrap).columns("spearman_beyond_10_km")
    study.summary("song_radius", pd.DataFrame([facts | {"people_beyond_10_km": len(far)} | about]))

with study.optional():
    ranging = study.beside("song_limits", per_person=True).query("radius_km > 0")
    study.require(len(ranging), "These records have no coordinates to measure a range by.")
    titles = "Radius of gyration (km)", "Limit of predictability"
    figure = plot.facets(plot.scatter, ranging, "label", *titles, x="radius_km", y="pi_max")
    for ax in figure.axes:
        plot.plain_log_ticks(ax, "x")
    study.figure(
        figure,
        "Each person's limit against their range; the paper's Figure 2C.",
        "A scatter plot for each data set, of the limit against the radius on a logarithmic axis.",
        name="song-figure-2c",
    )
    headings = {"spearman": "rank correlation", "people_beyond_10_km": "people beyond 10 km"}
    headings |= {"limit_beyond_10_km": "their mean limit"}
    columns = {old + end: new + end for old, new in headings.items() for end in ("", "_low", "_high")}
    study.table(
        study.beside("song_radius")
        .set_index("data_set")
        .rename_axis("data set")
        .filter(columns)
        .rename(columns=columns),
        "Spearman's correlation of range with limit, and the limit of those who range far, with 95% intervals.",
        name="limit-and-range",
    )

# %% [markdown]
# ## Would home and work be enough?
#
# A predictor that only ever names a person's $n$ commonest places can be right only while the person is at one of them.
# In the paper, the top two held 60% of the hours. For the simulated callers, on average and at the extremes:

# %% tags=["example"]
held = nxp.top_shares(call_hours)
for n in (1, 2, 5):
    least, most = held[n].min(), held[n].max()
    print(f"top {n}: {held[n].mean():.0%} of known hours ({least:.0%} to {most:.0%})")

# %% tags=["hide-input"]
if len(limits):
    shares = hours.map(nxp.top_shares).whole().loc[limits.index, [1, 2, 3, 5, 10, 20, 50]].melt(value_name="share")
    study.summary("song_top_places", statistics.interval_table(shares, "n", ["share"], **bootstrap).assign(**about))

with study.optional():
    top = study.beside("song_top_places")
    ax = plot.curves(top, "n", "share", "label")
    ax.set(xlabel="Commonest places, n", ylabel="Share of known hours")
    plot.plain_log_ticks(ax, "x")
    study.figure(
        ax,
        "The mean share of known hours at the n commonest places, with 95% intervals; the paper's Figure 2D.",
        "A curve for each data set, rising towards 1 with the number of places.",
        table=top.filter(regex="^(data_set|n$|share)"),
        name="song-figure-2d",
    )

# %% [markdown]
# ## Take-aways
#
# - The limit is about hours, in most of which people simply stay put. It does not say that 93% of *moves* can be
#   foreseen; for those, see the [next-place sequences](04_entropy.ipynb). Nor does it say that
#   [any predictor gets there](14_ceiling.ipynb).
# - Compare limits only between records of the same kind and length. The entropy's estimate drifts as a sequence grows,
#   and a phone that switches between neighbouring towers while lying still lowers the limit.
# - The number of places and their shares come from the known hours alone. They miss places that were never seen, and
#   undercount the home of someone who makes no calls at night.
