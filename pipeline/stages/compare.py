"""The table of `compare.kinds`."""

from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.comparison import as_text, compare
from seqcnn.pipeline.console import say
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs) -> None:
    results = compare({kind: paths.CANDIDATES / kind for kind in params.compare.kinds})
    write_json(outputs.file(paths.COMPARISON), results)
    if results:
        say(as_text(results))
