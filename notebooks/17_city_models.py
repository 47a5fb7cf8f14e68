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
# # How typical is a typical week?
#
# How much of a city's activity can be told from the clock and the calendar? {cite:t}`kondor2017` answer with a ladder
# of simple averages. This chapter climbs it for the city as a whole, and adds a check that the paper lacks: how each
# average does on counts that it has not seen.
#
# ## The models
#
# The *typical day* is the mean count at each time of day. The *weekday and weekend* model takes that mean for the two
# kinds of day apart, and the {term}`typical week` for all seven. Here they are on Auckland's real counts.

# %% tags=["example"]
import nextplace as nxp
from nextplace import city, plot

year = city.total(city.auckland()[0].loc["2024"])
day = city.typical(year, "day", trend=False)
two = city.typical(year, "weekday_weekend", trend=False)

plot.use_style()
ax = plot.typical_week(city.weeks(year["city"]))
for model, ink, name in [(day, "k", "typical day"), (two, "C1", "weekday and weekend")]:
    ax.plot(city.weeks(model["city"]).mean(), ink, lw=1, label=name)

# %% tags=["hide-input"]
study = nxp.open_study("city")
ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
study.figure(
    ax,
    "Three models of Auckland's count in 2024, over its single weeks. The paper's Figure 3.",
    "Grey weekly curves under three average ones.",
    name="kondor-figure-3",
)

# %% [markdown]
# ## The score
#
# To compare a busy noon with a quiet night, the miss between a count $A$ and a model's value $\hat A$ is scaled by
# their size. That gives the {term}`predictability score`, which is 1 where they agree and −1 at worst:
#
# $$
# \Phi = 1 - \frac{2\,|A - \hat A|}{A + \hat A}
# $$ (city-score)

# %% tags=["example"]
for count, guess in [(1000, 1000), (1000, 900), (10, 9), (1000, 0)]:
    score = 1 - 2 * abs(count - guess) / (count + guess)
    print(f"{count:4} came and {guess:4} were expected: {score:5.2f}")

# %% [markdown]
# So a score of 0.9 is a miss of about a tenth. Its average is weighted by the counts, so it speaks for the typical passer-by rather than the typical hour. (This
# part's equations are reconstructed from the paper's prose and its stated ranges.)
#
# A model *with trends* is rescaled to the observed total of each day or, for the typical week, of each week. So it
# tests only how well the shape repeats. Missing counts are left out throughout.

# %% tags=["example"]
for model in ["day", "weekday_weekend", "week"]:
    plain = city.overall_score(year, city.typical(year, model, trend=False))
    scaled = city.overall_score(year, city.typical(year, model, trend=True))
    print(f"{model:16} {plain:.3f}, and with trends {scaled:.3f}")

# %% [markdown]
# The *sliding* model lets the shape drift too, by averaging only the few weeks around each one.
#
# The paper's scores are *in sample*: each model contains the count that it is scored on. A {term}`held-out score`
# leaves the count's week out of the mean, and the count out of the total. It still uses later weeks, so it is not yet
# [a forecast](20_city_forecast.ipynb).

# %% tags=["example"]
for label, held_out in [("In sample", False), ("Held out", True)]:
    three_weeks = city.typical(year, "sliding", window=3, held_out=held_out)
    print(f"{label}: {city.overall_score(year, three_weeks):.3f}")

# %% [markdown]
# In a window of three weeks, a count is a third of its own estimate, and that flatters the score.
#
# ## The ladder
#
# `model_scores` tries every model on a city's total, in sample and held out.

# %%
data, settings = nxp.CityData(study), study.settings
options = {"resamples": settings.resamples, "seed": settings.seed}
scores = {}
with study.optional():
    for name, total in data.totals.items():
        scores[name] = city.model_scores(total, data.calendars[name], **options)

# %% tags=["hide-input"]
import pandas as pd

if len(scores) == len(data.activities):
    study.summary("city_models", data.stack(scores))
both = study.beside("city_models")
ladder, sliding = both[both["window"].isna()], both.dropna(subset=["window", "held_out"])
ax = plot.intervals(ladder, "held_out", "model", hue="label")
ax.set_xlabel("Score Φ, held out")
numbers = both.rename(columns={"label": "city"}).set_index(["city", "model"]).filter(regex="in_sample|held_out|error")
study.figure(
    ax,
    "Each city's total under each model, with 95% intervals from resampling weeks. The paper's Table 1. The numbers "
    "beneath add the scores in sample and without holidays.",
    "A dot for each city and model, with scores that rise from the typical day to the typical week with trends.",
    table=numbers.rename(
        columns=lambda name: name.replace("in_", "in ").replace("d_o", "d o").replace("_without_", ", without ")
    ),
    name="kondor-table-1",
    decimals=3,
)
study.say(f"This study's calendar has {data.calendar}.")
with study.optional():
    study.require(len(sliding), "The sliding models need a series of at least 6 weeks.")
    long = sliding.rename(columns={"in_sample": "in sample", "held_out": "held out"})
    long = long.melt(["label", "window"], ["in sample", "held out"], "scored", "score")
    figure = plot.facets(plot.curves, long, "label", "Window (weeks)", "Score Φ", x="window", y="score", hue="scored")
    figure.axes[0].set_xticks(long["window"].unique())
    study.figure(
        figure,
        "The sliding model, on the central weeks that all its windows share. The paper's Figure 4 has the in-sample line.",
        "For each city, an in-sample score that falls with the window's length, and a lower held-out one.",
        name="kondor-figure-4",
    )

# %% tags=["remove-input"]
week, day = (ladder[ladder["model"] == name] for name in ("typical week, with trends", "typical day"))
study.answer(
    "Once it is told how busy a week was in all, the typical week misses a city's counts by about a tenth. On counts "
    f"that it has not seen, and where 1 is perfect, it scores {data.in_cities(week, 'held_out')}."
)
if len(sliding):
    best = sliding.loc[sliding.groupby("label", sort=False)["held_out"].idxmax()]
    study.say(
        f"Held out, the sliding model does best with {data.in_cities(best, 'window', '.0f').replace(' in ', ' weeks in ', 1)}."
    )
study.say(
    f"At the foot of the ladder, one typical day scores only {data.in_cities(day.filter(['data_set', 'held_out']), 'held_out')}. "
    "For comparison, the typical week of London's six kinds of phone traffic scored from 0.87 to 0.95, in sample."
)

# %% [markdown]
# ## What is left over
#
# A *residual* is a count less the typical week with trends. The largest are no mystery.

# %% tags=["example"]
usual = city.typical(year, "week", trend=True)
misses = city.residuals(year["city"], usual["city"])
for time in [misses["residual"].idxmax(), misses["residual"].idxmin()]:
    came, due = misses.loc[time, ["count", "expected"]]
    print(f"{time:%d %B, %H:%M}: {came:,.0f} came and {due:,.0f} were expected")

# %% [markdown]
# These are the New Year's midnight, and the rush hour of a public holiday. If residuals were only noise, they would be
# near normal, and one hour's error would say nothing of the next.

# %% tags=["example"]
echo = city.autocorrelation(misses["error"])
for hours in [1, 3, 6, 12, 24]:
    print(f"correlation with the error {hours:2} h later: {echo.loc[hours]:z.2f}")

# %% [markdown]
# A miss fades within hours, and returns a day later. The figures put both questions to every city. The paper sets aside
# its Christmas months here; to do the like, list dates in the setting `exclude_dates`.

# %%
kept = city.without_dates(data.totals[data.first], settings.exclude_dates)
expected = city.typical(kept, "week", trend=True)
left = city.residuals(kept["city"], expected["city"])

# %% tags=["hide-input"]
from scipy import stats

study.require(left["residual"].std() > 0, "No residual is left to study.")
# In standard deviations of the normal distribution that fits their middle half.
scaled = (left["residual"] - left["residual"].median()) / stats.iqr(left["residual"], scale="normal")
correlation = city.autocorrelation(left["error"], pd.Timedelta(days=8))

normal = pd.Index([step / 4 for step in range(-12, 13)], name="normal")
memory = {"beyond_3_sd": (scaled.abs() > 3).mean(), "half_life_h": correlation.index[correlation < 0.5].min()}
study.summary("city_residuals", pd.DataFrame({"activity": [data.first]} | memory))
study.summary("city_quantiles", scaled.quantile(stats.norm.cdf(normal)).set_axis(normal).to_frame("residual"))
study.summary("city_autocorrelation", correlation[correlation.index % 1 == 0].to_frame("correlation"))

figure, (tails, spread) = plot.panels(1, 2, height_in=3)
plot.curves(study.beside("city_quantiles"), "normal", "residual", "label", ax=tails)
tails.axline((0, 0), slope=1, color="black", linestyle="--", linewidth=0.8)
tails.set(xlabel="Quantile of a normal distribution", ylabel="Residual (standard deviations)")
spread.hist(left["score"], 60, density=True, log=True, linewidth=0)
spread.set(xlabel="Score Φ of an interval, in this study", ylabel="Density")
study.figure(
    figure,
    "Normal residuals would follow the dashed line. The scores have a long tail too. The paper's Figure 5.",
    "Quantile curves that bend away from a diagonal at both ends, and a histogram of scores.",
    name="kondor-figure-5",
)
lags = study.beside("city_autocorrelation").eval("days = lag_h / 24")
ax = plot.curves(lags, "days", "correlation", "label")
ax.set(xlabel="Lag (days)", ylabel="Correlation of the errors 1 − Φ")
study.figure(
    ax,
    "How long a miss lasts: the correlation of each error with the one some time later. The paper's Figure 6.",
    "Curves that fall steeply within hours, and rise again at each whole day.",
    name="kondor-figure-6",
)

# %% tags=["remove-input"]
both = study.beside("city_residuals")
study.say(
    "Large misses are far too common to be noise. A normal distribution has 0.3% of its values beyond three standard "
    f"deviations, and the residuals have {data.in_cities(both, 'beyond_3_sd', '.1%')}. The correlation falls below a half "
    f"after {data.in_cities(both, 'half_life_h', 'g').replace(' in ', ' hours in ', 1)}. In London it reached zero "
    "in under six hours, which the paper reads as the length of an event."
)

# %% [markdown]
# ## When is the city most predictable?
#
# The noise of counting shrinks, as a share, with the square root of the count. So busy hours should score best.

# %% tags=["example"]
quarters = city.scores_by_volume(misses, n_bins=4)
for people, error in zip(quarters["count"], quarters["relative_error"], strict=True):
    print(f"hours of about {people:6,.0f} people are missed by {error:.0%}")

# %% tags=["hide-input"]
by_time = city.scores_by_time_of_week(kept, expected)
by_volume = city.scores_by_volume(left)["relative_error"]
spearman = f"{by_time['score'].corr(by_time['volume'], method='spearman'):z.2f}".replace("-", "−")
study.say(
    f"In this study's whole series, the typical week misses by {by_volume.iloc[0]:.0%} in the quietest intervals and "
    f"{by_volume.iloc[-1]:.0%} in the busiest. Across the times of the week, the score and the mean count have a rank "
    f"correlation of {spearman}."
)
