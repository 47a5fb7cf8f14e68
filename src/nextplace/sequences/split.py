"""The one split into training and test symbols that every predictor and metric shares."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

WINDOW = 10
MIN_LENGTH = 30
TOO_SHORT = f"fewer than {MIN_LENGTH} symbols are known"


def train_length(length: ArrayLike) -> NDArray[np.int64]:
    """How many symbols of a gap-free sequence train: those up to the target of the last of the first 80% of windows.

    The rest are the test targets. A sequence under `MIN_LENGTH` symbols is all training, and so has no score.

    Parameters
    ----------
    length
        The number of symbols in one sequence, or in each of several.

    Returns
    -------
    ndarray
        The number of training symbols, in the same shape.

    Examples
    --------
    >>> nxp.train_length([29, 30, 110]).tolist()
    [29, 26, 90]
    """
    length = np.asarray(length, dtype=np.int64)
    return np.where(length >= MIN_LENGTH, WINDOW + (length - WINDOW) * 4 // 5, length)
