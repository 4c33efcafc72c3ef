"""A processor instruction for which numba has no function."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """In a kernel: start to load the cache line of `matrix[row, column]`, and do not wait."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(matrix)(context, builder, arguments[0])
        address = cgutils.get_item_pointer(context, builder, matrix, array, arguments[1:])
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        for_writing, keep_near, is_data = number(1), number(3), number(1)
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [builder.bitcast(address, cgutils.voidptr_t), for_writing, keep_near, is_data],
        )

    return types.void(matrix, types.intp, types.intp), generate
