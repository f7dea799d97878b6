"""A track with every sound in its place: all that is needed to write its audio."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ..dsp.audio import db_to_gain
from ..dsp.fades import DECLICK_S
from ..dsp.mix import Reader, Voice
from ..schema.output import Output
from ..sounds.placeable import Sound
from ..timeline.clock import Clock
from ..timeline.placement import Placement


@dataclass(frozen=True)
class Placed:
    id: str
    name: str
    target: int
    gain_db: float
    sound: Sound
    at: Placement
    origin: dict[str, Any]
    """Where the sound came from, for its provenance record."""

    @property
    def label(self) -> str:
        return f"{self.id} {self.name}"

    @property
    def hit_sample(self) -> int:
        return self.at.origin + self.sound.sync_sample

    @property
    def reader(self) -> Reader:
        return partial(self.sound.store.read, self.sound.digest)

    @property
    def content(self) -> tuple[Any, ...]:
        """What decides the placed samples, wherever they lie."""
        return self.sound.digest, self.sound.sync_sample, self.gain_db, self.at.lead_cut, self.at.tail_cut


@dataclass(frozen=True)
class Arrangement:
    label: str
    clock: Clock
    length: int
    output: Output
    cues: list[Placed]

    @property
    def content(self) -> Any:
        cues = [(cue.at.origin, *cue.content) for cue in self.cues]
        return [self.clock.sample_rate, self.length, self.output.model_dump(), cues]

    @property
    def declick(self) -> int:
        return round(DECLICK_S * self.clock.sample_rate)

    def voice(self, cue: Placed, track_gain_db: float) -> Voice:
        """A cut edge gets a short fade, which never reaches the HIT."""
        at = cue.at
        fade_in = min(self.declick, cue.hit_sample - at.start) if at.lead_cut else 0
        fade_out = min(self.declick, at.stop - cue.hit_sample - 1) if at.tail_cut else 0
        gain = db_to_gain(cue.gain_db + track_gain_db)
        return Voice(cue.reader, cue.sound.digest, at.origin, at.start, at.stop, gain, fade_in, fade_out)
