import numpy as np
from numpy.typing import NDArray

def support(symbols: NDArray[np.int32], n_train: int, weights: NDArray[np.float32]) -> NDArray[np.float64]: ...
