"""The dashboard's theme. The home keeps it, because a browser's own storage belongs to a port that changes."""

from ..schema.base import Json
from ..schema.dashboard import Theme
from ..schema.validation import validate
from ..store import state

_NAME = "theme"


def get_theme() -> Theme:
    return validate(Theme, {"theme": state.get(_NAME) or "auto"})


def set_theme(request: Json) -> Theme:
    chosen = validate(Theme, request)
    state.put(_NAME, chosen.theme)
    return chosen
