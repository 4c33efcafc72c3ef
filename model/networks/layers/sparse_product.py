"""A sparse matrix times a dense one, on the CPU. No result depends on the number of threads."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import prange, types
from numba.core import cgutils
from numba.extending import intrinsic

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.compiling import aligned, kernel

_WIDTH = 64
"""The dense columns of a block. Their sums fit the vector registers, and the block the L2 cache."""
_PARTS = 4
"""The most threads that share a block."""
_ONE_FLOAT, _FLOATS = (ir.VectorType(ir.FloatType(), count) for count in (1, _WIDTH))
_PAIRS = ir.VectorType(cgutils.int32_t, _WIDTH // 2)


@kernel(parallel=True)
def sparse_product(offsets: Integers, columns: Integers, values: Floats, dense: Any) -> Floats:
    """The first three are compressed rows. `dense` is float32, or the bits of bfloat16."""
    rows, dim = len(offsets) - 1, dense.shape[1]
    count = -(-dim // _WIDTH)
    blocks = aligned((count, len(dense), _WIDTH), dense.dtype)
    for row in prange(len(dense)):
        blocks[-1, row] = 0
        for start in range(0, dim, _WIDTH):
            copy = blocks[start // _WIDTH, row]
            for i, value in enumerate(dense[row, start : start + _WIDTH]):
                copy[i] = value

    product = np.empty((rows, dim), np.float32)
    for job in prange(count * _PARTS):
        block, part = divmod(np.int64(job), _PARTS)
        sums = np.empty(_WIDTH, np.float32)
        for row in range(part * rows // _PARTS, (part + 1) * rows // _PARTS):
            first, end = offsets[row], offsets[row + 1]
            _weigh_rows(blocks[block], columns[first:end], values[first:end], sums)
            result = product[row, block * _WIDTH : (block + 1) * _WIDTH]
            for i in range(len(result)):
                result[i] = sums[i]
    return product


@intrinsic
def _weigh_rows(_: Any, block: Any, rows: Any, weights: Any, sums: Any) -> Any:
    """`sums[:] = weights @ block[rows]`. numba's own loop loads and stores the sums every turn."""
    is_bf16 = block.dtype == types.uint16

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, indices, factors, result = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )

        def item(array: Any, kind: Any, index: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [index])

        total = cgutils.alloca_once_value(builder, _FLOATS(None))
        with cgutils.for_range(builder, indices.nitems) as loop:
            row = builder.load(item(indices, context.get_data_type(rows.dtype), loop.index))
            values = builder.load(item(table, _PAIRS if is_bf16 else _FLOATS, row), align=1)
            if is_bf16:  # Each is the upper half of a float. The even columns come first.
                even, odd = builder.shl(values, _PAIRS(16)), builder.and_(values, _PAIRS(-1 << 16))
                values = builder.bitcast(_pick(builder, even, odd, np.arange(_WIDTH)), _FLOATS)
            weight = builder.load(item(factors, _ONE_FLOAT, loop.index))
            factor = _pick(builder, weight, weight, np.zeros(_WIDTH, int))
            term = builder.fmul(factor, values, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        lanes, order = builder.load(total), np.arange(_WIDTH).reshape(1 + is_bf16, -1).T.ravel()
        target = item(result, _FLOATS, cgutils.int32_t(0))
        builder.store(_pick(builder, lanes, lanes, order), target, align=1)

    return types.void(block, rows, weights, sums), generate


def _pick(builder: Any, first: Any, second: Any, places: Integers) -> Any:
    """The given places of two vectors, laid end to end."""
    mask = ir.VectorType(cgutils.int32_t, len(places))(places.tolist())
    return builder.shuffle_vector(first, second, mask)
