"""Bodies in, and answers and errors out."""

import json
from collections.abc import Iterator
from typing import Any

from anyio import from_thread
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from ...schema import limits
from ...schema.base import Request as Arguments
from ...schema.errors import HitpointError
from ...schema.handover import Handover
from ...schema.json_file import read_json
from ...schema.validation import validate
from ...store import handovers
from ..handlers import Call
from ..jobs import explain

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


async def receive_file(request: Request, query: dict[str, Any], call: Call) -> Response:
    chunks = request.stream()

    async def next_chunk() -> bytes:
        return await anext(chunks, b"")

    def arriving() -> Iterator[bytes]:
        while chunk := from_thread.run(next_chunk):
            yield chunk

    def receive() -> Response:
        try:
            with call.acting():
                quota = call.settings.handover_bytes_per_day
                return answer(handovers.receive(validate(Handover, query), arriving(), _declared_bytes(request), quota))
        except OSError as error:
            raise explain(error) from None

    return await run_in_threadpool(receive)


def _declared_bytes(request: Request) -> int:
    return int(request.headers.get("content-length", 0))
