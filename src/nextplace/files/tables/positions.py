"""Reading coordinates, and telling impossible ones from a table in other units."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.files.tables.cells import as_text, parse_numbers, reject
from nextplace.files.tables.geographic import read_shapes, to_degrees
from nextplace.files.tables.headers import header_key

Floats = NDArray[np.float64]

STRAY_SHARE = 0.05  # More values than this out of range are a pattern, not a few bad fixes.
PLANE_AXES = {"x": "lon", "y": "lat", "easting": "lon", "northing": "lat"}
HEMISPHERES = {"lat": ("north_south", "N", "S"), "lon": ("east_west", "E", "W")}
# The roles that `read_positions` takes, and their other spellings in order of preference.
POSITION_ALIASES = {
    role: spellings.split()
    for role, spellings in {
        "lat": "latitude location-lat gps_lat gps_latitude lat_deg latitude_deg decimal_latitude",
        "lon": "longitude lng long location-long location-lon gps_lon gps_lng gps_longitude lon_deg longitude_deg "
        "decimal_longitude",
        "north_south": "n/s ns_indicator lat_dir latitude_direction lat_ref latitude_ref gps_latitude_ref "
        "lat_hemisphere latitude_hemisphere lat_ns latitude_ns",
        "east_west": "e/w ew_indicator lon_dir longitude_direction lon_ref longitude_ref gps_longitude_ref "
        "lon_hemisphere longitude_hemisphere lon_ew longitude_ew",
        "geometry": "geom wkt",
        "crs": "epsg srid srs epsg_code coordinate_system geodetic_datum",
    }.items()
}


def position_roles(found: dict[str, Any], headers: list[Any], asked: Collection[str], geometry: Any) -> dict[str, Any]:
    """`found` with one source of positions, or none. `x` and `y` could be anything, unless there is a `crs`."""
    axes = {role: name for name in headers if (role := PLANE_AXES.get(header_key(name))) and role not in asked}
    if geometry is not None and "geometry" not in asked:
        found = found | {"geometry": geometry}
    if {"lat", "lon"} <= set(found) and not ("geometry" in asked and "geometry" in found):
        # Latitudes beside a projection and its metres are not in that projection.
        unused = {"geometry", "crs"} if (axes or "geometry" in found) and "crs" not in asked else {"geometry"}
    elif "geometry" in found:
        unused = {"lat", "lon", "north_south", "east_west"}
    elif "crs" in found and len(axes) == 2:
        return found | axes
    else:
        unused = set(POSITION_ALIASES)
    return {role: name for role, name in found.items() if role not in unused}


def read_positions(
    columns: dict[str, pd.Series], crs: Any = None
) -> tuple[Floats, Floats, dict[str, NDArray[np.bool_]]]:
    """Return WGS 84 latitudes and longitudes, and for each reason that some are unusable a mask of those rows.

    `columns` has `geometry`, in the reference system `crs`, or `lat` and `lon`, and perhaps hemispheres or a `crs`.
    """
    if "geometry" in columns:
        lat_column, lon_column = _from_geometry(columns["geometry"], crs)
    else:
        lat_column, lon_column = (_signed(columns, role) for role in HEMISPHERES)
    if "crs" in columns and (crs is None or "geometry" not in columns):
        lat_column, lon_column = lat_column.copy(), lon_column.copy()
        for name, rows in columns["crs"].groupby(columns["crs"].astype("str").str.removesuffix(".0")).indices.items():
            x, y = lon_column.iloc[rows].to_numpy(), lat_column.iloc[rows].to_numpy()
            lon_column.iloc[rows], lat_column.iloc[rows] = to_degrees(x, y, name)
    lat, lon = lat_column.to_numpy(), lon_column.to_numpy()
    if not len(lat):
        return lat, lon, {}
    south, north, west, east = lat.min(), lat.max(), lon.min(), lon.max()
    if -90 <= south <= north <= 90 and -180 <= west <= east <= 180:
        has_origin = south <= 0 <= north and west <= 0 <= east
        return lat, lon, {"at exactly 0, 0": (lat == 0) & (lon == 0)} if has_origin else {}

    blank, origin = np.isnan(lat) | np.isnan(lon), (lat == 0) & (lon == 0)
    n_known = (~blank & ~origin).sum()
    strays = max(2, STRAY_SHARE * n_known)
    beyond_180 = (lon > 180) & (lon <= 360)
    if not (lon < 0).any() and beyond_180.sum() > min(strays, n_known - 1):  # Longitudes counted from 0 to 360.
        lon = np.where(beyond_180, lon - 360, lon)
    swapped = (np.abs(lat) > 90) & (np.abs(lat) <= 180) & (np.abs(lon) <= 90)
    if swapped.sum() > min(strays, n_known / 2):
        reject(lat_column, swapped, "is no latitude; latitude and longitude may be swapped (see --columns)")
    impossible = {"lat": (np.abs(lat) > 90) & ~blank, "lon": (np.abs(lon) > 180) & ~blank}
    for column, bad in zip((lat_column, lon_column), impossible.values(), strict=True):
        if bad.sum() > n_known / 2:
            cause = "projected metres or scaled degrees" if column[bad].abs().max() > 360 else "the wrong column"
            reject(column, bad, f"is out of range for degrees; this may be {cause}, which need a column named crs")
    reasons = {"without coordinates": blank, "at exactly 0, 0": origin}
    return lat, lon, reasons | {"with impossible coordinates": impossible["lat"] | impossible["lon"]}


def check_no_hemispheres(unused: pd.DataFrame | dict[Any, pd.Series]) -> None:
    """Stop if columns with no role hold N or S and E or W, or one does under a header that suggests a hemisphere."""
    letters = {
        header: set(map(str.upper, as_text(column.dropna().iloc[:1000]).tolist())) for header, column in unused.items()
    }
    north_south, east_west = (
        [header for header, seen in letters.items() if seen and seen <= set(names.split())]
        for names in ("N S NORTH SOUTH", "E W EAST WEST")
    )
    named = [name for name in north_south + east_west if re.search("^(ns|ew|lat|lon)|(ns|ew)$", header_key(name))]
    if suspects := named + [name for name in letters if "hemi" in header_key(name)] or (east_west and north_south):
        raise InputError(
            f"column {suspects[0]!r} seems to give a hemisphere; say so with --columns north_south=HEADER,"
            "east_west=HEADER, or leave both empty if the coordinates have their signs."
        )


def _signed(columns: dict[str, pd.Series], role: str) -> pd.Series:
    """Degrees, made negative where the header or a column of hemispheres says south or west."""
    degrees, (side, positive, negative) = parse_numbers(columns[role]), HEMISPHERES[role]
    if side in columns:
        letters = columns[side].astype("str").str[:1].str.upper()
        if (unknown := ~letters.isin([positive, negative]) & (degrees.abs() > 0)).any():
            reject(columns[side], unknown, f"is not {positive} or {negative}; to ignore it give --columns {side}=")
        return degrees.mask(letters == negative, -degrees.abs())
    if re.search(rf"(?i)[(\[_ °]({negative}|{'south' if role == 'lat' else 'west'})[)\]]?$", str(degrees.name)):
        return degrees if (degrees < 0).any() else -degrees
    return degrees


def _from_geometry(column: pd.Series, crs: Any) -> tuple[pd.Series, pd.Series]:
    import shapely

    points = read_shapes(column)
    if (other := shapely.get_type_id(points) > shapely.GeometryType.POINT).any():
        reject(pd.Series(points, column.index, name=column.name), other, "is not a point")
    crs = crs or int(shapely.get_srid(points).max(initial=0)) or None  # PostGIS keeps it in each point.
    lon, lat = to_degrees(shapely.get_x(points), shapely.get_y(points), crs)
    return pd.Series(lat, column.index, name=column.name), pd.Series(lon, column.index, name=column.name)
