import numpy as np
from numpy.typing import NDArray

class Aligner:
    def __init__(self, n_train: int, n_test: int, n_places: int, max_words: int) -> None: ...

def explain(
    train: NDArray[np.int32], test: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]: ...
