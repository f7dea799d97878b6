"""The delivery as a DAW or an editing program holds it. Samples and frames count from the track's start."""

from dataclasses import dataclass

from ..schema.output import Output
from ..store.outputs.folder import Slot
from ..timeline.clock import Clock
from .audio import DeliveredAudio
from .two_pop import TWO_POP


@dataclass(frozen=True)
class Hit:
    cue: str
    label: str
    sample: int


@dataclass(frozen=True)
class Region:
    """A whole audio file, which starts on a frame. Its own timecode is its place on the timeline."""

    slot: Slot
    reel: str
    samples: range
    frames: range
    hit: Hit | None = None
    content: str = ""
    """Regions that share this, unless it is empty, hold the same samples."""


@dataclass(frozen=True)
class SessionTrack:
    name: str
    group: str
    regions: list[Region]
    """In time order, with no overlaps in frames."""
    colour: tuple[int, int, int] = (204, 68, 68)
    """Red, green and blue, from 0 to 255."""


@dataclass(frozen=True)
class Session:
    name: str
    clock: Clock
    length: int
    output: Output
    tracks: list[SessionTrack]
    """They hold the clips or stems that were written, or else the track."""
    hits: list[Hit]
    """In time order."""

    @property
    def regions(self) -> list[Region]:
        return [region for track in self.tracks for region in track.regions]


def session_of(audio: DeliveredAudio) -> Session:
    arrangement = audio.arrangement
    whole = range(arrangement.length), range(arrangement.clock.frames_in(arrangement.length))
    hits = {cue.id: Hit(cue.id, cue.label, cue.hit_sample) for cue in arrangement.cues}
    tracks: dict[tuple[str, int], SessionTrack] = {}
    for cue in sorted(arrangement.cues, key=lambda cue: cue.at.clip_start):
        if clip := audio.clips.get(cue.id):
            own = range(cue.at.clip_start, cue.at.clip_stop), range(cue.at.first_frame, cue.at.stop_frame)
            sound = repr((cue.content, cue.at.start - cue.at.clip_start, len(own[0])))
            spans = whole if audio.full_length else own
            region = Region(clip.slot, clip.file.reel, *spans, hits[cue.id], "" if audio.full_length else sound)
            track = tracks.setdefault((cue.group, cue.track_number), SessionTrack(cue.track, cue.group, []))
            track.regions.append(region)
    mix = SessionTrack("Mix", "Mix", [Region(audio.track.slot, audio.track.file.reel, *whole)])
    in_order = [*(tracks[key] for key in sorted(tracks)), *_pop_tracks(audio)] if tracks or audio.pop else [mix]
    marks = sorted(hits.values(), key=lambda hit: hit.sample)
    return Session(arrangement.label, arrangement.clock, arrangement.length, arrangement.output, in_order, marks)


def _pop_tracks(audio: DeliveredAudio) -> list[SessionTrack]:
    if not (audio.pop and audio.arrangement.pop):
        return []
    at = audio.arrangement.pop.at
    spans = range(at.clip_start, at.clip_stop), range(at.first_frame, at.stop_frame)
    return [SessionTrack(TWO_POP, TWO_POP, [Region(audio.pop.slot, audio.pop.file.reel, *spans)], (128, 128, 128))]
