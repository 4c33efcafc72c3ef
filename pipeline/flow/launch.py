"""`seqcnn flow` and `seqcnn ui`. Prefect reads its settings on import, so that comes last."""

import os
import secrets
import signal
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from seqcnn.model.errors import InputError
from seqcnn.model.log import log
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.execution.ports import LOOPBACK, keep_loopback_from_proxies, listen
from seqcnn.pipeline.flow.dvc_stages import process_group
from seqcnn.pipeline.workspace.commands import PYTHON

HOME = Path(".prefect")
_SECONDS_TO_START = 300
_NO_REPORTING = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}


def run_once(assignments: list[str]) -> None:
    _prepare()
    own_server = os.environ.get("PREFECT_API_URL")
    with nullcontext() if own_server else _server(0, with_ui=False):
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        from seqcnn.pipeline.flow.run import train_classifier

        try:
            state = train_classifier(other_params="\n".join(assignments), return_state=True)
        except RuntimeError as error:
            raise InputError(f"{error} Check PREFECT_API_URL, or unset it.") from error
        finally:  # While the server is still there to take them.
            EventsWorker.drain_all()
            APILogWorker.drain_all()
    if not state.is_completed():
        raise InputError(str(state.message))
    log.info(str(state.message))


def serve_ui(port: int) -> None:
    _prepare()
    with suppress(KeyboardInterrupt), _server(port, with_ui=True) as url:
        from prefect import serve
        from prefect.types.entrypoint import EntrypointType

        from seqcnn.pipeline.flow.run import train_classifier

        deployment: Any = train_classifier.to_deployment(
            "train", entrypoint_type=EntrypointType.MODULE_PATH
        )
        form = f"{url}/v2/deployments/deployment/{deployment.apply()}/run"
        print(
            f"Start a run at {form}\nPassword: {_password()}\nCtrl-C ends the server and its runs.",
            flush=True,
        )
        serve(deployment, print_starting_message=False, limit=1)


def _prepare() -> None:
    params_file.read_tree()
    os.environ.update(_NO_REPORTING)
    keep_loopback_from_proxies()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)


@contextmanager
def _server(port: int, *, with_ui: bool) -> Iterator[str]:
    """The workspace's own server, to which this process's settings then point."""
    HOME.mkdir(mode=0o700, exist_ok=True)
    listener, messages = listen(LOOPBACK, port), HOME / "server.log"
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]  # They are meant for another server, or another database.
    os.environ.update(_NO_REPORTING | _settings(url, with_ui))
    command = [*PYTHON, "seqcnn.pipeline.flow.server", str(listener.fileno())]
    log.info("Starting Prefect's server")
    with (
        messages.open("w") as output,
        process_group(
            command, pass_fds=[listener.fileno()], stdout=output, stderr=subprocess.STDOUT
        ),
    ):
        listener.close()
        try:  # The socket holds this request until the server is up, or resets it.
            urllib.request.urlopen(f"{url}/api/health", timeout=_SECONDS_TO_START).close()
        except OSError as error:
            raise InputError(
                f"Prefect's server did not start. Its messages are in {messages}."
            ) from error
        yield url


def _settings(url: str, with_ui: bool) -> dict[str, str]:
    return {
        "PREFECT_HOME": str(HOME.resolve()),
        "PREFECT_API_URL": f"{url}/api",
        "PREFECT_API_AUTH_STRING": _password(),
        "PREFECT_SERVER_API_AUTH_STRING": _password(),
        "PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED": "true",
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": url,
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_UI_ENABLED": str(with_ui),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(HOME.resolve() / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_RUNNER_POLL_FREQUENCY": "1",
        "PREFECT_RUNNER_AUTO_INSTALL_DEPENDENCIES": "false",
    }


def _password() -> str:
    """Made once for the workspace, in the form that Prefect's login asks for."""
    path = HOME / "password"
    if not path.exists():
        path.touch(0o600)
        path.write_text(f"admin:{secrets.token_urlsafe(18)}")
    return path.read_text().strip()
