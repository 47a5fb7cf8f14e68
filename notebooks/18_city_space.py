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
# # Is a city more regular than a street?
#
# One street is at the mercy of a delivery van or a school trip; a whole city averages such things away.
# {cite:t}`kondor2017` ask how fast regularity grows as places are added together, and whether it ever becomes perfect.
#
# ## Adding places up
#
# | Level | A unit is |
# |---|---|
# | sites | one sensor |
# | pixels | a 500 m square that holds a site, averaged with those of its eight neighbours that do; the quietest 5% are dropped |
# | zones | a polygon of one of the study's layers, such as a ward |
# | clusters | the pixels whose weeks have a like shape, wherever they lie: up to six groups, by k-means |
# | city | everything |
#
# Sums allow for absent and broken sensors as in {eq}`city-total`. Each unit then gets its
# {term}`score Φ <predictability score>` under its own {term}`typical week` with trends. This city is simulated.

# %% tags=["example"]
import nextplace as nxp
from nextplace import city, plot

town = city.simulate_counts(n_sites=40, weeks=8, seed=1)
town_levels = city.spatial_levels(town.counts, town.sites)
town_units = city.unit_scores(town_levels)
for level, rows in town_units.groupby("level", sort=False):
    volume, score = rows["volume"].median(), rows["score"].median()
    print(f"{level:8} {volume:9,.0f} people a week, score {score:.3f}")

# %% [markdown]
# These are each level's medians. A unit's *volume* $A$ is its mean count in a week. If misses were independent noise, they would shrink with its square
# root, and a large enough unit would be perfectly regular. But rain and holidays move everyone at once, and no adding up
# removes them. In these made-up counts, the weather moves everyone by about 5%.

# %% tags=["example"]
import numpy as np

random = np.random.default_rng(0)
weather = random.normal(1, 0.05, size=5000)
for mean in [10, 100, 10_000, 1_000_000]:
    calm = abs(random.poisson(mean, size=5000) / mean - 1).mean()
    rainy = abs(random.poisson(mean * weather) / mean - 1).mean()
    print(f"{mean:9,} people: off by {calm:5.1%}, or with weather {rainy:5.1%}")

# %% [markdown]
# The paper's *volume law* gives the miss that remains a constant, $\Delta$:
#
# $$
# \Phi = 1 - \Delta - \sqrt{A_0 / A}
# $$ (volume-law)
#
# $A_0$ sets the size of the noise. The law is fitted by least squares, and here it recovers a $\Delta$ that we choose.

# %% tags=["example"]
noise = (200 / town_units["volume"]) ** 0.5
made_up = town_units.assign(score=1 - 0.05 - noise)
print(city.volume_law(made_up).fits.round(3))

# %% [markdown]
# Each row is an error of $\text{limit} + \text{scale} / A^\text{exponent}$. The first is the law, whose `limit` is $\Delta$. Its rivals, *noise
# alone* and a *power law*, have no limit.
#
# ## Scores by level
#
# How regular is a unit of each size, under its own typical week? And how well is a pixel described by the week of the
# larger unit that holds it, rescaled to the pixel's weekly total? First, the simulated city.

# %% tags=["example"]
by_level = city.level_scores(town_levels, resamples=100)
for level in ["pixels", "clusters", "city"]:
    own, borrowed = by_level.loc[level, ["own", "finest"]]
    print(f"{level:8} own score {own:.2f}, pixels under its week {borrowed:.2f}")

# %% [markdown]
# A larger unit is more regular, but its week says less about any one place within it. Now the real cities.

# %%
study = nxp.open_study("city")
data, settings = nxp.CityData(study), study.settings
levels = {}
with study.optional():
    for name, counts in data.activities.items():
        kept = city.without_dates(counts, settings.exclude_dates)
        options = {"calendar": data.calendars[name], "seed": settings.seed}
        levels[name] = city.spatial_levels(kept, data.sites, data.zones, **options)

# %% tags=["hide-input"]
import pandas as pd

if len(levels) == len(data.activities):
    with study.optional():
        scores = {name: city.level_scores(level, settings.resamples, settings.seed) for name, level in levels.items()}
        study.summary("city_levels", data.stack(scores).rename(columns=lambda name: name.replace("own", "own_week")))
both = study.beside("city_levels")

questions = {"own_week": "Under its own week", "finest": "Its pixels, under its week"}
ends = ("", "_low", "_high")
long = pd.concat(
    both.assign(question=text, **{f"score{end}": both[name + end] for end in ends}) for name, text in questions.items()
)
order = ["sites", "pixels", "zones", "clusters", "city"]
long["size"] = pd.Categorical(long["level"].where(long["level"].isin(order), "zones"), order)
headings = {name + end: text + end for name, text in (questions | {"held_out": "Held out"}).items() for end in ends}
study.figure(
    plot.facets(plot.intervals, long, "question", "Score Φ", share="y", value="score", label="size", hue="label"),
    "Scores at each level, with 95% intervals from resampling weeks. The paper's Table 2, panels a and b. Without "
    "coordinates, sites take the place of pixels.",
    "Two panels of dots, with a line for each level and a colour for each city.",
    table=both.rename(columns={"label": "city"} | headings).set_index(["city", "level"])[["units", *headings.values()]],
    name="kondor-table-2",
    decimals=3,
)

# %% tags=["remove-input"]
one, whole = (both[both["level"] == level] for level in ("sites", "city"))
study.say(
    f"Single sites score {data.in_cities(one[['data_set', 'own_week']], 'own_week')}. Added up, they reach "
    f"{data.in_cities(whole[['data_set', 'own_week']], 'own_week')}."
)
if len(zones := both[~both["level"].isin(order)]):
    clusters = both[(both["level"] == "clusters") & both["label"].isin(zones["label"])]
    study.say(
        "Does a pixel resemble its neighbours, or the pixels of its kind? In London six clusters beat 29 boroughs. Under "
        f"their cluster's week, pixels score {data.in_cities(clusters, 'finest')}. Under their zone's, they score "
        f"{data.in_cities(zones, 'finest')}."
    )

# %% [markdown]
# ## The volume law
#
# The three forms are fitted to the pixels only, so the other levels are a test. If fewer than five pixels differ in
# volume, the sites are used.

# %% tags=["example"]
town_pixels = town_units[town_units["level"] == "pixels"]
town_law = city.volume_law(town_pixels, resamples=200)
delta, low, high = town_law.delta
print(f"The simulated city's Δ is {delta:.3f}, between {low:.3f} and {high:.3f}.")

everything = town_units[town_units["level"] == "city"]
foretold = town_law.score(everything["volume"]).item()
print(f"From its pixels, the law expects the whole to score {foretold:.3f}.")
print(f"It scores {everything['score'].item():.3f}.")

# %% [markdown]
# The whole city does a little better than $1 - \Delta$, at the edge of the interval. Pixels are far smaller than the
# city, so they fix $\Delta$ only loosely.

# %% tags=["hide-input"]
units, fitted, laws = {}, {}, {}
with study.optional():
    for name, level in levels.items():
        units[name] = scored = city.unit_scores(level)
        pixels = scored[scored["level"] == "pixels"]
        fitted[name] = pixels if pixels["volume"].round().nunique() >= 5 else scored[scored["level"] == "sites"]
        laws[name] = city.volume_law(fitted[name], settings.resamples, settings.seed)

if law := laws.get(data.first):
    fits = {
        name: {"units": len(fitted[name]), **one.delta.columns("delta")}
        | {"a0": one.fits.at["limit and noise", "scale"] ** 2, "beta": one.fits.at["power law", "exponent"]}
        for name, one in laws.items()
    }
    study.save("city/unit_scores", data.stack(units), csv=True)
    study.summary("city_volume_law", pd.DataFrame.from_dict(fits, orient="index").rename_axis("activity"))
    study.summary("city_volume_law_errors", data.stack({name: one.errors(units[name]) for name, one in laws.items()}))

if law:
    ax = plot.scatter(units[data.first], "volume", "score", "level")
    ax.set(xscale="log", xlabel="Mean count in a week", ylabel="Score Φ", ylim=(ax.get_ylim()[0], 1))
    volumes = np.geomspace(*units[data.first]["volume"].agg(["min", "max"]))
    for form, dashes in zip(law.fits.index, ["k-", "k--", "k:"], strict=True):
        ax.plot(volumes, law.score(volumes, form), dashes, linewidth=1, label=form)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    study.figure(
        ax,
        f"This study's units, with the three forms fitted to its {fitted[data.first]['level'].iloc[0]}. The paper's "
        "Figure 7b. The numbers beneath are the root mean square by which each form misses each level.",
        "A scatter plot of score against weekly volume on a logarithmic axis, with three fitted curves.",
        table=study.beside("city_volume_law_errors")
        .rename(columns={"label": "city"})
        .set_index(["city", "level"])[law.fits.index],
        name="kondor-figure-7b",
        decimals=3,
    )
limits = study.beside("city_volume_law")
headings = {f"delta{end}": f"Δ{end}" for end in ends} | {"a0": "A₀", "beta": "power law's exponent"}
study.table(
    limits.set_index("label").rename_axis("city")[["units", *headings]].rename(columns=headings),
    "The volume law. The 95% interval of Δ resamples the pixels; neighbours are alike, so it is on the narrow side.",
    decimals=3,
    name="volume-law-fits",
)

# %% tags=["remove-input"]
shown = "Melbourne" if "Melbourne" in set(both["data_set"]) else both["data_set"].iloc[0]
street, everywhere = (rows[rows["data_set"] == shown] for rows in (one, whole))
study.answer(
    "A whole city repeats its week only a little more closely than one street does. Where 1 is a perfect repeat, single "
    f"sensors score {data.in_cities(street, 'own_week')}, and their sum scores "
    f"{nxp.statistics.quoted(everywhere.iloc[0], 'own_week')}. Adding places up cannot remove what moves everyone at "
    "once, such as rain or a holiday."
)

# %% [markdown]
# London's calls gave $\Delta = 0.03$. Expect a larger one in a series that holds a lockdown. Where sensors are few and close together, the pixels'
# volumes span a narrow range, and the three forms are hard to tell apart.
#
# ## Where the law fails
#
# A place that scores below the curve is less regular than its volume allows. In London some of these held stadiums.
# Here are the simulated city's three lowest sites, and then the maps of this study.

# %% tags=["example"]
sites = town_units[town_units["level"] == "sites"].set_index("unit")
sites["by the law"] = town_law.score(sites["volume"])
sites["departure"] = sites["score"] - sites["by the law"]
lowest = sites.nsmallest(3, "departure")
print(lowest[["score", "by the law", "departure"]].round(3))

# %% tags=["hide-input"]
study.require(law, "The maps need the volume law of this study's counts.")
study.require(data.sites is not None, "Maps need a table of the sites' coordinates.")
places = units[data.first].set_index(["level", "unit"])
places["departure"] = places["score"] - law.score(places["volume"])
pixels, centres = places.loc["pixels"], levels[data.first].units

figure, (left, right) = plot.panels(1, 2, height_in=3.9, sharey=True)
plot.site_map(pixels["score"].rename("Score Φ"), centres, data.zones, pixel_m=500, ax=left)
plot.site_map(pixels["departure"].rename("Departure from the law"), centres, data.zones, pixel_m=500, ax=right)
right.set_ylabel("")
study.figure(
    figure,
    "This study's pixels. The paper's Figures 7a and 8. Beneath are the sites that score lowest for their volume.",
    "Two maps of square pixels, coloured by score and by departure from the law.",
    table=places.loc["sites"].nsmallest(5, "departure").rename_axis("site"),
    name="kondor-figure-7a",
    also="kondor-figure-8",
    decimals=3,
)
shapes = levels[data.first].counts["clusters"].apply(lambda series: city.weeks(series).mean() / series.mean())
figure, (left, right) = plot.panels(2, height_in=6, height_ratios=[2, 3])
plot.site_map(centres["clusters"], centres, data.zones, ax=right).get_legend().remove()
plot.week_axis(plot.curves(shapes.melt(var_name="unit", ignore_index=False), "hour", "value", "unit", ax=left))
left.set_ylabel("Count ÷ own mean")
study.figure(
    figure,
    "This study's clusters: the typical week of each, and where its pixels lie.",
    "A weekly curve for each cluster, above a map of its pixels.",
    name="clusters",
)
