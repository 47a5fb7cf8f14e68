"""Time nextplace beside its peers: `python -m benchmarks [AREA ...]` prints a Markdown table for each area."""

import importlib
import sys
from pathlib import Path

from benchmarks.timing import Row

AREAS = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"timing"})


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return (
        f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"
    )


def line(row: Row) -> str:
    speed_up = target = ""
    if row.peer_s is not None:
        ratio = row.peer_s / row.ours_s
        speed_up = f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×" if ratio >= 1 else f"{ratio:.2f}×"
        if row.target is not None:
            target = f"{row.target:,g}×" + ("" if ratio >= row.target else ", **missed**")
    cells = [row.work, duration(row.ours_s), row.peer, duration(row.peer_s), speed_up, target, row.note]
    return f"| {' | '.join(cells)} |"


for area in sys.argv[1:] or AREAS:
    print(f"\n## {area}\n")
    print("| Work | nextplace | Peer | Peer's time | Speed-up | Target | Note |\n|---|--:|---|--:|--:|--:|---|")
    for row in importlib.import_module(f"benchmarks.{area}").rows():
        print(line(row), flush=True)
