"""The routes of Hitpoint's own clients. They speak for the user, unless a call names the agent that it is for."""

from typing import Any

from fastapi import APIRouter, Depends, Request, Response

from ...schema import limits
from ...schema.connection import USER_API
from ...schema.handover import Handover, Offer, Sent
from ...schema.json_file import read_json
from ...schema.validation import validate
from ...store import handovers
from ..handlers import Call, Handlers
from ..jobs import explain
from .session import Session
from .wire import answer, json_body, quota_of, receive_file, while_wanted


def user_routes(handlers: Handlers, session: Session) -> APIRouter:
    async def admit(request: Request) -> None:
        session.admit(USER_API, request.headers.get("authorization", ""))

    router = APIRouter(prefix=USER_API, dependencies=[Depends(admit)])

    @router.post("/tools/{tool}")
    async def call_tool(tool: str, request: Request) -> Response:
        call = validate(Call, await json_body(request, 4 * limits.SHEET_BYTES))
        return await while_wanted(request, lambda: answer(handlers.call(tool, call)))

    @router.post("/files")
    async def hand_over(request: Request) -> Response:
        query, call = _with_call(request)
        sent = validate(Sent, query)
        return await receive_file(request, sent, call, session, sent.asset_id)

    @router.post("/files/offers")
    def offer_file(request: Request) -> dict[str, bool]:
        """Keeps a linked file. For any other, it only says whether a copy would be refused."""
        query, call = _with_call(request)
        offer = validate(Offer, query)
        try:
            with call.acting():
                if offer.link:
                    handovers.take_link(offer, quota_of(offer, call))
                else:
                    handovers.admit(offer, offer.bytes, quota_of(offer, call))
        except OSError as error:
            raise explain(error) from None
        return {"kept": bool(offer.link)}

    @router.get("/files/{asset_id}")
    def find_file(asset_id: str, request: Request) -> dict[str, str]:
        return {"name": handovers.find(asset_id, validate(Handover, dict(request.query_params)).purpose).path.name}

    @router.post("/dashboard-links")
    async def dashboard_links(request: Request) -> dict[str, str]:
        """The link for a browser's command line works once, because other users can read that line."""
        variables = validate(Call, await json_body(request)).variables
        return {"url": session.page.link(variables, once=False), "once": session.page.link(variables, once=True)}

    @router.post("/renew-token")
    def renew_token() -> dict[str, bool]:
        session.renew_agent_token()
        return {"renewed": True}

    @router.post("/retire")
    def retire() -> dict[str, bool]:
        session.retiring = True
        return {"retiring": True}

    @router.post("/stop")
    def stop() -> dict[str, bool]:
        session.stopping.set()
        return {"stopping": True}

    return router


def _with_call(request: Request) -> tuple[dict[str, Any], Call]:
    query: dict[str, Any] = dict(request.query_params)
    call = validate(Call, read_json(query.pop("call", "{}").encode(), "call"))
    return query, call
