"""Chapters side by side, with the toy study standing in for the built-in one."""

import pandas as pd
import pytest
from study.toy import FIRST, SECOND

from nextplace.study import schedule
from nextplace.study.own_copy import init
from nextplace.study.sources import chapters

WAIT_FOR = """
import pathlib, time
for _ in range(1200):
    time.sleep(0.05 * (not (flag := pathlib.Path("../{}")).exists()))
assert flag.exists()
"""


@pytest.fixture
def independent(toy, monkeypatch):
    monkeypatch.setenv("NEXTPLACE_THREADS", "2")
    monkeypatch.setattr(schedule, "built_in_sources", lambda: toy.root)
    monkeypatch.setattr(schedule, "followed", lambda _: set())
    return toy


def test_messages_come_in_order_though_the_second_chapter_ends_first(independent):
    second_ended = WAIT_FOR.format("out/results/.nextplace/chapters/02_second.json")
    independent.chapter("01_first", second_ended + 'study.say("One.", terminal=True)\n')
    independent.chapter("02_second", '\nstudy.say("Two.", terminal=True)\n')
    independent.run("--no-book")
    assert independent.messages.split() == ["[1/2]", "01_first", "One.", "[2/2]", "02_second", "Two."]


def test_a_chapter_that_started_too_early_for_a_table_runs_again(independent):
    independent.chapter(
        "02_second", WAIT_FOR.format("out/results/value.parquet") + SECOND + FIRST.replace('"value",', '"x",')
    )
    assert independent.run("--no-book") == ["01_first", "02_second", "02_second"]
    assert pd.read_parquet("out/results/x.parquet").at[0, "value"] == 42
    assert independent.manifest["complete"]


def test_a_failure_ends_the_other_chapter_too(independent):
    independent.chapter(
        "01_first", '\nimport time\nopen("../started", "w").close()\ntime.sleep(9)\nopen("../ended", "w")\n'
    )
    independent.chapter("02_second", WAIT_FOR.format("started") + "1 / 0\n")
    independent.run("--no-book", status=1)
    assert "02_second failed: ZeroDivisionError" in independent.messages
    assert not (independent.root / "ended").exists()
    assert not list(independent.root.glob("out/results/.nextplace/scratch-*"))


def test_an_edited_chapter_runs_alone_in_its_turn(tmp_path):
    init(tmp_path)
    with (tmp_path / "notebooks/15_preprocessing.py").open("a") as file:
        file.write("# Mine.\n")
    waits = {c.name[:2]: {e.name[:2] for e in earlier} for c, earlier in schedule.waits(chapters(tmp_path)).items()}
    assert waits["15"] == {f"{number:02}" for number in range(15)}
    assert waits["17"] == {"15", "16"}
    assert waits["06"] == {"01", "02", "03"}
