"""What can be chosen about the network and its training.

These are plain dataclasses, so that a bare GPU host needs no more than torch. Each field carries
its description and bounds, from which params.yaml is checked, commented and documented.

A change to this file reruns no stage by itself, so it holds nothing that a result depends on.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from seqcnn.model.kinds import Kind


def setting(default: Any, description: str, **bounds: float) -> Any:
    """A dataclass field with a description, and bounds under pydantic's names (`ge`, `lt`...)."""
    metadata = {"description": description, **bounds}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def dropout(default: float, description: str) -> Any:
    return setting(default, description, ge=0, lt=1)


@dataclass(frozen=True, kw_only=True)
class ChannelSettings:
    trainable: bool = setting(
        True, "Train the word vectors. That of unknown words is trained either way."
    )
    norm: float | None = setting(3.0, "The length at which vectors are held; null frees it.", gt=0)


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    kind: Kind = setting(  # noqa: RUF009
        "sequential_cnn", "The model, such as sequential_cnn, linear, kim_cnn or nbsvm_bi."
    )
    ngrams: tuple[int, ...] = setting(
        (1, 2, 3, 5), "The widths of the convolution's filters, in words."
    )
    feature_maps: int = setting(96, "The number of filters of each width.", ge=1)
    filter_penalty: float = setting(0.0, "Weight of the filters' squared norm in the loss.", ge=0)
    gru_size: int = setting(64, "Units in each direction of the GRU over the sentences.", ge=1)
    gru_layers: int = setting(1, "The number of stacked GRU layers.", ge=1)
    bidirectional: bool = setting(True, "Read the sentences backwards as well.")
    mean_state: bool = setting(True, "Pass on the GRU's mean state beside its last states.")
    memory_hops: int = setting(0, "Times that an attention memory reads the GRU's states.", ge=0)
    document_max: bool = setting(True, "Pass on each filter's best in the document, past the GRU.")
    maxout_units: int = setting(64, "Outputs of the maxout layer.", ge=1)
    maxout_pieces: int = setting(4, "Linear pieces of each maxout unit.", ge=1)
    vector_dropout: float = dropout(0.25, "Dropout on the word vectors.")
    pooled_dropout: float = dropout(0.3, "Dropout after max-pooling.")
    gru_dropout: float = dropout(0.3, "Dropout after the GRU.")
    maxout_dropout: float = dropout(0.0, "Dropout after the maxout layer.")
    hidden_units: int = setting(128, "Hidden units of every network but sequential_cnn.", ge=1)
    last_words: int = setting(
        256, "Words that concatenated_vectors, word_gru, word_lstm and transformer read.", ge=1
    )
    transformer_size: int = setting(
        64, "The width of the transformer, an even number.", ge=1, multiple_of=2
    )
    transformer_layers: int = setting(2, "The number of the transformer's layers.", ge=1)

    def __post_init__(self) -> None:
        if not self.ngrams or min(self.ngrams) < 1:
            raise ValueError("ngrams must list one or more widths, each 1 or more")


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    epochs: int = setting(7, "The most passes over the training documents.", ge=1)
    min_epoch_steps: int = setting(
        60, "An epoch repeats a small corpus, up to 4 times, for this many steps.", ge=1
    )
    max_epoch_steps: int = setting(
        5000, "An epoch samples a large corpus, for at most this many steps.", ge=1
    )
    patience: int = setting(4, "Stop after this many epochs with no gain on dev.", ge=1)
    monitor: Literal["loss", "error"] = setting(
        "error", "The dev figure that picks the best epoch."
    )
    batch_size: int = setting(32, "Documents in a training step.", ge=1)
    optimizer: Literal["adamw", "rmsprop"] = setting(
        "adamw", "For the network's weights: adamw or rmsprop."
    )
    learning_rate: float = setting(0.002, "The optimizer's highest rate.", gt=0)
    vector_learning_rate: float | None = setting(
        None, "The word vectors' highest rate; null chooses it by the number of steps.", gt=0
    )
    schedule: Literal["linear", "constant"] = setting(
        "linear", "linear warms the rates up, then lowers them to zero."
    )
    weight_decay: float = setting(0.1, "The optimizer's weight decay.", ge=0)
    word_dropout: float = dropout(0.1, "The share of words that a step sees as unknown.")
    adversarial: float = setting(
        0.15, "Train also on vectors moved this far to raise the loss; 0 halves the time.", ge=0
    )
    precision: Literal["auto", "bf16", "fp32"] = setting(
        "auto", "The number format of training; auto is bf16 where the hardware has it."
    )
    seed: int = setting(0, "Seeds the weights, the order of documents and dropout.", ge=0, lt=2**32)
