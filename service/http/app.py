"""The web application, and the door that keeps other sites' pages out of it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...schema.connection import AGENT_API, HOST, USER_API
from ...schema.errors import HitpointError
from ...schema.validation import validate
from ..handlers import Handlers
from .agent_api import agent_routes
from .openapi import openapi
from .page_api import page_routes
from .session import Session
from .user_api import user_routes
from .wire import Hello, answer, refusal

_WAITING_CALLS = 256
"""A call that waits for a job holds a thread."""
_GUARDS = Headers(
    {
        "Content-Security-Policy": (
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self' blob:; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            "require-trusted-types-for 'script'"
        ),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
        "Cache-Control": "no-store",
    }
).raw


def create_app(handlers: Handlers, session: Session) -> ASGIApp:
    app = FastAPI(openapi_url=None, lifespan=_with_threads, redirect_slashes=False)

    @app.exception_handler(HitpointError)
    async def refuse(request: Request, error: HitpointError) -> Response:
        return refusal(error)

    @app.exception_handler(ClientDisconnect)
    async def left(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=400)

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        code = "not_found" if error.status_code == 404 else "invalid_request"
        cause = HitpointError(code, f"{error.detail}.", hint=f"{AGENT_API}/openapi.json lists the routes.")
        response = refusal(cause, error.status_code)
        response.headers.update(error.headers or {})
        return response

    @app.get(f"{USER_API}/hello")
    @app.get(f"{AGENT_API}/hello")
    async def hello(request: Request) -> dict[str, str]:
        api = AGENT_API if request.scope["path"].startswith(AGENT_API) else USER_API
        return session.hello(api, validate(Hello, dict(request.query_params)).nonce)

    @app.get("/openapi.json")
    @app.get(f"{AGENT_API}/openapi.json")
    def document() -> Response:
        return answer(openapi())

    app.include_router(user_routes(handlers, session))
    app.include_router(agent_routes(handlers, session))
    app.include_router(page_routes(handlers, session))
    return _for_this_machine(app, session.port)


@asynccontextmanager
async def _with_threads(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _WAITING_CALLS
    yield


def _for_this_machine(app: ASGIApp, port: int) -> ASGIApp:
    """A foreign `Host` is a page whose name was pointed at loopback; a foreign `Origin` is any other page."""
    hosts = {f"{name}{suffix}" for name in (HOST, "localhost") for suffix in ("", f":{port}")}

    async def door(scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(guard for guard in _GUARDS if guard[0] not in given)]
            await send(message)

        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = headers.get("host", "").lower()
            if host not in hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
                hint = f"Call http://{HOST}:{port} from a program on this machine."
                error = HitpointError("forbidden", "The request has a foreign `Host` or `Origin`.", hint=hint)
                return await refusal(error)(scope, receive, send)
        await app(scope, receive, guarded)

    return door
