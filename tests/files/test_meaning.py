"""What a careless reader would ignore or guess is honoured, or stops the read."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import shapely

from nextplace import InputError, read_traces
from nextplace.files.attributes import read_attributes
from nextplace.files.tables.account import account_lines

HOURS = pd.date_range("2024-06-03", periods=20 * 24, freq="h")
AT_WORK = (HOURS.hour >= 9) & (HOURS.hour < 17)
PHONE = pd.DataFrame({"user": "ann", "time": HOURS, "lat": np.where(AT_WORK, 51.55, 51.5), "lon": -0.1})
LATER = pd.Timedelta("7min")


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            getattr(content, "to_csv" if name.endswith(".csv") else "to_parquet")(folder / name, index=False)
        else:
            (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def people(traces):
    return traces.groupby("user").size().to_dict()


def test_the_account_names_roles_times_and_all_that_is_left(tmp_path):
    fixes = PHONE.drop(columns="user").assign(time=HOURS.strftime("%d/%m/%Y %H:%M"), speed=1)
    shakes = pd.DataFrame({"time": HOURS, "x": 0.1, "y": 0.2, "z": 0.9})
    files = {"in/ann/gps/a.csv": fixes, "in/ann/motion/a.csv": shakes, "in/route.kml": "<kml/>", "far/a.csv": fixes}
    saved(tmp_path, files)
    for name, target in (("bob", "../far"), ("loop", "."), ("gone.csv", "nowhere")):
        (tmp_path / "in" / name).symlink_to(target)
    traces = read_traces(tmp_path / "in", "Europe/London")
    assert people(traces) == {"ann": 480, "bob": 480}
    assert list(account_lines(traces.attrs)) == [
        "Columns: time = 'time', lat = 'lat', lon = 'lon'.",
        "Unused: 'speed'.",
        "Times: day/month/year, local to Europe/London.",
        "No column gives ids, so people are named after their folders, files or sheets.",
        "Skipped ann/motion/: no position or place column.",
        "Skipped gone.csv: a broken link, or no regular file.",
        "Skipped loop: a link to a folder that holds it.",
        "Skipped route.kml: .kml is not a format that is read.",
    ]
    with pytest.raises(InputError, match="this is KML, which is not read"):
        read_traces(tmp_path / "in/route.kml")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["2024-06-03 06_00_00+00_00.csv", "2024-06-13 06_00_00+00_00.csv"], {"study": 480}),
        (["ann/June.csv", "ann/July.csv"], {"ann": 480}),
        (["2024/06/03.csv", "2024/06/13.csv"], {"study": 480}),
        (["jan.csv", "ann.csv"], {"ann": 240, "jan": 240}),
        (["2001.csv", "2002.csv"], {"2001": 240, "2002": 240}),
        (["2024-06-03_17.csv", "2024-06-03_18.csv"], {"17": 240, "18": 240}),
    ],
)
def test_files_named_after_periods_are_not_people(tmp_path, names, expected):
    halves = PHONE[:240].drop(columns="user"), PHONE[240:].drop(columns="user")
    assert people(read_traces(saved(tmp_path / "study", dict(zip(names, halves, strict=True))))) == expected


@pytest.mark.parametrize("names", [["2019_01.csv", "2019_02.csv"], ["control/a.csv", "control/b.csv", "treated/c.csv"]])
def test_files_of_different_people_are_not_merged(tmp_path, names):
    files = {name: PHONE.drop(columns="user").assign(time=HOURS + i * LATER, lon=i) for i, name in enumerate(names)}
    with pytest.raises(InputError, match="at the same time on different journeys"):
        read_traces(saved(tmp_path, files))


def test_devices_that_travel_together_are_both_kept():
    phone = PHONE.assign(device="phone", lat=PHONE["lat"].where(HOURS.day_of_week < 5, 51.5))
    assert len(read_traces(pd.concat([phone, phone.assign(device="watch", time=HOURS + LATER)]))) == 960


def test_people_outrank_their_devices_and_tracks():
    fixes, halves = PHONE.drop(columns="user"), HOURS.day > 12
    assert people(read_traces(fixes.assign(imei=halves, msisdn="44"))) == {"44": 480}
    assert people(read_traces(fixes.assign(id="ann", track_id=halves))) == {"ann": 480}
    with pytest.raises(InputError, match="--columns user=bird"):
        read_traces(fixes.assign(tag_id=7, bird=halves))


def test_the_time_of_an_upload_is_not_that_of_the_visit():
    visits = PHONE.rename(columns={"time": "started_at"}).assign(finished_at=HOURS + LATER, created_at=HOURS[-1])
    assert read_traces(visits)["start"].dt.tz_localize(None).tolist() == HOURS.tolist()


def test_sparks_times_are_instants(tmp_path):
    PHONE.to_parquet(tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_traces(tmp_path / "a.parquet", "Asia/Tokyo").at[0, "time"] == HOURS[0].tz_localize("UTC")


def test_a_layer_may_have_nested_properties(tmp_path):
    point = {"type": "Point", "coordinates": [2, 1]}
    feature = {"type": "Feature", "geometry": point, "properties": {"time": "2024-06-03", "more": {"a": [1]}}}
    assert read_traces(saved(tmp_path, {"a.geojson": feature}))[["lat", "lon"]].to_numpy().tolist() == [[1, 2]]


def test_an_unknown_partition_is_not_ignored(tmp_path):
    saved(tmp_path, {f"boat={name}/part-0.parquet": PHONE.drop(columns="user") for name in ("07", "8")})
    with pytest.raises(InputError, match="--columns user=boat"):
        read_traces(tmp_path)
    assert people(read_traces(tmp_path, columns={"user": "boat"})) == {"07": 480, "8": 480}


def test_a_device_left_at_home_erases_no_journey_and_invents_none():
    phone = PHONE.assign(device="phone")
    phone.loc[phone["time"].dt.day.between(10, 14), "lat"] = 53.0  # Away, and then still for days.
    phone.loc[phone["time"] == "2024-06-10", "lat"] = 51.5
    tablet = pd.DataFrame({"time": pd.date_range(HOURS[0], HOURS[-1], freq="20min"), "lat": 51.5, "lon": -0.1})
    traces = read_traces(pd.concat([tablet.assign(user="ann", device="tablet"), phone]))
    assert traces["lat"].tolist() == phone["lat"].tolist()
    assert list(traces.attrs["dropped"].values()) == [len(tablet)]


def test_each_persons_devices_are_judged_apart():
    still, moving = PHONE.assign(time=HOURS + LATER, lat=51.5), PHONE
    people = {"ann": (moving, still), "bo": (still, moving), "cy": (still[:240], still.assign(time=HOURS))}
    fixes = [own.assign(user=user, device=n) for user, pair in people.items() for n, own in enumerate(pair)]
    traces = read_traces(pd.concat(fixes))
    assert traces.groupby("user")["time"].agg(list).tolist() == [HOURS.tz_localize("UTC").tolist()] * 3


def test_an_old_phone_in_a_drawer_gives_way_to_the_new_one():
    old = PHONE.assign(device_id="old", lat=PHONE["lat"].where(HOURS < "2024-06-20", 51.5))
    new = PHONE[HOURS >= "2024-06-20"].assign(device_id="new")
    assert read_traces(pd.concat([old, new]))["lat"].tolist() == PHONE["lat"].tolist()


@pytest.mark.parametrize("second_id", [{"collar": HOURS.day > 10}, {"track_id": HOURS.hour // 6}])
def test_devices_and_tracks_that_follow_one_another_are_one_person(second_id):
    assert people(read_traces(PHONE.assign(**second_id))) == {"ann": 480}


@pytest.mark.parametrize("header", ["tag_id", "traj_id", "Gerät"])
def test_two_travellers_under_one_id_stop_the_read(header):
    both = pd.concat([PHONE.assign(**{header: 1}), PHONE.assign(**{header: 2}, time=HOURS + LATER, lon=1.0)])
    with pytest.raises(InputError, match="--columns"):
        read_traces(both.sort_values("time"))
    for table, columns in ((both, {"user": header}), (both.drop(columns="user"), {"user": header})):
        assert people(read_traces(table, columns=columns)) == {1: 480, 2: 480}


def test_an_id_is_qualified_only_where_studies_or_areas_share_it():
    studies = pd.concat([PHONE.assign(study="A"), PHONE.assign(study="B")])
    assert people(read_traces(studies)) == {"A/ann": 480, "B/ann": 480}
    assert people(read_traces(studies.assign(user=np.repeat([1, 2], 480)))) == {1: 480, 2: 480}
    calls = pd.DataFrame({"user": "ann", "time": HOURS[:3], "LAC": [100, 101, 100], "cell_id": 7})
    assert read_traces(calls)["place"].tolist() == ["100/7", "101/7", "100/7"]
    assert read_traces(calls.assign(cell_id=[7, 8, 7]))["place"].tolist() == [7, 8, 7]


@pytest.mark.parametrize(
    "columns",
    [
        {"LOCAL DATE": "2024/3/3", "LOCAL TIME": "21:0:0", "UTC DATE": "2024/3/4", "UTC TIME": "0:0:0"},
        {"Date": "2024-03-03", "UTC Date": "2024-03-04", "UTC Time": "00:00"},
        {"Date (UTC)": "2024-03-04", "Time": "00:00"},
        {"Date Time, GMT-03:00": "2024-03-03 21:00"},
        {"time [Asia/Tokyo]": "2024-03-04 09:00"},
        {"time (CET)": "2024-03-04 01:00"},
        {"time": "2024-03-04 09:00", "timezone": "Asia/Tokyo"},
        {"time": "2024-03-04 01:00", "timezone": None, "zone": "home"},
        {"date": "2024-03-04 00:00:00+01:00", "time": "01:00"},
        {"date": pd.Timestamp("2024-03-03 23:00Z"), "time": "1899-12-30 01:00:00"},
        {"date": "2024-03-04 12:00", "time": "02:00:00+02:00"},
        {"date": "2024-03-04", "time": "1:00-2:30 am"},
        {"time": "2024-03-04 05:30", "utc_offset": "+05:30"},
        {"time_utc": "2024-03-04 00:00", "timezone": "Asia/Tokyo"},
    ],
)
def test_a_stated_zone_is_honoured(columns):
    traces = read_traces(pd.DataFrame([columns | {"lat": 1, "lon": 2}]), "Europe/Rome")
    assert traces["time"].tolist() == [pd.Timestamp("2024-03-04T00:00Z")]


@pytest.mark.parametrize(
    "columns",
    [
        {"lat": 34.6, "N/S": "S", "lon": 58.4, "E/W": "West"},
        {"Latitude (°S)": 34.6, "Longitude (W)": 58.4},
        {"x": -6501058.26, "y": -4109654.58, "crs": "EPSG:3857"},
        {"geom": shapely.to_wkb(shapely.set_srid(shapely.Point(-6501058, -4109655), 3857), True, include_srid=True)},
        {"wkt": "POINT (-6501058.26 -4109654.58)", "srid": 3857},
        {"lat": -34.6, "lon": -58.4, "x": -6501058.26, "y": -4109654.58, "epsg": 3857},
    ],
)
def test_hemispheres_and_reference_systems_are_honoured(columns):
    traces = read_traces(pd.DataFrame([columns | {"time": HOURS[0]}]))
    assert traces[["lat", "lon"]].iloc[0].tolist() == pytest.approx([-34.6, -58.4], abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"a": "S", "b": "W"}, "hemisphere"),
        ({"arrival": HOURS, "departure": HOURS + LATER}, "visits or moments"),
        ({"EW_ind": "W"}, "hemisphere"),
        ({"offset": "+02:00"}, "--columns timezone=offset"),
        ({"time": HOURS.strftime("%Y-%m-%d %I:%M"), "half": HOURS.strftime("%p")}, "part of the time"),
        ({"utc_offset": 120}, "is no zone"),
        ({"crs": "local grid"}, "not a known reference system"),
        ({"user": "2.34159E+14"}, "lost digits"),
        ({"user": "8944501234567890000"}, "lost digits"),
        ({"user": 2.0**60}, "lost digits"),
        ({"time": HOURS.strftime("1706%d%H%M")}, "Unix time or a date"),
        ({"time": [f"{it:%Y-%d-%m %H:%M}" if it.day <= 12 else f"{it:%d/%m/%Y %H:%M}" for it in HOURS]}, "swapped"),
    ],
)
def test_what_cannot_be_honoured_stops_the_read(changes, message):
    with pytest.raises(InputError, match=message):
        read_traces(PHONE.assign(**changes))


@pytest.mark.parametrize(("header", "message"), [("time (EST)", "names a zone"), ("UTC time", "different zones")])
def test_an_unclear_zone_stops_the_read(header, message):
    with pytest.raises(InputError, match=message):
        read_traces(pd.DataFrame([{"local date": "2024-03-04", header: "10:00", "lat": 1, "lon": 2}]))


@pytest.mark.parametrize("form", ["%m/%d/%Y %H:%M", "%m/%d/%Y %I:%M %p"])
def test_a_file_does_not_borrow_an_order_of_dates_against_the_evidence(tmp_path, form):
    day_first, month_first = (PHONE.assign(time=HOURS.strftime(it)) for it in ("%d/%m/%Y %H:%M", form))
    with pytest.raises(InputError, match=r"b\.csv: '06/03/2024' could be day-first or month-first"):
        read_traces(saved(tmp_path, {"a.csv": day_first, "b.csv": month_first[:200].assign(user="bob")}))


@pytest.mark.parametrize("end", ["2038-01-19", "9999-12-31"])
def test_an_open_visit_is_dropped(end):
    visits = pd.DataFrame({"user": "ann", "start": HOURS[:3], "end": ["2024-06-04", "2025-01-02", end], "place": "x"})
    traces = read_traces(visits, "America/Lima")
    assert (len(traces), traces.attrs["dropped"]) == (2, {"ending years after the last start": 1})


def test_a_diary_of_visits_passes_midnight():
    visits = read_traces(pd.DataFrame([{"date": "2024-06-03", "start": "22:00", "end": "06:30", "place": "home"}]))
    assert visits.at[0, "end"] == pd.Timestamp("2024-06-04T06:30Z")


def test_whole_floats_are_the_same_ids(tmp_path):
    records = pd.DataFrame({"user": 1, "time": HOURS[:4], "place": [7, 8, 7, 8]})
    saved(tmp_path, {"a.parquet": records[:2], "b.parquet": records[2:].astype({"user": float, "place": float})})
    assert read_traces(tmp_path)[["user", "place"]].to_numpy().tolist() == [[1, 7], [1, 8], [1, 7], [1, 8]]


def test_nulls_are_no_places_and_noise_is_no_single_place():
    def places(labels, **ends):
        return read_traces(pd.DataFrame({"time": HOURS[: len(labels)], "place": labels, **ends}))["place"].tolist()

    assert places(["home", "NULL", "\\N", "null", "NA", "#N/A", "work"]) == ["home", "work"]
    assert places(["ZA", "NA", "NULL"]) == ["ZA", "NA"]
    assert places([0, -1, 0, -1]) == [0, 0]
    assert places([0, -1, 0, -1], end=HOURS[1:5]) == [0, -1, 0, -2]


def test_a_takeout_folder_gives_its_fixes_or_else_its_visits(tmp_path):
    def month(name):
        span = {"startTimestamp": f"2024-{name}-04T00:00:00Z", "endTimestamp": f"2024-{name}-04T08:00:00Z"}
        place = {"latitudeE7": 471_000_000, "longitudeE7": 81_000_000, "placeId": "A"}
        return {"timelineObjects": [{"placeVisit": {"location": place, "duration": span}}, {"activitySegment": {}}]}

    months = {"Semantic/2024/2024_MARCH.json": month("03"), "Semantic/2024/2024_APRIL.json": month("04")}
    saved(tmp_path, months | {"Settings.json": {"deviceSettings": []}, "archive_browser.html": "<p>"})
    visits = read_traces(tmp_path)
    assert (people(visits), visits.attrs["rows_read"]) == ({"Semantic": 2}, 4)
    fix = {"latitudeE7": 471_000_000, "longitudeE7": 81_000_000, "timestamp": "2024-03-04T00:00:00Z"}
    fixes = read_traces(saved(tmp_path, {"Records.json": {"locations": [fix]}}))
    assert list(fixes) == ["user", "time", "lat", "lon"]
    assert sum(map(len, fixes.attrs["skipped"].values())) == 4


def test_yjmob_is_records_on_a_grid(tmp_path):
    traces = read_traces(saved(tmp_path, {"y.csv": "uid,d,t,x,y\n0,0,1,1,23\n0,2,47,12,3\n0,3,0,999,999\n"}))
    assert traces["place"].tolist() == ["1,23", "12,3"]
    assert traces["time"].diff()[1] == pd.Timedelta(days=2, hours=23)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gpx", '<gpx><wpt lat="1" lon="1"/></gpx>', "1 that are waypoints"),
        ("a.gpx", '<?xml version="1.0" encoding="Shift_JIS"?><gpx/>', "--encoding"),
        ("a.geojson", '{"type": "FeatureCollection", "features":' + "[" * 9000 + "]" * 9000 + "}", "cannot be read"),
        ("a.json", '{"locations":' + "[" * 200_000 + "]" * 200_000 + "}", "neither"),
        ("a.rds", "x", "R's own format"),
    ],
    ids=["waypoints", "encoding", "deep layer", "deep JSON", "R"],
)
def test_one_sentence_for_what_is_not_read(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_traces(saved(tmp_path, {name: content}) / name)


def test_a_stray_cell_at_the_foot_of_a_sheet_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", "lat", "lon"])
    book.active.cell(1_048_576, 40, " ")
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="cell AN1048576"):
        read_traces(tmp_path / "a.xlsx")


def test_a_first_row_of_data_is_never_taken_for_headers(tmp_path):
    saved(tmp_path, {"a.csv": "u1,Alice Smith,47.731234\nu2,Bo Li,47.9\n", "t.csv": "a,2024-01-01,1.5,2.5\n" * 3})
    with pytest.raises(InputError, match="header row") as refusal:
        read_attributes(tmp_path / "a.csv")
    assert "Alice" not in str(refusal.value)
    with pytest.raises(InputError, match="is no header"):
        read_traces(tmp_path / "t.csv", columns={"user": 0, "time": 1, "lat": 2, "lon": 3})


def test_attributes_keep_three_decimals_and_leave_out_totals(tmp_path):
    saved(tmp_path, {"a.csv": "user,gpa\na,3.505\nb,4\nTotal,7.505\n"})
    assert read_attributes(tmp_path / "a.csv")["gpa"].to_dict() == {"a": 3.505, "b": 4}
    saved(tmp_path, {"a.csv": "user;income\na;12.500\nb;900\n"})
    assert read_attributes(tmp_path / "a.csv")["income"].to_dict() == {"a": 12_500, "b": 900}


def test_an_accent_is_one_letter_however_it_is_encoded_and_case_is_not_guessed():
    traces = read_traces(pd.DataFrame({"user": ["Zo\u00eb", "Zoe\u0308", "ann", "Ann"], "place": "x"}))
    assert people(traces) == {"Ann": 1, "Zo\u00eb": 2, "ann": 1}
    assert "2 ids of people differ only in case" in traces.attrs["notes"][-1]
