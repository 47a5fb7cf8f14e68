"""The pattern predictor's kinds of evidence, and the weights from which every person starts.

The weights come from `fitting.fit_prior`, on StudentLife's even-numbered people, simulated people and
synthetic sequences. A test repeats that fit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A restless sequence has no bins, and repeats a place now and then but seldom stays. Every step counts as a move.
SEQUENCE_KINDS = ("time bins", "timed arrivals", "no times", "restless")

# For each kind of sequence, the mean weight and its standard deviation between people. The kernel knows this order.
LEAVE = {
    "constant": [(-0.45, 0.14), (0.33, 0.26), (-0.27, 0.14), (0, 0)],
    "habit of leaving": [(0.74, 0.18), (0.78, 0.19), (0.82, 0.08), (0, 0)],
    "this place": [(0.57, 0.15), (0.92, 0.34), (0.73, 0.52), (0, 0)],
    "this place, this hour": [(0.62, 0.18), (0.17, 0.27), (0, 0), (0, 0)],
    "this place, this hour of the week": [(0.40, 0.16), (0.54, 0.31), (0, 0), (0, 0)],
    "length of stay": [(0.28, 0.24), (0.41, 0.25), (0.43, 0.38), (0, 0)],
    "length of stay here": [(0.29, 0.20), (0.04, 0.28), (0.42, 0.33), (0, 0)],
    "after a gap": [(0.92, 0.32), (0.55, 0.24), (0, 0), (0, 0)],
    "here at this time lately": [(-0.30, 0.12), (0, 0), (0, 0), (0, 0)],
    "a week ago": [(0.87, 0.44), (0, 0), (0, 0), (0, 0)],
}
WHERE = {
    "last place": [(0.09, 0.13), (0.41, 0.16), (0.25, 0.17), (0.25, 0.23)],
    "last two places": [(0.00, 0.10), (0.01, 0.16), (0.17, 0.18), (0.27, 0.34)],
    "last three places": [(-0.03, 0.09), (-0.03, 0.14), (0.04, 0.23), (0.33, 0.38)],
    "equally spaced": [(1.05, 0.29), (0.18, 0.38), (1.58, 2.36), (1.53, 2.02)],
    "hour of the day": [(0.70, 0.11), (0.11, 0.07), (0, 0), (0.21, 0.18)],
    "hour of the week": [(0.71, 0.39), (0.26, 0.22), (0, 0), (0.35, 0.31)],
    "the next few hours": [(-0.16, 0.11), (0.33, 0.09), (0, 0), (-0.10, 0.26)],
    "last place and hour": [(0.91, 0.32), (0.36, 0.28), (0, 0), (0.54, 0.28)],
    "last place and hour of the week": [(0.36, 0.44), (0.34, 0.27), (0, 0), (0.10, 0.32)],
    "same moment of other weeks": [(-0.13, 0.14), (0.37, 0.36), (0, 0), (0.51, 0.26)],
    "any move": [(0.09, 0.12), (0.11, 0.13), (0.48, 0.49), (0.02, 0.23)],
    "long stays": [(0.27, 0.19), (0.20, 0.17), (0, 0), (-0.16, 0.31)],
    "visited lately": [(0.51, 0.29), (0.44, 0.30), (0.62, 0.61), (0.19, 0.30)],
    "seen recently": [(0.18, 0.12), (0.14, 0.16), (0.12, 0.26), (0.02, 0.11)],
    "going back": [(0.66, 0.30), (0.77, 0.35), (0.54, 0.56), (1.06, 0.44)],
    "staying put": [(0, 0), (0, 0), (0, 0), (0.11, 0.74)],
    "new place": [(1.67, 0.37), (0.92, 0.55), (0.80, 2.77), (-3.36, 0.57)],
    "habit of exploring": [(0.72, 0.20), (0.87, 0.24), (0.93, 0.80), (1.18, 1.41)],
}
LEAVE_KINDS, WHERE_KINDS = tuple(LEAVE), tuple(WHERE)


class Prior(NamedTuple):
    """Each array is indexed by kind of sequence, then mean or standard deviation, then kind of evidence."""

    leave: NDArray[np.float32]
    where: NDArray[np.float32]


PRIOR = Prior(*(np.array(list(table.values()), np.float32).transpose(1, 2, 0).copy() for table in (LEAVE, WHERE)))
