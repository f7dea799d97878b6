"""The distinct sounds of a session, read from the delivered files and split into mono channels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import soundfile
from xxhash import xxh3_128

from ....dsp.pcm import pack
from ....store.progress import report
from ...session import Region, Session
from .units import sound_unit

Sink = Callable[[int, memoryview], None]
"""Takes a channel's PCM, and the offset in bytes at which it belongs."""
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Sound:
    regions: list[Region]
    """All that play it."""
    length: int
    """In samples, with the silence that fills its last edit unit."""

    @property
    def is_shared(self) -> bool:
        return len(self.regions) > 1

    @property
    def name(self) -> str:
        """A shared sound takes no clip's name, or a DAW's copy of one clip could be taken for another."""
        first = self.regions[0]
        if not self.is_shared:
            return first.slot.final.stem
        words = first.hit.label.removeprefix(first.hit.cue).strip() if first.hit else ""
        return f"Shared {xxh3_128(first.content.encode()).hexdigest()[:6].upper()} {words}".strip()


class Sounds:
    def __init__(self, session: Session) -> None:
        alike: dict[object, list[Region]] = {}
        for region in sorted(session.regions, key=lambda region: region.samples.start):
            alike.setdefault(region.content or region.slot, []).append(region)
        unit = sound_unit(session)
        self._sounds = [Sound(regions, unit.padded(len(regions[0].samples))) for regions in alike.values()]
        self._bits = session.output.bits
        self._samples = sum(len(regions[0].samples) for regions in alike.values())
        self._samples_done = 0

    def __iter__(self) -> Iterator[Sound]:
        return iter(self._sounds)

    def split(self, sound: Sound, sinks: Sequence[Sink]) -> str:
        """Gives each channel to its sink, without the padding. Returns a digest of the samples."""
        digest = xxh3_128()
        offset = 0
        with soundfile.SoundFile(sound.regions[0].slot.staged) as file:
            while len(block := file.read(_BLOCK, "int32")):
                digest.update(block.data)
                for sink, channel in zip(sinks, np.transpose(block), strict=True):
                    sink(offset, pack(channel >> (32 - self._bits), self._bits))
                offset += len(block) * self._bits // 8
                self._samples_done += len(block)
                report("Writing the AAF", self._samples_done, self._samples)
        return digest.hexdigest()
