import numpy as np
from numpy.typing import NDArray

_Indices = NDArray[np.intp]
_Floats = NDArray[np.float64]

def learn(
    symbols: _Indices, contexts: _Indices, retiring: _Indices, lag_priors: _Floats, share_rates: _Floats
) -> _Floats: ...
