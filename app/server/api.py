"""The paths that the server answers, and its limits."""

import json
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from importlib.resources import files
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, BeforeValidator, Field
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqcnn.model.classifier import Classifier
from seqcnn.model.errors import InputError
from seqcnn.model.explain.explanation import MAX_EXPLAINED_TOKENS, Explanation
from seqcnn.model.log import log
from seqcnn.pipeline.corpus.records import mend
from seqcnn.pipeline.execution.ports import LOOPBACK_HOSTS, listen
from seqcnn.server.lanes import Lanes

MAX_BYTES, MAX_TEXTS, MAX_EXPLAINED_CHARACTERS = 5_000_000, 1000, MAX_EXPLAINED_TOKENS
_QUICK_WORK, _TEXT_WORK, _EXPLAINING_WORK = 20_000, 200, 10
"""In characters to score: the most of a small request, and what a text or an explained one adds."""
_ENCODED_TEXT_WORK = 4000


def _mended(value: Any) -> Any:
    return mend(value) if isinstance(value, str) else value


class Texts(BaseModel):
    texts: list[str] = Field(max_length=MAX_TEXTS)


class Text(BaseModel):
    text: Annotated[str, Field(max_length=MAX_EXPLAINED_CHARACTERS), BeforeValidator(_mended)]
    label: str | None = Field(None, description="The class to explain; by default the likeliest.")


class Prediction(BaseModel):
    label: str | None = None
    labels: list[str] | None = Field(None, description="For multi-label, in place of `label`.")
    confidence: float
    empty: bool = Field(description="The text has no words.")
    probabilities: dict[str, float]
    needs_review: bool = Field(description="A person should decide.")


class Predictions(BaseModel):
    predictions: list[Prediction]


def _predict(classifier: Classifier, texts: list[str]) -> str:
    found = classifier.classify(texts)
    key = "labels" if classifier.task.multilabel else "label"
    rows = zip(
        found.labels,
        found.confidence,
        found.empty,
        found.probabilities,
        found.needs_review,
        strict=True,
    )
    predictions = [
        Prediction(
            **{key: name},
            confidence=confidence,
            empty=bool(no_words),
            probabilities=dict(zip(classifier.task.classes, probabilities, strict=True)),
            needs_review=bool(needs_review),
        )
        for name, confidence, no_words, probabilities, needs_review in rows
    ]
    return Predictions(predictions=predictions).model_dump_json(exclude_none=True)


def _explain(classifier: Classifier, request: Text) -> str:
    return json.dumps(asdict(classifier.explain(request.text, request.label)))


def create_app(classifier: Classifier) -> FastAPI:
    lanes, page = Lanes(classifier), files(__name__).joinpath("page.html").read_text("utf-8")
    text_work = _ENCODED_TEXT_WORK if classifier.cascade.costly else _TEXT_WORK
    # FastAPI's own documentation pages would load scripts from the internet.
    app = FastAPI(title="seqcnn", docs_url=None, redoc_url=None, lifespan=lambda _: lanes)
    app.add_middleware(_BodyLimit)

    @app.post("/predict", response_model=Predictions)
    async def predict(request: Texts) -> Response:
        work = sum(len(text) + text_work for text in request.texts)
        answer = await lanes.run(_predict, request.texts, is_large=work > _QUICK_WORK)
        return Response(answer, media_type="application/json")

    @app.post("/explain", response_model=Explanation)
    async def explain(request: Text) -> Response:
        work = len(request.text) * _EXPLAINING_WORK
        answer = await lanes.run(_explain, request, is_large=work > _QUICK_WORK)
        return Response(answer, media_type="application/json")

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "classes": classifier.task.classes, **classifier.about}

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(page)

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> JSONResponse:
        return _refusal(422, str(error))

    @app.exception_handler(BrokenExecutor)
    async def report_loss(_: Request, __: BrokenExecutor) -> JSONResponse:
        return _refusal(503, "The worker was killed, perhaps for lack of memory. Try again.")

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        return _refusal(
            422, f"{where}: {first['msg']}. Send application/json, as /openapi.json describes."
        )

    return app


def serve(classifier: Classifier, host: str, port: int) -> None:
    socket, app = listen(host, port), create_app(classifier)
    if host in LOOPBACK_HOSTS:  # Or a web page could reach us under a name of its own.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK_HOSTS)
    log.info(f"Serving on http://{host}:{port} until Ctrl-C")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([socket])


def _refusal(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": mend(detail)}, status)


class _BodyLimit:
    """Counts the bytes as they come, because a chunked request states no length."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BYTES:
                raise HTTPException(
                    413, f"A request may hold {MAX_BYTES:,} bytes. Send fewer texts."
                )
            return message

        await self._app(scope, counted, send)
