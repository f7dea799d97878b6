"""Files and sounds as answers, whole or by `Range`."""

import re
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse, StreamingResponse

from ...delivery.playback import Wav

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
    size = source.size
    headers = {"Accept-Ranges": "bytes"}
    start, stop = 0, size
    if asked := re.fullmatch(r"bytes=(?!-$)([0-9]{0,18})-([0-9]{0,18})", request.headers.get("range", "")):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        stop = min(size, int(last) + 1) if first and last else size
        if start >= stop:
            return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    return StreamingResponse(source.chunks(start, stop), 206 if asked else 200, headers, "audio/wav")
