"""The first encoder's vector for each word alone, as a network's channel."""

from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.encoders.encodings import Encodings, open_encoders
from seqcnn.pipeline.words.vectors import WordVectors
from seqcnn.pipeline.workspace.paths import Paths


def word_vectors(paths: Paths, params: Params, corpus_words: list[str], most: int) -> WordVectors:
    """The corpus's words come first, and then those that the encoder has whole."""
    encoder = open_encoders(paths.encoders)[0]
    whole = (word.lower() for word in encoder.subwords.tokens() if word.isalpha() and len(word) > 1)
    words = list(dict.fromkeys([*corpus_words, *whole]))[:most]
    return WordVectors(words, Encodings.of([encoder], params).embed(encoder, words))
