"""Working on a group of people at a time changes no result."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import nextplace as nxp
from nextplace import experiments
from nextplace.core import groups as grouping
from nextplace.files.grouped import group_writer, read_groups
from nextplace.files.traces import batches, partitions
from nextplace.study import chapter
from nextplace.study.folder import OutputFolder
from nextplace.study.settings import Settings
from nextplace.study.sources import built_in_sources

ZONE = "Europe/London"


@pytest.fixture(scope="module")
def fixes():
    """Ids are not in the order of the file. One is a copy, one is left out, and one is alone in missing a day."""
    traces = nxp.simulate_people(5, 21, seed=3, tz=ZONE, habits="spikes").traces
    day = (traces["time"] - traces["time"].min()).dt.days
    traces = traces[~(day.between(8, 10) & (traces["user"] == "sim0001"))]
    first = traces[traces["user"] == "sim0000"]
    return pd.concat([first.assign(user="twin"), traces, first[:50].assign(user="brief"), first[:3]])


@pytest.fixture(scope="module")
def hours(fixes):
    return nxp.bin_sequences(nxp.find_places(nxp.stay_points(fixes)))


def one_by_one(frame):
    return nxp.Groups(lambda: (own for _, own in frame.groupby("user")))


def context_of(**settings):
    return {"settings": Settings(**settings).model_dump(mode="json"), "available": [], "tables_only": True}


def tables_of(chapters, traces, folder, monkeypatch):
    """Every table that the chapters save, run in this process."""
    work = folder / "work"
    work.mkdir(parents=True)
    context = context_of(traces=traces, tz=ZONE, trials=1, resamples=20, synthetic_sequences=1, eps_m=[204])
    (work / "context.json").write_text(json.dumps(context))
    monkeypatch.setenv(chapter.OUT_VARIABLE, str(folder))
    monkeypatch.setenv(chapter.WORK_VARIABLE, str(work))
    for number in chapters:
        runpy.run_path(str(*(built_in_sources() / "notebooks").glob(f"{number}*.py")))
        pyplot.close("all")
    read = {".csv": pd.read_csv, ".parquet": pd.read_parquet}
    return {file.relative_to(work): read[file.suffix](file) for file in work.rglob("*.*") if file.suffix in read}


def test_the_chapters_save_the_same_tables_whatever_the_groups(fixes, tmp_path, monkeypatch):
    fixes.to_parquet(path := tmp_path / "fixes.parquet")
    chapters = ["01", "02", "03", "08"]
    whole = tables_of(chapters, path, tmp_path / "whole", monkeypatch)
    monkeypatch.setattr(partitions, "PART_ROWS", 1)
    grouped = tables_of(chapters, path, tmp_path / "grouped", monkeypatch)
    assert len(list(read_groups(tmp_path / "grouped/work/results/traces.parquet"))) == 7
    assert grouped.keys() == whole.keys()
    for name, table in whole.items():
        pd.testing.assert_frame_equal(grouped[name], table, check_exact=True, obj=str(name))
        assert grouped[name].attrs == table.attrs, name
    people = pd.read_parquet(tmp_path / "grouped/work/results/people.parquet")
    assert people.at["twin", "copy_of"] == "sim0000"
    traces = nxp.read_traces(path, ZONE)
    pd.testing.assert_frame_equal(people, nxp.select_people(traces, nxp.stay_points(traces)).astype({"copy_of": "str"}))


@pytest.mark.parametrize("kind", ["fixes", "visits", "records", "symbols"])
def test_traces_that_are_read_in_groups_are_those_of_read_traces(fixes, tmp_path, monkeypatch, kind):
    visits = nxp.find_places(nxp.stay_points(fixes))
    # Only the last person has a gap, and as floats these places would be one.
    places = (visits["place"].astype("Int64") + 2**60).mask(visits.index == visits.index[-5])
    frame = {
        "fixes": fixes,
        "visits": visits,
        "records": visits.drop(columns="end").rename(columns={"start": "time"}),
        "symbols": visits[["user"]].assign(place=places),
    }[kind]
    frame.sample(frac=1, random_state=0).to_parquet(path := tmp_path / "rows.parquet", index=False)
    expected = nxp.read_traces(path, ZONE)
    monkeypatch.setattr(batches, "BATCH_ROWS", len(frame) // 3)
    monkeypatch.setattr(partitions, "PART_ROWS", len(frame) // 3)
    study = chapter.Study(OutputFolder(tmp_path), None, context_of(traces=path, tz=ZONE), None)
    assert study.read_traces() == expected.attrs
    assert len(list(study.groups("traces"))) > 2
    for found in (study.load("traces"), study.groups("traces").whole()):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_few_rows_that_span_many_hours_make_several_groups(tmp_path, monkeypatch):
    times = pd.to_datetime(["2020-01-01", "2021-01-01"] * 3)
    pd.DataFrame({"user": [*"aabbcc"], "time": times, "lat": 1.0, "lon": 2.0}).to_parquet(
        path := tmp_path / "a.parquet"
    )
    monkeypatch.setattr(partitions, "PART_ROWS", 10_000)
    found = partitions.trace_groups(batches.TraceReader(path, batches.Options()))
    assert ["".join(own["user"]) for own in found] == ["aabb", "cc"]


def test_a_table_that_was_saved_whole_is_one_group(tmp_path):
    pd.DataFrame({"user": [*"abab"]}).to_parquet(tmp_path / "mixed.parquet", row_group_size=2)
    assert [len(frame) for frame in read_groups(tmp_path / "mixed.parquet")] == [4]


def test_a_table_of_empty_groups_keeps_its_columns(hours, tmp_path):
    with group_writer(tmp_path / "empty.parquet") as write:
        for frame in one_by_one(hours).only(["nobody"]):
            write(frame)
    [found] = read_groups(tmp_path / "empty.parquet")
    assert (len(found), [*found], found.attrs) == (0, [*hours], hours.attrs)


def test_first_reads_no_more_than_it_needs(hours):
    seen = []
    first = one_by_one(hours).map(lambda own: seen.append(own) or own).first(2)
    assert first["user"].nunique() == len(seen) == 2


def test_a_sample_is_the_same_from_groups_and_is_bounded(hours, tmp_path, monkeypatch):
    study = chapter.Study(OutputFolder(tmp_path), None, context_of(max_trained_people=3), None)
    expected = study.sample(hours).reset_index(drop=True)
    assert expected["user"].nunique() == 3
    pd.testing.assert_frame_equal(study.sample(one_by_one(hours)), expected)
    assert one_by_one(hours).sample(3, seed=2**63)["user"].nunique() == 3
    for max_rows, n_people in {len(expected) - 1: 2, 1: 1}.items():
        monkeypatch.setattr(grouping, "MAX_SAMPLE_ROWS", max_rows)
        assert study.sample(one_by_one(hours))["user"].nunique() == n_people


def test_what_pools_people_takes_in_every_group(hours):
    def results(table):
        scores = experiments.score_predictors({"hours": table}, ["markov1"], lambda people: people, ["markov1_decay"])
        pattern = experiments.score_pattern({"hours": table}, scores.accuracy)
        waits = pd.DataFrame(nxp.inter_event_hours(table))
        return [*scores, pattern, waits, *nxp.select_callers(table), *nxp.weekly_regularity(table)]

    for found, expected in zip(results(one_by_one(hours)), results(hours), strict=True):
        assert np.any(expected.notna())
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
