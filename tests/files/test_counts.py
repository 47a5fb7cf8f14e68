import numpy as np
import pandas as pd
import pytest

from nextplace import InputError, city
from nextplace.files.tables.local_times import CLOCK_CHANGE


@pytest.fixture
def read(tmp_path):
    def read(text, reader=city.read_counts, name="table.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return reader(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "time,007,B\n2024-01-31 22:00,1,1200\n2024-01-31 23:00,,0\n2024-02-01 01:00,3,4\n",
        "time,007,B,Remarks\n"
        "2024-01-31 22:00,1,1200,\n2024-01-31 23:00,inf,0,ok\n2024-02-01 01:00,3,4,\nTotal,4,1204,\n",
        ",007,B\n2024-02-01 01:00,3,4\n2024-01-31 23:00,NA,0\n2024-01-31 22:00,1,1200\n",
        "Footfall\n\n"
        "Date;Hour;Year;007;B;Total\n31/01/2024;22:00-22:59;2024;1;1.200;1201\n"
        "31/01/2024;23:00-23:59;2024;-1;0;0\n"
        "01/02/2024;1:00-1:59;2024;3;4;7\n",
        "Sensor_ID,Date,Time,Hourly_Counts\n007,2024-01-31,10 PM,1\nB,2024-01-31,10 PM,1200\nB,2024-01-31,11 PM,0\n"
        "007,2024-02-01,1 AM,3\nB,2024-02-01,1 AM,4\nB,2024-02-01,1 AM,4\n",
        "timestamp,station,taps\n2024-01-31T21:00Z,007,1\n2024-01-31T21:00Z,B,1200\n2024-01-31T22:00Z,B,0\n"
        "2024-02-01T00:00Z,B,4\n2024-02-01T00:00Z,007,3\n",
    ],
)
def test_long_and_wide_tables_read_alike_and_gaps_are_missing(read, text):
    counts = read(text, tz="Europe/Paris")
    assert counts.columns.tolist() == ["007", "B"]
    assert counts.index.tolist() == pd.date_range("2024-01-31 22:00", periods=4, freq="h", tz="Europe/Paris").tolist()
    np.testing.assert_array_equal(counts, [[1, 1200], [np.nan, 0], [np.nan, np.nan], [3, 4]])


@pytest.mark.parametrize("freq", ["15min", "1h", "D"])
@pytest.mark.parametrize("start", ["2024-03-30", "2024-10-26"])
@pytest.mark.parametrize("form", ["wide", "long", "parquet"])
def test_local_times_over_a_clock_change_are_read_back(tmp_path, freq, start, form):
    times = pd.date_range(start, periods=200, freq=freq, tz="Europe/Paris", name="time")
    counts = pd.DataFrame(
        np.random.default_rng(0).poisson(9.0, (200, 2)).astype(float), times, pd.Index(["a", "b"], name="site")
    )
    path = tmp_path / ("counts.parquet" if form == "parquet" else "counts.csv")
    if form == "parquet":
        counts.to_parquet(path)
    else:
        local = counts.tz_localize(None)
        (local.stack().rename("count") if form == "long" else local).to_csv(path)
    pd.testing.assert_frame_equal(city.read_counts(path, "Europe/Paris"), counts, check_freq=False)


def test_every_dropped_row_is_counted(read):
    hours = pd.date_range("2019-10-01", periods=200, freq="h")
    rows = [f"{hour},5" for hour in hours] + ["2019-10-01 00:00,5", "2019-10-01 01:00,6", ",7"]
    counts = read("\n".join(["time,a", *rows, "1970-01-01 00:00,8", "2019-10-02 10:17,9"]), tz="Australia/Melbourne")
    assert counts["a"].tolist() == [5] * 199
    assert counts.attrs["dropped"][CLOCK_CHANGE] == 1
    assert list(counts.attrs["dropped"].values()) == [1] * 6


@pytest.mark.parametrize(("early", "is_kept"), [("1970-01-01", False), ("2018-06-01", True)])
def test_days_on_a_reset_clock_are_dropped_and_a_pilot_is_kept(read, early, is_kept):
    rng = np.random.default_rng(0)
    main = pd.DataFrame(rng.poisson(50, (1000, 40)), pd.date_range("2020-01-01", periods=1000, freq="h"))
    alone = pd.DataFrame(rng.poisson(50, 240), pd.date_range(early, periods=240, freq="h"))
    counts = read(pd.concat([alone, main]).add_prefix("site ").rename_axis("time").to_csv())
    assert counts["site 0"].count() == 1000 + 240 * is_kept
    assert sum(counts.attrs["dropped"].values()) == 240 * (not is_kept)


def test_a_site_that_is_spelt_anew_stays_one_unless_both_count_at_once(read):
    rows = ["07:00,ELM.,1", "08:00,Elm,2", "09:00,Elm,3", "07:00,oak,4", "07:00,Oak,5", "08:00,Oak,6"]
    counts = read("\n".join(["time,site,count", *(f"2024-01-01 {row}" for row in rows)]))
    assert counts.fillna(0).to_dict("list") == {"Elm": [1, 2, 3], "Oak": [5, 6, 0], "oak": [4, 0, 0]}
    assert "Taken as other spellings of a site: 'ELM.'." in counts.attrs["notes"]


def test_a_full_time_wins_over_its_parts_and_names_that_look_alike_are_one_site(read):
    header = "ID,Date_Time,Day,Time,Sensor_Name,Hourly_Counts\n"
    rows = "1,2024-01-01 07:00,Monday,7,Caf\u00e9 St,5\n2,2024-01-01 08:00,Monday,8,Cafe\u0301\u00a0St,6\n"
    counts = read(header + rows)
    assert counts.to_dict("list") == {"Caf\u00e9 St": [5, 6]}
    assert counts.index.hour.tolist() == [7, 8]


def test_columns_can_be_named_or_listed(read):
    rows = "2024-01-01 00:00,x,1,8\n2024-01-01 01:00,x,2,9\n"
    named = read("when,gate,in,out\n" + rows, columns={"time": "when", "site": "gate", "count": "out"})
    assert named["x"].tolist() == read(rows, columns=["time", "site", "-", "count"])["x"].tolist() == [8, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3,4\n", "no time column"),
        ("time,a\n", "no rows"),
        ("time,a\n2024-01-01 00:00,about 3\n", "not a number"),
        ("time,a\n2024-01-01 00:00,many\n", "no count column"),
        ("time,site,in,out\n2024-01-01 00:00,x,1,8\n2024-01-01 01:00,x,2,9\n", "no count column.*count_columns"),
        ("time,site,count\n2024-01-01 00:00,x,1\n2024-01-01 00:00,x,2\n", "another count for the same site"),
        ("time,a\n01/02/2024 00:00,1\n01/02/2024 01:00,1\n", "day-first"),
        ("time,a\n" + "".join(f"2024-01-01 00:{minute:02},1\n" for minute in (0, 7, 14, 19, 31)), "regular interval"),
    ],
)
def test_unclear_tables_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_aucklands_new_year_crowd_comes_at_midnight():
    counts, sites = city.auckland()
    assert set(counts) == set(sites.index)
    midnights = counts[counts.index.hour == 0].sum(axis=1)
    busiest = midnights.groupby(midnights.index.year).idxmax().loc[2020:]
    assert set(busiest.dt.strftime("%m-%d")) == {"01-01"}


@pytest.mark.parametrize("reader", [city.read_counts, city.read_sites, city.read_zones])
def test_a_reader_needs_a_path(reader):
    with pytest.raises(InputError, match="path of a file is needed, not a DataFrame"):
        reader(pd.DataFrame({"a": [1]}))


TIMES = pd.date_range("2024-02-12", periods=14 * 24, freq="h", tz="UTC", name="time")


@pytest.fixture
def true():
    means = np.outer(1.1 + np.sin(TIMES.hour / 4), [40, 90, 15, 60])
    return pd.DataFrame(np.random.default_rng(0).poisson(means), TIMES, pd.Index(list("ABCD"), name="site"))


@pytest.fixture
def saved(read):
    return lambda frame, **options: read(frame.to_csv(), **options)


def long(frame, **labels):
    return frame.rename_axis(columns="site").stack().dropna().rename("count").reset_index("site").assign(**labels)


def same(got, expected):
    pd.testing.assert_frame_equal(got, expected.astype(float), check_freq=False, check_names=False)


@pytest.mark.parametrize("layout", [lambda frame: frame, long])
def test_totals_are_found_by_their_values_and_within_each_other(saved, true, layout):
    table = true.assign(Yhteensä=true.sum(axis=1), Bridge=true["A"] + true["C"])
    table.iloc[5:9, 4] += 70  # The publisher corrected a part.
    counts = saved(layout(table))
    same(counts, true)
    assert "Left out 'Bridge': the total of 'C' and 'A'." in counts.attrs["notes"]


def test_a_named_total_gives_way_to_its_parts_unless_it_is_one_places_and_holds_more(saved, true):
    same(saved(true.assign(**{"All sites": true.sum(axis=1) + true["A"].to_numpy()[::-1]})), true)
    pier = pd.DataFrame({"Pier total": true["A"] + true["B"], "Pier in": true["A"], "C": true["C"]})
    same(saved(pier), pier.drop(columns="Pier in"))


def test_places_keep_names_that_could_be_something_else(saved, true):
    for names in (
        ["Station", "Snow Hill", "Total", "Quality Street"],
        ["State", "Visitors", "N", "H1"],
        ["West End", "All Saints", "Saints Road", "Battery"],
    ):
        same(saved(true.set_axis(names, axis=1)), true.set_axis(names, axis=1))
    multiples = pd.DataFrame({name: true["A"] * (at + 1) for at, name in enumerate("ABC")})
    same(saved(multiples), multiples)


def test_weather_and_statuses_are_no_sites_whatever_they_are_called(saved, true):
    rng = np.random.default_rng(1)
    others = {
        "Humidity": rng.integers(20, 90, len(true)),
        "Ilma (°C)": rng.integers(0, 30, len(true)),
        "B speed": rng.integers(0, 40, len(true)),
        "A-status": rng.integers(0, 5, len(true)),
        "paine": (1010 + rng.normal(size=len(true)).cumsum()).round(),
        "pakkanen": rng.integers(-9, 9, len(true)),
        "loma": (TIMES.day == 14) * 1,
        "toimii": (rng.random(len(true)) < 0.9) * 1,
    }
    same(saved(true.assign(**others)), true)
    same(saved(true.assign(D=true["D"] * 1.125 + 0.01)), true.assign(D=true["D"] * 1.125 + 0.01))
    with pytest.raises(InputError, match="'tuuli' holds fractions"):
        saved(true.assign(tuuli=rng.exponential(4, len(true)).round(1)))


def test_a_named_count_is_the_only_series(saved, true):
    same(saved(true.rename(columns={"B": "count"})), true[["B"]].set_axis(["count"], axis=1))
    same(saved(true, columns={"count": "C"}), true[["C"]])


def test_a_status_that_says_faulty_voids_its_count(saved, true):
    failed = (TIMES.day == 14)[:, None] & (true.columns == "B")
    same(saved(true.mask(failed, 0).assign(B_valid=TIMES.day != 14)), true.mask(failed))
    same(saved(long(true.mask(failed, 0), status=np.where(failed.ravel(), "offline", "ok"))), true.mask(failed))


def test_directions_are_summed_and_a_site_that_lacks_one_is_missing(saved, true):
    other = true[::-1].set_axis(TIMES).mask((TIMES.day == 25)[:, None] & (true.columns == "A"))
    parts = [long(true, direction="in"), long(other, direction="out"), long(true + other, direction="2-way")]
    same(saved(pd.concat(parts)), true + other)


def test_an_unknown_second_id_stops_the_read_even_at_one_site_of_many(saved, true):
    table = pd.concat([long(true, side="east"), long(true[["A"]][:40] + 1, side="west")])
    with pytest.raises(InputError, match="column 'side' tells them apart"):
        saved(table)
    assert saved(table, columns={"part": "side"}).sum(axis=None) == table["count"].sum()


def test_a_grid_is_summed_over_countries(read):
    rows = "1,T0,0,.5,\n1,T0,39,.25,2.5\n1,T0,33,,1\n1,T1,39,1,4\n".replace(",", "\t")
    rows = rows.replace("T0", "1707091200000").replace("T1", "1707091800000")
    assert read(rows, columns=["site", "time", "-", "-", "count"])["1"].tolist() == [3.5, 4]
    named = read("square_id\ttime_interval\tcountry_code\tsms\tinternet\n" + rows, columns={"count": "sms"})
    assert named["1"].tolist() == [0.75, 1]


def test_running_totals_of_turnstiles_become_a_stations_counts(saved, true):
    registers = true.cumsum() + np.array([7_000_000, 50, 3000, 0])
    registers.iloc[100:, 0] -= registers.iloc[100, 0]  # Reset.
    registers.iloc[200:, 1] += 90_000_000  # Replaced.
    registers.iloc[250, 2] = 0  # Misread once.
    registers = registers.astype(float)
    registers.iloc[300, 3] = np.nan
    table = long(registers).rename(columns={"site": "scp", "count": "entries"})
    expected = pd.DataFrame({"Elm": true["A"] + true["B"], "Oak": true["C"] + true["D"]}, dtype=float)
    expected.iloc[[0, 100, 200], 0] = expected.iloc[[0, 250, 251, 300, 301], 1] = np.nan
    same(saved(table.assign(station=np.where(table["scp"] < "C", "Elm", "Oak"))), expected)


def test_totals_that_start_again_each_day_or_stand_beside_their_counts(saved, true):
    same(saved(true.groupby(TIMES.date).cumsum())[1:], true[1:])
    same(saved(true.assign(kertymä=true["B"].cumsum())), true)


@pytest.mark.parametrize("sites", ["A", "ABCD"])
@pytest.mark.parametrize("days", [slice(None, 240), slice(240, None), slice(96, 192), slice(None)])
@pytest.mark.parametrize("longer", ["4h", "12h"])
def test_a_change_of_interval_is_summed_to_the_longer(saved, true, sites, days, longer):
    table = true.astype(float)
    table.iloc[days, : len(sites)] = true.iloc[days, : len(sites)].resample(longer).sum().reindex(true.index[days])
    same(saved(long(table)), true.resample(longer).sum())


def test_a_short_stretch_at_another_interval_and_counts_lost_at_random(saved, true):
    halves = pd.concat([true[-4:] // 2, (true[-4:] - true[-4:] // 2).shift(30, "min")])
    same(saved(pd.concat([true[:-4], halves])), true)
    holed = true.mask(np.random.default_rng(0).random(true.shape) < 0.5)
    same(saved(holed), holed)


def test_intervals_that_do_not_divide_each_other_are_summed_to_one_that_both_do(saved, true):
    fine = true.set_axis(pd.date_range(TIMES[0], periods=len(true), freq="5min", name="time"))
    table = pd.concat([fine[:120].resample("10min").sum(), fine[120:].resample("15min").sum()])
    same(saved(table), fine.resample("30min").sum())


def test_hours_from_1_to_24_and_a_zone_in_the_header(saved, true):
    ends = true.assign(hour=TIMES.hour + 1).set_axis(pd.Index(TIMES.date, name="date"))
    same(saved(ends), true)
    same(saved(true.tz_localize(None).rename_axis("time_utc"), tz="Asia/Tokyo"), true.tz_convert("Asia/Tokyo"))
    with pytest.raises(InputError, match="hours or sites"):
        saved(ends.pivot(columns="hour", values="A"))


def test_a_folder_with_a_file_for_each_site_and_month_names_what_it_skips(tmp_path, true):
    for site in true:
        for name, rows in (("2024-01", slice(100)), ("2024-02", slice(100, None))):
            true[site][rows].rename("count").to_csv(tmp_path / f"{site}_{name}.csv")
    (tmp_path / "places.csv").write_text("site,lat,lon\nA,1,2\n")
    counts = city.read_counts(tmp_path)
    same(counts, true)
    assert counts.attrs["skipped"] == {"no time column": ["places.csv"]}


def test_files_are_sites_if_their_names_differ_in_more_than_a_period_or_a_number(tmp_path, true):
    def folder(name, files):
        (tmp_path / name).mkdir()
        for file, series in files.items():
            series.rename("count").to_csv(tmp_path / name / f"{file}.csv")
        return city.read_counts(tmp_path / name)

    early, late = true[:200], true[200:]
    same(folder("a", {f"{s}_{y}": part[s] for s in true for y, part in ((2023, early), (2024, late))}), true)
    assert folder("b", {"Elm": early["A"], "Oak": late["B"]}).columns.tolist() == ["Elm", "Oak"]
    assert folder("c", {"gate1": true["A"][:220], "gate2": late["B"]}).columns.tolist() == ["gate1", "gate2"]
    assert folder("d", {"export": early["A"], "export (1)": late["A"]})["count"].tolist() == true["A"].tolist()
    assert folder("e", {"daily": true["A"].resample("D").sum(), "hourly": true["A"]}).sum().item() == true["A"].sum()


def test_summaries_and_weather_beside_the_counts_are_skipped(tmp_path, true):
    long(true.resample("D").sum()).to_csv(tmp_path / "days.csv")
    long(true).to_csv(tmp_path / "hours.csv")
    true.set_axis(list("wxyz"), axis=1).to_csv(tmp_path / "sky.csv")
    same(counts := city.read_counts(tmp_path), true)
    assert sorted(counts.attrs["skipped"].values()) == [["days.csv"], ["sky.csv"]]


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("status", "Official", "Sensor fault"),
        ("flag", "Off-peak", "Not valid"),
        ("qc", "no error", "DOWN"),
        ("is_invalid", 0, 1),
    ],
)
def test_only_a_status_that_plainly_says_so_voids_a_count(saved, true, header, good, bad):
    failed = np.broadcast_to((TIMES.hour == 5)[:, None] & (TIMES.day == 14)[:, None], true.shape)
    same(saved(long(true, **{header: np.where(failed.ravel(), bad, good)})), true.mask(failed))
    same(saved(long(true, error=np.arange(true.size) % 5)), true)


def test_two_second_ids_can_be_summed_over(saved, true):
    table = pd.concat([long(true + at, pay=pay, fare=fare) for at, (pay, fare) in enumerate(["ax", "ay", "bx", "by"])])
    with pytest.raises(InputError, match=r"part=pay\+fare"):
        saved(table)
    same(saved(table, columns={"part": "pay+fare"}), 4 * true + 6)


@pytest.mark.parametrize("header", ["X{:02}.00", "vol_{:02}", "{} Uhr", "{:02}00"])
def test_hours_as_columns_are_no_sites(saved, true, header):
    days = pd.DataFrame(true["A"].to_numpy().reshape(-1, 24), pd.Index(TIMES.date[::24], name="date"))
    same(saved(days.rename(columns=header.format)), true[["A"]].set_axis(["count"], axis=1))
