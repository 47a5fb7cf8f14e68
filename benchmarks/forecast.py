"""Forecasts of the coming day and week beside three peers, by rolling origin on the second half of three cities.

Every model gets the same sites and origins. `NEXTPLACE_FORECAST_PYTHON` names a Python that has
`requirements-forecast.txt`, and `NEXTPLACE_FORECAST_CACHE` a folder that keeps the peers' forecasts between runs.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Row
from nextplace import city
from nextplace.experiments.forecast_skill import band_scores, rolling_origins

PEERS = ("Chronos-Bolt", "LightGBM", "MSTL")
ORIGINS = 14
SITES = 21


def cities() -> Iterator[tuple[str, pd.DataFrame, city.Calendar]]:
    """Evenly spaced sites of each city, since Chronos-Bolt would take hours over all of them."""
    data = Path(os.environ["NEXTPLACE_DATA"])
    for name, counts, region in [
        ("Auckland", city.auckland()[0], ()),
        ("Melbourne", city.read_counts(data / "melbourne/counts.csv", "Australia/Melbourne"), ("AU", "VIC")),
        ("Bogotá", city.read_counts(data / "bogota/counts.csv.gz", "America/Bogota"), ()),
    ]:
        chosen = np.linspace(0, counts.shape[1] - 1, SITES).round().astype(int)
        yield name, counts.iloc[:, chosen], city.calendar(counts, *region)


def peer_forecasts(folder: Path, peer: str, counts: pd.DataFrame, calendar: city.Calendar) -> dict[str, np.ndarray]:
    if not (folder / f"{peer}.npz").exists():
        times = counts.index
        known = {"minute": 60 * times.hour + times.minute, "weekday": times.day_of_week}
        known |= {f"holiday_{days}": calendar.is_holiday(times - pd.Timedelta(days=days)) for days in (-1, 0, 1, 7)}
        folder.mkdir(parents=True, exist_ok=True)
        counts.to_parquet(folder / "counts.parquet")
        pd.DataFrame(known).to_parquet(folder / "calendar.parquet")
        np.save(folder / "origins.npy", rolling_origins(times, ORIGINS))
        script = Path(__file__).with_name("_forecast_peers.py")
        subprocess.run([os.environ["NEXTPLACE_FORECAST_PYTHON"], "-I", script, folder, peer], check=True)
    return dict(np.load(folder / f"{peer}.npz"))


def our_forecasts(counts: pd.DataFrame, calendar: city.Calendar) -> tuple[pd.DataFrame, float]:
    """The week after each origin beside its counts, site by site, and the mean processor time of a week."""
    weeks, seconds = [], []
    city.forecast_ahead(counts, calendar=calendar)  # Imports are not timed, nor is the loading of a peer.
    for origin in rolling_origins(counts.index, ORIGINS):
        start = time.process_time()
        week = city.forecast_ahead(counts.iloc[:origin], calendar=calendar)
        seconds.append(time.process_time() - start)
        count = counts.reindex(week["time"].unique()).to_numpy().T.ravel()
        weeks.append(week.assign(count=count, day=(week["time"] - counts.index[origin]).dt.days))
    return pd.concat(weeks, ignore_index=True), float(np.mean(seconds))


def errors(table: pd.DataFrame, model: str) -> list[float]:
    """On the first day, and over the week."""
    return [
        (span[model] - span["count"]).abs().sum() / span["count"].sum() for span in (table.query("day == 0"), table)
    ]


def rows() -> Iterator[Row]:
    if not {"NEXTPLACE_DATA", "NEXTPLACE_FORECAST_PYTHON"} <= set(os.environ):
        return
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(os.environ.get("NEXTPLACE_FORECAST_CACHE", scratch))
        for name, counts, calendar in cities():
            table, ours_s = our_forecasts(counts, calendar)
            peers_s = {}
            for peer in PEERS:
                made = peer_forecasts(cache / name, peer, counts, calendar)
                table[peer], peers_s[peer] = made["weeks"].transpose(0, 2, 1).ravel(), made["seconds"].mean()
            table = table.dropna()

            band = "bias {bias:+.1%}; the 80% band covers {coverage:.1%}".format(**band_scores(table, 0.8))
            for peer, peer_s in peers_s.items():
                (day, week), (peer_day, peer_week) = errors(table, "forecast"), errors(table, peer)
                note = f"first day {day:.3f} against {peer_day:.3f}, week {week:.3f} against {peer_week:.3f}"
                yield Row(name, ours_s, peer, peer_s, note)
            yield Row(f"{name}, our forecast alone", ours_s, note=band)
