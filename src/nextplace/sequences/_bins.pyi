import numpy as np
from numpy.typing import NDArray

def fill_bins(
    offsets: NDArray[np.int64],
    rows: NDArray[np.int64],
    start: NDArray[np.int64],
    end: NDArray[np.int64],
    place: NDArray[np.int32],
    n_places: int,
    bin_starts: NDArray[np.int64],
    bin_ends: NDArray[np.int64],
    first_bin: NDArray[np.int64],
    bin_offsets: NDArray[np.int64],
    winners: NDArray[np.int64],
) -> None: ...
