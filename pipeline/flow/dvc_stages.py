"""Reading DVC's graph, and running one stage of it."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from graphlib import TopologicalSorter
from typing import Any

import pydot

from seqcnn.model.errors import InputError
from seqcnn.pipeline.workspace.commands import DVC, environment, output_of
from seqcnn.pipeline.workspace.locks import INSIDE_FLOW

_SECONDS_TO_STOP = 5
_DVC_CHATTER = (
    *("To track the changes", "\tgit add", "To enable auto", "\tdvc config", "Use `dvc push`"),
    *("Updating lock file", "Generating lock file", "Data and pipelines are up to date"),
)


def stage_graph() -> dict[str, list[str]]:
    """Each stage with those that it needs, in an order in which they can run."""
    [graph] = pydot.graph_from_dot_data(output_of(*DVC, "dag", "--dot")) or []
    needs: dict[str, list[str]] = {node.get_name().strip('"'): [] for node in graph.get_nodes()}
    for edge in graph.get_edges():
        earlier, later = str(edge.get_source()).strip('"'), str(edge.get_destination()).strip('"')
        needs[later].append(earlier)
    return {stage: needs[stage] for stage in TopologicalSorter(needs).static_order()}


def reproduce(stage: str, log: Callable[[str], None]) -> bool:
    """Returns whether the stage had to run. A failure carries the stage's own message."""
    command = [*DVC, "--wait-for-lock", "repro", "--single-item", stage]
    variables = environment() | {INSIDE_FLOW: "1", "PYTHONUNBUFFERED": "1"}
    lines = []
    with process_group(
        command,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        assert process.stdout is not None
        for line in map(str.rstrip, process.stdout):
            if line and not line.startswith(_DVC_CHATTER):
                log(line)
                lines.append(line)
        if process.wait():
            own = [line.removeprefix("Error: ") for line in lines if line.startswith("Error: ")]
            raise InputError(own[-1] if own else "\n".join(lines[-2:]))
    return any(line.startswith("Running stage") for line in lines)


@contextmanager
def process_group(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """A process that ends with the block, along with all that it started."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
