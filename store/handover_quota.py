"""How much agents may hand over: in one file, and in a day. Movies are counted apart from sounds and lists."""

import threading
from datetime import date

from ..schema.errors import HitpointError
from ..schema.handover import Handover
from . import state

_counting = threading.Lock()


def used_today(*, movies: bool = False) -> int:
    day, _, size = (state.get(_counter(movies)) or "").partition(" ")
    return int(size) if day == str(date.today()) else 0


def count(request: Handover, size: int) -> None:
    with _counting:
        state.put(_counter(request.is_movie), f"{date.today()} {used_today(movies=request.is_movie) + size}")


def require_allowance(request: Handover, size: int, left_bytes: int) -> None:
    request.require_size(size)
    if size <= left_bytes:
        return
    what, setting = ("movies", "movie_gb_per_day") if request.is_movie else ("files", "handover_gb_per_day")
    message = f"The day's quota for {what} handed over has {max(left_bytes, 0) / 1e6:.1f} MB left."
    hint = f"It resets at midnight, and the user can raise `{setting}`. Nothing left this machine."
    raise HitpointError("quota_exceeded", message, hint=hint)


def _counter(movies: bool) -> str:
    return "movies_handed_over" if movies else "handed_over"
