"""The steps that spot a movie."""

from ..picture.fingerprint_store import fingerprint_of
from ..schema.base import Json
from ..schema.spotting import SpotPicture, Spotted
from ..sheets.spotting import SpottingOrder, order_spotting, spot
from .kinds import step


@step("Opening the movie")
def find_movie(request: SpotPicture | Json) -> SpottingOrder:
    return order_spotting(request)


@step("Spotting")
def find_points(order: SpottingOrder) -> Spotted:
    return spot(order, fingerprint_of(order.file.path))
