import numpy as np
from numpy.typing import NDArray

def evidence(
    keys: NDArray[np.int64],
    periods: NDArray[np.int64],
    places: NDArray[np.int32],
    marginal: NDArray[np.float64],
    weight: float,
) -> NDArray[np.float64]: ...
def daily_events(symbols: NDArray[np.int32], home: int) -> NDArray[np.int64]: ...
def likeliest_hours(
    events: NDArray[np.int64],
    clock: NDArray[np.int64],
    scores: NDArray[np.float32],
    slip_cost: float,
    hours: NDArray[np.int64],
) -> tuple[float, NDArray[np.float64]]: ...
