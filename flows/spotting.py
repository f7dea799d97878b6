"""A movie in; a cue sheet of its cuts, or of its likely hits, out."""

from ..schema.base import Json
from ..schema.spotting import SpotPicture, Spotted
from ..tasks.movies import fingerprint_movies
from ..tasks.spotting import find_movie, find_points
from .job import job_flow


@job_flow()
def spot_picture(request: SpotPicture | Json) -> Spotted:
    """A sheet and notes from the movie at `path`, with a cue on each of its `cuts` or on each of its likely `hits`.

    Raises `not_found`, `unsupported_audio` for a damaged movie, or `invalid_request` if it has nothing to spot.
    """
    order = find_movie(request)
    with order.file.discreetly():
        fingerprint_movies([order.file.path])
    return find_points(order)
