"""`nextplace run` on more fixes than memory would hold at once."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FIXES_A_PERSON, LARGE_FIXES, ZONE, write_shuffled
from benchmarks.timing import Row, process_cost

CHAPTERS = ("01", "02", "03", "08", "09", "15")  # Those that read the fixes or the stays.


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        traces, out = Path(folder, "traces"), Path(folder, "out")
        traces.mkdir()
        write_shuffled(traces)
        options = ["--traces", str(traces), "--tz", ZONE, "--out", str(out), "--only", *CHAPTERS]
        seconds, peak_gb = process_cost([sys.executable, "-m", "nextplace", "run", *options])
        assert len(json.loads((out / "results/manifest.json").read_bytes())["chapter_seconds"]) == len(CHAPTERS)
    people = f"{LARGE_FIXES // FIXES_A_PERSON:,} simulated people"
    work = f"`nextplace run`, chapters 1 to 3, 8, 9 and 15, on {LARGE_FIXES:,} shuffled fixes of {people}"
    yield Row(work, seconds, note=f"peak memory {peak_gb:.2f} GB")
