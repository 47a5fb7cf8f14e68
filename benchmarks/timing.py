"""How everything is timed, and what a row of the table holds."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

MIN_REPEATS = 5
MAX_REPEATS = 200
BUDGET_S = 0.5
SLOW_S = 5.0


@dataclass(frozen=True)
class Row:
    """One piece of work. `note` gives its memory, or how the results compare."""

    work: str
    ours_s: float
    peer: str = ""
    peer_s: float | None = None
    note: str = ""


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest wall time of several calls, in seconds, and the result. Slow work is called once."""
    times: list[float] = []
    while len(times) < MIN_REPEATS or (sum(times) < BUDGET_S and len(times) < MAX_REPEATS):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if times[0] > SLOW_S:
            break
    return min(times), result


def process_cost(command: list[str]) -> tuple[float, float]:
    """Run a command once, and return its wall time in seconds and the peak memory of its process tree in GB."""
    import psutil

    start, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak_bytes = max(peak_bytes, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak_bytes / 1e9


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]
