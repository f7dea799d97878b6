"""The HTTP routes that the command line uses."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from ..schema import limits
from ..schema.connection import USER_API, proof
from ..schema.errors import HitpointError
from ..schema.validation import validate
from .handlers import Call, Handlers
from .jobs import explain

_LARGEST_BODY = 4 * limits.SHEET_BYTES
_HTTP_STATUS = {"invalid_request": 400, "unverified": 401, "not_found": 404, "busy": 429, "internal_error": 500}


@dataclass
class Session:
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32))
    instance: str = field(default_factory=lambda: secrets.token_hex(8))
    last_used: float = field(default_factory=time.monotonic)


def create_app(handlers: Handlers, session: Session, stop: Callable[[], None]) -> FastAPI:
    def authorise(authorization: Annotated[str, Header()] = "") -> None:
        if not secrets.compare_digest(authorization.encode(), f"Bearer {session.token}".encode()):
            raise HitpointError(
                "unverified", "The token is missing or wrong.", hint="Read it from the connection file."
            )
        session.last_used = time.monotonic()

    app = FastAPI(title="Hitpoint", openapi_url=None)
    private = APIRouter(prefix=USER_API, dependencies=[Depends(authorise)])

    @app.exception_handler(HitpointError)
    def refuse(request: Request, error: HitpointError) -> Response:
        return _json(json.dumps({"error": error.to_json()}), _HTTP_STATUS.get(error.code, 422))

    @app.get(f"{USER_API}/hello")
    async def hello(nonce: Annotated[str, Query(pattern="^[0-9a-f]{32,64}$")]) -> dict[str, str]:
        return {"proof": proof(session.token, nonce, session.instance)}

    def answer(tool: str, body: bytes) -> str:
        try:
            envelope = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise HitpointError("invalid_request", "The body is not JSON.", hint="Send one JSON object.") from error
        try:
            return handlers.call(tool, validate(Call, envelope)).model_dump_json()
        except Exception as error:
            raise explain(error) from None

    @private.post("/tools/{tool}")
    async def call(tool: str, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                raise HitpointError("invalid_request", "The request is too large.", hint="Split the sheet.")
        return _json(await run_in_threadpool(answer, tool, bytes(body)))

    @private.post("/stop")
    def stop_service() -> dict[str, bool]:
        stop()
        return {"stopping": True}

    app.include_router(private)
    return app


def _json(text: str, status: int = 200) -> Response:
    return Response(text, status, media_type="application/json")
