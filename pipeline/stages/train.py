"""The classifier."""

from dataclasses import asdict

from seqcnn.model.files import write_arrays, write_json
from seqcnn.model.saving import manifest, storage
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.recipe import Recipe
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    fitted = Recipe(params, Dataset.open(paths, params), job.checkpoints).fit()
    if job.is_follower:
        return
    old_files = manifest.own_files(paths.classifier)
    storage.write(fitted.classifier, job.file(paths.classifier, old_files))
    held_out = {"logits": fitted.dev_logits, "targets": fitted.dev_targets}
    write_arrays(job.file(paths.dev_logits), held_out)
    write_json(job.file(paths.plots / "training.json"), list(map(asdict, fitted.curve)))
