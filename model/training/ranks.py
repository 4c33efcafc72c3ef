"""The processes that train one network together. Outside a process group there is just one."""

from collections.abc import Sequence

import torch
from torch import Tensor, distributed

from seqcnn.model.errors import InputError


def rank() -> int:
    return distributed.get_rank() if _joined() else 0


def count() -> int:
    return distributed.get_world_size() if _joined() else 1


def own_share() -> slice:
    """Of any rows that all ranks know."""
    return slice(rank(), None, count())


def add_up(tensors: Sequence[Tensor]) -> None:
    """Each tensor becomes its sum over the ranks, in one exchange."""
    if count() > 1:
        flat = torch.cat([tensor.flatten() for tensor in tensors])
        try:
            distributed.all_reduce(flat)
        except RuntimeError as error:
            raise InputError(f"Rank {rank()} lost another rank. Run again to resume.") from error
        for tensor, total in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
            tensor.copy_(total.view_as(tensor))


def _joined() -> bool:
    return distributed.is_available() and distributed.is_initialized()
