import numpy as np
from numpy.typing import NDArray

def match_lengths(symbols: NDArray[np.int32]) -> NDArray[np.int32]: ...
