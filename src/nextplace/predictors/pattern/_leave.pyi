import numpy as np
from numpy.typing import NDArray

class Leave:
    def __init__(self, most_places: int, prior: NDArray[np.float32]) -> None: ...
