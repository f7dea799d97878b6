"""A track with every sound in its place: all that is needed to write its audio."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..dsp.audio import db_to_gain
from ..dsp.fades import DECLICK_S
from ..dsp.mix import Mixer, Reader, Voice
from ..schema.cue_sheet import CueSheet
from ..schema.groups import DEFAULT_GROUP
from ..schema.output import MOVIE_KEYS, Output
from ..schema.take import Take
from ..sounds.placeable import Sound, UserFile
from ..sounds.shaped import Entry
from ..timeline.clock import Clock
from ..timeline.placement import Placement, extended_length, handle_frames, place
from .tracks import Claim, KeptTrack, track_numbers
from .two_pop import TwoPop, two_pop


@dataclass(frozen=True)
class SoundCue:
    id: str
    name: str
    target: int
    gain_db: float
    """The cue's own and its group's."""
    sound: Sound
    source: Take | UserFile
    layers: tuple[tuple[Take | UserFile, Entry], ...] = field(default=(), kw_only=True)
    """Every source of a cue that has layers."""
    group: str = field(default=DEFAULT_GROUP, kw_only=True)


@dataclass(frozen=True)
class Placed(SoundCue):
    at: Placement
    track_number: int = 1
    """Within its group."""
    earlier_track: str | None = field(default=None, kw_only=True)
    """Its track in the delivery that this one follows."""

    @property
    def track(self) -> str:
        return f"{self.group} {self.track_number}"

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
    kept_gain_db: float | None = None
    """The gain of an earlier delivery, which this one keeps if the ceiling allows it."""
    pop: TwoPop | None = None

    @property
    def content(self) -> Any:
        cues = [(cue.at.origin, cue.group, *cue.content) for cue in self.cues]
        output = self.output.model_dump(exclude=MOVIE_KEYS | {"handles_frames"})
        return [self.clock.sample_rate, self.clock.head, self.length, output, self.kept_gain_db, cues]

    @property
    def groups(self) -> dict[str, list[Placed]]:
        """The cues of each group."""
        groups: dict[str, list[Placed]] = {}
        for cue in self.cues:
            groups.setdefault(cue.group, []).append(cue)
        return groups

    @property
    def declick(self) -> int:
        return round(DECLICK_S * self.clock.sample_rate)

    def with_pop(self, frame: int | None) -> "Arrangement":
        if frame is None:
            return self
        output = self.output
        pop = two_pop(self.clock, self.length, output.layout, frame=frame, handles=output.handles_frames)
        return replace(self, pop=pop)

    def mixer(self, cues: list[Placed], track_gain_db: float = 0, *, pop: bool = False) -> Mixer:
        """Of the cues alone, as they are measured. With `pop` it has the 2-pop too, as every track-long file does."""
        voices = [self.voice(cue, track_gain_db) for cue in cues]
        return Mixer([*voices, self.pop.voice] if pop and self.pop else voices, self.output.channel_count)

    def without_pop(self, track: Reader) -> Reader:
        return self.pop.taken_from(track) if self.pop else track

    def voice(self, cue: Placed, track_gain_db: float) -> Voice:
        """A cut edge gets a short fade, which never reaches the HIT."""
        at = cue.at
        fade_in = min(self.declick, cue.hit_sample - at.start) if at.lead_cut else 0
        fade_out = max(0, min(self.declick, at.stop - cue.hit_sample - 1)) if at.tail_cut else 0
        gain = db_to_gain(cue.gain_db + track_gain_db)
        return Voice(cue.reader, cue.sound.digest, at.origin, at.start, at.stop, gain, fade_in, fade_out)


def arrange(
    sheet: CueSheet, clock: Clock, length: int, cues: list[SoundCue], kept_tracks: Mapping[str, KeptTrack] | None = None
) -> Arrangement:
    """Lays each sound so that its HIT is on its cue. `length` is the track's, before any tail extends it."""
    if sheet.timeline.tail == "extend":
        length = extended_length(clock, length, [cue.target - cue.sound.sync_sample + cue.sound.frames for cue in cues])
    lay = partial(place, clock, length, handles=handle_frames(clock, sheet.output.handles_frames), earliest=clock.head)
    places = [lay(target=cue.target, sync_sample=cue.sound.sync_sample, frames=cue.sound.frames) for cue in cues]
    spans = [(0, 1) if sheet.stems == "full_length" else (at.first_frame, at.stop_frame) for at in places]
    claims = [
        Claim(cue.id, cue.group, span, cue.target, range(at.start, at.stop))
        for cue, at, span in zip(cues, places, spans, strict=True)
    ]
    kept = kept_tracks or {}
    placed = [
        Placed(**vars(cue), at=at, track_number=number, earlier_track=kept[cue.id].name if cue.id in kept else None)
        for cue, at, number in zip(cues, places, track_numbers(claims, kept), strict=True)
    ]
    return Arrangement(sheet.name, clock, length, sheet.output, placed)
