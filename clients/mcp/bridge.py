"""Calls the service for one agent, off the event loop."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from mcp.server import ServerRequestContext

from ...schema.home import Home
from ...schema.tools import TOOLS
from ..connect import connect, find_current_service
from ..service import Json, Service
from .files import FileHandover

T = TypeVar("T")
_START_S = 45
"""Most clients give up on a call after a minute."""


class Bridge:
    _service: Service

    def __init__(self, agent: str) -> None:
        self._agent = agent

    async def connect(self, on_start: Callable[[], Awaitable[None]] | None = None) -> None:
        if not (service := await _in_thread(lambda: find_current_service(Home.current()))):
            if on_start:
                await on_start()
            service = await _in_thread(lambda: connect(lambda *_: None, _START_S, in_closed_job=True))
        self._service = replace(service, agent=self._agent)

    async def call(self, tool: str, arguments: Json) -> Json:
        def call() -> Json:
            with FileHandover(self._service, TOOLS[tool].files if tool in TOOLS else ()) as files:
                return self._service.call(tool, files.with_ids(arguments), unread=files.unread)

        return await _in_thread(call)


def bridge_for(context: ServerRequestContext) -> Bridge:
    """The agent goes by its client's name."""
    client = context.session.client_params
    return Bridge(client.client_info.name if client else "")


async def _in_thread(work: Callable[[], T]) -> T:
    """Each has its own limiter, so that calls which wait never hold up standard input and output."""
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=CapacityLimiter(1))
