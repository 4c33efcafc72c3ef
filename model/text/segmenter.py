"""Texts to lists of sentences, each a list of tokens."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import spacy
from spacy.language import Language
from spacy.pipeline import Sentencizer

from seqcnn.model.compute.arrays import Integers, offsets_of
from seqcnn.model.errors import InputError
from seqcnn.model.text.chunk_rules import cut_long_runs, cut_unspaced
from seqcnn.model.text.chunk_tokenizer import ChunkTokenizer
from seqcnn.model.text.masking import Masker, Shape
from seqcnn.model.text.normalize import paragraphs

type Sentences = tuple[pa.DictionaryArray, Integers, Integers]
"""Tokens, the offsets of sentences into them, and the offsets of paragraphs into sentences."""

_NOT_FOR_SENTENCES = ["attribute_ruler", "lemmatizer", "morphologizer", "ner", "tagger"]
# A parser needs about 10 kB a character, so it gets a very long paragraph in parts.
_PARSER_INPUT = re.compile(r"(\S.{0,19999})(?: |$)|(\S{20000})")


class Segmenter:
    """Segments by spaCy's rules for `language`, or by a trained spaCy `pipeline`."""

    def __init__(
        self, language: str, pipeline: str | None = None, shapes: Sequence[Shape] = ()
    ) -> None:
        self.masker = Masker(shapes)
        self._split = _Trained(pipeline) if pipeline else _Rules(language)

    def __call__(self, texts: Sequence[str]) -> pa.ListArray:
        """One list of sentences for each text. A sentence never crosses a paragraph's end."""
        nested = [paragraphs(text) for text in texts]
        masked = self.masker(list(chain.from_iterable(nested)))
        tokens, sentence_offsets, paragraph_offsets = self._split(masked)
        tokens = pa.DictionaryArray.from_arrays(tokens.indices, self.masker.name(tokens.dictionary))
        document_offsets = paragraph_offsets[_offsets(nested)]
        sentences = pa.ListArray.from_arrays(sentence_offsets, tokens)
        return pa.ListArray.from_arrays(document_offsets, sentences)


class _Rules:
    """The rule of spaCy's sentencizer, over arrays.

    A sentence starts at the first token after a terminator that is not punctuation.
    """

    def __init__(self, language: str) -> None:
        self._tokenizer = ChunkTokenizer(_blank(language))
        self._terminators = pa.array(Sentencizer.default_punct_chars)

    def __call__(self, paragraphs: list[str]) -> Sentences:
        tokens, offsets = self._tokenizer(paragraphs)
        ids, distinct = tokens.indices.to_numpy(), tokens.dictionary
        ends = np.asarray(pc.is_in(distinct, self._terminators))[ids]
        words = ~np.asarray(pc.match_substring_regex(distinct, r"^\pP+$"))[ids] & ~ends
        starts = np.zeros(len(ids) + 1, bool)
        starts[offsets] = True
        telling = np.flatnonzero(words | ends | starts[:-1])
        starts[telling[1:][ends[telling[:-1]] & words[telling[1:]]]] = True
        sentence_offsets = np.flatnonzero(starts)
        return tokens, sentence_offsets, np.searchsorted(sentence_offsets, offsets)


class _Trained:
    def __init__(self, pipeline: str) -> None:
        self._nlp = load_pipeline(pipeline, exclude=_NOT_FOR_SENTENCES)
        if not self._nlp("One. Two.").has_annotation("SENT_START"):
            raise InputError(
                f'The spaCy pipeline "{pipeline}" does not mark sentences. '
                "Set segment.pipeline to one with a parser or a senter, or to null."
            )

    def __call__(self, paragraphs: list[str]) -> Sentences:
        if isinstance(self._nlp.tokenizer, spacy.tokenizer.Tokenizer):
            cut = map(cut_long_runs, paragraphs)
            parts = [[a or b for a, b in _PARSER_INPUT.findall(text)] for text in cut]
        else:
            parts = list(map(cut_unspaced, paragraphs))
        with self._nlp.memory_zone():
            parsed = [
                [[token.text for token in sentence] for sentence in doc.sents]
                for doc in self._nlp.pipe(chain.from_iterable(parts), batch_size=32)
            ]
        sentences = list(chain.from_iterable(parsed))
        tokens = pa.array(chain.from_iterable(sentences), pa.string()).dictionary_encode()
        return tokens, _offsets(sentences), _offsets(parsed)[_offsets(parts)]


def load_pipeline(name: str, exclude: list[str]) -> Language:
    try:
        return spacy.load(name, exclude=exclude)
    except (OSError, ValueError) as error:
        raise InputError(
            f'"{name}" is neither an installed spaCy pipeline nor the folder of one. '
            f"Check the path in params.yaml, or run: python -m spacy download {name}"
        ) from error


def _blank(language: str) -> Language:
    try:
        factory = spacy.util.get_lang_class(language)
    except ImportError as error:
        raise InputError(
            f'spaCy has no language "{language}". Set corpus.language to a code such as en, es '
            "or zh, or to xx for any language that puts spaces between words."
        ) from error
    try:
        return factory()
    except ImportError as error:
        raise InputError(f'corpus.language "{language}" needs another package. {error}') from error


def _offsets(rows: Sequence[Sequence[object]]) -> Integers:
    return offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
