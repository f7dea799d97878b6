"""A sheet, its delivery and the session that the mixer saved in; the sheet with the mixer's edits out."""

from ..schema.base import Json
from ..schema.read_session import ReadSession, SessionRead
from ..schema.settings import Settings
from ..tasks.read_session import carry_edits, find_delivery, open_session
from .job import job_flow


@job_flow()
def read_session(request: ReadSession | Json, settings: Settings | None = None) -> SessionRead:
    """Carries the edits in `session`, an AAF or a Reaper project, into a `sheet` or onto a `reel`. Writes no file.

    Raises `not_found`, or `invalid_request` for a damaged session and for one with no clip of the `delivery`.
    """
    order = find_delivery(request, settings)
    return carry_edits(order, open_session(order))
