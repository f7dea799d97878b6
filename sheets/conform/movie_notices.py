"""What the movies tell of a picture change, beside the cues' places."""

from ...schema.conform import NewShot
from ...schema.delivery import Notice
from ...schema.text import listed
from ...timeline.clock import Clock
from ...timeline.conform.by_movie import Findings
from ...timeline.conform.comparison import Comparison
from ...timeline.conform.cross_check import movies_of

_MOST_NAMED = 8


def changed_shots(comparison: Comparison, clock: Clock, within: range | None = None) -> list[NewShot]:
    """`within` has the frames of one reel of a show."""
    new = comparison.top.new
    changed = _findings(comparison).changed
    spans = ((new.at(start), start, stop) for start, stop in changed if within is None or start in within)
    return [
        NewShot(
            name="" if index is None else new.pieces[index].label,
            timecode=clock.label(start - clock.start_frame) or "",
            frames=stop - start,
        )
        for index, start, stop in spans
    ]


def movie_notices(comparison: Comparison, clock: Clock) -> list[Notice]:
    return match_notices(comparison) + changed_notice(changed_shots(comparison, clock))


def match_notices(comparison: Comparison) -> list[Notice]:
    return [Notice(code=code, text=text) for code, text in _findings(comparison).notices]


def changed_notice(shots: list[NewShot]) -> list[Notice]:
    if not shots:
        return []
    places = listed([shot.timecode for shot in shots], _MOST_NAMED)
    subject = "1 shot looks" if len(shots) == 1 else f"{len(shots)} shots look"
    text = f"{subject} different in the new movie, at {places}. It may be a new effects version or another shot."
    return [Notice(code="shots_look_different", text=text)]


def _findings(comparison: Comparison) -> Findings:
    return movies.findings if (movies := movies_of(comparison)) else Findings([], [])
