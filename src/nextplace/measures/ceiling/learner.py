"""A check on the models: a learner that assumes little, and outdoes them only if they have overlooked something."""

import numpy as np

from nextplace.measures.ceiling._learner import learn
from nextplace.measures.ceiling.contexts import Peaks, lagged
from nextplace.measures.ceiling.rhythms import Times
from nextplace.measures.ceiling.successors import Indices, refine

MAX_VOTERS = 200  # Only the latest visits to a context vote.
COPY_REACH = 500  # Steps back, unless a period or lag is longer.
RECENT_DECAY, RECENT_STEPS = 0.8, 24
COPY_SHARE_RATE = 0.2


def run_learner(symbols: Indices, peaks: Peaks, times: Times | None = None) -> tuple[float, float]:
    """The log probability that the learner gives the sequence, and the accuracy that it expects in the second half."""
    steps, period = np.arange(len(symbols)), peaks.periods[0]
    last, second, third = (lagged(symbols, lag) for lag in (1, 2, 3))
    pair, phase = refine(last, second), steps % period
    dwell = steps - np.maximum.accumulate(steps * (np.diff(last, prepend=-1) != 0))
    contexts = [last, second, third, pair, refine(pair, third), phase, refine(phase, last), refine(dwell, last)]
    if times:  # With these the features number twenty, the most that `newton_step` takes.
        contexts += [times.part, times.hour, times.week_hour, refine(times.day_hour, last)]
    lags = np.arange(max(COPY_REACH, period, peaks.lag)) + 1
    fixed = [lags == 1, lags == 2, lags == peaks.lag, RECENT_DECAY**lags * (lags <= RECENT_STEPS)]
    # These follow whichever earlier stretch resembles the present one, at any lag or a whole number of periods back.
    following = [lags > 0, lags % period == 0]
    priors, share_rates = np.array(fixed + following), np.repeat([1, COPY_SHARE_RATE], [len(fixed), len(following)])
    rows = refine(np.arange(len(contexts)).repeat(len(symbols)), np.concatenate(contexts))
    rows, retiring = np.reshape([rows, _retiring(rows, len(symbols))], (2, len(contexts), -1))
    probs, max_probs = learn(symbols, rows, retiring, priors / priors.sum(axis=1, keepdims=True), share_rates)
    return np.log(probs).sum(), max_probs[len(max_probs) // 2 :].mean()


def _retiring(rows: Indices, length: int) -> Indices:
    """The position that had the same row `MAX_VOTERS` times before, or -1. Each context has `length` of them."""
    order, earlier = np.argsort(rows, kind="stable"), np.full(len(rows), -1)
    now, then = order[MAX_VOTERS:], order[:-MAX_VOTERS]
    earlier[now] = np.where(rows[now] == rows[then], then % length, -1)
    return earlier
