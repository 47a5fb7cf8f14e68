import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from nextplace.core.errors import InputError
from nextplace.core.geo import distance_m
from nextplace.files.tables import delimited, small_files
from nextplace.files.traces import batches
from nextplace.files.traces.reading import kind_of, read_traces

HEADER = "user,time,lat,lon\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, *arguments, **options):
        (tmp_path / "ann.csv").write_text(text)
        return read_traces(tmp_path / "ann.csv", *arguments, **options)

    return read_text


def fixes(n, user="a"):
    return "".join(f"{user},2024-01-31 10:{minute:02}:00,52.5,13.4\n" for minute in range(n))


def random_traces(rng, zone):
    rows = [
        (user, 1_706_000_000 + second, round(rng.uniform(-89, 89), 5), round(rng.uniform(-179, 179), 5))
        for user in rng.sample(["007", "7", "NA", "null", "1.0", "Zoë K", 'a,"b', "x;y"], 3)
        for second in [0, *rng.sample(range(1, 30 * 86400), rng.randint(2, 40))]
    ]
    frame = pd.DataFrame(sorted(rows), columns=["user", "time", "lat", "lon"])
    return frame.assign(time=pd.to_datetime(frame["time"], unit="s", utc=True).dt.tz_convert(zone).dt.as_unit("us"))


def written_somehow(traces, rng):
    """The traces as text, in a random one of the forms that people save. Also returns how many rows it repeats."""
    formats = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d %b %Y %H:%M:%S"]
    spell = rng.choice(
        [
            *(lambda time, form=form: time.strftime(form) for form in formats),
            lambda time: time.tz_convert(rng.choice(["UTC", "Asia/Kathmandu"])).isoformat(),
            lambda time: str(int(time.timestamp())),
            lambda time: str(int(time.timestamp() * 1000)),
        ]
    )
    separator, decimal, pad = rng.choice(",;\t "), rng.choice(".,"), rng.choice(["", "", " "])
    rows = [
        [user, spell(time), *(str(value).replace(".", decimal) for value in position), rng.choice(["", "a; b, c"])]
        for user, time, *position in traces.itertuples(index=False)
    ]
    repeats = rng.sample(rows, rng.choice([0, 3]))
    rows += repeats
    rng.choice([list.reverse, rng.shuffle, len])(rows)
    names = [["user", "User ID", "UID"], ["time", "tracked_at"], ["LATITUDE", "Lat (°)"], ["lng", "lon"], ["note"]]
    order = [*rng.sample(range(4), 4), 4]
    trailing = [""] * rng.randint(0, 1)
    lines = [[rng.choice(names[i]) for i in order], *([row[i] + pad for i in order] + trailing for row in rows)]
    lines.insert(rng.randint(1, len(lines)), rng.choice([[], [""] * 5]))
    title = rng.choice([[], [["My export of time and place"], []], [["Made", "2024-03-01", "", "", ""]]])
    buffer = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(buffer, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows(title + lines)
    return rng.choice(["", "\ufeff"]) + buffer.getvalue(), len(repeats)


@pytest.mark.parametrize("seed", range(120))
def test_any_form_reads_back_the_same(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    if seed % 3 == 0:
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 1024)
        monkeypatch.setattr(batches, "BATCH_ROWS", 10)
    zone = rng.choice(["UTC", "America/Bogota", "Australia/Adelaide"])
    traces = random_traces(rng, zone)
    text, n_repeats = written_somehow(traces, rng)
    name, pack = rng.choice([("t.csv", bytes), ("t.TXT", bytes), ("t.csv.gz", gzip.compress)])
    (tmp_path / name).write_bytes(pack(text.encode()))
    found = read_traces(tmp_path / name, zone)
    pd.testing.assert_frame_equal(found, traces, check_exact=True)
    assert found.attrs["dropped"] == ({"repeating another row": n_repeats} if n_repeats else {})
    assert found.attrs["rows_read"] == len(traces) + n_repeats


@pytest.mark.parametrize("seed", range(40))
def test_small_files_read_together_as_they_do_alone(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    odd = ["", ",,,", "# a remark", "a,2024-02-01 10:00", HEADER.strip(), '"a\nb",2024-02-01 10:00,1,1']
    fault = rng.choice([[], [], ["a,noon,1,1"], ["a,2024-02-01,1,1,1"], ["a,2024-02-01,1,x"]])
    for number in range(6):
        lines = fixes(rng.choice([0, 9, 9]), f"p{number}").splitlines() * 2
        for line in rng.sample(odd, 2) + fault * (number == 4) if lines else []:
            lines.insert(rng.randint(9, len(lines)), line)
        ending = rng.choice(["\n", "\r\n", "\r"])
        text = rng.choice(["", "\ufeff"]) + ending.join(["Title"] * (seed % 2) + [HEADER.strip(), *lines])
        (tmp_path / f"{number}.csv").write_bytes((text + rng.choice(["", ending])).encode())

    def outcome():
        try:
            return (traces := read_traces(tmp_path)).to_csv(), traces.attrs
        except InputError as error:
            return str(error)

    together = outcome()
    monkeypatch.setattr(small_files, "SMALL_BYTES", 0)
    assert together == outcome()
    assert fault or not isinstance(together, str)


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_typed_files_read_back_the_same(tmp_path, suffix):
    traces = random_traces(random.Random(0), "Asia/Tokyo")
    local = traces.assign(time=traces["time"].dt.tz_localize(None)).sample(frac=1, random_state=0)
    getattr(local, "to_parquet" if suffix == "parquet" else "to_excel")(tmp_path / f"t.{suffix}")
    pd.testing.assert_frame_equal(read_traces(tmp_path / f"t.{suffix}", "Asia/Tokyo"), traces, check_exact=True)


def test_each_bad_row_is_dropped_and_counted_once(read):
    bad = [
        ",2024-01-31 11:00:00,52.5,13.4",
        "a,,,",
        "a,2024-01-31 11:01:00,,13.4",
        "a,2024-01-31 11:02:00,0,0",
        "a,2024-01-31 11:03:00,999,13.4",
        "b,1970-01-01 00:00:00,52.5,13.4",
        "a,2024-03-31 02:30:00,52.5,13.4",
        "a,2024-01-31 10:00:00,52.5,13.4",
        "a,2024-01-31 10:01:00,52.6,13.4",
    ]
    traces = read(HEADER + fixes(20) + "\n" + "\n".join(bad), "Europe/Berlin")
    pd.testing.assert_frame_equal(traces, read(HEADER + fixes(20), "Europe/Berlin"))
    assert list(traces.attrs["dropped"].values()) == [1] * len(bad)
    assert traces.attrs["rows_read"] == 20 + len(bad)


def test_the_equator_and_years_of_silence_are_kept(read):
    assert len(read(HEADER + fixes(50) + "a,2015-01-01,0,13.4\na,2015-01-02,52.5,0\n")) == 52


def test_longitudes_from_0_to_360(read):
    assert read(HEADER + fixes(3).replace("13.4", "286.5"))["lon"].tolist() == [-73.5] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + fixes(3).replace("52.5", "95"), "column 'lat'.*swapped"),
        (HEADER + fixes(3).replace("52.5", "5819000"), "column 'lat'.*projected metres"),
        (HEADER + fixes(3).replace("52.5,13.4", ","), "no row can be used: 3 without coordinates"),
        ("user,time,north,east\n" + fixes(3), "'north', 'east'.*--columns user=ID"),
        ("user,wann,lat,lon\n" + fixes(3), "found no time"),
        ("user,wann,place\na,2024-01-31,x\n", "--columns time=wann"),
        ("user,date,Uhrzeit,place\na,2024-01-31,10:00,x\n", "'Uhrzeit' seems to"),
        ("time,lat,lon,cell\n" + "".join(f"2024-01-31 10:0{i},1.{i},1,still\n" for i in range(9)), "many positions"),
        (HEADER + fixes(3).replace(".", ","), "header has 4 names"),
        (fixes(3), "--columns user,time,lat,lon"),
        ("Nutzer,time,lat,lon\n" + fixes(9) + fixes(9, "b"), "--columns user=Nutzer"),
        ("id,time,lat,lon\n" + "".join(f"{i},2024-01-31 10:0{i},1,1\n" for i in range(9)), "number rows"),
        ("user,time,lat,lon,location\na,2024-01-31,1,1,\na,2024-01-30,1,1,\na,2024-01-29,1,1,home\n", "place="),
    ],
)
def test_errors_name_the_file_and_the_cure(read, text, message):
    with pytest.raises(InputError, match=f"ann.csv: .*{message}"):
        read(text)


def test_columns_by_header_position_or_list(read):
    expected = read(HEADER + fixes(3))
    named = {"user": "A", "time": "b", "lat": 2, "lon": "3"}
    pd.testing.assert_frame_equal(read("A,B,C,D\n" + fixes(3), columns=named), expected)
    for top in ("", "A,B,C,D\n", "My export\n\n"):
        pd.testing.assert_frame_equal(read(top + fixes(3), columns=list(expected)), expected)
    assert read(fixes(3), columns=["-", "time", "lat", "lon"])["user"].tolist() == ["ann"] * 3


def test_an_incomplete_first_row_of_a_file_with_no_header_is_counted(read):
    traces = read("a,2024-01-30,,\n" + fixes(3), columns=["user", "time", "lat", "lon"])
    assert traces.attrs["dropped"] == {"without coordinates": 1}


def test_date_and_time_in_two_columns_and_a_header_that_says_utc(read):
    traces = read("Date,Time (UTC),lat,lon\n31/01/2024,9:30,1,1\n01/02/2024,10:00:05,1,1\n", "Asia/Tokyo")
    assert traces["time"].astype(str).tolist() == ["2024-01-31 18:30:00+09:00", "2024-02-01 19:00:05+09:00"]


def test_spaces_may_separate_columns_and_a_date_from_its_time(read):
    traces = read("lat lon time\n1.5 2.5 2024-01-31 10:30:00\n1.5 2.5 2024-01-31 10:45:00\n")
    assert traces["time"].dt.minute.tolist() == [30, 45]


def test_the_four_kinds(read):
    assert kind_of(read(HEADER)) == "fixes"
    records = read("id,time,tower,lat,lon\n1,1706729400,8,,\n1,1706729401,78,1,2\n1,1706729402,NA,1,2\n")
    assert (kind_of(records), records["place"].tolist()) == ("records", ["8", "78"])
    assert records.attrs["dropped"] == {"without a place": 1}
    visits = read("user,started_at,finished_at,place\na,2024-01-02,2024-01-03,x\na,2024-01-02,2024-01-01,y\n")
    assert (kind_of(visits), list(visits)) == ("visits", ["user", "start", "end", "place"])
    assert visits.attrs["dropped"] == {"ending before they start": 1}
    assert list(read("user,step,place\na,0,x\n", columns={"time": None})) == ["user", "place"]
    symbols = read("user,symbol,remark\nb,z\na,y\nb,\nb,NA\nb,z\n")
    assert kind_of(symbols) == "symbols"
    assert symbols.fillna("gap").to_numpy().tolist() == [["a", "y"], ["b", "z"], ["b", "gap"], ["b", "NA"], ["b", "z"]]


def test_records_of_one_moment_do_not_depend_on_row_order_unless_times_are_coarse(read):
    rows = [f"a,2024-01-{day:02},p\n" for day in range(1, 20)] + ["a,2024-01-05,z\n", "a,2024-01-05,b\n"]
    forward, backward = (read("user,time,place\n" + "".join(order)) for order in (rows, rows[::-1]))
    pd.testing.assert_frame_equal(forward, backward)
    assert len(forward) == len(rows)
    assert read("user,date,place\n" + "".join(f"a,2024-01-05,{p}\n" for p in "zbc"))["place"].sum() == "zbc"


def test_the_repeated_hour_is_settled_even_across_batches(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 128)
    monkeypatch.setattr(batches, "BATCH_ROWS", 1)
    times = pd.date_range("2020-11-01 04:00Z", periods=24, freq="10min").tz_convert("America/New_York")
    traces = read(HEADER + "".join(f"a,{time:%F %T},1,1\n" for time in times), "America/New_York")
    assert traces["time"].tolist() == times.tolist()


def test_accuracy_filter(read):
    text = "time,lat,lon,accuracy\n2024-01-01,1,1,20\n2024-01-02,1,1,900\n2024-01-03,1,1,\n"
    assert len(read(text)) == 3
    assert read(text, max_accuracy_m=20).attrs["dropped"] == {"with a stated accuracy worse than 20 m": 1}
    with pytest.raises(InputError, match="accuracy=HEADER"):
        read(HEADER + fixes(2), max_accuracy_m=20)


def walk(lat):
    return pd.DataFrame(
        {"user": "a", "time": pd.date_range("2024", periods=len(lat), freq="min"), "lat": lat, "lon": 1}
    )


@pytest.mark.parametrize("far", [[0], [7], [7, 8, 9, 10, 11, 12], [5, 7], [29]])
def test_speed_filter_drops_just_the_jump(far):
    lat = np.where(np.isin(np.arange(30), far), 20, 10.0)
    traces = read_traces(walk(lat), max_speed_m_s=100)
    assert traces["lat"].tolist() == [10] * (30 - len(far))
    assert traces.attrs["dropped"] == {"reached faster than 100 m/s": len(far)}


@pytest.mark.parametrize("seed", range(20))
def test_no_impossible_step_is_left(seed):
    rng = np.random.default_rng(seed)
    lat = 10 + np.cumsum(rng.normal(0, 0.02, 200)) + rng.normal(0, 0.5, 200) * (rng.random(200) < 0.3)
    traces = read_traces(walk(lat), max_speed_m_s=100)
    metres = distance_m(traces["lat"][:-1], 1, traces["lat"][1:], 1)
    assert (metres <= 100 * traces["time"].diff().dt.total_seconds()[1:]).all()
    assert len(traces) > 100


@pytest.mark.parametrize("lats", [(52, 51), (51, 52)])
def test_of_fixes_with_one_time_the_first_is_kept(read, lats):
    tied = "".join(f"a,2024-01-01 09:00,{lat},10\n" for lat in lats)
    traces = read(f"user,time,lat,lon\na,2024-01-01 10:00,50,10\n{tied}")
    assert traces["lat"].tolist() == [lats[0], 50]
    assert traces.attrs["dropped"] == {"at the time of another fix of the same person": 1}
