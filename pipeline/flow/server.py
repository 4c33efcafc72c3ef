"""Prefect's server behind a guard. `launch` runs this module on a socket that it opened."""

import socket
import sys

import uvicorn
from prefect.server.api.server import create_app
from prefect.settings import get_current_settings
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqcnn.pipeline.execution.ports import LOOPBACK_HOSTS

_NOTHING_FROM_OUTSIDE = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
)


def guard(app: ASGIApp) -> ASGIApp:
    """Refuses requests from other sites' pages, and keeps the UI from calling other sites."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _NOTHING_FROM_OUTSIDE
            await send(message)

        if scope["type"] == "lifespan" or _is_ours(Headers(scope=scope)):
            await app(scope, receive, send_with_policy)
        else:
            await PlainTextResponse("Only this server's own pages may call it.", 403)(
                scope, receive, send
            )

    return guarded


def _is_ours(headers: Headers) -> bool:
    host = headers.get("host", "")
    is_same_origin = headers.get("origin") in (None, f"http://{host}")
    return is_same_origin and host.partition(":")[0] in LOOPBACK_HOSTS


if __name__ == "__main__":
    prefect = create_app(ephemeral=not get_current_settings().server.ui.enabled)
    config = uvicorn.Config(guard(prefect), log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
