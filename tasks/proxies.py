"""The step that makes a movie playable in the dashboard."""

from ..picture.proxies import ensure_proxy
from ..schema.base import Json
from ..schema.player import MakeProxy, Proxy
from .kinds import step


@step("Opening the movie")
def encode_proxy(request: MakeProxy | Json) -> Proxy:
    return ensure_proxy(request)
