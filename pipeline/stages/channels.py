"""The classifier's words, and the vectors that each channel starts from."""

from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.lexicon import Lexicon
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import CORPUS_GLOVE, LANGUAGE_MODEL, Params
from seqcnn.pipeline.word_counts import WordCounts
from seqcnn.pipeline.word_vectors import WordVectors


def run(params: Params, outputs: Outputs) -> None:
    counts, own = WordCounts.open(paths.WORD_COUNTS), {CORPUS_GLOVE: WordVectors.open(paths.GLOVE)}
    if paths.LANGUAGE_MODEL_VECTORS.exists():
        own[LANGUAGE_MODEL] = WordVectors.open(paths.LANGUAGE_MODEL_VECTORS)
    lexicon = Lexicon.build(counts, own, params.channels, params.vocabulary.lowercase)
    coverage = {name: lexicon.coverage(counts, name) for name in lexicon.channels}

    folder = outputs.folder(paths.CHANNELS)
    lexicon.save(folder)
    write_json(folder / "coverage.json", coverage)
    for name, share in coverage.items():
        say(f"The channel {name} has vectors for {share:.1%} of the text")
