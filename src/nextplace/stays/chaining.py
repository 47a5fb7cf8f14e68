"""How a person's places grow and merge as the linking distance rises."""

from collections.abc import Iterable

import pandas as pd

from nextplace import geo
from nextplace.stays.regions import stay_regions


def place_centres(stays: pd.DataFrame) -> pd.DataFrame:
    """For each stay, the `lat` and `lon` of its place: the spherical mean of that place's stays."""
    place = stays.groupby(["user", "place"], observed=True, sort=False).ngroup().to_numpy()
    lat, lon = geo.spherical_mean(stays["lat"], stays["lon"], place)
    return pd.DataFrame({"lat": lat[place], "lon": lon[place]}, stays.index)


def chaining(stays: pd.DataFrame, eps_m: Iterable[float]) -> pd.DataFrame:
    """A row for each of `eps_m` and each user.

    The columns are `eps_m`, `user`, `places`, `top_share` (of the person's stays, at their most visited place) and
    `reach_m` (the furthest that any stay lies from its place's centre). A reach above `eps_m` needs a chain.
    """
    tables, located = {}, stays.dropna(subset=["lat", "lon"])
    for eps in eps_m:
        placed = stay_regions(located, eps)
        centres = place_centres(placed)
        placed["reach_m"] = geo.distance_m(placed["lat"], placed["lon"], centres["lat"], centres["lon"])
        places = placed.groupby(["user", "place"], observed=True)["reach_m"].agg(["size", "max"]).groupby("user")
        tables[float(eps)] = pd.DataFrame(
            {
                "places": places.size(),
                "top_share": places["size"].max() / places["size"].sum(),
                "reach_m": places["max"].max(),
            }
        )
    return pd.concat(tables, names=["eps_m"]).reset_index()
