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
# # Entropy and the limit of predictability
#
# How well could the best conceivable algorithm guess where someone goes next? {cite:t}`song2010` answer without
# building one. They measure how much each visit surprises, and turn that into a limit on accuracy. This chapter
# computes that limit, and the sharper ones that came after it.
#
# ## How surprising is a sequence?
#
# {term}`Entropy <entropy>` is surprise, in bits: $S$ bits is like a fair choice among $2^S$ places. The more we know of
# a person, the lower it is. Knowing only that they visit $N$ places, or also each place's share $p_k$ of the visits,
#
# $$
# S^{\text{rand}} = \log_2 N, \qquad S^{\text{unc}} = -\sum_{k=1}^{N} p_k \log_2 p_k .
# $$ (simple-entropies)
#
# The *real* entropy also knows the order of the visits. It is estimated from how much the sequence repeats itself. For
# $n$ symbols the {term}`Lempel-Ziv estimate <Lempel-Ziv entropy>` {cite:p}`kontoyiannis1998` is
#
# $$
# S = \frac{n \log_2 n}{\sum_{j=1}^{n} \Lambda_j} ,
# $$ (lempel-ziv)
#
# where $\Lambda_j$ is the length of the shortest stretch that starts at position $j$ and has not occurred before. Here
# is a made-up sequence, with a letter for each place.

# %% tags=["example"]
import numpy as np
import pandas as pd

import nextplace as nxp

print("Λ:", nxp.match_lengths("ABCDABCCD"))
print(f"S: {nxp.lz_entropy('ABCDABCCD'):.2f} bits")

# %% tags=["hide-input"]
from nextplace import experiments, plot, statistics

study = nxp.open_study()
bootstrap = {"resamples": study.settings.resamples, "seed": study.settings.seed}
study.figure(
    plot.match_diagram("ABCDABCCD"),
    "The match at each position of the made-up sequence. A creature of habit has long matches, and so a low entropy.",
    "A row for each position of the sequence, marking its longest match and the earlier stretch that it repeats.",
    simulated=False,
    name="lempel-ziv-matches",
)

# %% [markdown]
# Two details decide whether implementations agree. The earlier occurrence must lie *wholly* before $j$, or a night at
# home would match itself. And where the whole remainder has occurred before, $\Lambda_j$ is its length plus one.
#
# Only the real entropy tells these two made-up people apart. They visit the same four places equally often, one in a
# fixed round and the other in any order.

# %% tags=["example"]
rng = np.random.default_rng(1)
fixed = list("ABCD" * 100)
for order, visited in {"fixed": fixed, "any": rng.permutation(fixed)}.items():
    person = pd.DataFrame({"user": "ann", "place": visited})
    bits = nxp.predictability(person).loc["ann"]
    print(f"{order} order: S unc {bits['s_unc']:.2f}, S {bits['s_real']:.2f}")

# %% [markdown]
# ## From entropy to a limit
#
# If a predictor is right with probability $\Pi$, two things are uncertain: whether it was right, and if not, which of
# the other $N - 1$ places it should have named. Fano's inequality says that the entropy is at most the sum of those:
#
# $$
# S \le -\Pi \log_2 \Pi - (1 - \Pi) \log_2 \frac{1 - \Pi}{N - 1} .
# $$ (fano-equation)
#
# The largest $\Pi$ that satisfies it is the {term}`Fano limit`, $\Pi^{\max}$. An estimate above $\log_2 N$ gets $1/N$.

# %% tags=["example"]
for n_places in (2, 8, 64):
    print(f"0.8 bits among {n_places} places: {nxp.fano(0.8, n_places):.0%}")

# %% [markdown]
# At the same entropy, more places mean a *higher* limit. The bound supposes that misses are spread evenly over all the
# other places, so that a few misses account for much entropy. Where they go to one or two places, it is loose.
#
# ## Sharper limits
#
# `refined_limits` gives three later ideas.
#
# - **Only some places can come next.** {cite:t}`smith2014` replace $N$ with the most places that ever follow any one
#   place. That is the {term}`refined limit`. We cap it at $\Pi^{\max}$, or a walk through ever new places, each with one
#   successor, would be certain. Where most places are seen once, few of their successors are, and it is
#   [too low](14_ceiling.ipynb).
# - **A {term}`first visit` cannot be guessed from one's own past.** {cite:t}`teixeira2021routine` delete them, and
#   measure the {term}`routine` that is left.
# - **The clock is a clue.** {cite:t}`teixeira2021context` take the entropy of the place $X$ given a context $C$, such as
#   the hour of the day or of the week: $H(X, C) - H(C)$.
#
# Here they are for the moves of ten simulated people.

# %% tags=["example"]
stays = nxp.simulate_people(10, days=28, seed=0).stays
mean = nxp.refined_limits(nxp.place_sequences(stays)).mean()
print(f"Fano limit: {mean['pi_max']:.0%} among {mean['n_places']:.0f} places")
print(f"Refined: {mean['pi_refined']:.0%} among {mean['n_successors']:.0f} successors")
print(f"First visits: {mean['first_visits']:.0%} of all visits")
print(f"Routine, without them: {mean['pi_routine']:.0%}")
print(f"Given the hour of the day: {mean['pi_day']:.0%}")
print(f"Given the hour of the week: {mean['pi_week']:.0%}")

# %% [markdown]
# The clock limits are lower since they use the hour *in place of* the order of the visits. The routine's can be lower too,
# since it has fewer places.
#
# The clock has a trap. Here is a made-up person who picks among eight places at random for nine days, so that nobody
# could be right more than one time in eight.

# %% tags=["example"]
hours = pd.date_range("2024-01-01", periods=9 * 24, freq="h")
places = np.random.default_rng(0).integers(8, size=len(hours))
drifter = pd.DataFrame({"user": "ann", "time": hours, "place": places})
for held_out in (False, True):
    limit = nxp.refined_limits(drifter, held_out).at["ann", "pi_week"]
    print(f"given the hour of the week, {held_out=}: {limit:.0%}")

# %% [markdown]
# Most of the week's 168 hours were seen once, and an hour seen once has no entropy. So by default each symbol is given
# its probability from *other days*:
#
# $$
# p(x \mid c) = \frac{n_{c,x} + \alpha\, p_0(x)}{n_c + \alpha},
# $$ (held-out-context)
#
# where $n_{c,x}$ counts the other days' symbols at place $x$ in hour $c$, and $\alpha$ says how far a rare hour leans on
# the overall shares $p_0$. The entropy is the mean of $-\log_2 p$. The published figure errs high, and this one, which
# pays for learning, errs low where the clock matters.
#
# ```{dropdown} The details
# For the hour of the day $p_0$ is the place's share, and for the hour of the week it is the result for the day. Each
# person's $\alpha$ is the best of twelve, one of them infinite. To use the last place too, the same formula is applied
# three more times, each result being the next $p_0$: $c$ is the last place, then that with the hour of the day, then
# with the hour of the week. These counts take every symbol but the one being scored.
# ```
#
# ## The limits of a study
#
# {term}`Gaps <gap>` are closed here, so that each limit describes the very sequence that the
# [predictors](05_predictions.ipynb) see. The limit of the *complete* sequence is [another problem](09_gaps.ipynb); in
# `results/limits.csv` that is `pi_max`, and the one shown here is `pi_max_closed`. A sequence of under 30 symbols has
# neither, since one check-in would be “100% predictable”.

# %%
sources = {name: study.sequence_groups(name) for name in ("mobility", "synthetic")}
limits = experiments.measure_all(nxp.predictability, **sources)
refined = experiments.measure_all(nxp.refined_limits, **sources)

# %% tags=["hide-input"]
in_sample = experiments.measure_all(lambda seqs: nxp.refined_limits(seqs, held_out=False), **sources)
limits, refined, in_sample = (t.set_index(["source", "configuration", "user"]) for t in (limits, refined, in_sample))
limits = limits.assign(s_real_closed=refined["s_real"], pi_max_closed=refined["pi_max"])
refined["pi_week_in_sample"] = in_sample["pi_week"]
study.save("limits", limits.reset_index(), csv=True)
study.save("refined_limits", refined.reset_index(), csv=True)

people = refined.join(limits[["s_rand", "s_unc", "pi_rand", "pi_unc"]]).dropna(subset="pi_max").reset_index()
mobility = people[people["source"] == "mobility"]

with study.optional():
    study.require(len(mobility), "No mobility sequence has the 30 symbols that a limit needs.")
    n_people = mobility.groupby("configuration").size()
    names = {"s_rand": "S rand", "s_unc": "S unc", "s_real": "S", "pi_rand": "Π rand", "pi_unc": "Π unc"}
    names |= {"pi_max": "Π max"}
    means = statistics.interval_table(mobility.rename(columns=names), "configuration", [*names.values()], **bootstrap)
    study.summary("entropies", means.assign(people=n_people))
    measures = [*refined.filter(regex="^(pi_|n_|first|new)")]
    means = statistics.interval_table(mobility, "configuration", ["pi_unc", *measures], **bootstrap)
    study.summary("refined_limits", means.assign(people=n_people))


def dots(table, series, xlabel, caption, name):
    """A line for each data set and a colour for each of the `series`, with the numbers folded beneath."""
    long = statistics.stack_measures(table, series).dropna(subset="value")
    study.require(len(long), "These sequences have no times.")
    study.figure(
        plot.facets(plot.intervals, long, "kind", xlabel, share="x", value="value", label="label", hue="measure"),
        f"{caption} Means over people, with 95% intervals.",
        f"For each data set and kind of sequence, dots with intervals. {xlabel}.",
        table=long.filter(regex="^(data_set|configuration|measure|value)"),
        name=name,
    )


# %% [markdown]
# A {term}`next-place sequence` asks where the next move leads. A {term}`time-bin sequence` asks where a person is in the
# next hour, in which they mostly stay put; {cite:t}`ikanovic2017` found limits of 71% and over 90% for the two. Our ten
# simulated people differ in the same way:

# %% tags=["example"]
cuts = {
    "next place": nxp.place_sequences(stays),
    "next hour": nxp.bin_sequences(stays, "1h"),
}
for cut, seqs in cuts.items():
    mean = nxp.refined_limits(seqs).mean()
    limit, new = mean["pi_max"], mean["first_visits"]
    print(f"{cut}: limit {limit:.0%}; first visits {new:.0%} of symbols")

# %% tags=["hide-input"]
with study.optional():
    both = study.beside("refined_limits")
    series = {"pi_unc": "shares alone", "pi_max": "Fano limit", "pi_refined": "refined", "pi_routine": "routine"}
    dots(both, series, "Limit of predictability", "The limits that use no clock.", "limits-without-a-clock")
    novelty = {"first_visits": "of all symbols", "new_moves": "of changes of place"}
    dots(both, novelty, "Share that are first visits", "How often people go somewhere new.", "first-visits")
    series = {"pi_day": "hour of the day", "pi_week": "hour of the week", "pi_week_and_last": "and the last place"}
    series |= {"pi_week_in_sample": "hour of the week, not held out"}
    caption = "The limits for a predictor that knows when the visit or hour begins."
    dots(both, series, "Limit of predictability", caption, "limits-given-the-clock")

# %% tags=["remove-input"]
if n_short := len(refined.query("source == 'mobility'")) - len(mobility):
    study.say(f"This study's sequences that are too short for a limit: {n_short:,} of {n_short + len(mobility):,}.")
several = mobility[mobility["n_places"] > 1]
if n_disordered := (several["s_real"] > several["s_unc"]).sum():
    study.say(
        f"Knowing more cannot raise a true entropy, yet the estimate S exceeds S unc for {n_disordered:,} of this "
        f"study's {len(several):,} sequences with two places or more. Their limits say more about the estimator than "
        "about the person."
    )
with study.optional():
    real = study.beside("refined_limits").query("not own").reset_index()
    study.require(real["kind"].nunique() == 2, "The results on the real data sets are missing.")
    moves, bins = (rows.sort_values("pi_max") for _, rows in real.groupby("kind"))

    def limit_of(row):
        return f"{statistics.quoted(row, 'pi_max', '.0%')} in {row['data_set']} ({row['people']:,.0f} people)"

    study.answer(
        "No one limit holds for everybody: it depends on the data, and on whether hours or moves are guessed. For the "
        f"next hour's place, the estimated limit on right guesses runs from {limit_of(bins.iloc[0])} "
        f"to {limit_of(bins.iloc[-1])}. For the next move, it runs from {limit_of(moves.iloc[0])} to "
        f"{limit_of(moves.iloc[-1])}."
    )
    cut = 100 * (real["pi_max"] - real["pi_refined"])
    study.say(
        f"On the public data, counting only the places that can come next lowers the limit by {cut.min():.0f} to "
        f"{cut.max():.0f} points, and {real['new_moves'].min():.0%} to {real['new_moves'].max():.0%} of moves lead somewhere new."
    )

# %% [markdown]
# ## Where the answer is known
#
# The [synthetic sequences](03_sequences.ipynb) have a known best accuracy, against which their limits can be checked.

# %% tags=["example"]
for family in ("random", "markovian"):
    drawn, known = nxp.generate(family, n_sequences=20, seed=0)
    limit = nxp.predictability(drawn)["pi_max"].mean()
    best = known["best_accuracy"].mean()
    print(f"{family}: limit {limit:.0%}, best possible accuracy {best:.0%}")

# %% tags=["hide-input"]
truth = study.load("synthetic_truth")[["configuration", "user", "best_accuracy"]]
synthetic = people[people["source"] == "synthetic"].merge(truth)
excess = synthetic["pi_max"] - synthetic["best_accuracy"]
checks = {"best accuracy": synthetic["best_accuracy"], "limit": synthetic["pi_max"]}
checks |= {"absolute error": excess.abs(), "share below the best": excess < -1e-9}
errors = statistics.interval_table(synthetic.assign(**checks), "configuration", list(checks), **bootstrap)
study.summary("limit_against_truth", errors)
axes = {"xlabel": "Best possible accuracy", "ylabel": "Fano limit", "x": "best_accuracy", "y": "pi_max"}
study.figure(
    plot.facets(plot.scatter, synthetic, "configuration", diagonal=True, **axes),
    "The limit of each synthetic sequence against the best accuracy that its generator allows. A true upper bound "
    "would never lie below the dashed line, and a tight one would lie on it.",
    "A scatter plot for each family of the Fano limit against the best possible accuracy, with the diagonal.",
    simulated=True,
    table=errors.rename_axis("family"),
    name="limit-against-truth",
)

# %% tags=["remove-input"]
loosest, broken = errors["absolute error"].idxmax(), errors["share below the best"].idxmax()
n_drawn = (synthetic["configuration"] == broken).sum()
study.say(
    f"The limit is furthest from the truth for the “{loosest}” family, by "
    f"{statistics.quoted(100 * errors.loc[loosest], 'absolute error', '.0f')} points on average. It lies below an accuracy that can be "
    f"reached for {errors.at[broken, 'share below the best'] * n_drawn:.0f} of the {n_drawn} “{broken}” sequences."
)

# %% [markdown]
# Fano's inequality is a theorem about the true entropy, so a limit that is too low is the estimate's fault: equation
# {eq}`lempel-ziv` converges slowly, and a few hundred symbols leave it biased either way.
# [A later chapter](14_ceiling.ipynb) estimates the best accuracy directly, and sets every limit against real predictors.
#
# A limit belongs to a sequence, not to a person. Quote it with its kind of sequence and its resolution.
