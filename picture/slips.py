"""Tells the user of guide sound that has slipped against its picture."""

from collections.abc import Sequence

from ..schema.text import listed
from ..timeline.cut import Cut
from .match import Slip

_MOST_NAMED = 5


def slip_notice(slips: Sequence[Slip], new: Cut) -> list[tuple[str, str]]:
    def in_words(slip: Slip) -> str:
        frames = round(abs(float(slip.late_s * new.rate.fps)), 1)
        span = f"from {new.rate.label(new.start + slip.start)} to {new.rate.label(new.start + slip.stop)}"
        return f"{frames:g} frame{'s' * (frames != 1)} {'late' if slip.late_s > 0 else 'early'} {span}"

    places = listed([*map(in_words, slips)], _MOST_NAMED)
    text = f"The new guide sound has slipped against the picture: {places}. Cues follow the picture."
    return [("sound_slipped", text)]
