"""The dashboard's routes for what jobs wrote. `reel` is the folder name of a show's reel."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from ...delivery import listening
from ...delivery.archive import zip_chunks, zip_stem
from ...delivery.delivered import deliveries_of, find_delivery
from .media import media
from .wire import answer

router = APIRouter(prefix="/jobs/{job_id}")


@router.get("/reels")
def show_reels(job_id: str) -> Response:
    return answer({"reels": [delivery.subfolder for delivery in deliveries_of(job_id) if delivery.subfolder]})


@router.get("/files/{name}")
@router.get("/reels/{reel}/files/{name}")
def job_file(job_id: str, name: str, request: Request, reel: str | None = None) -> Response:
    return media(request, listening.job_file(job_id, name, reel))


@router.get("/written/{number}")
@router.get("/reels/{reel}/written/{number}")
def written_file(job_id: str, number: str, request: Request, reel: str | None = None) -> Response:
    return media(request, listening.written_file(job_id, number, reel))


@router.get("/sound")
@router.get("/reels/{reel}/sound")
def track_sound(job_id: str, request: Request, reel: str | None = None) -> Response:
    return media(request, listening.track_sound(job_id, reel))


@router.get("/zip")
@router.get("/reels/{reel}/zip")
def whole_delivery(job_id: str, reel: str | None = None, only: str = "") -> Response:
    """`only=left` accepts a delivery that has lost files."""
    delivery = find_delivery(job_id, reel)
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(zip_stem(delivery), safe='')}.zip"}
    return StreamingResponse(zip_chunks(delivery, what_is_left=only == "left"), 200, headers, "application/zip")
