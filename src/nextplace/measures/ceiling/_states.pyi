import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.intp]
_Floats = NDArray[np.float64]

class Machine:
    steps: _Floats
    def __init__(
        self,
        symbols: _Indices,
        rows: _Indices,
        cells: _Indices,
        scales: _Floats,
        edges: _Indices,
        edge_scales: _Floats,
        groups: _Indices,
        jumps: bool,
    ) -> None: ...
    def improve(self, counts: _Floats, prior: _Floats, rounds: int, tolerance: float) -> float: ...
    def complete(self, counts: _Floats, priors: _Floats) -> _Floats: ...
    def best_chances(self, masses: _Floats) -> _Floats: ...
