"""The agents' HTTP API: a route for each tool that declares one, the hand-over of files, and job events."""

import time
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response

from ...schema.connection import AGENT_API, CLIENT_HEADER
from ...schema.errors import HitpointError
from ...schema.handover import Handover
from ...schema.jobs import Job
from ...schema.tools import TOOLS, Tool
from ...schema.validation import validate
from ..handlers import Call, Handlers
from .event_stream import event_stream
from .session import Session
from .wire import answer, json_body, receive_file, while_wanted


class _RateLimit:
    """A bucket that holds one second's worth of requests."""

    def __init__(self) -> None:
        self._used = 0.0
        self._at = time.monotonic()

    def count(self, per_second: int) -> None:
        now = time.monotonic()
        self._used = max(0, self._used - (now - self._at) * per_second)
        self._at = now
        if self._used + 1 > per_second:
            message = f"There are more than {per_second} requests a second."
            raise HitpointError("rate_limited", message, hint="Wait on a job, or listen to `/events`.")
        self._used += 1


def agent_routes(handlers: Handlers, session: Session) -> APIRouter:
    router = APIRouter(prefix=AGENT_API)
    rate = _RateLimit()

    def admit(request: Request) -> Call:
        session.admit(AGENT_API, request.headers.get("authorization", ""))
        call = Call(agent=unquote(request.headers.get(CLIENT_HEADER, "")), detach=True)
        rate.count(call.settings.requests_per_second)
        with call.acting():
            return call

    def endpoint(tool: Tool) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            call = admit(request)
            given = dict(request.query_params) if request.method == "GET" else await json_body(request)
            for key, value in request.path_params.items():
                if given.setdefault(key, value) != value:
                    raise HitpointError("invalid_request", f"`{key}` differs from the path's.", f"/{key}", "Omit it.")
            call = call.model_copy(update={"arguments": given})
            result = await while_wanted(request, lambda: handlers.call(tool.name, call))
            if tool.is_job and isinstance(result, Job):
                return answer(result, 202) if result.job_id else answer(result.result or {})
            return answer(result)

        return handle

    for tool in TOOLS.values():
        if tool.route:
            method, path = tool.route.split()
            router.add_api_route(path, endpoint(tool), methods=[method])

    @router.post("/audio")
    async def hand_over(request: Request) -> Response:
        call = admit(request)
        return await receive_file(request, validate(Handover, dict(request.query_params)), call, session)

    @router.get("/events")
    async def events(request: Request) -> Response:
        call = admit(request)
        authorization = request.headers["authorization"]
        return event_stream(
            request,
            handlers.jobs.events,
            lambda: Call(agent=call.agent),
            lambda: not session.stopping.is_set() and session.accepts(AGENT_API, authorization),
        )

    return router
