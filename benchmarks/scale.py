"""`nextplace run` on more fixes than memory would hold at once."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import slowest_chapters
from benchmarks.measure import FIXES_A_PERSON, LARGE_FIXES, ZONE, write_shuffled
from benchmarks.timing import Row, process_cost


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        traces, out = Path(folder, "traces"), Path(folder, "out")
        traces.mkdir()
        write_shuffled(traces)
        options = ["--traces", str(traces), "--tz", ZONE, "--out", str(out)]
        seconds, peak_gb = process_cost([sys.executable, "-m", "nextplace", "run", *options])
        slowest = slowest_chapters(out)
    people = f"{LARGE_FIXES // FIXES_A_PERSON:,} simulated people"
    work = f"`nextplace run` on {LARGE_FIXES:,} shuffled fixes of {people}"
    yield Row(work, seconds, note=f"peak {peak_gb:.1f} GB; slowest: {slowest}")
