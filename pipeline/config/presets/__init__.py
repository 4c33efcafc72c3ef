"""Starting points for params.yaml. A preset has only the sections that differ from default.yaml."""

from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params_file import Tree, parse_yaml

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("*.yaml"))


def read_preset(name: str) -> Tree:
    if name not in NAMES:
        raise InputError(f'There is no preset "{name}". Choose one of: {", ".join(NAMES)}.')
    files = (Path(__file__).with_name(f"{own}.yaml") for own in ("default", name))
    default, own = (parse_yaml(file.read_bytes(), file.name) for file in files)
    return {**default, **own}
