"""Turning the columns of a trace into `Rows`, each row on its own. What needs a whole person is in `cleaning`."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account
from nextplace.files.tables.cells import parse_numbers
from nextplace.files.tables.ids import are_blank_marks
from nextplace.files.tables.positions import read_positions
from nextplace.files.tables.times import DateOrder, is_time_of_day, read_times
from nextplace.files.traces.roles import PLACE_SCOPES, implied_zone
from nextplace.files.traces.rows import TIME_ROLES, Ids, Rows

NO_PLACE = "without a place"

# For each reason to drop some rows, a mask of them.
Reasons = dict[str, NDArray[np.bool_]]


class Stretch(NamedTuple):
    """Some consecutive rows: whose they are, and from which device, if no column says."""

    owner: str
    device: int
    length: int


@dataclass
class Converter:
    """Converts one batch after another, and numbers their people, devices and places throughout."""

    account: Account
    tz: str | None
    max_accuracy_m: float | None
    date_order: DateOrder
    has_devices: bool = False
    users: Ids = field(default_factory=Ids)
    places: Ids = field(default_factory=Ids)
    _devices: Ids = field(default_factory=Ids)
    _n_unclustered: int = 0

    def rows(self, columns: dict[str, pd.Series], stretches: list[Stretch], crs: Any) -> tuple[Rows, Reasons]:
        """Every row of the `columns`, which are keyed by role and named by header, and the reasons to drop some."""
        owners, devices, lengths = zip(*stretches, strict=True)
        if "user" in columns:
            rows: Rows = {"user": self.users.encode(columns["user"], [columns["study"]] if "study" in columns else [])}
        else:
            rows = {"user": self.users.encode(pd.Series(owners)).repeat(lengths)}
        reasons = {"without a user": rows["user"] < 0}
        timed = [role for role in TIME_ROLES if role in columns]
        if self.has_devices and timed:
            unnamed = np.array(devices, np.int32).repeat(lengths)
            rows["device"] = self._devices.encode(columns["device"]) if "device" in columns else unnamed
        for role in timed:
            rows |= self._times(columns, role, rows)
            reasons["without a time"] = np.isnat(rows[role]) | reasons.get("without a time", False)
        if "place" in columns:
            within = [columns[role] for role in PLACE_SCOPES if role in columns]
            blank = partial(are_blank_marks, timed=bool(timed))
            rows["place"] = self.places.encode(self._without_noise(columns["place"], timed), within, blank)
        if "lat" in columns or "geometry" in columns:
            rows["lat"], rows["lon"], unusable = read_positions(columns, crs)
            if "place" not in columns:
                reasons |= unusable
            elif unusable:  # A named place needs no coordinates.
                bad = np.logical_or.reduce(list(unusable.values()))
                rows["lat"], rows["lon"] = np.where(bad, np.nan, rows["lat"]), np.where(bad, np.nan, rows["lon"])
        if "place" in columns and timed:
            reasons[NO_PLACE] = rows["place"] < 0
        return rows, reasons | self._marked(columns)

    def _times(self, columns: dict[str, pd.Series], role: str, rows: Rows) -> Rows:
        day = columns.get("end_date" if role == "end" and "end_date" in columns else "date")
        zone = columns.get("timezone", implied_zone({role: column.name for role, column in columns.items()}))
        read = read_times(
            columns[role], self.account, self.tz, self.date_order, day=day, zone=zone, groups=rows["user"]
        )
        times = read.to_numpy("datetime64[us]")
        if role == "end" and "end_date" not in columns and is_time_of_day(columns[role]):  # Past midnight.
            times = times + (times < rows["start"]) * np.timedelta64(1, "D")
        return {role: times, f"{role}_is_local": np.broadcast_to(read.array.tz is None, len(times))}

    def _without_noise(self, places: pd.Series, timed: list[str]) -> pd.Series:
        """Clustering gives -1 to what is in no cluster. Such a visit is to a place of its own, a record to none."""
        is_number = places.dtype.kind in "if"
        is_noise = (places == -1 if is_number else places.isin(["-1", "-1.0"])).to_numpy(bool, na_value=False)
        if not timed or not is_noise.any() or (pd.to_numeric(places.drop_duplicates(), errors="coerce") < -1).any():
            return places
        places = places.astype("Int64" if places.dtype.kind == "i" else "float64" if is_number else "str")
        if "end" not in timed:
            return places.mask(is_noise)
        self.account.notes.append("Each visit to place -1, which clustering gives to noise, is to a place of its own.")
        own = pd.Series(-self._n_unclustered - np.cumsum(is_noise), places.index)
        self._n_unclustered += int(is_noise.sum())
        return places.mask(is_noise, own.astype(places.dtype))

    def _marked(self, columns: dict[str, pd.Series]) -> Reasons:
        reasons = {}
        if "visible" in columns:
            reasons["marked as outliers"] = (columns["visible"].astype("str").str.lower() == "false").to_numpy()
        if limit := self.max_accuracy_m:
            if "accuracy" not in columns:
                raise InputError("max_accuracy_m needs a column of accuracies; name it with --columns accuracy=HEADER.")
            reasons[f"with a stated accuracy worse than {limit:g} m"] = (
                parse_numbers(columns["accuracy"]).values > limit
            )
        return reasons
