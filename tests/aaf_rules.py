"""Rules of the compound file and of the AAF Edit Protocol (AMWA AS-01), checked through olefile and pyaaf2."""

import aaf2
import olefile
from aaf2 import components, mobs, mobslots

EDIT_PROTOCOL = "0d011201-0100-0000-060e-2b3404010105"
PHYSICAL = {"TapeDescriptor", "ImportDescriptor", "FilmDescriptor", "RecordingDescriptor"}


def check_container(path):
    """Every stream can be read whole, and each storage is a red-black search tree."""
    with olefile.OleFileIO(str(path), raise_defects=olefile.DEFECT_FATAL) as file:

        def walk(number, below_red):
            if number == olefile.NOSTREAM:
                return 0, []
            entry = file.direntries[number]
            is_red = entry.color == 0
            assert not (is_red and below_red)
            (left_blacks, left), (right_blacks, right) = walk(entry.sid_left, is_red), walk(entry.sid_right, is_red)
            assert left_blacks == right_blacks
            return left_blacks + (not is_red), [*left, (len(entry.name), entry.name.upper()), *right]

        entries = list(filter(None, file.direntries))
        for entry in entries:
            _, names = walk(entry.sid_child, True)
            assert names == sorted(set(names))
        streams = [entry for entry in entries if entry.entry_type == olefile.STGTY_STREAM]
        for entry in streams:
            assert file._open(entry.isectStart, entry.size).size == entry.size
        # Every AAF has its signature in a field that other compound files leave empty.
        assert [text for _, text in file.parsing_issues] == ["incorrect CLSID in OLE header"]


def kind(thing):
    return thing.classdef.class_name


def check_protocol(path):
    with aaf2.open(str(path)) as file:
        assert str(file.header["OperationalPattern"].value) == EDIT_PROTOCOL
        assert file.header["Version"].value == {"major": 1, "minor": 1}
        (top,) = file.content.toplevel()
        assert top.name
        clocks = [slot for slot in top.slots if "Timecode" in slot.media_kind]
        assert [slot["PhysicalTrackNumber"].value for slot in clocks].count(1) == 1
        for mob in file.content.mobs:
            assert len({slot.slot_id for slot in mob.slots}) == len(mob.slots) > 0
            sound = [s for s in mob.slots if type(s) is mobslots.TimelineMobSlot and s.media_kind == "Sound"]
            if mob is top:
                numbers = [slot["PhysicalTrackNumber"].value for slot in sound]
                assert len(set(numbers)) == len(numbers) and all(numbers)
            if isinstance(mob, mobs.MasterMob):
                assert mob.name and mob.usage in (None, "Usage_LowerLevel")  # The latter is a rendered effect.
            for slot in sound:
                for part, _ in slot.walk_references():
                    _check_part(part, slot, mob)
        for essence in file.content.essencedata:
            descriptor = essence.mob.descriptor
            if kind(descriptor) == "PCMDescriptor":
                assert essence.open().dir.byte_size == descriptor["Length"].value * descriptor["BlockAlign"].value


def _check_part(part, slot, mob):
    part.validate()  # It has every property that its class requires.
    if isinstance(part, components.Sequence):
        overlaps = sum(each.length for each in part.components if isinstance(each, components.Transition))
        assert part.length == sum(each.length for each in part.components) - 2 * overlaps
    if isinstance(part, components.OperationGroup):
        in_transition = "/OperationGroup-" in part.dir.path()  # Its inputs are the transition's neighbours.
        assert len(part.segments) == (0 if in_transition else part.operation.number_inputs)
        assert {each.auid for each in part.parameters} <= {each.auid for each in part.operation.parameters}
    if isinstance(part, components.SourceClip) and part.mob_id.int:
        source = part.mob
        assert "Sound" in part.slot.media_kind
        if isinstance(mob, mobs.CompositionMob):
            assert isinstance(source, mobs.MasterMob | mobs.CompositionMob)
            assert (part.start + part.length) / slot.edit_rate <= part.slot.length / part.slot.edit_rate
        elif isinstance(mob, mobs.MasterMob):
            assert isinstance(source, mobs.SourceMob)
        else:
            assert kind(source.descriptor) in PHYSICAL or "Locator" in source.descriptor
