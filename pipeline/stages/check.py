"""Runs first and every time: params and files are checked, and each stage gets a fingerprint.

A stage depends on its fingerprint, and so on all that DVC cannot see of it.
"""

import shutil
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.model.files import write_json
from seqcnn.pipeline.config.params_file import read_tree
from seqcnn.pipeline.corpus.downloads import download
from seqcnn.pipeline.corpus.files import check_apart, check_files
from seqcnn.pipeline.workspace.graph import STAGES, Stage, all_outs
from seqcnn.pipeline.workspace.job import Job
from seqcnn.pipeline.workspace.upgrading import check_up_to_date


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    corpus, kinds = params.corpus, params.compare.kinds
    check_up_to_date(read_tree(), idle=() if params.needs_encoders else ["encode"])
    check_files(corpus)
    for name, url in corpus.downloads.items():
        if name in corpus.files.values() and not Path(name).exists():
            download(url, Path(name))
    for name in params.classic.lexicons:
        if not Path(name).is_file():
            raise InputError(f"{name} does not exist. Correct classic.lexicons in params.yaml.")

    check_apart(params, [paths.scratch, paths.checkpoints, *all_outs()])
    for abandoned in paths.scratch.iterdir():  # By a stage that was killed.
        shutil.rmtree(abandoned)
    folder = job.folder(paths.fingerprints)
    plain = (Stage(name, params) for name in STAGES if name != "candidate")
    for stage in (*plain, *(Stage("candidate", params, kind) for kind in kinds)):
        write_json(folder / str(stage), stage.fingerprint())
    # `compare` depends on this folder, and DVC wants it to exist even when it has no candidates.
    write_json(job.file(paths.candidates / "kinds.json"), kinds)
