"""One of `compare.kinds`: trained alone, timed, and scored on test."""

import time
from dataclasses import replace

from seqcnn.model import storage
from seqcnn.model.blend import WHOLE
from seqcnn.model.devices import use_threads
from seqcnn.model.files import write_arrays, write_json
from seqcnn.model.kinds import Kind
from seqcnn.pipeline import paths
from seqcnn.pipeline.comparison import RESULT, TALLIES
from seqcnn.pipeline.console import say
from seqcnn.pipeline.evaluation import decisions_on_test
from seqcnn.pipeline.fitting import Recipe
from seqcnn.pipeline.material import Material
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs, kind: Kind) -> None:
    use_threads(params.runtime.workers)
    params = replace(params, model=replace(params.model, kind=kind, blend=False))
    recipe = Recipe(params, Material.open(params), outputs.checkpoints)
    start = time.perf_counter()
    classifier = recipe.fit().classifier
    trained = time.perf_counter()
    decisions = decisions_on_test(classifier)[WHOLE]
    scored = time.perf_counter()

    folder = outputs.folder(paths.CANDIDATES / kind)
    storage.save(classifier, folder / "classifier")
    result = {
        "error": decisions.error(),
        "interval": decisions.intervals["error"],
        "training_seconds": None if outputs.checkpoints.resumed else trained - start,
        "scored_per_second": len(decisions) / (scored - trained),
        "bytes": sum(file.stat().st_size for file in (folder / "classifier").iterdir()),
    }
    write_json(folder / RESULT, result)
    write_arrays(folder / TALLIES, {"tallies": decisions.tallies()})
    say(f"Test error of {kind}: {result['error']:.2%}")
