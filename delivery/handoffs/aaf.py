"""An AAF with the delivered audio inside. Pro Tools wants mono essence, so each track becomes a panned pair."""

from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

import aaf2
import numpy as np
import soundfile

from ...dsp.pcm import pack
from ...schema.text import one_line
from ...store.outputs.folder import DeliveryFolder
from ...store.progress import report, stop_if_asked
from ..session import Region, Session

_SIDES = "LR"
_BLOCK = 1 << 18
_MONO_AUDIO_PAN = "9d2ea893-0968-11d3-8a38-0050040ef7d2"
_PAN = "e4962322-2267-11d3-8a4c-0050040ef7d2"


def write(session: Session, folder: DeliveryFolder) -> Path:
    slot = folder.claim(session.name, ".aaf")
    folder.spool.finish(stop_if_asked)
    file: Any = aaf2.open(str(slot.staged), "w")
    with file.f, file:  # pyaaf2 leaves its handle open if its last write fails.
        writer = _Writer(file, session)
        for track in session.tracks:
            writer.add_track([(region, writer.embed(region)) for region in track.regions])
        writer.add_markers()
    return slot.final


def _samples_per_unit(session: Session) -> int:
    """Picture editors want an AAF that counts in frames. It counts in samples where frames would move something."""
    frame = session.clock.sample_rate / session.clock.fps
    return int(frame) if frame.denominator == 1 and not any(hit.sample % frame for hit in session.hits) else 1


class _Writer:
    def __init__(self, file: Any, session: Session) -> None:
        self._file = file
        self._new = file.create
        self._session = session
        self._clock = session.clock
        self._bits = session.output.bits
        self._samples_done = 0
        self._samples = sum(len(region.samples) for region in session.regions)
        self._unit = _samples_per_unit(session)
        self._edit_rate = Fraction(session.clock.sample_rate, self._unit)
        self._track_numbers = count(1)
        self._pan = self._define_pan()
        self._composition = self._add(self._new.CompositionMob(one_line(session.name)))
        self._composition.usage = "Usage_TopLevel"
        self._add_timecode(self._composition, 0, session.length)

    def embed(self, region: Region) -> Any:
        """A master clip, over a mono file for each side, over a tape that holds the reel and source timecode."""
        length = self._units(len(region.samples))
        # A DAW names the files that it unpacks after these, so they take the file's name and not the cue's.
        master = self._add(self._new.MasterMob(region.slot.final.stem))
        tape = self._add(self._new.SourceMob(region.reel))
        tape.descriptor = self._new.TapeDescriptor()
        streams = []
        for number, side in enumerate(_SIDES, 1):
            self._add_slot(tape, self._new.SourceClip(media_kind="sound", length=length), number)
            mono = self._add(self._new.SourceMob(f"{region.slot.final.stem}.{side}"))
            mono.descriptor = self._describe_mono(length * self._unit)
            self._add_slot(mono, self._clip(tape, number, length), 1)
            self._add_slot(master, self._clip(mono, 1, length), number)
            essence = self._new.EssenceData()
            essence.mob_id = mono.mob_id
            self._file.content.essencedata.append(essence)
            streams.append(essence.open("w"))
        self._add_timecode(tape, region.samples.start, len(region.samples))
        for block in soundfile.blocks(region.slot.staged, _BLOCK, dtype="int32"):
            for stream, channel in zip(streams, np.transpose(block), strict=True):
                stream.write(bytes(pack(channel >> (32 - self._bits), self._bits)))
            self._samples_done += len(block)
            report("Writing the AAF", self._samples_done, self._samples)
        for stream in streams:
            stream.write(bytes(-len(region.samples) % self._unit * self._bits // 8))
        self._file.save()  # Until then, pyaaf2 keeps every new object in memory.
        return master

    def add_track(self, clips: list[tuple[Region, Any]]) -> None:
        whole = self._units(self._session.length)
        for channel, side in enumerate(_SIDES):
            parts = []
            end = 0
            for region, master in clips:
                start = self._units(region.samples.start)
                length = self._units(len(region.samples))
                parts += [*self._gap(start - end), self._clip(master, channel + 1, length)]
                end = start + length
            sequence = self._new.Sequence("sound", whole)
            sequence.components.extend([*parts, *self._gap(whole - end)])
            panned = self._new.OperationGroup(self._pan, whole, "sound")
            panned.segments.append(sequence)
            panned.parameters.append(self._new.ConstantValue("Pan", Fraction(channel)))
            number = next(self._track_numbers)
            self._add_slot(self._composition, panned, number).name = f"A{(number + 1) // 2}.{side}"

    def add_markers(self) -> None:
        """On the first sound track, with the text in each of the places where Avid's own files have it."""
        sequence = self._new.Sequence("DescriptiveMetadata")
        del sequence["Length"]
        for hit in self._session.hits:
            marker = self._new.DescriptiveMarker()
            text = one_line(hit.label)
            marker["Position"].value = self._units(hit.sample)
            marker["DescribedSlots"].value = {self._composition.slots[1].slot_id}
            marker["Comment"].value = text
            marker["CommentMarkerColor"].value = {"red": 0xFFFF, "green": 0, "blue": 0}
            marker["CommentMarkerAttributeList"].append(self._new.TaggedValue("_ATN_CRM_COM", text))
            marker["UserComments"].append(self._new.TaggedValue("Comment", text))
            sequence.components.append(marker)
        slot = self._new.EventMobSlot()
        slot.slot_id = len(self._composition.slots) + 1
        slot.segment = sequence
        slot["EditRate"].value = self._edit_rate
        slot["PhysicalTrackNumber"].value = 1
        self._composition.slots.append(slot)

    def _units(self, samples: int) -> int:
        return -(-samples // self._unit)

    def _add(self, mob: Any) -> Any:
        self._file.content.mobs.append(mob)
        return mob

    def _add_slot(self, mob: Any, segment: Any, number: int, edit_rate: Fraction | None = None) -> Any:
        slot = self._new.TimelineMobSlot(len(mob.slots) + 1, edit_rate=edit_rate or self._edit_rate)
        slot.segment = segment
        slot["PhysicalTrackNumber"].value = number
        mob.slots.append(slot)
        return slot

    def _add_timecode(self, mob: Any, start: int, length: int) -> None:
        clock = self._clock
        rate = clock.rate
        assert rate
        first, stop = clock.frames_around(start, start + length)
        timecode = self._new.Timecode(rate.base, bool(rate.dropped), stop - first)
        timecode.start = (clock.start_frame + first) % rate.frames_per_day
        self._add_slot(mob, timecode, 1, rate.fps)

    def _clip(self, mob: Any, slot_id: int, length: int) -> Any:
        return self._new.SourceClip(0, length, mob.mob_id, slot_id, "sound")

    def _gap(self, length: int) -> list[Any]:
        return [self._new.Filler("sound", length)] if length else []

    def _describe_mono(self, samples: int) -> Any:
        rate = self._clock.sample_rate
        width = self._bits // 8
        descriptor = self._new.PCMDescriptor()
        values = {
            "Channels": 1,
            "Length": samples,
            "SampleRate": rate,
            "AudioSamplingRate": rate,
            "QuantizationBits": self._bits,
            "BlockAlign": width,
            "AverageBPS": rate * width,
            "ContainerFormat": self._file.dictionary.lookup_containerdef("AAF"),
        }
        for key, value in values.items():
            descriptor[key].value = value
        return descriptor

    def _define_pan(self) -> Any:
        """Its parameter runs from 0, left, to 1, right."""
        parameter = self._new.ParameterDef(_PAN, "Pan", "", "Rational")
        operation = self._new.OperationDef(_MONO_AUDIO_PAN, "Audio Pan")
        for definition in (parameter, operation):
            self._file.dictionary.register_def(definition)
        operation.media_kind = "sound"
        operation.number_inputs = 1
        operation["IsTimeWarp"].value = False
        operation["OperationCategory"].value = "OperationCategory_Effect"
        operation.parameters.append(parameter)
        return operation
