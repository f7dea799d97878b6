"""The delivery as a DAW or an editing program holds it. Samples and frames count from the track's start."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..schema.cue_sheet import CueSheet
from ..schema.groups import COLOURS, Colour, colour_of, group_key, group_order
from ..schema.output import Output
from ..store.outputs.folder import Slot
from ..timeline.clock import Clock
from ..timeline.tempo import Section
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
    colour: Colour = COLOURS["red"]


@dataclass(frozen=True)
class Session:
    name: str
    clock: Clock
    length: int
    output: Output
    tracks: list[SessionTrack]
    """They hold the clips or stems that were written, or the track if the sheet has none to write."""
    hits: list[Hit]
    """In time order."""
    music: Sequence[Section] = ()
    """The sheet's tempo map."""

    @property
    def regions(self) -> list[Region]:
        return [region for track in self.tracks for region in track.regions]


def session_of(audio: DeliveredAudio, sheet: CueSheet, music: Sequence[Section] = ()) -> Session:
    arrangement = audio.arrangement
    whole = range(arrangement.length), range(arrangement.clock.frames_in(arrangement.length))
    hits = {cue.id: Hit(cue.id, cue.label, cue.hit_sample) for cue in arrangement.cues}
    colours = {group_key(name): group.color for name, group in sheet.groups.items()}
    tracks: dict[tuple[tuple[int, str], int], SessionTrack] = {}
    for cue in sorted(arrangement.cues, key=lambda cue: cue.at.clip_start):
        if clip := audio.clips.get(cue.id):
            own = range(cue.at.clip_start, cue.at.clip_stop), range(cue.at.first_frame, cue.at.stop_frame)
            sound = repr((cue.content, cue.at.start - cue.at.clip_start, len(own[0])))
            spans = whole if audio.full_length else own
            region = Region(clip.slot, clip.file.reel, *spans, hits[cue.id], "" if audio.full_length else sound)
            track = SessionTrack(cue.track, cue.group, [], colour_of(cue.group, colours.get(group_key(cue.group))))
            tracks.setdefault((group_order(cue.group), cue.track_number), track).regions.append(region)
    mix = SessionTrack("Mix", "Mix", [Region(audio.track.slot, audio.track.file.reel, *whole)])
    has_clips = audio.pop or (arrangement.cues and sheet.stems != "none")
    in_order = [*(tracks[key] for key in sorted(tracks)), *_pop_tracks(audio)] if has_clips else [mix]
    marks = sorted(hits.values(), key=lambda hit: hit.sample)
    return Session(arrangement.label, arrangement.clock, arrangement.length, arrangement.output, in_order, marks, music)


def _pop_tracks(audio: DeliveredAudio) -> list[SessionTrack]:
    if not (audio.pop and audio.arrangement.pop):
        return []
    at = audio.arrangement.pop.at
    spans = range(at.clip_start, at.clip_stop), range(at.first_frame, at.stop_frame)
    return [SessionTrack(TWO_POP, TWO_POP, [Region(audio.pop.slot, audio.pop.file.reel, *spans)], (128, 128, 128))]
