import numpy as np
from numpy.typing import NDArray

def support(
    symbols: NDArray[np.int32], offsets: NDArray[np.int64], n_train: NDArray[np.int64], weights: NDArray[np.int64]
) -> NDArray[np.float64]: ...
