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
#     part: reference
# ---

# %% [markdown]
# # Findings
#
# What holds on real data? This page is computed from tables kept with the project, so it is the same in every copy of
# the book. Brackets hold 95% intervals. The three papers used private records, and we have [public ones](#the-data-sets):
# students' phones, taxis, cell towers in Hangzhou, the check-ins of Foursquare and Gowalla, and three cities' crowds.
# Each analysis keeps those who have enough data for it, and our own methods are scored on a held-out half of the 49
# students, so the numbers of people vary.
#
# ## Is movement 93% predictable?
#
# **For students on one campus, hour by hour, yes. For Hangzhou's phones, or for the next move, no.** The 93% of
# {cite:t}`song2010` is no predictor's score. It is a {term}`limit`: the highest share of right guesses at the next
# hour's place that a person's {term}`entropy`, or disorder, is said to allow. Their typical subscriber had 0.8 bits of
# entropy and 64 places.

# %% tags=["example"]
import nextplace as nxp

entropy_bits, n_places = 0.8, 64
print(f"The limit is {nxp.fano(entropy_bits, n_places):.0%}.")

# %% [markdown]
# We follow their method, except that we [fill the empty hours](09_gaps.ipynb) in our own way. Two kinds of
# *preprocessing* turn positions into places. *The paper's* is that of {cite:t}`smolak2022`, and takes towers and
# check-ins as they stand. *Ours* repairs faulty positions, and for Song's hours keeps every place under 200 m wide. A
# distance such as “33 m” means that stops within it of one another count as one place.
#
# Song's claims are about people's lives, and a taxi is a vehicle with several drivers, so this page leaves the taxis out
# of them and of the hourly limits. The chapters on [the limit](10_limits.ipynb) and on
# [regularity](11_regularity.ipynb) show the taxis, which fail several of those claims.

# %% tags=["hide-input"]
import pandas as pd

from nextplace import experiments, plot, statistics

study = nxp.open_study("reference")


def both_ways(name):
    """A table of every public data set, under each preprocessing."""
    tables = {"the paper's": study.beside(name, paper=True), "ours": study.beside(name)}
    return pd.concat(tables, names=["preprocessing", None]).reset_index("preprocessing")


hourly = both_ways("song_limits").query("knowing == 'order of visits' and data_set != 'Taxis'")
entropies = both_ways("entropies")
quoted = statistics.quoted
NAMED = {"Hangzhou": "towers", "Foursquare": "venues", "Gowalla": "venues"}


def scope(row):
    """The people and the resolution behind a row."""
    return f"{row['people']:,.0f} people, {NAMED.get(row['data_set']) or row['configuration'].split(', ')[1]}"


def cited(row, value, spec=".0%"):
    return f"{quoted(row, value, spec)} for {row['data_set']} ({scope(row)})"


def listed(table, keys, columns):
    return table.set_index(keys).filter(regex=columns).rename_axis(index={"data_set": "data set"})


def span(rows, value, spec=".0%"):
    """From the data set with the lowest value to that with the highest."""
    rows = rows.sort_values(value)
    return f"from {cited(rows.iloc[0], value, spec)} to {cited(rows.iloc[-1], value, spec)}"


moves = entropies.query("kind == 'next place' and preprocessing == 'ours'")
moves = moves.rename(columns=lambda name: name.replace("Π max", "limit"))
shown = pd.concat([hourly.assign(question="Where in the next hour?"), moves.assign(question="Where to next?")])
sources = shown["data_set"].str.removesuffix(", thinned").to_numpy()
shown = pd.concat([rows for _, rows in shown.groupby(sources, sort=False)], ignore_index=True)
way = shown["preprocessing"].map({"the paper's": ", the paper's\n", "ours": "\n"})
shown["label"] = shown["data_set"] + way + shown.apply(scope, axis="columns")
figure = plot.facets(plot.intervals, shown, "question", "Limit", share="x", value="limit", label="label")
for ax in figure.axes:
    ax.axvline(0.93, color="black", linestyle="--", linewidth=0.8)
study.figure(
    figure,
    "The limit against Song et al.'s 93% (dashed). First, the median for hours, among those who pass their criteria; "
    "“thinned” hides 70% of the students' hours, as sparse call records would. Then, the mean for the next place. The "
    "preprocessing is ours unless it says otherwise.",
    "Dots with intervals. The students' hourly limits lie above 93%, and Hangzhou's and all for next places far below.",
    table=listed(shown, ["question", "data_set", "preprocessing"], "^(configuration|people|limit)"),
    name="limit-against-93",
)

# %% tags=["remove-input"]
limits = hourly.set_index(["data_set", "preprocessing"], drop=False)
students = limits.loc["StudentLife", "ours"]
towers, raw_towers = limits.loc["Hangzhou", "ours"], limits.loc["Hangzhou", "the paper's"]
accuracy = study.beside("accuracy")
scores = accuracy.query("kind == 'next place' and predictor != 'Fano limit'")
best_moves = scores.sort_values("accuracy").drop_duplicates("data_set", keep="last")
on_campus = accuracy.query("data_set == 'StudentLife'").set_index(["kind", "predictor"])
stay = on_campus.loc["time bins", "stay"]
extrapolated = study.beside("song_treatments").query("data_set == 'Hangzhou' and treatment == 'extrapolation'").iloc[0]
fewest, most = best_moves.iloc[0], best_moves.iloc[-1]
study.answer(
    "Movement is 93% predictable only for some people, and only in the sense that they mostly stay put. The estimated "
    f"limit on guessing the next hour's place is {quoted(students, 'limit', '.0%')} for {students['people']} students, but "
    f"{quoted(towers, 'limit', '.0%')} for {towers['people']} phone users in Hangzhou ({extrapolated['limit']:.0%} if "
    "their empty hours are treated as we think Song et al. did). Of actual moves, our best predictor gets from "
    f"{quoted(fewest, 'accuracy', '.0%')} in {fewest['data_set']} to {quoted(most, 'accuracy', '.0%')} in {most['data_set']}."
)
sizes = study.beside("song_resolutions", every_configuration=True).query("data_set == 'StudentLife'")
sizes = sizes.set_index(sizes["configuration"].str.removeprefix("1 h, "))
at = {size: f"{row['pi_max']:.0%} among {row['n_places']:.0f} places" for size, row in sizes.iterrows()}
study.say(
    f"The students' limit depends on what counts as a place. For the {sizes['people'].max()} whom we can compare, it is "
    f"{at['200 m wide']} when none is over 200 m wide. The paper's rule at 204 m chains most of the campus together, "
    f"which flatters them with {at['204 m']}."
)
counts = study.beside("song_records", paper=True).set_index("data_set").loc["Hangzhou"]
study.say(
    f"Only {counts['kept']} of Hangzhou's {counts['people']} phones have as many records as Song et al. ask for. How their "
    f"empty hours are treated matters: our reconstruction of Song's way gives {quoted(extrapolated, 'limit', '.0%')}. Our "
    f"repair of false flips between towers does not: without it the limit is {quoted(raw_towers, 'limit', '.0%')}."
)

# %% [markdown]
# [The chapter on the limit](10_limits.ipynb) has the method.
#
# ## How much of that is staying put?
#
# **Nearly all of the students' hourly score.** A predictor's {term}`accuracy` is its share of right guesses in the last
# fifth of a person's record, the *test*. The best of Smolak et al.'s predictors was a random {term}`forest`. They did not
# try `stay`, the guess that nobody ever moves. Here it is on ten simulated people:

# %% tags=["example"]
stays = nxp.simulate_people(10, days=28, seed=0).stays
hours = nxp.bin_sequences(stays, "1h")
right = nxp.accuracy(hours, "stay")["stay"].mean()
print(f"Staying put is right for {right:.0%} of hours.")

# %% tags=["remove-input"]
forest_hours, forest_moves = (on_campus.loc[kind, "forest"] for kind in ("time bins", "next place"))
study.say(
    f"For {stay['people']} real students and places of 33 m, staying put is right for "
    f"{quoted(stay, 'accuracy', '.0%')} of hours, and the forest for {quoted(forest_hours, 'accuracy', '.0%')}. Asked where "
    f"the next move leads, the forest falls to {quoted(forest_moves, 'accuracy', '.0%')} ({forest_moves['people']} "
    f"students). The best of all our predictors then runs {span(best_moves, 'accuracy')}."
)

# %% [markdown]
# [The chapter on predictions](05_predictions.ipynb) compares them all.
#
# ## How much room is left for a better predictor?
#
# **Probably less than Song's limit suggests, but we cannot say firmly.** The *room* is a limit less the best accuracy that we reach. Beside Song's limit we
# give the {term}`refined limit`, which counts only the places that can come next, and our {term}`ceiling`, which
# estimates the best accuracy directly. For the moves of the same simulated people:

# %% tags=["example"]
next_places = nxp.place_sequences(stays)
reached = nxp.accuracy(next_places, "pattern_learning")["pattern_learning"].mean()
allowed = nxp.refined_limits(next_places).mean()
print(f"A good predictor reaches {reached:.0%}.")
print(f"Song's limit is {allowed['pi_max']:.0%}.")
print(f"The refined limit is {allowed['pi_refined']:.0%}.")

# %% tags=["remove-input"]
room = study.beside("room_left").query("kind == 'next place'")
room = {name: rows.assign(**100 * rows.filter(like="room")) for name, rows in room.groupby("limit")}
ends = (room[name]["room"].agg(["min", "max"]) for name in ("refined", "ceiling"))
refined, ceiling = (f"{low:z.0f} to {high:z.0f}".replace("-", "−") for low, high in ends)
study.say(
    "For real next places, the room under Song's limit runs, in points of accuracy, "
    f"{span(room['Fano limit'], 'room', '.0f')}. For the same five sets of people, the refined limit leaves "
    f"{refined} points, and the ceiling {ceiling}. "
    "A figure under zero means that our predictor already passes that estimate."
)
unseen = pd.read_csv(study.reference / "studentlife/simulated/ceiling_by_group.csv", index_col="group").loc["unseen"]
study.say(
    "The ceiling is no sure guide. On kinds of simulated sequence that it was not tuned on, it misses the true best "
    f"accuracy by {quoted(100 * unseen, 'ceiling_error', '.1f')} points on average, while Song's limit misses by "
    f"{quoted(100 * unseen, 'fano_error', '.1f')}. It errs low, by {-100 * unseen['ceiling_bias']:.0f} points on average, "
    "and so understates the room."
)

# %% [markdown]
# [The chapter on the ceiling](14_ceiling.ipynb) adds the limits given the clock, and that of the routine alone.
#
# ## What makes one person easier to predict than another?
#
# **How much their test repeats their past.** Smolak et al. found that the limit says little about it, and that two
# measures of repetition say a lot: {term}`ESR` for {term}`next places <next-place sequence>`, and {term}`IGA` for
# {term}`time bins <time-bin sequence>` such as hours. ESR slides the test along the past, and counts the matches at its
# best position. IGA lets each piece of the test find its own. Here are two made-up tests, with a letter for each place:
# the first matches throughout, and the second in four letters of six.

# %% tags=["example"]
past = "HWHWHGHWHWHG"
for test in ("HWHWHG", "HCHPHG"):
    print(f"{test}: ESR {nxp.repeatability(past, test).esr:.2f}")

# %% [markdown]
# {term}`R² <out-of-fold R²>` is the share of the differences between people that such a measure explains.

# %% tags=["hide-input"]
fits = both_ways("explained")
is_papers_metric = fits["model"] == fits["kind"].map({"next place": "ESR", "time bins": "IGA"})
fits = fits[is_papers_metric | (fits["model"] == "Fano limit")]
people = fits.groupby(["kind", "data_set"])["people"].transform(lambda n: " or ".join(f"{k:,}" for k in n.unique()))
fits = fits.assign(
    label=fits["data_set"] + "\n" + people + " people, " + fits["data_set"].map(NAMED).fillna("33 m"),
    series=fits["model"].replace({"ESR": "ESR or IGA", "IGA": "ESR or IGA", "Fano limit": "the limit"})
    + fits["preprocessing"].map({"the paper's": ", the paper's preprocessing", "ours": ", our preprocessing"}),
)
series = [f"{model}, {way} preprocessing" for model in ("ESR or IGA", "the limit") for way in ("the paper's", "our")]
options = {"value": "r2", "label": "label", "hue": "series", "limits": (-0.25, 1)}
ordered = fits.assign(series=pd.Categorical(fits["series"], series))
study.figure(
    plot.facets(plot.intervals, ordered, "kind", "R² of the forest's accuracy", share="x", **options),
    "How much of the forest's accuracy is explained by repetition and by the limit, under each preprocessing, for next "
    "places and for hours. Where two numbers of people are given, the first is for the paper's preprocessing.",
    "Dots and intervals of R² for five data sets. Repetition lies to the right of the limit in nearly all.",
    table=listed(fits, ["kind", "data_set", "model", "preprocessing"], "^(people|r2)"),
    name="repetition-against-the-limit",
)


# %% tags=["remove-input"]
def papers_metric(table):
    return table[table["model"] == table["kind"].map({"next place": "ESR", "time bins": "IGA"})]


def ahead(predictor, kind):
    rows = leads[(leads["predictor"] == predictor) & (leads["kind"] == kind)]
    return f"{(rows['lead_low'] > 0).sum()} of {len(rows)}"


large = fits.query("preprocessing != 'ours'").set_index(["data_set", "model"], drop=False)
leads = papers_metric(study.beside("explained_by_predictor"))
study.say(
    "Their finding holds at a thousand people, though not everywhere by as much. With the paper's preprocessing, ESR "
    f"explains {cited(large.loc['Foursquare', 'ESR'], 'r2', '.2f')} and the limit "
    f"{quoted(large.loc['Foursquare', 'Fano limit'], 'r2')}. ESR explains {cited(large.loc['Gowalla', 'ESR'], 'r2', '.2f')} "
    f"and the limit {quoted(large.loc['Gowalla', 'Fano limit'], 'r2')}. With ours, repetition is clearly ahead in "
    f"{ahead('forest', 'next place')} data sets on next places, and in {ahead('forest', 'time bins')} on hours."
)
study.say(
    "Today's predictors go on learning during the test. The finding survives them on next places, and mostly not on "
    "hours. For our ranker, which learns from everybody's visits, "
    f"those counts are {ahead('ranker', 'next place')} and {ahead('ranker', 'time bins')}. For a learning Markov "
    f"chain, which guesses from the last place, they are {ahead('markov1_learning', 'next place')} and {ahead('markov1_learning', 'time bins')}."
)

# %% [markdown]
# [The chapter on regressions](07_regression.ipynb#explained-by-predictor) has the {term}`ranker`, the
# {term}`Markov chains <Markov chain>` and the rest.
#
# ## Can a person's accuracy be foretold?
#
# **Only in part.** ESR and IGA look at the test, so they explain an accuracy only afterwards. The control that the paper
# lacks is to compute them from the past alone.

# %% tags=["remove-input"]
controls = study.beside("explained_controls").query("data_set == 'Foursquare' and predictor == 'forest'")
controls = controls.fillna({"sees": ""}).set_index(["model", "sees"])
study.say(
    f"Much of their advantage then goes. Without sight of the test, ESR's R² is {cited(controls.loc['ESR', 'past alone'], 'r2', '.2f')}, and "
    f"the limit's {quoted(controls.loc['Fano limit', 'past alone'], 'r2')}. With sight of it, a cheap Markov chain's own "
    f"accuracy explains {quoted(controls.loc['markov1', 'with the test'], 'r2')}. A test is short, so luck alone keeps "
    f"even a perfect forecast to about {controls.at[('noise ceiling', ''), 'r2']:.2f}."
)
forecasts = study.beside("accuracy_forecast").query("data_set == 'Foursquare' and predictor == 'pattern_learning'")
forecast, past_limit = (forecasts.set_index("model").loc[model] for model in ("forecast", "limit of the past"))
study.say(
    f"Our own forecast of a learning predictor's accuracy, made from the past alone, reaches {quoted(forecast, 'r2')} for "
    f"the same people. The past's limit explains {past_limit['r2']:.2f} of that predictor's accuracy, so the gain is only "
    f"{quoted(forecast, 'lead')}. The forecast's 90% interval holds the accuracy of {quoted(forecast, 'coverage', '.0%')} of these people."
)

# %% [markdown]
# See [the control](07_regression.ipynb#explained-from-the-past) and [the forecast](13_merged.ipynb).
#
# ## Do gaps and preprocessing change the answers?
#
# **Both change the figures. That repetition beats the limit mostly survives.** Call records leave most hours empty;
# {term}`q` is that share. We hid hours from students whose records are nearly complete, and tried to recover their
# entropy. We also repeated the main analysis under every reasonable way of finding places, which is called a
# {term}`specification curve`. Here are the gaps for one simulated person:

# %% tags=["example"]
complete = nxp.simulate_calls(1, days=70, seed=0).hourly[["user", "place"]]
seen = nxp.hide_hours(complete, q=0.7, pattern="bursts", seed=0)
print(f"every hour known: {nxp.lz_entropy(complete['place']):.2f} bits")
for gaps in ("drop", "impute"):
    bits = nxp.predictability(seen, gaps=gaps)["s_real"].iloc[0]
    print(f"70% hidden, {gaps=}: {bits:.2f} bits")

# %% tags=["remove-input"]
errors = study.beside("gap_errors_held_out").query("q == 0.7 and pattern == 'bursts'").set_index("method")
filled = errors.loc["imputation"]
study.say(
    f"On real phones, with 70% of hours hidden in bursts, simply dropping them puts the median entropy out by "
    f"{cited(errors.loc['gaps dropped'], 'error')}. Filling them from a model of the person, as this book does, puts it "
    f"out by {quoted(filled, 'error', '.0%')}, with a bias of {quoted(filled, 'bias', '+.0%')}."
)
curves = study.beside("specification_verdicts")
curves, learning = (curves[curves["predictor"] == name] for name in ("markov1", "markov1_learning"))
first = curves.query("data_set == 'StudentLife' and sequence == 'next place'").iloc[0]
study.say(
    f"For one group of {first['people']} students, as the rules vary and places go from "
    f"33 to 500 m, the limit for next places runs from {first['pi_max_min']:.0%} to {first['pi_max_max']:.0%}. But "
    f"repetition explains a Markov chain's accuracy better than the limit in {curves['leads'].sum()} of the "
    f"{curves['specifications'].sum()} specifications for students and taxis. If the chain goes on learning, that is "
    f"{learning['leads'].sum()}, and only {learning.set_index(['data_set', 'sequence']).at[('StudentLife', 'time bins'), 'leads']} "
    f"of {first['specifications']} for the students' hours."
)

# %% [markdown]
# See [the chapter on gaps](09_gaps.ipynb) and [the curves](15_preprocessing.ipynb).
#
# ## How regular is a city?
#
# **Very regular as a whole, and somewhat less at a single site.** {cite:t}`kondor2017` compare each count of a crowd
# with the {term}`typical week`, scaled to that week's total, by a {term}`score Φ <predictability score>` that is 1 where the two agree.
# Auckland's pedestrians are a few lines away:

# %% tags=["example"]
from nextplace import city

sensors, _ = city.auckland()
year = city.total(sensors.loc["2024"])
typical_week = city.typical(year, "week")
print(f"Φ in 2024: {city.overall_score(year, typical_week):.2f}")

# %% tags=["remove-input"]
levels = study.beside("city_levels").set_index(["level", "data_set"])
sites = study.beside("city_counts").set_index("data_set")
*others, last = (
    f"{quoted(row, 'own_week')} for {name}'s {sites.at[name, 'sites']} sites"
    + f" ({sites.at[name, 'interval (min)']:g}-minute totals)" * bool(sites.at[name, "interval (min)"] != 60)
    for name, row in levels.loc["city"].iterrows()
)
single = levels.loc["sites", "own_week"]
matches = study.beside("city_known_events").set_index("method")
rule = matches.loc["the paper's rule"]
study.say(
    f"For a whole city, Φ is {', '.join(others)}, and {last}. Single sites score {single.min():.2f} to "
    f"{single.max():.2f}. But the paper's rule for unusual days misses frequent events, which come to look usual. It finds "
    f"{rule['found']} of {rule['known']} football matches in Melbourne, and our detector "
    f"{matches.at['robust', 'found']}."
)

# %% [markdown]
# A book built from counts, or from the built-in data, has chapters on [the models](17_city_models.ipynb) and
# [the events](19_city_events.ipynb#known-events).
#
# ## The data sets
#
# **Our data is not theirs.** The papers had 500 London phones, 45,000 subscribers of one carrier, and London's mobile
# network. A claim that fails here has failed to carry over; it has not been shown false of the authors' data.
# [How to cite](../book/citing.md#the-data-sets) credits each source.

# %% tags=["hide-input"]
data_sets = experiments.data_sets(study.reference)
study.table(data_sets, "The public data sets. The predictors train on everybody.", name="reference-studies")

# %% [markdown]
# **Check-ins are not whereabouts.** They are the visits that a person chose to announce, a few each week. The "next
# place" is the next check-in, which may be days later, so accuracy here says where someone will next be seen. Nearly all
# their hours are empty, so they test no claim about time bins and none of Song's. Smolak et al.'s filter would keep
# none of these people, and one of Hangzhou's, so "the paper's preprocessing" leaves those records unfiltered. Our copy
# of Foursquare also lacks the rarely visited venues, which flatters its predictability; Gowalla keeps them.
#
# Every study has the `quick` predictors that yours would have: a forest of 100 trees, and a {term}`GRU`, a small neural
# network, of 32 units. Only StudentLife with the paper's preprocessing has 500 trees and 128 units. The paper searched
# larger sizes, and asked for a month of data where we ask for two weeks.
#
# Every table behind this page is open to you. Here are the ranker's scores on next places:

# %%
study = nxp.open_study("reference")
table = study.beside("accuracy").set_index("data_set").rename_axis(None)
ranker = table.query("predictor == 'ranker' and kind == 'next place'")
print(ranker[["people", "accuracy"]].round(2))

# %% [markdown]
# ## The claims, one by one
#
# Each claim is stated with the rule that we judge it by, and ✓ or ✗ applies that rule to one data set. It *holds* if
# every data set that can test it agrees, and *in part* if only some do. The rules are ours, and were written with the
# data in view, so read the figures too. The verdict is for the paper's preprocessing; a line with ↳ shows where ours
# changes a mark, and the thinned students have ours alone. A claim about one {term}`configuration` is judged on the smallest places.

# %% tags=["hide-input"]
papers = {"smolak": "Smolak et al.", "song": "Song et al.", "kondor": "Kondor et al."}
claims = {paper: experiments.verdicts(paper, study.reference) for paper in papers}
every = pd.concat(claims)
tally = ", ".join(f"“{verdict}” for {count}" for verdict, count in every["verdict"].value_counts().items())
n_changed = (every["verdict"] != every["verdict_ours"]).sum()
study.say(f"Of the {len(every)} claims, the verdict is {tally}. Our preprocessing changes {n_changed} of them.")


def show(paper):
    rows = claims[paper]
    changed = ("\nWith our preprocessing: " + rows["verdict_ours"]).where(rows["verdict"] != rows["verdict_ours"], "")
    cards = {"claim": rows["claim"], "verdict": rows["verdict"].str.capitalize() + changed}
    cards["evidence"] = ("The paper: " + rows["published"] + "\n" + rows["evidence"]).str.strip()
    study.table(pd.DataFrame(cards), f"The claims of {papers[paper]} on public data.", name=f"{paper}-claims")


# %% [markdown]
# ### Smolak et al.: what explains accuracy
#
# {term}`Regularity <regularity>` is a sequence's length over its number of places, and {term}`stationarity` and
# NStationarity measure how often it stays put. Each R² is a mean over the configurations of its kind.

# %% tags=["hide-input"]
show("smolak")

# %% [markdown]
# Their Markov chains and their GRU *draw* a place at random from the predicted probabilities, while their forest names
# the likeliest.

# %% tags=["remove-input"]
losses = study.beside("drawing_loss", paper=True).query("kind == 'next place' and predictor == 'markov1'")
losses = losses.assign(**100 * losses.filter(like="lead"))
study.say(f"On next places, drawing costs a first-order chain, in points of accuracy, {span(losses, 'lead', '.0f')}.")

# %% [markdown]
# ### Song et al.: the limit
#
# $R$ is the share of a person's records at their commonest place for that hour of the week. It flatters short records,
# since a lone record is its own commonest place, so we add it with each week {term}`held out <held-out score>`. ρ is
# Spearman's rank correlation, and the {term}`radius of gyration` is how far a person ranges.

# %% tags=["hide-input"]
show("song")

# %% [markdown]
# ### Kondor et al.: the city
#
# Each of their models is scored on counts that it contains. Their best predicts a count from the same time in three
# weeks, and one of those three is that very count. So we [also score each held out](17_city_models.ipynb#kondor-figure-4). A *pixel* is a cell
# of a grid over the city, and Δ is the shortfall of Φ that remains however large the counts.

# %% tags=["hide-input"]
show("kondor")

# %% [markdown]
# ## Which tests were not blind
#
# The book's new methods were designed with some of this data in view.
#
# - The predictor {term}`pattern` and the metric {term}`merged` were designed on simulated data and the even-numbered
#   students, and are scored on the odd-numbered ones. `pattern` was revised once after a first scoring on them.
# - The ranker was designed on validation rows. Four data sets were scored again, with the same model, after a small
#   change to the preprocessing.
# - The forecast of accuracy was designed on simulated people, the even-numbered students and the taxis.
# - The ceiling was tuned on all the simulated families but the four that its chapter calls unseen.
# - The filling of gaps was designed on simulated people, the even-numbered students and 51 taxis. The odd-numbered
#   students were scored once, and once more at 1,688 m after they showed a fault in its interval.
# - The specification curve's learning predictor was added after we saw that it changes the students' answer.
# - The detector knows no ground and no date, but its rules were written with all three cities in view, and revised after
#   a first scoring on the football matches. It also flags few days partly by design.
# - The city's forecast was tuned on the first half of each series, and is scored on the second. It was revised three
#   times after a first scoring there.
