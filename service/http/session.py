"""This run of the service: its port and its two tokens, and the owner-only files that tell clients of them."""

import json
import os
import secrets
import threading
import time
from importlib.metadata import version

from ...schema.connection import AGENT_API, CONNECTION_FORMAT, USER_API, proof
from ...schema.errors import HitpointError
from ...schema.home import Home
from ...schema.installation import Installation
from ...store.atomic import replacing
from .page_login import PageLogin


class Session:
    def __init__(self, home: Home, port: int) -> None:
        self.port = port
        self._home = home
        self.instance = secrets.token_hex(8)
        self.page = PageLogin(port)
        self.stopping = threading.Event()
        self.retiring = False
        """Whether the service ends once its open jobs have, to make way for other code."""
        self._installation = Installation.on_disk()
        self.last_used = time.monotonic()
        kept = home.agent_token.read_text().strip() if home.agent_token.exists() else ""
        self._tokens = {USER_API: secrets.token_urlsafe(32), AGENT_API: kept or secrets.token_urlsafe(32)}

    def announce(self) -> None:
        """The connection file goes last: once it is there, the rest is too."""
        connection = {
            "format_version": CONNECTION_FORMAT,
            "version": version("hitpoint"),
            "installation": self._installation,
            "home": str(self._home.root),
            "pid": os.getpid(),
            "port": self.port,
            "instance": self.instance,
            "token": self._tokens[AGENT_API],
        }
        for path, text in (
            (self._home.user_token, self._tokens[USER_API]),
            (self._home.agent_token, self._tokens[AGENT_API]),
            (self._home.connection, json.dumps(connection)),
        ):
            with replacing(path) as file:
                file.write(text.encode())

    def renew_agent_token(self) -> None:
        self._tokens[AGENT_API] = secrets.token_urlsafe(32)
        self.announce()

    def hello(self, api: str, nonce: str) -> dict[str, str]:
        return {"proof": proof(api, self._tokens[api], nonce, self.instance), "instance": self.instance}

    def accepts(self, api: str, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(token.encode(), self._tokens[api].encode())

    def admit(self, api: str, authorization: str) -> None:
        if not self.accepts(api, authorization):
            hint = "Send `Authorization: Bearer` with the token that is in the connection file now."
            raise HitpointError("unverified", "The token is missing or wrong.", hint=hint)
        self.last_used = time.monotonic()
