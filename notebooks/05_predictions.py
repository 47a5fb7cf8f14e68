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
# # Predicting the next place
#
# The [previous chapter](04_entropy.ipynb) gave every sequence a {term}`limit <Fano limit>` that no predictor should
# exceed. This one trains the predictors of {cite:t}`smolak2022`, and some newer ones. How well do they do? Do they
# respect the limit? And what do they get right: where people go, or only that they have not gone anywhere yet?
#
# ## The task
#
# A predictor learns from the start of a person's sequence, and then guesses each of the remaining $T$ places, the
# *targets*, one step ahead from the true past. Its {term}`accuracy` is the share that it gets right:
#
# $$
# \text{accuracy} = \frac{1}{T} \sum_{t \in \text{test}} \mathbf{1}\left[\hat x_t = x_t\right] .
# $$ (accuracy)
#
# Here is a made-up routine, with a letter for each place: home, work, the gym and a café.

# %% tags=["example"]
import pandas as pd

import nextplace as nxp

routine = pd.DataFrame({"user": "ann", "place": list("HHHHWWWGHHHHWWWC" * 5)})
print(nxp.accuracy(routine, ["toploc", "stay", "markov1", "markov4"]).round(2))

# %% [markdown]
# **toploc** always names the commonest place of the training sequence {cite:p}`cuttone2018`. **stay** repeats the last
# place. The paper lacks this second baseline, yet where people mostly sit still it is the one to beat.
#
# A **Markov chain** of order $k$, from `markov1` to `markov6`, names the place that most often followed the last $k$
# places in training. If it has never met those, it drops the oldest and tries again; shorter contexts also settle ties.
# Four places of memory reveal when Ann will leave, but not whether today is a day for the gym.
#
# A predictor of your own only has to say how it answers. It is shown the past one symbol at a time, so it cannot see the
# future by mistake. The [recipes](../book/recipes.md) have a fuller example.


# %% tags=["example"]
class TwoDaysAgo(nxp.Predictor):
    def predict(self, past):
        return past.places[-16]


print(nxp.accuracy(routine, [TwoDaysAgo()]))

# %% [markdown]
# A target is one of three things: a *stay* at the present place, a *return* to one seen before, or somewhere *new*. A
# single accuracy blends them. Here is the accuracy on each kind, for the hours of ten simulated people:

# %% tags=["example"]
fixes = nxp.simulate_people(10, days=28).traces
stays = nxp.stay_regions(nxp.stay_points(fixes))
hours = nxp.bin_sequences(stays, "1h")
chain = nxp.accuracy_details(hours, "markov1")["markov1"]
print(chain[["accuracy", "stay", "return", "new"]].mean().round(2).to_string())

# %% [markdown]
# ## The paper's protocol
#
# {term}`Gaps <gap>` are closed, and a window of ten symbols slides along what is left. The first 80% of the windows
# train a predictor, which is then frozen. No target is left out, so a first visit is a miss for each of the paper's
# predictors. A sequence of under 30 symbols gets no score.

# %% tags=["example"]
n_training = len(nxp.training_rows(routine))
n_targets = len(routine) - n_training
print(f"Ann's {len(routine)} symbols: {n_training} to learn from, {n_targets} targets")

# %% tags=["hide-input"]
from nextplace import experiments, plot, statistics

study = nxp.open_study()
settings = study.settings
bootstrap = {"resamples": settings.resamples, "seed": settings.seed}
budget = nxp.budget(settings.preset, settings.forest_trees, settings.gru_units)
study.figure(
    plot.window_diagram("HHWWCWHHGHHWWCWHHHWWWGHHWWCWHH"),
    "A made-up sequence of 30 symbols gives 20 windows: 16 to train on and 4 to test. The paper's Figure 2.",
    "A row of letters, and under it windows of ten letters and a target, each shifted one step to the right.",
    simulated=False,
    name="smolak-figure-2",
)

# %% [markdown]
# The paper has two more predictors. The **forest** grows decision trees on resampled training windows, with the ten
# place numbers as features, and lets them vote. The **GRU** (gated recurrent unit) is a neural network of the kind used
# for text. It stops training after two passes in which its accuracy on a held-back part of the training windows fails
# to improve, and keeps its best weights. Given Ann's routine, the forest's ten places of memory are enough:

# %% tags=["example"]
print(nxp.accuracy(routine, ["markov4", "forest"]).round(2))

# %% tags=["remove-input"]
study.figure(
    plot.network_diagram(budget.gru_sizes),
    "The network's layers, and the shape of what each hands on for one window. The paper's Figure 3.",
    "Five boxes joined by arrows: window, embedding, GRU, dropout and a dense softmax layer.",
    simulated=False,
    name="smolak-figure-3",
)
titles = {"forest": "The forest", "gru": "The GRU"}
if sizes := [f"{titles[n]} has {words}." for n, words in budget.describe().items() if n in settings.predictors]:
    study.say(" ".join([f"This run uses the {settings.preset} preset.", *sizes]))

# %% [markdown]
# The public data sets were scored with the `quick` preset, which fixes one small size for each in advance. The `paper`
# preset chooses among 500 to 2,000 trees, and among 25 networks with layers of 128 to 2,048 units, by five folds of the
# training windows. Each network trains on from one fold to the next, which flatters its validation but never touches
# the test.
#
# **Does the paper's ranking return at its own budgets?** It had the forest first, the GRU close behind and the chains
# last. `make reference-paper` runs its search on StudentLife: the forest for everybody, and the GRU for as many
# students, in a random order, as an hour allows.

# %% tags=["remove-input"]
searched, networks = (pd.read_csv(study.reference / f"paper_budgets/{name}.csv") for name in ("forest", "gru"))
searched, networks = searched.set_index(["predictor", "configuration"]), networks.set_index("predictor")
chain, drawn, quick = (searched.loc[name] for name in ("markov1", "markov1_drawn", "forest, quick"))
study.say(
    f"For up to {quick['people'].max()} students, the search makes the forest at most "
    f"{100 * quick['lead'].max():.1f} points better than the quick one. It then beats a first-order chain that draws its "
    f"answer at random, as the paper's did, in {(drawn['lead'] > 0).sum()} of the {len(chain)} configurations. It beats "
    f"one that names the likeliest place in {(chain['lead'] > 0).sum() or 'none'}."
)
names = {"forest": "forest", "gru_drawn": "GRU, drawing", "markov1_drawn": "chain, drawing", "gru": "GRU"}
names |= {"markov1": "chain", "gru, quick": "quick GRU"}
mean, first = networks["accuracy"], networks.iloc[0]
study.say(
    f"The GRU's search took {first['processor_s_a_person'] / 60:.0f} minutes of one core for each student's next places; "
    f"hours are several times as long. Where both draw, the GRU scores {mean['gru_drawn']:.0%} and the chain "
    f"{mean['markov1_drawn']:.0%}, against the forest's {mean['forest']:.0%}. Where neither does, they score "
    f"{mean['gru']:.0%} and {mean['markov1']:.0%}. So the forest comes first only under the paper's uneven rule, and under "
    f"it the GRU is not close behind. The quick GRU scores {mean['gru, quick']:.0%} without drawing."
)
shown = networks.loc[list(names)].rename(index=names).filter(regex="^(accuracy|lead)")
study.table(
    shown.rename(columns=lambda name: name.replace("lead", "the forest's lead")),
    f"The paper's budgets, on the next places of {first['people']} students at 33 m, with 95% intervals.",
    simulated=False,
    name="paper-budgets",
)

# %% [markdown]
# ## Scoring a study
#
# A frozen predictor never notices a change of habit. Newer chains go on learning during the test, and may also let old
# visits fade. This made-up person moves to another town just as the test begins.

# %% tags=["example"]
old_town, new_town = "HW" * 41, "AB" * 9
new_life = pd.DataFrame({"user": "ann", "place": list(old_town + new_town)})
chains = ["markov1", "markov1_learning", "markov1_decay"]
print(nxp.accuracy(new_life, chains).round(2))

# %% [markdown]
# The fading chain chose its settings on her unchanging past, so here it is the slower of the two to adapt.
#
# The setting `predictors` names those to compare, and you can add your own to the list below. Newer ones always meet
# the same mobility targets: those chains, [`pattern`](12_pattern.ipynb), which reads the clock, and
# [`ranker`](21_ranker.ipynb), which learns from other people's training rows, even those later than a target. They know
# more than the paper's do. The ranker is slow, so unless the setting names it, it takes only one {term}`configuration`
# of time bins. The chains that decay are tuned on everybody, or past five million rows on a random sample of that size,
# which alone they then score.
#
# Their scores here are not wholly blind. `pattern` was designed on half of StudentLife's people, and the ranker on
# parts of the same five data sets, which for Foursquare overlap these targets. Their own chapters keep design and test
# apart.

# %%
predictors = [*settings.predictors]
newer = ["markov1_learning", "markov2_learning", "markov1_decay", "markov2_decay"]
newer += ["pattern", "pattern_learning", "ranker"]

on_people = experiments.score_predictors(
    study.sequence_groups(),
    predictors,
    study.sample,
    newer,
    preset=budget,
    seed=settings.seed,
    cache=study.cache,
)

# %% tags=["hide-input"]
options = {"preset": budget, "seed": settings.seed, "cache": study.cache}
generated = experiments.score_predictors(study.sequences("synthetic"), predictors, study.sample, **options)
scores = {"synthetic": generated, "mobility": on_people}
limits = study.load("limits").assign(pi_max=lambda rows: rows["pi_max_closed"])
synthetic, mobility = (
    scored.details.merge(limits.loc[limits["source"] == source, ["configuration", "user", "pi_max"]], how="left")
    for source, scored in scores.items()
)
synthetic_means = experiments.mean_accuracy(synthetic, **bootstrap)
everyone = pd.concat({source: scored.accuracy for source, scored in scores.items()}, names=["source", None])
study.save("accuracy", everyone.reset_index("source").reset_index(drop=True), csv=True)
study.save("accuracy_details", scores["mobility"].details)
study.summary("accuracy_synthetic", synthetic_means)
names = scores["synthetic"].accuracy.columns.drop(["configuration", "user"]).tolist()
leader = "forest" if "forest" in names else names[-1]


def named(table):
    """Without the variants that draw their answer."""
    return table[~table["predictor"].str.endswith("_drawn") | table["predictor"].isin(names)]


def dots(table, value, xlabel, caption, name, hue="predictor"):
    """A line for each data set and a panel for each kind of sequence, with the numbers folded beneath."""
    study.require(len(table), "No data set has these scores.")
    study.figure(
        plot.facets(plot.intervals, table, "kind", xlabel, share="x", value=value, label="label", hue=hue),
        f"{caption} Bars are 95% intervals over people.",
        f"For each data set and kind of sequence, dots with intervals. {xlabel}.",
        table=table.filter(regex=f"^(data_set|configuration|{hue}|{value}(_low|_high)?)$"),
        name=name,
    )


with study.optional():
    study.require(len(mobility), "No mobility sequence has the 30 symbols that a score needs.")
    means = experiments.mean_accuracy(mobility, **bootstrap)
    study.summary("accuracy", means)
    for name, table in experiments.accuracy_breakdowns(mobility, **bootstrap).items():
        study.summary(name, table)
    own = mobility[mobility["predictor"] == leader]
    study.per_person("accuracy", own[["configuration", "accuracy", "pi_max"]].dropna().round(3))

# %% [markdown]
# ## How well do they do?
#
# A {term}`next-place sequence` asks where a person's next move leads. A {term}`time-bin sequence` asks where they are
# in the next hour, moved or not. For the ten simulated people, the two rank the simple predictors differently:

# %% tags=["example"]
moves = nxp.place_sequences(stays)
simple = ["toploc", "stay", "markov1"]
by_kind = {
    "next place": nxp.accuracy(moves, simple).mean(),
    "hours": nxp.accuracy(hours, simple).mean(),
}
print(pd.DataFrame(by_kind).round(2))

# %% [markdown]
# Here is the whole contest, for the study and for each public data set.

# %% tags=["hide-input"]
both = study.beside("accuracy")
main = list(dict.fromkeys(["stay", "markov1", leader, "gru", "pattern_learning", "ranker", "Fano limit"]))
shown = both[both["predictor"].isin(main) & ((both["predictor"] != "stay") | (both["accuracy"] > 0))]
shown = shown.assign(predictor=pd.Categorical(shown["predictor"], main))
dots(shown, "accuracy", "Mean accuracy", "Accuracy, and the Fano limit. The paper's Table 3.", "smolak-table-3")

# %% tags=["remove-input"]
with study.optional():
    every = named(study.beside("accuracy", every_configuration=True).query("not own and predictor != 'Fano limit'"))
    study.require(len(every), "There are no reference results.")
    paper = every[every["predictor"].str.fullmatch(r"toploc|stay|markov\d|forest|gru")]
    keys = ["data_set", "configuration"]
    old, new = (rows.loc[rows.groupby(keys)["accuracy"].idxmax(), "predictor"] for rows in (paper, every))
    study.say(
        f"The paper found the forest best, with the GRU close behind. Of the {len(old)} configurations of the public "
        f"data, those two win {old.isin(['forest', 'gru']).sum() or 'none'}. Staying put wins {old.eq('stay').sum()}, and "
        f"a Markov chain {old.str.startswith('markov').sum()}. Once the newer predictors join, the ranker wins "
        f"{new.eq('ranker').sum()}, pattern (frozen or learning) {new.str.startswith('pattern').sum()}, and the chains "
        f"that learn {new.str.fullmatch(r'markov._.+').sum()}."
    )
    real = named(both[~both["own"]])
    best = real[real["predictor"] != "Fano limit"].sort_values("accuracy").groupby(["kind", "data_set"]).tail(1)
    low, high = (row for _, row in best[best["kind"] == "next place"].iloc[[0, -1]].iterrows())
    still = best[best["kind"] == "time bins"].iloc[-1]
    stay = real.query("label == @still.label and kind == 'time bins' and predictor == 'stay'").iloc[0]
    study.answer(
        "Predictors do well mainly where people stay put, and far worse at saying where a move leads. The best one "
        f"names the next hour's place {statistics.quoted(still, 'accuracy', '.0%')} of the time in {still['data_set']} "
        f"({still['people']:,} people), but guessing “no move” scores {statistics.quoted(stay, 'accuracy', '.0%')}. Of moves, it gets from "
        f"{statistics.quoted(low, 'accuracy', '.0%')} in {low['data_set']} ({low['people']:,} people) to "
        f"{statistics.quoted(high, 'accuracy', '.0%')} in {high['data_set']} ({high['people']:,} people)."
    )

if len(mobility):
    study.figure(
        plot.heat_map(named(means), "accuracy", "predictor", "configuration", limits=(0, 1)),
        "This study's mean accuracy, for every predictor and configuration.",
        "A grid of accuracies, with a row for each predictor and a column for each configuration.",
        table=named(means).filter(regex="configuration|predictor|people|accuracy"),
        name="accuracy-by-configuration",
    )
    most, n_in_all = means["people"].max(), scores["mobility"].accuracy["user"].nunique()
    if most == settings.max_trained_people < n_in_all:
        study.say(
            f"These are a seeded random {most:,} of the study's {n_in_all:,} people, since some predictors are slow. "
            "The saved results hold everyone's quick scores."
        )
    if len(missing := mobility.loc[mobility["accuracy"].isna(), "predictor"].value_counts()):
        counts = "; ".join(f"{name}, {count:,}" for name, count in missing.items())
        study.say(f"Some sequences are too large for a predictor, or lack what it reads, and have no score: {counts}.")

# %% [markdown]
# ## Do they respect the limit?
#
# Not always, and that does not contradict Fano's inequality. A short test may be lucky. The end of a sequence may be
# easier than the whole, which the limit describes. And the entropy behind the limit is only an estimate, whose error the
# [chapter on the ceiling](14_ceiling.ipynb) measures.

# %% tags=["hide-input"]
labels = {"x": "pi_max", "y": "accuracy", "diagonal": True, "xlabel": "Fano limit", "ylabel": "Accuracy"}
with study.optional():
    study.figure(
        plot.facets(plot.scatter, study.beside("accuracy", per_person=True), "kind", hue="data_set", **labels),
        "The forest's accuracy against the Fano limit, a point for each person. Those above the line pass their limit."
        + ("" if leader == "forest" else f" For this study's own people the predictor is {leader}."),
        "For next places and for time bins, a cloud of points that lies mostly under the diagonal.",
        name="accuracy-against-limit",
    )
    caption = "The share of people whose accuracy is above their limit. The paper's Table 4."
    dots(shown[shown["predictor"] != "Fano limit"], "above", "Share above the limit", caption, "smolak-table-4")

# %% [markdown]
# The paper makes the same point on the [synthetic families](03_sequences.ipynb), whose rules are known. One of
# them follows a cycle with random interruptions, and a simple chain sometimes passes its limit:

# %% tags=["example"]
cycles = nxp.generate("markovian", n_sequences=50, seed=0).sequences
reached = nxp.accuracy(cycles, "markov1")["markov1"]
limit = nxp.predictability(cycles)["pi_max"]
print(f"mean accuracy {reached.mean():.0%}, mean limit {limit.mean():.0%}")
print(f"{(reached > limit).sum()} of {len(limit)} sequences pass their limit")

# %% tags=["hide-input"]
figure, axes = plot.panels(1, 2, height_in=1 + 0.25 * len(names), sharey=True)
families = named(synthetic_means)
for ax, value, title in zip(axes, ["accuracy", "above"], ["Mean accuracy", "Share above the limit"], strict=True):
    plot.heat_map(families, value, "predictor", "configuration", limits=(0, 1), ax=ax).set_title(title)
study.figure(
    figure,
    "Accuracy on synthetic sequences, and how often it passes the limit. The paper's Tables 1 and 2.",
    "Two grids, each with a row for each predictor and a column for each family.",
    simulated=True,
    table=families.drop(columns="people"),
    name="smolak-table-1",
    also="smolak-table-2",
)
study.figure(
    plot.facets(plot.scatter, synthetic[synthetic["predictor"] == leader], "configuration", share="", **labels),
    f"Accuracy of {leader} against the Fano limit, a point for each synthetic sequence. Each panel has its own scale. "
    "The paper's Figure 5.",
    "A scatter plot of accuracy against the limit for each family, with the diagonal dashed.",
    simulated=True,
    name="smolak-figure-5",
)

# %% [markdown]
# ## What do they get right?
#
# Stays are easy and new places nearly impossible, so accuracy follows their mix, which the preprocessing sets. Take the
# simulated people's targets apart:

# %% tags=["example"]
for kind, seqs in {"hours": hours, "next places": moves}.items():
    chain = nxp.accuracy_details(seqs, "markov1")["markov1"]
    n_stay, n_return, n_new = chain[["n_stay", "n_return", "n_new"]].sum()
    print(f"{kind}: {n_stay:.0f} stays, {n_return:.0f} returns, {n_new:.0f} new")

# %% tags=["hide-input"]
by_move = study.beside("accuracy_by_move").query("predictor == @leader")
parts = {}
for move in ("stay", "return"):
    parts[f"{move}, hit"] = by_move[f"hits_{move}"]
    parts[f"{move}, missed"] = by_move[f"share_{move}"] - by_move[f"hits_{move}"]
parts["new"] = by_move["share_new"]
bars = by_move.assign(**parts)
with study.optional():
    study.require(len(bars), "No data set has these scores.")
    study.figure(
        plot.facets(plot.stacked_bars, bars, "kind", "Share of targets", share="x", parts=list(parts), label="label"),
        f"All test targets, by kind and by whether {leader} got them right, averaged over people. The table gives its "
        "accuracy on the stays alone and on the returns alone.",
        "For each data set, a bar that is split into stays, returns and new places.",
        table=by_move.filter(regex="^(data_set|configuration|(stay|return)(_low|_high)?)$"),
        name="accuracy-by-move",
    )

# %% [markdown]
# ## Three things that change a score
#
# **Drawing the answer.** The paper's chains and network *draw* a place at random by its predicted probability $p_x$,
# while its forest names the likeliest. That is not an even contest. If the probabilities are right, drawing scores the
# left side and naming the right side of
#
# $$
# \sum_x p_x^2 \;\le\; \max_x p_x .
# $$ (drawn)
#
# This made-up person goes to one of two places, on odds of 60 to 40.

# %% tags=["example"]
import numpy as np

rng = np.random.default_rng(0)
places = rng.choice(["A", "B"], size=20_000, p=[0.6, 0.4])
coin = pd.DataFrame({"user": "ann", "place": places})
print(nxp.accuracy(coin, ["markov1_drawn", "markov1"]).round(2))

# %% [markdown]
# The formula gives 0.52 and 0.60. Every result above names the likeliest place. Here the same trained models draw
# instead.

# %% tags=["hide-input"]
with study.optional():
    losses = study.beside("drawing_loss").query("predictor in ['markov1', 'markov3', 'gru']")
    dots(losses, "lead", "Accuracy lost by drawing", "The cost of drawing a place at random.", "drawing-loss")

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("accuracy", every_configuration=True).query("not own")
    study.require(len(real), "There are no reference results.")
    table = real.pivot(index=["data_set", "configuration"], columns="predictor", values="accuracy")
    ahead = table[["markov1_drawn", "markov1"]].lt(table["forest"], axis="index").sum()
    study.say(
        f"The forest beats a first-order chain that draws in {ahead['markov1_drawn']} of the {len(table)} real "
        f"configurations. It beats the same chain naming the likeliest place in {ahead['markov1'] or 'none'}."
    )

# %% [markdown]
# **More than one guess.** Many uses can live with a short list, and count a target as found if it is among the first
# $k$ places.

# %% tags=["example"]
found = nxp.accuracy_details(moves, "markov1", top=(2, 3, 5))["markov1"].mean()
print(f"the first guess: {found['accuracy']:.0%}")
for k in (2, 3, 5):
    print(f"among the first {k}: {found[f'top{k}']:.0%}")

# %% tags=["hide-input"]
top = study.beside("accuracy_top_k").query("predictor == @leader")
top = statistics.stack_measures(top, {"accuracy": "1", "top2": "2", "top3": "3", "top5": "5"})
top = top.rename(columns=lambda name: name.replace("value", "found").replace("measure", "k"))
with study.optional():
    dots(top, "found", "Share found", f"The targets among the first 1, 2, 3 and 5 guesses of {leader}.", "top-k", "k")

# %% [markdown]
# **Closed gaps.** A target can come many hours after the last symbol that a predictor saw. Whoever wants to know about
# the very next bin should count only the *adjacent* targets, whose previous bin is known too. Hide most of
# the simulated people's hours, and staying put is right less often, since more time passes between symbols:

# %% tags=["example"]
sparse = nxp.hide_hours(hours[["user", "place"]], q=0.7, seed=0)
for record, seqs in {"as recorded": hours, "70% hidden": sparse}.items():
    right = nxp.accuracy(seqs, "stay")["stay"].mean()
    print(f"{record}: {right:.0%}")

# %% tags=["hide-input"]
with study.optional():
    next_bins = study.beside("accuracy_next_bin").query("predictor == @leader")
    next_bins = next_bins.set_index(next_bins["label"].rename("data set")).filter(regex="after_gap|accuracy|adjacent")
    study.table(
        next_bins.rename(columns=lambda name: name.replace("after_gap", "after a gap")),
        f"The share of targets that come after a gap, and the accuracy of {leader} on all targets and on adjacent ones.",
        name="accuracy-next-bin",
    )

# %% [markdown]
# ## Take-aways
#
# - Report `stay` beside any result on time bins. A high accuracy need not mean that a single journey was foreseen.
# - Compare predictors under one rule. A model that draws its answer loses by {eq}`drawn`, however good it is.
# - The Fano limit is an estimate for a whole sequence, and accuracy is a count on its last fifth. Nothing makes one
#   bound the other for a given person, which is why the [next chapter](06_metrics.ipynb) compares the test with the
#   training sequence.
