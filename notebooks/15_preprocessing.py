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
# # Does the preprocessing matter?
#
# Anyone can be made perfectly predictable: call the whole town one {term}`place`, and they never leave it. Anyone can be
# made erratic: make places a metre wide, and their phone's noise becomes a taste for novelty. Between those extremes lie
# many reasonable ways to find [stays and places](02_stays.ipynb). Do they lead to different figures, and to different
# conclusions?
#
# ## Try every choice
#
# A {term}`specification curve` {cite:p}`simonsohn2020` repeats an analysis under every combination of choices. Here
# only the size of a place varies, for twelve simulated people. `pi_max` is their mean {term}`limit`, the accuracy that
# their entropy is said to allow, and `accuracy` is the share of their next places that a simple predictor guesses.

# %% tags=["example"]
import nextplace as nxp

traces = nxp.simulate_people(12, days=28, seed=1).traces
fixed = {"radii_m": [300], "min_durations": ["10min"], "max_gaps": ["12h"]}
varied = {"sizes_m": [20, 200, 2000], "paper_eps_m": []}
curve = nxp.specification_curve(traces, predictors="markov1", **fixed, **varied)
moves = curve.table.query("sequence == 'next place'").set_index("size_m")
print(moves[["people", "pi_max", "accuracy"]].round(2))

# %% [markdown]
# The people are the same in every row, and seem more predictable as their places grow. That they are the same takes
# care: large places leave some people too few moves to be scored, and a mean over the rest would mix the effect of the
# choice with that of losing them. So the *cohort* is fixed. It holds only those who have 30 symbols and two places under
# every specification, which here is eight of the twelve.

# %% tags=["example"]
cohort = curve.cohort.query("sequence == 'next place'")
for kept, rows in cohort.groupby("kept"):
    verdict = "kept" if kept else "lost"
    print(f"{verdict}: {len(rows)} people, median length {rows['n'].median():.0f}")

# %% [markdown]
# The full curve crosses four choices, and adds the rules of {cite:t}`smolak2022` with two of their linking distances ε.
# Their third, 1,688 m, leaves most students too few moves.
#
# | Choice | Values (default in bold) |
# |---|---|
# | The radius of a stay | 100, **300**, 500 m |
# | Its shortest duration | 5, **10**, 30 minutes |
# | The longest gap in its fixes | 1 hour, **12 hours**, no limit |
# | The size of a place | 50, **200**, 500 m |
#
# It also retests that paper's main conclusion: that a measure of repetition ({term}`ESR` for next places, {term}`IGA` for
# hourly bins) [explains people's accuracy](07_regression.ipynb) better than the limit does. The *lead* is the metric's
# {term}`R² <out-of-fold R²>` less the limit's. The predictor is `markov1`, which guesses the place that most often followed
# the present one. It is one of [the paper's predictors](05_predictions.ipynb), and quick enough to train for every choice.

# %%
study = nxp.open_study()
settings = study.settings
bootstrap = {"resamples": settings.resamples, "seed": settings.seed}

people = study.load("people")
traces = study.sample(study.groups("traces").only(people.query("kept").index))
curve = None
with study.optional():
    curve = nxp.specification_curve(traces, people, **bootstrap)

# %% tags=["hide-input"]
import pandas as pd

from nextplace import experiments, plot, statistics

if curve is not None:
    if (n_sampled := traces["user"].nunique()) < (n_kept := people["kept"].sum()):
        study.say(
            f"This study's curve is for a random sample of {n_sampled:,} of its {n_kept:,} people, with "
            f"{len(traces):,} rows. A sample has at most max_trained_people people and five million rows."
        )
    study.summary("specifications", curve.table)
    study.summary("specification_verdicts", curve.verdicts)
    study.summary("specification_effects", curve.effects)
    groups = curve.cohort.groupby(["sequence", "kept"], sort=False)
    cohorts = groups.agg(people=("n", "size"), n=("n", "median"), pi_max=("pi_max", "mean"))
    study.summary("specification_cohort", cohorts)

# %% [markdown]
# ## The curves
#
# Each column of dots is one specification, and the marks beneath it are its choices. A choice that matters has its marks
# bunched at one end. Data that name their own places, such as towers and check-ins, have nothing to vary and no curve.

# %% tags=["hide-input"]
with study.optional():
    cohorts = study.beside("specification_cohort")
    for name, table in study.beside("specifications").groupby("data_set", sort=False):
        lost = cohorts[(cohorts["data_set"] == name) & ~cohorts["kept"]].itertuples()
        lost = " and ".join(f"{row.people:,} for “{row.sequence}” (median length {row.n:,.0f})" for row in lost)
        study.figure(
            plot.specifications(table),
            f"{name}: every specification, sorted by the limit, with 95% intervals. An arrowhead marks one that runs "
            f"off the scale. People lost to the cohort: {lost or 'none'}.",
            "Curves of the limit, the accuracy, two values of R² and their difference, above a grid of the choices.",
            table=table.drop(columns=["data_set", "label", "own"]),
            name=f"specification-curve-{name.lower().replace(' ', '-')}",
        )

# %% [markdown]
# ## Which choice matters most?
#
# A choice's *swing* is the distance between the highest and the lowest mean result that its values give, each taken over
# all the other choices. It depends on the values tried, which here span a factor of five or more for each.
# In the small curve above only the size varied:

# %% tags=["example"]
for result in ("pi_max", "accuracy"):
    swing = moves[result].max() - moves[result].min()
    print(f"{result} swings by {100 * swing:.0f} points")

# %% tags=["hide-input"]
CHOICES = {"radius_m": "radius", "min_duration": "duration", "max_gap": "gap", "size_m": "place size"}
OUTCOMES = {"pi_max": "limit", "accuracy": "accuracy"}
with study.optional():
    effects = study.beside("specification_effects").query("predictor == 'markov1' and outcome in @OUTCOMES")
    effects = effects.replace({"choice": CHOICES, "outcome": OUTCOMES})
    effects["panel"] = effects["sequence"].str.capitalize() + ": " + effects["outcome"]
    look = {"value": "swing", "label": "choice", "hue": "data_set"}
    study.figure(
        plot.facets(plot.intervals, effects, "panel", "Swing", share="y", **look),
        "How far each choice moves the mean limit and the mean accuracy, with 95% intervals, for the cohorts above.",
        "Four panels with a dot and an interval for each choice and data set.",
        table=effects.drop(columns=["predictor", "label", "own", "panel"]),
        name="specification-swings",
    )
    largest = effects.query("outcome == 'limit'").sort_values("swing").groupby(["data_set", "sequence"]).tail(1)
    for sequence, rows in largest.sort_index().groupby("sequence"):
        winners = rows.groupby("choice", sort=False)["data_set"].agg(", ".join)
        named = " or ".join(f"the {choice} ({data_sets})" for choice, data_sets in winners.items())
        study.say(f"In “{sequence}” sequences, what moves the limit most is {named}.")

# %% [markdown]
# ## Does the conclusion survive?
#
# The table counts the specifications in which the metric explains more than the limit, and those in which the interval of
# its lead lies wholly above or below zero. They share their people, so they are not independent tests.
#
# It adds a second predictor, `markov1_learning`: the same chain, but it goes on counting while it is tested. We added it
# after seeing that it changes the answer for the students. The paper's predictors stop learning when the test begins,
# and the metrics measure just how much of the test was seen before then.

# %% tags=["hide-input"]
with study.optional():
    tested = study.beside("specification_verdicts").query("specifications > 0")
    study.require(len(tested), "An R² needs a cohort of ten people.")
    heads = tested.apply(
        lambda row: "{data_set}, {sequence}: {people} people, {specifications} specifications".format(**row), axis=1
    )
    study.table(
        tested.set_index(heads.rename("cohort"))
        .filter(regex="predictor|leads|trails")
        .rename(columns=lambda name: name.replace("_", " ")),
        "The number of specifications in which ESR (next places) or IGA (hourly bins) leads or trails the limit.",
        sections=True,
        name="specification-verdicts",
    )

# %% tags=["remove-input"]
with study.optional():
    verdicts, effects = (study.beside(f"specification_{name}").query("not own") for name in ("verdicts", "effects"))
    study.require(verdicts["data_set"].eq("StudentLife").any(), "The reference results hold no specification curve.")
    students = verdicts.query("data_set == 'StudentLife'").set_index(["sequence", "predictor"])
    first = students.loc["next place", "markov1"]
    swings = effects.query("data_set == 'StudentLife' and sequence == 'next place' and outcome == 'pi_max'")
    most = swings.loc[swings["swing"].idxmax()]
    study.answer(
        "Yes: the way that GPS traces are turned into places changes how predictable people seem. For the same "
        f"{first['people']} students, reasonable choices put the theoretical limit on guessing the next place "
        f"anywhere from {first['pi_max_min']:.0%} to {first['pi_max_max']:.0%}. The {CHOICES[most['choice']]} matters "
        f"most, and moves it by {statistics.quoted(100 * most.filter(like='swing'), 'swing', '.0f')} points. So compare "
        "studies only at the same settings."
    )
    hours = students.loc["time bins", "leads"]
    study.say(
        f"For the students' next places, the conclusion holds in {first['leads']} of the {first['specifications']} "
        f"specifications. For their hours it holds in {hours['markov1']} with a predictor that stops learning, and in "
        f"{hours['markov1_learning']} with one that learns on."
    )

# %% [markdown]
# ## Choosing one setting
#
# The highest limit is no guide, since deleting moves raises it. `choose_preprocessing` asks instead what a setting loses.
# It measures the phones' noise $s$, the median step between fixes while their owners keep still, and finds the finest
# stops that they can resolve, with a radius of $\max(3s, 50\ \text{m})$. A setting is judged by $M$, the share of the
# moves between those stops that it retains, and by how far it misplaces the fixes.
#
# Among the settings with ε of at least $0.9s$, at least 97% of the best $M$ and at most 1.5 times the least error, it
# takes the highest product of $M$ and the limit. Noisier phones get coarser settings:

# %% tags=["example"]
candidates = {"radii_m": [50, 300], "eps_m": [20, 60, 204], "widths": []}
for noise_m in (5, 60):
    phones = nxp.simulate_people(4, days=14, noise_m=noise_m).traces
    choice = nxp.choose_preprocessing(phones, **candidates)
    print(f"noise of {noise_m} m: radius {choice.radius_m:g} m, ε = {choice.eps_m:g} m")

# %% [markdown]
# Here it is given at most 100 people, and of StudentLife only the odd-numbered students, on whom no method was designed.
# Where phones are very precise, the narrowest radius retains nearly every move by construction.

# %%
choice = None
with study.optional():
    study.require(study.kind == "fixes", "Only fixes have a radius to choose.")
    users = study.held_out(traces)["user"].drop_duplicates().sort_values()
    users = users.sample(min(len(users), 100), random_state=settings.seed)
    fixes = traces[traces["user"].isin(users)]
    rule = {"min_duration": settings.min_duration, "max_gap": settings.max_gap}
    repair = settings.preprocessing == "robust"
    choice = nxp.choose_preprocessing(fixes, widths=[], repair=repair, **rule)

# %% tags=["hide-input"]
if choice is not None:
    row = {"people": len(users), "radius_m": choice.radius_m, "eps_m": choice.eps_m}
    for name, setting in {"recommended": choice[:2], "paper": (300, 204)}.items():
        row |= statistics.interval(choice.people.loc[setting, "moves_retained"], **bootstrap).columns(name)
    study.summary("recommendation", pd.DataFrame([row]))
    study.say(f"The rule recommends radius_m: {choice.radius_m:g} and eps_m: {choice.eps_m:g}.", terminal=True)

with study.optional():
    both = study.beside("recommendation")
    heads = both.apply(lambda row: "{data_set}, {people} people: {radius_m:g} m, ε = {eps_m:g} m".format(**row), axis=1)
    study.table(
        both.set_index(heads.rename("data set and recommendation")).filter(regex="^(recommended|paper)"),
        "The mean share of moves retained by the recommendation and by the paper's 300 m and ε = 204 m, with "
        "95% intervals.",
        name="recommended-settings",
    )

# %% [markdown]
# The rule never sees a true place, so simulated people can test it. Its constants were set on other simulated people. The
# score is the F1 of [the chapter on stays](02_stays.ipynb), which is 1 if every true place is found once and nothing else is.

# %%
noises_m = [3, 10, 25, 60, 120][: settings.trials]  # A quick run tries fewer.
f1 = experiments.noise_trials(noises_m, settings.trials, seed=1000 + 5 * settings.seed)
f1["gain"] = f1["recommended"] - f1["paper"]
columns = ["recommended", "paper", "best", "gain"]
check = statistics.interval_table(f1, "noise_m", columns, **bootstrap)

# %% tags=["hide-input"]
study.summary("recommendation_simulated", check.assign(people=settings.trials))
study.table(
    check.filter(regex="^(recommended|paper|best)").rename_axis("noise (m)"),
    f"F1 of the true places of {settings.trials} people at each level of noise, under the recommendation, the paper's 300 m "
    "and ε = 204 m, and the best setting in hindsight: means with 95% intervals.",
    simulated=True,
    name="recommendation-against-truth",
)
shortfall = check["best"] - check["recommended"]
study.say(
    f"The recommendation falls short of the best setting by {shortfall.mean():.2f} on average, and by {shortfall.max():.2f} "
    f"with noise of {shortfall.idxmax()} m. It is clearly better than the paper's at {(check['gain_low'] > 0).sum()} of "
    f"the {len(check)} levels, and clearly worse at {(check['gain_high'] < 0).sum() or 'none'}."
)

# %% [markdown]
# ## Take-aways
#
# - A limit or an accuracy means little without the rules for stays and places. Compare studies only at the same settings.
# - A fixed cohort leans towards people who move often, and its figures describe them alone.
# - Distrust the recommendation when the noise nears the spacing of places, which is 120 m or more in the simulation. The
#   paper's setting can then be the better one, and a recommendation of the widest radius, 600 m, hints at that. The rule
#   also gives everyone one setting, however their phones differ.
# - The rule seeks the finest places that the data support. If your question is about districts, choose by the question.
