"""The steps that start a reel from a movie, give it one, or keep what is found in it."""

from ..picture.fingerprint_store import fingerprint_of
from ..reels.starting import MovieOrder, give_picture, order_picture, order_start, start
from ..reels.suggestions import SuggestingOrder, keep_suggestions, order_suggesting
from ..schema.base import Json
from ..schema.reel_pictures import ReelWithMovie, SetPicture, StartReel, SuggestCues, Suggested
from ..schema.spotting import Spotted
from .kinds import step


@step("Opening the movie")
def find_first_movie(request: StartReel | Json) -> MovieOrder:
    return order_start(request)


@step("Opening the movie")
def find_fitting_movie(request: SetPicture | Json) -> MovieOrder:
    return order_picture(request)


@step("Opening the movie")
def find_picture(request: SuggestCues | Json) -> SuggestingOrder:
    return order_suggesting(request)


@step("Finding the cuts")
def store_new_reel(order: MovieOrder) -> ReelWithMovie:
    return start(order, fingerprint_of(order.file.path))


@step("Finding the cuts")
def store_picture(order: MovieOrder) -> ReelWithMovie:
    return give_picture(order, fingerprint_of(order.file.path))


@step("Keeping the suggestions")
def store_suggestions(order: SuggestingOrder, spotted: Spotted) -> Suggested:
    return keep_suggestions(order, spotted, fingerprint_of(order.spotting.file.path))
