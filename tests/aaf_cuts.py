"""Writes AAF sequences in the shapes that Premiere, Media Composer and Resolve give them."""

from contextlib import contextmanager

import aaf2

SPEED_RATIO = "72559a80-24d7-11d3-8a50-0050040ef7d2"
DAY = 24 * 3600 * 60


@contextmanager
def aaf_file(path, rate=24):
    with aaf2.open(str(path), "w") as file:
        yield Writer(file, rate)


class Writer:
    def __init__(self, file, rate):
        self.file = file
        self.create = file.create
        self.rate = rate

    def mob(self, mob, *segments, timecode=None, rate=None):
        self.file.content.mobs.append(mob)
        for number, segment in enumerate(segments, 1):
            self._slot(mob, segment, number, rate)
        if timecode is not None:
            clock = self.create.Timecode(round(float(aaf2.rational.AAFRational(rate or self.rate))), False, DAY)
            clock.start = timecode
            self._slot(mob, clock, 1, rate)
        return mob

    def _slot(self, mob, segment, number, rate):
        slot = mob.create_timeline_slot(rate or self.rate)
        slot.segment = segment
        slot["PhysicalTrackNumber"].value = number

    def source(self, name, descriptor, segment, url=None, **slots):
        mob = self.create.SourceMob(name)
        mob.descriptor = descriptor
        if url:
            locator = self.create.NetworkLocator()
            locator["URLString"].value = url
            descriptor["Locator"].append(locator)
        return self.mob(mob, segment, **slots)

    def master(self, name, reel, start, *, maker="premiere", rate=None):
        """Footage whose first frame has the timecode `start`. Each maker states that in its own way."""
        on_tape = 0 if maker == "resolve" else start
        tape = self.source(reel, self.create.TapeDescriptor(), self.filler(DAY), timecode=start - on_tape, rate=rate)
        below = self.clip(tape, on_tape, 9000)
        url = f"file:///media/{name}"
        if maker == "premiere":
            imported = self.source(f"Import{name}", self.create.ImportDescriptor(), below, timecode=start, rate=rate)
            below = self.clip(imported, 0, 9000)
        elif maker == "avid":
            url = "file:///raid/Avid%20MediaFiles/MXF/1/V01.5CA65628V.mxf"
        media = self.source(name, self.create.ImportDescriptor(), below, url, rate=rate)
        return self.mob(self.create.MasterMob(name), self.clip(media, 0, 9000), rate=rate)

    def composition(self, name, *segments, usage="Usage_TopLevel", timecode=None):
        mob = self.mob(self.create.CompositionMob(name), *segments, timecode=timecode)
        mob.usage = usage
        return mob

    def clip(self, mob, start, length):
        return mob.create_source_clip(1, start, length, "picture")

    def filler(self, length):
        return self.create.Filler("picture", length)

    def below(self, length):
        reference = self.create.ScopeReference("picture", length)
        reference["RelativeScope"].value = 0
        reference["RelativeSlot"].value = 1
        return reference

    def sequence(self, *parts):
        sequence = self.create.Sequence("picture", sum(part.length for part in parts))
        sequence.components.extend(parts)
        return sequence

    def scope(self, *tracks):
        scope = self.create.NestedScope("picture", tracks[0].length)
        scope.slots.extend(tracks)
        return scope

    def selector(self, selected, *others):
        selector = self.create.Selector("picture", selected.length)
        selector["Selected"].value = selected
        selector["Alternates"].extend(others)
        return selector

    def effect(self, name, length, *inputs, stretch=None):
        operation = self.create.OperationDef(aaf2.mobid.MobID.new().material, name)
        operation.media_kind = "picture"
        operation["NumberInputs"].value = len(inputs)
        self.file.dictionary.register_def(operation)
        effect = self.create.OperationGroup(operation, length)
        effect.segments.extend(inputs)
        if stretch is not None:
            ratio = self.create.ParameterDef(SPEED_RATIO, "SpeedRatio", "", "Rational")
            self.file.dictionary.register_def(ratio)
            effect.parameters.append(self.create.ConstantValue(ratio, aaf2.rational.AAFRational(stretch)))
        return effect

    def dissolve(self, length):
        transition = self.create.Transition("picture", length)
        transition["OperationGroup"].value = self.effect("Video Dissolve", length)
        transition["CutPoint"].value = length // 2
        return transition
