"""From an entropy to a limit of predictability."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nextplace.core.errors import InputError
from nextplace.core.parallel import map_blocks
from nextplace.measures import _entropy


@overload
def fano(entropy_bits: float, n_places: float) -> float: ...
@overload
def fano(entropy_bits: ArrayLike, n_places: ArrayLike) -> NDArray[np.float64]: ...
def fano(entropy_bits: ArrayLike, n_places: ArrayLike) -> float | NDArray[np.float64]:
    """The highest accuracy Π that Fano's inequality allows: the root of S = H(Π) + (1 − Π) log2(N − 1) in [1/N, 1].

    Parameters
    ----------
    entropy_bits, n_places
        The entropy S and the number of places N: two numbers, or arrays that broadcast.

    Returns
    -------
    float or numpy.ndarray
        1 for N = 1 or S = 0, 1/N for S ≥ log2 N, and NaN where either argument is.

    References
    ----------
    Song et al. (2010).

    Examples
    --------
    >>> round(nxp.fano(0.8, 64), 3)
    0.928
    """
    try:
        bits, places = np.broadcast_arrays(np.asarray(entropy_bits, float), np.asarray(n_places, float))
    except (TypeError, ValueError) as error:
        raise InputError("The entropy and the number of places must be numbers, or arrays of one shape.") from error
    if (bits < 0).any():
        raise InputError("An entropy cannot be negative.")
    if (((places < 1) | np.isinf(places)) & ~np.isnan(bits)).any():
        raise InputError("The number of places must be finite, and 1 or more.")
    limits = fano_limits(bits.flatten(), places.flatten()).reshape(bits.shape)
    return limits if limits.ndim else float(limits)


def fano_limits(bits: NDArray[np.float64], n_places: NDArray[np.float64]) -> NDArray[np.float64]:
    """`fano` of two flat arrays that need no checks."""
    limits = np.empty(len(bits))

    def work(first: int, stop: int) -> None:
        _entropy.fano(bits[first:stop], n_places[first:stop], limits[first:stop])

    map_blocks(work, np.arange(len(bits) + 1), min_rows=5000)
    return limits
