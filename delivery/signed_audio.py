"""Writes one audio file of a delivery with its signed record, and describes them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..dsp.levels import Span
from ..schema.delivery import AudioFile
from ..store.outputs.folder import DeliveryFolder, Slot
from ..store.passages import Block
from .arrangement import Arrangement, Placed
from .bwf import Stamp
from .encoder import Encoder
from .provenance import Signer, cue_origins

F = TypeVar("F", bound=AudioFile)


@dataclass(frozen=True)
class Written(Generic[F]):
    slot: Slot
    file: F


@dataclass(frozen=True)
class SignedAudio:
    arrangement: Arrangement
    folder: DeliveryFolder
    signer: Signer
    encoder: Encoder
    gain_db: float

    def write(self, slot: Slot, data: Iterable[Block], span: Span, stamp: Stamp, cues: list[Placed]) -> AudioFile:
        """`data` holds `cues` over that span of the track. A WAV file may still be in the folder's spool on return."""
        start, stop = span
        clock = self.arrangement.clock
        digest = self.encoder.write(slot.staged, data, stop - start, stamp, self.folder.spool.write)
        about = {
            "digest": digest["digest"],
            "duration_samples": stop - start,
            "start_timecode": clock.label(clock.frames_around(start, stop)[0]),
            "time_reference": stamp.time_reference,
            "reel": stamp.reel,
        }
        claim = {
            "sheet": self.arrangement.label,
            "file": {"name": slot.final.name, "sample_rate": clock.sample_rate, **about, **digest},
            "gain_db": self.gain_db,
            "cues": [
                {
                    "id": cue.id,
                    "name": cue.name,
                    "hit_sample": cue.hit_sample - start,
                    "gain_db": cue.gain_db,
                    **cue_origins(cue),
                }
                for cue in cues
            ],
        }
        self.signer.write(slot, claim)
        return AudioFile(path=str(slot.final), provenance=str(slot.provenance.final), **about)
