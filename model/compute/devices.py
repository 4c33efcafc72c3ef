"""Where the network runs, and in which precision."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numba
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from seqcnn.model.compute.arrays import Arrays
from seqcnn.model.compute.cores import core_count

_ROW_BLOCK = 64

# With more, a child would wait for ever for its parent's OpenMP threads.
os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def choose_precision(name: str, device: torch.device) -> torch.dtype:
    if name == "auto":
        name = "bf16" if has_bf16(device) else "fp32"
    return torch.bfloat16 if name == "bf16" else torch.float32


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """From pinned memory, a copy to a GPU joins its queue, and the host does not wait for it."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def to_arrays(tensors: Mapping[str, Tensor]) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def to_tensors(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def seed_dropout(seed: int, device: torch.device) -> None:
    torch.default_generator.manual_seed(seed)
    if device.type in ("cuda", "mps"):
        torch.get_device_module(device).manual_seed(seed)


def mixed(precision: torch.dtype, device: torch.device) -> AbstractContextManager[Any]:
    """Within it, torch's own layers multiply in `precision`."""
    return torch.autocast(device.type, precision) if precision != torch.float32 else nullcontext()


def project(inputs: Tensor, weights: Tensor, precision: torch.dtype) -> Tensor:
    """[rows, dim] x [outputs, dim] -> [rows, outputs], in `precision`."""
    # oneDNN compiles and keeps a kernel for every shape that it meets, so it should meet few.
    padded = functional.pad(inputs.to(precision), (0, 0, 0, -len(inputs) % _ROW_BLOCK))
    weights = weights.to(precision)
    if padded.is_cpu and not torch.is_grad_enabled() and len(inputs):
        # As a convolution of 16 images it always goes to oneDNN, which can be twice as fast as MKL.
        images = padded.reshape(16, -1, 1, padded.shape[1]).permute(0, 3, 1, 2)
        products = functional.conv2d(images, weights[..., None, None])
        return products.permute(0, 2, 3, 1).flatten(0, 2)[: len(inputs)]
    return functional.linear(padded, weights)[: len(inputs)]


def use_threads(count: int | None) -> None:
    """For torch and for the kernels. None is torch's own choice, within the CPU quota."""
    count = count or min(torch.get_num_threads(), core_count())
    torch.set_num_threads(count)
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
