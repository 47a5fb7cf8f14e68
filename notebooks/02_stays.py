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
# # Stays and places
#
# A phone reports positions, called {term}`fixes <fix>`, but a person visits places. Between the two lie two decisions:
# which runs of fixes are a stay, and which stays are visits to the same place. How many places does a person have, and
# how much does the answer owe to the rule?
#
# ## From fixes to stays
#
# Walk along a person's fixes $(\mathbf{x}_i, t_i)$. A group opens at fix $a$, and takes each next fix $i$ for as long as
#
# $$
# d(\mathbf{x}_a, \mathbf{x}_i) < \delta \quad\text{and}\quad t_i - t_{i-1} \le g ,
# $$ (stay-point)
#
# where $d$ is the distance on the ground. A group that lasts longer than $\tau$ is a {term}`stay <stay-point>`.
# {cite:t}`smolak2022` set $\delta$ = 300 m and $\tau$ = 10 minutes. The limit $g$ on silences, 12 hours, is ours: without
# it, a phone that is switched off at home for a month makes a stay of a month. Here are a simulated person's first stays.

# %% tags=["example"]
import nextplace as nxp

fixes, truth, _ = nxp.simulate_people(1, days=14, seed=53)
found = nxp.stay_points(fixes, radius_m=300, min_duration="10min", max_gap="12h")
print(f"{len(fixes):,} fixes make {len(found)} stays, of {len(truth)} true ones.")
for stay in found.head(4).itertuples():
    print(f"{stay.start:%a %H:%M} to {stay.end:%a %H:%M}")

# %% [markdown]
# The count depends on the thresholds. Ask for longer stays, and the errands disappear:

# %% tags=["example"]
for shortest in ("10min", "30min", "2h"):
    n_stays = len(nxp.stay_points(fixes, min_duration=shortest))
    print(f"longer than {shortest}: {n_stays} stays")

# %% [markdown]
# ## From stays to places
#
# Two visits to one café never have quite the same centre. The paper joins stays into a {term}`stay-region` if a chain of
# steps, none longer than ε, leads from one to the other. That limits the step and not the chain, so a street of shops
# can become one place. Our default, `find_places`, limits the width of the {term}`place`: it covers the stays with
# circles of that width, the densest spots first. Take eight stays in a row, 67 m apart:

# %% tags=["example"]
import pandas as pd

latitudes = [50 + 0.0006 * step for step in range(8)]
street = pd.DataFrame({"user": "ann", "lat": latitudes, "lon": 8})
print("ε = 204 m: ", nxp.stay_regions(street, eps_m=204)["place"].tolist())
print("200 m wide:", nxp.find_places(street, size_m=200)["place"].tolist())

# %% [markdown]
# The paper's rule makes one place of the whole street, in which nobody is ever seen to move.
#
# A larger ε merges our simulated person's places, and in the end deletes moves:

# %% tags=["example"]
for eps_m in (33, 204, 1688):
    regions = nxp.stay_regions(found, eps_m)
    n_places = regions["place"].nunique()
    n_moves = len(nxp.place_sequences(regions)) - 1
    print(f"ε = {eps_m} m: {n_places} places, {n_moves} moves")

# %% [markdown]
# ## Check it by eye
#
# No figure replaces a look at a few people. The same two calls draw anyone in your data, chosen with `user=`, and
# [stays can be saved for a map viewer](../book/sequences.md#check-it-by-eye).

# %% tags=["example"]
from nextplace import plot

plot.use_style()
placed = nxp.find_places(found)
figure, (left, right) = plot.panels(1, 2, height_in=3.6)
plot.person_map(placed, fixes=fixes, ax=left)
ax = plot.person_timeline(placed, fixes=fixes, ax=right)

# %% tags=["hide-input"]
import numpy as np

from nextplace import experiments, statistics

study = nxp.open_study()
settings = study.settings
bootstrap = {"resamples": settings.resamples, "seed": settings.seed}
KEY = "Specks are fixes, and discs and bars are stays, coloured by place. White is travel or silence."
ALT = "A map of fixes with clusters of coloured stays, beside a row of coloured bars for each of 14 days."
study.figure(ax, f"One person's fortnight. {KEY}", ALT, simulated=True, name="map-and-timeline")

# %% [markdown]
# ## Three faults of real phones
#
# The paper's rule supposes a phone that reports all day and is never far wrong. By default `stay_points` repairs three
# common faults, by [these rules](../book/sequences.md#stays).
#
# - **Logging on trips only**, as in most cars, leaves no fixes at the destination. We keep a visit where the arrival is
#   evident, even if nobody knows how long it lasted.
# - **Spikes**, single fixes that land far away, cut a stay in two. We drop these {term}`strays <stray>`.
# - **Oscillation** between two masts can fake a journey. We drop short runs at a spot that has shown itself to be a mast.
#
# Simulated people have known stays, so the repairs can be scored. *Recall* is the share of the true stays that are
# found, and *precision* the share of the found ones that are true. A pair counts if each shares more time with the other
# than with any else. With spikes, the paper's rule breaks each stay into pieces:

# %% tags=["example"]
spiky = nxp.simulate_people(3, days=14, habits="spikes")
for repair in (False, True):
    detected = nxp.find_places(nxp.stay_points(spiky.traces, repair=repair))
    scores = nxp.recovery(detected, spiky.stays).mean()
    recall, precision = scores["stay_recall"], scores["stay_precision"]
    print(f"{repair=}: recall {recall:.2f}, precision {precision:.2f}")

# %% [markdown]
# With a logger that runs on trips only, it misses many stays altogether:

# %% tags=["example"]
logger = nxp.simulate_people(3, days=14, habits="trips")
as_published = nxp.stay_points(logger.traces, max_gap=None, repair=False)
print("true stays:      ", len(logger.stays))
print("the paper's rule:", len(as_published))
print("with the repairs:", len(nxp.stay_points(logger.traces)))

# %% [markdown]
# F1 joins recall and precision in their harmonic mean. The faults were simulated together with their repairs, so these scores show
# that the repairs work as meant, and not how well they do on any real phone.

# %%
trials = experiments.fault_trials(settings.trials, seed=settings.seed + 500)

# %% tags=["hide-input"]
f1 = trials.melt(["habit", "method"], ["visits", "places"], "what", "F1")
f1 = statistics.interval_table(f1, ["what", "habit", "method"], ["F1"], **bootstrap).reset_index()
HABITS = {"clean": "no fault", "trips": "trips only", "street": "places along\none street"}
with study.optional():
    study.require(len(trials), "None of the simulated people passed the filter.")
    study.summary("faults_simulated", f1.assign(people=trials["user"].nunique()))
    f1 = f1.replace({"habit": HABITS, "method": {"defaults": "our defaults", "paper": "the paper's rules"}})
    study.figure(
        plot.facets(plot.intervals, f1, "what", "F1", value="F1", label="habit", hue="method"),
        f"Recovery of the true visits and places of {trials['user'].nunique()} people, who carry each phone in turn: means "
        "with 95% intervals. The paper's places have ε = 204 m. A visit made while the phone was silent counts as missed.",
        "Two panels with a dot for each fault and method. The dots of our defaults lie nearer to 1.",
        simulated=True,
        table=f1,
        name="recovery-under-faults",
    )

# %% [markdown]
# ## The study's stays and places

# %% tags=["hide-input"]
stays, repair = None, settings.preprocessing == "robust"
if study.kind in ("fixes", "visits"):
    people = study.load("people")
    traces = study.groups("traces").only(people.index[people["kept"]])
    stays = traces.map(nxp.stay_points, settings.radius_m, settings.min_duration, settings.max_gap, repair)
    names_places = "place" in traces.first(1).columns
    if not names_places:
        middle_eps_m = sorted(settings.eps_m)[len(settings.eps_m) // 2]
        stays = stays.map(nxp.find_places, settings.size_m) if repair else stays.map(nxp.stay_regions, middle_eps_m)
    study.save("stays", stays)
    stays = study.groups("stays")
    if stays.first(1).empty:
        advice = "raise radius_m or max_gap, or lower min_duration"
        raise nxp.InputError(f"Nobody who passes the filter has a stay; {advice}.")

if stays is None:
    study.say(f"The data are {study.kind} that already name a place, so no stay or place is detected.", terminal=True)
else:
    counts = pd.concat(own.groupby("user", observed=True).size() for own in stays)
    hours = pd.concat([(own["end"] - own["start"]) / pd.Timedelta("1h") for own in stays], ignore_index=True)
    timed = hours[hours > pd.Timedelta(settings.min_duration) / pd.Timedelta("1h")] if study.kind == "fixes" else hours
    n_without = people["kept"].sum() - len(counts)
    row = {"stays": len(hours), "people": len(counts), "people_without": n_without}
    study.summary("stays", pd.DataFrame([row | {"median_stays": counts.median(), "median_hours": timed.median()}]))
    study.say(
        f"The {len(counts):,} people have {len(hours):,} stays, and the median person {counts.median():,.0f}."
        + f" The median stay of a known length lasts {60 * timed.median():,.0f} minutes." * bool(timed.sum())
        + f" People with no stay at all: {n_without:,}." * bool(n_without)
    )
    if study.kind == "visits":
        study.say("The data are ready-made visits. They are used as stays, and none is detected.", terminal=True)
    elif repair:
        repairs = f"Stray rows left out: {stays.attrs['strays']:,}."
        study.say(f"{repairs} Arrivals kept without a known length: {len(hours) - len(timed):,}.", terminal=True)
    else:
        study.say("This study follows the paper's preprocessing, so its traces are not repaired.")

if settings.show_individuals and not study.simulated and study.kind == "fixes":
    user = counts.sort_values(kind="stable").index[3 * len(counts) // 4]  # Active, without being an extreme.
    figure, (left, right) = plot.panels(1, 2, height_in=3.6)
    own_stays, own_fixes = (table.only([user]).first(1) for table in (stays, traces))
    plot.person_map(own_stays, user, own_fixes, ax=left)
    plot.person_timeline(own_stays, user, own_fixes, ax=right)
    study.figure(figure, f"One of this study's people. {KEY}", ALT, name="own-map-and-timeline")

# %% [markdown]
# Now group the same stays by each rule. The chapters that replicate the paper use its three values of ε, which stand for
# buildings, streets and districts. The commands use places of a bounded width. Fewer moves make a person look more
# predictable, as the {term}`limit` on guessing the simulated person's hours shows:

# %% tags=["example"]
rules = {
    "200 m wide": nxp.find_places(found, size_m=200),
    "ε = 1,688 m": nxp.stay_regions(found, eps_m=1688),
}
for rule, grouped in rules.items():
    hourly = nxp.predictability(nxp.bin_sequences(grouped, "1h"), gaps="drop")
    print(f"{rule}: {hourly['pi_max'].iloc[0]:.0%}")

# %% tags=["hide-input"]
with study.optional():
    study.require(stays is not None and not names_places, "These data's own places are kept.")
    places = experiments.compare_places(study.sample(stays), settings.eps_m, settings.size_m)
    measures = ["places", "top_share", "reach_m", "moves", "moves_limit", "hours_limit"]
    medians = statistics.interval_table(places, "rule", measures, np.median, **bootstrap)
    counted = places.groupby("rule").agg(chained=("chained", "mean"), people=("user", "size"))
    study.summary("places", medians.join(counted))

titles = {"places": "Places", "moves": "Moves", "top_share": "Share of stays at the top place"}
with study.optional():
    both = study.beside("places")
    drawn = statistics.stack_measures(both, titles | {"hours_limit": "Limit for hourly bins"})
    options = {"share": "y", "value": "value", "label": "rule", "hue": "label"}
    study.figure(
        plot.facets(plot.intervals, drawn, "measure", "Median person", **options),
        "The same stays under each rule for places, with 95% intervals. The limit is the accuracy that a person's entropy "
        "is said to allow, here with the empty hours left out. The paper's Londoners had on average 27, 20 and 10 places.",
        "Four panels with a dot for each rule and data set. As ε grows, places and moves fall and the limit rises.",
        table=both.drop(columns=["label", "own"]),
        name="places-by-rule",
    )

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("places").query("not own and data_set == 'StudentLife'").set_index("rule")
    study.require(len(real), "The reference results hold no table of places.")
    bounded, chained = real.loc["200 m wide"], real.loc["ε = 204 m"]
    study.answer(
        "How many places a person has depends heavily on the rule that groups their stops. The typical one of "
        f"{bounded['people']:.0f} students has {statistics.quoted(bounded, 'places', '.0f')} places if none may be wider "
        f"than 200 m, but only {statistics.quoted(chained, 'places', '.0f')} if any two stops about that close are "
        "joined. Fewer places mean fewer moves, so the same person looks more predictable."
    )
    study.say(
        f"For {chained['chained']:.0%} of the students, stays joined at ε = 204 m form chains that reach further than "
        f"that. Against places 200 m wide, this takes their median moves from {bounded['moves']:.0f} to "
        f"{chained['moves']:.0f}, and the limit for their hours from {bounded['hours_limit']:.0%} to {chained['hours_limit']:.0%}."
    )

# %% [markdown]
# ## Take-aways
#
# - A place is a product of the method. Places that are too small split one café into several, which looks like
#   exploration. Places that are too large delete moves, which looks like routine.
# - Because of chains, the same ε is finer in a sprawling city than on a compact campus. Compare studies by their numbers
#   of places, as well as by their settings.
# - [A later chapter](15_preprocessing.ipynb) asks whether the book's conclusions survive other settings.
