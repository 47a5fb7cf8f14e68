"""The GRU as a Keras model on jax, with a training step that is compiled once and then serves every person.

Importing this module imports Keras, which takes seconds.
"""

import os
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.predictors.budget import BATCH, DROPOUT
from nextplace.sequences.split import WINDOW

os.environ["KERAS_BACKEND"] = "jax"
# People are spread over the cores already, and one thread adds up numbers in the same order on every run.
os.environ.setdefault("PJRT_NPROC", "1")

import jax
import keras

SMALLEST_VOCABULARY = 64
CACHED_NETWORKS = 4
STEPS_PER_CALL = 64  # A call into jax costs half as much as a small network's step.


class State(NamedTuple):
    """Everything that training changes."""

    weights: list[Any]
    dropout_seeds: list[Any]
    optimizer: list[Any]


def build_model(vocabulary: int, embedding: int, units: int) -> keras.Model:
    """The paper's network: embedding, GRU, dropout, and a dense layer of logits for the softmax."""
    glorot = keras.initializers.GlorotUniform
    return keras.Sequential(
        [
            keras.Input((WINDOW,), dtype="int32"),
            keras.layers.Embedding(vocabulary, embedding, keras.initializers.RandomUniform(seed=1)),
            keras.layers.GRU(
                units, kernel_initializer=glorot(seed=2), recurrent_initializer=keras.initializers.Orthogonal(seed=3)
            ),
            keras.layers.Dropout(DROPOUT, seed=4),
            keras.layers.Dense(vocabulary, kernel_initializer=glorot(seed=5)),
        ]
    )


class Network:
    """One size of network. Batches are padded and spare places masked, so that every call has the same shapes."""

    def __init__(self, vocabulary: int, embedding: int, units: int, learning_rate: float) -> None:
        if keras.backend.backend() != "jax":
            raise InputError("The GRU needs Keras on jax: set KERAS_BACKEND=jax before importing Keras.")
        self._vocabulary = vocabulary
        self._model = build_model(vocabulary, embedding, units)
        self._optimizer = keras.optimizers.Adam(learning_rate)
        self._optimizer.build(self._model.trainable_variables)
        self._train = jax.jit(self._steps)
        self._predict = jax.jit(partial(self._log_probabilities, training=False))

    def start(self, rng: np.random.Generator) -> State:
        """An untrained state. Everyone starts from the same weights, and has their own dropout."""
        seeds = [rng.integers(2**31, size=v.shape).astype(v.dtype) for v in self._model.non_trainable_variables]
        weights = [variable.value for variable in self._model.trainable_variables]
        return State(weights, jax.device_put(seeds), [variable.value for variable in self._optimizer.variables])

    def train_epoch(self, state: State, windows: NDArray[np.int32], targets: NDArray[np.int32], n_places: int) -> State:
        """One pass over the examples, in the order given."""
        examples = _batches(np.column_stack([windows, targets, np.ones_like(targets)]))
        for first in range(0, len(examples), STEPS_PER_CALL):
            batches = np.resize(examples[first : first + STEPS_PER_CALL], (STEPS_PER_CALL, *examples.shape[1:]))
            state = self._train(state, batches, min(len(examples) - first, STEPS_PER_CALL), n_places)
        return state

    def log_probabilities(self, state: State, windows: NDArray[np.int32], n_places: int) -> NDArray[np.float32]:
        """A row for each window and a column for each training place. All other places share one spare embedding."""
        batches = _batches(np.minimum(windows, n_places))
        results = [self._predict(state.weights, state.dropout_seeds, batch, np.int32(n_places)) for batch in batches]
        return np.concatenate([np.asarray(logs)[:, :n_places] for logs, _ in results])[: len(windows)]

    def _log_probabilities(self, weights: Any, seeds: Any, windows: Any, n_places: Any, training: bool) -> Any:
        logits, seeds = self._model.stateless_call(weights, seeds, windows, training=training)
        is_place = jax.numpy.arange(self._vocabulary) < n_places
        return jax.nn.log_softmax(jax.numpy.where(is_place, logits, -1e9)), seeds

    def _steps(self, state: State, batches: Any, n_steps: Any, n_places: Any) -> State:
        return jax.lax.fori_loop(0, n_steps, lambda step, state: self._descend(state, batches[step], n_places), state)

    def _descend(self, state: State, batch: Any, n_places: Any) -> State:
        windows, targets, is_real = batch[:, :WINDOW], batch[:, WINDOW], batch[:, WINDOW + 1]

        def loss(weights: Any) -> Any:
            logs, seeds = self._log_probabilities(weights, state.dropout_seeds, windows, n_places, training=True)
            of_truth = (logs * jax.nn.one_hot(targets, self._vocabulary)).sum(axis=1)
            return -(of_truth * is_real).sum() / is_real.sum(), seeds

        gradients, seeds = jax.grad(loss, has_aux=True)(state.weights)
        weights, optimizer = self._optimizer.stateless_apply(state.optimizer, gradients, state.weights)
        return State(weights, seeds, optimizer)


def _batches(rows: NDArray[np.int32]) -> NDArray[np.int32]:
    return np.pad(rows, ((0, -len(rows) % BATCH), (0, 0))).reshape(-1, BATCH, rows.shape[1])


_network = lru_cache(CACHED_NETWORKS)(Network)


def network_for(n_places: int, embedding: int, units: int, learning_rate: float) -> Network:
    """A compiled network with room for `n_places` and one spare. Few vocabulary sizes mean few compilations."""
    vocabulary = SMALLEST_VOCABULARY
    while vocabulary <= n_places:
        vocabulary *= 4
    return _network(vocabulary, embedding, units, learning_rate)
