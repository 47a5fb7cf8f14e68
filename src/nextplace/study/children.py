"""Ending the processes that a run starts, and all that they start, however the run itself ends."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A run that is killed can clean nothing up, but the system closes its pipes: the guard's input then ends.
# The pause lets joblib's tracker, which ignores SIGTERM, free the workers' shared memory.
GUARD = """
import contextlib, os, signal, sys, time
for process in map(int, sys.stdin.read().split()):
    with contextlib.suppress(OSError):
        os.kill(process, signal.SIGKILL)
    with contextlib.suppress(OSError):
        os.killpg(process, signal.SIGTERM)
        time.sleep(0.2)
        os.killpg(process, signal.SIGKILL)
"""


@contextmanager
def guarded() -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the id of a process that leads a session. That session ends with the block."""
    command = [sys.executable, "-I", "-S", "-c", GUARD]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True) as guard:

        def watch(pid: int) -> None:
            try:
                print(pid, file=guard.stdin, flush=True)
            except ValueError:  # Another thread has left the block.
                os.kill(pid, signal.SIGKILL)

        yield watch
