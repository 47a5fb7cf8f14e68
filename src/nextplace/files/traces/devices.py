"""Several devices on one account: keeping the one that the person carried."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.geo import distance_m
from nextplace.files.traces.rows import Rows

LEFT_BEHIND = "from a device that stayed behind while the person carried another"
MIN_INTERRUPTIONS = 3
JOURNEY_M = 500
MAX_DAYS_APART = 0.2  # As a share of the days with a journey.
APART = (
    "two devices, tracks or files of one person report at the same time{how}; to take each as a person, give a "
    "column of their ids as --columns user=HEADER, or to merge them --columns device= (columns={{'device': None}})."
)


def left_behind(rows: Rows) -> NDArray[np.bool_]:
    """Mark the fixes of devices that lay still while another travelled. Devices that follow one another all stay."""
    marked = np.zeros(len(rows["user"]), bool)
    pairs = pd.unique(rows["user"].astype(np.int64) << 32 | (rows["device"] + 1))
    users, n_devices = np.unique(pairs >> 32, return_counts=True)
    if not (shared := np.isin(rows["user"], users[n_devices > 1])).any():
        return marked
    fixes = pd.DataFrame({name: column[shared] for name, column in rows.items()}, np.flatnonzero(shared))
    fixes = fixes.rename(columns={"start": "time"}).sort_values(["user", "time"], kind="stable")
    if len(fixes := fixes[_side_by_side(fixes)]):
        if "end" in rows or "place" in rows:
            raise InputError(APART.format(how=""))
        own = {"day": fixes["time"].dt.floor("D"), "device": fixes["device"]}
        numbers = {name: fixes.groupby(["user", column]).ngroup() for name, column in own.items()}
        marked[fixes.index] = _not_carried(fixes.assign(**numbers))
    return marked


def _side_by_side(fixes: pd.DataFrame) -> pd.Series:
    """The rows of devices whose steady reporting is interrupted by another's, or that interrupt."""
    device = fixes.groupby(["user", "device"]).ngroup()
    step = fixes["time"].groupby(device).diff()
    resumes = (device != device.shift()) & (step <= 3 * step.groupby(device).transform("median"))
    involved = pd.concat([device[resumes], device.shift()[resumes]]).value_counts()
    return device.isin(involved.index[involved >= MIN_INTERRUPTIONS])


def _not_carried(fixes: pd.DataFrame) -> NDArray[np.bool_]:
    """Each day's device is the one that ranged furthest or, if none moved, the one that moved last.

    Days and devices are numbered through one person after another, so that no two people share one.
    """
    days = fixes.groupby(["user", "day", "device"])[["lat", "lon", "time"]].agg(["min", "max"])
    days.columns = ["south", "north", "west", "east", "first", "last"]
    days = days.assign(range_m=distance_m(days["south"], days["west"], days["north"], days["east"])).reset_index()
    moved = days[days["range_m"] > JOURNEY_M]
    furthest = moved.sort_values("range_m", kind="stable").drop_duplicates("day", keep="last").set_index("day")
    user = days.groupby("day")["user"].first()
    busiest = fixes.groupby("device")["user"].agg(["first", "size"]).groupby("first")["size"].idxmax()
    carried = (
        furthest["device"].reindex(user.index).groupby(user).ffill().groupby(user).bfill().fillna(user.map(busiest))
    )

    moved = moved.join(furthest.add_suffix("_carried"), on="day")
    at_once = (moved["first"] <= moved["last_carried"]) & (moved["last"] >= moved["first_carried"])
    beyond_lat = np.maximum(moved["north"] - moved["north_carried"], moved["south_carried"] - moved["south"])
    beyond_lon = np.maximum(moved["east"] - moved["east_carried"], moved["west_carried"] - moved["west"])
    beyond_m = distance_m(moved["north"], 0, moved["north"] + beyond_lat.clip(0), beyond_lon.clip(0))
    is_apart = at_once & (beyond_m > JOURNEY_M)
    days_apart = is_apart.groupby(moved["day"]).any().groupby(user).agg(["sum", "size"])
    if (days_apart["sum"] > MAX_DAYS_APART * days_apart["size"]).any():
        raise InputError(APART.format(how=" on different journeys"))

    # A device came along on a day if it moved too. That holds on, through days on which nothing moves.
    along = pd.Series(days.index.isin(moved.index[~is_apart]), days.index, float).where(
        days["day"].isin(furthest.index)
    )
    along = along.groupby(days["device"]).ffill().groupby(days["device"]).bfill().fillna(0).astype(bool)
    device = days["day"].map(carried)
    in_use = days.groupby("device")["day"].agg(["min", "max"]).loc[device].set_axis(days.index)
    is_left = (days["device"] != device) & ~along & days["day"].between(in_use["min"], in_use["max"])
    return is_left.to_numpy()[fixes.groupby(["day", "device"]).ngroup()]
