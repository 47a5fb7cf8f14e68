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
# # How much room is left?
#
# The {term}`Fano limit` is usually read as the best accuracy that a predictor could reach, so that the gap below it is
# room for better ones. But predictors sometimes pass it {cite:p}`smolak2022`, and it can be far too high. This chapter
# estimates the best accuracy directly, and sets it and every limit against the best predictor that we have.
#
# ## The ceiling
#
# The {term}`ceiling` is the long-run accuracy of a predictor that knows the process behind a sequence, sees the past
# symbols and the clock, and always names the likeliest:
#
# $$
# C = \mathbb{E}\Bigl[\max_x P(x_t = x \mid \text{past}, \text{clock})\Bigr] .
# $$ (ceiling)
#
# `ceiling` estimates it, with a 90% interval. On simulated sequences the truth is known: here, of pure noise and of a
# noisy cycle.

# %% tags=["example"]
import numpy as np
import pandas as pd

import nextplace as nxp

for family in ("random", "markovian"):
    sequences, truth = nxp.generate(family, n_sequences=10)
    limit = nxp.predictability(sequences)["pi_max"].mean()
    ceiling = nxp.ceiling(sequences)["estimate"].mean()
    best = truth["best_accuracy"].mean()
    print(f"{family}: truth {best:.2f}, ceiling {ceiling:.2f}, Fano limit {limit:.2f}")

# %% [markdown]
# It reads the clock if there is a column `time`. Like the predictors, it knows the hour of the
# {term}`time bin <time-bin sequence>` to be guessed, but for {term}`next places <next-place sequence>` only when the
# present visit began. These simulated people follow a timetable, with gaps in their records.

# %% tags=["example"]
sequences, truth = nxp.generate("timetable", n_sequences=10)
timeless = sequences.drop(columns="time")
print(f"truth: {truth['best_accuracy'].mean():.2f}")
print(f"with the clock: {nxp.ceiling(sequences)['estimate'].mean():.2f}")
print(f"without: {nxp.ceiling(timeless)['estimate'].mean():.2f}")

# %% [markdown]
# ## Limits against the best predictor
#
# The *room* is a limit less the accuracy that a predictor reaches. For the next places of ten simulated people:

# %% tags=["example"]
seqs = nxp.place_sequences(nxp.simulate_people(10, days=42, seed=0).stays)
reached = nxp.accuracy(seqs, ["pattern"])["pattern"]
under_limit = nxp.predictability(seqs)["pi_max"] - reached
under_ceiling = nxp.ceiling(seqs)["estimate"] - reached
print(f"accuracy: {reached.mean():.0%}")
print(f"room under the Fano limit: {100 * under_limit.mean():+.0f} points")
print(f"room under the ceiling: {100 * under_ceiling.mean():+.0f} points")

# %% [markdown]
# For each data set and kind of sequence we take the one [predictor](05_predictions.ipynb) with the best mean accuracy,
# and subtract each person's accuracy from their own [limits](04_entropy.ipynb). The limit of the {term}`routine` is set
# against the accuracy on returns alone. “Known places” is one less the share of {term}`first visits <first visit>`.
# People with one place are left out, and a large study's ceilings are those of a random 2,000 sequences. Of StudentLife
# only the odd-numbered students take part, and of a study with the setting `held_out` only those whom it names. So the
# best predictor can differ from that of the chapter on predictions.

# %% tags=["hide-input"]
from ruamel.yaml import YAML

from nextplace import experiments, plot, statistics

study = nxp.open_study()
settings = study.settings
bootstrap = {"resamples": settings.resamples, "seed": settings.seed}
names = {"pi_max": "Fano limit", "pi_refined": "refined", "pi_routine": "routine", "known": "known places"}
names |= {"pi_day": "hour of the day", "pi_week": "hour of the week", "pi_week_and_last": "hour and last place"}
names |= {"estimate": "ceiling", "high": "top of its interval"}

# %%
ceilings = None
with study.optional():
    scores = study.held_out(study.load("accuracy_details"))
    scored = scores[["configuration", "user"]].drop_duplicates()
    people = study.load("refined_limits").query("source == 'mobility' and n_places > 1")
    people = people.merge(scored)
    study.require(len(people), "A ceiling needs two places and 30 symbols.")
    sequences = study.sequence_groups()
    ceilings = experiments.sampled_ceilings(sequences, people, seed=settings.seed)
    study.save("ceilings", ceilings, csv=True)

# %% tags=["hide-input"]
if ceilings is not None:
    people = people.merge(ceilings, how="left").assign(known=lambda rows: 1 - rows["first_visits"])
    limits = people.set_index(["configuration", "user"])[list(names)].rename(columns=names)
    study.summary("room_left", experiments.room_left(limits, scores, **bootstrap))

with study.optional():
    both = study.beside("room_left").sort_values("kind", kind="stable")
    details = both["label"].str.partition("\n")[2].groupby(both["data_set"])
    both["legend"] = both["data_set"] + ": " + details.transform(lambda labels: " | ".join(labels.unique()))
    room = "Limit less the best accuracy", "The mean room under each limit; below zero it is passed.", "room-left"
    passed = "Share of people", "How often a person's accuracy passes their own limit.", "limits-passed"
    for value, (xlabel, caption, name) in {"room": room, "passed": passed}.items():
        options = {"value": value, "label": "limit", "hue": "legend"}
        figure = plot.facets(plot.intervals, both, "kind", xlabel, **options)
        for ax in figure.axes:
            ax.axvline(0, color="grey", linewidth=0.8)
        study.figure(
            figure,
            f"{caption} Bars are 95% intervals. The legend gives the people and resolution, for next places and then "
            "for time bins.",
            "A line for each limit, with a dot for each data set, for next places and for time bins.",
            table=both.filter(regex=f"^(data_set|configuration|limit|people|value|{value})"),
            name=name,
        )
    best = both[both["limit"] == "Fano limit"].set_index(["kind", "label"]).sort_index(level=0, sort_remaining=False)
    study.table(
        best.reset_index("label").filter(regex="^(label|predictor|accuracy)").rename(columns={"label": "data set"}),
        "The best predictor and its mean accuracy, with a 95% interval. It is chosen on the test itself, which flatters "
        "it a little.",
        sections=True,
        name="best-predictors",
    )

# %% tags=["remove-input"]
with study.optional():
    real = study.beside("room_left").query("not own")
    study.require(len(real), "The results on the real data sets are missing.")

    real = real.assign(**100 * real.filter(regex="^room"))
    by_limit = dict(list(real.sort_values("room").groupby("limit")))
    fano, ceiling = (by_limit[limit].nlargest(1, "people").iloc[0] for limit in ("Fano limit", "ceiling"))
    unseen = pd.read_csv(study.reference / "studentlife/simulated/ceiling_by_group.csv", index_col=0).loc["unseen"]
    study.answer(
        "Probably less than the usual theoretical limit suggests, but we cannot say firmly. For the next places of "
        f"{fano['people']:,} people on {fano['data_set']}, that limit lies {statistics.quoted(fano, 'room', '.0f')} points "
        "above our best predictor. Our direct estimate of the best possible accuracy lies only "
        f"{statistics.quoted(ceiling, 'room', '.0f')} above. But on unfamiliar kinds of simulated movement that estimate "
        f"runs {-100 * unseen['ceiling_bias']:.0f} points low on average, errs a little more than the limit, and can miss badly."
    )
    titles = {
        "Fano limit": "Fano limit",
        "ceiling": "ceiling",
        "refined": "refined limit",
        "routine": "routine's limit",
    }
    for limit, title in titles.items():
        least, most = (
            f"{statistics.quoted(row, 'room', '+.0f')} points in {row['data_set']} ({row['kind']})"
            for _, row in by_limit[limit].iloc[[0, -1]].iterrows()
        )
        study.say(f"Under the {title}, the room runs from {least} to {most}.")
    passed = real.groupby("limit")["passed"].agg(lambda shares: f"{shares.min():.0%} to {shares.max():.0%}")
    study.say(
        f"None is a wall for one person. Of a data set's people, {passed['Fano limit']} pass their Fano limit, "
        f"{passed['refined']} their refined limit, and {passed['top of its interval']} the top of their ceiling's interval."
    )

# %% [markdown]
# Three things let a predictor pass a limit that is right. A limit describes the whole sequence, and an accuracy only its
# last fifth, where luck alone can move a few dozen targets by 0.1. The limits given the hour bind only a predictor that
# knows nothing else, though for next places they are told the hour of arrival, which no predictor is. And `ranker`
# learns from other people, so it can name a place that is new to this one. The refined limit can also be plain wrong: in
# a short record with many places, most of the successors that it should count have not yet been seen.
#
# ## How the ceiling is estimated
#
# If we knew the process, {eq}`ceiling` could be computed. We do not, so we average over many. Each kind of model $M$ is
# weighted by how well it would have foretold the sequence $x$ before seeing it, which charges it for the freedom of its
# parameters $\theta$, so that nothing need be held out:
#
# $$
# p(M \mid x) \propto p(M) \int p(x \mid \theta)\, p(\theta \mid M)\, d\theta .
# $$ (ceiling-posterior)
#
# ```{dropdown} The models, their rival and the interval
# | Model | The next symbol depends on |
# |---|---|
# | independent | nothing; popularity may be even or heavy-tailed |
# | chain | the last one to seven symbols, or a tree of contexts of varying length |
# | lag, cycle | one or two features: an earlier symbol, or the phase of a period found in the data |
# | swing | the last symbol, and the half of a cycle found in the transitions |
# | clock | the time of day or week, perhaps with the last symbol |
# | equal choices | a context that leaves a few equally likely options |
# | recency | the order in which places were last seen |
# | stay or move | whether to leave (by place, time spent, phase or clock), then where to go (by the last places or the clock) |
# | copies | the symbols at a few fixed lags, of which it may repeat one |
# | regimes | a hidden state that lasts, and governs popularity, transitions or a routine |
# | hidden chain, noisy chain | a hidden Markov chain of a few states, or a chain of places that are misread |
# | slipping cycle | a routine whose clock may stall, skip or jump |
#
# For tables of contexts the integral is a closed sum. Where the clock joins “stay or move” it is approximated a factor
# at a time, and the last four rows are fitted by expectation-maximisation and enter with a lower bound. The models'
# estimate $C_M$ is the mean of $C$ over 40 processes drawn from the posterior.
#
# Overlooked structure leaves that too low, so the models have a rival: a log-linear learner that reads the sequence once
# and weighs up to twenty features together. If it gives the sequence a log probability higher by $d > 0$ nats than all
# the models, the estimate is raised:
#
# $$
# \begin{aligned}
# \hat C &= C_M + \frac{d}{d + 5}\, E, \\
# E &= 0.7 \max(C_L - C_M, 0) + 0.3\, r\, n^{-1/3} .
# \end{aligned}
# $$ (ceiling-rival)
#
# Here $C_L$ is the accuracy that the learner expects in the second half of the $n$ symbols, and
# $r = \min(\sqrt{2 - 2 C_M}, 1)$ fades where little is left to gain. The interval starts from the middle 80% of the 40
# processes. Each side is widened by an allowance that shrinks as $n^{-1/3}$; it is larger above, and grows below where
# the best model runs in spells, of which a short sequence may hold only easy ones. The allowances and the constants
# were fitted on simulated sequences; they are not derived.
# ```
#
# A longer record narrows the interval, and a short one can miss:

# %% tags=["example"]
cycle, truth = nxp.generate("markovian", n_sequences=1, lengths=(2000, 2000))
print(f"truth: {truth['best_accuracy'].iloc[0]:.2f}")
for length in (100, 500, 2000):
    estimate, low, high = nxp.ceiling(cycle.head(length)).iloc[0]
    print(f"{length} symbols: {estimate:.2f} ({low:.2f} to {high:.2f})")

# %% [markdown]
# ## Against the truth
#
# A method that holds a model of each test is bound to look good, so the simulated families come in groups. The *basic*
# ones are [the paper's](03_sequences.ipynb) and three like them. The *composite* and *clocked* ones are harder, and the
# method was tuned with them in view; the swing was added for “queue”, a line that grows for half of each day and
# shrinks for the rest. In “kinds of day”, each day follows one of a few plans; `nxp.generate` makes them all.
# The *unseen* ones were first run after it was
# fixed, so they are the fair guide to new data. The page shows the reference study's trial, unless the setting `trials`
# asks for one as large.

# %%
trials, seed = settings.trials, settings.seed
measures = ["ceiling_error", "ceiling_bias", "coverage", "width", "fano_error"]


def summed_up(known, by, columns=measures):
    return statistics.interval_table(known, by, columns, **bootstrap)


def run_trial():
    known = experiments.known_ceilings(trials, seed=seed)
    basic = known[known["group"] == "basic"]
    names, lengths = list(basic["family"].unique()), [(100, 100), (2000, 2000)]
    longer = experiments.known_ceilings(trials // 8 + 1, names, lengths, seed)
    parts = ["slack", "estimation", "fano_below"]
    return {
        "ceiling_by_family": summed_up(known, ["group", "family"]),
        "ceiling_by_group": summed_up(known, "group"),
        "ceiling_by_length": summed_up(longer, ["family", "n"]),
        "fano_error_parts": summed_up(basic, "family", parts),
    }


# %% tags=["hide-input"]
reference = study.reference / "studentlife"
indexes = {"ceiling_by_family": [0, 1], "ceiling_by_group": 0, "ceiling_by_length": [0, 1], "fano_error_parts": 0}
if reference.exists() and trials < (larger := YAML(typ="safe").load(reference / "study.yml")["trials"]):
    trials = larger
    tables = {name: pd.read_csv(reference / f"simulated/{name}.csv", index_col=at) for name, at in indexes.items()}
else:
    tables = run_trial()
for name, table in tables.items():
    study.summary(name, table)
by_family, _, by_length, parts = tables.values()

families = by_family.reset_index().assign(label=lambda rows: rows["group"] + ": " + rows["family"])
errors = statistics.stack_measures(families, {"ceiling_error": "ceiling", "fano_error": "Fano limit"})
covered = statistics.stack_measures(families, {"coverage": "ceiling"})
long = pd.concat({"Mean absolute error": errors, "Coverage of the 90% interval": covered}, names=["panel"])
study.figure(
    plot.facets(plot.intervals, long, "panel", " ", share="y", value="value", label="label", hue="measure"),
    f"The ceiling and the Fano limit against the truth, on sequences of 100 to 500 symbols, {trials} a "
    "family. Bars are 95% intervals.",
    "A line for each family. On the left the errors of the ceiling and the Fano limit, on the right the coverage.",
    simulated=True,
    table=by_family,
    name="ceiling-against-truth",
    decimals=3,
)

# %% tags=["remove-input"]
for is_unseen, rows in families.set_index("family").groupby(families["group"].eq("unseen").to_numpy()):
    mean = rows[measures].mean()
    study.say(
        f"On the {len(rows)} families that were {'unseen' if is_unseen else 'tuned on'}, the ceiling is off by "
        f"{100 * mean['ceiling_error']:.1f} points on average and the Fano limit by {100 * mean['fano_error']:.1f}. The "
        f"intervals are {100 * mean['width']:.0f} points wide and cover the truth {mean['coverage']:.0%} of the time, "
        f"and at worst {rows['coverage'].min():.0%}, for “{rows['coverage'].idxmin()}”."
    )
short, long = (row for _, row in (100 * by_length.groupby("n")[measures].mean()).iterrows())
study.say(
    f"From {short.name:,} to {long.name:,} symbols of the basic families, the ceiling's error goes from "
    f"{short['ceiling_error']:.1f} to {long['ceiling_error']:.1f} points, and the Fano limit's from "
    f"{short['fano_error']:.1f} to {long['fano_error']:.1f}."
)

# %% [markdown]
# ## Where the Fano limit goes wrong
#
# Its error has two parts. **The inequality** is tight only if all wrong places are equally likely. Otherwise the limit is
# too high, however long the sequence. **The estimate** of the entropy errs either way. In a few hundred symbols of noise
# it finds too many repeats, which lifts the limit. In a noisy cycle, or a *sticky* chain that tends to stay put, it finds
# too few, and the “limit” falls below what a predictor can do.

# %% tags=["example"]
chances = np.array([0.5, 0.5, 0, 0, 0, 0, 0, 0])  # Eight places, but two real choices.
likely = chances[chances > 0]
bits = -(likely * np.log2(likely)).sum()
print(f"best accuracy: {chances.max():.0%}")
print(f"Fano limit from the exact entropy: {nxp.fano(bits, len(chances)):.0%}")

# %% [markdown]
# That is the inequality's part alone. The figure measures both.

# %% tags=["hide-input"]
errors = statistics.stack_measures(parts, {"slack": "the inequality", "estimation": "the estimate"})
ax = plot.intervals(errors, "value", "family", "measure")
ax.set_xlabel("Mean error in accuracy (above 0: too high)")
ax.axvline(0, color="grey", linewidth=0.8)
study.figure(
    ax,
    "The two parts of the Fano limit's error in the basic families, with 95% intervals.",
    "Two dots for each of six families. The first part is never negative; the second has both signs.",
    simulated=True,
    table=parts.rename(columns=lambda name: name.replace("fano_below", "share below the truth")),
    name="fano-error-parts",
)

# %% [markdown]
# ## What the ceiling cannot see
#
# - **Structure that leaves no trace.** The digits of π have a ceiling of 1 and look like noise. So does any rule with
#   more contexts than the sequence has symbols. The ceiling is an estimate, never a proof.
# - **Structure that no model holds,** such as the map behind “momentum”, a walk that keeps its heading on a grid of
#   streets. The estimate is then low, and more data narrows the interval without removing the bias. The learner and the
#   hidden states are tried only up to 256 places, free transitions up to eight states, and periods and lags up to 1,024
#   steps.
# - **Anything but one's own past and the hour.** A predictor that knows the calendar, the map or other people may pass it.
# - **The cost of learning.** The ceiling's predictor already knows the process. A real one must learn it from the same
#   short sequence, so not all of the room can be won.
#
# The first of these is easy to see. This sequence follows a rule exactly, so its true ceiling is 1:

# %% tags=["example"]
state, places = 1, []
for _ in range(500):
    state = 48271 * state % 2147483647
    places.append(state % 4)
ruled = pd.DataFrame({"user": "ann", "place": places})
print(nxp.ceiling(ruled).round(2))
