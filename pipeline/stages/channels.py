"""The classifier's words, and the vectors that each channel starts from."""

from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import CORPUS_GLOVE, ENCODER, LANGUAGE_MODEL
from seqcnn.pipeline.words.counts import WordCounts
from seqcnn.pipeline.words.embeddings import Embeddings
from seqcnn.pipeline.words.vectors import WordVectors
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    counts, own = WordCounts.open(paths.word_counts), {CORPUS_GLOVE: WordVectors.open(paths.glove)}
    if paths.language_model_vectors.exists():
        own[LANGUAGE_MODEL] = WordVectors.open(paths.language_model_vectors)
    channels = params.channels if params.needs_network else {}
    if sizes := [channel.max_words for channel in channels.values() if channel.source == ENCODER]:
        from seqcnn.pipeline.encoders.words import word_vectors  # It imports torch.

        own[ENCODER] = word_vectors(paths, params, counts.at_least(2), max(sizes))
    embeddings = Embeddings.build(counts, own, channels, params.vocabulary.lowercase)
    coverage = {name: embeddings.coverage(counts, name) for name in embeddings.channels}

    folder = job.folder(paths.channels)
    embeddings.save(folder)
    write_json(folder / "coverage.json", coverage)
    for name, share in coverage.items():
        log.info(f"The channel {name} has vectors for {share:.1%} of the text")
