"""Words and their counts in train and unlabelled text, and those documents as word ids."""

from seqcnn.model.log import log
from seqcnn.pipeline.words.counts import count_words
from seqcnn.pipeline.words.shards import read_shards
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    shards = {part: read_shards(paths, part) for part in ("train", "unlabeled")}
    counts, parts = count_words(shards, params.vocabulary.lowercase)

    folder = job.folder(paths.vocabulary)
    counts.save(folder / paths.word_counts.name)
    for part, documents in parts.items():
        documents.save(folder / paths.word_ids_of(part).name)
    log.info(f"{len(counts.words):,} different words")
