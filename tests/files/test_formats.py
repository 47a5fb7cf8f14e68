import json

import geopandas
import pandas as pd
import pyarrow as pa
import pytest
import shapely
from pyarrow import feather

from nextplace.core.errors import InputError
from nextplace.files.traces.reading import kind_of, read_traces

ZONE = "Asia/Shanghai"
NOON = pd.Timestamp("2024-01-31 12:00Z")


def read(tmp_path, files, **options):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return read_traces(tmp_path, ZONE, **options)


def rows(traces):
    return traces.to_numpy().tolist()


def test_gpx_is_utc_and_only_its_tracks_count(tmp_path):
    gpx = """<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt lat="9" lon="9"><time>2024-01-31T10:00:00Z</time></wpt>
    <trk><trkseg><trkpt lat="1.5" lon="-2"><time>2024-01-31T12:00:00</time></trkpt><trkpt lat="1" lon="1"/></trkseg></trk></gpx>"""  # noqa: E501
    traces = read(tmp_path, {"ann.gpx": gpx})
    assert rows(traces) == [["ann", NOON, 1.5, -2]]
    assert traces.attrs["dropped"] == {"without a time": 1, "that are waypoints or routes, not a track": 1}


def test_geolife_is_utc_and_the_folder_is_the_person(tmp_path):
    top = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,My Track,0,0,2,8421376\n0\n"
    plt = top + "39.9,116.3,0,492,45322.5,2024-01-31,12:00:00\n"
    files = {"Data/000/Trajectory/1.plt": plt, "Data/010/Trajectory/1.plt": plt, "Data/010/labels.txt": "Mode\nbus\n"}
    assert rows(read(tmp_path, files)) == [["000", NOON, 39.9, 116.3], ["010", NOON, 39.9, 116.3]]
    assert rows(read_traces(tmp_path / "Data/010")) == [["010", NOON, 39.9, 116.3]]


def test_movebank_is_utc_and_its_outliers_go(tmp_path):
    text = (
        "event-id,visible,timestamp,location-long,location-lat,tag-local-identifier,individual-local-identifier\n"
        '1,true,2024-01-31 12:00:00.000,2,1,"74","Leroy"\n2,false,2024-01-31 13:00:00.000,9,9,"74","Leroy"\n'
    )
    traces = read(tmp_path, {"study.csv": text})
    assert rows(traces) == [["Leroy", NOON, 1, 2]]
    assert traces.attrs["dropped"] == {"marked as outliers": 1}


@pytest.mark.parametrize("time", [{"timestamp": "2024-01-31T12:00:00Z"}, {"timestampMs": "1706702400000"}])
def test_google_records(tmp_path, time):
    entries = [{"latitudeE7": 2**32 - 335_000_000, "longitudeE7": 1_512_000_000, **time}, time]
    traces = read(tmp_path, {"ann/Records.json": json.dumps({"locations": entries}), "bo.gpx": "<gpx/>"})
    assert rows(traces) == [["ann", NOON, -33.5, 151.2]]
    assert traces.attrs["dropped"] == {"without coordinates": 1}


@pytest.mark.parametrize("phone", ["android", "ios"])
def test_timeline_gives_visits(tmp_path, phone):
    span = {"startTime": "2024-01-31T13:00:00.000+01:00", "endTime": "2024-01-31T15:00:00.000+02:00"}
    if phone == "android":
        visit = {"topCandidate": {"placeId": "P", "placeLocation": {"latLng": "-27.5°, 153.25°"}}}
    else:
        visit = {"hierarchyLevel": "0", "topCandidate": {"placeID": "P", "placeLocation": "geo:-27.5,153.25"}}
    segments = [span | {"visit": visit}, span | {"visit": visit | {"hierarchyLevel": 1}}, span | {"activity": {}}]
    export = {"semanticSegments": segments} if phone == "android" else segments
    traces = read(tmp_path, {"ann.json": json.dumps(export)})
    assert rows(traces) == [["ann", NOON, NOON + pd.Timedelta("1h"), -27.5, 153.25, "P"]]
    assert (traces.attrs["rows_read"], sum(traces.attrs["dropped"].values())) == (3, 2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.gpx": "<gpx><trk>"}, "a.gpx: .*well-formed"),
        ({"a.json": '{"locations": ['}, "a.json: .*well-formed"),
        ({"a.json": '[{"lat": 1}]'}, "a.json: .*neither"),
        ({"notes.md": "hello"}, "holds no file"),
        ({"a.csv": "time,lat,lon\n2024-01-31,1,1\n", "b.csv": "time,lat,lon\n2024-01-31,x,1\n"}, "b.csv: 'x'.*line 2"),
        ({"a.csv": "time,lat,lon\n2024-01-31,1,1\n", "b.csv": "time,place\n2024-01-31,x\n"}, "b.csv: .*earlier files"),
    ],
)
def test_the_file_at_fault_is_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files)


def test_a_folder_of_people_shares_one_date_order_and_may_hold_other_files(tmp_path):
    files = {
        "007.csv": "time,lat,lon,speed\n01/02/2024 20:00,1,2,0,\n",
        "j.smith.csv": "LAT;LON;TIME\n1;2;31/01/2024 20:00\n",
        "new.csv": "time,lat,lon\n",
        "blank.csv": "",
        "README.txt": "Our data",
        "._007.csv": "\0\0",
    }
    assert rows(read(tmp_path, files)) == [["007", NOON + pd.Timedelta("1D"), 1, 2], ["j.smith", NOON, 1, 2]]


def test_partitioned_parquet(tmp_path):
    frame = pd.DataFrame({"user": ["b", "a"], "year": 2024, "time": NOON, "lat": 1.0, "lon": 2.0})
    frame.to_parquet(tmp_path / "all", partition_cols=["year", "user"])
    assert rows(read_traces(tmp_path / "all")) == [["a", NOON, 1, 2], ["b", NOON, 1, 2]]


def test_a_scikit_mobility_frame_keeps_its_ids_and_is_not_changed():
    frame = pd.DataFrame(
        {"lat": [1.0, 3], "lng": [2.0, 4], "datetime": pd.Timestamp("2024-01-31 20:00"), "uid": [10, 9]}
    )
    before = frame.copy()
    traces = read_traces(frame, ZONE)
    assert rows(traces) == [[9, NOON, 3, 4], [10, NOON, 1, 2]]
    assert kind_of(read_traces(frame.assign(leaving_datetime=frame["datetime"]))) == "visits"
    in_order = frame[::-1].copy()
    traces = read_traces(in_order)
    traces.loc[0, "lat"] = 50
    pd.testing.assert_frame_equal(in_order[::-1], before)


@pytest.mark.parametrize("point", [shapely.Point(2, 1), "POINT (2 1)", shapely.Point(2, 1).wkb])
def test_a_trackintel_frame(point):
    frame = pd.DataFrame({"user_id": 0, "tracked_at": NOON, "geom": [point, None]}).rename_axis("id")
    assert rows(read_traces(frame)) == [[0, NOON, 1, 2]]
    with pytest.raises(InputError, match="not a point"):
        read_traces(frame.assign(geom="LINESTRING (0 0, 1 1)"))


def test_a_projected_geopandas_frame():
    frame = geopandas.GeoDataFrame({"uid": [1], "t": [NOON]}, geometry=[shapely.Point(13.4, 52.5)], crs=4326)
    traces = read_traces(frame.to_crs(32633).rename_geometry("where").set_index("t"))
    assert traces[["lat", "lon"]].iloc[0].tolist() == pytest.approx([52.5, 13.4])


@pytest.mark.parametrize(
    ("name", "columns", "kind", "n_people", "n_rows"),
    [
        ("studentlife", None, "fixes", 49, 202_877),
        ("hangzhou_towers.csv", None, "records", 100, 26_081),
        ("gowalla_nyc.tsv.gz", ["user", "time", "lat", "lon", "place"], "records", 7115, 138_951),
        ("formats/cabspotting", ["lat", "lon", "-", "time"], "fixes", 2, 14_158),
        ("formats/gpxpy/korita-zbevnica.gpx", None, "fixes", 1, 513),
        ("formats/movebank/leroy.csv.gz", None, "fixes", 1, 919),
        ("formats/reitti/Records.json", None, "fixes", 1, 95),
        ("formats/reitti/timeline_from_android_randomized.json", None, "visits", 1, 6),
        ("formats/reitti/timeline_from_ios_randomized.json", None, "visits", 1, 25),
        ("formats/trackintel/google_trajectory.csv", None, "fixes", 1, 416),
    ],
)
def test_published_files_read_as_they_are(real_data, name, columns, kind, n_people, n_rows):
    traces = read_traces(real_data / name, columns=columns)
    assert (kind_of(traces), traces["user"].nunique(), len(traces)) == (kind, n_people, n_rows)
    assert traces.attrs["rows_read"] == n_rows + sum(traces.attrs["dropped"].values())


@pytest.mark.parametrize("labels", [["x", None, "y"], ["x", "x", "y"]])
def test_an_arrow_dictionary_may_hold_a_null_or_a_repeat(tmp_path, labels):
    plain = pa.table({"user": ["a"] * 3, "place": labels})
    coded = plain.set_column(1, "place", pa.DictionaryArray.from_arrays([0, 1, 2], labels))
    feather.write_feather(coded, tmp_path / "coded.feather")
    for source in (tmp_path / "coded.feather", coded, coded.to_pandas(types_mapper=pd.ArrowDtype)):
        assert read_traces(source)["place"].fillna("").tolist() == read_traces(plain)["place"].fillna("").tolist()
