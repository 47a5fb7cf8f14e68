import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that data/README.md describes."""
    if "NEXTPLACE_DATA" not in os.environ:
        pytest.skip("NEXTPLACE_DATA does not name a folder of real data")
    return Path(os.environ["NEXTPLACE_DATA"])
