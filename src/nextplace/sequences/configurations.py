"""The sequences of a study: each kind of sequence at each spatial resolution."""

from collections.abc import Collection, Mapping, Sequence
from math import nan

import pandas as pd

from nextplace.core.configuration import AS_GIVEN, Configuration
from nextplace.core.groups import Groups, Table
from nextplace.core.population import encode
from nextplace.sequences.bins import bin_sequences
from nextplace.sequences.next_place import place_sequences
from nextplace.sequences.split import MIN_LENGTH
from nextplace.stays.regions import stay_regions


def configurations(
    whereabouts: pd.DataFrame,
    eps_m: Sequence[float] = (33, 204, 1688),
    bin_widths: Sequence[str] = ("30min", "1h"),
    binned_users: Collection | None = None,
    repair: bool = True,
    days: Collection | None = None,
) -> dict[str, pd.DataFrame]:
    """Each kind of sequence at each spatial resolution, as Smolak et al. make them.

    Parameters
    ----------
    whereabouts
        Stays, visits or records. Places that the data name have no resolution to choose, and symbols with no time
        stay as given.
    eps_m
        The distances for `stay_regions`.
    bin_widths, repair
        For `bin_sequences` and `place_sequences`.
    binned_users
        If given, time bins are made for these people alone, and not at all if there are none.
    days
        For `bin_sequences`. With people in groups, pass the `active_days` of all who get time bins. A group with
        none of them then has empty frames.

    Returns
    -------
    dict
        A frame of sequences for each configuration's name.

    Examples
    --------
    >>> stays = nxp.simulate_people(2, 7).stays.drop(columns="place")
    >>> list(nxp.configurations(stays, eps_m=[33], bin_widths=["1h"]))
    ['next place, 33 m', '1 h, 33 m']
    """
    if not {"time", "start"} & set(whereabouts.columns):
        return {AS_GIVEN: whereabouts[["user", "place"]]}
    is_named = "place" in whereabouts.columns and Configuration.of(whereabouts).resolution_m is None
    placed = [whereabouts] if is_named else [stay_regions(whereabouts, eps) for eps in eps_m]
    made = [place_sequences(frame, repair) for frame in placed]
    if binned_users is not None:
        placed = [frame[frame["user"].isin(binned_users)] for frame in placed]
        placed = [frame for frame in placed if len(frame if days is None else days)]
    made += [bin_sequences(frame, width, days, repair=repair) for width in bin_widths for frame in placed]
    return {Configuration.of(seqs).label: seqs for seqs in made}


def sequence_sizes(sequences: Mapping[str, Table]) -> pd.DataFrame:
    """How many sequences each configuration has, and how large they are.

    Parameters
    ----------
    sequences
        A frame or `Groups` for each configuration, as from `configurations`.

    Returns
    -------
    DataFrame
        A row for each: its people, their median length and places, and how many cannot be scored.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": list("ABAC")})
    >>> nxp.sequence_sizes({"mine": seqs})["median places"].tolist()
    [3.0]
    """
    rows = {}
    for name, table in sequences.items():
        people = Groups.of(table).map(_sizes).whole()
        long_enough = people["length"] >= MIN_LENGTH
        rows[name] = {
            "sequences": len(people),
            "median length": people["length"].median(),
            "median places": people["places"].median(),
            "share of gaps": people["gaps"].sum() / (people["gaps"] + people["length"]).sum() if len(people) else nan,
            "too short": int((~long_enough).sum()),
            "one place": int((long_enough & (people["places"] == 1)).sum()),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("configuration")


def _sizes(seqs: pd.DataFrame) -> pd.DataFrame:
    people = encode(seqs)
    return pd.DataFrame({"length": people.lengths, "places": people.n_places, "gaps": people.n_gaps})
