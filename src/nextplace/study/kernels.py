"""Jupyter kernels for the chapters, each a fresh copy of one process that has made the slow imports."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import forkserver
from pathlib import Path
from typing import Any
from unittest.mock import patch

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

CAN_FORK = sys.platform == "linux"  # macOS's own libraries do not survive a fork.
SERVER_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # Or a user's code.py would pass for Python's own.
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # The debugger would print a warning.
    "PYTHONWARNINGS": "ignore:resource_tracker",  # So would the process that frees what a killed worker held.
    "OPENBLAS_THREAD_TIMEOUT": "4",  # An idle thread leaves its core to another chapter.
}
IMPORTED = [
    "ipykernel.debugger",
    "ipykernel.kernelapp",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "matplotlib.pyplot",
    "nextplace.plot.charts",
    "nextplace.study.chapter",
    "pyarrow.dataset",
    "pyarrow.parquet",
    "scipy.stats",
    __name__,
]


def prepare() -> None:
    """Start on the imports, unless that is done. Call it while no other thread can read the environment."""
    if CAN_FORK:
        forkserver.set_forkserver_preload(IMPORTED)
        with patch.dict(os.environ, SERVER_ENVIRONMENT):
            forkserver.ensure_running()


def kernel_manager(
    folder: Path, environment: dict[str, str], log: Path, guard: Callable[[int], None]
) -> type[AsyncKernelManager]:
    """A manager that starts this environment's Python in `folder`, whichever kernels the user has installed.

    What the chapter says arrives through Jupyter. The process's own output goes to `log`.
    """
    processes: Any = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")

    class Provisioner(LocalProvisioner):
        process: Any = None

        async def launch_kernel(self, cmd: list[str], **_: Any) -> Any:
            self.process = processes.Process(target=_serve, args=(cmd, folder, dict(os.environ) | environment, log))
            self.process.start()
            guard(self.process.pid)
            return self.connection_info

        async def poll(self) -> int | None:
            return self.process.exitcode if self.process else 0

        async def wait(self) -> None:
            self.process = self.process and self.process.join()

        async def send_signal(self, signum: int) -> None:
            with suppress(ProcessLookupError):
                if self.process and self.process.is_alive():
                    os.kill(self.process.pid, signum)

    class Manager(AsyncKernelManager):
        kernel_spec = KernelSpec(argv=["-f", "{connection_file}"], language="python")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            self.provisioner = Provisioner(kernel_spec=self.kernel_spec, parent=self)
            await super().start_kernel(**options)

    return Manager


def _serve(arguments: list[str], folder: Path, environment: dict[str, str], log: Path) -> None:
    os.setsid()
    gc.freeze()  # Searching the imports for garbage takes a tenth of a chapter's time.
    with log.open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    multiprocessing.set_start_method(None, force=True)  # A chapter's own pools start as they do in Jupyter.

    from ipykernel.kernelapp import IPKernelApp
    from matplotlib import rcParams

    rcParams["backend"] = environment["MPLBACKEND"]
    IPKernelApp.launch_instance(arguments)
