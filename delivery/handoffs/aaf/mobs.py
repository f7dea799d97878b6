"""A session as AAF mobs. Pro Tools wants mono essence, so each track has a panned slot for each channel.

The composition plays a master mob for each clip. That plays a file mob for each channel, which comes from a tape
with the clip's reel and timecode. Clips that share a sound share its file mobs. These then have no tape, and each
master mob holds its own timecode, as in Avid's files when an editor has set one.
"""

import hashlib
from collections.abc import Iterator
from fractions import Fraction
from typing import Any
from uuid import UUID

from ....schema.text import one_line
from ....store.progress import stop_if_asked
from ...session import Region, Session, SessionTrack
from .container import Node
from .dictionary import PAN
from .objects import Keyed, Objects
from .sounds import Sound
from .units import marker_unit, sound_unit

_TOP_LEVEL = UUID("0d010102-0101-0700-060e-2b3404010101")
_UMID_LABEL = bytes.fromhex("060a2b340101010501010f2013000000")
"""SMPTE 330: a basic UMID whose material number is a UUID."""
_NO_MOB = bytes(32)
_MOB_ID, _ESSENCE_MOB_ID, _DEFINITION_ID = 0x4401, 0x2701, 0x1B01
_CENTRED = ("C", "LFE")
_LONGEST_TEXT = 4000
"""A property holds at most 65,535 bytes."""


class Mobs:
    def __init__(self, objects: Objects, session: Session) -> None:
        self._objects = objects
        self._new = objects.new
        self._defined = objects.defined
        self._session = session
        self._channels = session.output.layout.channels
        self._unit = sound_unit(session)
        self._colours = {region.slot: track.colour for track in session.tracks for region in track.regions}
        self._mobs: dict[bytes, Node] = {}
        self._essence: dict[bytes, Node] = {}
        self._masters: dict[object, bytes] = {}

    def add_sound(self, sound: Sound, identity: object, descriptors: list[Node]) -> list[bytes]:
        """Adds its clips, and gives the id of each channel's file mob. `identity` stands for the stored samples."""
        length = self._unit.count(sound.length)
        tape = _NO_MOB if sound.is_shared else self._add_tape(sound.regions[0], length)
        files = []
        for number, (channel, descriptor) in enumerate(zip(self._channels, descriptors, strict=True), 1):
            name = f"{sound.name}.{channel}"
            slots = [self._slot(1, self._clip(tape, 0 if sound.is_shared else number, length))]
            mob_id = self._id("file", identity, channel, tape, sound.is_shared and sound.regions[0].content)
            files.append(self._add("SourceMob", mob_id, name, slots, EssenceDescription=descriptor))
        for region in sound.regions:
            slots = [self._slot(number, self._clip(file, 1, length)) for number, file in enumerate(files, 1)]
            if sound.is_shared:
                slots.append(self._timecode_slot(len(slots) + 1, self._frames(region)))
            # A DAW names its clips after these, so they take the file's name and not the cue's.
            name = region.slot.final.stem
            self._masters[region.slot] = self._add(
                "MasterMob",
                self._id("master", identity, name, region.reel),
                name,
                slots,
                UserComments=[self._tag("Reel", region.reel)],
                MobAttributeList=self._colour_tags(self._colours[region.slot]),
            )
        return files

    def embed(self, file_mob: bytes, stream: Node) -> None:
        self._essence[file_mob] = self._new("EssenceData", MobID=file_mob, Data=stream)

    def finish(self) -> None:
        session = self._session
        slots = [self._timecode_slot(1, range(session.clock.frames_in(session.length)))]
        for track in session.tracks:
            for channel in range(len(self._channels)):
                stop_if_asked()
                slots.append(self._track_slot(len(slots), track, channel))
        if session.hits:
            slots.append(self._marker_slot(len(slots) + 1, described=min(2, len(slots))))
        tracks = [(track.name, [self._masters[region.slot] for region in track.regions]) for track in session.tracks]
        mob_id = self._id("composition", session.name, session.clock, session.length, tracks, session.hits)
        self._add("CompositionMob", mob_id, session.name, slots, UsageCode=_TOP_LEVEL)
        essence = {"EssenceData": Keyed(_ESSENCE_MOB_ID, self._essence)} if self._essence else {}
        self._objects.finish(self._new("ContentStorage", Mobs=Keyed(_MOB_ID, self._mobs), **essence))

    def _add_tape(self, region: Region, length: int) -> bytes:
        slots = [self._slot(number + 1, self._clip(_NO_MOB, 0, length)) for number in range(len(self._channels))]
        slots.append(self._timecode_slot(len(slots) + 1, self._frames(region)))
        mob_id = self._id("tape", region.reel, region.slot.final.stem, length)
        return self._add("SourceMob", mob_id, region.reel, slots, EssenceDescription=self._new("TapeDescriptor"))

    def _track_slot(self, number: int, track: SessionTrack, channel: int) -> Node:
        whole = self._unit.count(self._session.length)
        name = self._channels[channel]
        pan = Fraction(1, 2) if name in _CENTRED else Fraction(name.startswith("R"))
        sequence = self._sound("Sequence", whole, Components=list(self._parts(track, channel, whole)))
        panned = self._sound(
            "OperationGroup",
            whole,
            Operation=self._defined["Pan"],
            InputSegments=[sequence],
            Parameters=Keyed(_DEFINITION_ID, {PAN.bytes_le: self._new("ConstantValue", Definition=PAN, Value=pan)}),
        )
        return self._slot(
            number,
            panned,
            SlotID=number + 1,
            SlotName=f"{_text(track.name)}.{name}",
            TimelineMobAttributeList=self._colour_tags(track.colour),
        )

    def _parts(self, track: SessionTrack, channel: int, whole: int) -> Iterator[Node]:
        end = 0
        for region in track.regions:
            start = self._unit.count(region.samples.start)
            length = self._unit.count(len(region.samples))
            assert start >= end
            if start > end:
                yield self._sound("Filler", start - end)
            yield self._clip(self._masters[region.slot], channel + 1, length)
            end = start + length
        if whole > end:
            yield self._sound("Filler", whole - end)

    def _marker_slot(self, slot_id: int, described: int) -> Node:
        """Each program looks for a marker's text in a place of its own, so it is in all of them."""
        unit = marker_unit(self._session)
        kind = self._defined["DescriptiveMetadata"]
        markers = [
            self._new(
                "DescriptiveMarker",
                DataDefinition=kind,
                Position=unit.count(hit.sample),
                DescribedSlots=[described],
                Comment=(text := _text(hit.label)),
                CommentMarkerUser=text,
                CommentMarkerColor=(0xFFFF, 0, 0),
                CommentMarkerAttributeList=[self._tag("_ATN_CRM_COM", text)],
                UserComments=[self._tag("Comment", text)],
            )
            for hit in self._session.hits
        ]
        sequence = self._new("Sequence", DataDefinition=kind, Components=markers)
        return self._new(
            "EventMobSlot",
            SlotID=slot_id,
            PhysicalTrackNumber=1,
            EditRate=unit.edit_rate,
            Segment=sequence,
        )

    def _frames(self, region: Region) -> range:
        """Those that its sound touches, with the silence that fills its last edit unit."""
        start = region.samples.start
        return range(*self._session.clock.frames_around(start, start + self._unit.padded(len(region.samples))))

    def _timecode_slot(self, slot_id: int, frames: range) -> Node:
        clock = self._session.clock
        rate = clock.rate
        assert rate
        timecode = self._new(
            "Timecode",
            DataDefinition=self._defined["Timecode"],
            Length=len(frames),
            Start=(clock.start_frame + frames.start) % rate.frames_per_day,
            FPS=rate.base,
            Drop=bool(rate.dropped),
        )
        return self._slot(1, timecode, SlotID=slot_id, EditRate=rate.fps)

    def _slot(self, number: int, segment: Node, **others: Any) -> Node:
        usual = {"SlotID": number, "SlotName": "", "EditRate": self._unit.edit_rate, "Origin": 0}
        return self._new("TimelineMobSlot", PhysicalTrackNumber=number, Segment=segment, **usual | others)

    def _clip(self, mob_id: bytes, slot_id: int, length: int) -> Node:
        return self._sound("SourceClip", length, SourceID=mob_id, SourceMobSlotID=slot_id, StartTime=0)

    def _sound(self, class_name: str, length: int, **others: Any) -> Node:
        return self._new(class_name, DataDefinition=self._defined["Sound"], Length=length, **others)

    def _colour_tags(self, colour: tuple[int, int, int]) -> list[Node]:
        """AAF has no colours of its own. These are Avid's."""
        return [self._tag(f"_COLOR_{part}", level << 8) for part, level in zip("RGB", colour, strict=True)]

    def _tag(self, name: str, value: str | int) -> Node:
        return self._new("TaggedValue", Name=name, Value=value)

    def _id(self, *identity: object) -> bytes:
        """An editing program keeps one mob for each id, so the id follows from what the mob plays."""
        clock = self._session.clock
        about = repr((identity, self._unit, clock.rate, self._session.output.bits, self._channels))
        return _UMID_LABEL + UUID(bytes=hashlib.sha256(about.encode()).digest()[:16], version=4).bytes_le

    def _add(self, class_name: str, mob_id: bytes, name: str, slots: list[Node], **others: Any) -> bytes:
        assert mob_id not in self._mobs
        times = {"CreationTime": self._objects.now, "LastModified": self._objects.now}
        self._mobs[mob_id] = self._new(class_name, MobID=mob_id, Name=_text(name), Slots=slots, **times, **others)
        return mob_id


def _text(text: str) -> str:
    return one_line(text)[:_LONGEST_TEXT]
