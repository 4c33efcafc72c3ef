"""The CPU's loop for updating word vectors, in one pass where torch takes eight."""

import numpy as np
from numba import prange

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import kernel


@kernel(parallel=True, fastmath={"reassoc", "contract"})
def update_rows(
    table: Floats,
    mean_squares: Floats,
    rows: Integers,
    gradient: Floats,
    own: Integers,
    first_column: int,
    rule: tuple[float, float, float, float],
) -> None:
    """Row `own[i]` of `gradient`, from `first_column` on, is for row `rows[i]` of `table`."""
    (rate, decay, epsilon, norm), dim = rule, table.shape[1]
    for i in prange(len(rows)):
        vector, slope = table[rows[i]], gradient[own[i], first_column : first_column + dim]
        squares = np.float32(0)
        for k in range(dim):
            squares += slope[k] * slope[k]
        mean_squares[rows[i]] = decay * mean_squares[rows[i]] + (1 - decay) * squares / dim
        step, length = np.float32(rate / (np.sqrt(mean_squares[rows[i]]) + epsilon)), np.float32(0)
        for k in range(dim):
            vector[k] -= step * slope[k]
            length += vector[k] * vector[k]
        if norm:
            scale = np.float32(norm / max(np.sqrt(length), 1e-12))
            for k in range(dim):
                vector[k] *= scale
