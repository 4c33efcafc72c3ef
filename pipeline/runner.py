"""What `seqcnn stage` does: run one stage in the current workspace."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.pipeline import params_file, stages
from seqcnn.pipeline.locks import stage_lock
from seqcnn.pipeline.outputs import staged_outputs
from seqcnn.pipeline.params import Params


def run_stage(name: str, *arguments: str) -> None:
    names = [module.name for module in pkgutil.iter_modules(stages.__path__)]
    if name not in names:
        raise InputError(f'There is no stage "{name}". Choose one of: {", ".join(names)}.')
    params = params_file.load()
    with stage_lock(), staged_outputs() as outputs:
        import_module(f"{stages.__name__}.{name}").run(params, outputs, *arguments)
        # DVC reads the params after the stage, and would take new ones for those that were used.
        now = params_file.load()
        for key in _listed_params(name):
            if _value(now, key) != _value(params, key):
                raise InputError(f"{key} changed in params.yaml while {name} ran. Run it again.")


def _listed_params(name: str) -> list[str]:
    graph = params_file.parse_yaml(Path("dvc.yaml").read_bytes(), "dvc.yaml")
    stage = graph["stages"].get(name, {})
    return [key for key in stage.get("do", stage).get("params", []) if isinstance(key, str)]


def _value(params: Params, key: str) -> Any:
    value: Any = params
    for part in key.split("."):
        value = getattr(value, part, None)
    return value
