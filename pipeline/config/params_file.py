"""Reading, checking and editing params.yaml."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from seqcnn.model.errors import InputError
from seqcnn.pipeline.config.params import Corpus, Params

PARAMS_FILE = Path("params.yaml")
type Tree = dict[str, Any]
"""Params as YAML gives them, not yet checked."""
_SWITCHES = {own.name for own in fields(Corpus) if own.type in (bool, bool | None)}


def load() -> Params:
    return validate(read_tree())


def read_tree() -> Tree:
    if not PARAMS_FILE.is_file():
        raise InputError(
            f"There is no params.yaml in {Path.cwd()}. "
            "Change to a workspace, or make one with: seqcnn init DIR"
        )
    tree = parse_yaml(PARAMS_FILE.read_bytes(), "params.yaml")
    if not isinstance(tree, dict):
        raise InputError("params.yaml must be a mapping of sections, as `seqcnn init` writes it.")
    return tree


def parse_yaml(text: str | bytes, name: str) -> Any:
    """Read as DVC reads it, by YAML 1.2: `1e-5` is a number, and `no` is Norwegian."""
    try:
        return YAML().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{name}, line {mark.line + 1}," if mark else name
        raise InputError(f"{where} is not YAML: {getattr(error, 'problem', error)}.") from error


def write_yaml(tree: Tree) -> str:
    """A tree from `read_tree`, with its comments."""
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.indent(sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(tree, text)
    return text.getvalue()


def validate(tree: Tree) -> Params:
    # By way of JSON, where strict mode takes a mapping for a dataclass and a list for a tuple.
    text = json.dumps(_names_as_text(tree), default=str)
    try:
        return TypeAdapter(Params).validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        errors = sorted(error.errors(), key=lambda details: details["type"] == "missing")
        raise InputError(_explain(errors[0])) from error


def assign(tree: Tree, assignment: str) -> None:
    """Apply one `KEY=VALUE`, where KEY is dotted and VALUE is YAML."""
    key, equals, value = assignment.partition("=")
    if not equals:
        raise InputError(f'"{assignment}" should be KEY=VALUE, such as train.epochs=3.')
    put(tree, key.strip(), parse_yaml(value, f"The value of {key}"))


def put(tree: Tree, key: str, value: Any) -> None:
    *sections, name = key.split(".")
    for section in sections:
        tree = tree.setdefault(section, {})
        if not isinstance(tree, dict):
            raise InputError(f"{key} is not a param, because {section} has no parts.")
    tree[name] = value


def _names_as_text(tree: Tree) -> Tree:
    """YAML reads a class or a column that is named 1 as a number, but to us it is a name."""
    corpus, split = tree.get("corpus"), tree.get("split")
    if not isinstance(corpus, dict):
        return tree
    if isinstance(split, dict) and type(split.get("time_column")) is int:
        tree = {**tree, "split": {**split, "time_column": str(split["time_column"])}}

    def name(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(name, value))
        return json.dumps(value) if isinstance(value, int | float) else value

    names = {key: own if key in _SWITCHES else name(own) for key, own in corpus.items()}
    if isinstance(names.get("labels"), dict):
        names["labels"] = {name(old): name(new) for old, new in names["labels"].items()}
    return {**tree, "corpus": names}


def _explain(error: ErrorDetails) -> str:
    path = [str(part) for part in error["loc"]]
    key = ".".join(part for part in path if part != "str")
    match error["type"]:
        case "unexpected_keyword_argument":
            return f"{key} is not a param. Did you mean {_nearest(path)}?"
        case "missing":
            return f"params.yaml has no {key} section. Add one, as `seqcnn init` writes it."
        case "value_error":
            return f"In params.yaml, {key + '.' if key else ''}{error['ctx']['error']}."
    rule = error["msg"].replace("Input", "it").replace("an object", "a mapping")
    return f"{key} is {json.dumps(error['input'])}, but {rule}. Correct it in params.yaml."


def _nearest(path: Sequence[str]) -> str:
    """The param of that name in another section, or else the most alike in this one."""
    known = list(_paths(Params, (), path))
    elsewhere = [other for other in known if other[-1] == path[-1]]
    beside = {other[-1]: other for other in known if list(other[:-1]) == list(path[:-1])}
    close = get_close_matches(path[-1], beside, 1, 0.75 if elsewhere else 0)
    return ".".join(beside[close[0]] if close else elsewhere[0])


def _paths(
    section: Any, prefix: tuple[str, ...], typed: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    for field in fields(section):
        path = (*prefix, field.name)
        yield path
        if is_dataclass(field.type):
            yield from _paths(field.type, path, typed)
        elif entries := [kind for kind in get_args(field.type) if is_dataclass(kind)]:
            name = typed[1] if len(typed) > 1 and typed[0] == field.name else "NAME"
            yield from _paths(entries[0], (*path, name), typed)
