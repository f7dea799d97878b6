"""The frames of the dashboard's filmstrip."""

import re

import anyio.from_thread
import anyio.to_thread
from anyio import CapacityLimiter
from fastapi import APIRouter, Request, Response

from ...picture.filmstrip import cached_frame, small_frame
from ...schema.errors import HitpointError

_NUMBER = re.compile("[0-9]{1,9}")
_MOST_NEIGHBOURS = 100
_KEPT = {"Cache-Control": "private, max-age=31536000, immutable"}


def filmstrip_routes() -> APIRouter:
    """One frame is decoded at a time, in a thread that no other request waits for, and only while the page wants it."""
    router = APIRouter()
    decoder = CapacityLimiter(1)

    @router.get("/pictures/{picture_key}/frames/{frame}")
    async def filmstrip_frame(picture_key: str, frame: str, request: Request) -> Response:
        if not _NUMBER.fullmatch(frame):
            raise HitpointError("not_found", "That is no frame's number.", hint="Count from 0, the movie's first.")
        # A header names the other frames in view, because the browser's cache goes by the address.
        also = [int(text) for text in _NUMBER.findall(request.headers.get("hitpoint-frames", ""))[:_MOST_NEIGHBOURS]]

        def is_wanted() -> bool:
            return not anyio.from_thread.run(request.is_disconnected)

        jpeg = await anyio.to_thread.run_sync(cached_frame, picture_key, int(frame))
        jpeg = jpeg or await anyio.to_thread.run_sync(
            small_frame, picture_key, int(frame), also, is_wanted, limiter=decoder
        )
        return Response(jpeg, media_type="image/jpeg", headers=_KEPT) if jpeg else Response(status_code=204)

    return router
