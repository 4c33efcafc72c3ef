"""The table of `compare.kinds`."""

from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.pipeline.evaluation.comparison import as_text, compare
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    results = compare({kind: paths.candidates / kind for kind in params.compare.kinds})
    write_json(job.file(paths.comparison), results)
    if results:
        log.info(as_text(results))
