"""The dashboard's routes: its own files, the tools as the user, job events, and what it plays."""

import json
import time
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, Request, Response

from ...delivery import listening
from ...schema import limits
from ...schema.errors import HitpointError
from ...schema.handoffs import HANDOFFS
from ...schema.tools import TOOLS
from ..causes import with_places
from ..handlers import Call, Handlers
from . import delivery_routes
from .event_stream import event_stream
from .filmstrip_api import filmstrip_routes
from .live_routes import live_routes
from .media import media
from .page_login import PAGE_API
from .picture_api import picture_routes
from .session import Session
from .wire import answer, json_body, while_wanted

_PAGE = Path(__file__).parent.parent / "dashboard"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def page_routes(handlers: Handlers, session: Session) -> APIRouter:
    files = {path.relative_to(_PAGE).as_posix(): path for path in _PAGE.rglob("*") if path.suffix in _TYPES}
    router = APIRouter()

    @router.get("/dashboard/titles.js")
    async def titles() -> Response:
        by_tool = {tool.name: tool.title for tool in TOOLS.values() if tool.title}
        script = f"export const TITLES = {json.dumps(by_tool)}, TOOL_NAMES = {json.dumps(list(TOOLS))};"
        return Response(script, media_type=_TYPES[".js"])

    @router.get("/")
    @router.get("/dashboard/{name:path}")
    async def page(request: Request) -> Response:
        if not (path := files.get(request.path_params.get("name", "index.html"))):
            raise HitpointError("not_found", "The dashboard has no such file.", hint="Open `/`.")
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix])

    @router.get("/login")
    async def login(code: str = "") -> Response:
        return session.page.enter(code)

    router.include_router(_logged_in_routes(handlers, session))
    return router


def _logged_in_routes(handlers: Handlers, session: Session) -> APIRouter:
    def in_use() -> bool:
        session.last_used = time.monotonic()
        return not session.stopping.is_set()

    async def admit(request: Request) -> None:
        session.page.admit(request)
        in_use()

    def call(tool: str, arguments: dict[str, Any]) -> Any:
        try:
            return handlers.call(tool, Call(arguments=arguments, variables=session.page.variables, detach=True))
        except HitpointError as error:
            raise with_places(error, tool, arguments) from None

    router = APIRouter(prefix=PAGE_API, dependencies=[Depends(admit)])
    router.include_router(picture_routes)
    router.include_router(live_routes())
    router.include_router(delivery_routes.router)
    router.include_router(filmstrip_routes())

    @router.post("/tools/{tool}")
    async def call_tool(tool: str, request: Request) -> Response:
        arguments = await json_body(request, 4 * limits.SHEET_BYTES)
        return await while_wanted(request, lambda: answer(call(tool, arguments)))

    @router.get("/events")
    async def events(request: Request) -> Response:
        return event_stream(request, handlers.jobs.events, Call, in_use, with_changes=True)

    @router.get("/bars")
    def bars(reel: str = "", version: str = "") -> Response:
        return answer(call("get_reel", {"reel": reel, "version": version}).bar_seconds)

    @router.get("/handoffs")
    def handoff_labels() -> Response:
        return answer({name: row.label for name, row in HANDOFFS.items()})

    @router.get("/jobs/{job_id}/reels/{reel}/review_frames/{page}")
    def review_frames(job_id: str, reel: str, page: str, request: Request) -> Response:
        return media(request, listening.review_frames(job_id, reel, page))

    @router.get("/takes/{take_id}/sound")
    def take_sound(take_id: str, request: Request) -> Response:
        return media(request, listening.take_sound(take_id))

    @router.get("/samples/{sample_id}/sound")
    def sample_sound(sample_id: str, request: Request) -> Response:
        return media(request, listening.sample_sound(sample_id))

    @router.get("/takes/{take_id}/picture")
    def take_picture(take_id: str, request: Request) -> Response:
        return media(request, Path(call("get_take", {"take_id": take_id, "picture": True}).picture.path))

    @router.get("/proposals/{proposal_id}/{option}/sound")
    def option_sound(proposal_id: str, option: str, request: Request) -> Response:
        for proposal in call("list_proposals", {}).proposals:
            for found in proposal.options:
                if (proposal.proposal_id, found.key) == (proposal_id, option) and found.path:
                    return media(request, listening.option_sound(found.path))
        raise HitpointError("not_found", "The proposal has no such sound.", hint="`list_proposals` has the options.")

    return router
