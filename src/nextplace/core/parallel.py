"""The one place that decides how many cores to use, and spreads work over them or over a cluster."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.progress import track

T = TypeVar("T")
Task = TypeVar("Task")

BLOCKS_PER_THREAD = 4  # People differ in cost, so spare blocks keep every thread busy.
PROGRESS_STEPS = 100
MAX_WORKER_GROWTH_BYTES = 1_000_000_000
IDLE_WORKER_S = 20  # It holds half a gigabyte, and a new one takes seconds to start.
CONNECT_TIMEOUT_S = 10
RESTART_TIMEOUT_S = 60  # For a cluster that loses its last worker in the middle of a step.

scheduler_address: ContextVar[str | None] = ContextVar("scheduler_address", default=None)
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def thread_count() -> int:
    """`NEXTPLACE_THREADS` if it is set, else the cores that this process may use. A task has one."""
    if _inside_task.get():
        return 1
    if setting := os.environ.get("NEXTPLACE_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"NEXTPLACE_THREADS must be a whole number of 1 or more, not {setting!r}.")
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_blocks(
    work: Callable[[int, int], T],
    offsets: NDArray[np.int64],
    min_rows: int = 20_000,
    description: str | None = None,
    max_rows: int | None = None,
) -> list[T]:
    """Call `work(first, stop)` on runs of people with about equally many rows, and return the results in order.

    Person `i` owns rows `offsets[i]:offsets[i + 1]`. The calls share threads, so `work` should release the GIL.
    Fewer than `min_rows` rows are not worth a thread, and work that makes temporaries asks for about `max_rows` at
    most. Slow work gives a `description`, and shows its progress.
    """
    n_people, n_rows = len(offsets) - 1, int(offsets[-1] - offsets[0])
    if n_people < 2:
        return [work(0, n_people)]
    if threading.current_thread() is not threading.main_thread():
        description = None  # This is one part of a larger step, which shows the progress.
    n_threads = thread_count()
    wanted = max(n_threads * BLOCKS_PER_THREAD if n_threads > 1 else 1, PROGRESS_STEPS if description else 0)
    n_blocks = min(n_people, max(min(wanted, n_rows // min_rows), n_rows // max_rows + 1 if max_rows else 0))
    if n_blocks < 2:
        return [work(0, n_people)]
    inner = offsets.searchsorted(offsets[0] + np.arange(1, n_blocks) * n_rows // n_blocks)
    blocks = list(pairwise(sorted({0, *inner.tolist(), n_people})))
    in_turn = track(blocks, description) if description else blocks
    if n_threads == 1:
        return [work(*block) for block in in_turn]
    # This thread takes back each block that no other has begun, so it neither idles nor waits for a busy pool.
    pool = _thread_pool(n_threads - 1, os.getpid())
    offers = {block: pool.submit(work, *block) for block in blocks}
    try:
        own = {block: work(*block) for block in in_turn if offers[block].cancel()}
        return [own[block] if block in own else offers[block].result() for block in blocks]
    except BaseException:
        wait([offer for offer in offers.values() if not offer.cancel()])
        raise


@cache
def _thread_pool(n_threads: int, pid: int) -> ThreadPoolExecutor:
    """Starting threads takes longer than many a kernel, so they are kept. A forked process needs its own."""
    return ThreadPoolExecutor(n_threads)


def map_tasks(function: Callable[[Task], T], tasks: Iterable[Task], description: str) -> Iterator[T]:
    """Yield `function(task)` for each task in order, computed in local processes or, inside `cluster`, by Dask."""
    tasks = list(tasks)
    results: Iterable[T]
    if address := scheduler_address.get():
        results = _map_on_cluster(function, tasks, address)
    elif len(tasks) < 2 or thread_count() == 1:
        results = map(function, tasks)
    else:
        from joblib import Parallel, delayed

        # joblib replaces a worker that has grown. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given to the executor")
        workers = {"initializer": _set_up, "initargs": (os.getpid(),), "idle_worker_timeout": IDLE_WORKER_S}
        processes = Parallel(thread_count(), return_as="generator", **workers)
        results = processes(delayed(_run_task)(function, task) for task in tasks)
    return track(results, description, len(tasks))


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send the slow work inside a `with` block to a Dask cluster. The results are the same as on one machine.

    Parameters
    ----------
    address
        The scheduler's, such as "tcp://127.0.0.1:8786". With None the work stays here.

    Returns
    -------
    context manager
        It serves the training of predictors, the ranker's features, shared places and a city's forecasts.

    Examples
    --------
    >>> with nxp.cluster("tcp://127.0.0.1:8786"):  # doctest: +SKIP
    ...     answers = nxp.predict_next(seqs)
    """
    token = scheduler_address.set(address)
    try:
        yield
    finally:
        scheduler_address.reset(token)


def connect(address: str) -> Any:
    """A Dask client of the scheduler at `address`, which has a worker."""
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    _wait_for_a_worker(client, address, CONNECT_TIMEOUT_S)
    return client


def _wait_for_a_worker(client: Any, address: str, patience_s: float) -> None:
    """Dask itself would wait for ever, in silence."""
    try:
        client.wait_for_workers(1, timeout=patience_s)
    except TimeoutError:
        client.close()
        raise InputError(f"The Dask scheduler at {address} has no workers: start some, then run this again.") from None


def _map_on_cluster(function: Callable[[Task], T], tasks: list[Task], address: str) -> Iterator[T]:
    with connect(address) as client:
        # Dask searches its arguments for keys and futures; a partial keeps each task opaque.
        futures = [client.submit(partial(_run_task, function, task), pure=False) for task in tasks]
        futures.reverse()
        while futures:
            with suppress(TimeoutError):
                futures[-1].exception(CONNECT_TIMEOUT_S)
            if futures[-1].done():
                yield futures.pop().result()
            elif not client.nthreads():
                _wait_for_a_worker(client, address, RESTART_TIMEOUT_S)


def _set_up(parent_pid: int) -> None:
    """A worker would outlive a run that is killed, and joblib would take its import of Keras for a leak."""
    from joblib.externals.loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = MAX_WORKER_GROWTH_BYTES

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run_task(function: Callable[[Task], T], task: Task) -> T:
    token = _inside_task.set(True)
    try:
        return function(task)
    finally:
        _inside_task.reset(token)
