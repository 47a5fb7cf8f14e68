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
# # The data
#
# Who was observed well enough to study? A phone that is silent half the time hides half its owner's moves, so every
# study of predictability starts by leaving people out. This part follows {cite:t}`smolak2022`, who studied 500
# Londoners' phones:
#
# 1. keep the people who were observed well enough (this chapter);
# 2. find [where they stopped](02_stays.ipynb), and turn the stops into [sequences of places](03_sequences.ipynb);
# 3. compute [how predictable each sequence could be](04_entropy.ipynb), and try [real predictors](05_predictions.ipynb);
# 4. measure [how much each sequence repeats itself](06_metrics.ipynb), and ask [what explains](07_regression.ipynb) the
#    predictors' accuracy.
#
# ## How complete is a record?
#
# A {term}`fix` is one measured position with its time. Following {cite:t}`song2010`, a person's incompleteness
# {term}`q` is
#
# $$
# q = \frac{\text{hours with no fix}}{\text{hours from first day to last}},
# $$ (incompleteness)
#
# where a day on which nobody at all has a fix is not counted. Here are two made-up phones.

# %% tags=["example"]
import pandas as pd

import nextplace as nxp

times = pd.date_range("2024-03-04", "2024-03-24 23:59", freq="20min")
steady = pd.DataFrame({"user": "steady", "time": times})
patchy = steady[steady["time"].dt.hour.between(9, 14)].assign(user="patchy")
phones = pd.concat([steady, patchy])
print(nxp.coverage(phones)[["days", "q", "kept"]])

# %% [markdown]
# The patchy phone reports for six hours a day, so its $q$ is 0.75. Smolak et al. keep people with $q < 0.4$ and about a
# month of data. The two thresholds are the settings `max_q` and `min_days`; by default two weeks are enough.
#
# ## Who is fit for which question?
#
# That filter suits a sequence of *hours*. A sequence of *next places* needs only visits, and a logger that runs on
# trips alone can have hundreds of them with nine hours in ten empty. So someone who fails on $q$ alone is still kept
# for next places if they have `min_visits` {term}`stays <stay-point>`, or stops. Calls and check-ins, which are called
# {term}`records <record>`, are sparse by nature: everyone is kept for next places, and hours allow Song's $q < 0.8$.
#
# An id need not be a person, either. Some collections file one track under several ids, and counting each would make
# every interval too narrow. Two phones side by side never agree to the last digit, so a stay with the same start and
# centre as another id's is a copy, and an id is left out if a tenth of its visits are copies from fuller ones.

# %% tags=["example"]
phone = nxp.simulate_people(1, days=21, seed=0).traces
logger = nxp.simulate_people(1, days=21, seed=4, habits="trips").traces
tracks = {"phone": phone, "logger": logger, "phone, again": phone}
fixes = pd.concat(rows.assign(user=name) for name, rows in tracks.items())

verdicts = nxp.select_people(fixes, nxp.stay_points(fixes))
print(verdicts[["q", "kept", "kept_for_bins"]].round(2))

# %% [markdown]
# Of these simulated people, the logger is kept for next places but not for hours, and the copy is left out. If you choose
# [the paper's preprocessing](../book/sequences.md) instead, GPS gets the filter on $q$ alone, and records get no filter.
#
# ## Reading the rows
#
# Some rows are lost even before that. `read_traces` takes a file or a table, recognises the columns by their names,
# and accounts for every row that it cannot use. This made-up table has a row twice, and one without a position.

# %% tags=["example"]
columns = ["id", "timestamp", "latitude", "longitude"]
lines = [
    ("ann", "2024-03-04 08:00", 51.501, -0.142),
    ("ann", "2024-03-04 08:00", 51.501, -0.142),
    ("ann", "2024-03-04 08:20", None, None),
    ("ann", "2024-03-04 08:40", 51.508, -0.128),
]
read = nxp.read_traces(pd.DataFrame(lines, columns=columns), tz="Europe/London")
print(f"{len(read)} {nxp.kind_of(read)} are left.")
for reason, n_rows in read.attrs["dropped"].items():
    print(f"Dropped {n_rows} {reason}.")

# %% [markdown]
# ## What this study read
#
# The paper's data is not public, so by default this book follows simulated people. Each has a home, perhaps a
# workplace, weekly habits and a taste for new places, and carries a phone that misplaces them and falls silent. To put
# real people in their place, see [Use your own data](../book/own-data.md). The rows may be too many for memory, so
# the chapters take them a {class}`group <nextplace.Groups>` of people at a time.

# %%
study = nxp.open_study()
settings = study.settings
if study.simulated:
    n_people, days = settings.simulated_people, settings.simulated_days
    simulated, true_stays, _ = nxp.simulate_people(n_people, days, settings.seed)
    study.save("traces", simulated)
else:
    account = study.read_traces()
traces = study.groups("traces")

# %% tags=["hide-input"]
import sys

from nextplace import plot, statistics

if study.simulated:
    study.save("true_stays", true_stays)
    account = {}
first_person = traces.first(1)
kind = nxp.kind_of(first_person)
n_people, n_used = map(sum, zip(*((own["user"].nunique(), len(own)) for own in traces), strict=True))
dropped = account.get("dropped", {})
rows = {"read": account.get("rows_read", n_used), **{f"dropped {why}": n for why, n in dropped.items()}}
study.summary("input", pd.DataFrame({"kind": [kind], "people": n_people, "rows": n_used}))
study.summary("rows", pd.DataFrame({"rows": rows | {"used": n_used}}))

who = ("simulated " if study.simulated else "") + ("person" if n_people == 1 else "people")
study.say(f"This study has {n_used:,} rows from {n_people:,} {who}. They are {nxp.describe_kind(kind)}.", terminal=True)
for line in nxp.account_lines(account):
    print(f"  {line}", file=sys.stderr)  # A file's name may be a person's, so the names stay off the page.
for reason, n_rows in dropped.items():
    study.say(f"Dropped {n_rows:,} {'row' if n_rows == 1 else 'rows'} {reason}.")
for reason, names in account.get("skipped", {}).items():
    study.say(f"Files or sheets skipped ({reason}): {len(names):,}.")
if not study.simulated and not dropped:
    study.say("No row was dropped.")
if kind != "symbols":
    zone = first_person["start" if kind == "visits" else "time"].dt.tz
    hint = "" if study.simulated or settings.tz else ", since no time zone was given"
    study.say(f"Every clock and calendar in these chapters is in the time zone {zone}{hint}.", terminal=bool(hint))

# %% [markdown]
# ## Who is kept
#
# The same two calls as above, with the study's settings. `map` makes a call for each group in turn.

# %%
repair = settings.preprocessing == "robust"
stays = traces
if kind in ("fixes", "visits"):
    rule = settings.radius_m, settings.min_duration, settings.max_gap
    stays = traces.map(nxp.stay_points, *rule, repair)

min_days, max_q = settings.min_days, settings.max_q
min_visits = settings.min_visits if repair else None
people = nxp.select_people(traces, stays, min_days, max_q, min_visits)

# %% tags=["hide-input"]
nxp.require_someone(people)
study.save("people", people, csv=True)
counts = {"people": len(people), "kept": people["kept"].sum(), "kept_for_bins": people["kept_for_bins"].sum()}
if kind == "symbols":
    study.say("Symbols have no times to be judged by, so nobody is left out.")
else:
    counts |= statistics.interval(people["q"], resamples=settings.resamples, seed=settings.seed).columns("mean_q")
    study.per_person("coverage", people[["days", "q"]])
    for line in [*nxp.verdict_lines(people), "The file results/people.csv gives each person's figures and verdict."]:
        study.say(line, terminal=True)
    uses = 2 - people["kept"].astype(int) - people["kept_for_bins"]
    verdict = pd.Categorical.from_codes(uses, ["kept", "next places only", "left out"])
    ax = plot.scatter(people.assign(verdict=verdict), "days", "q", "verdict")
    right = 1.08 * max(people["days"].max(), settings.min_days, 1)
    if kind != "records":
        ax.fill_between([settings.min_days, right], -0.03, settings.max_q, color="grey", alpha=0.12, linewidth=0)
    ax.set(xlim=(0, right), ylim=(-0.03, 1.03), xlabel="Days covered", ylabel="Share of hours with no record, q")
    study.figure(
        ax,
        "How long and how completely each person was observed."
        + (" The shaded region passes the filter for hours." if kind != "records" else ""),
        "A scatter plot of the share of empty hours against the days covered, with a point for each person.",
        name="coverage",
    )
study.summary("people", pd.DataFrame([counts]))

# %% [markdown]
# ## Beside the public data sets
#
# The book's real results come from five public sets, which [the findings](00_findings.ipynb#the-data-sets) describe:
# the phones of students on one campus (StudentLife), taxis in San Francisco, cell towers in Hangzhou, and the check-ins
# of Foursquare and Gowalla. The paper's Londoners covered 28 to 31 days, with a median $q$ of 0.04. Here any fix makes an
# hour count, even one on the road. [A later chapter](08_records.ipynb) counts only hours with a known *place*, so its $q$
# is higher for the taxis. It can also be lower, as for the students, since a stay bridges short silences.
#
# As in every chapter, `beside` stacks a table of this study on the same table of each public set.

# %%
both = study.beside("coverage", per_person=True)
ax = plot.spread(both, "q", "label")

# %% tags=["hide-input"]
kept = study.beside("people").set_index("data_set")
ax.set(xlim=(0, 1.01), xlabel="Share of hours with no record, q")
headings = {"people": "people", "kept": "kept for next places", "kept_for_bins": "kept for hours"}
study.figure(
    ax,
    "Incompleteness before anyone is left out. A box holds the middle half of people, and its whiskers nine in ten.",
    "A box plot of the share of empty hours for each data set. Phones that log all day are lowest, check-ins near 1.",
    name="incompleteness",
)
study.table(
    kept.filter(headings).rename(columns=headings).rename_axis(None),
    "Who is kept. To be scored, a person also needs 30 visits or hours.",
    name="people-kept",
)

# %% tags=["remove-input"]
with study.optional():
    study.require({"StudentLife", "Hangzhou", "Foursquare"} <= {*kept.index}, "The reference results are missing.")
    students, towers, check_ins = (kept.loc[name] for name in ("StudentLife", "Hangzhou", "Foursquare"))
    study.answer(
        "Phones that log all day can be followed hour by hour, but check-ins only say where someone was next seen. "
        f"On average {statistics.quoted(students, 'mean_q', '.0%')} of hours are empty for {students['people']:,.0f} "
        f"students' phones, {statistics.quoted(towers, 'mean_q', '.0%')} in the cell-tower records of "
        f"{towers['people']:,.0f} people, and {statistics.quoted(check_ins, 'mean_q', '.1%')} in the check-ins of "
        f"{check_ins['people']:,.0f}."
    )

# %% [markdown]
# ## Take-aways
#
# - A filter on $q$ selects people whose phones are nearly always on. They need not move like everyone else, and the
#   results describe them alone.
# - No page of this book shows a real person's id or coordinates unless the study asks for it. The tables under
#   `results/` do hold them, and should be kept as private as the data.
