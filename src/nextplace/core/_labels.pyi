import numpy as np
from numpy.typing import NDArray

def renumber(
    codes: NDArray[np.signedinteger],
    n_codes: int,
    bounds: NDArray[np.int64],
    symbols: NDArray[np.int32],
    n_places: NDArray[np.int32],
    n_gaps: NDArray[np.int64],
) -> NDArray[np.int32]: ...
def close_gaps(symbols: NDArray[np.int32]) -> NDArray[np.int32]: ...
def count_rows(codes: NDArray[np.int32], lengths: NDArray[np.int64], counts: NDArray[np.int64]) -> None: ...
def group_rows(
    out: NDArray[np.signedinteger],
    codes: NDArray[np.int32],
    lengths: NDArray[np.int64],
    cursors: NDArray[np.int64],
    values: NDArray[np.signedinteger] | None,
) -> None: ...
def step_range(
    keys: NDArray[np.number],
    codes: NDArray[np.int32],
    lengths: NDArray[np.int64],
    last_rows: NDArray[np.int64],
) -> tuple[float, ...] | None: ...
def number_runs(labels: NDArray[np.signedinteger]) -> NDArray[np.int64]: ...
def text_runs(text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> NDArray[np.int64]: ...
