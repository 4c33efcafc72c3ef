"""What training and blending minimise."""

from torch import Tensor
from torch.nn import functional

from seqcnn.model.task import Task


def mean_loss(logits: Tensor, targets: Tensor, task: Task) -> Tensor:
    """Both are [documents, classes]. The mean is over the documents."""
    if task.multilabel:
        return functional.binary_cross_entropy_with_logits(logits, targets) * logits.shape[1]
    return functional.cross_entropy(logits, targets)
