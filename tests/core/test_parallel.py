import os
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

from nextplace import InputError
from nextplace.core import parallel


@pytest.mark.parametrize("lengths", [[], [0, 0], [5], [0, 90, 0, 1, 1, 40, 0], [3] * 50])
def test_blocks_cover_every_person_once_in_order(lengths, monkeypatch):
    monkeypatch.setenv("NEXTPLACE_THREADS", "3")
    blocks = parallel.map_blocks(range, np.cumsum([0, *lengths]), min_rows=1)
    assert [person for block in blocks for person in block] == list(range(len(lengths)))


def test_blocks_may_have_blocks_of_their_own_and_a_greatest_size(monkeypatch):
    def inner(first, stop):
        return parallel.map_blocks(range, np.arange(101), max_rows=10)

    for threads in "123":
        monkeypatch.setenv("NEXTPLACE_THREADS", threads)
        for blocks in parallel.map_blocks(inner, np.arange(20), min_rows=1):
            assert [row for block in blocks for row in block] == list(range(100))
            assert max(map(len, blocks)) <= 10


@pytest.mark.parametrize("failing", [0, 1, 7])
def test_a_failed_block_raises_and_leaves_no_work_running(failing, monkeypatch):
    monkeypatch.setenv("NEXTPLACE_THREADS", "2")
    running = set()

    def work(first, stop):
        running.add(first)
        time.sleep(0.005 if first == failing else 0.01)
        running.remove(first)
        return 1 / (first - failing)

    with pytest.raises(ZeroDivisionError):
        parallel.map_blocks(work, np.arange(9), min_rows=1)
    assert not running


def test_tasks_run_in_other_processes_with_one_thread_each(monkeypatch):
    monkeypatch.setenv("NEXTPLACE_THREADS", "2")
    results = list(parallel.map_tasks(lambda task: (task, parallel.thread_count(), os.getpid()), range(5), "testing"))
    assert [result[:2] for result in results] == [(task, 1) for task in range(5)]
    assert os.getpid() not in {result[2] for result in results}


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("NEXTPLACE_THREADS", "0")
    with pytest.raises(InputError, match="NEXTPLACE_THREADS"):
        parallel.thread_count()


def test_a_cluster_with_no_workers_is_refused_and_so_is_one_that_loses_them(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "RESTART_TIMEOUT_S", 0.1)
    with parallel.cluster(cluster.scheduler_address):
        results = parallel.map_tasks(time.sleep, [0, 600], "testing")
        next(results)
        monkeypatch.setattr(parallel, "CONNECT_TIMEOUT_S", 1)
        cluster.scale(0)
        with pytest.raises(InputError, match="has no workers"):
            next(results)
    with pytest.raises(InputError, match="has no workers"):
        parallel.connect(cluster.scheduler_address)


def test_workers_end_when_their_parent_is_killed(monkeypatch):
    monkeypatch.setenv("NEXTPLACE_THREADS", "2")
    script = (
        "import os; from nextplace.core.parallel import map_tasks\n"
        "print(*map_tasks(abs, [-1, -2], 'testing'), flush=True); os.kill(os.getpid(), 9)"
    )
    # The workers hold the pipe too, so it closes only once they have gone.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).stdout == b"1 2\n"


def test_work_goes_on_when_standard_error_can_only_write(monkeypatch):
    monkeypatch.setattr("sys.stderr", SimpleNamespace(write=len, flush=bool))
    assert list(parallel.map_tasks(abs, [-1], "Working")) == [1]
