"""A stretch of a reel, with its sounds made and placed."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...delivery.arrangement import Arrangement
from ...dsp.mix import Mixer
from ...dsp.survey import cropped
from ...schema.measuring import Heard, Range
from ...sheets.rendered import CueSounds
from ..cells import shortened
from .selection import Selection


@dataclass(frozen=True)
class Passage:
    selection: Selection
    cue_sounds: CueSounds
    """The cues that do sound in it."""
    arrangement: Arrangement
    start: int
    stop: int

    @cached_property
    def track(self) -> Mixer:
        """From the passage's start, and before the gain that fits a whole delivery under its ceiling."""
        return cropped(self.arrangement.mixer(self.arrangement.cues), self.start, self.stop)

    @property
    def heard(self) -> Heard:
        clock = self.arrangement.clock
        reel = self.selection.reel
        span = Range(
            from_seconds=round(self.start / clock.sample_rate, 6),
            to_seconds=round(self.stop / clock.sample_rate, 6),
            from_timecode=clock.timecode(self.start),
            to_timecode=clock.label(clock.frames_in(self.stop)),
        )
        notes = left_out(self.cue_sounds)
        return Heard(reel=reel.name, version=reel.version, range=span, cue_count=len(self.cue_sounds.cues), notes=notes)


def passage_of(selection: Selection, cue_sounds: CueSounds, arrangement: Arrangement) -> Passage:
    """An edge that was not asked for is that of the track, or of the cues that were named."""
    spans = [(cue.at.start, cue.at.stop) for cue in arrangement.cues if selection.ids] or [(0, arrangement.length)]
    start = min(first for first, _ in spans) if selection.start is None else selection.start
    stop = selection.stop or max(start + 1, *(last for _, last in spans))
    start = min(start, stop - 1)
    inside = [cue.at.start < stop and cue.at.stop > start for cue in arrangement.cues]
    heard = [cue for cue, sounds in zip(cue_sounds.cues, inside, strict=True) if sounds]
    return Passage(selection, replace(cue_sounds, cues=heard), arrangement, start, stop)


def left_out(cue_sounds: CueSounds) -> list[str]:
    return shortened([f"{cue.id} is left out: {cue.message}" for cue in cue_sounds.failed])
