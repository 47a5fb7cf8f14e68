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
# # Sequences of places
#
# How is a life cut into the string of symbols that a predictor takes, and does the cut matter? There are two customary
# ways. They sound alike, and ask such different questions that the same people can appear 95% predictable under one
# and 70% under the other {cite:p}`cuttone2018`.
#
# ## Next places and time bins
#
# A {term}`next-place sequence` lists the places in the order visited, with consecutive repeats merged. It asks: when
# this person next moves, where to? Here is a made-up day, with ten minutes at a kiosk and two hours of silence.

# %% tags=["example"]
import pandas as pd

import nextplace as nxp


def clock(*times):
    return pd.to_datetime([f"2024-03-04 {time}" for time in times])


route = ["home", "kiosk", "office", "home"]
visits = pd.DataFrame({"user": "made up", "place": route})
visits["start"] = clock("06:00", "08:20", "08:40", "14:00")
visits["end"] = clock("08:10", "08:30", "12:00", "16:00")
print(*nxp.place_sequences(visits)["place"])

# %% [markdown]
# A {term}`time-bin sequence` has a symbol for each half hour or hour of the local clock. It asks: where will this
# person be in the next bin? A bin takes the place with the longest total dwell in it, and a tie goes to the earliest.
# Calls and check-ins have no dwell, so their bin takes its most frequent place.

# %% tags=["example"]
hours = nxp.bin_sequences(visits, "1h")
for hour in hours.itertuples():
    print(f"{hour.time:%H:%M}", "?" if pd.isna(hour.place) else hour.place)

# %% [markdown]
# The kiosk has vanished, and most hours repeat the one before. A bin with nothing in it is a {term}`gap`. Before
# anything is predicted the gaps are *closed*, by deleting those bins, so a gap is never a place or a target. That puts
# bins side by side that may be days apart, and a change of place between them is scored as the move of one hour.

# %% tags=["example"]
print(nxp.moves_across_gaps(hours))

# %% [markdown]
# Now cut the same ten simulated people both ways, and let one simple predictor guess each symbol from the one before.

# %% tags=["example"]
stays = nxp.simulate_people(10, days=28, seed=0).stays
cuts = {
    "next places": nxp.place_sequences(stays),
    "hours": nxp.bin_sequences(stays, "1h"),
}
for cut, symbols in cuts.items():
    right = nxp.accuracy(symbols, "markov1")["markov1"].mean()
    print(f"{cut}: {len(symbols):,} symbols, {right:.0%} guessed right")

# %% [markdown]
# ## Sequences whose answer is known
#
# Every later method is first tried on simulated sequences, for which the best accuracy is known: that of a predictor
# that knows the generator. {cite:t}`smolak2022` draw 100 to 500 symbols from an alphabet of $m$ = 2 to 20, in three
# families, and we add a fourth.
#
# | Family | Symbol at position $t$ | Best accuracy |
# |---|---|---|
# | random | uniform | $1/m$ |
# | markovian | $t \bmod m$ with probability $p$ (0.1 to 0.9), else uniform | $p + (1-p)/m$ |
# | non-stationary | from one of 2 to 12 states, drawn afresh for each symbol | the mixture's largest probability |
# | regimes | from one of 2 to 6 hidden states, each lasting 10 to 60 symbols on average | that of inferring the state from the past |

# %% tags=["example"]
FAMILIES = ["random", "markovian", "non-stationary", "regimes"]
for family in FAMILIES:
    drawn, truth = nxp.generate(family, n_sequences=1, seed=3)
    print(f"{family}, at best {truth.at[0, 'best_accuracy']:.0%}:")
    letters = [chr(ord("A") + symbol) for symbol in drawn["place"][:36]]
    print(" ", "".join(letters))

# %% [markdown]
# Two of the paper's remarks need correcting. A larger $p$ makes the Markovian family easier to predict, not harder. And
# a state that is drawn afresh for each symbol gives independent, identically distributed symbols, so the
# "non-stationary" family is stationary. We keep its name. In our fourth family, the regimes do last.
#
# ## This study's sequences
#
# Next places and two widths of bin, each with three sizes of place, give the paper's nine
# {term}`configurations <configuration>`. Data that already names its places has no size to choose, and symbols with no
# time are used as given. Time bins are made only for the people who [have enough hours](01_data.ipynb).

# %% tags=["hide-input"]
from nextplace import plot, statistics

study = nxp.open_study()
settings = study.settings
people = study.load("people")
whereabouts = study.groups("stays" if study.kind in ("fixes", "visits") else "traces")
whereabouts = whereabouts.only(people.index[people["kept"]])

# %%
binned_users = people.index[people["kept_for_bins"]]
days = None
if study.kind != "symbols":  # Every group of people must have the same calendar.
    days = nxp.active_days(whereabouts.only(binned_users))

made = whereabouts.map(
    nxp.configurations,
    eps_m=settings.eps_m,
    bin_widths=settings.bin_widths,
    binned_users=binned_users,
    repair=settings.preprocessing == "robust",
    days=days,
)
study.save_sequences(made)
sequences = study.sequence_groups()
size = nxp.sequence_sizes(sequences)

# %% tags=["hide-input"]
families = {family: nxp.generate(family, settings.synthetic_sequences, seed=settings.seed) for family in FAMILIES}
study.save_sequences({family: drawn.sequences for family, drawn in families.items()}, "synthetic")
truth = pd.concat({family: drawn.truth for family, drawn in families.items()}, names=["configuration"])
study.save("synthetic_truth", truth.reset_index().astype({"user": str}))
study.summary("sizes", size)
study.table(
    size[["sequences", "median length", "median places"]].rename(columns={"sequences": "people"}),
    "The sequences of each configuration, without their gaps.",
    name="sequence-sizes",
)
study.say(
    f"Of the {size['sequences'].sum():,} sequences, {size['too short'].sum():,} have under 30 symbols and are too short "
    f"to be scored. Another {size['one place'].sum():,} have a single place, and stay out of the regressions."
)
if study.kind == "records" and (n_strays := next(iter(sequences.values())).attrs["strays"]):
    what = "Stray rows left out, which jump away and back, as when a phone flips between towers"
    study.say(f"{what}: {n_strays:,}.", terminal=True)

# %% [markdown]
# ## What the cut changes
#
# For each sequence that is long enough to score, we count its symbols and the share of them that repeat the one before.
# For the made-up day:

# %% tags=["example"]
known_hours = hours["place"].dropna()
is_repeat = known_hours == known_hours.shift()
print(f"{is_repeat.sum()} of {len(known_hours)} known hours repeat the one before.")


# %% tags=["hide-input"]
def repeats(seqs):
    known = seqs[["user", "place"]].dropna()
    before = known.groupby("user", observed=True)["place"].shift()
    is_repeat = (known["place"] == before).astype("boolean").mask(before.isna())
    return is_repeat.groupby(known["user"], observed=True).agg(length="size", repeats="mean")


measured = {name: seqs.map(repeats).whole() for name, seqs in sequences.items()}
measured = pd.concat(measured, names=["configuration"]).query("length >= 30")
study.per_person("lengths", measured[["length"]])

bootstrap = {"resamples": settings.resamples, "seed": settings.seed}
binned = {name: seqs for name, seqs in sequences.items() if nxp.Configuration.of(seqs).width_s}
if binned:
    moves = pd.DataFrame({name: seqs.map(nxp.moves_across_gaps).whole().sum() for name, seqs in binned.items()}).T
    moves = moves.assign(share=moves["across_gaps"] / moves["moves"], people=size["sequences"])
    study.summary("moves_across_gaps", moves.rename_axis("configuration"))
if len(measured):
    means = statistics.interval_table(measured, "configuration", ["length", "repeats"], **bootstrap)
    study.summary("repeats", means.assign(people=measured.groupby("configuration").size()))

lengths, means = study.beside("lengths", per_person=True), study.beside("repeats")
figure = plot.facets(plot.spread, lengths, "kind", "Symbols", across=1, share="x", value="length", label="label")
figure.axes[0].set_xscale("log")
plot.plain_log_ticks(figure.axes[-1], "x")
study.figure(
    figure,
    "The lengths of next-place and hourly sequences, with the smallest places. A box holds the middle half of people, "
    "and its whiskers nine in ten. In the paper, the two averaged 76 and 697 symbols.",
    "Box plots of sequence length for each data set, on a logarithmic axis, for next places and for hours.",
    name="sequence-lengths",
)

# %% [markdown]
# Phones fall silent most when people travel or sleep, so gaps take more than their share of moves.
# [The chapter on predictions](05_predictions.ipynb) therefore also scores the targets that no gap precedes.

# %% tags=["hide-input"]
across = study.beside("moves_across_gaps").set_index("data_set")["share"]
hourly = means[means["kind"] == "time bins"].set_index("data_set").join(across.rename("across"))
shown = hourly.set_index("label").rename_axis(None).filter(regex="^(repeats|across)")
study.table(
    shown.rename(columns=lambda c: c.replace("repeats", "bins that repeat").replace("across", "moves across a gap")),
    "Time bins: the mean share of bins that repeat the one before, with its 95% interval, and the share of all "
    "changes of place that span a gap.",
    name="repeated-bins",
)

# %% tags=["remove-input"]
with study.optional():
    study.require({"StudentLife", "Hangzhou"} <= {*hourly.index}, "The reference results are missing.")
    students, towers = hourly.loc["StudentLife"], hourly.loc["Hangzhou"]
    places = means[means["kind"] == "next place"].set_index("data_set").loc["StudentLife"]
    study.answer(
        "A life can be cut into hours or into moves, and the choice decides what a prediction means. Hour by hour, "
        f"{students['people']:,.0f} students are still at the same place {statistics.quoted(students, 'repeats', '.0%')} "
        "of the time over their whole record, so guessing is easy. "
        "Move by move, that is never so. Sparse records blur the difference: for "
        f"{towers['people']:,.0f} people seen by cell towers, only {statistics.quoted(towers, 'repeats', '.0%')} of "
        "known hours are repeats."
    )
    study.say(
        f"A student's ten weeks make on average {students['length']:,.0f} known hours, "
        f"or {places['length']:,.0f} next places."
    )

# %% [markdown]
# ## Take-aways
#
# - A score on time bins is mostly a score on staying put. Compare two studies only if they cut alike.
# - Larger places merge stays, and so delete moves. They can leave a next-place sequence too short to score, so the
#   configurations need not describe the same people.
