import pytest

from nextplace import city

GROUNDS = {"M.C.G.": "Birrarung Marr | FedPed_T, FedCycle_T [7, 122]", "Docklands": "Bourke St Bridge | BouBri_T [57]"}


@pytest.fixture(scope="module")
def melbourne(real_data):
    return city.read_counts(real_data / "melbourne/counts.csv", "Australia/Melbourne")


def test_melbournes_football_matches_are_found(real_data, melbourne):
    known = city.read_known_events(real_data / "melbourne/football_matches.csv", "Australia/Melbourne", GROUNDS)
    result = city.known_event_recall(melbourne, city.events(melbourne), known)
    assert result["known"] == 83
    assert result["recall"] >= 0.9
    assert result["flagged_share"] <= 0.03
    assert result["shuffled_recall"] < 0.25


def test_the_forecast_beats_last_week_in_melbourne(melbourne):
    gain = city.forecast_skill(melbourne, {ahead: city.forecast(melbourne, ahead) for ahead in ("1h", "24h")})["gain"]
    assert gain["1h"] >= 0.45
    assert gain["24h"] >= 0.22


def test_bogotas_files_give_every_level(real_data):
    folder = real_data / "bogota"
    counts = city.read_counts(folder / "counts.csv.gz", "America/Bogota")
    zones = {"districts": city.read_zones(folder / "districts.geojson")}
    scores = city.level_scores(city.spatial_levels(counts, city.read_sites(folder / "sites.csv"), zones))
    assert counts.shape == (243 * 96, 155)
    assert scores.loc[["sites", "pixels", "districts", "city"], "own"].is_monotonic_increasing
