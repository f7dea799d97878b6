"""The bytes of a movie's proxy, by the movie's key."""

from fastapi import APIRouter, Request, Response

from ...delivery.playback import file_wav
from ...picture.mux.proxy import GUIDE_HEADROOM
from ...picture.proxies import require_proxy
from .media import media, short_answer

picture_routes = APIRouter(prefix="/pictures/{picture_key}")


@picture_routes.get("/video")
def video(picture_key: str, request: Request) -> Response:
    return short_answer(request, require_proxy(picture_key).picture)


@picture_routes.get("/guide")
def guide(picture_key: str, request: Request) -> Response:
    return media(request, file_wav(str(require_proxy(picture_key).guide), GUIDE_HEADROOM))
