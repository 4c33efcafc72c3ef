"""The classifier."""

from dataclasses import asdict

from seqcnn.model import storage
from seqcnn.model.devices import use_threads
from seqcnn.model.files import write_arrays, write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.fitting import Recipe
from seqcnn.pipeline.material import Material
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs) -> None:
    use_threads(params.runtime.workers)
    fitted = Recipe(params, Material.open(params), outputs.checkpoints).fit()

    storage.save(fitted.classifier, outputs.file(paths.CLASSIFIER))
    write_arrays(outputs.file(paths.DEV_LOGITS), {"logits": fitted.dev_logits.numpy()})
    epochs = list(map(asdict, fitted.history.epochs))
    write_json(outputs.file(paths.PLOTS / "training.json"), epochs)
