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
# # Can a person's accuracy be foretold?
#
# The metrics that [explain a predictor's accuracy](07_regression.ipynb) all look at the test, so they are known only
# once it is over. What we want is to say beforehand how often a predictor will be right about each person. This chapter
# gives such a forecast, and then the best explanation after the event, to show how far apart the two are.
#
# ## A forecast from the past alone
#
# `forecast_accuracy` takes every row that it is given for the past. Here are some simulated people, cut where the test
# would begin. On your own data, pass all the rows.

# %% tags=["example"]
import pandas as pd

import nextplace as nxp

seqs = nxp.place_sequences(nxp.simulate_people(60, days=42, seed=0).stays)
past = nxp.training_rows(seqs)
forecasts = nxp.forecast_accuracy(past, "pattern_learning", coverage=0.9)
print(forecasts.drop(columns="backtest").head(3).round(2))

# %% [markdown]
# Each row says what share of the person's next `horizon` places will be guessed, with a 90% interval. Now let the
# future happen.

# %% tags=["example"]
came = nxp.accuracy(seqs, ["pattern_learning"])["pattern_learning"].dropna()
told = forecasts.loc[came.index]
inside = came.between(told["forecast_low"], told["forecast_high"])
print(f"inside the interval: {inside.sum()} of {len(inside)} people")
print(f"mean error: {(came - told['forecast']).abs().mean():.2f}")

# %% [markdown]
# The method is a back-test. The predictor is trained on the first eighth, quarter, half and three quarters of the past,
# and scored each time on what follows, up to the next of these. Then:
#
# 1. **Recent hits count for more.** Their half-life is the mixture that best foretold later stretches of these people's
#    pasts.
# 2. **A noisy record is drawn towards the population's mean**, by the share of its variance that is noise. Runs of hits
#    count as the few independent events that they are.
# 3. **A longer history helps.** The misses that fell as $1/\sqrt{\text{rows}}$ during the back-test are expected to go
#    on falling.
#
# The interval is that of a beta distribution, whose variance adds the noise of the back-test to that of the rows to
# come. Under four people, steps 2 and 3 are left out. No constant is fitted beforehand, but the steps were chosen on
# simulated people, on the taxis and on the even-numbered people of StudentLife {cite:p}`wang2014`. So the taxis are no
# blind test, and only the odd-numbered students are scored. The forecasts differ less between people than their plain
# back-tests do, which is step 2 at work:

# %% tags=["example"]
for column in ("backtest", "forecast"):
    lowest, highest = forecasts[column].min(), forecasts[column].max()
    print(f"{column}: from {lowest:.0%} to {highest:.0%}")

# %% [markdown]
# ## How good is it?
#
# The forecast is scored as it stands, by the $R^2$ of {eq}`r-squared`. Its rival is the {term}`Fano limit` of the same
# past, which is given a line fitted to the other people's outcomes. The
# [noise ceiling](07_regression.ipynb#the-control-explaining-is-not-foretelling) is a rough guide to what a perfect
# forecast would reach. It runs low for the simulated people, whose test lasts about a week.

# %% tags=["example"]
limit = nxp.predictability(past)["pi_max"]
for name, told in {"forecast": forecasts["forecast"], "limit": limit}.items():
    print(f"{name}: correlation of {told.corr(came):.2f} with what came")

# %% [markdown]
# That is for the simulated people above. A study forecasts each of its configurations from the training rows alone.

# %%
from nextplace import experiments

study = nxp.open_study()
pasts, tables = {}, []
with study.optional():
    for label, sequences in study.sequence_groups().items():
        pasts[label] = sequences.map(nxp.training_rows)
        # Forecasts pool people, so past five million rows they are for a sample.
        together = {label: pasts[label].sample(seed=study.settings.seed)}
        tables.append(experiments.measure_all(nxp.forecast_accuracy, mobility=together))
    forecasts = pd.concat(tables, ignore_index=True)
    study.save("accuracy_forecasts", forecasts, csv=True)

# %% tags=["hide-input"]
from functools import partial

from nextplace import plot, statistics

settings = study.settings
draws = {"resamples": settings.resamples, "seed": settings.seed}
budget = nxp.budget(settings.preset, settings.forest_trees, settings.gru_units)
options = {"preset": budget, "seed": settings.seed, "cache": study.cache}
with study.optional():
    forecasts = study.load("accuracy_forecasts")
    sampled = {label: study.sample(frame) for label, frame in pasts.items()}
    people = study.held_out(study.load("explanations"))
    study.require(people["configuration"].value_counts().max() >= 10, "A regression needs ten people with a score.")
    known = people, study.load("past_metrics"), study.load("accuracy_details")
    scores = [experiments.score_forecasts(forecasts, *known, "pattern_learning", **draws)]
    if "forest" in settings.predictors:
        forest = partial(nxp.forecast_accuracy, predictor="forest", **options)
        by_forest = experiments.measure_all(forest, mobility=sampled)
        scores.append(experiments.score_forecasts(by_forest, *known, "forest", **draws))
    study.summary("accuracy_forecast", pd.concat(scores, ignore_index=True))
    pairs = people.merge(forecasts)[["configuration", "forecast", "pattern_learning"]]
    study.per_person("accuracy_forecast", pairs.rename(columns={"pattern_learning": "accuracy"}).dropna())


def dots(table, models):
    rows = pd.concat(table[table["model"] == model] for model in models)
    look = {"value": "r2", "label": "label", "hue": "model", "limits": (-0.3, 1)}
    return plot.facets(plot.intervals, rows, "kind", "R²", share="x", **look)


def listed(name, keys, values):
    """Every configuration of a result, for the table beneath a figure."""
    table = study.beside(name, every_configuration=True).set_index(["data_set", "configuration", "people", *keys])
    return table[[value + end for value in values for end in ("", "_low", "_high")]]


with study.optional():
    both = study.beside("accuracy_forecast").query("predictor == 'pattern_learning' and people >= 10")
    study.figure(
        dots(both, ["forecast", "limit of the past", "limit with the test", "noise ceiling"]),
        "How much of the differences in pattern_learning's accuracy each foretells, with 95% intervals. The limit with "
        "the test is no forecast. The table adds the forest, the plain back-test, every configuration, and each lead "
        "over the limit of the past. The taxis are no blind test.",
        "Dots with intervals for the forecast, two limits and the noise ceiling, in each data set.",
        table=listed("accuracy_forecast", ["predictor", "model"], ["r2", "lead"]),
        name="forecast-of-accuracy",
    )
    intervals = both.query("model == 'forecast'").sort_values("kind", kind="stable")
    intervals = intervals.rename(columns={"label": "data set", "width_for_all": "for all"})
    study.table(
        intervals.set_index("kind")[["data set", "coverage", "coverage_low", "coverage_high", "width", "for all"]],
        "The share of people inside their 90% interval, and its mean width. The last column is the width of one range "
        "for everybody, chosen afterwards to hold 90% of them.",
        sections=True,
        name="coverage-of-the-forecast",
    )
    each = study.beside("accuracy_forecast", per_person=True)
    each = each[each["kind"] == each["kind"].min()]
    study.figure(
        plot.facets(plot.scatter, each, "label", "Forecast", "Accuracy", x="forecast", y="accuracy", diagonal=True),
        f"What was forecast and what came, a point for each person ({each['kind'].iloc[0]}).",
        "A scatter plot for each data set, with the points spread around the diagonal.",
        name="forecast-and-outcome",
    )

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("accuracy_forecast").query("not own and data_set != 'Taxis'")
    study.require(len(real), "There are no results on public data.")
    leads = real.query("model == 'forecast'")
    best = leads.query("predictor == 'pattern_learning'").nlargest(1, "people").iloc[0]
    rows = real.query("label == @best.label and kind == @best.kind and predictor == @best.predictor").set_index("model")
    study.answer(
        "A person's past tells in part how often their next place will be guessed. For "
        f"{best['people']:,} people on {best['data_set']}, trying a predictor on each one's past accounts for "
        f"{statistics.quoted(best, 'r2', '.0%')} of the differences between their later scores. The theoretical limit "
        "accounts for "
        f"{statistics.quoted(rows.loc['limit of the past'], 'r2', '.0%')}, and in most tests is not clearly worse. One "
        f"person's forecast stays rough, with a range {100 * best['width']:.0f} points wide."
    )
    study.say(
        f"On {best['data_set']}, the largest test, a perfect forecast would foretell about "
        f"{rows.at['noise ceiling', 'r2']:.0%} of the differences, and the 90% interval holds "
        f"{statistics.quoted(best, 'coverage', '.0%')} of people."
    )
    for name, rows in leads.groupby("predictor", sort=False):
        ahead, behind = (rows["lead_low"] > 0).sum(), (rows["lead_high"] < 0).sum()
        study.say(
            f"For {name}, the forecast clearly beats the limit in {ahead or 'none'} of the {len(rows)} blind tests, and "
            f"clearly loses in {behind or 'none'}. Its lead in R² runs from {100 * rows['lead'].min():+z.0f} to "
            f"{100 * rows['lead'].max():+z.0f} points, and its intervals hold {rows['coverage'].min():.0%} to "
            f"{rows['coverage'].max():.0%} of people.".replace(" -", " −")
        )

# %% [markdown]
# ## After the event: one metric for every sequence
#
# {cite:t}`smolak2022` end with two metrics where they wanted one. {term}`ESR` finds a habit even when other places come
# between its steps, but may use only one alignment of the test. {term}`IGA` lets each piece align wherever it fits, but
# cannot see a pattern with holes in it. They suggest merging the two.
#
# Our {term}`merged` lets *every* test symbol align with *every* training position, and judges each pair by the ten
# symbols that lead up to it. If $e$ of the ten agree, and the last $r$ agree without a break, test position $t$ and
# training position $j$ weigh $w_{tj} = 2^{\,e}\,(1 + r)^2$. The *support* $s_t$ is the share of this weight that falls
# on the same symbol, and the metric is its mean over the test $T$, after an S-curve $g$ that gives half credit at 0.4:
#
# $$
# \begin{aligned}
# s_t &= \frac{\sum_j w_{tj}\,[x_j = x_t]}{\sum_j w_{tj}}, \\
# \text{merged} &= \frac{1}{|T|} \sum_{t \in T} g(s_t), \\
# \frac{g(s)}{1 - g(s)} &= \left(\frac{3}{2}\,\frac{s}{1 - s}\right)^{3/2} .
# \end{aligned}
# $$ (merged)
#
# A made-up habit with a hole in it: the errand in the middle of each day changes, but the rest can still be matched.

# %% tags=["example"]
habit = [place for day in range(20) for place in ("home", "work", f"shop {day}", "gym")]
ann = pd.DataFrame({"user": "ann", "place": habit})
print(nxp.similarity(ann, ["esr", "iga", "merged"]).round(2))

# %% [markdown]
# Now the simulated people, and each metric's correlation with a predictor's accuracy.

# %% tags=["example"]
metrics = nxp.similarity(seqs, ["esr", "iga", "merged"])
accuracy = nxp.accuracy(seqs, ["forest"])["forest"]
print(metrics.corrwith(accuracy).round(2).to_string())

# %% [markdown]
# Of the three, merged is the most closely correlated with the {term}`forest`'s accuracy on these simulated people. That
# is no discovery about movement: **merged is close to being a predictor itself**. The support is the probability that a
# nearest-neighbour predictor would give to the true place, and the S-curve turns it into something like a hit. So it is
# one predictor's score explaining another's, and a first-order {term}`Markov chain`'s accuracy stands beside it as a
# control. Its form and constants were chosen against the forest, on simulated sequences and the even-numbered students.

# %%
response = "forest" if "forest" in settings.predictors else settings.predictors[-1]
with study.optional():
    people = study.held_out(study.load("explanations"))
    models = [name for name in ("merged", "esr", "iga", "markov1") if name in people]
    fits = statistics.explained(people, response, models, against="merged", **draws)
    study.summary("merged", fits)

# %% tags=["hide-input"]
fits = study.beside("merged")
study.require("model" in fits and fits["r2"].notna().any(), "A regression needs ten people with a score.")
study.figure(
    dots(fits.dropna(subset="r2"), ["merged", "ESR", "IGA", "markov1"]),
    "Out-of-fold R² of the forest's accuracy, with 95% intervals. All four have seen the test. The table has every "
    "configuration, and each R² less that of merged.",
    "Dots with intervals for merged, ESR, IGA and a Markov chain's accuracy, in each data set.",
    table=listed("merged", ["model"], ["r2", "lead"]).dropna(subset="r2"),
    name="merged-against-its-rivals",
)

# %% tags=["remove-input"]
fits = study.beside("merged", every_configuration=True).query("not own").dropna(subset="r2")
rivals = fits.query("model != 'merged'").replace({"model": {"markov1": "the Markov chain"}})
if len(rivals):
    ahead = (rivals["lead_high"] < 0).groupby(rivals["model"], sort=False).agg(["sum", "size"])
    wins = ", ".join(f"{model} in {count} of {size}" for model, count, size in ahead.itertuples())
    losses = (rivals["lead_low"] > 0).sum()
    study.say(
        f"Over the public data's configurations, merged clearly beats {wins}. It clearly loses in {losses or 'none'}."
    )

# %% [markdown]
# Both halves of this chapter describe what a given predictor will reach. What any predictor could reach is
# [the next chapter's](14_ceiling.ipynb) question.
