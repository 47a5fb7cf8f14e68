import numpy as np
from numpy.typing import NDArray

class Where:
    def __init__(self, longest: int, most_places: int, prior: NDArray[np.float32]) -> None: ...
