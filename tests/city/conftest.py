import pytest

from nextplace.simulation.counts import simulate_counts


@pytest.fixture(scope="session")
def calm_city():
    """Twelve sites for ten weeks, with no events. Copy its counts before changing them."""
    return simulate_counts(12, 10, events_per_site_week=0, seed=2)
