"""Runs first and every time: params and files are checked, and each stage gets a fingerprint.

A stage depends on its fingerprint, so it reruns when its installed code changes. The fingerprint
also has params that DVC could watch only as a whole section, or by failing wherever a user leaves
one out.
"""

import pkgutil
import shutil
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.model.files import write_json
from seqcnn.pipeline import paths, stages
from seqcnn.pipeline.corpus_files import check_apart, check_files
from seqcnn.pipeline.downloads import download
from seqcnn.pipeline.graph import Stage
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs) -> None:
    corpus, kinds = params.corpus, params.compare.kinds
    check_files(corpus)
    for name, url in corpus.downloads.items():
        if name in corpus.files.values() and not Path(name).exists():
            download(url, Path(name))
    for name in params.classic.lexicons:
        if not Path(name).is_file():
            raise InputError(f"{name} does not exist. Correct classic.lexicons in params.yaml.")

    plain = [Stage(module.name) for module in pkgutil.iter_modules(stages.__path__)]
    check_apart(params, [paths.SCRATCH, paths.CHECKPOINTS, *(o for s in plain for o in s.outs())])

    for abandoned in paths.SCRATCH.iterdir():  # By a stage that was killed.
        shutil.rmtree(abandoned)
    folder = outputs.folder(paths.FINGERPRINTS)
    for stage in (*plain, *(Stage("candidate", kind) for kind in kinds)):
        write_json(folder / str(stage), stage.fingerprint(params))
    # `compare` depends on this folder, and DVC wants it to exist even when it has no candidates.
    write_json(outputs.file(paths.CANDIDATES / "kinds.json"), kinds)
