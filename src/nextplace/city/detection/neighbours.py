"""Joining the events that one crowd, or one fault, caused at neighbouring sites."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.geo import chord, to_vectors
from nextplace.core.labels import ranges
from nextplace.files.counts.sites import positions


def group_events(events: pd.DataFrame, sites: pd.DataFrame | None, radius_m: float) -> NDArray[np.int64]:
    """Number the chains of events that are of one kind, overlap in time and lie within `radius_m` of each other.

    `events` is in order of start. An event at a site with no coordinates is a group of its own.
    """
    if not radius_m >= 0:
        raise InputError(f"radius_m must be 0 or more, not {radius_m!r}.")
    if sites is None or events.empty:
        return np.arange(len(events))
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    site, names = pd.factorize(events["site"])
    points = to_vectors(*positions(sites, names).to_numpy().T)
    located = np.flatnonzero(np.isfinite(points).all(axis=1))
    at_site, tree = events.groupby(site).indices, KDTree(points[located])
    rose = (events["kind"] == "shift") & (events["observed"] > events["expected"])
    # Keys run by kind and then by start, so the events of its kind that begin during one have a range of keys.
    kinds = len(events) * pd.factorize(events["kind"].mask(rose, "rise"))[0]
    keys, stops = kinds + np.arange(len(events)), kinds + events["start"].searchsorted(events["end"])
    links = [np.empty((2, 0), np.int64)]
    for centre in located:
        own, neighbours = at_site[centre], located[tree.query_ball_point(points[centre], chord(radius_m))]
        near = np.sort(keys[np.concatenate([at_site[neighbour] for neighbour in neighbours])])
        first, stop = near.searchsorted(keys[own]), near.searchsorted(stops[own])
        links.append(np.stack([own.repeat(np.maximum(stop - first, 0)), near[ranges(first, stop)] % len(events)]))
    pairs = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(pairs.shape[1], bool), pairs), (len(events), len(events)))
    return connected_components(graph, directed=False)[1]


def event_groups(events: pd.DataFrame) -> pd.DataFrame:
    """Join the events of each `group`.

    Parameters
    ----------
    events
        From `events`.

    Returns
    -------
    pandas.DataFrame
        By `group`, strongest first: `kind`, `start`, `end`, `n_sites`, the `site` and `strength` of its strongest
        event, and the `observed` and `expected` totals.

    Examples
    --------
    >>> simulated = city.simulate_counts(6, 5)
    >>> print(city.event_groups(city.events(simulated.counts, sites=simulated.sites))["n_sites"].max())
    1
    """
    ranked = events.sort_values("strength", ascending=False, kind="stable")
    return ranked.groupby("group", sort=False).agg(
        kind=("kind", "first"),
        start=("start", "min"),
        end=("end", "max"),
        n_sites=("site", "nunique"),
        site=("site", "first"),
        strength=("strength", "first"),
        observed=("observed", "sum"),
        expected=("expected", "sum"),
    )
