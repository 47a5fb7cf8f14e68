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
# # Ranking the next place
#
# Most predictors in this book learn from one person, and can only name a place where that person has been. Yet people
# weigh their habits in much the same way, and a place that is new to one is familiar to others. The {term}`ranker` learns
# from everybody at once. How does it work, and how does it compare with the graph networks and language models that have
# been built for this task?

# %% [markdown]
# ## Asking it
#
# `predict_next` learns from every row, and lists each person's likeliest next places. Here are six simulated people.

# %% tags=["example"]
import nextplace as nxp
from nextplace import experiments

stays = nxp.stay_points(nxp.simulate_people(6, days=21).traces)
seqs = nxp.place_sequences(nxp.find_places(stays))
answers = nxp.predict_next(seqs, k=3, reasons=True)
for answer in answers.head(3).itertuples():
    print(f"{answer.probability:.0%} place {answer.place}:\n  {answer.reason}")

# %% [markdown]
# These are the first person's three likeliest places. What their probabilities leave of 1 is "elsewhere". A reason is
# the true count from the person's history that speaks most for the place. It is not the model's whole reasoning, so a
# probability may differ from its share. [Predict where people go next](../book/predict.md) covers the command, questions
# about a given time, and models that are kept.
#
# What it has learnt carries over to a stranger. This made-up one has places of her own, and no times or positions.

# %% tags=["example"]
import pandas as pd

learnt = nxp.NextPlaceModel(seqs[["user", "place"]])
diary = ["flat", "lab", "pub", "flat", "lab", "gym"] * 4 + ["flat", "lab"]
stranger = pd.DataFrame({"user": "ann", "place": diary})
for answer in learnt.predict(stranger, k=2, reasons=True).itertuples():
    print(f"{answer.probability:.0%} {answer.place}: {answer.reason}")

# %% [markdown]
# The two counts tie, so other evidence decides, such as which came last.
#
# `evaluate` hides the last fifth of each person's rows, and asks about them one at a time. {term}`Acc@k <Acc@k, MRR>`
# is the share of targets among the first $k$ places listed, and MRR is the mean of one over the target's rank.

# %% tags=["example"]
scores = nxp.evaluate(seqs, ["ranker", "markov1_decay", "frequency"])
for name, row in scores.iterrows():
    print(f"{name:14} Acc@1 {row.acc1:.0%}, Acc@5 {row.acc5:.0%}, MRR {row.mrr:.2f}")

# %% [markdown]
# The two rivals are [baselines that keep learning](12_pattern.ipynb#against-baselines-that-keep-learning). `frequency`
# names the person's commonest places, and `markov1_decay` is a {term}`Markov chain` that slowly forgets.
#
# ## Method
#
# **A shortlist.** The candidates are up to 48 of the person's own places and up to 40 that are new to them: where
# others went from here, what is near, what is popular, and the favourites of people with similar places. One more
# candidate, *elsewhere*, stands for all the rest. New places can be named only if ids are shared between people.
#
# **Evidence.** Each of the person's last 2,048 rows, $j$, votes for its place $x_j$, with a weight $K(j)$ that says how
# like the present it was. The evidence for a candidate $x$ is its share of the votes:
#
# $$
# e_K(x) = \frac{\sum_j K(j)\,[x_j = x]}{\sum_j K(j) + \tfrac12}.
# $$ (ranker-votes)
#
# With $K = 1$ this is plain frequency, and with $K(j) = [x_{j-1} = \text{the present place}]$ it is a Markov chain.
# Such a weighting is called a *kernel*. Here are three, for a made-up person who is at work and has lately taken up the gym.

# %% tags=["example"]
visits = pd.Series(["home", "work"] * 6 + ["gym", "home", "work"] * 2)
age = len(visits) - 1 - visits.index
kernels = pd.DataFrame({"every visit": 1, "recent visits": 0.7**age})
kernels["after work"] = visits.shift() == "work"
votes = kernels.groupby(visits).sum()
print((votes / (votes.sum() + 0.5)).round(2))

# %% [markdown]
# The kernels disagree, and the ranker's task is to learn how far to trust each. It uses nearly forty, and other evidence besides. New places and *elsewhere* get the votes of first
# visits.
#
# | Kind | Evidence |
# |---|---|
# | Recency | Votes that fade over a few visits, dozens, days or weeks; the time since the last visit, against the usual interval |
# | Order | Votes of visits that followed the same one, two or three places, or much the same set, or a place near here |
# | Clock | Votes of visits at the hour and weekday when the next one is due, or after a like silence |
# | Geography | The distance from here, from the place before, and from the person's haunts |
# | The crowd | Where others went from here, when they visit the candidate, and whether like-minded people do |
#
# Unless its time is given, the next visit is due after a stay as long as the person's earlier ones here. The crowd is
# everyone else's training rows. Where ids are each person's own, their places are matched by position, within 200 m.
#
# **Two learners.** A conditional logit {cite:p}`mcfadden1974` weighs the evidence, and boosted trees
# {cite:p}`ke2017` add what a weighted sum misses, $T$, for the 16 likeliest candidates:
#
# $$
# P(x) \propto p_0(x)\, \exp(T(x)) \prod_k \bigl(1 + c_k\, e_k(x)\bigr)^{w_k}.
# $$ (ranker-model)
#
# The $w_k$ are the weights, the $c_k$ are fixed scales, and $p_0$ is one fixed blend of the kernels. The weights are shrunk towards zero, so with
# a short history the answer stays near $p_0$; under 500 rows there are no trees. Both learners maximise the likelihood
# of up to 80,000 training rows, each predicted from the rows before it. Since *elsewhere* competes too, the result is a
# probability and not merely an order.
#
# ## The field's benchmark
#
# Some published models are told when the next visit begins, which is a strong hint. `at` gives ours the same. Here is
# the first simulated person again.

# %% tags=["example"]
model = nxp.NextPlaceModel(seqs, given_time=True)
for time in ["2024-04-29 09:00", "2024-04-29 19:00"]:
    first = model.predict(seqs, k=1, at=time).iloc[0]
    print(f"If it begins at {time}: place {first.place}, {first.probability:.0%}")

# %% [markdown]
# The results on real, public data are the same in every copy of the book, and `make reference-ranker` recomputes them.
# The ranker was designed on validation rows alone: those of this benchmark,
# and the last fifth of the other data sets' training rows. It was then frozen, and scored on the tests. The
# four other data sets were scored again, with the same model, after a small change to the rules for stays and strays.
#
# The usual benchmark is Foursquare's check-ins in New York {cite:p}`yang2015`, under the protocol of
# {cite:t}`yang2022`. People and venues with under about ten check-ins are dropped, and records are cut into
# trajectories at silences of over a day. The split is 80/10/10 by time, and the last check-in of each trajectory is a
# target, unless its person or venue is absent from training. So these scores differ from Foursquare's in the other
# chapters, which take every visit of each person's last fifth. With that data, the call is:
#
# ```python
# checkins = pd.read_parquet("foursquare_nyc/benchmark.parquet")
# nxp.evaluate(checkins, ["ranker"], split="split", targets="target")
# ```

# %% tags=["hide-input"]
from nextplace import plot, statistics


def heading(column):
    """A column's name in words. Its interval keeps the ending by which the table finds it."""
    return column.replace("data_set", "data set").replace("person_mean", "accuracy").replace("hit_rate", "hit rate")


study = nxp.open_study()
reference = {path.stem: pd.read_csv(path) for path in (study.reference / "ranker").glob("*.csv")}
study.require(reference, "There are no reference results.")
ours, published = reference["benchmark"], reference["published"]
ours["told_time"] = ours["data_set"].str.contains("told").map({True: "yes", False: "no"})

models = pd.concat([published.assign(source="published"), ours.assign(source="run here", model=ours["predictor"])])
models["model"] += models["told_time"].map({"no": "", "yes": "*", "not checked": "†"})
models = models.sort_values("acc1", ascending=False)
ax = plot.intervals(models, "acc1", "model", hue="source", ax=plot.panels(height_in=4)[1])
ax.set_xlabel("Share of first guesses that are right (Acc@1)")
study.figure(
    ax,
    f"Foursquare New York. Our rows are on {ours['n_targets'].iloc[0]:,} test targets of {ours['people'].iloc[0]} people, "
    "with 95% intervals over people. The published models were not rerun. * Told when the visit begins. † We did not "
    "check whether it is told.",
    "A dot for each model's accuracy, best first.",
    simulated=False,
    table=models.filter(["model", "acc1", "acc1_low", "acc1_high", "acc5", "acc10", "mrr"]),
    name="foursquare-benchmark",
    decimals=3,
)

# %% tags=["remove-input"]
blind, told = (ours[ours["told_time"] == answer].set_index("predictor") for answer in ("no", "yes"))
rival = blind.drop(["ranker", "pattern_learning"])["acc1"].idxmax()
best_published = published.loc[published["told_time"] == "no", "acc1"].max()
study.answer(
    "Our ranker guesses a person's next place a little more often than simple rules do. On New York check-ins it is "
    f"right {statistics.quoted(blind.loc['ranker'], 'acc1', '.1%')} of the time, against {blind.at[rival, 'acc1']:.1%} for a "
    f"simple Markov chain, and {told.at['ranker', 'acc1']:.1%} if it is told when the visit begins. The best published "
    f"figures are {best_published:.1%} for a model known not to be told, and {published['acc1'].max():.1%} of all. We did "
    "not rerun those models, which may see less history."
)
study.say(
    f"The fair rival is a simple Markov chain on the same rows, which scores {blind.at[rival, 'acc1']:.1%}. The ranker "
    f"leads it by {statistics.quoted(100 * blind.loc[rival].filter(like='lead'), 'lead', '.1f')} percentage points. Of the "
    f"venues that were new to their visitor, {blind.at['ranker', 'new']:.0%} were among the ranker's first ten. Neither "
    "predictor is told the time here."
)

# %% [markdown]
# Read the comparison with care:
#
# - **The published models were not rerun.** STHGCN's figures {cite:p}`yan2023` were read in its repository, STAN's and
#   GETNext's in a copy of GETNext's table, and the two language models' in a third party's table. We did not check
#   whether GA-LLM is told the time. There may be better results that we did not find.
# - **The training part is rebuilt**, from a filtered copy of the same check-ins; validation and test are the published
#   files. It has 83,985 rows against 83,228, which gives 1,361 targets against about 1,350. Its times are whole
#   minutes, and row order settles ties. As a check, counting a person's own venues is reported to score 0.234, 0.525
#   and 0.648 (Acc@1, 5 and 10) on the published files.
#   Here `toploc`, which counts the training part alone if given no more, scores
#   0.229, 0.509 and 0.620.
# - **Our predictors read all of the person's earlier rows**, including those of the test period, and learn from the
#   validation rows too. A model that sees only the current trajectory knows less, so part of any lead may be
#   information and not method. The Markov chains in the table have that same information.
# - **An unseen place is a miss**, unless the predictor names that very place. Some other published data sets give all
#   such places one id, and count guessing it as a hit.
#
# ## Other data sets
#
# The same defaults meet students' phones {cite:p}`wang2014`, taxis {cite:p}`piorkowski2009`, cell towers in Hangzhou,
# and Gowalla's check-ins {cite:p}`cho2011`. The sequences are those that `nextplace predict` makes, whose places are up
# to 200 m wide unless the data name them, so the figures differ from those [on the paper's](05_predictions.ipynb). Each
# person's last fifth is the test, so the ranker can learn from other people's rows that came later than a target.
#
# This study's people stand beside them, but not on equal terms. Their
# {term}`next-place sequences <next-place sequence>`
# are those of the earlier chapters with the smallest places. To save time, at most 200 people share 8,000 rows, each
# keeping their latest, and their hours are not scored. So these figures differ from the study's others.

# %% tags=["hide-input"]
learning = ["frequency", "markov1_learning", "markov2_learning", "markov1_decay", "markov2_decay"]
moves, calibration = reference["next_places"], reference["next_places_calibration"]
with study.optional():
    sequences = [own for own in study.sequence_groups().values() if not nxp.Configuration.of(own).width_s]
    sequences = [own for own in sequences if len(own.first(1))]
    study.require(sequences, "The study has no sequences of next places.")
    own = study.sample(max(sequences, key=lambda groups: sum(map(len, groups))))
    own = own[own["user"].isin(own["user"].unique()[:200])]
    own = own.groupby("user", observed=True).tail(8_000 // own["user"].nunique())
    trial = experiments.ranker_trial(own, learning, study.settings.seed)
    study.summary("ranker_scores", trial.scores)
    name = "Simulated" if study.simulated else "Your data"
    moves = pd.concat([trial.scores.reset_index().assign(data_set=name), moves])
    calibration = pd.concat([trial.calibration.reset_index().assign(data_set=name), calibration])

both = pd.concat(
    [moves.assign(kind="next place"), reference["time_bins"].assign(kind="hourly bins")], ignore_index=True
)
both["label"] = both["data_set"] + both["people"].map("\n{:,} people".format)
shown = both[both["predictor"].isin(["ranker", "pattern_learning", "markov1_decay", "stay"])]
options = {"xlabel": "Accuracy", "share": "x", "value": "person_mean", "label": "label", "hue": "predictor"}
study.figure(
    plot.facets(plot.intervals, shown, "kind", **options),
    "Accuracy as a mean over people, with 95% intervals. The table has every rival.",
    "For each data set, a dot for the ranker and for each of its closest rivals.",
    table=both.filter(regex="^(data_set|kind|predictor|person_mean.*)$").rename(columns=heading),
    name="ranker-accuracy",
    decimals=3,
)

# %% [markdown]
# Those intervals are wide because people differ. The ranker's lead on the same targets is known better. On next places
# its rival is the best baseline that keeps learning, and on hours it is staying put. On the six simulated people:

# %% tags=["example"]
small = experiments.ranker_trial(seqs, ["markov1_decay", "frequency"])
for name in ["markov1_decay", "frequency"]:
    lead, low, high = 100 * small.scores.loc[name, ["lead", "lead_low", "lead_high"]]
    print(f"It leads {name} by {lead:.0f} points, between {low:.0f} and {high:.0f}.")

# %% tags=["hide-input"]
rivals = both[both["predictor"].isin(learning).where(both["kind"] == "next place", both["predictor"] == "stay")]
best = rivals.loc[rivals.groupby(["kind", "data_set"], sort=False)["acc1"].idxmax()]
means = both[both["predictor"] == "ranker"].set_index(["kind", "data_set"])["person_mean"]
by_person = means - rivals.groupby(["kind", "data_set"])["person_mean"].max()

leads = best.join(by_person.rename("by person"), on=["kind", "data_set"]).rename(columns={"predictor": "rival"})
leads[["lead", "lead_low", "lead_high", "by person"]] *= 100
study.table(
    leads.set_index("kind")
    .filter(["data_set", "rival", "lead", "lead_low", "lead_high", "by person"])
    .rename(columns=heading),
    "The ranker's lead in percentage points of Acc@1, pooled over targets, with a paired 95% interval. Where that includes zero, the lead is "
    "unproven. “By person” is its lead when each person counts equally.",
    decimals=1,
    sections=True,
    name="ranker-leads",
)

# %% [markdown]
# ## Do the probabilities hold?
#
# Of the first places that were given 60%, about 60% should be right. We sort each test set's targets by that
# probability, and cut them into fifths. Six people give only a rough idea.

# %% tags=["example"]
for fifth in small.calibration.drop("all").itertuples():
    stated, right = fifth.stated, fifth.hit_rate
    print(f"{fifth.n_targets} guesses given {stated:.0%}: {right:.0%} were right")

# %% tags=["hide-input"]
calibration = pd.concat([calibration, reference["benchmark_calibration"]], ignore_index=True)
for end in ("", "_low", "_high"):
    calibration[f"error{end}"] = 100 * (calibration[f"hit_rate{end}"] - calibration["stated"])
fifths = calibration[calibration["fifth"] != "all"]
figure = plot.facets(plot.curves, fifths, "data_set", "Stated probability", "Error (points)", x="stated", y="error")

for ax in figure.axes:
    ax.axhline(0, color="black", linewidth=0.8)
figure.set_figheight(0.6 + 1.3 * -(-len(figure.axes) // 2))
study.figure(
    figure,
    "Hit rate less stated probability, with 95% intervals over people. Below zero the ranker is too sure.",
    "For each data set, a line of five dots near zero.",
    table=calibration.filter(regex="^(data_set|fifth|stated|hit_rate.*)$").rename(columns=heading),
    name="ranker-calibration",
)
errors = calibration["error"].abs().groupby([calibration["data_set"], calibration["fifth"] == "all"])
whole, parts = (errors.mean().xs(is_whole, level=1) for is_whole in (True, False))
study.say(
    f"Over a whole test set, stated probability and hit rate differ by at most {whole.max():.1f} points "
    f"({whole.idxmax()}). The mean gap over its fifths runs from {parts.min():.1f} points ({parts.idxmin()}) to "
    f"{parts.max():.1f} ({parts.idxmax()}), and includes the noise of small groups."
)

# %% [markdown]
# ## Which evidence matters?
#
# Take one thing away, and train again. The ranker uses whichever columns it is given.

# %% tags=["example"]
given = {
    "everything": seqs,
    "no coordinates": seqs.drop(columns=["lat", "lon"]),
    "no times": seqs.drop(columns="time"),
    "places alone": seqs[["user", "place"]],
}
for name, rows in given.items():
    right = nxp.evaluate(rows, ["ranker"]).at["ranker", "acc1"]
    print(f"{name:15} {right:.0%} right")

# %% [markdown]
# The table does the same on real check-ins, scoring every *validation* row of the benchmark.

# %% tags=["hide-input"]
ablation = reference["ablation"].set_index("without")
study.table(
    100 * ablation.filter(regex="acc|change").rename(columns={"acc1": "Acc@1 (%)", "acc10": "Acc@10 (%)"}),
    f"The ranker without each thing, on {ablation['n_targets'].iloc[0]:,} validation rows, not told the time. "
    "The change is in percentage points of Acc@1, with a paired 95% interval.",
    simulated=False,
    decimals=1,
    name="ranker-ablation",
)

# %% [markdown]
# A person's own long history matters most. Coordinates and other people's places add nothing measurable to the first
# guess here.
#
# ## Take-aways
#
# - Ranking a shortlist turns a choice among thousands of places into one small problem that everybody shares. What is
#   learnt is how far to trust each kind of evidence, and that carries over to new people and new places.
# - Ask whether a model is told when the visit begins, and how much of the person's past it reads, before comparing its
#   score with another's.
# - A shortlist needs an *elsewhere*. Without it, the probabilities of the places listed would be too high.
