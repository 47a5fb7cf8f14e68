"""Starting up, building the book on the built-in data, and building it again."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, best_time, process_cost, python

NEXTPLACE = [sys.executable, "-m", "nextplace"]


def start_up_s(command: list[str]) -> float:
    return best_time(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL))[0]


def slowest_chapters(out: Path) -> str:
    seconds = json.loads((out / "results/manifest.json").read_bytes())["chapter_seconds"]
    return ", ".join(f"{name} {seconds[name]:.0f} s" for name in sorted(seconds, key=seconds.get)[:-4:-1])


def rows() -> Iterator[Row]:
    pandas_s = start_up_s(python("import pandas"))
    for work, command in {
        "`import nextplace`": python("import nextplace"),
        "`nextplace --help`": [*NEXTPLACE, "--help"],
        "Import, then a first entropy": python("import nextplace; nextplace.lz_entropy('ABAB')"),
    }.items():
        yield Row(work, start_up_s(command), "`import pandas`", pandas_s)
    with tempfile.TemporaryDirectory() as out:
        command = [*NEXTPLACE, "run", "--out", out]
        first_s, peak_gb = process_cost(command)
        slowest = slowest_chapters(Path(out))
        yield Row("`nextplace run` on the built-in data", first_s, note=f"peak {peak_gb:.1f} GB; slowest: {slowest}")
        yield Row("`nextplace run` again, with nothing changed", start_up_s(command))
