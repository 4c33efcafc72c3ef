"""GloVe vectors, from train and unlabelled text."""

from seqcnn.model.documents import Documents
from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.glove import learn_vectors
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.word_counts import WordCounts


def run(params: Params, outputs: Outputs) -> None:
    corpus = [Documents.open(paths.word_ids(part)) for part in ("train", "unlabeled")]
    counts = WordCounts.open(paths.WORD_COUNTS)
    vectors, costs = learn_vectors(
        corpus, counts, params.glove, params.runtime, outputs.checkpoints
    )

    folder = outputs.folder(paths.VECTORS)
    vectors.save(folder / paths.GLOVE.name)
    vectors.save_as_text(folder / "glove.txt")
    curve = [{"epoch": epoch, "cost": cost} for epoch, cost in enumerate(costs, 1)]
    write_json(outputs.file(paths.PLOTS / "glove.json"), curve)
