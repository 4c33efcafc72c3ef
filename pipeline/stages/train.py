"""The classifier, from memory-mapped word ids."""

from dataclasses import asdict

from safetensors.torch import save_file

from seqcnn.model import storage
from seqcnn.model.devices import use_threads
from seqcnn.model.documents import Documents, Limits
from seqcnn.model.files import read_json, write_json
from seqcnn.model.trainer import Examples
from seqcnn.pipeline import paths
from seqcnn.pipeline.fitting import Recipe, reading_for
from seqcnn.pipeline.labelled import Labelled, classes_of
from seqcnn.pipeline.lexicon import Lexicon
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.shards import encode_shards


def run(params: Params, outputs: Outputs) -> None:
    use_threads(params.runtime.workers)
    lexicon, padding = Lexicon.open(paths.CHANNELS), read_json(paths.PADDING)
    limits = Limits(padding["sentences"], padding["words"])
    reading = reading_for(params, limits)
    train, dev = Labelled.open(paths.labels("train")), Labelled.open(paths.labels("dev"))
    classes = classes_of(train.labels)
    documents, unlabeled = (
        Documents.open(paths.word_ids(part), lexicon.renumbering) for part in ("train", "unlabeled")
    )
    dev_documents = (
        documents if dev.part == "train" else encode_shards(dev.part, lexicon.vocabulary)
    )

    fitted = Recipe(
        params,
        lexicon,
        Examples(documents, train.rows, train.targets(classes), limits),
        Examples(dev_documents, dev.rows, dev.targets(classes), reading.limits),
    ).fit(classes, reading, unlabeled)

    storage.save(fitted.classifier, outputs.file(paths.CLASSIFIER))
    save_file({"logits": fitted.dev_logits}, outputs.file(paths.DEV_LOGITS))
    write_json(
        outputs.file(paths.PLOTS / "training.json"), list(map(asdict, fitted.history.epochs))
    )
