"""Bodies in, and answers and errors out."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from anyio import from_thread
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from ...schema import limits
from ...schema.base import Request as Arguments
from ...schema.errors import HitpointError
from ...schema.handover import Handover
from ...schema.json_file import read_json
from ...store import handovers
from ...store.progress import MONITOR, JobStopped, Monitor
from ..handlers import Call
from ..jobs import explain
from .session import Session

T = TypeVar("T")

STATUSES = {
    400: ("invalid_request", "invalid_destination"),
    401: ("unverified",),
    403: ("agent_access_disabled", "takes_not_shared", "samples_not_shared", "forbidden"),
    404: ("not_found", "nothing_open"),
    409: ("idempotency_conflict", "not_running", "stale_version", "already_exists"),
    429: ("busy", "rate_limited", "quota_exceeded"),
    500: ("internal_error",),
}
OTHER_REFUSAL = 422
TOO_LARGE = 413
_BLOCK_BYTES = 2**21
_DRAINED_BYTES = 10**9
"""Some clients read no answer until they have sent everything. A refused body of up to this size is let run out,
and so is any from the MCP server, which has asked beforehand."""


class Hello(Arguments):
    nonce: str = Field(pattern="^[0-9a-fA-F]{32,64}$")


class BodyTooLarge(HitpointError):
    pass


def answer(result: BaseModel | dict[str, Any], status: int = 200) -> Response:
    text = result.model_dump_json() if isinstance(result, BaseModel) else json.dumps(result)
    return Response(text, status, media_type="application/json")


def refusal(error: HitpointError, status: int | None = None) -> Response:
    usual = next((status for status, codes in STATUSES.items() if error.code in codes), OTHER_REFUSAL)
    body = error.to_json()
    response = answer({"error": body}, status or (TOO_LARGE if isinstance(error, BodyTooLarge) else usual))
    if "retry_after_s" in body:
        response.headers["Retry-After"] = str(body["retry_after_s"])
    if error.code == "unverified":
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def while_wanted(request: Request, work: Callable[[], T]) -> T:
    """Runs `work` on a thread, and asks it to stop if the client hangs up. The request's body has been read."""
    monitor = Monitor()

    async def listen() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        monitor.stop.set()

    def run() -> T:
        MONITOR.set(monitor)
        return work()

    listening = asyncio.create_task(listen())
    try:
        return await run_in_threadpool(run)
    except JobStopped:
        raise ClientDisconnect from None
    finally:
        listening.cancel()


async def json_body(request: Request, largest: int = limits.SHEET_BYTES) -> dict[str, Any]:
    body = bytearray()
    chunks = request.stream()
    while max(len(body), _declared_bytes(request)) <= largest:
        if not (chunk := await anext(chunks, b"")):
            break
        body += chunk
    else:
        raise BodyTooLarge("invalid_request", f"The body is over {largest // 10**6} MB.", hint="Split the sheet.")
    data = await run_in_threadpool(read_json, bytes(body), "body") if body else {}
    if not isinstance(data, dict):
        raise HitpointError("invalid_request", "The body is not a JSON object.", hint="Send the arguments in braces.")
    return data


async def receive_file(
    request: Request, asked: Handover, call: Call, session: Session, asset_id: str | None = None
) -> Response:
    chunks = request.stream()
    declared_bytes = _declared_bytes(request)

    async def next_chunks() -> bytes:
        """Many at once, since each passage between the threads takes longer than a chunk does to write."""
        block = []
        while sum(map(len, block)) < _BLOCK_BYTES and (chunk := await anext(chunks, b"")):
            block.append(chunk)
        session.last_used = time.monotonic()
        return b"".join(block)

    def arriving() -> Iterator[bytes]:
        while block := from_thread.run(next_chunks):
            yield block

    def receive() -> Response:
        try:
            with call.acting():
                return answer(handovers.receive(asked, arriving(), declared_bytes, quota_of(asked, call), asset_id))
        except OSError as error:
            raise explain(error) from None

    try:
        return await run_in_threadpool(receive)
    except HitpointError as error:
        response = refusal(error)
        if declared_bytes > _DRAINED_BYTES and not asset_id:
            response.headers["Connection"] = "close"
        return response


def quota_of(asked: Handover, call: Call) -> int:
    return call.settings.movie_bytes_per_day if asked.is_movie else call.settings.handover_bytes_per_day


def _declared_bytes(request: Request) -> int:
    return int(request.headers.get("content-length", 0))
