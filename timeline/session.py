"""The delivery as a DAW holds it. OpenTimelineIO's clips are whole frames; these are samples from the track's start."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .clock import Clock
from .otio_timeline import Hit
from .placement import lanes


@dataclass(frozen=True)
class Region:
    """A whole stereo file, which starts on a frame."""

    name: str
    path: Path
    """From the delivery's folder."""
    reel: str
    start: int
    length: int
    hit_offset: int = 0


@dataclass(frozen=True)
class Session:
    name: str
    clock: Clock
    length: int
    tracks: list[list[Region]]
    """Each in time order, with no overlaps."""
    hits: list[Hit]


def build_session(name: str, clock: Clock, length: int, regions: Sequence[Region], hits: Sequence[Hit]) -> Session:
    regions = sorted(regions, key=lambda region: region.start)
    chosen = lanes([(region.start, region.start + region.length) for region in regions])
    tracks: list[list[Region]] = [[] for _ in range(max(chosen) + 1)]
    for region, lane in zip(regions, chosen, strict=True):
        tracks[lane].append(region)
    return Session(name, clock, length, tracks, sorted(hits, key=lambda hit: hit.sample))
