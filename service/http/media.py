"""Files and sounds as answers, whole or by `Range`."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse, StreamingResponse

from ...delivery.playback import Wav

SHORT_BYTES = 2**19
_TYPES = {
    ".wav": "audio/wav",
    ".flac": "audio/flac",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".mov": "video/quicktime",
    ".mp4": "video/mp4",
    ".json": "application/json",
}


def media(request: Request, source: Path | Wav) -> Response:
    if isinstance(source, Path):
        kind = _TYPES.get(source.suffix, "application/octet-stream")
        response = FileResponse(source, media_type=kind, filename=source.name)
        response.chunk_size = 2**18
        return response
    return _ranged(request, source.size, source.chunks, "audio/wav", source.size)


def short_answer(request: Request, path: Path) -> Response:
    """A range is cut short. A video that is paused stops reading, and a long answer would hold its connection."""

    def chunks(start: int, stop: int) -> Iterator[bytes]:
        with path.open("rb") as file:
            file.seek(start)
            for at in range(start, stop, SHORT_BYTES):
                yield file.read(min(SHORT_BYTES, stop - at))

    return _ranged(request, path.stat().st_size, chunks, _TYPES[path.suffix], SHORT_BYTES)


def _ranged(
    request: Request, size: int, chunks: Callable[[int, int], Iterator[bytes]], kind: str, longest_range: int
) -> Response:
    headers = {"Accept-Ranges": "bytes"}
    start, stop = 0, size
    if asked := re.fullmatch(r"bytes=(?!-$)([0-9]{0,18})-([0-9]{0,18})", request.headers.get("range", "")):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        stop = min(size, int(last) + 1) if first and last else size
        stop = min(stop, start + longest_range)
        if start >= stop:
            return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    return StreamingResponse(chunks(start, stop), 206 if asked else 200, headers, kind)
