"""What `seqcnn stage` does: run one stage in the current workspace."""

import pkgutil
from importlib import import_module
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.pipeline import params_file, stages, torchrun
from seqcnn.pipeline.console import quiet
from seqcnn.pipeline.fingerprints import source_fingerprint
from seqcnn.pipeline.graph import Stage
from seqcnn.pipeline.locks import stage_lock
from seqcnn.pipeline.outputs import staged_outputs
from seqcnn.pipeline.params import Params


def run_stage(name: str, key: str | None = None) -> None:
    names = [module.name for module in pkgutil.iter_modules(stages.__path__)]
    if name not in names:
        raise InputError(f'There is no stage "{name}". Choose one of: {", ".join(names)}.')
    stage, params = Stage(name, key), params_file.load()
    if name == "train" and params.runtime.ranks > 1 and not torchrun.is_rank():
        torchrun.launch(params.runtime.ranks, "stage", name)
        return
    follower = torchrun.is_follower()
    with (
        quiet(True) if follower else stage_lock(),
        staged_outputs(str(stage), lambda: stage.identity(params), follower) as outputs,
    ):
        before = _watched(stage, params)
        import_module(f"{stages.__name__}.{name}").run(params, outputs, *filter(None, [key]))
        # DVC looks at these after the stage, and would take new ones for those that were used.
        for what, now in _watched(stage, params_file.load()).items():
            if now != before.get(what):
                outputs.forget_checkpoints()
                raise InputError(f"{what} while {stage} ran. Run it again.")


def _watched(stage: Stage, params: Params) -> dict[str, Any]:
    """All that the stage depends on, each under the words for its change."""
    return {
        **{f"{key} changed in params.yaml": value for key, value in stage.params(params).items()},
        **{f"{dep} changed": source_fingerprint(str(dep)) for dep in stage.deps(params)},
        "A param, a file that one names, or seqcnn itself changed": stage.fingerprint(params),
    }
