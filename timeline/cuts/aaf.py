"""AAF, as Media Composer, Premiere and Resolve write it. Times are seconds, since each slot has a rate of its own."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import aaf2
from aaf2 import components, mobs, mobslots

from ..cut import Cut
from . import build
from .aaf_groups import multicams
from .aaf_markers import markers_of
from .aaf_sound import ending_with_timecode, sample_rate_of, timecode_seconds
from .aaf_source import Source, clock_of, edit_rate, is_a, laid_out, slot_of, source_of, unwrapped, value
from .aaf_speed import timing_of
from .common import chosen, rate_of, refusal
from .cut_file import CutFile
from .flatten import clips_of, flatten

_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_ZERO = Fraction(0)


class _Use(NamedTuple):
    """The stretch of a segment that the sequence plays."""

    timing: build.Timing
    length: Fraction
    is_picture: bool
    name: str = ""
    """The subclip's or master clip's, where one lies on the way here."""
    depth: int = 0

    def shifted(self, by: Fraction) -> "_Use":
        return self._replace(timing=self.timing._replace(first=self.timing.first + by), depth=self.depth + 1)

    def reach(self) -> tuple[Fraction, Fraction]:
        ends = self.timing.first, self.timing.first + self.timing.speed * self.length
        return min(ends), max(ends)


def read(given: CutFile) -> Cut:
    """The sequence with the most clips. A file of master clips alone gives one of those."""
    with given.path.open("rb") as file:
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            raise refusal("It is not an AAF file.")
    with aaf2.open(str(given.path)) as container:
        content: Any = container.content
        sequences = list(content.toplevel()) or list(content.compositionmobs()) or list(content.mastermobs())
        if not sequences:
            raise refusal("It holds no sequence.")
        reader = _Reader()
        timelines = [(reader.timeline(mob), mob) for mob in sequences]
        timeline, mob = max(timelines, key=lambda each: len(each[0].find_clips()))
        clock = clock_of(mob, _ZERO)
        rates = [edit_rate(slot) for slot in _slots(mob, "Picture")]
        rates += [clock.fps] if clock else [edit_rate(slot) for slot in _slots(mob, "Sound")]
        has_picture = bool(_slots(mob, "Picture"))
        sample_rate = sample_rate_of(mob, [] if has_picture else content.sourcemobs())
        timecode_s = None if has_picture else timecode_seconds(mob)
    if not rates:
        raise refusal("Its sequence holds no picture, sound or timecode track.")
    rate = rate_of(rates[0], drop=bool(clock and clock.drop))
    cut = flatten(timeline, rate, chosen(timeline.name, len(sequences)) + reader.notes)
    if timecode_s:
        cut = ending_with_timecode(cut, timecode_s)
    groups = multicams([clips_of(angles, rate) for angles in reader.groups])
    return replace(cut, multicams=groups, sample_rate=sample_rate)


def _slots(mob: Any, kind: str) -> list[Any]:
    """Bottom track first."""
    slots = [slot for slot in mob.slots if is_a(slot, mobslots.TimelineMobSlot) and kind in str(slot.media_kind)]
    return sorted(slots, key=lambda slot: value(slot, "PhysicalTrackNumber") or 0)


def _tracks(segment: Any) -> Iterator[Any]:
    """Avid and Premiere keep all picture tracks in one slot, as the layers of a nested scope."""
    if is_a(segment, components.Sequence):
        parts = [part for part in segment.components if part.length]
        if len(parts) == 1 and is_a(parts[0], components.NestedScope):
            segment = parts[0]
    yield from segment.slots if is_a(segment, components.NestedScope) else [segment]


class _Reader:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.groups: list[Any] = []
        """All the angles of each use of a group clip."""
        self._budget = build.Budget()
        self._markers: dict[Any, list[build.Mark]] = {}

    def timeline(self, mob: Any) -> Any:
        name = mob.name or ""
        tracks = []
        for kind, is_picture in (("Picture", True), ("Sound", False)):
            for slot in _slots(mob, kind):
                rate = edit_rate(slot)
                origin = slot.origin / rate
                for segment in _tracks(slot.segment):
                    length = max(_length(segment) / rate - origin, _ZERO)
                    use = _Use(build.Timing(origin), length, is_picture, name if type(mob) is mobs.MasterMob else "")
                    item = self._item(segment, rate, use)
                    tracks.append(build.track([build.Placed(_ZERO, length, item)], "Video" if is_picture else "Audio"))
        clock = clock_of(mob, _ZERO)
        return build.timeline(name, clock.at if clock else _ZERO, build.stack(tracks, markers_of(mob)))

    def _item(self, segment: Any, rate: Fraction, use: _Use) -> Any:
        self._budget.spend(use.depth // 2, 0)
        if use.is_picture and is_a(segment, components.Selector):
            angles = [segment["Selected"].value, *(value(segment, "Alternates") or ())]
            whole = use._replace(timing=build.Timing(_ZERO), length=_length(segment) / rate)
            self.groups.append(build.stack([self._layers(angles, rate, whole)]))
        segment, rate = unwrapped(segment, rate)
        if is_a(segment, components.SourceClip):
            return self._source_clip(segment, rate, use.shifted(segment.start / rate))
        if is_a(segment, components.Sequence):
            return self._sequence(segment, rate, use)
        if is_a(segment, components.OperationGroup):
            return self._effect(segment, rate, use)
        # A filler, and a reference to the track below, let that track show.
        return self._layers(list(segment.slots) if is_a(segment, components.NestedScope) else [], rate, use)

    def _layers(self, segments: list[Any], rate: Fraction, use: _Use) -> Any:
        segments = [each for each in segments if not _is_empty(each)]
        if len(segments) == 1:
            return self._item(segments[0], rate, use.shifted(_ZERO))
        layers = [self._item(segment, rate, use.shifted(_ZERO)) for segment in segments]
        return _shown(build.stack(layers), use._replace(timing=build.Timing(_ZERO)))

    def _sequence(self, sequence: Any, rate: Fraction, use: _Use) -> Any:
        parts = [(part, start / rate, stop / rate) for part, start, stop in laid_out(sequence) if start < stop]
        self._budget.spend(0, len(parts))
        if len(parts) == 1:
            return self._item(parts[0][0], rate, use.shifted(_ZERO))
        first, last = use.reach()
        row = []
        for part, start, stop in parts:
            if start <= last and first <= stop:
                whole = use._replace(timing=build.Timing(_ZERO), length=stop - start, depth=use.depth + 1)
                item = None if is_a(part, components.Transition) else self._item(part, rate, whole)
                row.append(build.Placed(start, stop, item))
        return _shown(build.stack([build.track(row)]), use)

    def _effect(self, effect: Any, rate: Fraction, use: _Use) -> Any:
        inputs = list(effect.segments)
        if not inputs:  # A generator
            return _shown(build.tagged(build.clip(effect.operation.name or "", "", "", rate), matter="graphic"), use)
        if effect.operation.name == "Submaster":  # Avid's collapsed tracks
            return self._layers(inputs, rate, use)
        input_rate = _adapted_rate(inputs[0]) or rate
        if (warp := timing_of(effect, rate, input_rate)) is None:
            return self._composite(inputs, rate, use)
        first, speed, even = use.timing
        timing = build.Timing(warp.first + first * warp.speed, speed * warp.speed, even and warp.even)
        return self._item(inputs[0], input_rate, use._replace(timing=timing, depth=use.depth + 1))

    def _composite(self, inputs: list[Any], rate: Fraction, use: _Use) -> Any:
        """The inputs of a key or a title are background, fill and matte. The background shows through the fill."""
        background = self._layers(inputs[:1], rate, use)
        if len(inputs) == 1:
            return background
        fill = self._layers(inputs[1:2] if len(inputs) == 3 else inputs[1:], rate, use)
        both = build.stack([background, build.tagged(fill, matter="blended")])
        return _shown(both, use._replace(timing=build.Timing(_ZERO)))

    def _source_clip(self, clip: Any, rate: Fraction, use: _Use) -> Any:
        mob: Any = clip.mob
        slot = None if mob is None else slot_of(mob, clip.slot_id)
        if mob is None or slot is None:
            if not use.is_picture or not clip.mob_id.int:
                return _shown(build.stack([]), use)
            self.notes.append("The file does not describe all of its clips, so some are known only by their ids.")
            return _shown(build.clip(use.name or str(clip.mob_id), "", "", rate), use)
        rate = edit_rate(slot)
        if is_a(mob, mobs.CompositionMob):
            name = use.name or (mob.name if mob.usage == "Usage_SubClip" else "")
            return self._item(slot.segment, rate, use.shifted(slot.origin / rate)._replace(name=name or ""))
        first, speed, _ = use.timing
        source = source_of(mob, slot, first) if use.is_picture else Source(first, rate, "", "")
        if mob.mob_id not in self._markers:
            self._markers[mob.mob_id] = markers_of(mob)
        marks = [((at - first) / (speed or 1), name, note) for at, name, note in self._markers[mob.mob_id]]
        item = build.clip(use.name or mob.name or "", source.file, source.reel, source.fps)
        return build.shown(item, use.timing._replace(first=source.at), use.length, marks, enabled=True)


def _shown(item: Any, use: _Use) -> Any:
    return build.shown(item, use.timing, use.length, [], enabled=True)


def _length(segment: Any) -> int:
    if is_a(segment, components.Sequence):
        return max((stop for _, _, stop in laid_out(segment)), default=0)
    return segment.length or 0


def _is_empty(segment: Any) -> bool:
    if is_a(segment, components.Sequence):
        return all(map(_is_empty, segment.components))
    return is_a(segment, components.Filler | components.ScopeReference)


def _adapted_rate(segment: Any) -> Fraction | None:
    """Under Avid's motion adapter, a clip of another frame rate counts in its own frames."""
    for part in (segment, *getattr(segment, "components", ())):
        tags = {tag.name: tag for tag in value(part, "ComponentAttributeList") or ()}
        if "_MIXMATCH_RATE_NUM" in tags and "_MIXMATCH_RATE_DENOM" in tags:
            return Fraction(tags["_MIXMATCH_RATE_NUM"].value, tags["_MIXMATCH_RATE_DENOM"].value)
    return None
