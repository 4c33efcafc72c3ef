"""A workspace's dvc.yaml: our stages as they are installed, beside any of the user's own."""

from collections.abc import Collection
from pathlib import Path

from seqcnn.model.errors import InputError
from seqcnn.model.files import digest, replacing
from seqcnn.pipeline.config.params import OUT_OF_SCOPE, split_of
from seqcnn.pipeline.config.params_file import Tree, parse_yaml, write_yaml
from seqcnn.pipeline.workspace.graph import STAGES, entries, read_graph

GRAPH_FILE = Path("dvc.yaml")


def graph_for(params: Tree) -> Tree:
    """DVC fails on a section that a stage lists and params.yaml lacks, so those are not listed."""
    graph = read_graph()
    for entry in entries(graph).values():
        for key in _missing(entry, params):
            entry["params"].remove(key)
    return graph


def check_up_to_date(params: Tree, idle: Collection[str]) -> None:
    """It may lack the `idle` stages, whose outputs no other reads."""
    theirs = entries(_read())
    has_strangers = OUT_OF_SCOPE in map(split_of, params["corpus"]["files"])
    if has_strangers and OUT_OF_SCOPE not in str(theirs.get("train")):
        raise InputError(f"dvc.yaml does not watch {OUT_OF_SCOPE}. Run: seqcnn upgrade")
    for name in STAGES:
        if name in idle and name not in theirs:
            continue
        if name not in theirs:
            raise InputError(f"dvc.yaml lacks the stage {name}. Run: seqcnn upgrade")
        for key in _missing(theirs[name], params):
            raise InputError(f"dvc.yaml lists {key}, which params.yaml lacks. Run: seqcnn upgrade")


def upgrade(params: Tree) -> Path | None:
    """Returns where the old file is kept, or None if there was nothing to change."""
    ours, graph = graph_for(params), _read()
    for name, entry in ours["stages"].items():
        graph["stages"].setdefault(name, entry).update(entry)
    plots = graph.setdefault("plots", [])
    plots.extend([plot for plot in ours["plots"] if plot not in plots])
    if graph == _read():
        return None
    old = GRAPH_FILE.copy(Path(f"{GRAPH_FILE}.{digest(GRAPH_FILE)[:8]}.old"))
    with replacing(GRAPH_FILE) as new:
        new.write_text(write_yaml(graph), "utf-8")
    return old


def _read() -> Tree:
    return parse_yaml(GRAPH_FILE.read_bytes(), "dvc.yaml")


def _missing(entry: Tree, params: Tree) -> list[str]:
    keys = (key for key in entry.get("params", []) if isinstance(key, str))
    return [key for key in keys if key.partition(".")[0] not in params]
