"""A movie in; a small copy that browsers play out."""

from ..schema.base import Json
from ..schema.player import MakeProxy, Proxy
from ..tasks.proxies import encode_proxy
from .job import job_flow


@job_flow()
def make_proxy(request: MakeProxy | Json) -> Proxy:
    """Put the proxy of the movie with this `picture_key` in the cache, unless it is there.

    Raises `not_found`, `unsupported_audio` for a damaged movie, or `invalid_request` if the cache is too small.
    """
    return encode_proxy(request)
