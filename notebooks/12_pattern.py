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
# # A predictor that shows its reasons
#
# {cite:t}`smolak2022` explain {term}`accuracy` by how well the test sequence matches patterns in the training sequence,
# and leave open whether such matches could do the predicting. {term}`pattern` is that predictor. It looks for past
# moments like the present one, lets them vote, and can list them afterwards. Is it any good?
#
# ## One prediction, explained
#
# Here are six weeks of one simulated person's hours. We look for a move that `pattern` foresaw.

# %% tags=["example"]
import nextplace as nxp

stays = nxp.stay_points(nxp.simulate_people(1, days=42).traces)
person = nxp.bin_sequences(nxp.stay_regions(stays)).dropna(subset="place")
person["place"] = "place " + person["place"].astype(str)
guesses = nxp.predictions(person, "pattern").reset_index()
foreseen = (guesses["move"] == "return") & (guesses["guess"] == guesses["truth"])
print(f"{foreseen.sum()} of {(guesses['move'] != 'stay').sum()} moves foreseen")

# %% [markdown]
# `explain` takes any test target, here the first of those, and returns what the guess rested on.

# %% tags=["example"]
why = nxp.explain(person, user=person["user"].iloc[0], target=int(foreseen.argmax()))
print(f"{why.time:%A %H:%M}, last seen at {why.current}")
print(f"Chance of leaving: {why.leave_probability:.0%}")
print(why.probabilities.head(3).round(2).to_string())

# %% [markdown]
# Among the reasons are the very moves that voted for the guess. For each kind of evidence, this is the strongest:

# %% tags=["example"]
votes = why.matches[why.matches["place"] == why.guess].drop_duplicates("evidence")
print(votes[["evidence", "vote", "days_before"]].round(2).to_string(index=False))

# %% tags=["example"]
from nextplace import plot

plot.use_style()
figure = plot.explanation(why)

# %% tags=["hide-input"]
import pandas as pd

from nextplace import experiments, statistics

study = nxp.open_study()
study.figure(
    figure,
    "The evidence behind that prediction: the terms that add up to the exponents of the two formulas below. Above, each "
    "bar is labelled with what was found (value × weight). Below, the likeliest destination is the top bar of each group.",
    "Two bar charts: the findings for and against leaving, and the evidence for three destinations.",
    simulated=True,
    name="pattern-reasons",
)

# %% [markdown]
# ## Method
#
# People mostly stay put, so `pattern` asks two questions in turn: will the person leave, and if so, where to? Each
# answer rests on a weighted sum of named pieces of evidence, $u_k$ for leaving and $e_k(x)$ for a place $x$:
#
# $$
# \begin{aligned}
# P(\text{leave}) &= \frac{1}{1 + \exp\bigl(c - \sum_k v_k u_k\bigr)}, \\
# P(x \mid \text{leave}) &\propto \exp\Bigl(\sum_k w_k\, e_k(x)\Bigr)
# \end{aligned}
# $$ (pattern-model)
#
# Here $v_k$ and $w_k$ are the weights, and $c$ is a *caution*, described below. The first formula is a logistic
# regression and the second a softmax. The guess is the likeliest outcome, staying included. "Somewhere new"
# takes its share of the probability too, but can never be the guess.
#
# The evidence for leaving is how often this person left in like situations, in log-odds: at all (their
# *habit*), at this place, here at this hour of the day or week, after a stay this long, after a gap in the record.
#
# Routines lapse, as when a term ends, so time bins get two safeguards. The same bin of the last seven days is evidence
# too: was the person here at this time lately, and did they leave a week ago? And the caution $c$ holds back 15% of
# whatever the evidence claims above the habit's log-odds, so that a homebody is predicted to move only on strong evidence.
# In other sequences $c$ is zero.
#
# The evidence for a place comes mostly from votes. Each of the last 2,048 training moves votes for where it led, if it
# resembles the present:
#
# | Evidence | A past move votes if |
# |---|---|
# | last place; last two; last three | it followed the same one, two or three places: an exact pattern |
# | equally spaced | the 48 symbols before it agree with the last 48, position by position, as on one diagonal of [ESR](06_metrics.ipynb); each agreement fewer than the best multiplies the vote by 0.55 |
# | hour of the day; hour of the week | it arrived near the time at which the next arrival is expected |
# | the next few hours | it arrived within a few hours after this time of day |
# | last place and hour; and hour of the week | it both left the same place and did so at a like time |
# | same moment of other weeks | it ended the stay that covered this moment of its week |
# | any move | always: this is plain frequency |
#
# A place's votes $V$ become evidence as $\log(1 + 2V)$, so the tenth counts for less than the first; equally spaced
# patterns, and the last place with the hour, use its share of the votes. Further evidence says whether stays there are
# long, whether it was visited in the last 30 moves or how long ago, and whether going there would be going back.
#
# **The weights are personal.** Everyone starts from the same ones. The predictor then walks through the training
# sequence, forecasting each step from those before it, and moves the weights towards whatever evidence pointed at the
# truth:
#
# $$
# w \leftarrow w + \Sigma \left( e(x_t) - \sum_x P(x \mid \text{leave})\, e(x) \right)
# $$ (pattern-update)
#
# This is an online Newton step, in which $x_t$ is the true place; the weights $v$ are corrected in the same way. The
# matrix $\Sigma$ starts as the variance of the weights between people, and shrinks as experience grows.
#
# **What it may know.** At the split it freezes its weights, its counts and its remembered moves. Its context is the true
# past, as for every predictor, but it reads further back than ten symbols. So it can name a place that was first seen
# during the test, and the last seven days may be test days.
#
# The start of a time bin is part of the question, so it may be used. The time of the next *arrival* is part of the
# answer. For next places the predictor therefore sees past arrivals only, and estimates the next from the length of
# like stays. Without times the clock's evidence is silent. In a sequence without bins that repeats places but moves on
# more than 40% of its steps, the first question is skipped and staying is one more destination.
#
# The design and the starting weights come from simulated people, synthetic sequences, and StudentLife's even-numbered
# people {cite:p}`wang2014`, so those students are no test of it. Nor, quite, are the built-in people: they are new, but
# come from the same simulator.
#
# ## Against the paper's predictors
#
# Every comparison is paired: the same people and targets as in the [chapter on predictions](05_predictions.ipynb), and a
# 95% interval over people for the mean difference. Of StudentLife, only the odd-numbered people take part.
# First, the next places of ten simulated people:

# %% tags=["example"]
seqs = nxp.place_sequences(nxp.simulate_people(10, days=42, seed=0).stays)
right = nxp.accuracy(seqs, ["pattern", "markov1", "forest"])
for rival in ("markov1", "forest"):
    lead = 100 * (right["pattern"] - right[rival]).mean()
    print(f"lead over {rival}: {lead:+.1f} points")

# %% [markdown]
# The study scores `pattern`, its variants and its rivals on every sequence or, in a configuration of over five million
# rows, on a random sample of that size.

# %%
scores = None
with study.optional():
    earlier = study.load("accuracy").query("source == 'mobility'")
    earlier = study.held_out(earlier).drop(columns="source")
    sequences = study.sequence_groups()
    scores = experiments.score_pattern(sequences, earlier, study.settings.seed)
    study.save("pattern_accuracy", scores, csv=True)

# %% tags=["hide-input"]
if scores is not None:
    tables = experiments.pattern_leads(scores, sequences, study.settings.resamples, study.settings.seed)
    for name, table in tables.items():
        study.summary(name, table)

leads = study.beside("pattern_leads")
paper = leads[leads["other"].isin(["markov1", "forest", "gru"])]
layout = {"by": "kind", "share": "", "value": "lead", "label": "label"}


def show_leads(rows, hue, xlabel, caption, name):
    study.require(len(rows), "No data set has these scores.")
    figure = plot.facets(plot.intervals, rows, xlabel=xlabel, hue=hue, **layout)
    for ax in figure.axes:
        ax.axvline(0, color="black", linewidth=0.8)
    study.figure(
        figure,
        f"{caption} Bars are paired 95% intervals, and each panel has its own scale.",
        f"For each data set and kind of sequence, dots with intervals beside a line at zero. {xlabel}.",
        table=rows.filter(regex=f"^(data_set|configuration|{hue}|lead.*)$"),
        name=name,
        decimals=3,
    )


with study.optional():
    caption = "The lead of pattern over the paper's predictors. Right of the line, pattern is ahead."
    show_leads(paper, "other", "Lead in accuracy", caption, "pattern-leads")

# %% [markdown]
# ## Against baselines that keep learning
#
# That contest is uneven. The paper's predictors know nothing of the test but its last ten symbols, while `pattern` reads
# recent visits and can name a place first seen yesterday. A fair rival may do the same. Where no symbol repeats the one
# before, none of these baselines names the present place.
#
# | Baseline | It ranks places by |
# |---|---|
# | `popularity` | their visits in training: everybody's if people share places, or else the person's |
# | `distance` | how near they are to the present one |
# | `frequency` | the person's visits so far, test symbols included once they have been guessed |
# | `markov1_learning`, `markov2_learning` | how often they have followed the last one or two places so far |
# | `markov1_decay`, `markov2_decay` | the same, with counts that fade |
#
# In the last two, a count $C$ halves every $h$ symbols, and each order $k$ leans on the one below by a smoothing $\alpha$:
#
# $$
# P_k(x) = \frac{C(\text{context}, x) + \alpha\, P_{k-1}(x)}{C(\text{context}) + \alpha} .
# $$ (decaying-chain)
#
# Each {term}`configuration` takes the $h$ and $\alpha$, of 36 pairs, that best predict the last fifth of its training
# sequences. `pattern_learning` learns on as well: it adds each test symbol to its memory, counts and weights. On time
# bins `stay` competes too. On the same ten people:

# %% tags=["example"]
fair = ["frequency", "markov1_learning", "markov2_decay", "pattern", "pattern_learning"]
for name, share in nxp.accuracy(seqs, fair).mean().items():
    print(f"{name}: {share:.0%}")

# %% tags=["hide-input"]
standings = study.beside("pattern_baselines")
baselines = standings[~standings["predictor"].str.startswith("pattern")]
strongest = baselines.drop_duplicates(["data_set", "kind"])  # They come best first.
learning = strongest.drop(columns=["lead", "lead_low", "lead_high"])
learning = learning.rename(columns=lambda name: name.removeprefix("learning_"))
contest = pd.concat([strongest.assign(mode="pattern"), learning.assign(mode="pattern_learning")])
contest = contest.assign(configuration=contest["kind"])
contest["label"] = [f"{row.data_set}\n{row.people:,.0f} people\nover {row.predictor}" for row in contest.itertuples()]
caption = "The lead over each data set's strongest baseline, named at the left, as a mean over all resolutions."
show_leads(contest.sort_values("kind", kind="stable"), "mode", "Lead in accuracy", caption, "pattern-baselines")

# %% [markdown]
# A mean can hide a loss. This is the worst case of each data set: the rival, among the paper's predictors and these
# baselines, and the configuration in which `pattern` does least well.

# %% tags=["hide-input"]
variants = ["no clock", "no recent visits", "no personal weights"]
every = study.beside("pattern_leads", every_configuration=True)
rivals = every[~every["other"].isin([*variants, "pattern_learning", "ranker"])]
worst = rivals.loc[rivals.groupby("data_set", sort=False)["lead"].idxmin()]
study.table(
    worst.set_index("label").filter(regex="other|lead").rename(columns={"other": "rival"}).rename_axis("data set"),
    "The least lead of pattern, with its paired 95% interval. A negative lead is a loss.",
    decimals=3,
    name="pattern-worst-cases",
)

# %% tags=["remove-input"]
with study.optional():
    overall = study.beside("pattern_overall").query("not own and predictor == 'forest'").sort_values("lead")
    study.require(len(overall), "There are no reference results.")
    real = strongest[~strongest["own"]]
    who = {"StudentLife": "students", "Taxis": "taxis", "Hangzhou": "phone users in Hangzhou"}
    least, most = (
        f"{statistics.quoted(100 * row.filter(like='lead'), 'lead', '.1f')} points for {row['people']:,} "
        + who.get(row["data_set"], f"people on {row['data_set']}")
        for _, row in overall.iloc[[0, -1]].iterrows()
    )
    study.answer(
        "A predictor can show its reasons and still be accurate, though it gains little on simple rules that keep "
        f"learning. It guesses right more often than an earlier study's best predictor, by {least} and up to {most}. "
        f"Against the best simple rule, it is clearly ahead in {(real['lead_low'] > 0).sum()} of {len(real)} tests (each "
        f"data set's moves, and its hours), and clearly behind in {(real['lead_high'] < 0).sum()}."
    )
    study.say(
        "The answer above quotes the lead over the paper's best predictor, the forest, as a mean over all of a data set's "
        f"configurations: from {least} to {most}. The first figure shows only the smallest places. "
        f"Over each data set's strongest baseline, the median lead on real data is {100 * real['lead'].median():+.1f} points."
    )

# %% [markdown]
# ## Where the accuracy comes from
#
# Three variants each take something away from `pattern`: the times, the evidence of recent visits, or the correction
# {eq}`pattern-update`. The paper's predictors use neither of the first two, so those show how much of any lead is more
# information rather than better use of it.

# %% tags=["hide-input"]
ablations = leads[leads["other"].isin(variants)]
caption = "The accuracy that pattern loses without each thing. Left of the line, it does better without."
show_leads(ablations, "other", "Accuracy lost", caption, "pattern-ablation")

# %% [markdown]
# ## Take-aways
#
# - Splitting "whether" from "where" lets one model face time bins, where staying is nearly everything, and next places,
#   where it never happens.
# - Judge a predictor against rivals that know what it knows. A chain that goes on counting costs a few lines, and is
#   the one to beat.
# - The terms explain the prediction, not the person. The kinds of evidence overlap, so a small or negative weight may only
#   mean that another kind has said the same thing.
