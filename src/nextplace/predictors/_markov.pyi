import numpy as np
from numpy.typing import NDArray

def forecast(
    symbols: NDArray[np.int32],
    offsets: NDArray[np.int64],
    n_train: NDArray[np.int64],
    target_offsets: NDArray[np.int64],
    order: int,
    seed: int,
    guess: NDArray[np.int32],
    rank: NDArray[np.int32],
    drawn: NDArray[np.int32],
) -> None: ...
