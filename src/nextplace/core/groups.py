"""A table that may be too large for memory, worked on a group of people at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from typing import Any, TypeAlias

import pandas as pd

MAX_SAMPLE_ROWS = 5_000_000


class Groups:
    """A table as frames that each hold whole people, of which one is in memory at a time. Get it from `Study.groups`.

    Loop over it for the frames, as often as you like: there is always at least one. Nothing is read or computed until
    then. A small table is a single group, which is computed only once.

    Parameters
    ----------
    frames
        A function that gives the frames afresh at each call.

    Examples
    --------
    >>> traces = nxp.Groups.of(nxp.simulate_people(3, days=7).traces)
    >>> stays = traces.only(["sim0001"]).map(nxp.stay_points, radius_m=200).whole()
    >>> stays["user"].unique().tolist()
    ['sim0001']
    """

    def __init__(self, frames: Callable[[], Iterable[Any]]) -> None:
        self._frames = frames
        self._single: list[Any] = []

    @classmethod
    def of(cls, table: "Table") -> "Groups":
        """A frame as a single group. Groups stay as they are."""
        return table if isinstance(table, Groups) else cls(lambda: [table])

    def __iter__(self) -> Iterator[Any]:
        n_groups = 0
        for frame in self._single or self._frames():
            n_groups += 1
            yield copy(frame)  # Shallow, so that a column added to it does not stay.
        if n_groups == 1:
            self._single = [frame]

    @property
    def attrs(self) -> dict[Any, Any]:
        """What the first frame says of itself, such as its configuration."""
        return next(iter(self)).attrs

    def map(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> "Groups":
        """The result of `function(frame, *arguments, **options)` for each group. It must take each person alone."""
        return Groups(lambda: (function(frame, *arguments, **options) for frame in self))

    def only(self, users: Collection) -> "Groups":
        """The rows of these people."""

        def frames() -> Iterator[pd.DataFrame]:
            is_any = False
            for frame in self:
                if len(own := frame[frame["user"].isin(users)]):
                    is_any = True
                    yield own
            if not is_any:
                yield own

        return Groups(frames)

    def whole(self) -> pd.DataFrame:
        """All the groups in one frame, which must fit in memory."""
        return joined(list(self))

    def first(self, n_people: int) -> pd.DataFrame:
        """The rows of the first `n_people` people in one frame. Later groups are not read."""
        frames = []
        for frame in self:
            users = frame["user"].unique()[:n_people]
            frames.append(frame[frame["user"].isin(users)])
            if not (n_people := n_people - len(users)):
                break
        return joined(frames)

    def sample(self, n_people: int | None = None, seed: int = 0) -> pd.DataFrame:
        """The rows of at most `n_people` random people in one frame: as many as fit in five million, or else one."""
        sizes = pd.concat(frame.groupby("user", sort=False, observed=True).size() for frame in self)
        # Any two people stand in the same order, whoever else is there.
        lots = pd.util.hash_array(sizes.index.astype(str).to_numpy(object), hash_key=f"{seed % 10**16:016d}")
        drawn = sizes.iloc[lots.argsort()[:n_people]]
        drawn = drawn.iloc[: max((drawn.cumsum() <= MAX_SAMPLE_ROWS).sum(), 1)]
        return (self if len(drawn) == len(sizes) else self.only(drawn.index)).whole()


Table: TypeAlias = pd.DataFrame | Groups


def joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Groups in one frame, in which rows with no named index are numbered afresh, and the counts of strays add up."""
    if len(frames) == 1:
        return frames[0]
    whole = pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=not any(frames[0].index.names))
    whole.attrs = frames[0].attrs
    if "strays" in whole.attrs:
        whole.attrs["strays"] = sum(frame.attrs["strays"] for frame in frames)
    return whole
