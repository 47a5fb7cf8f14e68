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
# # What will next week bring?
#
# The {term}`typical week` knows the future: it averages weeks that have not happened yet, and is told each week's total.
# {cite:t}`kondor2017` offer its scores as a guide to what a forecast might reach. This chapter makes one from the past
# alone. Is it better than the answer that anyone can give: the same as before?
#
# ## The forecast
#
# A count is forecast as a level $L$, times a weekly profile $P$, times a correction:
#
# $$
# \hat A_t = L \, P_t \, e^{\beta \cdot x_t}
# $$ (city-forecast)
#
# The level is that of the latest seven days, held close to their median. The profile averages the same time over twelve
# weeks, without odd days and with public holidays as Sundays. The terms $x_t$ say how the latest hours, days and weeks
# went, here and across the city, and what happened a year ago. All sites share $\beta$, which a robust Poisson regression
# fits to earlier forecasts. The band comes from quantile regressions of their errors. These are Auckland's real counts.

# %% tags=["example"]
import nextplace as nxp
from nextplace import city, plot

auckland = city.auckland()[0]
past = auckland.loc["2024-07-01":"2024-11-10"]
next_week = city.forecast_ahead(past, "7D", coverage=0.8)
plot.use_style()
ax = plot.forecast_band(next_week, auckland, "45 Queen Street")

# %% tags=["hide-input"]
study = nxp.open_study("city")
study.figure(
    ax,
    "A week's forecast with its 80% band, and the counts that then came.",
    "A line of hourly counts that goes on through a forecast's band.",
    name="forecast-and-outcome",
)

# %% [markdown]
# A dead sensor's zeros would teach it that nobody comes. So a run of zeros where counts were due is left out, judged by
# earlier counts alone. But the place may really have closed, so a site that is still silent is expected to stay so. After
# one silent day, the next day is forecast as 0. After three silent days, the whole forecast is 0. Zeros that recur
# are learnt as opening hours.

# %% tags=["example"]
broken = past.copy()
broken.loc["2024-11-03":"2024-11-08", "45 Queen Street"] = 0  # It comes back.
broken.loc["2024-11-03":, "30 Queen Street"] = 0  # It does not.
healthy = next_week.groupby("site")["forecast"].sum()
damaged = city.forecast_ahead(broken).groupby("site")["forecast"].sum()
for site in ["45 Queen Street", "30 Queen Street"]:
    print(f"People expected next week at {site}:")
    print(f"  {healthy[site]:7,.0f} from the true counts")
    print(f"  {damaged[site]:7,.0f} after we zeroed its sensor")

# %% [markdown]
# Six days of zeros did not drag the first site down. Its level now rests on the two days since it came back, which is
# noisy and here too high. The second is still silent, and is taken as closed.
#
# ## This study's coming week

# %%
data, settings = nxp.CityData(study), study.settings
coming = {}
with study.optional():
    for name, counts in data.activities.items():
        options = {"calendar": data.calendars[name], "seed": settings.seed}
        coming[name] = city.forecast_ahead(counts, "7D", **options)

# %% tags=["hide-input"]
import pandas as pd

if len(coming) == len(data.activities):
    study.save("city/forecast", data.stack(coming).round({"forecast": 6}).reset_index(), csv=True)
    study.figure(
        plot.forecast_band(coming[data.first], data.counts),
        f"The busiest site's last week and the next, using {data.calendar}. Every site's is in results/city/forecast.csv.",
        "A line of counts that goes on as a forecast inside a band.",
        name="coming-week",
    )

# %% [markdown]
# ## A week ahead
#
# The {term}`relative error` is the sum of the absolute errors over the total count. Unlike the paper's score, it notices
# a forecast of people who never came. Here it is for the week that was drawn at the top.

# %% tags=["example"]
street = next_week[next_week["site"] == "45 Queen Street"].set_index("time")
came = auckland.loc[street.index, "45 Queen Street"]
error = (street["forecast"] - came).abs().sum() / came.sum()
inside = came.between(street["low"], street["high"]).mean()
print(f"The relative error was {error:.0%}.")
print(f"The 80% band held {inside:.0%} of the counts.")

# %% [markdown]
# One week proves little. So each series is cut short at up to 14 midnights of its second half, and the week after each
# is forecast afresh. Outages stay in, since nobody knows of them in advance. The rival is the median of the same time in
# the last eight weeks, with their quantiles as its band.
#
# **The test is not wholly blind.** The forecast was tuned on the first half of each public series, but was revised three
# times after a first scoring on the second.

# %%
ahead = {}
with study.optional():
    for name, counts in data.activities.items():
        options = {"calendar": data.calendars[name], "seed": settings.seed}
        ahead[name] = city.ahead_skill(counts, origins=14, **options)

# %% tags=["hide-input"]
if len(ahead) == len(data.activities):
    study.summary("city_forecast_ahead", data.stack(ahead))
both = study.beside("city_forecast_ahead")
weeks = both[both["span"] == "whole week"]
figure, (left, right) = plot.panels(1, 2, height_in=1.2 + 0.2 * len(weeks), sharey=True)
plot.intervals(weeks, "relative_error", "label", "forecast", ax=left).set(xlabel="Relative error", xlim=(0, None))
ties = weeks.assign(inside=(weeks["within"] + weeks["held"]) / 2, inside_low=weeks["within"], inside_high=weeks["held"])
plot.intervals(ties, "inside", "label", "forecast", ax=right).set(xlabel="Share of counts inside the band")
right.axvline(0.8, color="black", linestyle="--", linewidth=0.8)
right.get_legend().remove()
left.locator_params(axis="x", nbins=4)
study.figure(
    figure,
    "A week ahead, over all the sites. Counts often fall on an end of the band, so a line runs from the share strictly "
    "within it to the share held with its ends; a true 80% band's line reaches 0.8. Beneath, the bias is the error with "
    "its sign, and the pinball loss charges a band for its width and for each count outside.",
    "For each city, the error of the forecast and its rival, and the share of counts inside their bands.",
    table=both.rename(columns={"label": "city", "relative_error": "relative error"}).set_index(
        ["city", "span", "forecast"]
    )[["relative error", "bias", "pinball", "within", "held"]],
    name="week-ahead-skill",
    decimals=3,
)

# %% tags=["remove-input"]
ours, rival = (weeks[weeks["forecast"] == name] for name in ("nextplace", "last eight weeks"))
study.say(
    f"Our forecast misses by {data.in_cities(ours, 'relative_error', '.0%')}. The median of the last eight weeks misses "
    f"by {data.in_cities(rival, 'relative_error', '.0%')}."
)

# %% [markdown]
# ## An hour or a day ahead
#
# The same model can follow the counts as they arrive. Every count of the second half is scored, against the count of a
# week before. The *gain* is the share of that rival's error which the forecast removes.

# %% tags=["example"]
made = {"an hour": city.forecast(past, "1h"), "a day": city.forecast(past, "24h")}
marks = city.forecast_skill(past, made, resamples=100)
print(f"Repeating last week misses by {marks.at['last week', 'relative_error']:.0%}.")
for horizon in made:
    error, gain = marks.loc[horizon, ["relative_error", "gain"]]
    print(f"Looking {horizon} ahead misses by {error:.0%}, a gain of {gain:.0%}.")

# %% [markdown]
# That was four months of Auckland. Here is each city's whole series.

# %% tags=["hide-input"]
horizons = {"one step ahead": 1, "24 hours ahead": "24h"}
forecasts, skill = {}, {}
with study.optional():
    for name, counts in data.activities.items():
        options = {"calendar": data.calendars[name], "seed": settings.seed}
        forecasts[name] = {label: city.forecast(counts, horizon, **options) for label, horizon in horizons.items()}
        skill[name] = city.forecast_skill(counts, forecasts[name], settings.resamples, settings.seed)
    study.summary("city_forecast", data.stack(skill))
gains = study.beside("city_forecast")

ax = plot.intervals(gains[gains["forecast"] != "last week"], "gain", "label", "forecast")
ax.axvline(0, color="black", linewidth=0.8)
ax.set_xlabel("Share of last week's error removed")
headings = {"relative_error": "relative error", "rms_error": "root mean square", "error": "1 − Φ"}
study.figure(
    ax,
    "The gain, with 95% intervals from resampling weeks. Where most counts are 0, trust the root mean square (over the "
    "mean count) beneath: a forecast of 0 would win on the relative error.",
    "Two dots for each city, for the two horizons.",
    table=gains.rename(columns={"label": "city"})
    .set_index(["city", "forecast"])
    .filter(regex="error|bias|gain")
    .rename(columns=headings),
    name="gain-over-last-week",
    decimals=3,
)

# %% tags=["remove-input"]
day_ahead = gains[gains["forecast"] == "24 hours ahead"]
errors = weeks.pivot_table("relative_error", "data_set", "forecast")
errors = errors.drop("Your data", errors="ignore") if len(errors) > 1 else errors
study.answer(
    "Next week will be much like the last few, and a careful forecast improves on them only modestly. A week ahead, ours "
    f"misses a site's counts by {data.in_cities(ours, 'relative_error', '.0%')}. That is at most "
    f"{100 * (errors['last eight weeks'] - errors['nextplace']).max():.0f} percentage points better than the median of the "
    "last eight weeks. We revised the forecast after first scoring it, so the test is not wholly blind."
)
study.say(f"A day ahead, the gain over repeating last week is {data.in_cities(day_ahead, 'gain', '.0%')}.")
if data.first in skill:
    later, errors = data.counts.iloc[len(data.counts) // 2 :], skill[data.first]["error"]
    made = [city.last_week(data.counts), *forecasts[data.first].values()]
    scored = later.where(sum(made).notna()).loc[:, lambda frame: frame.sum() > 0]
    naive, step, day = ((scored - frame).abs().sum()[scored.columns] for frame in made)
    study.say(
        f"One step ahead, the forecast beats last week at {(step < naive).sum():,} of this study's {len(naive):,} sites, "
        f"and a day ahead at {(day < naive).sum():,}. By the paper's measure, 1 − Φ, those two forecasts miss by "
        f"{errors.iloc[1]:.3f} and {errors.iloc[2]:.3f}. The typical week, with all its hindsight, misses by "
        f"{1 - city.overall_score(later, city.typical(data.counts)):.3f} over the same half. It is no bound for a forecast "
        "that can see an event begin."
    )

# %% [markdown]
# No forecast here knows the weather or the fixtures. The band allows for them only as often as they came before. At a
# quiet site the forecast aims at the mean, since the median of a count that is usually 0 says nothing.
#
# ## Events as they arrive
#
# With `past_only`, the [robust detector](19_city_events.ipynb) too uses earlier counts alone, and each event has an
# `alarm`: the time by which there was evidence enough. It keeps its own baseline, because a good forecast follows an
# event and so hides it. Shifts and fading sensors take hindsight, so their first days look like events.
# Here a crowd comes to a simulated city.

# %% tags=["example"]
town = city.simulate_counts(12, weeks=10, events_per_site_week=0, seed=2).counts
town.loc["2024-02-03 13:00":"2024-02-03 16:00", "site 1"] *= 3
for event in city.events(town, past_only=True).itertuples():
    print(f"A {event.kind} began at {event.site} on {event.start:%d %B at %H:%M}.")
    print(f"The alarm came at {event.alarm:%H:%M}.")

# %% tags=["hide-input"]
n = max(1, settings.trials // 10)
planted = city.simulated_accuracy(n, settings.seed, past_only=True).assign(cities=n)

planted = data.keep_trials("city_planted_past_only", planted)
study.table(
    planted[["planted", "recall", "precision"]].assign(**{"error (h)": planted.filter(like="_error").max(axis=1)}),
    f"Planted events in {planted['cities'].max()} of the last chapter's cities, after three weeks of learning: the share "
    "found, the share of reports that were right, and the median error of their start or end, whichever is larger.",
    simulated=True,
    name="planted-past-only",
)

# %% tags=["remove-input"]
with study.optional():
    live = city.events(data.counts, calendar=data.calendar, past_only=True)
    study.require(len(live), "The detector raised no alarm on this study's counts.")
    later = data.counts.iloc[len(data.counts) // 2 :]
    hindsight = study.load("city/events").query("activity == @data.first")
    now, afterwards = (city.flagged_days(later, table) == 1 for table in (live, hindsight))
    study.say(
        f"On this study's counts it raises {len(live):,} alarms, on {city.flagged_share(data.counts, live):.1%} of "
        f"site-days, a median of {(live['alarm'] - live['start']).median() / pd.Timedelta('1h'):g} h after the event "
        f"began. In the second half it flags {(now & afterwards).sum(axis=None):,} of the "
        f"{afterwards.sum(axis=None):,} site-days that hindsight does."
    )
