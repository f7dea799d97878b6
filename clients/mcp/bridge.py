"""Calls the service for one agent, off the event loop."""

import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from anyio import CapacityLimiter, from_thread, to_thread
from mcp.server import ServerRequestContext

from ...schema.home import Home
from ...schema.tools import TOOLS
from ..connect import connect, find_current_service
from ..service import Json, Service
from .files import FileHandover, with_paths

T = TypeVar("T")
_START_S = 45
"""Most clients give up on a call after a minute."""
_COPY_S = 40
"""How long into a call it waits for a movie's copy."""


class Bridge:
    _service: Service

    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._deadline = time.monotonic() + _COPY_S

    async def connect(self, on_start: Callable[[], Awaitable[None]] | None = None) -> None:
        if not (service := await _in_thread(lambda: find_current_service(Home.current()))):
            if on_start:
                await on_start()
            service = await _in_thread(lambda: connect(lambda *_: None, _START_S, in_closed_job=True))
        self._service = replace(service, agent=self._agent)

    async def call(self, tool: str, arguments: Json, tell: Callable[[str], Awaitable[None]] | None = None) -> Json:
        async def on_copying(message: str) -> None:
            if tell:
                await tell(message)

        given_up = threading.Event()
        service = replace(self._service, given_up=given_up)  # Not for a movie's copy, which outlasts the call.

        def call() -> Json:
            fields = TOOLS[tool].files if tool in TOOLS else ()
            with FileHandover(self._service, fields, self._deadline, partial(from_thread.run, on_copying)) as files:
                return with_paths(service.call(tool, files.with_ids(arguments), unread=files.unread))

        try:
            return await _in_thread(call)
        finally:
            given_up.set()


def bridge_for(context: ServerRequestContext) -> Bridge:
    """The agent goes by its client's name."""
    client = context.session.client_params
    return Bridge(client.client_info.name if client else "")


async def _in_thread(work: Callable[[], T]) -> T:
    """Each has its own limiter, so that calls which wait never hold up standard input and output."""
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=CapacityLimiter(1))
