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
# # What explains accuracy?
#
# Two people can be given the same predictor and score 40% and 90%. The {term}`Fano limit`, the best accuracy that a
# person's {term}`entropy` allows, is often used to say which is which. {cite:t}`smolak2022` find that it does so
# poorly, and that [how much of the test repeats the past](06_metrics.ipynb) does far better: {term}`ESR` for the
# sequence of places visited, and {term}`IGA` for the place in each hour. Is that so, does it hold for today's
# predictors, and does it tell us anything before the test has happened?
#
# ## The method
#
# Take some simulated people, and measure the {term}`accuracy` of the paper's best predictor, the random {term}`forest`,
# on each.

# %% tags=["example"]
import nextplace as nxp
from nextplace import statistics

stays = nxp.simulate_people(60, days=35, seed=0).stays
seqs = nxp.place_sequences(stays)
forest = nxp.accuracy(seqs, "forest")["forest"]
print(f"Accuracy runs from {forest.min():.0%} to {forest.max():.0%}.")

# %% [markdown]
# Then measure the candidates to explain that spread. `pi_max` is the limit; the last two, cheap predictors' own
# accuracies, serve as controls below. Here are three of the people.


# %% tags=["example"]
def candidates(seqs):
    repetition = nxp.similarity(seqs, ["esr", "iga", "merged"])
    limit = nxp.predictability(seqs, gaps="drop")["pi_max"]
    cheap = nxp.accuracy(seqs, ["markov1", "pattern_learning"])
    return repetition.join([limit, cheap])


with_test = candidates(seqs)
print(with_test.head(3).round(2).to_string(index=False))

# %% [markdown]
# What share of the differences in accuracy $y$ between people does a candidate explain?
#
# $$
# R^2 = 1 - \frac{\sum_i (y_i - \hat y_i)^2}{\sum_i (y_i - \bar y)^2}
# $$ (r-squared)
#
# This is the {term}`out-of-fold R²`: each $\hat y_i$ comes from a curve that was fitted without person $i$, so a
# candidate that knows nothing scores a little below zero.


# %% tags=["example"]
def show(table, models):
    rows = table.assign(forest=forest, configuration="next place")
    fits = statistics.explained(rows.reset_index(), "forest", models)
    for _, fit in fits.iterrows():
        print(f"{fit['model']:12}{statistics.quoted(fit, 'r2')}")


show(with_test, ["esr", "iga", "pi_max"])

# %% [markdown]
# Brackets hold 95% intervals, from resampling people. Read them first: with a few dozen people they are often wider
# than the differences.
#
# ESR and IGA have read the test on which the forest was scored. The control is to hide it, and compute them from the
# training rows alone, which are split once more.

# %% tags=["example"]
past_alone = candidates(nxp.training_rows(seqs))
show(past_alone, ["esr", "iga", "pi_max"])

# %% [markdown]
# ```{dropdown} How the curves are fitted
# People are dealt into five folds, each fold is predicted from the other four, and {eq}`r-squared` is averaged over 20
# such deals. Each {term}`configuration` is fitted alone, by least squares, and needs ten people. The forms are the
# paper's, except for the line for the limit and the $1/n$ that keeps the logarithm finite.
#
# | Candidate | Form |
# |---|---|
# | DR, SR, ESR | $a + b\,e^{cx}$, with $c$ between −30 and 30 |
# | stationarity, regularity | $a + b \log(x + 1/n)$, for $n$ symbols |
# | all others | $a + bx$ |
#
# Predictions are clipped to $[0, 1]$. A model such as "ESR + NStationarity" adds a second term, and its $R^2$ is
# adjusted for that. The intervals resample people together with their errors, and do not fit the curves again. The limit
# is that of the sequence which the predictors see, with its gaps closed. Someone with a single place stays out, since
# their accuracy and metrics are all 1, which would flatter every fit.
# ```
#
# The study's people go through the same steps.

# %% tags=["hide-input"]
import pandas as pd

from nextplace import experiments, plot

study = nxp.open_study()
settings = study.settings
draws = {"resamples": settings.resamples, "seed": settings.seed}
response = "forest" if "forest" in settings.predictors else settings.predictors[-1]
with study.optional():
    limits = study.load("limits")[["source", "configuration", "user", "n", "n_places", "pi_max_closed"]]
    results = study.load("metrics").merge(limits).merge(study.load("accuracy"))
    results = results.rename(columns={"pi_max_closed": "pi_max"}).query("n_places > 1").dropna(subset=["iga", response])
    synthetic, people = (results[results["source"] == source] for source in ("synthetic", "mobility"))
    sequences = study.sequence_groups()
    kinds = {label: nxp.Configuration.of(groups).kind for label, groups in sequences.items()}
    people = people.assign(kind=people["configuration"].map(kinds))
    study.save("explanations", people)

    study.summary("correlation_synthetic", statistics.correlations(synthetic, response, **draws))
    study.summary("explained_synthetic", statistics.explained(synthetic, response, **draws))
    past = experiments.measure_all(lambda frame: candidates(nxp.training_rows(frame)), mobility=sequences)
    study.save("past_metrics", past, csv=True)

    study.require(people["configuration"].value_counts().max() >= 10, "A regression needs ten people with a score.")
    study.summary("correlation", statistics.correlations(people, response, **draws))
    study.summary("explained", statistics.explained(people, response, **draws))
    study.summary("explained_by_kind", statistics.mean_explained(people, response, **draws))
    study.summary("limit_explained_by_kind", statistics.mean_explained(people, "pi_max", **draws))
    study.per_person("explained", people[["configuration", "esr", "iga"]].assign(accuracy=people[response]))

    predictors = study.load("accuracy").columns.drop(["source", "configuration", "user"])
    by_predictor = pd.concat(
        statistics.explained(people, name, ["esr", "iga", "pi_max"], against="pi_max", **draws).assign(predictor=name)
        for name in predictors
    )
    study.summary("explained_by_predictor", by_predictor.query("people > 0").reset_index(drop=True))
    details = study.load("accuracy_details")
    controls = [
        experiments.explanation_controls(people, past, details, name, **draws)
        for name in predictors.intersection([response, "ranker"])
    ]
    study.summary("explained_controls", pd.concat(controls, ignore_index=True))


def listed(name, *keys):
    """Every configuration of a result, for the table beneath a figure."""
    table = study.beside(name, every_configuration=True).drop(columns=["label", "own"]).fillna({"sees": ""})
    keys = [key for key in ("data_set", "configuration", "people", *keys) if key in table]
    table = table.drop(columns="kind" if "configuration" in table else [])
    return table.set_index(keys).rename_axis(index={"data_set": "data set"})


def grids(table, value="r2"):
    options = {"value": value, "label": "model", "columns": "label", "limits": (0, 1)}
    table = table[(table["kind"] == "time bins") | ~table["model"].str.contains("tationarity")]
    table = table.assign(label=table["label"].str.replace(r"([\d,]+) people", r"n=\1", regex=True))
    return plot.facets(plot.heat_map, table.dropna(subset=value), "kind", across=1, share="", **options)


# %% [markdown]
# ## The paper's finding
#
# The paper reports an $R^2$ of about 0.59 for ESR on next places, and 0.88 for IGA on time bins.

# %%
fits = study.beside("explained")
figure = plot.facets(
    plot.intervals,
    fits[fits["model"].isin(["ESR", "IGA", "Fano limit"])],
    by="kind",
    xlabel="Out-of-fold R²",
    share="x",
    value="r2",
    label="label",
    hue="model",
    limits=(-0.3, 1),
)

# %% tags=["hide-input"]
study.figure(
    figure,
    "How much of the forest's accuracy the paper's two metrics and the limit explain, with 95% intervals."
    + (f" For this study's own people the predictor is {response}." if response != "forest" else ""),
    "Dots with intervals for ESR, IGA and the Fano limit in each data set.",
    name="metrics-against-the-limit",
)
study.figure(
    grids(fits),
    "Out-of-fold R² of every model: the paper's Table 8. Stationarity is 0 for everyone's next places, so its "
    "models are left out there. The table has every configuration, with intervals.",
    "A heat map of R² by model and data set, for next places and for hours.",
    table=listed("explained", "model"),
    name="smolak-table-8",
)

# %% tags=["remove-input"]
for kind, metric in {"next place": "ESR", "time bins": "IGA"}.items():
    own = fits.query("own and kind == @kind").set_index("model")
    if len(own) and own.at["Fano limit", "r2"] > own.at[metric, "r2"]:
        limit, paper = (statistics.quoted(own.loc[model], "r2") for model in ("Fano limit", metric))
        note = (
            f" for {metric}." + " They are simulated, and the example above came out the other way." * study.simulated
        )
        study.say(f"For this study's own people ({kind}) the limit wins, with {limit} against {paper}{note}")

# %% [markdown]
# An $R^2$ depends on how much people differ, and can be the work of a few at one end. Twenty made-up
# people have no pattern until two extreme ones join them, as the squared correlation shows:

# %% tags=["example"]
import numpy as np

rng = np.random.default_rng(0)
metric, score = rng.normal(0.4, 0.05, size=(2, 20))
print(f"twenty alike: {np.corrcoef(metric, score)[0, 1] ** 2:.2f}")
metric, score = np.append(metric, [0.9, 0.95]), np.append(score, [0.9, 0.95])
print(f"and two more: {np.corrcoef(metric, score)[0, 1] ** 2:.2f}")

# %% [markdown]
# So look at the points.

# %% tags=["hide-input"]
with study.optional():
    each = study.beside("explained", per_person=True).query("kind == 'next place'")
    study.require(len(each), "No data set has enough people's next places.")
    study.figure(
        plot.facets(plot.scatter, each, "label", "ESR", "Accuracy", x="esr", y="accuracy"),
        "Accuracy on next places against ESR, a point for each person: the paper's Figure 6.",
        "A scatter plot for each data set, in which accuracy rises with ESR.",
        name="smolak-figure-6",
    )

# %% [markdown]
# ## Does it survive today's predictors?
#
# The forest stops learning when the test begins, so what the test shares with the training part is all that it can get
# right. The learning {term}`Markov chains <Markov chain>`, {term}`pattern_learning <pattern>` and {term}`ranker` go on
# remembering each visit during the test. The fits are repeated with their accuracies, on the same people.
#
# Two intervals can overlap while one candidate is reliably ahead, so we take the *lead*: the difference in $R^2$, with
# both scored on the same resampled people. For the simulated people:

# %% tags=["example"]
both = with_test.assign(forest=forest, configuration="next place").reset_index()
for name in ("forest", "pattern_learning"):
    fits = statistics.explained(both, name, ["esr", "pi_max"], against="pi_max")
    lead = statistics.quoted(fits.iloc[0], "lead", "+.2f")
    print(f"ESR's lead over the limit for {name}: {lead}")

# %% tags=["hide-input"]
today = ["forest", "markov1_learning", "markov2_decay", "pattern_learning", "ranker"]
fits = study.beside("explained_by_predictor")
is_papers = fits["model"] == fits["kind"].map({"next place": "ESR", "time bins": "IGA"})
leads = fits[is_papers & fits["predictor"].isin(today)]
with study.optional():
    study.require(len(leads), "No data set has these predictors' scores.")
    scale = "R² of ESR (next places) or IGA (time bins), less the limit's"
    dots = {"share": "x", "value": "lead", "label": "label", "hue": "predictor", "limits": (-0.5, 1)}
    figure = plot.facets(plot.intervals, leads, "kind", scale, **dots)
    for ax in figure.axes:
        ax.axvline(0, color="black", linewidth=0.8)
    study.figure(
        figure,
        "The lead of the paper's metric over the Fano limit, with paired 95% intervals. To the right of the line, the "
        "paper's finding holds. The table has each R², for every predictor.",
        "Dots with intervals for five predictors in each data set.",
        table=listed("explained_by_predictor", "predictor", "model"),
        name="explained-by-predictor",
    )


# %% tags=["remove-input"]
def ahead(rows):
    return f"{(rows['lead_low'] > 0).sum()} of {len(rows)}"


leads = leads.query("not own").dropna(subset="lead")
for kind, metric in {"next place": "On next places, ESR", "time bins": "On hours, IGA"}.items():
    if len(rows := leads[leads["kind"] == kind]):
        frozen, learning = rows.query("predictor == 'forest'"), rows.query("predictor != 'forest'")
        study.say(
            f"{metric} is clearly ahead of the limit, with the whole interval above zero, in {ahead(frozen)} public data "
            f"sets for the forest, and in {ahead(learning)} cases for the four predictors that go on learning "
            f"({ahead(rows[rows['predictor'] == 'ranker'])} for the ranker). It is clearly behind in {(rows['lead_high'] < 0).sum() or 'none'}."
        )

# %% [markdown]
# ## The control: explaining is not foretelling
#
# The paper's metrics look at the test, as the accuracy does. Three comparisons show what that is worth.
#
# - **A cheap predictor's own accuracy** on the same test is a rival explanation: here a first-order Markov chain's, and
#   `pattern_learning`'s. Our own metric {term}`merged` is [close to being such a predictor](13_merged.ipynb).
# - **The past alone** gives the same candidates from the training rows, which is all that anyone has beforehand.
# - **The noise ceiling** is the $R^2$ that a perfect forecast would score, and has nothing to do with the
#   {term}`ceiling` on a person's accuracy. A test is short, so part of each accuracy is luck:
#
# $$
# R^2_\text{ceiling} = 1 - \frac{\text{mean sampling variance}}{\text{variance of accuracy}} .
# $$ (noise-ceiling)
#
# For the simulated people, a cheap chain's score can be set beside ESR:

# %% tags=["example"]
print("with the test")
show(with_test, ["esr", "markov1"])
print("from the past alone")
show(past_alone, ["esr", "markov1"])

# %% [markdown]
# As for luck, give a thousand made-up people a known chance of a hit. Even that chance, the perfect forecast, explains only part of
# a short test:

# %% tags=["example"]
chance = rng.uniform(0.3, 0.7, size=1000)
for n_targets in (20, 100, 1000):
    scored = rng.binomial(n_targets, chance) / n_targets
    ceiling = 1 - np.var(scored - chance) / np.var(scored)
    print(f"{n_targets} targets: R² {ceiling:.2f}")

# %% [markdown]
# The noise ceiling is rough, but a candidate that is well above it has been reading the luck.
#
# ```{dropdown} How the luck is estimated
# Real hits come in runs, so the sampling variance is not the binomial one. It is estimated from how far a person's hit
# rate swings within the test, as measured by a sine wave as long as the test. On simulated people, whose test can be
# repeated, that is at worst about 1.5 times the truth. It is too high for a test of about a week, whose rhythm it takes
# for luck, and too low for runs that last much of the test.
# ```

# %% tags=["hide-input"]
with study.optional():
    controls = study.beside("explained_controls").query("predictor != 'ranker'")
    controls["model"] = (controls["model"] + ", " + controls["sees"]).fillna(controls["model"])
    study.figure(
        grids(controls),
        "Out-of-fold R² of the forest's accuracy, from candidates that see the test and from the past alone, for the "
        "people whose past is long enough to split again. The table adds intervals, and the same for ranker.",
        "A heat map of R², high for the candidates that see the test and lower for those that do not.",
        table=listed("explained_controls", "predictor", "sees", "model"),
        name="explained-from-the-past",
    )

# %% tags=["remove-input"]
with study.optional():
    controls = study.beside("explained_controls").query("not own and predictor == 'forest'").fillna({"sees": ""})
    study.require(len(controls) and len(leads), "There are no results on public data.")
    is_papers = controls["model"] == controls["kind"].map({"next place": "ESR", "time bins": "IGA"})
    r2 = controls.assign(model=controls["model"].mask(is_papers, "metric"))
    r2 = r2.groupby(["model", "sees"])["r2"].apply(lambda values: f"{values.min():z.2f} to {values.max():z.2f}")
    study.say(
        f"On the public data the paper's metric explains {r2['metric', 'with the test']} with the test, and a "
        f"first-order chain's accuracy {r2['markov1', 'with the test']}. From the past alone the metric explains "
        f"{r2['metric', 'past alone']}, and the limit {r2['Fano limit', 'past alone']}. The noise ceiling is "
        f"{r2['noise ceiling', '']}."
    )
    largest = controls.query("kind == 'next place'").nlargest(1, "people").iloc[0]
    rows = controls.query("label == @largest.label and kind == 'next place'").set_index(["model", "sees"])
    r2 = rows.apply(statistics.quoted, axis="columns", args=("r2", ".0%"))
    study.answer(
        "A person is easy to predict chiefly when their later visits repeat their earlier ones. Among "
        f"{largest['people']:,} people's check-ins, repetition explains {r2['ESR', 'with the test']} of the differences in accuracy, and the "
        f"theoretical limit on predictability {r2['Fano limit', 'with the test']}. But that is hindsight: measured from the past alone, the two "
        f"explain {r2['ESR', 'past alone']} and {r2['Fano limit', 'past alone']}."
    )

# %% [markdown]
# For a figure that can be had beforehand, see [the forecast of accuracy](13_merged.ipynb).
#
# ## The paper's other tables
#
# Spearman's correlation asks only whether a metric puts people in the right order. For the simulated people:

# %% tags=["example"]
ranks = statistics.correlations(both, "forest", ["esr", "iga", "pi_max"])
for _, rank in ranks.iterrows():
    print(f"{rank['model']:12}{statistics.quoted(rank, 'rho')}")

# %% [markdown]
# The first figure has it for each data set. The second explains the limit in place of the accuracy: stationarity and
# regularity were proposed for that, and if the limit and the accuracy were two views of one thing, the same models would
# explain both. An $R^2$ far below zero comes from an exponential curve that was carried out to one unusual person.

# %% tags=["hide-input"]
study.figure(
    grids(study.beside("correlation"), "rho"),
    "Spearman's correlation of each metric with the forest's accuracy: the paper's Table 6.",
    "A heat map of correlations by metric and data set.",
    table=listed("correlation", "model"),
    name="smolak-table-6",
)
by_kind = study.beside("limit_explained_by_kind")
most = by_kind.groupby(["data_set", "kind"])["people"].transform("max")
study.figure(
    grids(by_kind.assign(label=by_kind["data_set"] + most.map("\n{:,.0f} people".format))),
    "Out-of-fold R² of the Fano limit, averaged over the configurations of each kind: the paper's Table 9.",
    "A heat map of R² by model and data set.",
    table=listed("limit_explained_by_kind", "kind", "model"),
    name="smolak-table-9",
)

# %% [markdown]
# The paper also tries [synthetic sequences](03_sequences.ipynb). Each family is fitted alone, and each sequence stands
# for a person.

# %% tags=["remove-input"]
for name, value, what, number in [("correlation", "rho", "Spearman's correlation", 5), ("explained", "r2", "R²", 7)]:
    with study.optional():
        table = study.load(f"summary/{name}_synthetic")
        study.require(table[value].notna().any(), "A regression needs ten synthetic sequences of a family.")
        study.figure(
            plot.heat_map(table, value, "model", "configuration", limits=(0, 1)),
            f"{what} for the accuracy of {response} on {study.settings.synthetic_sequences} synthetic sequences "
            f"of each family: the paper's Table {number}.",
            f"A heat map of {what} by model and family.",
            simulated=True,
            table=statistics.wide(table, "model", "configuration", value),
            name=f"smolak-table-{number}",
        )
