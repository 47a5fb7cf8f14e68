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
#     part: city
# ---
# %% [markdown]
# # Can counts tell what happened?
#
# What the {term}`typical week` misses is often the interesting part: a match, a parade, a closed station.
# {cite:t}`kondor2017` find such things as days with an unusually low score. This chapter sets their rule beside a
# detector that tells a broken sensor from a quiet street, and ranks what happened.
#
# ## Two detectors
#
# Take a calm, simulated city, and plant four things in it: a crowd that comes every other Saturday, a quiet afternoon,
# a dead sensor and a lasting fall.

# %% tags=["example"]
import pandas as pd

import nextplace as nxp
from nextplace import city, plot

town = city.simulate_counts(12, weeks=10, events_per_site_week=0, seed=2).counts
saturdays = ["2024-01-06", "2024-01-20", "2024-02-03", "2024-02-17", "2024-03-02"]
for day in saturdays:
    town.loc[f"{day} 13:00" : f"{day} 16:00", "site 1"] *= 3  # A crowd.
town.loc["2024-01-24 12:00":"2024-01-24 17:00", "site 2"] //= 4  # A quiet afternoon.
town.loc["2024-02-07", "site 3"] = 0  # A dead sensor.
town.loc["2024-02-12":, "site 4"] //= 2  # A lasting fall.

# %% [markdown]
# The paper standardises each site's daily {term}`score <predictability score>` to $z$, and its volume, among the same
# weekdays, to $v$. Quiet days score lower anyway, with a fitted slope $s$, so a day is an *outlier* if
#
# $$
# z < s\,v - 3
# $$ (outlier-day)

# %% tags=["example"]
days = city.outlier_days(town)
for date, rows in days[days["outlier"]].groupby("date"):
    print(f"{date:%d %B} is an outlier at {len(rows)} sites")

# %% [markdown]
# It finds a day when the whole town rested, and none of the four. Frequent crowds come to look usual: they raise the
# typical week and, like holidays, widen the standard deviation. Zeros weigh nothing in the score. The *robust detector* uses medians instead. It calls each event a
# *surge*, a *dip*, an {term}`outage` of the sensor, or a {term}`shift`: a change of level that lasts.

# %% tags=["example"]
found = city.events(town)
for event in found.itertuples():
    print(f"{event.start:%a %d %b %H:%M}  {event.site}  {event.kind}")

plot.use_style()
ax = plot.event_counts(town, found.iloc[0])

# %% tags=["hide-input"]
study = nxp.open_study("city")
study.figure(
    ax,
    "The first event. The typical week has absorbed half of the crowd; it is not the detector's baseline.",
    "The counts of a site over five days, with a surge shaded.",
    simulated=True,
    name="planted-surge",
)

# %% [markdown]
# It sets outages aside, finds shifts, and discounts what the whole city did at the time, such as shelter from rain. Each
# count is then $z_t$ standard deviations from what was expected. The cumulative sum of {cite:t}`page1954`,
#
# $$
# S_t = \max(0,\, S_{t-1} + z_t - 2.5)
# $$ (cumulative-sum)
#
# grows during a surge, and its mirror image during a dip. One odd hour is soon forgotten, while several add up.

# %% tags=["example"]
evidence = 0
for z in [0.5, 4.0, -0.5, 1.0, 4.0, 5.0, 4.5]:  # Made-up hours.
    evidence = max(0, evidence + z - 2.5)
    print(f"z = {z:4}, sum = {evidence:.1f}")

# %% [markdown]
# An event is a sum that passes a threshold. The threshold rises on unruly data, so that a few site-days in
# 100 are flagged *by design*: the test is which ones. [The rules](#the-detectors-rules) are at the end.
#
# ## What happened?
#
# A holiday is the city's own event, so the detector also looks at the city's total. Events are joined across a day and
# between sites within 500 m, and ranked by the *people* gained or lost. Someone who passes two sensors counts twice, and
# a shift counts for four weeks at most.

# %% tags=["example"]
for event in city.ranked_events(town).head(3).itertuples():
    what = f"{event.kind}, {event.place}"
    print(f"{event.start:%d %b}  {what:16} {event.people:+8,.0f} people")

# %% [markdown]
# An outage is no event in the life of the city. It belongs in the report on the sensors' health, worst first.

# %% tags=["example"]
report = city.site_health(town)
print(report[["status", "outages", "longest_outage_days"]].head(3))

# %% [markdown]
# The same three calls serve for the study's own counts.

# %%
data = nxp.CityData(study)
events = {}
with study.optional():
    events = {
        name: city.events(counts, sites=data.sites, calendar=data.calendars[name])
        for name, counts in data.activities.items()
    }
    ranked = city.ranked_events(data.counts, data.sites, data.calendar)
    health = city.site_health(data.counts, data.calendar)

# %% tags=["hide-input"]
settings = study.settings
if events:
    tally = {
        (name, kind): {
            "events": len(rows),
            "groups": rows["group"].nunique(),
            "median hours": ((rows["end"] - rows["start"]) / pd.Timedelta("1h")).median(),
            "site-days (%)": 100 * city.flagged_share(data.activities[name], rows),
        }
        for name, table in events.items()
        for kind, rows in [*table.groupby("kind"), ("all", table)]
    }
    study.summary("city_events", pd.DataFrame.from_dict(tally, orient="index").rename_axis(["activity", "kind"]))
    top = ranked.dropna(subset="people").head(20).rename(index=lambda row: row + 1, columns={"place": "where"})
    top = top[["kind", "start", "end", "where", "n_sites", "people", "holiday"]].rename_axis("rank")
    study.summary("city_top_events", top)
    for name, table in {"events": data.stack(events), "ranked_events": ranked, "site_health": health}.items():
        study.save(f"city/{name}", table, csv=True)

if events:
    study.figure(
        plot.events_over_time(data.totals[data.first]["city"], top),
        "This study's total, with the first day of its 20 largest events. The command “nextplace events” prints them all.",
        "A line of daily counts through time, with a mark for each event.",
        table=top,
        name="largest-events",
    )
largest = study.beside("city_top_events").query("rank <= 4").set_index("data_set")
holiday = (" (" + largest["holiday"].astype("string") + ")").fillna("")
what = largest["kind"] + ", " + largest["where"].astype(str) + holiday
began = pd.to_datetime(largest["start"].str[:10]).dt.strftime("%d %b %Y")
study.table(
    pd.DataFrame({"from": began, "event": what, "people": largest["people"].astype(float)}),
    "The four largest events of each city. Auckland's are lockdowns, and the end of one.",
    sections=True,
    name="largest-by-city",
)
kinds = study.beside("city_events")
ax = plot.intervals(kinds, "site-days (%)", "kind", hue="label")
ax.set_xlabel("Days of a site that an event touches (%)")
study.figure(
    ax,
    "How much the robust detector flags.",
    "A dot for each city and kind of event.",
    table=kinds.rename(columns={"label": "city"}).set_index(["city", "kind"])[
        ["events", "groups", "median hours", "site-days (%)"]
    ],
    name="flagged-share",
)

# %% tags=["remove-input"]
flagged = kinds[kinds["kind"] == "all"].eval("share = `site-days (%)` / 100")
study.say(f"Of all the days of all the sites, the detector flags {data.in_cities(flagged, 'share', '.1%')}.")
if events:
    study.say(
        f"Of this study's {len(health):,} sites, {(health['outages'] > 0).sum():,} had an outage, and "
        f"{(health['status'] == 'working').sum():,} were working on the last day. The least healthy is "
        f"“{health.index[0]}”, which worked {health['working'].iloc[0]:.0%} of the time. See results/city/site_health.csv."
    )

# %% [markdown]
# Counts alone cannot settle everything. A station that is closed for a day looks like a silent sensor. A step at one or
# two sites may be a new entrance or a new sensor, so it is listed after the ranked events, and totals take it as real
# unless it is a fall to under a quarter. One absurd count, such as 65,535, is a surge.
#
# ## The paper's outlier days
#
# The paper's places are pixels; here they are sites, without the dates in `exclude_dates`. A day is *city-wide* if it is
# an outlier at a quarter or more of the sites, and at two at least.

# %% tags=["hide-input"]
days = days[:0]
with study.optional():
    days = city.outlier_days(city.without_dates(data.counts, settings.exclude_dates))
citywide, local = days.loc[days["citywide"], "date"].unique(), days.query("outlier and not citywide")

if len(days):
    outliers = {"slope": days.attrs["slope"], "outlier_share": days["outlier"].mean(), "citywide_days": len(citywide)}
    outliers |= {"citywide_holidays": data.calendar.is_holiday(citywide).sum(), "local_outliers": len(local)}
    study.summary("city_outlier_days", pd.DataFrame(outliers, pd.Index([data.first], name="activity")))

if len(days):
    figure, (left, right) = plot.panels(1, 2, height_in=2.8, width_ratios=[2, 3])
    left.hist(days["z"], 80, density=True, log=True, linewidth=0)
    left.set(xlabel="Standardised score z", ylabel="Density")
    plot.scatter(days, "v", "z", ax=right).set(xlabel="Standardised volume v", ylabel="Standardised score z")
    right.axline((0, -3), slope=days.attrs["slope"], color="C3")
    study.figure(
        figure,
        "Each day of each of this study's sites. Outliers lie below the line. The paper's Figure 9.",
        "A histogram of standardised scores, and a scatter plot of them against standardised volume.",
        name="kondor-figure-9",
    )
headings = {"slope": "slope", "outlier_share": "share of outliers", "citywide_days": "city-wide days"}
headings |= {"citywide_holidays": "of them holidays", "local_outliers": "local outliers"}
rule = study.beside("city_outlier_days").set_index("label")[list(headings)].rename(columns=headings)
study.table(
    rule.map("{:.3g}".format).T, "The paper's rule in each city. London's slope was 0.253.", name="outlier-days"
)
with study.optional():
    study.require(data.sites is not None, "Maps need a table of the sites' coordinates.")
    # The clearest local day is the deepest on which the median site was ordinary.
    depth = local["z"] + 100 * (local["date"].map(days.groupby("date")["z"].median()) <= -0.5)
    widest = days[days["citywide"]].groupby("date")["outlier"].mean().nlargest(1).index
    dates = dict.fromkeys(widest, "City-wide") | dict.fromkeys(local["date"][depth.nsmallest(1).index], "Local")
    study.require(dates, "There is no outlier day to map.")
    figure, axes = plot.panels(1, len(dates), height_in=3.9, squeeze=False)
    for ax, (date, reach) in zip(axes[0], dates.items(), strict=True):
        z = days[days["date"] == date].set_index("site")["z"].rename(f"{reach}: z on {date:%a %d %b %Y}")
        plot.site_map(z, data.sites, data.zones, named=z.nsmallest(1).index, limits=(-6, 6), ax=ax)
    study.figure(
        figure,
        "This study's widest city-wide day and its deepest local one, with the lowest site named if it fits. "
        "The paper's Figure 10.",
        "Maps of the sites on single days, coloured by standardised score.",
        name="kondor-figure-10",
    )

# %% [markdown]
# ## Known events
#
# Melbourne has sensors on the way to two football grounds, and the detectors never see the fixtures. A match is found if
# an event of at most 12 hours there overlaps the span from 2 hours before its start to 4 hours after; the paper's rule
# need only flag the day. A detector that cried wolf would find them all, so they are also moved to random dates. The
# setting `known_events` gives your counts the same test. Here it is on the simulated city's Saturday crowds.

# %% tags=["example"]
starts = pd.to_datetime([f"{day} 13:00" for day in saturdays], utc=True)
fixtures = pd.DataFrame({"site": "site 1", "start": starts})
test = city.known_event_recall(town, found, fixtures)
print(f"Found {test['found']} of {test['known']}.")
print(f"On random dates it would find {test['shuffled_recall']:.0%}.")

# %% [markdown]
# **This test is not blind.** The detector's rules and constants were settled on simulated counts and by reading its
# results for Auckland, Melbourne and Bogotá, those matches included.

# %% tags=["hide-input"]
with study.optional():
    if events and data.known_events is not None:
        methods = {
            "robust": (events[data.first], "12h"),
            "robust, past only": (city.events(data.counts, calendar=data.calendar, past_only=True), "12h"),
            "the paper's rule": (city.events(data.counts, "kondor"), "25h"),
        }
        recall = {
            name: city.known_event_recall(data.counts, table, data.known_events, pd.Timedelta(longest), settings.seed)
            for name, (table, longest) in methods.items()
        }
        study.summary("city_known_events", pd.DataFrame.from_dict(recall, orient="index").rename_axis("method"))

# %% tags=["remove-input"]
with study.optional():
    known = study.beside("city_known_events")
    headings = {"shuffled_recall": "on random dates", "flagged_share": "site-days flagged"}
    study.table(
        known.set_index("label").filter(regex="method|recall|share").rename(columns=headings),
        "The share of known events found (recall), with 95% intervals. “Past only” works without hindsight.",
        decimals=3,
        sections=True,
        name="known-events",
    )
    study.require("Melbourne" in set(known["data_set"]), "Melbourne's results are not among the reference tables.")
    matches = known[known["data_set"] == "Melbourne"].set_index("method")
    robust, paper = matches.loc["robust"], matches.loc["the paper's rule"]
    study.answer(
        "Counts alone can show when and where something happened. From Melbourne's pedestrians, our detector finds "
        f"{robust['found']} of {robust['known']} football matches, or {nxp.statistics.quoted(robust, 'recall', '.0%')}, "
        f"where chance would find {robust['shuffled_recall']:.0%}. The published rule that we compare it with finds "
        f"{paper['found']}. We designed ours with these matches in view, so the test is not blind."
    )

# %% [markdown]
# ## Planted events
#
# In a simulated city the truth is known. Each has 30 sites of 100 to 2,000 counts an hour for 16 weeks, with 5% to 12% of
# noise beyond that of counting, drift, weather and holidays. Surges multiply the rate by 2 to 4 for 2 to 6 hours, dips by
# 0.2 to 0.4 for 3 to 8 hours, and outages by zero for 3 to 48 hours; all start by day. A report is right if it overlaps a
# planted event of its kind at its site.

# %% tags=["example"]
trial = city.simulate_counts(30, weeks=16, seed=0)
reports = city.events(trial.counts)
marks = city.planted_accuracy(reports, trial.planted, pd.Timedelta("1h"))
print(marks[["planted", "reported", "recall", "precision"]].round(2))

# %% [markdown]
# {term}`Recall <recall, precision>` is the share found, and precision the share of reports that were right. A higher
# `sensitivity` lowers the threshold, which can find more events and raise more false alarms.

# %% tags=["example"]
for sensitivity in [0.25, 1, 4]:
    reports = city.events(trial.counts, sensitivity=sensitivity)
    marks = city.planted_accuracy(reports, trial.planted, pd.Timedelta("1h"))
    recall, precision = marks.loc["all", ["recall", "precision"]]
    print(f"At {sensitivity}, recall is {recall:.0%} and precision {precision:.0%}.")

# %% [markdown]
# A sensor can also fail for good. That should be reported once, and should not pull down the city's total.

# %% tags=["example"]
failing = city.simulate_counts(12, events_per_site_week=0, faults=["dies"])
print("Reported:", *city.events(failing.counts)["kind"])
truth = failing.true_total.sum()
plain = failing.counts.sum(axis=None)
corrected = city.total(failing.counts)["city"].sum()
print(f"A plain sum has {plain / truth:.1%} of the people.")
print(f"The corrected total has {corrected / truth:.1%}.")

# %% [markdown]
# Now for many cities, fainter surges and other faults. The page shows this study's trial or the reference study's, whichever is larger.

# %%
n, seed = max(1, settings.trials // 10), settings.seed
planted, faint = {}, {}
for interval in ["1h", "15min"]:
    planted[interval] = city.simulated_accuracy(n, seed, interval=interval)
for factor in [1.25, 1.5, 2]:
    scores = city.simulated_accuracy(n, seed, surge_factor=(factor, factor))
    faint[factor] = scores.loc["surge"]
faults = city.fault_accuracy(max(1, n // 3), seed)

# %% tags=["hide-input"]
planted = data.keep_trials("city_planted", pd.concat(planted, names=["interval"]).assign(cities=n))
faint = data.keep_trials("city_planted_faint", pd.DataFrame(faint).T.rename_axis("factor").assign(cities=n))
faults = data.keep_trials("city_planted_faults", faults.assign(cities=max(1, n // 3)))
trials = pd.concat([planted, faint]).drop(columns="cities")
steps = {"1h": "hourly", "15min": "every 15 min"}
trials.index = [f"{kind}, {steps[step]}" for step, kind in planted.index] + [f"surge × {x:g}" for x in faint.index]
long = trials.rename_axis("event").melt([], ["recall", "precision"], "measure", "share", ignore_index=False)
study.figure(
    plot.intervals(long, "share", "event", hue="measure", limits=(0, 1.02)),
    f"The share of planted events found (recall) and of reports that were right (precision) in "
    f"simulated cities ({planted['cities'].max()} for each line), counted by the hour or its quarter. The last lines are fainter hourly surges. "
    "Beneath, the errors are medians, in intervals.",
    "Recall and precision for each kind of planted event: near 1, except for the faintest surges.",
    simulated=True,
    table=trials,
    name="planted-accuracy",
    decimals=3,
)
headings = {"exactly_one": "reported once", "false_events": "false events", "total": "error of the total"}
study.table(
    faults.drop(columns=["cities", "faults_reported"]).rename(columns=headings | {"plain_sum": "of a plain sum"}),
    f"One of 12 sensors has a lasting fault: means over simulated cities ({faults['cities'].max()} for each fault). It should be reported once, "
    "as an outage or shift, and a replacement never. Errors are shares of what that site counts in health. The total "
    "does not correct a recalibration, which may be a real change.",
    simulated=True,
    name="planted-faults",
)

# %% [markdown]
# ## The detector's rules
#
# :::{dropdown} Outages
# | The sensor is | When it reports |
# |---|---|
# | silent | nothing, until it has missed both 25 counts and 3% of a day's total. Among five sites or more, a twentieth of what is due is silence too, once it has missed 40% of a day's total. A site may shut on a public holiday, so a silence that touches one must miss a whole day's total besides |
# | stuck | one count ten times running, or as few as five if it is in the thousands, unless that is its habit. A count below 10 must repeat 30 times, and for a day |
# | faded | a weekly median below a quarter of its healthy level while the other sites carry on, or below a fiftieth whatever they do. A slide into that state, or out of it, is part of the outage |
#
# A sensor that flickers has one outage, if it works for less time than it was out, and for under a week. A first count
# that makes up for half or more of what was missed is part of the outage. A sensor that stays below a quarter for most
# of the series has a shift instead, and totals leave it out. One that stops for good is *replaced* if another starts
# within eight weeks and counts a like week.
# :::
#
# :::{dropdown} Shifts
# With weekdays evened out and holidays left out, a shift is a step between the medians of the 21 days on either side, of
# a factor of 1.3 and of three standard deviations of a day. It must be abrupt (the medians of 7 days show 60% of it) and
# steady (11 of the 14 days on each side are nearer to their own level). Its date is the split of least absolute error. A
# lockdown of a week is too short, and is a dip.
# :::
#
# :::{dropdown} Surges and dips
# **The baseline** is a level, the median over three weeks of days that never crosses a shift, times a shape, the median
# of the same time of the week over nine weeks on either side. Left out first are holidays, days when the whole city was
# quiet, and counts far above that time's 30th percentile over a year. A time with a level under 60% of the year's upper
# quartile shapes no other.
#
# **A second expectation** follows what the median site did at that very time, on Sunday's pattern if the day looks like
# one. It needs five sites, and follows a rise only up to 1.5 times. With $\mu$ the value between the two that is nearest
# to an hourly count $A$,
#
# $$
# z = \frac{A - \mu}{\sqrt{c^2 (\mu + m/2 + 1)^2 + \mu + 1}}
# $$
#
# Here $m$ is the site's level, and $c$ the share by which its busy hours vary: 5% at least, and more when the city is far
# from normal. Within four days of a shift, a count between the two levels has $z = 0$.
#
# **The threshold** is what the sum's daily peak reaches on the top 2% of site-days or, with under 25 sites, at one site
# every other day. It is at least 4 (2 for daily counts), and otherwise at most 30 times the peaks' 85th percentile. An
# episode is cut down to the parts that reach a third of its height. With under five sites, a whole day is an event too if
# it departs throughout, by 0.15 in logarithms and four standard deviations. Two will do for a quiet holiday, and half the
# step for the days that carry such a day on.
# :::
