"""The CPU's loops for the GRU, with torch's equations and order of gates: reset, update, new."""

import numpy as np
from numba import njit, prange

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import kernel

_ONE, _HALF = np.float32(1), np.float32(0.5)
_parallel = kernel(parallel=True, fastmath={"contract"}, error_model="numpy")


@njit(inline="always")
def _tanh(value: np.float32) -> np.float32:
    """To 3e-7, in arithmetic that vectorizes: Lambert's fraction at a quarter, doubled twice."""
    f = np.float32
    x = min(max(value, f(-9)), f(9)) * f(0.25)
    s = x * x
    above = x * (_ONE + s * (f(17325 / 135135) + s * (f(378 / 135135) + s * f(1 / 135135))))
    below = _ONE + s * (f(62370 / 135135) + s * (f(3150 / 135135) + s * f(28 / 135135)))
    above, below = f(2) * above * below, above * above + below * below
    return f(2) * above * below / (above * above + below * below)


@njit(inline="always")
def _sigmoid(value: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * value)


@njit(inline="always")
def _add_product(total: Floats, vector: Floats, matrix: Floats) -> None:
    """total += vector @ matrix, four rows to a pass."""
    whole = len(vector) // 4 * 4
    for row in range(0, whole, 4):
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        one, two, three, four = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        for i in range(len(total)):
            total[i] += a * one[i] + b * two[i] + (c * three[i] + d * four[i])
    for row in range(whole, len(vector)):
        for i in range(len(total)):
            total[i] += vector[row] * matrix[row, i]


@_parallel
def run_gru(
    inputs: Floats, weights: Floats, bias: Floats, offsets: Integers, start: Floats
) -> tuple[Floats, Floats, Floats]:
    """The states, and what the backward pass needs: the states before them, and the gates.

    `inputs` is [steps, directions, 3 * size], and `weights` [directions, size, 3 * size]. The gates
    are the reset and update gates, the new gate's recurrent term, and the new gate. Every
    document starts from the [directions, size] state `start`.
    """
    steps, (directions, size, _) = len(inputs), weights.shape
    states = np.empty((steps, directions, size), np.float32)
    previous = np.empty_like(states)
    gates = np.empty((steps, directions, 4 * size), np.float32)
    for document in prange(len(offsets) - 1):
        first, end = offsets[document], offsets[document + 1]
        for direction in range(directions):
            state = start[direction].copy()
            for step in range(end - first):
                at = (end - 1 - step if direction else first + step), direction
                given, own, before, after = inputs[at], gates[at], previous[at], states[at]
                for i in range(3 * size):
                    own[i] = bias[direction, i]
                _add_product(own[: 3 * size], state, weights[direction])
                for i in range(2 * size):
                    own[i] = _sigmoid(given[i] + own[i])
                update, carried, new = own[size:], own[2 * size :], own[3 * size :]
                to_new = given[2 * size :]
                for i in range(size):
                    new[i] = _tanh(to_new[i] + own[i] * carried[i])
                for i in range(size):
                    before[i] = state[i]
                    after[i] = state[i] = new[i] + update[i] * (state[i] - new[i])
    return states, previous, gates


@_parallel
def unwind_gru(
    gradient: Floats, weights: Floats, previous: Floats, gates: Floats, offsets: Integers
) -> tuple[Floats, Floats]:
    """The gradients of the gates' input terms and recurrent terms, from that of the states.

    `weights` is [directions, 3 * size, size].
    """
    steps, directions, size = gradient.shape
    to_inputs = np.empty((steps, directions, 3 * size), np.float32)
    to_recurrent = np.empty_like(to_inputs)
    for document in prange(len(offsets) - 1):
        first, end = offsets[document], offsets[document + 1]
        for direction in range(directions):
            flow = np.zeros(size, np.float32)
            for step in range(end - first):
                at = (first + step if direction else end - 1 - step), direction
                own, before, above = gates[at], previous[at], gradient[at]
                reset, update, carried, new = own, own[size:], own[2 * size :], own[3 * size :]
                given, recurrent = to_inputs[at], to_recurrent[at]
                to_update, to_new = given[size:], given[2 * size :]
                to_carried = recurrent[2 * size :]
                for i in range(size):  # In short loops, which the compiler vectorizes.
                    flow[i] += above[i]
                    to_new[i] = flow[i] * (_ONE - update[i]) * (_ONE - new[i] * new[i])
                for i in range(size):
                    to_update[i] = flow[i] * (before[i] - new[i]) * update[i] * (_ONE - update[i])
                    flow[i] *= update[i]
                for i in range(size):
                    to_carried[i] = to_new[i] * reset[i]
                    given[i] = to_carried[i] * carried[i] * (_ONE - reset[i])
                for i in range(2 * size):
                    recurrent[i] = given[i]
                _add_product(flow, recurrent, weights[direction])
    return to_inputs, to_recurrent
