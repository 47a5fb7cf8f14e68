import numpy as np
from numpy.typing import NDArray

def matched_symbols(
    symbols: NDArray[np.int32],
    offsets: NDArray[np.int64],
    n_train: NDArray[np.int64],
    n_places: NDArray[np.int32],
    wanted: NDArray[np.uint8],
    max_words: int,
    out: NDArray[np.int64],
) -> None: ...
def self_transitions(symbols: NDArray[np.int32], offsets: NDArray[np.int64]) -> NDArray[np.int64]: ...
