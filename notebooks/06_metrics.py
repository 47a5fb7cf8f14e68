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
# # How much of the future repeats the past?
#
# A predictor learns from the start of a person's sequence of places, the *training* part, and is scored on the rest,
# the *test*. It can only repeat what it has been taught. So {cite:t}`smolak2022` measure how much of the test can be
# found in the training part, with tools from biologists who compare genes. Their five metrics differ in what counts as
# found.
#
# ## Four ways to match
#
# Each metric finds a count $k$ of matched symbols. A predictor learns steps, and $k$ symbols hold $k - 1$ of them, so
# for a test of $m$ symbols the metric runs from 0 to 1 as
#
# $$
# \frac{\max(k - 1,\, 0)}{m - 1} .
# $$ (repeatability)
#
# | Metric | $k$ | What it forgives |
# |---|---|---|
# | dense repeatability, {term}`DR <DR, SR, ESR>` | the longest unbroken match | nothing |
# | equally sparse repeatability, {term}`ESR` | the most matches at any one shift | other places, if the timing holds |
# | sparse repeatability, SR | the most matches in order | anything, if the order holds |
# | global alignment, {term}`GA <GA, IGA>` | the score of the best alignment | anything, at a price |
#
# Here is the paper's own made-up example, with a letter for each place.

# %% tags=["example"]
import nextplace as nxp
from nextplace import plot

plot.use_style()
train, test = "ABCDABCCD", "ABADABAD"
for metric, value in nxp.repeatability(train, test)._asdict().items():
    print(f"{metric.upper():4}{value:.2f}")
matrices = plot.score_matrices(train, test)

# %% tags=["hide-input"]
from nextplace import experiments, statistics

study = nxp.open_study()
study.figure(
    matrices,
    "The paper's Figure 4, with GA added. In the first three panels a cell holds the most matches in order so far, "
    "and in the last the alignment's score. Rings are matches, and squares are mismatches that GA pays for.",
    "Four score matrices with a path through each: a short diagonal, a staircase, a broken diagonal and an alignment.",
    simulated=False,
    name="smolak-figure-4",
)

# %% [markdown]
# DR ≤ ESR ≤ SR always, since an unbroken match lies at one shift, and the matches at one shift are in order.
# Let a made-up person repeat their past with one change, and each metric forgives what the table says.

# %% tags=["example"]
past = "ABCDEFGHI"
changes = {
    "the same again": "ABCDEFGHI",
    "one place swapped": "ABCDXFGHI",
    "one place added": "ABCDXEFGH",
}
for change, future in changes.items():
    found = nxp.repeatability(past, future)
    print(f"{change:18} DR {found.dr:.2f}  ESR {found.esr:.2f}  SR {found.sr:.2f}")

# %% [markdown]
# An alignment gains 1 for a match and loses 1 for a mismatch. It may skip a stretch of either sequence, which costs 1
# however long the stretch is, and nothing at either end. The best score for the first $i$ test symbols and the first
# $j$ training symbols is
#
# $$
# \begin{aligned}
# H_{ij} = \max\bigl(\, & H_{i-1,\,j-1} \pm 1, \\
# & \max\nolimits_{l<j} H_{il} - 1, \\
# & \max\nolimits_{l<i} H_{lj} - 1 \,\bigr),
# \end{aligned}
# $$ (alignment)
#
# starting from $H_{i0} = H_{0j} = 0$. Then $k$ is the largest score in the last row or the last column.
#
# ## Aligning what is left over
#
# All four keep the order of the sequences, so a Tuesday that is lived before Monday goes unmatched, though a predictor
# would know both. Iterative global alignment, {term}`IGA`, takes each run of two or more test symbols that the
# alignment skipped, aligns it with the whole training sequence, and so on. With a score of $k_r$ in round $r$,
#
# $$
# \text{IGA} = \frac{\sum_r \max(k_r - 1,\, 0)}{m - 1} .
# $$ (iterative-alignment)
#
# A round that adds nothing ends its branch. The first round is GA's, so GA ≤ IGA ≤ 1.

# %% tags=["example"]
train, test = "HWWCWHGGHSPPSH", "SPPSGGHHWWAWH"
found = nxp.repeatability(train, test)
print(f"GA {found.ga:.2f}, IGA {found.iga:.2f}")
rounds = plot.alignment_rounds(train, test)

# %% tags=["hide-input"]
study.figure(
    rounds,
    "The rounds of IGA on three made-up outings that recur in another order.",
    "A panel for each round, with lines from a stretch of the test sequence to the training symbols that it matches.",
    simulated=False,
    name="rounds-of-iga",
)

# %% [markdown]
# ## What chance alone finds
#
# `similarity` splits each person's sequence as the [predictors](05_predictions.ipynb) do, and gives every metric. These
# simulated sequences are random, with no pattern at all.

# %% tags=["example"]
names = ["dr", "esr", "sr", "ga", "iga"]
noise = nxp.generate("random", 50, seed=0).sequences
print(nxp.similarity(noise, names).mean().round(2).to_string())

# %% [markdown]
# The training part is about four times as long as the test, and the more freely a metric may pick from it, the more it
# finds by chance. So the metrics are not on one scale, and none is an accuracy. To see what a person's routine adds,
# compare their hours with the same hours shuffled. These people are simulated.

# %% tags=["example"]
stays = nxp.simulate_people(10, days=28, seed=0).stays
hours = nxp.bin_sequences(stays, "1h")
places = hours.groupby("user", observed=True)["place"]
shuffled = hours.assign(place=places.sample(frac=1, random_state=0).array)
for order, seqs in {"as lived": hours, "shuffled": shuffled}.items():
    mean = nxp.similarity(seqs, names).mean()
    print(f"{order}: DR {mean['dr']:.2f}  ESR {mean['esr']:.2f}  SR {mean['sr']:.2f}")

# %% [markdown]
# SR barely notices the shuffle.
#
# `similarity` also gives the paper's simpler rivals, which ignore the split. If a sequence has $n$ symbols, $N$ places,
# and $r$ symbols that repeat the one before, its {term}`stationarity` is $r / n$ and its {term}`regularity` is $n / N$.
# NStationarity, $r / (n - 1)$, is the accuracy of guessing that the person stays put.

# %% tags=["example"]
rivals = nxp.similarity(hours, ["stationarity", "regularity"])
print(rivals.mean().round(2).to_string())

# %% [markdown]
# ## Real people
#
# `measure_all` applies `similarity` to every sequence of the study.

# %%
sources = {name: study.sequence_groups(name) for name in ("mobility", "synthetic")}
metrics = experiments.measure_all(nxp.similarity, **sources)

# %% tags=["hide-input"]
study.save("metrics", metrics, csv=True)
bootstrap = {"resamples": study.settings.resamples, "seed": study.settings.seed}
with study.optional():
    people = metrics.query("source == 'mobility'").dropna(subset="iga")
    study.require(len(people), "No sequence has the 30 symbols that a split needs.")
    means = statistics.interval_table(people, "configuration", [*names, "stationarity", "regularity"], **bootstrap)
    study.summary("metrics", means.assign(people=people.groupby("configuration").size()))
    study.per_person("metrics", people[["configuration", *names]])

each = study.beside("metrics", per_person=True).rename(columns={name: name.upper() for name in names})
each = each.melt(["kind", "label"], [name.upper() for name in names], "metric")
options = {"share": "x", "value": "value", "label": "label", "hue": "metric"}
every = study.beside("metrics", every_configuration=True).drop(columns=["kind", "label", "own"])
study.figure(
    plot.facets(plot.spread, each, "kind", "Share of the test that repeats", **options),
    "The five metrics, for the sequence of places visited and for the place in each hour. Dots are medians; bars span "
    "the middle half of people, and lines nine in ten. The table has the means of every configuration.",
    "For each data set, the spread of each metric: DR is lowest and SR highest.",
    table=every.rename(columns={"data_set": "data set"}).set_index(["data set", "configuration", "people"]),
    name="repeatability-of-people",
)

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("metrics").query("not own").dropna(subset="esr")
    study.require(len(real), "There are no results on public data.")
    moves = real.query("kind == 'next place'").sort_values("esr")
    least, most = moves.iloc[0], moves.iloc[-1]
    study.answer(
        "People repeat their past in scattered pieces, and seldom in one long run. Of the places that they go on to "
        f"visit, {statistics.quoted(most, 'esr', '.0%')} in {most['data_set']} ({most['people']:,.0f} people) and "
        f"{statistics.quoted(least, 'esr', '.0%')} in {least['data_set']} ({least['people']:,.0f} people) match the past "
        "when the two are slid into their best position. Even in the first, the longest unbroken match covers only "
        f"{statistics.quoted(most, 'dr', '.0%')}."
    )
    study.say(
        f"For real people's next places, the mean ESR runs from {least['esr']:.0%} in {least['data_set']} to "
        f"{most['esr']:.0%} in {most['data_set']}. SR, which allows any spacing, is {moves['sr'].min():.0%} to "
        f"{moves['sr'].max():.0%}, part of it by chance. DR, one unbroken run, is {moves['dr'].min():.0%} to {moves['dr'].max():.0%}."
    )

# %% [markdown]
# A metric can only explain who is hard to predict if it differs between people, so look at the spread.
# [The next chapter](07_regression.ipynb) asks how much each explains.
#
# ## Where we depart from the paper
#
# - **Symbols are scored, and then one is subtracted.** The paper speaks of scoring matched transitions, while its
#   authors' library, HuMobi, aligns symbols. We align symbols too. Unlike that library we subtract 1 in GA and in each
#   round of IGA, as {eq}`repeatability` does for the others, so that no metric can exceed 1.
# - **Ties are settled by a rule.** Several alignments often share the best score. They leave different symbols over,
#   and so give different values of IGA. Ours ends at the best cell that uses the most test symbols, and then the most
#   training symbols. Tracing back, it prefers to pair two symbols, then the shortest skip of training symbols, then the
#   shortest skip of test symbols.
# - **A {term}`next-place sequence` has a stationarity of 0**, since no place follows itself. The paper gives it as 1.
