"""A user's copy of the book, and the folders that earlier versions made.

made-by-0.1.0.zip comes from that version's `nextplace init` and `nextplace run --only 01 02 03`, on simulated people,
with the settings at the foot of its study.yml. To be small it leaves out the pictures, the executed notebooks and every
source but the first chapter, and it says /study for the folder's own path.
"""

import doctest
import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from study.toy import OPENING, Toy

import nextplace as nxp
from nextplace.cli import main
from nextplace.core.configuration import Configuration
from nextplace.study.chapter import Study, open_study
from nextplace.study.sources import built_in_sources, chapters
from nextplace.study.study_file import load_settings

CONTENTS = "root: book/index\nparts:\n  - chapters:\n      - file: notebooks/01_data\n      - file: notebooks/50_mine\n"
MINE = '\n# %%\nstudy.summary("mine", study.load("people")[["days"]].describe())\n'


@pytest.fixture
def old(tmp_path, monkeypatch, capfd):
    folder = Toy(tmp_path / "my study", capfd)
    shutil.rmtree(folder.root)
    shutil.unpack_archive(Path(__file__).with_name("made-by-0.1.0.zip"), folder.root)
    monkeypatch.chdir(folder.root)
    return folder


def test_init_copies_the_chapters_and_overwrites_nothing(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / "notebooks/01_data.py").write_text("mine")
    (tmp_path / "study.yml").unlink()
    assert main(["init", str(tmp_path)]) == 2
    assert "already exists" in capsys.readouterr().err
    assert (tmp_path / "notebooks/01_data.py").read_text() == "mine"
    assert not (tmp_path / "study.yml").exists()


def test_an_upgrade_takes_away_reference_tables_that_this_version_lacks(tmp_path):
    main(["init", str(tmp_path)])
    old, own = tmp_path / "data/reference/studentlife/gone.csv", tmp_path / "data/reference/mine.csv"
    old.touch()
    own.touch()
    assert main(["init", "--upgrade", str(tmp_path)]) == 0
    assert (old.exists(), own.exists()) == (False, True)
    assert (tmp_path / "before-upgrade-1" / old.relative_to(tmp_path)).exists()


def test_a_name_that_is_gone_is_refused_before_any_work(toy):
    toy.chapter("02_second", "\nfrom nextplace import plot as plots\nplots.gone()\n")
    assert toy.run(status=2) == []
    assert "02_second uses nextplace.plot.gone" in toy.messages


def test_the_first_versions_study_file_opens_with_every_setting(old):
    assert load_settings(Path("study.yml"), {}).eps_m == [204.5]
    old.write("all.yml", json.dumps(old.manifest["settings"]))
    assert load_settings(Path("all.yml"), {}).model_dump(mode="json").items() >= old.manifest["settings"].items()


def test_the_first_versions_results_open_whole(old):
    study = open_study()
    tables = [Path(file) for file in old.manifest["files"] if file.endswith(".parquet") or file.startswith("summary/")]
    assert len(tables) == 21
    for file in tables:
        kept = (pd.read_csv if file.suffix == ".csv" else pd.read_parquet)("out/results" / file)
        pd.testing.assert_frame_equal(study.load(file.with_suffix("").as_posix()), kept)
    assert (study.simulated, study.kind, study.settings.min_days) == (True, "fixes", 2)
    assert study.reference.is_dir()

    sequences = study.sequences()
    assert {label: Configuration.of(frame) for label, frame in sequences.items()} == {
        "next place, 204.5 m": Configuration("next place", None, 204.5),
        "30 min, 204.5 m": Configuration("time bins", 1800, 204.5),
        "2 h, 204.5 m": Configuration("time bins", 7200, 204.5),
    }
    fresh = nxp.bin_sequences(nxp.stay_regions(study.load("stays"), eps_m=204.5), "30min")
    pd.testing.assert_frame_equal(*(nxp.accuracy(seqs, "pattern") for seqs in (sequences["30 min, 204.5 m"], fresh)))


def test_the_examples_that_need_a_study_run(old):
    names = {"nxp": nxp}
    for example in doctest.DocTestParser().get_examples(f"{open_study.__doc__}\n{Study.__doc__}"):
        exec(example.source, names)
    assert names["study"].load("n_stays")["n_stays"].sum() == len(names["stays"]) > 0


def test_the_first_versions_chapters_get_a_step_that_works_and_loses_no_edit(old):
    edited = Path("notebooks/01_data.py").read_text() + "\n# %%\nprint('my edit')\n"
    old.write("notebooks/01_data.py", edited)
    old.write("notebooks/50_mine.py", OPENING.format(title="Mine") + MINE)
    old.write("_toc.yml", CONTENTS)
    before = old.files(".")
    assert old.run(status=2) == []
    assert old.files(".") == before
    [sentence] = old.messages.splitlines()

    assert main(shlex.split(sentence.split("`")[1])[1:]) == 0
    after = old.files(".")
    changed = {name for name in before if after[name] != before[name]}
    assert changed == {"_toc.yml", "notebooks/01_data.py", "notebooks/01_data.ipynb"}
    assert all(after[f"before-upgrade-1/{name}"] == before[name] for name in changed)
    names = [[one.name for one in chapters(root) if one.part != "own"] for root in (built_in_sources(), old.root)]
    assert names[1] == [*names[0], "50_mine"]

    assert old.run("--only", "01", "50") == ["01_data", "50_mine"]
    assert pd.read_csv("out/results/summary/mine.csv").at[0, "days"] == 2
    assert after["out/results/stays.parquet"] == old.files(".")["out/results/stays.parquet"]
