import numpy as np
from numpy.typing import NDArray

def find_stays(
    offsets: NDArray[np.int64],
    rows: NDArray[np.int64],
    time: NDArray[np.int64],
    lat: NDArray[np.float64],
    lon: NDArray[np.float64],
    chord: float,
    min_duration: int,
    max_gap: int,
    bounds: NDArray[np.int64],
    sums: NDArray[np.float64],
) -> tuple[int, int]: ...
