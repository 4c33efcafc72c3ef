"""One of `compare.kinds`: trained alone, timed, and scored on test."""

import time
from typing import cast

from seqcnn.model.blend import WHOLE
from seqcnn.model.compute.devices import use_threads
from seqcnn.model.files import write_arrays, write_json
from seqcnn.model.kinds import Kind
from seqcnn.model.log import log
from seqcnn.model.saving import storage
from seqcnn.pipeline.evaluation.comparison import RESULT, TALLIES
from seqcnn.pipeline.evaluation.held_out import evaluate_on_test
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.recipe import Recipe
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    use_threads(job.params.runtime.workers)
    kind = cast(Kind, job.stage.key)
    params, paths = job.params.for_candidate(kind), job.paths
    recipe = Recipe(params, Dataset.open(paths, params), job.checkpoints)
    start = time.perf_counter()
    classifier = recipe.fit().classifier
    trained = time.perf_counter()
    evaluation = evaluate_on_test(classifier, paths)[WHOLE]
    scored = time.perf_counter()

    folder = job.folder(paths.candidates / kind)
    storage.save(classifier, folder / "classifier")
    result = {
        "error": evaluation.error(),
        "interval": evaluation.intervals["error"],
        "training_seconds": None if job.checkpoints.resumed else trained - start,
        "scored_per_second": len(evaluation) / (scored - trained),
        "bytes": sum(file.stat().st_size for file in (folder / "classifier").iterdir()),
    }
    write_json(folder / RESULT, result)
    write_arrays(folder / TALLIES, {"tallies": evaluation.tallies})
    log.info(f"Test error of {kind}: {result['error']:.2%}")
