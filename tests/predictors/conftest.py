import pytest


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Workers would each compile the network again, and could not report to a test's own variables."""
    monkeypatch.setenv("NEXTPLACE_THREADS", "1")
