"""One per-person table over all the configurations of a study."""

from collections.abc import Callable, Collection, Mapping

import pandas as pd

from nextplace.core.groups import Groups, Table


def measure_all(measure: Callable[[pd.DataFrame], pd.DataFrame], **sources: Mapping[str, Table]) -> pd.DataFrame:
    """Apply a per-person measure to every configuration of a study, and join the results in one table.

    Parameters
    ----------
    measure
        A function from sequences to a table indexed by user, such as `similarity`.
    **sources
        Under each source's name, such as `mobility`, the sequences of each configuration by its label: a frame, or
        `Groups`, which are measured one by one.

    Returns
    -------
    pandas.DataFrame
        `source`, `configuration` and `user` (as text), and then the measure's columns.
    """
    tables = {
        (source, configuration): Groups.of(frame).map(measure).whole().rename(index=str)
        for source, frames in sources.items()
        for configuration, frame in frames.items()
    }
    return pd.concat(tables, names=["source", "configuration"]).reset_index().astype({"user": str})


def with_ids(table: Table, ids: Collection[str]) -> Groups:
    """The rows of the people whom a study's per-person tables name, as text."""

    def own(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[frame["user"].isin([user for user in frame["user"].unique() if str(user) in ids])]

    return Groups.of(table).map(own)
