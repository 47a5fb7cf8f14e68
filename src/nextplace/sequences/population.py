"""A population's sequences as flat arrays, the form that every kernel takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.errors import InputError

GAP = -1


@dataclass(frozen=True)
class Population:
    """Person `i` is `users[i]` and owns `symbols[offsets[i]:offsets[i + 1]]`.

    Each person's places are numbered from 0 in order of first appearance, so a training sequence uses only the lowest
    numbers. A gap is `GAP`. `rows` gives each symbol's position in the frame that it came from.
    """

    users: pd.Index
    offsets: NDArray[np.int64]
    symbols: NDArray[np.int32]
    n_places: NDArray[np.int32]
    rows: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.users)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def sequence(self, person: int) -> NDArray[np.int32]:
        return self.symbols[self.offsets[person] : self.offsets[person + 1]]


def encode(seqs: pd.DataFrame, keep_gaps: bool = False) -> Population:
    """Number the places of a frame with `user` and `place` columns. People keep their order of first appearance."""
    if missing := [name for name in ("user", "place") if name not in seqs.columns]:
        raise InputError(f"The sequences have no column {missing[0]!r}.")
    person, users = pd.factorize(seqs["user"])
    place = pd.factorize(seqs["place"])[0]
    rows = np.argsort(person, kind="stable")
    rows = rows if keep_gaps else rows[place[rows] >= 0]
    offsets = np.searchsorted(person[rows], np.arange(len(users) + 1))
    symbols = np.full(len(rows), GAP, np.int32)
    n_places = np.zeros(len(users), np.int32)
    for i in range(len(users)):
        own = place[rows[offsets[i] : offsets[i + 1]]]
        codes, distinct = pd.factorize(own[own >= 0])
        symbols[offsets[i] : offsets[i + 1]][own >= 0] = codes
        n_places[i] = len(distinct)
    return Population(pd.Index(users, name="user"), offsets, symbols, n_places, rows)
