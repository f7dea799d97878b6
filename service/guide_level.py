"""How loud the dashboard plays a movie's own sound. The home keeps it, as it does the theme."""

from ..schema.base import Json
from ..schema.player import GuideLevel
from ..schema.validation import validate
from ..store import state

_NAME = "guide_level.1"


def get_guide_level() -> GuideLevel:
    return GuideLevel.model_validate_json(state.get(_NAME) or "{}")


def set_guide_level(request: Json) -> GuideLevel:
    chosen = validate(GuideLevel, request)
    state.put(_NAME, chosen.model_dump_json())
    return chosen
