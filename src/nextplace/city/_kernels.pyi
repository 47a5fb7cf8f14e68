import numpy as np
from numpy.typing import NDArray

def slot_means(
    values: NDArray[np.float64],
    week: NDArray[np.int64],
    slot: NDArray[np.int64],
    period: NDArray[np.int64],
    reach: int,
    trend: bool,
    held_out: bool,
    out: NDArray[np.float64],
) -> None: ...
def error_sums(counts: NDArray[np.float64], expected: NDArray[np.float64], out: NDArray[np.float64]) -> None: ...
def neighbour_quantiles(
    values: NDArray[np.float32], before: int, after: int, quantile: float, out: NDArray[np.float32]
) -> None: ...
def accumulate_evidence(
    z: NDArray[np.float32], sign: float, slack: float, patience: int, out: NDArray[np.float32]
) -> None: ...
