"""A city's sites on a map, drawn in kilometres over the zones' own outlines, with no tiles."""

from collections.abc import Iterable, Mapping
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from nextplace.core import geo
from nextplace.core.errors import InputError
from nextplace.files.counts.sites import positions
from nextplace.plot.charts import MARKERS
from nextplace.plot.city_time import WHOLE_COUNTS, compact_key, short
from nextplace.plot.style import DIVERGING, GREY, PALETTE, SEQUENTIAL, axes_for, plain

SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def site_map(
    values: pd.Series,
    sites: pd.DataFrame,
    zones: pd.Series | Mapping[str, pd.Series] | None = None,
    named: Iterable[object] = (),
    pixel_m: float | None = None,
    limits: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A map of sites or pixels, coloured by a value.

    Parameters
    ----------
    values
        Numbers or labels, by site. Its name heads the colour scale, which is centred on 0 if they have both signs.
    sites
        From `city.read_sites`, or the `units` of `city.spatial_levels`. Values with no coordinates are left out.
    zones
        Outlines to draw beneath: a layer from `city.read_zones`, or several by name.
    named
        Sites to name, where there is room. The earlier come first.
    pixel_m
        Draw numbers as squares of this side, in place of dots.
    limits
        The ends of the colour scale, which get arrowheads.
    ax
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes
        The axes drawn on.

    Examples
    --------
    >>> simulated = city.simulate_counts(6, 5)
    >>> ax = nxp.plot.site_map(simulated.counts.mean().rename("Mean count"), simulated.sites)
    """
    places = positions(sites, values.index).assign(value=values).dropna()
    if places.empty:
        raise InputError("None of the values has coordinates: their index must name the sites.")
    ax = axes_for(ax, 4.2)
    origin = [float(degrees) for degrees in geo.spherical_mean(places["lat"], places["lon"])]

    def kilometres(lon_lat: np.ndarray) -> np.ndarray:
        return np.column_stack(geo.to_plane(lon_lat[:, 1], lon_lat[:, 0], *origin)) / 1000

    for layer in [zones] if isinstance(zones, pd.Series) else (zones or {}).values():
        rings = shapely.get_parts(shapely.boundary(layer.to_numpy()))
        outlines = [kilometres(shapely.get_coordinates(ring)) for ring in rings]
        ax.add_collection(LineCollection(outlines, colors=GREY, linewidths=0.4, zorder=0), autolim=False)
    points, shown = kilometres(places[["lon", "lat"]].to_numpy()), places["value"]
    reach = np.ptp(points, axis=0).max() * 0.54 + 0.1 + (pixel_m or 0) / 2000
    east, north = (points.min(axis=0) + points.max(axis=0)) / 2
    ax.set(xlim=(east - reach, east + reach), ylim=(north - reach, north + reach), aspect="equal")
    ax.set(xlabel="East (km)", ylabel="North (km)")
    dots: dict[str, Any] = {"s": np.clip(2500 / len(points), 6, 40), "edgecolors": "black", "linewidths": 0.3}
    if pd.api.types.is_any_real_numeric_dtype(shown):
        low, high = limits or (shown.min(), shown.max())
        colours: dict[str, Any] = {"cmap": SEQUENTIAL, "norm": Normalize(low, high)}
        if low < 0 < high:
            colours = {"cmap": DIVERGING, "norm": CenteredNorm(halfrange=max(-low, high))}
        if pixel_m:
            squares = points[:, None] + SQUARE * pixel_m / 1000
            drawn = ax.add_collection(PolyCollection(squares, array=shown, edgecolors=GREY, linewidths=0.2, **colours))
        else:
            order = np.argsort(shown.abs().to_numpy(float))  # The largest lie on top.
            drawn = ax.scatter(points[order, 0], points[order, 1], c=shown.iloc[order], **dots, **colours)
        scale = ax.inset_axes((0, 1.02, 1, 0.04))
        title, ends = plain(values.name or ""), "both" if limits else "neither"
        ax.figure.colorbar(drawn, scale, location="top", label=title, format=WHOLE_COUNTS, extend=ends)
        scale.locator_params(nbins=4)
    else:
        for label, colour, marker in zip(sorted(shown.unique(), key=str), cycle(PALETTE), cycle(MARKERS)):
            ax.scatter(*points[shown == label].T, color=colour, marker=marker, label=short(label), **dots)
        compact_key(ax)
    if len(chosen := places.index.get_indexer_for([name for name in named if name in places.index])):
        _name(ax, places.index[chosen], points[chosen], points)
    return ax


def _name(ax: Axes, names: pd.Index, points: np.ndarray, others: np.ndarray) -> None:
    """Put each name at a corner of its point where it has room, or else drop it."""
    ax.figure.figure.draw_without_rendering()
    taken: list[Bbox] = []
    for name, point in zip(names, points, strict=True):
        label = ax.annotate(short(name, 18), point, (0, 0), textcoords="offset points", fontsize=8, zorder=5)
        label.set(path_effects=[withStroke(linewidth=2, foreground="white")], in_layout=False)
        for (x, ha), (y, va) in product([(3, "left"), (-3, "right"), (0, "center")], [(3, "bottom"), (-3, "top")]):
            label.set(position=(x, y), ha=ha, va=va)
            box = label.get_window_extent()
            is_clear = len(others) > 50 or not box.padded(1).count_contains(ax.transData.transform(others))
            if is_clear and not box.count_overlaps(taken) and ax.bbox.count_contains(box.corners()) == 4:
                taken.append(box.padded(2))
                break
        else:
            label.remove()
