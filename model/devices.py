"""Where the network runs, and in which precision."""

import numba
import torch
from torch import Tensor
from torch.nn import functional

from seqcnn.model.errors import InputError

_ROW_BLOCK = 64


def choose_device(name: str) -> torch.device:
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(name for name, present in available.items() if present)
    if not available.get(name):
        raise InputError(f"torch finds no {name} device here. Set runtime.device to auto or cpu.")
    return torch.device(name)


def choose_precision(name: str, device: torch.device) -> torch.dtype:
    if name == "auto":
        name = "bf16" if has_bf16(device) else "fp32"
    return torch.bfloat16 if name == "bf16" else torch.float32


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def project(inputs: Tensor, weights: Tensor, precision: torch.dtype) -> Tensor:
    """[rows, dim] x [outputs, dim] -> [rows, outputs], in `precision`."""
    # oneDNN compiles and keeps a kernel for every shape that it meets, so it should meet few.
    padded = functional.pad(inputs.to(precision), (0, 0, 0, -len(inputs) % _ROW_BLOCK))
    return functional.linear(padded, weights.to(precision))[: len(inputs)]


def use_threads(count: int | None) -> None:
    """For torch and for the kernels. None leaves both as they are."""
    if count:
        torch.set_num_threads(count)
        numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
