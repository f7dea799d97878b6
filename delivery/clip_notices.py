"""Warns of a handle that the track has no room for, and of a cue that comes too early for the 2-pop."""

from ..dsp.audio import db_to_gain, sample_peak
from ..dsp.tails import INAUDIBLE_DB
from ..schema.delivery import Notice
from .arrangement import Arrangement, Placed

_DAW_FADE_S = 0.01
"""The default fades of DAWs are taken to be no longer."""


def clip_notices(cue: Placed, arrangement: Arrangement) -> list[Notice]:
    texts = []
    fade = round(_DAW_FADE_S * arrangement.clock.sample_rate)
    if arrangement.output.handles_frames:
        if _is_audible(cue, 0, fade):
            text = "It sounds at the very start of the track, so its clip has no handle there and a DAW's fade-in"
            texts.append(("no_handle", f"{text} would soften it. Start the sheet earlier, or set `output.two_pop`."))
        if not cue.at.tail_cut and _is_audible(cue, arrangement.length - fade, arrangement.length):
            text = "It sounds at the very end of the track, so its clip has no handle there and a DAW's fade-out"
            texts.append(("no_handle", f"{text} would soften it. End the sheet later."))
    if (pop := arrangement.pop) and cue.at.start < pop.at.stop:
        text = "It starts before the 2-pop is over."
        texts.append(("before_two_pop", f"{text} If the picture starts earlier, give `output.two_pop` a timecode."))
    return [Notice(code=code, text=text, cue=cue.id) for code, text in texts]


def _is_audible(cue: Placed, start: int, stop: int) -> bool:
    """In these samples of the track."""
    first = max(start, cue.at.start) - cue.at.origin
    last = min(stop, cue.at.stop) - cue.at.origin
    return first < last and sample_peak(cue.reader(first, last)) > cue.sound.peak * db_to_gain(INAUDIBLE_DB)
