"""The CPU's loops for the GRU, with torch's equations and order of gates: reset, update, new."""

import numpy as np
from numba import njit, prange

from seqcnn.model.arrays import Floats, Integers

_ONE, _TWO = np.float32(1), np.float32(2)


@njit(inline="always")
def _sigmoid(value: np.float32) -> np.float32:
    return _ONE / (_ONE + np.exp(-value))


@njit(inline="always")
def _add_product(total: Floats, vector: Floats, matrix: Floats) -> None:
    """total += vector @ matrix"""
    for row in range(len(vector)):
        factor = vector[row]
        for column in range(len(total)):
            total[column] += factor * matrix[row, column]


@njit(parallel=True, cache=True, fastmath={"contract"})
def run_gru(
    inputs: Floats, weights: Floats, bias: Floats, offsets: Integers
) -> tuple[Floats, Floats, Floats]:
    """The states, and what the backward pass needs: the states before them, and the gates.

    `inputs` is [sentences, directions, 3 * size], and `weights` [directions, size, 3 * size].
    """
    sentences, (directions, size, _) = len(inputs), weights.shape
    states = np.empty((sentences, directions, size), np.float32)
    previous = np.empty_like(states)
    gates = np.empty((sentences, directions, size, 4), np.float32)
    for document in prange(len(offsets) - 1):
        first, end = offsets[document], offsets[document + 1]
        for direction in range(directions):
            state = np.zeros(size, np.float32)
            for step in range(end - first):
                at = (end - 1 - step if direction else first + step), direction
                given, recurrent = inputs[at], bias[direction].copy()
                _add_product(recurrent, state, weights[direction])
                for i in range(size):
                    reset = _sigmoid(given[i] + recurrent[i])
                    update = _sigmoid(given[size + i] + recurrent[size + i])
                    carried = recurrent[2 * size + i]
                    new = _TWO * _sigmoid(_TWO * (given[2 * size + i] + reset * carried)) - _ONE
                    gates[at][i] = reset, update, new, carried
                    previous[at][i] = state[i]
                    states[at][i] = state[i] = new + update * (state[i] - new)
    return states, previous, gates


@njit(parallel=True, cache=True, fastmath={"contract"})
def unwind_gru(
    gradient: Floats, weights: Floats, previous: Floats, gates: Floats, offsets: Integers
) -> tuple[Floats, Floats]:
    """The gradients of the gates' input terms and recurrent terms, from that of the states.

    `weights` is [directions, 3 * size, size].
    """
    sentences, directions, size = gradient.shape
    to_inputs = np.empty((sentences, directions, 3 * size), np.float32)
    to_recurrent = np.empty_like(to_inputs)
    for document in prange(len(offsets) - 1):
        first, end = offsets[document], offsets[document + 1]
        for direction in range(directions):
            flow = np.zeros(size, np.float32)
            for step in range(end - first):
                at = (first + step if direction else end - 1 - step), direction
                given, recurrent = to_inputs[at], to_recurrent[at]
                for i in range(size):
                    reset, update, new, carried = gates[at][i]
                    total = flow[i] + gradient[at][i]
                    to_new = total * (_ONE - update) * (_ONE - new * new)
                    to_update = total * (previous[at][i] - new) * update * (_ONE - update)
                    given[i] = recurrent[i] = to_new * carried * reset * (_ONE - reset)
                    given[size + i] = recurrent[size + i] = to_update
                    given[2 * size + i], recurrent[2 * size + i] = to_new, to_new * reset
                    flow[i] = total * update
                _add_product(flow, recurrent, weights[direction])
    return to_inputs, to_recurrent
