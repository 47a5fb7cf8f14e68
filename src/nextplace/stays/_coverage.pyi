import numpy as np
from numpy.typing import NDArray

def count_observed(
    offsets: NDArray[np.int64],
    rows: NDArray[np.int64],
    start: NDArray[np.int64],
    end: NDArray[np.int64],
    bin_starts: NDArray[np.int64],
    bin_ends: NDArray[np.int64],
    first_bin: NDArray[np.int64],
    n_observed: NDArray[np.int64],
) -> None: ...
