"""Words and their counts in train and unlabelled text, and those documents as word ids."""

from seqcnn.pipeline import paths
from seqcnn.pipeline.console import say
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.shards import read_shards
from seqcnn.pipeline.word_counts import count_words


def run(params: Params, outputs: Outputs) -> None:
    shards = {part: read_shards(part, f"Counting {part}") for part in ("train", "unlabeled")}
    counts, parts = count_words(shards, params.vocabulary.lowercase)

    folder = outputs.folder(paths.VOCABULARY)
    counts.save(folder / paths.WORD_COUNTS.name)
    for part, documents in parts.items():
        documents.save(folder / paths.word_ids(part).name)
    say(f"{len(counts.words):,} different words")
