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
# # Entropy across gaps
#
# A person's {term}`entropy`, the surprise in each hour's place, is estimated by reading their hours from end to end.
# Call records leave most of those hours blank. Can we tell what the entropy would have been without the
# {term}`gaps <gap>`?
#
# ## Three shortcuts
#
# Take a simulated person whose every hour is known, so that their {term}`Lempel-Ziv entropy` is the truth. Then hide a
# share {term}`q` of the hours, as a phone company's records would.

# %% tags=["example"]
import nextplace as nxp

truth = nxp.simulate_calls(1, days=70, seed=0).hourly[["user", "place"]]
seen = nxp.hide_hours(truth, q=0.7, pattern="bursts", seed=0)
place = seen["place"]
print(f"the truth        {nxp.lz_entropy(truth['place']):.2f} bits an hour")
print(f"gaps dropped     {nxp.lz_entropy(place.dropna()):.2f}")
print(f"gap as a symbol  {nxp.lz_entropy(place.fillna(-1)):.2f}")
print(f"carried forward  {nxp.lz_entropy(place.ffill().dropna()):.2f}")

# %% [markdown]
# Dropping the gaps shrinks a night at home to a symbol or two, so moves seem more frequent. Treating a gap as a symbol
# measures the randomness of the calls as well as that of the moves. Carrying the last place forward erases every trip
# that fell inside a gap.
#
# ## The paper's extrapolation
#
# Hidden hours cannot be recovered, but more can be hidden. {cite:t}`song2010` watched the entropy change as $q$ grew,
# and followed the trend back to $q = 0$. We did not have the supplement with the details, so ours is a reconstruction.
# Hide further hours at random, in steps of 0.05 up to $q = 0.9$. At each step drop the gaps and compute
#
# $$
# \sigma(q) = \log_2 \frac{S(q)}{S^\text{unc}(q)},
# $$ (gap-extrapolation)
#
# where $S^\text{unc}$ is the entropy of the places regardless of their order. A straight line carries $\sigma$ back to
# $q = 0$, and the estimate is $2^{\sigma(0)} S^\text{unc}$. At $q = 0.7$, that line is fitted over a span of 0.2 and
# extended by 0.7; from $q = 0.9$ there is no line, and no estimate. Our person's whole record shows the trend that it has to guess:

# %% tags=["example"]
import numpy as np

for q in (0, 0.3, 0.5, 0.7, 0.9):
    thinned = nxp.hide_hours(truth, q, pattern="random", seed=0)
    person = nxp.predictability(thinned, gaps="drop").iloc[0]
    print(f"q = {q:.1f}: σ = {np.log2(person['s_real'] / person['s_unc']):.2f}")

# %% [markdown]
# ## Imputation
#
# Our way is to fill the gaps. The likeliest places would make the sequence too orderly, so each filling is a *random
# draw* from what could have happened, and the estimate is the mean entropy of 8 to 24 fillings. It is the default of
# `nxp.predictability`, and comes with a 90% interval.

# %% tags=["example"]
extrapolated = nxp.predictability(seen, gaps="extrapolate").iloc[0]
imputed = nxp.predictability(seen).iloc[0]
print(f"extrapolation    {extrapolated['s_real']:.2f}")
low, high = imputed["s_real_low"], imputed["s_real_high"]
print(f"imputation       {imputed['s_real']:.2f} ({low:.2f} to {high:.2f})")

# %% tags=["example"]
from nextplace import plot

plot.use_style()
ax = plot.filled_gaps(truth["place"], seen["place"])

# %% tags=["hide-input"]
study = nxp.open_study()
study.figure(
    ax,
    "A week of that person, with a colour for each common place; the hours that were seen; and three fillings. They "
    "need not be right hour by hour, only as disorderly as the truth.",
    "Five coloured strips. The second is mostly blank, and the three below it resemble the first.",
    simulated=True,
    name="filled-gaps",
)

# %% [markdown]
# The fillings come from a model of that one person, who in each hour stays or leaves:
#
# $$
# \frac{P(\text{leave})}{P(\text{stay})} = \lambda_{\text{place},\,\text{age}} \; \varphi_{\text{place},\,\text{hour}} \; c .
# $$ (gap-odds)
#
# - $\lambda$ depends on the *age* of the visit. Short visits are the ones that gaps hide, so away from home it starts
#   from the known power law of stays, in which about four in ten end within the hour.
# - $\varphi$ depends on the hour of the person's own day, which is read from when they are at home and when they are
#   silent. That keeps the model from filling a silent night with a day's trips.
# - $c$ lets some spells of days be busier than others.
#
# Where a move leads depends on its origin and on the hour. Places that were seen only once stand for those never seen.
# Model and fillings are drawn in turn, each given the other, which is called Gibbs sampling.
#
# :::{dropdown} Details and limits
# - A result depends on that person's hours alone, and is always the same. Learning the lengths of stays from the whole
#   population did no better than the power law.
# - The interval is $\hat S \exp(\pm 1.645\,s)$, with $s^2 = (1.7\,d)^2 + q^2 (0.07^2 + 1/k)$. Here $d$ is the standard
#   deviation of the fillings' log entropies, and $k$ counts the pairs of known neighbouring bins. The two constants allow
#   for the model being wrong.
# - A sequence that moves in 30% of its steps or more gets no day and no power law. It may get a strict period, or a
#   {term}`Markov chain` of order up to four. One that keeps a strict timetable is filled from that.
# - Gaps before the first known hour and after the last are ignored, and a gap of 336 bins or more is a break in the
#   observation. With over 90% of gaps, under ten pairs of known neighbouring bins, or over a million bins, the result is
#   missing, with that reason.
# :::
#
# ## The test
#
# Take real people whose own $q$ is under 0.15, close their few gaps, and call that entropy the truth. Hide everybody's
# hours, either at random or in bursts: seen runs last 2.5 hours on average, and from midnight to 07:00 the odds of being
# hidden are five times greater. A method's *bias* is the median of $\hat S / S - 1$, and its *error* is the median size
# of that, with a missing estimate as the worst. Here is the test in small, on the simulated person.

# %% tags=["example"]
true_bits = nxp.lz_entropy(truth["place"])
for q in (0.3, 0.5, 0.7):
    thinned = nxp.hide_hours(truth, q, pattern="bursts", seed=1)
    for gaps in ("impute", "extrapolate"):
        bits = nxp.predictability(thinned, gaps=gaps)["s_real"].iloc[0]
        print(f"q = {q}, {gaps}: out by {bits / true_bits - 1:+.0%}")

# %% [markdown]
# On this simulated person the two methods tie, but one person proves little. The real test takes up to 150 at each resolution, the first by id.

# %% tags=["hide-input"]
import pandas as pd

from nextplace import experiments

settings = study.settings
hourly = {}
too_few = "Nobody here has two weeks of known hours with q under 0.15 to hide hours from."
with study.optional():
    study.require(
        not study.simulated, "This study has no real people, so the figures below show the public data alone."
    )
    study.require(study.kind != "symbols", "These symbols have no hours to hide.")
    found = {name: seqs for name, seqs in study.sequence_groups().items() if name.startswith("1 h")}
    if study.kind != "records":
        stays = study.groups("stays")
        hours = stays.map(nxp.bin_sequences, "1h", nxp.active_days(stays))
        found[nxp.Configuration.of(hours).label] = hours.only(study.load("people").query("kept").index)
    study.require(found, too_few)
    hourly = found

# %%
errors, seed = {}, settings.seed
for name, seqs in hourly.items():
    chosen = seqs.map(experiments.nearly_complete).first(150)
    if n_people := chosen["user"].nunique():
        repeats = min(settings.trials, 150 // n_people)
        errors[name] = experiments.hiding_errors(chosen, repeats=repeats, seed=seed)

# %% tags=["hide-input"]
with study.optional():
    study.require(errors or not hourly, too_few)


def summarised(errors, by):
    tables = {name: experiments.hiding_summary(own, settings.resamples, settings.seed) for name, own in errors.items()}
    return pd.concat(tables, names=[by]).reset_index(by).reset_index(drop=True)


def against_q(table, ax):
    """The scale reaches every value, however large."""
    plot.curves(table.assign(**100 * table.filter(like="error")), "q", "error", "method", ax=ax)
    plot.plain_log_ticks(ax, "y")


def scores(table, label):
    """Four panels, of imputation's scores with 70% hidden."""
    ours = table.query("method == 'imputation' and q == 0.7").assign(hidden=lambda rows: rows["pattern"].map(PATTERNS))
    titles = {"bias": "Bias", "error": "Error", "coverage": "Intervals that hold the truth", "width": "Their width"}
    panels = [
        (100 * ours.filter(regex=f"^{name}"))
        .rename(columns=lambda column, name=name: column.replace(name, "value"))
        .join(ours[[label, "hidden"]])
        .assign(score=title)
        for name, title in titles.items()
    ]
    options = {"value": "value", "label": label, "hue": "hidden"}
    figure = plot.facets(plot.intervals, pd.concat(panels), "score", xlabel="Per cent", share="y", **options)
    figure.axes[0].axvline(0, color="black", linewidth=0.8)
    figure.axes[2].axvline(90, color="black", linewidth=0.8)
    for ax in figure.axes[1::2]:
        ax.set_xlim(left=0)
    numbers = ours.set_index([label, "hidden"]).filter(regex="^(bias|error|coverage|width)")
    return figure, 100 * numbers.rename(index=lambda text: text.replace("\n", ", "))


PATTERNS = {"random": "hidden at random", "bursts": "hidden in bursts"}
if errors:
    study.summary("gap_errors", summarised(errors, "configuration"))
held_out = {name: rows for name, own in errors.items() if settings.held_out and len(rows := study.held_out(own))}
if held_out:
    study.summary("gap_errors_held_out", summarised(held_out, "configuration"))

with study.optional():
    both = study.beside("gap_errors")
    both["panel"] = both["label"] + ", " + both["pattern"]
    study.figure(
        plot.facets(against_q, both, "panel", xlabel="Share of hours hidden, q", ylabel="Median error (%)"),
        "Each method's error against the share of hours hidden, with 95% intervals, on a logarithmic scale.",
        "Five lines in each panel, one for each method, of the error against the share hidden.",
        table=both.query("q == 0.7").set_index(["label", "pattern", "method"]).filter(like="error"),
        name="gap-errors",
    )

# %% [markdown]
# ### Bias and intervals
#
# Coarser places mean fewer moves, and a few moves are harder to count from a sample than many. So each resolution is
# scored alone. The model's form and all its constants were chosen on simulated sequences, 51 taxis and the even-numbered
# students of StudentLife {cite:p}`wang2014`. The odd-numbered ones are held out, but not wholly blind: their errors
# under an earlier model were known, and they showed a fault in the interval of someone seen at one place only.

# %% tags=["hide-input"]
with study.optional():
    tables = [study.beside("gap_errors", every_configuration=True)]
    with study.optional():
        unseen = study.beside("gap_errors_held_out", every_configuration=True)
        tables.append(unseen.assign(label=unseen["label"].str.replace("\n", ", held out\n")))
    figure, numbers = scores(pd.concat(tables, ignore_index=True), "label")
    study.figure(
        figure,
        "Imputation with 70% of hours hidden. Bias, error and the width of the 90% intervals are medians, as shares of "
        "the true entropy; the bars are 95% intervals over people.",
        "Four panels of dots, with a line for each resolution.",
        table=numbers,
        decimals=1,
        name="gap-bias",
    )

# %% tags=["remove-input"]
from nextplace import statistics

with study.optional():
    real = study.beside("gap_errors_held_out", every_configuration=True).query("not own and q == 0.7")
    study.require(real.filter(like="coverage").count().any(), "The reference results have no test of the intervals.")
    middle = real.query("configuration == '1 h, 204 m' and pattern == 'bursts'").set_index("method")
    ours, every = middle.loc["imputation"], real.query("method == 'imputation'")
    study.answer(
        "A person's entropy, or how surprising their movements are, can be roughly recovered even when most hours are "
        f"missing. With 70% of the hours of {ours['people']:.0f} students hidden, and places of 204 m, "
        "our way of filling the gaps is typically "
        f"out by {statistics.quoted(ours, 'error', '.0%')}. The method behind the famous 93%, as we reconstruct it, is "
        f"out by {statistics.quoted(middle.loc['extrapolation'], 'error', '.0%')}."
    )
    study.say(
        "The answer above is for the held-out students, hidden in bursts, with places of 204 m. Across their resolutions "
        f"and both ways of hiding, imputation's bias runs from {every['bias'].min():+.0%} to {every['bias'].max():+.0%}, "
        f"and its 90% intervals hold the truth {every['coverage'].min():.0%} to {every['coverage'].max():.0%} of the "
        "time.".replace(" -", " −")
    )

# %% [markdown]
# ### Sequences that are not people
#
# A method could pass by assuming that everything moves like a student. So it is also tried on simulated people, on
# chains that stay put with a fixed chance and otherwise move at random, on noisy cycles, and on chains with a longer
# memory. All of these were in view when the model was chosen.

# %%
trials = settings.trials
stays = nxp.stay_points(nxp.simulate_people(trials, days=70, seed=seed).traces)
hours = nxp.bin_sequences(nxp.stay_regions(stays))
cases = {"people": experiments.nearly_complete(hours)}

families = {"sticky chains": "sticky", "random places": "random"}
families |= {"noisy cycles": "markovian", "longer memory": "higher-order"}
for name, family in families.items():
    cases[name] = nxp.generate(family, (trials + 1) // 2, (1200, 1200), seed).sequences

# %% tags=["hide-input"]
simulated = {name: experiments.hiding_errors(seqs, seed=seed) for name, seqs in cases.items() if len(seqs)}
table = summarised(simulated, "group")
study.summary("gap_errors_simulated", table)
figure, numbers = scores(table.assign(sequences=table["group"] + " (" + table["people"].astype(str) + ")"), "sequences")
study.figure(
    figure,
    "The same scores on simulated sequences, with 70% hidden. The number of sequences is in brackets.",
    "Four panels of dots, with a line for each kind of sequence.",
    simulated=True,
    table=numbers,
    decimals=1,
    name="gap-bias-simulated",
)
cells = table.query("0.3 <= q <= 0.7").sort_values("error").drop_duplicates(["group", "pattern", "q"])
wins = ", ".join(f"“{method}” in {count}" for method, count in cells["method"].value_counts().items())
study.say(f"Of the {len(cells)} cases with q from 0.3 to 0.7, the method that errs least is {wins}.")

# %% [markdown]
# ## Take-aways
#
# - An entropy from sparse records means little unless it says what was done about the gaps.
# - For someone who makes only a few dozen moves, chance decides how many are seen. Their interval is wide, and if their
#   trips last only an hour or two, their estimate runs low.
# - Simulated people keep stricter hours than the model learns, so hidden in bursts their estimate runs high. So does
#   that of a long memory, when too few stretches are seen whole to show it.
# - The test hides hours without regard to where the person is. If people call more when they travel, or never from
#   work, every method here inherits that bias, and the interval does not allow for it.
# - The [earlier chapters](04_entropy.ipynb) drop gaps on purpose, so that the limit describes the very sequence that
#   the predictors were given.
