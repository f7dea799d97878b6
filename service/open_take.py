"""Which take is open, and whether agents can know."""

from ..schema.home import setting_variables
from ..schema.settings import load_settings
from ..schema.take_tools import OpenTake
from ..store import takes


def get_open_take() -> OpenTake:
    """Agents are bound by the service's own variables, which may differ from those of the user who asks."""
    settings = load_settings(setting_variables())
    needed = {"agent_access": settings.agent_access, "share_takes": settings.share_takes}
    return OpenTake(take_id=takes.open_id(), hidden_by=next((name for name, on in needed.items() if not on), None))
