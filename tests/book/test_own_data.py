"""Whole runs on users' files: what may be published, and what happens when there is too little."""

import re

import numpy as np
import pandas as pd
import pytest
from book.small_studies import computed_text, run

import nextplace as nxp
from nextplace.simulation.generators import generate
from nextplace.study.sources import built_in_sources, chapters

PEOPLE = [chapter.name for chapter in chapters(built_in_sources()) if chapter.part == "people"]
HOSTILE = "<img src=zq> **zq** $\\zq$ {ref}`zq`"


def test_the_book_holds_no_id_coordinate_or_path_and_users_text_stays_text(tmp_path):
    folder = tmp_path / "zq-private-folder"
    folder.mkdir()
    people = nxp.simulate_people(28, 21, seed=5)
    names = {user: f"=zq-person-{number}" for number, user in enumerate(people.attributes.index)}
    traces = people.traces.assign(user=lambda frame: frame["user"].map(names))
    traces["lat"] += 61.7391 - traces["lat"].median()
    traces["lon"] += 137.4813 - traces["lon"].median()
    traces.to_csv(folder / "zq-private-traces.csv", index=False)
    groups = pd.DataFrame({"user": list(names.values()), HOSTILE: [HOSTILE, "other"] * 14})
    groups.to_csv(folder / "attributes.csv", index=False)
    rng, hours = np.random.default_rng(0), pd.date_range("2024-01-01", periods=24 * 7 * 12, freq="h", name="time")
    sites = pd.DataFrame({"site": [f"{HOSTILE} {i}" for i in range(8)], "lat": 10 + np.arange(8) / 100, "lon": 20})
    expected = np.outer(60 + 50 * np.sin(hours.hour / 24 * 2 * np.pi), np.arange(1, 9))
    expected[1500:1504, 3] *= 6
    pd.DataFrame(rng.poisson(expected), hours, sites["site"]).to_csv(folder / "$\\zq$ <i>.csv")
    sites.to_csv(folder / "sites.csv", index=False)

    run(folder, traces="zq-private-traces.csv", attributes="attributes.csv", counts="$\\zq$ <i>.csv", sites="sites.csv")

    html = folder / "out/html"
    stays = pd.read_parquet(folder / "out/results/stays.parquet")
    degrees = {f"{value:.6f}"[:-3] for value in [*stays["lat"], *stays["lon"]]}
    secrets = re.compile("|".join(["zq-person", "zq-private", str(tmp_path), "site-packages"]))
    for path in (path for path in html.rglob("*") if path.is_file()):
        text = path.read_text("latin-1")
        assert not secrets.search(text), path
        assert not secrets.search(path.relative_to(html).as_posix())
        assert path.suffix == ".csv" or not re.search("<img src=zq|<strong>zq", text), path
        if "_static" not in path.parts:
            assert not degrees & set(re.findall(r"\d{2,3}\.\d{3}", text)), path
    for chapter in ("11_regularity", "19_city_events"):
        assert "&lt;img src=zq&gt; **zq** $\\zq$" in (html / f"notebooks/{chapter}.html").read_text("utf-8")
    assert pd.read_csv(folder / "out/results/people.csv")["user"].str.startswith("'=zq-person").all()
    assert len(stays) > 500
    assert "url=notebooks/22_your_data.html" in (html / "index.html").read_text()
    assert computed_text(folder, "22").startswith("The answer")

    # A picture cannot be searched, so check that no map changes when every person lives somewhere else.
    maps = {path.name: path.read_bytes() for path in (folder / "out/results/figures").glob("0[28]*")}
    del maps["02_stays-places-by-rule.png"]  # Its medians move a little, since places start from a fixed grid.
    traces.assign(lon=200 - traces["lon"]).to_csv(folder / "zq-private-traces.csv", index=False)
    run(folder, "--only", "01", "02", "08", traces="zq-private-traces.csv")
    assert len(maps) > 4
    assert [name for name, png in maps.items() if (folder / "out/results/figures" / name).read_bytes() != png] == []


def test_a_run_stops_at_once_if_nobody_passes_the_filter(tmp_path):
    rows = [f"a,2024-05-01 10:0{minute}:00,51.5,-0.1" for minute in range(3)]
    (tmp_path / "traces.csv").write_text("\n".join(["user,time,lat,lon", *rows]))
    said = run(tmp_path, status=2, traces="traces.csv")
    assert "min_days" in said.splitlines()[-1]
    assert "02_stays" not in said
    assert not (tmp_path / "out/html").exists()


@pytest.mark.parametrize("n_places", [1, 4])
def test_one_person_with_named_places(tmp_path, n_places):
    times = pd.date_range("2024-03-01", periods=24 * 40, freq="h")
    places = np.random.default_rng(0).integers(n_places, size=len(times) // 4).repeat(4)
    pd.DataFrame({"user": "a", "time": times, "place": places}).to_csv(tmp_path / "records.csv", index=False)
    run(tmp_path, "--only", *PEOPLE, traces="records.csv")
    assert "stay detection is skipped" in computed_text(tmp_path, "01")
    assert pd.read_csv(tmp_path / "out/results/limits.csv").query("source == 'mobility'")["n_places"].max() == n_places
    assert "needs ten people" in computed_text(tmp_path, "07")


def test_symbols_with_no_time_get_entropy_predictions_and_metrics(tmp_path):
    generate("sticky", 15).sequences.to_csv(tmp_path / "symbols.csv", index=False)
    run(tmp_path, "--only", *PEOPLE, traces="symbols.csv")
    for chapter in ("04", "05", "06", "07", "12", "13", "14"):
        text = computed_text(tmp_path, chapter)
        assert "as given" in text
        assert "gives the method only" not in text
    assert "Not computed" in computed_text(tmp_path, "08")
