"""The classifier."""

from dataclasses import asdict

from seqcnn.model import manifest, storage
from seqcnn.model.files import write_arrays, write_json
from seqcnn.pipeline import paths, torchrun
from seqcnn.pipeline.fitting import Recipe
from seqcnn.pipeline.material import Material
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs) -> None:
    with torchrun.process_group(params.runtime):
        fitted = Recipe(params, Material.open(params), outputs.checkpoints).fit()
    if torchrun.is_follower():
        return

    storage.write(fitted.classifier, outputs.folder(paths.CLASSIFIER, manifest.FILES))
    held_out = {"logits": fitted.dev_logits.numpy(), "targets": fitted.dev_targets}
    write_arrays(outputs.file(paths.DEV_LOGITS), held_out)
    epochs = list(map(asdict, fitted.history.epochs))
    write_json(outputs.file(paths.PLOTS / "training.json"), epochs)
