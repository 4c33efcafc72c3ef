"""The schema of params.yaml. The network's and the trainer's parts stand in `model.settings`.

A change to this file reruns no stage by itself, so it holds nothing that a result depends on.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from seqcnn.model.kinds import NETWORK_KINDS, Kind
from seqcnn.model.settings import ChannelSettings, NetworkSettings, TrainSettings, setting

SPLITS = ("train", "dev", "test", "unlabeled")
OUT_OF_SCOPE = "out_of_scope"
"""Examples of what belongs to no class. Only the routing rule is fitted to them."""
FILE_KINDS = (*SPLITS, OUT_OF_SCOPE)
CORPUS_GLOVE, LANGUAGE_MODEL = "glove", "language_model"
"""The sources of channels that the stages of these names train."""
ENCODER = "encoder"
"""The source of a channel from the first of `pretrained.models`."""


def split_of(file_key: str) -> str:
    """The split that a key of `corpus.files` adds to: `train_2024` adds to train."""
    return OUT_OF_SCOPE if file_key.startswith(OUT_OF_SCOPE) else file_key.partition("_")[0]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    files: dict[str, str] = setting(
        {},
        "Paths for train, and if you have them dev, test, unlabeled, out_of_scope, train_2, etc.",
    )
    downloads: dict[str, str] = setting(
        {}, "For a path in files, the URL to fetch it from if it is missing."
    )
    text_column: str | tuple[str, ...] = setting(
        "text", "The text's column, by name, number or dotted path; or a list of columns to join."
    )
    label_column: str | tuple[str, ...] = setting(
        "label", "The column of the class or classes, or a list of one 0/1 column for each."
    )
    id_column: str | None = setting(None, 'Names each row; null takes "id" if there is one.')
    group_column: str | None = setting(
        None, "Rows that share this value, such as a product, stay on one side of a split."
    )
    language: str = setting("en", "A spaCy language code, such as es or zh.")
    labels: dict[str, str | None] = setting(
        {}, 'Renames labels, or with null leaves their rows out: {"<=2": bad, "3": null, "*": good}'
    )
    label_separator: str | None = setting(None, "Splits a cell into several labels, such as ;")
    empty_label: Literal["auto", "unlabeled", "none"] = setting(
        "auto", "What an empty list of labels means; auto is none only if some text has several."
    )
    merge_rows: bool = setting(False, "Rows with the same text are one, with all of their labels.")
    answer_column: str | None = setting(
        None, 'Says accept or reject of each label; null takes "answer" if it does that.'
    )
    header: bool | None = setting(None, "Whether the first row names the columns; null looks.")
    label_first: bool = setting(False, "Each line is a label, a space and then the text.")
    encoding: str | None = setting(
        None, "The encoding of text files, such as cp1252; null detects it."
    )
    quoting: Literal["auto", "standard", "backslash", "single", "none"] = setting(
        "auto", "How quotes enclose cells in CSV and TSV; with none they are part of the text."
    )
    sheet: str | None = setting(
        None, "The sheet of a workbook; null takes the one with the columns."
    )

    def __post_init__(self) -> None:
        for key in self.files:
            if not re.fullmatch(rf"({'|'.join(FILE_KINDS)})(_\w+)?", key):
                kinds = ", ".join(FILE_KINDS)
                raise ValueError(f'files has the key "{key}", but takes only {kinds}')
        if "train" not in map(split_of, self.files):
            raise ValueError("files needs the path of a train file")
        if not (self.text_columns and self.label_columns):
            raise ValueError("text_column and label_column each need the name of a column")
        if {*map(str.casefold, self.label_columns)} & {*map(str.casefold, self.text_columns)}:
            raise ValueError("label_column cannot be a text_column too")

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.text_column,) if isinstance(self.text_column, str) else self.text_column

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (
            (self.label_column,) if isinstance(self.label_column, str) else tuple(self.label_column)
        )

    @property
    def text_format(self) -> dict[str, Any]:
        """What a classifier keeps of this section."""
        return {name: getattr(self, name) for name in ("language", "text_columns", "id_column")}


@dataclass(frozen=True, kw_only=True)
class Split:
    test: float = setting(
        0.2, "The share of train to hold out if there is no test file.", gt=0, lt=1
    )
    dev: float = setting(
        0.2, "The share of the rest to hold out if there is no dev file.", gt=0, lt=1
    )
    max_dev: int = setting(2500, "The most documents to hold out as dev.", ge=1)
    balance: bool = setting(False, "First cut each class of the train file down to the smallest.")
    seed: int = setting(0, "Seeds the choice of dev and test documents.", ge=0, lt=2**32)
    time_column: str | None = setting(
        None, "A column of dates. Test then has the latest rows, and dev those before them."
    )
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = setting(
        "auto", "The order of day, month and year in a date such as 01/02/2024."
    )


@dataclass(frozen=True, kw_only=True)
class Routing:
    precision: float = setting(
        0.95, "The share that must be right of the answers that need no review.", gt=0, lt=1
    )
    max_cost: float = setting(
        0.05,
        "The most texts in scope, as a share, to set aside with those of no class.",
        ge=0,
        lt=1,
    )


@dataclass(frozen=True, kw_only=True)
class Segment:
    pipeline: str | None = setting(
        None, "A trained spaCy pipeline, such as en_core_web_sm; null uses the far faster rules."
    )
    mask: bool = setting(
        True, "Read addresses, long numbers, URLs and passwords as tokens for their shape."
    )


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    lowercase: bool = setting(True, "Count Good and good as one word.")


@dataclass(frozen=True, kw_only=True)
class Glove:
    dim: int = setting(300, "The size of a word vector.", ge=1, le=4096)
    window: int = setting(10, "Words on each side that count as a word's context.", ge=1, le=1000)
    min_count: int = setting(5, "A rarer word gets no vector of its own.", ge=1)
    max_words: int = setting(
        200_000, "Only this many of the commonest words get a vector.", ge=1, le=4_000_000
    )
    x_max: float = setting(
        10.0, "A pair of words that is counted less often than this weighs less.", gt=0
    )
    epochs: int = setting(8, "Passes over the pairs of words.", ge=1)
    learning_rate: float = setting(
        0.25, "AdaGrad's first rate, which falls evenly from epoch to epoch.", gt=0, le=1
    )
    seed: int = setting(0, "Seeds the vectors and the order of pairs.", ge=0, lt=2**32)


@dataclass(frozen=True, kw_only=True)
class LanguageModel:
    enabled: bool = setting(False, "Train the language model.")
    context: int = setting(3, "The number of words from which the next is predicted.", ge=1, le=64)
    dim: int = setting(96, "The size of a word vector.", ge=1, le=4096)
    hidden_units: int = setting(192, "Units in the language model's hidden layer.", ge=4)
    max_words: int = setting(10_000, "Only this many of the commonest words are told apart.", ge=2)
    epochs: int = setting(4, "Passes over the text, of which the best on dev is kept.", ge=1)
    max_epoch_words: int = setting(1_000_000, "An epoch samples at most this many words.", ge=1)
    seed: int = setting(0, "Seeds the weights and the order of words.", ge=0, lt=2**32)


@dataclass(frozen=True, kw_only=True)
class Channel(ChannelSettings):
    source: str = setting(
        CORPUS_GLOVE, "glove, language_model, encoder, a spaCy model, or a text file of vectors."
    )
    max_words: int = setting(120_000, "Take only the source's commonest words.", ge=1)
    whiten: float | None = setting(
        0.7,
        "Centre the vectors, and even out their spread from 0 to 1; null does neither.",
        ge=0,
        le=1,
    )


@dataclass(frozen=True, kw_only=True)
class Padding:
    max_word_loss: float = setting(
        0.01, "The padding sizes are chosen to cut less than this share of the words.", ge=0, lt=1
    )
    sentences: int | None = setting(None, "The most sentences of a document; null chooses.", ge=1)
    words: int | None = setting(None, "The most words of a sentence; null chooses.", ge=1)


@dataclass(frozen=True, kw_only=True)
class Linear:
    longest_ngram: int = setting(3, "The longest run of words that is a feature.", ge=1, le=8)
    max_ngrams: int = setting(1_000_000, "Only this many of the commonest n-grams are kept.", ge=1)
    c: float = setting(1.0, "The support vector machine's C: lower is more regularised.", gt=0)
    max_tokens: int = setting(25_000_000, "A corpus with more words than this is sampled.", ge=1)


@dataclass(frozen=True, kw_only=True)
class Classic:
    max_words: int = setting(10_000, "Words that trees, topics and learnt lexicons may use.", ge=1)
    trees: int = setting(100, "The number of trees in bow_forest.", ge=1)
    topics: int = setting(50, "The number of topics in lda.", ge=2)
    paragraph_dim: int = setting(100, "The size of a paragraph vector.", ge=1, le=4096)
    paragraph_epochs: int = setting(6, "Passes over the text that train paragraph_vectors.", ge=1)
    lexicons: tuple[str, ...] = setting(
        (), "Word lists, a word on each line; with none, one is learnt for each class."
    )
    lexicon_words: int = setting(500, "The most words of a learnt lexicon.", ge=1)
    negations: tuple[str, ...] = setting(
        ("no",), "The words that the hand-made features take for a negation."
    )
    pronouns: tuple[str, ...] = setting(
        ("I", "me", "my", "we", "us", "our", "you", "your"),
        "The words that the hand-made features count as pronouns.",
    )
    hidden_units: int = setting(16, "Hidden units of features_hidden.", ge=1)


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    models: tuple[str, ...] = setting(
        (), "Sentence encoders, each a hub name (with @revision) or a folder."
    )
    minutes: float = setting(
        5.0, "The most time for encoding and fine-tuning, as two cores without bf16 take it.", gt=0
    )
    max_tokens: int = setting(
        500, "Of a longer text, the encoders read only the start and the end.", ge=8, le=100_000
    )
    ship: bool = setting(True, "Put the encoders in the classifier; if false, they only teach.")


@dataclass(frozen=True, kw_only=True)
class Model(NetworkSettings):
    blend: bool = setting(True, "Blend in the encoders, and with a network the linear model.")
    cut_predictions: bool = setting(False, "Apply the padding sizes when predicting too.")


@dataclass(frozen=True, kw_only=True)
class Train(TrainSettings):
    refit: bool = setting(True, "At the end, learn from dev too, if it was held out of train.")
    min_dev: int = setting(
        100, "With fewer dev documents, choose and calibrate by cross-validation.", ge=0
    )
    self_training: int = setting(
        0,
        "Rounds of training a new network on the classifier's own labels for unlabelled text.",
        ge=0,
    )


@dataclass(frozen=True, kw_only=True)
class Compare:
    kinds: tuple[Kind, ...] = setting(
        (), "The values of model.kind to compare, such as [nbsvm_bi, kim_cnn]."
    )

    def __post_init__(self) -> None:
        if len(set(self.kinds)) < len(self.kinds):
            raise ValueError("kinds must list each kind only once")


@dataclass(frozen=True, kw_only=True)
class Runtime:
    workers: int | None = setting(
        None, "The number of processes or threads; null uses every core.", ge=1
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = setting(
        "auto", "Where the network trains; auto takes a GPU whose results match the CPU's."
    )
    scheduler: str | None = setting(
        None, "A Dask scheduler, such as tcp://host:8786, for segmenting, counting and predict."
    )
    ranks: int = setting(
        1, "Processes that train the network together, such as one for each GPU.", ge=1
    )
    checkpoint_seconds: float = setting(120.0, "Seconds between checkpoints within an epoch.", ge=0)


@dataclass(frozen=True, kw_only=True)
class Params:
    """In the order in which users are likely to edit them."""

    corpus: Corpus = field(metadata={"description": "Your documents, and how to read them."})
    split: Split = setting(Split(), "Held-out documents.")
    routing: Routing = setting(Routing(), "Which answers go to a person.")
    compare: Compare = setting(Compare(), "Other models to train, and to set side by side.")
    pretrained: Pretrained = setting(Pretrained(), "Pretrained sentence encoders.")
    model: Model = setting(Model(), "The classifier.")
    train: Train = setting(Train(), "How the classifier learns.")
    runtime: Runtime = setting(Runtime(), "Where work runs. A change here reruns nothing.")
    segment: Segment = setting(Segment(), "Sentences and tokens.")
    vocabulary: Vocabulary = setting(Vocabulary(), "What counts as one word.")
    linear: Linear = setting(Linear(), "The linear model over n-grams.")
    channels: dict[str, Channel] = setting(
        {"corpus": Channel()}, "The word vectors that a network reads, under names you choose."
    )
    glove: Glove = setting(Glove(), "Word vectors learnt from the corpus.")
    padding: Padding = setting(Padding(), "How much of a document a network trains on.")
    classic: Classic = setting(Classic(), "The kinds that are neither networks nor linear.")
    language_model: LanguageModel = setting(LanguageModel(), "A model of the next word.")

    __pydantic_config__: ClassVar = {"allow_inf_nan": False}

    def __post_init__(self) -> None:
        if not self.channels:
            raise ValueError("channels needs at least one entry, such as `corpus: {source: glove}`")
        if LANGUAGE_MODEL in self.sources and not self.language_model.enabled:
            raise ValueError("a channel from the language model needs language_model.enabled: true")
        if ENCODER in self.sources and not self.pretrained.models:
            raise ValueError("a channel from the encoder needs one in pretrained.models")

    @property
    def kinds(self) -> set[Kind]:
        return {self.model.kind, *self.compare.kinds}

    @property
    def time_column(self) -> str | None:
        return self.split.time_column

    @property
    def needs_network(self) -> bool:
        return not self.kinds.isdisjoint(NETWORK_KINDS)

    @property
    def needs_glove(self) -> bool:
        return self.needs_network and CORPUS_GLOVE in self.sources

    @property
    def blends_encoders(self) -> bool:
        return bool(self.pretrained.models) and self.model.blend

    @property
    def needs_encoders(self) -> bool:
        return self.blends_encoders or (self.needs_network and ENCODER in self.sources)

    @property
    def sources(self) -> set[str]:
        return {channel.source for channel in self.channels.values()}

    @property
    def pretrained_vectors(self) -> list[str]:
        """The sources of channels that no stage trains."""
        return sorted(self.sources - {CORPUS_GLOVE, LANGUAGE_MODEL, ENCODER})

    def for_candidate(self, kind: Kind) -> Params:
        """What the kind does not read is left at its default, so a change to it reruns nothing."""
        own = replace(self, pretrained=Pretrained(models=self.pretrained.models))
        if kind in NETWORK_KINDS:
            model = replace(self.model, kind=kind, blend=False)
            return replace(own, model=model, linear=Linear(), classic=Classic())
        train = Train(refit=self.train.refit, min_dev=self.train.min_dev)
        return replace(own, model=Model(kind=kind, blend=False), train=train)
