"""The classifier."""

from dataclasses import asdict, replace

from seqcnn.model.files import write_arrays, write_json
from seqcnn.model.saving import manifest, storage
from seqcnn.pipeline.evaluation.drift import profile
from seqcnn.pipeline.evaluation.held_out import evaluate_on_dev
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.provenance import provenance
from seqcnn.pipeline.fitting.recipe import Recipe
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    dataset = Dataset.open(paths, params)
    fitted = Recipe(params, dataset, job.checkpoints).fit()
    if job.is_follower:
        return
    dev = evaluate_on_dev(fitted.dev, fitted.dev_targets, paths)
    scores = {**dev.summary(), **profile(dev), "routing": dev.routing()}
    about = provenance(params, dataset, paths) | {"dev": scores}
    old_files = manifest.own_files(paths.classifier)
    storage.write(replace(fitted.classifier, about=about), job.file(paths.classifier, old_files))
    write_arrays(job.file(paths.dev_scores), dev.arrays())
    write_json(job.file(paths.plots / "training.json"), list(map(asdict, fitted.curve)))
