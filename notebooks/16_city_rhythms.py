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
# # What repeats in a city?
#
# This part of the book stands still and counts people as they pass a {term}`site`: an antenna, a
# turnstile or a footfall sensor. {cite:t}`kondor2017` did so with ten months of London's phone traffic. How much of a
# city's activity is simply the same week, over and over?
#
# ## From sensors to a week
#
# Counts are a table with a row for every interval and a column for every site. These are real pedestrians in Auckland.

# %% tags=["example"]
import nextplace as nxp
from nextplace import city, plot

year = city.auckland()[0].loc["2024"]
midday = slice("2024-05-12 11:00", "2024-05-12 13:00")
neighbours = ["205 Queen Street", "210 Queen Street"]
print(year.loc[midday, neighbours])

# %% [markdown]
# One of these two sensors on the main street has failed. A zero is not always a count. Such an
# {term}`outage` is found as in [the chapter on events](19_city_events.ipynb), and made missing.

# %% tags=["example"]
cleaned = city.without_outages(year)
print(cleaned.loc[midday, neighbours])

# %% [markdown]
# Adding up the sites would make every fault look like a slump, and every new sensor like growth. So the city's count
# $A_t$ is the sum over the working sites $W_t$, scaled up by the share that the others usually have:
#
# $$
# A_t = \sum_{i \in W_t} A_{it} \times \frac{\sum_i u_{it}}{\sum_{i \in W_t} u_{it}}
# $$ (city-total)
#
# Here $u_{it}$ is site $i$'s usual count at that time of the week, adjusted for how busy the city was while the site
# ran. With under a quarter of the usual volume measured, the total is missing. A sensor and its replacement count as one.

# %% tags=["example"]
everyone = city.total(year)["city"]
counted = year.loc["2024-05-12"].sum(axis=None)
corrected = everyone.loc["2024-05-12"].sum()
print(f"The sensors counted {counted:,.0f} people on 12 May.")
print(f"With all of them working, it would have been about {corrected:,.0f}.")

# %% [markdown]
# Fold the total into weeks of the local clock. Their mean is the {term}`typical week`.

# %% tags=["example"]
plot.use_style()
ax = plot.typical_week(city.weeks(everyone))

# %% tags=["hide-input"]
study = nxp.open_study("city")
study.figure(
    ax, "Auckland's weeks of 2024.", "Grey weekly curves with seven daily humps, and their mean.", name="folded"
)

# %% [markdown]
# ## This study's counts
#
# A study may have several kinds of count, called activities; a figure of this study alone shows the first. The notes
# below say how each file was read, so that you can check it.

# %%
data = nxp.CityData.read(study)
working, totals = {}, {}
for name, counts in data.activities.items():
    working[name] = city.without_outages(counts, data.calendars[name])
    totals[name] = city.total(counts, data.calendars[name])

# %% tags=["hide-input"]
import pandas as pd

for number, frame in enumerate(totals.values(), 1):
    study.save(f"city/total-{number}", frame)
overview = {
    name: {
        "sites": counts.shape[1],
        "from": f"{counts.index[0]:%Y-%m-%d}",
        "to": f"{counts.index[-1]:%Y-%m-%d}",
        "interval (min)": counts.index.diff().median() / pd.Timedelta("1min"),
        "missing (%)": 100 * counts.isna().mean(axis=None),
        "in outages (%)": 100 * (working[name].isna() & counts.notna()).mean(axis=None),
    }
    for name, counts in data.activities.items()
}
study.summary("city_counts", pd.DataFrame.from_dict(overview, orient="index").rename_axis("activity"))

study.table(
    study.beside("city_counts")
    .set_index("label")[list(overview[data.first])]
    .round(1)
    .astype(str)
    .T.replace(r"\.0$", "", regex=True),
    "The counts: pedestrians in Auckland and Melbourne, and entries to bus stations in Bogotá.",
    name="counts-compared",
)
study.figure(
    plot.sensor_days(data.counts, working[data.first]),
    "When each of this study's sites was counting. An outage is shown if it took over a quarter of the day.",
    "A strip for each site through time, coloured by whether it was counting, out of order or missing.",
    name="sensor-days",
)

# %% [markdown]
# ## Volume and shape
#
# Weeks differ in volume, or how much happens, and in shape, or when.

# %% tags=["example"]
by_week = city.weekly_volume(everyone)
relative = by_week / by_week.mean()
print(f"Busiest: from {relative.idxmax():%d %B}, {relative.max():.0%} of the mean")
print(f"Quietest: from {relative.idxmin():%d %B}, {relative.min():.0%} of the mean")

# %% [markdown]
# Dividing each of the study's weeks by its own mean leaves its shape.

# %%
total = totals[data.first]["city"]
volume = city.weekly_volume(total)
weeks = city.weeks(total)[volume.notna()]
shapes = weeks.div(weeks.mean(axis=1), axis=0)

# %% tags=["hide-input"]
with study.optional():
    study.require(len(weeks) >= 2 and volume.any(), "Trends and rhythms need two weeks of counts.")
    plain_sum = city.weekly_volume(data.counts.sum(axis=1, min_count=1))
    figure, (top, middle, bottom) = plot.panels(3, height_in=6.2)
    trends = pd.DataFrame({"corrected total": volume, "plain sum of the sites": plain_sum}) / volume.mean()
    plot.curves(trends.melt(var_name="sum", ignore_index=False), "week", "value", "sum", ax=top)
    top.set(xlabel="", ylabel="Volume ÷ its mean", ylim=(0, None), xticks=volume.index[:: len(volume) // 5 + 1])
    plot.typical_week(weeks / weeks.mean(axis=None), middle).set_ylabel("Count ÷ overall mean")
    plot.typical_week(shapes, bottom).set_ylabel("Count ÷ week's mean")
    study.figure(
        figure,
        "This study's volume, week by week; its weeks as counted; and their shapes. The paper's Figure 1.",
        "A line of weekly volume through time, above two bundles of weekly curves.",
        name="kondor-figure-1",
    )
    study.say(
        f"The weeks had from {volume.min() / volume.mean():.0%} to {volume.max() / volume.mean():.0%} of the mean "
        f"volume, and a plain sum would have been off by up to {(plain_sum / volume - 1).abs().max():.0%}. At a given "
        f"time of the week, the standard deviation between weeks averages {weeks.std().mean() / weeks.mean(axis=None):.0%} "
        f"of the mean count. With each week's volume divided out it is {shapes.std().mean():.0%}."
    )

means = {name: city.weeks(frame["city"]).mean() for name, frame in totals.items()}
study.summary("city_week", data.stack({name: (mean / mean.mean()).to_frame("count") for name, mean in means.items()}))
both = study.beside("city_week")
ax = plot.week_axis(plot.curves(both, "hour", "count", "label"))
ax.set_ylabel("Count ÷ its mean")
study.figure(ax, "The typical week of each city.", "A weekly curve for each city.", name="typical-weeks")

# %% [markdown]
# ## The spectrum
#
# How much of the rise and fall is repetition? Repeat one average day, or one average week, and see how much of the
# variance is gone. This is Auckland's 2024 alone; the answer above takes seven years, lockdowns included.

# %% tags=["example"]
known = everyone.dropna()
hour, weekday = known.index.hour, known.index.day_of_week
one_day = known.groupby(hour).transform("mean")
one_week = known.groupby([weekday, hour]).transform("mean")
for period, repeated in [("day", one_day), ("week", one_week)]:
    explained = 1 - (known - repeated).var() / known.var()
    print(f"One {period}, repeated, explains {explained:.0%} of the variance.")

# %% [markdown]
# The *spectrum* splits the variance among all periods at once. A day is not a sine wave, so it also shows at its
# fractions, such as 12 hours. The weekend shows at a week (168 hours) and at fractions of that, such as 28. A week that
# repeats unchanged shows nowhere else. Gaps are filled from the typical week for this purpose alone.

# %% tags=["example"]
peaks = city.main_periods(city.spectrum(everyone), 4)
for peak in peaks.itertuples():
    print(f"every {peak.period_h:5.1f} hours: {peak.share:3.0%} of the variance")

# %% tags=["hide-input"]
with study.optional():
    spectra = {name: city.spectrum(frame["city"]) for name, frame in totals.items()}
    periods = {name: city.main_periods(power) for name, power in spectra.items()}
    study.summary("city_periods", data.stack(periods))
    parts = {}
    for name, power in spectra.items():
        cycles = 168 / power.index.to_numpy()  # In a week.
        weekly, daily = (power[abs(n - n.round()) < 1e-6].sum() for n in (cycles, cycles / 7))
        parts[name] = {"the day": daily, "the rest of the week": weekly - daily, "all else": 1 - weekly}
    study.summary("city_variance", pd.DataFrame(parts).T.rename_axis("activity"))

with study.optional():
    power = city.spectrum(total)
    study.figure(
        plot.power_spectrum(power, city.main_periods(power)),
        "The spectrum of this study's total, with its highest peaks marked. The paper's Figure 2. In London the day "
        "came first and the week second.",
        "Power against period on logarithmic axes, with sharp peaks above a noisy floor.",
        table=study.beside("city_periods").set_index("label").rename_axis("city")[["period_h", "share"]],
        name="kondor-figure-2",
        decimals=3,
    )
both, parts = study.beside("city_variance"), ["the day", "the rest of the week", "all else"]
ax = plot.stacked_bars(both, parts, "label")
ax.set(xlabel="Share of the variance of the city's total", xlim=(0, 1))
study.figure(
    ax,
    "What repeats: the day and its fractions, the other fractions of the week, and what does not.",
    "A bar for each city, split into three shares.",
    table=both.set_index("label").rename_axis("city")[parts],
    name="variance-by-period",
)

# %% tags=["remove-input"]
study.answer(
    "Most of the rise and fall in a city's activity is the same day, over and over. Of the variation in a city's total "
    f"count, one average day explains {data.in_cities(both, 'the day', '.0%')}. The differences between the days of the "
    "week add a smaller part."
)
study.say(
    "One whole week, repeated unchanged, explains "
    f"{data.in_cities(both.assign(weekly=1 - both['all else']), 'weekly', '.0%')}. Auckland's seven years include its "
    "lockdowns; the other public series cover a year or less."
)
