"""Every table of the reference studies is what today's code computes, apart from those that `LEFT_OUT` names.

In the tables that are compared, the only rows left out are those of the GRU and the ranker, which are not rerun. Since
either may be the best predictor, `room_left` is compared for its limits alone. The ranker's own tables come from no
study. Of those, only the benchmark's headline rows are recomputed here, and StudentLife's next places in
tests/study/test_ranker_reference.py.
"""

import json
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot, rc_context

import nextplace as nxp
from nextplace import experiments
from nextplace.experiments.findings.claims import Results
from nextplace.study import reference
from nextplace.study.chapter import Study
from nextplace.study.fingerprints import input_checksums
from nextplace.study.folder import OutputFolder
from nextplace.study.ranker_reference import BENCHMARK
from nextplace.study.reference import CHAPTERS, anonymous
from nextplace.study.sources import chapters
from nextplace.study.study_file import load_settings

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "data/reference"
NOT_RERUN = ["gru", "gru_drawn", "ranker"]
MOST_TRIALS = 5  # The students' hours are hidden in no more ways than this.
COMPARED_COLUMNS = {"room_left": "^(configuration|limit|people|value)"}
OF_04_TO_07 = ["accuracy*", "correlation", "drawing_loss", "entropies", "*explained*", "metrics", "refined_limits"]
# Why, in which studies, the chapters that are not rerun, and so the tables that are not compared.
LEFT_OUT = [
    ("simulations at full size take minutes", "*", [], ["simulated/*"]),
    ("the same students' hours are hidden with our preprocessing", "studentlife-paper", ["09"], ["gap_errors*"]),
    ("the ceilings of thousands of sequences are slow", "[cfg]*", ["14"], ["room_left"]),
    ("the taxis' forecasts are slow", "cabspotting", ["13"], ["*accuracy_forecast", "merged"]),
    ("the taxis' curve is slow", "cabspotting", ["15"], ["specification*", "recommendation"]),
    ("the taxis are scored with our preprocessing", "cabspotting-paper", ["04", "05", "06", "07"], OF_04_TO_07),
]


def left_out(study):
    entries = [entry for entry in LEFT_OUT if fnmatch(study, entry[1])]
    return [chapter for entry in entries for chapter in entry[2]], [table for entry in entries for table in entry[3]]


def is_compared(study, table):
    return not any(fnmatch(table, pattern) for pattern in left_out(study)[1])


def tables_of(study):
    return sorted(path.relative_to(REFERENCE / study).as_posix()[:-4] for path in (REFERENCE / study).rglob("*.csv"))


def rerun_rows(table):
    return table[~table.filter(["predictor", "other"]).isin(NOT_RERUN).any(axis=1)].reset_index(drop=True)


@cache
def prepared(number):
    """The names that a chapter's examples define, which no study changes, and its other cells that can save a table."""
    [chapter] = [chapter for chapter in chapters(ROOT) if chapter.name.startswith(number)]
    names, cells = {}, []
    for cell in (cell for cell in chapter.read().cells if cell.cell_type == "code"):
        if "example" in (tags := cell.metadata.get("tags", [])):
            exec(cell.source, names)
        elif "remove-input" not in tags:
            cells.append(compile(cell.source, chapter.name, "exec"))
    return chapter.part, names, cells


def recompute(settings, numbers, folder, monkeypatch):
    """Run the chapters in this process, since starting a kernel for each would take longer than most of them do."""
    context = {"settings": settings.model_dump(mode="json"), "available": [], "tables_only": True}
    study = Study(OutputFolder(folder), prepared(numbers[0])[0], context, folder)
    monkeypatch.setattr(nxp, "open_study", lambda *_: study)
    score = experiments.score_predictors

    def score_quick_ones(sequences, predictors, sample, extra=(), **options):
        return score(sequences, predictors, sample, [name for name in extra if name not in NOT_RERUN], **options)

    monkeypatch.setattr(experiments, "score_predictors", score_quick_ones)
    for number in numbers:
        with rc_context(), suppress(nxp.NotEnoughData):
            _, names, cells = prepared(number)
            names = dict(names)
            for cell in cells:
                exec(cell, names)
        pyplot.close("all")
    return study


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_tables_have_not_drifted(name, real_data, tmp_path, monkeypatch):
    settings = load_settings(REFERENCE / name / "study.yml", {"synthetic_sequences": 1}, real_data)
    assert input_checksums(settings) == json.loads((REFERENCE / name / "provenance.json").read_bytes())["inputs"]
    predictors = [each for each in settings.predictors if each not in NOT_RERUN]
    settings = settings.model_copy(update={"predictors": predictors, "trials": min(settings.trials, MOST_TRIALS)})
    numbers = [number for number in CHAPTERS[name] if number not in left_out(name)[0]]
    study = recompute(settings, numbers, tmp_path, monkeypatch)

    drifted = []
    for table in (table for table in tables_of(name) if is_compared(name, table)):
        is_personal = table.startswith("per_person/")
        try:
            now = anonymous(study.load(table)) if is_personal else study.load(f"summary/{table}")
            kept = Results(REFERENCE / name).table(table)
            now, kept = (rows.filter(regex=COMPARED_COLUMNS.get(table, ".")) for rows in (now, kept))
            if is_personal:  # A last digit that rounds the other way can reorder the rows.
                now, kept = (rows.groupby(rows.get("configuration", lambda _: "")).describe() for rows in (now, kept))
            pd.testing.assert_frame_equal(
                rerun_rows(now), rerun_rows(kept), check_dtype=False, atol=2e-3 if is_personal else 1e-4, obj=table
            )
        except (AssertionError, nxp.NotEnoughData) as difference:
            drifted.append(str(difference))
    assert not drifted, "\n\n".join(drifted)


@pytest.mark.parametrize(
    ("data_set", "predictor"),
    [
        ("Foursquare", "markov1_decay"),
        ("Foursquare", "ranker"),
        ("Foursquare, told the time", "ranker"),
    ],
)
def test_the_benchmarks_headline_rows_have_not_drifted(data_set, predictor, real_data):
    """Trees can split differently on another processor, so the ranker is allowed a point."""
    seqs, scores = pd.read_parquet(real_data / BENCHMARK), ["n_targets", "acc1", "acc5", "acc10", "mrr"]
    now = nxp.evaluate(seqs, [predictor], split="split", targets="target", given_time="told" in data_set).loc[predictor]
    kept = Results(REFERENCE / "ranker").table("benchmark", "data_set", "predictor").loc[data_set, predictor]
    assert now[scores].tolist() == pytest.approx(kept[scores].tolist(), abs=0.01 if predictor == "ranker" else 1e-4)


def test_all_that_is_left_out_exists():
    for _, studies, _, patterns in LEFT_OUT:
        tables = [table for study in CHAPTERS if fnmatch(study, studies) for table in tables_of(study)]
        assert [pattern for pattern in patterns if not any(fnmatch(table, pattern) for table in tables)] == []
    assert {folder.name for folder in REFERENCE.iterdir() if (folder / "provenance.json").exists()} == set(CHAPTERS)


@pytest.mark.parametrize("study", CHAPTERS)
def test_no_reference_table_describes_individuals(study):
    assert len(tables_of(study)) > 5
    for name in tables_of(study):
        table = Results(REFERENCE / study).table(name)
        assert not {"user", "lat", "lon", "place"} & set(table.columns), name
        if name.startswith("per_person/"):
            pd.testing.assert_frame_equal(table, anonymous(table), obj=name)


def test_peoples_rows_are_rounded_and_keep_no_trace_of_their_order():
    people = pd.DataFrame({"configuration": list("zzzaa"), "limit": [0.91234, None, 0.5, 0.7, 0.6]})
    expected = [["z", 0.5], ["z", 0.912], ["a", 0.6], ["a", 0.7]]
    assert anonymous(people).to_numpy().tolist() == expected
    assert anonymous(people.iloc[[2, 1, 0, 4, 3]]).to_numpy().tolist() == expected


def test_a_failed_study_keeps_its_tables_and_stops_no_other(tmp_path, monkeypatch, capsys):
    before = tables_of("hangzhou")
    monkeypatch.setattr("sys.argv", ["reference", str(tmp_path), "hangzhou", "gowalla", "--out", str(tmp_path / "out")])
    with pytest.raises(SystemExit, match="1"):
        reference.main()
    assert "keep their old tables: hangzhou, gowalla" in capsys.readouterr().err
    assert tables_of("hangzhou") == before
