"""The one place that decides how many cores to use, and spreads kernels over them."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nextplace.errors import InputError

T = TypeVar("T")

BLOCKS_PER_THREAD = 4  # People differ in cost, so spare blocks keep every thread busy.


def thread_count() -> int:
    """`NEXTPLACE_THREADS` if it is set, else the cores that this process may use."""
    if setting := os.environ.get("NEXTPLACE_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"NEXTPLACE_THREADS must be a whole number of 1 or more, not {setting!r}.")
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_blocks(work: Callable[[int, int], T], offsets: NDArray[np.int64], min_rows: int = 20_000) -> list[T]:
    """Call `work(first, stop)` on runs of people with about equally many rows, and return the results in order.

    Person `i` owns rows `offsets[i]:offsets[i + 1]`. The calls share threads, so `work` should release the GIL.
    Fewer than `min_rows` rows are not worth a thread.
    """
    n_people, n_threads = len(offsets) - 1, thread_count()
    n_blocks = min(n_people, n_threads * BLOCKS_PER_THREAD, int(offsets[-1] - offsets[0]) // min_rows)
    if n_threads == 1 or n_blocks < 2:
        return [work(0, n_people)]
    inner = np.searchsorted(offsets, np.linspace(offsets[0], offsets[-1], n_blocks + 1)[1:-1])
    bounds = np.unique([0, *inner, n_people]).tolist()
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, bounds[:-1], bounds[1:]))
