"""A log-linear model of the next symbol, learnt by the online Newton step.

Its features from lags follow the fixed-share algorithm of Herbster and Warmuth (1998), Tracking the best expert, in
which the expert for a lag names the symbol that many steps back.
"""

from libc.math cimport exp, log
from libc.string cimport memset

import numpy as np

from nextplace.core._newton cimport newton_step

cdef double CONTEXT_PRIOR = 4  # The votes that popularity casts beside those of a context.
cdef double COPY_ODDS = 2, WEIGHT_VARIANCE = 0.07


def learn(
    const Py_ssize_t[::1] symbols,
    const Py_ssize_t[:, ::1] contexts,
    const Py_ssize_t[:, ::1] retiring,
    const double[:, ::1] lag_priors,
    const double[::1] share_rates,
):
    """Forecast each symbol from those before it. Returns the probabilities of the true and the likeliest symbol.

    The features are a symbol's frequency, the time since its last visit, and the votes of earlier positions. Those with
    the same `contexts[c, t]` vote equally, at most 255 of them: `t` takes the place of `retiring[c, t]`, unless that is
    -1. Those at each lag vote by the lag's weight, of which the share `share_rates[c]` returns to `lag_priors[c]` at
    each step. No two rows of `contexts` have a number in common.
    """
    cdef Py_ssize_t n = symbols.shape[0], m = np.max(symbols) + 1, n_contexts = contexts.shape[0]
    cdef Py_ssize_t n_features = 2 + n_contexts + lag_priors.shape[0], t, c, x, slot
    result = np.empty((2, n))
    cdef double[:, ::1] forecasts = result, features = np.empty((n_features, m))
    cdef unsigned char[:, ::1] voters = np.zeros((np.max(contexts) + 1, m), np.uint8)
    cdef double[:, ::1] covariance = WEIGHT_VARIANCE * np.eye(n_features)
    cdef double[::1] weights = np.zeros(n_features), log_of = np.log(np.arange(n + 1).clip(1))
    cdef Py_ssize_t[::1] counts = np.ones(m, np.intp), visited = np.full(m, -1, np.intp)
    cdef double[::1] probs = np.empty(m), gradient = np.empty(n_features)
    owners, columns = np.nonzero(lag_priors)  # A lag with no prior never gets any weight.
    cdef Py_ssize_t[::1] lags = columns + 1, starts = np.searchsorted(owners, range(lag_priors.shape[0] + 1))
    cdef Py_ssize_t[::1] reached = np.array(starts)
    cdef double[::1] priors = np.asarray(lag_priors)[owners, columns], lag_weights = np.array(priors)
    cdef double[:, ::1] totals = np.full((lag_priors.shape[0], 2), 1e-100)  # Of the weights and priors within reach.
    cdef double total, highest, gain, kept, renewed, weight
    cdef double* votes
    weights[0] = 0.5
    with nogil:
        for t in range(n):
            for c in range(n_contexts):
                for x in range(m):
                    features[2 + c, x] = voters[contexts[c, t], x] / CONTEXT_PRIOR
                voters[contexts[c, t], symbols[t]] += 1
                if retiring[c, t] >= 0:
                    voters[contexts[c, t], symbols[retiring[c, t]]] -= 1
            gain = COPY_ODDS * (t + m) / counts[symbols[t]]
            for c in range(lag_priors.shape[0]):
                if reached[c] < starts[c + 1] and lags[reached[c]] == t:
                    totals[c, 0] += priors[reached[c]]
                    totals[c, 1] += priors[reached[c]]
                    reached[c] += 1
                kept, renewed = (1 - share_rates[c]) / totals[c, 0], share_rates[c] / totals[c, 1]
                votes, total = &features[2 + n_contexts + c, 0], 1e-100
                memset(votes, 0, m * sizeof(double))
                for slot in range(starts[c], reached[c]):  # Each lag votes, and only then is rewarded if it matches.
                    x, weight = symbols[t - lags[slot]], kept * lag_weights[slot] + renewed * priors[slot]
                    votes[x] += weight
                    lag_weights[slot] = weight = weight * (1 + gain * (x == symbols[t]))
                    total += weight
                totals[c, 0] = total
            total = highest = 0
            for x in range(m):
                features[0, x], features[1, x] = log_of[counts[x]], log_of[t - visited[x]]
                probs[x] = weights[0] * features[0, x] + weights[1] * features[1, x]
                for c in range(2, n_features):
                    if features[c, x] > 0:
                        features[c, x] = log(1 + features[c, x] * (t + m) / counts[x])
                        probs[x] += weights[c] * features[c, x]
                probs[x] = exp(min(max(probs[x], -300), 300))
                total, highest = total + probs[x], max(highest, probs[x])
            forecasts[0, t], forecasts[1, t] = probs[symbols[t]] / total, highest / total
            for c in range(n_features):
                gradient[c] = features[c, symbols[t]] - dot(&probs[0], &features[c, 0], m) / total
            newton_step(&weights[0], &covariance[0, 0], &gradient[0], n_features, 1, 1)
            counts[symbols[t]] += 1
            visited[symbols[t]] = t
    return result


cdef inline double dot(const double* a, const double* b, Py_ssize_t size) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(size):
        total += a[i] * b[i]
    return total
