"""A movie in; a reel that fits it, or suggestions for that reel, out."""

from ..schema.base import Json
from ..schema.reel_pictures import ReelWithMovie, SetPicture, StartReel, SuggestCues, Suggested
from ..tasks.movies import fingerprint_movies
from ..tasks.reel_pictures import (
    find_first_movie,
    find_fitting_movie,
    find_picture,
    store_new_reel,
    store_picture,
    store_suggestions,
)
from ..tasks.spotting import find_points
from .job import job_flow


@job_flow()
def start_reel(request: StartReel | Json) -> ReelWithMovie:
    """A new `reel` with no cues, which has the movie at `path` as its clock, its picture and its cut.

    Raises `already_exists`, `not_found`, `unsupported_audio` for a damaged movie, or `invalid_request`.
    """
    order = find_first_movie(request)
    with order.file.discreetly():
        fingerprint_movies([order.file.path])
    return store_new_reel(order)


@job_flow()
def set_picture(request: SetPicture | Json) -> ReelWithMovie:
    """Makes the movie at `path` the picture of a `reel`, and its cut if it has none, as one step. No cue moves.

    Raises `not_found`, `stale_version`, or `invalid_request` for a movie at another rate or time.
    """
    order = find_fitting_movie(request)
    with order.file.discreetly():
        fingerprint_movies([order.file.path])
    return store_picture(order)


@job_flow()
def suggest_cues(request: SuggestCues | Json) -> Suggested:
    """Spots the `cuts` or the `hits` of a `reel`'s picture, and keeps them for `get_spotting`.

    Raises as `spot_picture` does, and `invalid_request` for a reel with no picture.
    """
    order = find_picture(request)
    fingerprint_movies([order.spotting.file.path])
    spotted = find_points(order.spotting)
    return store_suggestions(order, spotted)
