"""The steps that bring a mixer's edits back."""

from ..reels.sessions import SessionOrder, carry_into, order_reading, saved_session
from ..schema.base import Json
from ..schema.read_session import ReadSession, SessionRead
from ..schema.settings import Settings
from ..timeline.sessions.played import SavedSession
from .kinds import step


@step("Checking the sheet and its delivery")
def find_delivery(request: ReadSession | Json, settings: Settings | None) -> SessionOrder:
    return order_reading(request, settings)


@step("Reading the session")
def open_session(order: SessionOrder) -> SavedSession:
    return saved_session(order)


@step("Carrying the edits")
def carry_edits(order: SessionOrder, session: SavedSession) -> SessionRead:
    return carry_into(order, session)
