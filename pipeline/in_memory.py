"""The stages from split to train, on texts in memory, in a workspace that is then deleted."""

from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

from seqcnn.model.classifier import Classifier
from seqcnn.model.compute.arrays import Flags
from seqcnn.model.saving import storage
from seqcnn.model.task import Task
from seqcnn.pipeline.config.params import Compare, Params, Runtime
from seqcnn.pipeline.corpus.ingestion import DOCUMENTS, write_documents
from seqcnn.pipeline.corpus.records import mend
from seqcnn.pipeline.stages import split
from seqcnn.pipeline.workspace.graph import STAGES, Stage
from seqcnn.pipeline.workspace.job import Job
from seqcnn.pipeline.workspace.paths import Paths


def fit_texts(texts: list[str], targets: Flags, task: Task, params: Params) -> Classifier:
    """`targets` is [texts, classes]. No text is held out as test, and no process is started."""
    names = list(STAGES)
    runtime = replace(params.runtime, scheduler=None)  # No cluster would see the folder.
    no_test = replace(params.split, test=0, time_column=None)
    params = replace(params, split=no_test, runtime=runtime, compare=Compare())
    labels = [list(compress(task.classes, row)) for row in targets]
    with TemporaryDirectory() as folder:
        paths = Paths(Path(folder))
        (paths.ingested / "train").mkdir(parents=True)
        write_documents(list(map(mend, texts)), labels, paths.ingested / "train" / DOCUMENTS)
        with Job(Stage("split", params), paths) as job:
            rows = split.read_rows(paths, ["train"])
            split.write_splits(job, rows, task, sheets=rows.clear())
        for name in names[names.index("split") + 1 : names.index("train") + 1]:
            own = replace(params, runtime=Runtime(workers=1)) if name == "segment" else params
            with Job(Stage(name, own), paths) as job:
                job.run()
        return storage.load(paths.classifier)
