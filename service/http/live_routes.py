"""The audio that the dashboard plays for a reel's cues."""

from fastapi import APIRouter, Request, Response

from ...delivery.audio_blocks import audio_block

_FOREVER = {"Cache-Control": "private, max-age=31536000, immutable"}


def live_routes() -> APIRouter:
    router = APIRouter()

    @router.get("/audio/{digest}/{block}")
    def block_of_audio(request: Request) -> Response:
        asked = {name: value for name, value in request.query_params.items() if name != "key"}
        content = audio_block(asked | request.path_params)
        return Response(content, headers=_FOREVER, media_type="application/octet-stream")

    return router
