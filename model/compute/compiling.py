"""numba, as the kernels use it."""

import os
from collections.abc import Callable
from threading import Event
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

CACHE_LINE = 64
"""In bytes."""


_forked = Event()
os.register_at_fork(after_in_child=_forked.set)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit`, cached beside its source or else in the user's cache folder.

    OpenMP's threads do not survive a fork, so in the child a parallel kernel runs on one.
    """

    def compile_lazily(function: Any) -> Any:
        compiled = _cached(function, options)
        if not options.get("parallel"):
            return compiled
        twin = FunctionType(function.__code__, function.__globals__)
        twin.__qualname__ += "_serial"  # The cache goes by name.
        serial = _cached(twin, options | {"parallel": False})
        return lambda *arguments: (serial if _forked.is_set() else compiled)(*arguments)

    return compile_lazily


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Neither can be written to, as in a read-only container.
        return njit(**options)(function)


@register_jitable
def aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    """`np.empty` that starts on a cache line, in a kernel or outside one."""
    size = np.prod(np.array(shape))
    memory = np.empty(size + CACHE_LINE, dtype)
    skip = -np.int64(memory.ctypes.data) % CACHE_LINE // memory.itemsize
    return memory[skip : skip + size].reshape(shape)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel: start to load the cache line of `array[index]`, and do not wait."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = context.make_array(array)(context, builder, arguments[0])
        indices = cgutils.unpack_tuple(builder, arguments[1])
        address = cgutils.get_item_pointer(context, builder, array, values, indices)
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        for_reading, keep_near, is_data = number(0), number(3), number(1)
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [builder.bitcast(address, cgutils.voidptr_t), for_reading, keep_near, is_data],
        )

    return types.void(array, types.UniTuple(types.intp, len(index))), generate
