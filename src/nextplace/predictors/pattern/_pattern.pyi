from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Matcher:
    def __init__(
        self,
        longest: int,
        most_places: int,
        learning: bool,
        leave_prior: NDArray[np.float32],
        where_prior: NDArray[np.float32],
    ) -> None: ...
    def forecast(
        self,
        symbols: NDArray[np.int32],
        hours: NDArray[np.float64],
        offsets: NDArray[np.int64],
        n_train: NDArray[np.int64],
        binned: NDArray[np.uint8],
        target_offsets: NDArray[np.int64],
        guess: NDArray[np.int32],
        rank: NDArray[np.int32],
    ) -> None: ...
    def reasons(
        self, places: NDArray[np.int32], hours: NDArray[np.float64], n_train: int, binned: bool
    ) -> Iterator[tuple[Any, ...]]: ...
