"""The delivery as a DAW or an editing program holds it. Samples and frames count from the track's start."""

from dataclasses import dataclass

from ..store.outputs.folder import Slot
from ..timeline.clock import Clock
from ..timeline.placement import lanes
from .audio import DeliveredAudio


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


@dataclass(frozen=True)
class Session:
    name: str
    clock: Clock
    length: int
    bits: int
    regions: list[Region]
    """The clips or stems, or else the track."""
    hits: list[Hit]
    """In time order."""

    def tracks(self, *, in_frames: bool = False) -> list[list[Region]]:
        """Each in time order, with no overlaps in samples, or in frames for a format that has nothing finer."""
        spans = [region.frames if in_frames else region.samples for region in self.regions]
        chosen = lanes([(span.start, span.stop) for span in spans])
        tracks: list[list[Region]] = [[] for _ in range(max(chosen) + 1)]
        for region, lane in sorted(zip(self.regions, chosen, strict=True), key=lambda pair: pair[0].samples.start):
            tracks[lane].append(region)
        return tracks


def session_of(audio: DeliveredAudio) -> Session:
    arrangement = audio.arrangement
    whole = range(arrangement.length), range(arrangement.clock.frames_in(arrangement.length))
    hits = [Hit(cue.id, cue.label, cue.hit_sample) for cue in arrangement.cues]
    regions = []
    for cue, hit, clip in zip(arrangement.cues, hits, audio.clips, strict=False):
        own = range(cue.at.clip_start, cue.at.clip_stop), range(cue.at.first_frame, cue.at.stop_frame)
        regions.append(Region(clip.slot, clip.file.reel, *(whole if audio.full_length else own), hit))
    regions = regions or [Region(audio.track.slot, audio.track.file.reel, *whole)]
    hits.sort(key=lambda hit: hit.sample)
    return Session(arrangement.label, arrangement.clock, arrangement.length, arrangement.output.bits, regions, hits)
