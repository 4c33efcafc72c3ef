"""Starting points for params.yaml. Each file here has only what differs from the defaults."""

from dataclasses import fields
from importlib.resources import files

from seqcnn.model.errors import InputError
from seqcnn.pipeline.params import Params
from seqcnn.pipeline.params_file import Tree, parse_yaml

_FILES = {
    f.name.removesuffix(".yaml"): f for f in files(__name__).iterdir() if f.name.endswith(".yaml")
}
NAMES = sorted(_FILES)


def read_preset(name: str) -> Tree:
    if name not in NAMES:
        raise InputError(f'There is no preset "{name}". Choose one of: {", ".join(NAMES)}.')
    sections: Tree = {section.name: {} for section in fields(Params)}
    return sections | parse_yaml(_FILES[name].read_bytes(), f"The preset {name}")
