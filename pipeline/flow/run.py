"""The flow: a form, then one task for each stage."""

import logging
from typing import Annotated, Any

from prefect import State, flow, get_run_logger, task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import FailedRun
from prefect.states import Completed, Failed
from pydantic import Field

from seqcnn.model.errors import InputError
from seqcnn.pipeline.flow.artifacts import publish_results
from seqcnn.pipeline.flow.dvc_stages import reproduce, stage_graph
from seqcnn.pipeline.flow.form import save_form
from seqcnn.pipeline.workspace.locks import lock_workspace

# After a run that has said why it failed, Prefect would log a traceback of its own engine.
logging.getLogger("prefect.flow_runs").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], FailedRun))
)


# Prefect stores a form's defaults when the flow is served. So all are empty, which means "as in
# params.yaml": real values would undo every later edit of that file.
@flow(name="seqcnn")
def train_classifier(
    train_file: str = "",
    dev_file: str = "",
    test_file: str = "",
    unlabeled_file: str = "",
    text_column: str = "",
    label_column: str = "",
    epochs: Annotated[int, Field(ge=0)] = 0,
    other_params: str = "",
) -> State[Any]:
    """Run the stages that are out of date. What you fill in is saved to params.yaml first.

    Args:
        train_file: A path, absolute or from the workspace. An empty field changes nothing.
        label_column: A name, or a list of 0/1 columns, such as [spam, urgent]
        epochs: Sets train.epochs; 0 changes nothing.
        other_params: KEY=VALUE for any param, one on each line, such as glove.dim=100
    """
    form = {
        "corpus.files.train": train_file.strip(),
        "corpus.files.dev": dev_file.strip(),
        "corpus.files.test": test_file.strip(),
        "corpus.files.unlabeled": unlabeled_file.strip(),
        "corpus.text_column": text_column,
        "corpus.label_column": label_column,
        "train.epochs": epochs,
    }
    with lock_workspace(lambda: get_run_logger().info("Waiting for another run in this workspace")):
        try:
            save_form(form, other_params.splitlines())
            graph = stage_graph()
        except InputError as error:
            get_run_logger().error("%s", error)
            return Failed(message=str(error))
        return _run_stages(graph)


def _run_stages(graph: dict[str, list[str]]) -> State[Any]:
    """One at a time, because each stage uses every core."""
    progress: Any = create_progress_artifact(0, description="Stages done")
    states: dict[str, State[Any]] = {}
    for stage, needs in graph.items():
        named = _stage.with_options(
            name=stage, task_run_name=stage.replace("{", "{{").replace("}", "}}")
        )
        states[stage] = named(stage, wait_for=[states[need] for need in needs], return_state=True)
        if not states[stage].is_completed():
            return Failed(message=f"{stage}: {states[stage].message}")
        update_progress_artifact(progress, 100 * len(states) / len(graph))
    return Completed(message=publish_results())


@task(cache_policy=NO_CACHE)
def _stage(stage: str) -> State[Any]:
    try:
        ran = reproduce(stage, lambda line: get_run_logger().info("%s", line))
    except InputError as error:
        return Failed(message=str(error))
    return Completed() if ran else Completed(name="Cached", message="DVC has this result already.")
