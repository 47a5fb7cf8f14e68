import numpy as np
from numpy.typing import NDArray

def label_regions(
    offsets: NDArray[np.int64],
    rows: NDArray[np.int64],
    vectors: NDArray[np.float64],
    chord: float,
    place: NDArray[np.int32],
) -> None: ...
