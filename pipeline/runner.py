"""What `seqcnn stage` does: run one stage in the current workspace."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.model.log import printing
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.execution import torchrun
from seqcnn.pipeline.workspace.fingerprints import source_fingerprint
from seqcnn.pipeline.workspace.graph import STAGES, Stage
from seqcnn.pipeline.workspace.job import Job
from seqcnn.pipeline.workspace.locks import lock_workspace
from seqcnn.pipeline.workspace.paths import Paths


def run_stage(name: str, key: str | None = None) -> None:
    if name not in STAGES:
        raise InputError(f'There is no stage "{name}". Choose one of: {", ".join(STAGES)}.')
    stage = Stage(name, params_file.load(), key)
    runtime, is_follower = stage.params.runtime, torchrun.is_follower()
    if name == "train" and runtime.ranks > 1 and not torchrun.is_rank():
        torchrun.launch(runtime.ranks, "stage", name)
        return
    with (
        printing(logging.ERROR) if is_follower else lock_workspace(),
        Job(stage, Paths(), is_follower) as job,
        torchrun.process_group(runtime) if name == "train" else nullcontext(),
    ):
        before = _watched(stage)
        job.run()
        # DVC looks at these after the stage, and would take new ones for those that were used.
        for what, now in _watched(Stage(name, params_file.load(), key)).items():
            if now != before.get(what):
                job.forget_checkpoints()
                raise InputError(f"{what} while {stage} ran. Run it again.")


def _watched(stage: Stage) -> dict[str, Any]:
    """All that the stage depends on, each under the words for its change."""
    return {
        **{f"{key} changed in params.yaml": value for key, value in stage.values().items()},
        **{f"{dep} changed": source_fingerprint(str(dep)) for dep in stage.deps(Path())},
        "A file that a param names, or seqcnn itself, changed": stage.fingerprint(),
    }
