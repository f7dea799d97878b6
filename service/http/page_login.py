"""Who may use the dashboard.

A browser sends a cookie to every port of a host, so any other server on this machine may come to see it. The page
therefore also holds a key, in storage that belongs to its own port, and a request needs both.
"""

import secrets
import time

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from ...schema.connection import HOST
from ...schema.errors import HitpointError

PAGE_API = "/api/page/v1"
_KEY_HEADER = "Hitpoint-Page"
_LINK_S = 300


class PageLogin:
    def __init__(self, port: int) -> None:
        self.url = f"http://{HOST}:{port}/"
        self.variables: dict[str, str] = {}
        """The `HITPOINT_*` variables of the command that last logged a page in."""
        self._name = f"hitpoint-{port}"
        self._cookie = secrets.token_urlsafe(32)
        self._key = secrets.token_urlsafe(32)
        self._links: dict[str, tuple[float, bool, dict[str, str]]] = {}

    def link(self, variables: dict[str, str], *, once: bool) -> str:
        code = secrets.token_urlsafe(24)
        self._links[code] = time.monotonic() + _LINK_S, once, variables
        return f"{self.url}login?code={code}"

    def enter(self, code: str) -> Response:
        """With a bad code, the page itself says how to get in, unless it is in already."""
        expires, once, variables = self._links.get(code, (0, False, {}))
        if time.monotonic() >= expires:
            return RedirectResponse("/", 303)
        if once:
            del self._links[code]
        self.variables = variables
        response = RedirectResponse(f"/#key={self._key}", 303)
        response.set_cookie(self._name, self._cookie, path=PAGE_API, httponly=True, samesite="strict")
        return response

    def admit(self, request: Request) -> None:
        if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise HitpointError("forbidden", "The request comes from another page.", hint="Use the dashboard.")
        # Players, pictures and links cannot send a header.
        in_query = request.query_params.get("key", "") if request.method == "GET" else ""
        given = f"{request.cookies.get(self._name)} {request.headers.get(_KEY_HEADER, in_query)}"
        if not secrets.compare_digest(given.encode(), f"{self._cookie} {self._key}".encode()):
            raise HitpointError("unverified", "This page is not logged in.", hint="Run `hitpoint dashboard`.")
