"""Reading files, and `nextplace measure` from files to the per-person table."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import nextplace as nxp
from benchmarks.timing import Row, best_time, process_cost, python

ZONE = "America/New_York"
LARGE_FIXES = int(os.environ.get("NEXTPLACE_LARGE_FIXES", 100_000_000))
LARGE_FILES = 50
FIXES_A_PERSON = 5_000

# fastmob is several times faster with numbered people and times without a zone, so both ways are timed.
FASTMOB_READING = {
    "a plain fastmob script": """
fixes = pd.read_parquet(path).rename(columns={"user": "uid", "time": "datetime", "lon": "lng"})
""",
    "a fastmob script that first numbers the people": """
fixes = pd.read_parquet(path, read_dictionary=["user"]).rename(columns={"lon": "lng"})
fixes["uid"], fixes["datetime"] = fixes.pop("user").cat.codes.astype("int64"), fixes.pop("time").dt.tz_localize(None)
""",
}
FASTMOB_MEASURING = """
stays = fastmob.stay_locations(fixes, minutes_for_a_stop=10, spatial_radius_km=0.3, no_data_for_minutes=720)
places = fastmob.cluster(stays, cluster_radius_km=0.204)
fastmob.real_entropy(places, location_id_col="cluster").to_csv(sys.stdout)
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from reading(Path(folder))
    if "NEXTPLACE_DATA" in os.environ:
        yield from cabspotting(Path(os.environ["NEXTPLACE_DATA"]) / "cabspotting")
    with tempfile.TemporaryDirectory() as folder:
        yield many_files(Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        yield larger_than_memory(Path(folder))


def fixes(n_people: int, n_each: int, first_step: int = 0, seed: int = 0) -> pd.DataFrame:
    """Simulated people, seen every ten minutes or so, who move among 20 places every two hours."""
    rng = np.random.default_rng([seed, first_step])
    person = np.repeat(np.arange(n_people), n_each)
    step = first_step + np.tile(np.arange(n_each), n_people)
    place = rng.zipf(1.7, (n_people, n_each // 12 + 2))[person, step // 12 - first_step // 12] % 20
    return pd.DataFrame(
        {
            "user": pd.Index([f"person-{i:06}" for i in range(n_people)]).take(person),
            "time": pd.to_datetime(1_704_067_200 + 600 * step + rng.integers(0, 300, len(step)), unit="s", utc=True),
            "lat": (40 + person % 100 / 100 + place / 80 + rng.normal(0, 1e-4, len(step))).round(6),
            "lon": (-74 + place % 5 / 50 + rng.normal(0, 1e-4, len(step))).round(6),
        }
    )


def by_hand(paths: list[Path]) -> pd.DataFrame:
    """The fastest that pandas alone gets to sorted rows with zoned times. It checks nothing."""
    read = pd.read_parquet if paths[0].suffix == ".parquet" else partial(pd.read_csv, engine="pyarrow")
    frame = pd.concat(map(read, paths), ignore_index=True)
    frame["time"] = frame["time"].dt.tz_convert(ZONE).dt.as_unit("us")
    return frame.sort_values(["user", "time"], ignore_index=True).drop_duplicates(["user", "time"])


def reading(folder: Path) -> Iterator[Row]:
    large = fixes(200, 5_000)
    cases = {
        "CSV, 1,000 fixes": (".csv", [fixes(2, 500)]),
        "CSV, 10⁶ fixes, text ids": (".csv", [large]),
        "CSV, 10⁶ fixes, shuffled": (".csv", [large.sample(frac=1, random_state=0)]),
        "Parquet, 10⁶ fixes": (".parquet", [large]),
        "Parquet, 10⁶ fixes of 100,000 people, shuffled": (
            ".parquet",
            [fixes(100_000, 10).sample(frac=1, random_state=0)],
        ),
        "500 CSV files of 500 fixes": (".csv", [own for _, own in fixes(500, 500).groupby("user")]),
    }
    for number, (name, (suffix, frames)) in enumerate(cases.items()):
        source = folder / str(number)
        source.mkdir()
        paths = [source / f"{i:04}{suffix}" for i in range(len(frames))]
        for frame, path in zip(frames, paths, strict=True):
            (frame.to_csv if suffix == ".csv" else frame.to_parquet)(path, index=False)
        ours_s, ours = best_time(partial(nxp.read_traces, source, ZONE))
        peer_s, theirs = best_time(partial(by_hand, paths))
        pd.testing.assert_frame_equal(ours, theirs)
        yield Row(f"Reading: {name}", ours_s, "pandas with PyArrow, unchecked", peer_s)


def measure_command(path: Path, zone: str) -> list[str]:
    return [sys.executable, "-m", "nextplace", "measure", str(path), "--tz", zone]


def timed_lines(command: list[str]) -> tuple[float, int]:
    """Either side may keep its compiled modules, as it does once installed by pip or run for the first time."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    seconds, finished = best_time(partial(subprocess.run, command, capture_output=True, check=True, env=environment))
    return seconds, finished.stdout.count(b"\n")


def cabspotting(path: Path) -> Iterator[Row]:
    """The two define stays, places and entropy differently, so only the number of people is compared."""
    ours_s, n_lines = timed_lines(measure_command(path, "America/Los_Angeles"))
    for peer, reading in FASTMOB_READING.items():
        script = f"import sys, fastmob, pandas as pd; path = {str(path)!r}{reading}{FASTMOB_MEASURING}"
        peer_s, n_peer_lines = timed_lines(python(script))
        assert n_peer_lines == n_lines
        yield Row("`nextplace measure` on cabspotting, whole process", ours_s, peer, peer_s)


def write_geolife(folder: Path, n_people: int, n_trips: int = 100, n_fixes: int = 1_337) -> None:
    """Simulated trips in GeoLife's layout: a file each, with a fix every two seconds and a stop at either end."""
    rng = np.random.default_rng(0)
    top = (
        b"Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n0,2,255,My Track,0,0,2,8421376\r\n0\r\n"
    )
    progress = np.linspace(-1, 2, n_fixes).clip(0, 1)[:, None]
    for person in range(n_people):
        trips = folder / "Data" / f"{person:03}" / "Trajectory"
        trips.mkdir(parents=True)
        stops = rng.normal([39.98, 116.32], 0.03, (12, 2))[rng.integers(12, size=n_trips + 1)]
        for trip in range(n_trips):
            seconds = 1_224_720_000 + 43_200 * trip + 2 * np.arange(n_fixes)
            times = pa.array(seconds, pa.timestamp("s"))
            path = stops[trip] + progress * (stops[trip + 1] - stops[trip]) + rng.normal(0, 1e-4, (n_fixes, 2))
            columns = [*path.round(6).T, np.zeros(n_fixes), rng.integers(500, size=n_fixes)]
            columns += [(seconds / 86_400 + 25_569).round(10), times.cast(pa.date32()), times.cast(pa.time32("s"))]
            with (trips / f"{times[0].as_py():%Y%m%d%H%M%S}.plt").open("wb") as file:
                file.write(top)
                pa.csv.write_csv(pa.table(columns, list("abcdefg")), file, pa.csv.WriteOptions(include_header=False))


def many_files(folder: Path) -> Row:
    write_geolife(folder, 187)
    seconds, peak_gb = process_cost(measure_command(folder, "Asia/Shanghai"))
    work = "`nextplace measure`, 25 million simulated fixes in 18,700 files of GeoLife's layout"
    return Row(work, seconds, note=f"peak memory {peak_gb:.2f} GB")


def write_shuffled(folder: Path) -> None:
    """The hard case: every person is in every file, and each file is shuffled."""
    n_people, n_each = LARGE_FIXES // FIXES_A_PERSON, FIXES_A_PERSON // LARGE_FILES
    for number in range(LARGE_FILES):
        frame = fixes(n_people, n_each, first_step=number * n_each).sample(frac=1, random_state=number)
        frame.to_parquet(folder / f"{number:02}.parquet", index=False)


def larger_than_memory(folder: Path) -> Row:
    write_shuffled(folder)
    n_people = LARGE_FIXES // FIXES_A_PERSON
    seconds, peak_gb = process_cost(measure_command(folder, ZONE))
    work = f"`nextplace measure`, {LARGE_FIXES:,} shuffled fixes of {n_people:,} simulated people"
    return Row(work, seconds, note=f"peak memory {peak_gb:.2f} GB")
