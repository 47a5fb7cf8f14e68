import os
from pathlib import Path

import pytest

# Tests run side by side, so a library's idle threads must not spin. They read this as they are imported.
os.environ |= {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4"}


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that data/README.md describes."""
    if "NEXTPLACE_DATA" not in os.environ:
        pytest.skip("NEXTPLACE_DATA does not name a folder of real data")
    return Path(os.environ["NEXTPLACE_DATA"])


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes. Each serves a status page even with no dashboard: all on loopback."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        local_directory=tmp_path,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as started:
        yield started
