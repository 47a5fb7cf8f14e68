"""The sequences of a study: each kind of sequence at each spatial resolution."""

from collections.abc import Sequence

import pandas as pd

from nextplace.sequences.bins import bin_sequences
from nextplace.sequences.next_place import place_sequences
from nextplace.sequences.population import encode
from nextplace.sequences.split import MIN_LENGTH
from nextplace.stays.regions import stay_regions

NEXT_PLACE = "next place"
TIME_BINS = "time bins"
AS_GIVEN = "as given"


def configurations(
    whereabouts: pd.DataFrame, eps_m: Sequence[float] = (33, 204, 1688), bin_widths: Sequence[str] = ("30min", "1h")
) -> dict[str, pd.DataFrame]:
    """Sequences by the name of their configuration, such as "next place, 33 m" or "1 h, 204 m".

    Stays and records that already name a place have no resolution to choose, and symbols with no time stay as given.
    """
    if not {"time", "start"} & set(whereabouts.columns):
        return {AS_GIVEN: whereabouts[["user", "place"]]}
    if "place" in whereabouts.columns:
        placed = {"": whereabouts}
    else:
        placed = {f", {eps:g} m": stay_regions(whereabouts, eps_m=eps) for eps in eps_m}
    sequences = {NEXT_PLACE + resolution: place_sequences(frame) for resolution, frame in placed.items()}
    for width in bin_widths:
        hours = pd.Timedelta(width) / pd.Timedelta(hours=1)
        label = f"{hours:g} h" if hours.is_integer() else f"{hours * 60:g} min"
        sequences |= {label + resolution: bin_sequences(frame, width=width) for resolution, frame in placed.items()}
    return sequences


def kind_of_sequence(configuration: str) -> str:
    """Whether a configuration holds next places, time bins or symbols as given."""
    return next((kind for kind in (NEXT_PLACE, AS_GIVEN) if configuration.startswith(kind)), TIME_BINS)


def sizes(sequences: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each configuration: its people, their median length and places, and how many cannot be scored."""
    rows = {}
    for name, frame in sequences.items():
        people = encode(frame)
        long_enough = people.lengths >= MIN_LENGTH
        rows[name] = {
            "sequences": len(people),
            "median length": pd.Series(people.lengths).median(),
            "median places": pd.Series(people.n_places).median(),
            "share of gaps": frame["place"].isna().mean(),
            "too short": int((~long_enough).sum()),
            "one place": int((long_enough & (people.n_places == 1)).sum()),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("configuration")
