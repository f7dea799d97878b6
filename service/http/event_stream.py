"""Job events, and for the dashboard the changes of the store, as server-sent events."""

import json
import re
import time
from collections.abc import AsyncIterator, Callable

import anyio
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from ...schema.errors import HitpointError
from ...store.revisions import Revisions
from ..events import Event, Events
from ..handlers import Call

_POLL_S = 0.05
_KEEP_ALIVE_S = 15


def event_stream(
    request: Request,
    events: Events,
    listener: Callable[[], Call],
    is_open: Callable[[], bool],
    *,
    with_changes: bool = False,
) -> StreamingResponse:
    """It goes on from `Last-Event-ID`, or else from now, for as long as the listener is allowed in."""
    given = request.headers.get("last-event-id", "")
    if not re.fullmatch("[0-9]{0,18}", given):
        raise HitpointError("invalid_request", "`Last-Event-ID` is not an event's id.", hint="0 is before all events.")
    start = int(given) if given else events.latest

    def after(last_id: int) -> tuple[list[Event], int]:
        with listener().acting():
            return events.after(last_id)

    async def lines() -> AsyncIterator[str]:
        revisions = await run_in_threadpool(Revisions) if with_changes else None
        try:
            async for line in follow(revisions):
                yield line
        finally:
            if revisions:
                revisions.close()

    async def follow(revisions: Revisions | None) -> AsyncIterator[str]:
        last_id = start
        told = None
        spoke = time.monotonic()
        yield f"retry: 1000\nid: {start}\n\n"
        while is_open():
            if revisions and (now := await run_in_threadpool(revisions.current)) != told:
                told = now
                yield f"event: change\ndata: {json.dumps(now)}\n\n"
            if last_id != events.latest:
                try:
                    found, last_id = await run_in_threadpool(after, last_id)
                except HitpointError:
                    return
                for number, job in found:
                    yield f"id: {number}\nevent: job\ndata: {job.model_dump_json()}\n\n"
            if time.monotonic() - spoke > _KEEP_ALIVE_S:
                spoke = time.monotonic()
                yield ":\n\n"
            await anyio.sleep(_POLL_S)

    return StreamingResponse(lines(), media_type="text/event-stream")
