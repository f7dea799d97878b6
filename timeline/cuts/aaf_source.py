"""Follows an AAF clip through its master, file, import and tape mobs to what an EDL would call it."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple
from urllib.parse import unquote

from aaf2 import components, mobs

from .common import MOST_DEPTH, file_name, too_nested
from .flatten import exact_rate

_PULLDOWNS = {"TwoThreePD": Fraction(5, 4), "PALPD": Fraction(25, 24)}
_MANAGED_FOLDERS = ("avid mediafiles", "omfi mediafiles")
"""Avid gives the copies in these new names, which say nothing of the footage."""


class Source(NamedTuple):
    at: Fraction
    """Seconds since midnight, on the source's own timecode."""
    fps: Fraction
    reel: str
    file: str


class Clock(NamedTuple):
    """A mob's timecode at one place in the mob."""

    at: Fraction
    fps: Fraction
    drop: bool


def is_a(part: Any, kind: Any) -> bool:
    """`isinstance`, without narrowing the type: the library's properties exist only at run time."""
    return isinstance(part, kind)


def value(part: Any, name: str) -> Any:
    """A property that the part may lack. Programs differ in the letter case of their own."""
    return next((field.value for field in part.properties() if field.name.lower() == name.lower()), None)


def edit_rate(slot: Any) -> Fraction:
    return exact_rate(float(slot.edit_rate))


def slot_of(mob: Any, slot_id: int) -> Any:
    return next((slot for slot in mob.slots if slot.slot_id == slot_id), None)


def laid_out(sequence: Any) -> Iterator[tuple[Any, int, int]]:
    """Each component with its first and last edit unit. A transition overlaps both of its neighbours."""
    at = 0
    for part in sequence.components:
        length = part.length or 0
        if is_a(part, components.Transition):
            at -= length
            yield part, at, at + length
        else:
            yield part, at, at + length
            at += length


def unwrapped(segment: Any, rate: Fraction) -> tuple[Any, Fraction]:
    """What a group clip, a choice of resolutions or a pulldown plays, and the rate at which that counts."""
    if is_a(segment, components.Selector):
        return unwrapped(segment["Selected"].value, rate)
    if is_a(segment, components.EssenceGroup):
        return unwrapped(segment["Choices"].value[0], rate)
    if is_a(segment, components.Pulldown):
        inner: Any = segment["InputSegment"].value
        ratio = _PULLDOWNS.get(str(segment["PulldownKind"].value), Fraction(1))
        return unwrapped(inner, rate * ratio if inner.length >= segment.length else rate / ratio)
    return segment, rate


def clock_of(mob: Any, at: Fraction) -> Clock | None:
    """The mob's main timecode, `at` seconds into it. Tracks from 2 up hold auxiliary timecodes."""
    slots = [slot for slot in mob.slots if "Timecode" in str(slot.media_kind)]
    for slot in sorted(slots, key=lambda slot: value(slot, "PhysicalTrackNumber") != 1):
        if (value(slot, "PhysicalTrackNumber") or 1) == 1 or is_a(mob, mobs.CompositionMob):
            part, rate, within = _part_at(slot, at)
            if is_a(part, components.Timecode):
                fps = rate if rate <= 120 else Fraction(part.fps)
                return Clock(part.start / rate + within, fps, bool(part.drop))
    return None


def source_of(mob: Any, slot: Any, at: Fraction) -> Source:
    """The footage `at` seconds into a slot of a master or source mob.

    Several mobs of the chain may state a timecode. Each is whole by itself, so they are never added.
    """
    chain = list(chain_of(mob, slot, at))
    footage = [link for link in chain if _describes(link[0]) != "FilmDescriptor"]
    clocks = [clock for each, _, within in footage if (clock := clock_of(each, within))]
    _, last_slot, last_at = footage[-1] if footage else chain[-1]
    plain = clocks[0] if clocks else Clock(last_at, edit_rate(last_slot), False)
    # The first that says more than that the clip starts at zero
    clock = next((clock for clock in clocks if clock.at != at), plain)
    tapes = [each.name for each, _, _ in chain if _describes(each) == "TapeDescriptor"]
    files = [name for each, _, _ in reversed(chain) for name in _files(each)]
    return Source(clock.at, clock.fps, next(filter(None, tapes), ""), next(filter(None, files), ""))


def _describes(mob: Any) -> str:
    descriptor = value(mob, "EssenceDescription")
    return "" if descriptor is None else descriptor.classdef.class_name


def chain_of(mob: Any, slot: Any, at: Fraction) -> Iterator[tuple[Any, Any, Fraction]]:
    for _ in range(MOST_DEPTH):
        yield mob, slot, at
        part, rate, within = _part_at(slot, at)
        if not is_a(part, components.SourceClip) or (mob := part.mob) is None:
            return
        if (slot := slot_of(mob, part.slot_id)) is None:
            return
        at = part.start / rate + within
    raise too_nested()


def _part_at(slot: Any, at: Fraction) -> tuple[Any, Fraction, Fraction]:
    """The innermost component at that time, its rate, and the time within it."""
    rate = edit_rate(slot)
    at += (value(slot, "Origin") or 0) / rate
    segment, rate = unwrapped(slot.segment, rate)
    while True:
        if is_a(segment, components.Sequence):
            parts = [(part, start) for part, start, stop in laid_out(segment) if start < stop]
            parts = parts or [(part, 0) for part in segment.components]
            if not parts:
                return segment, rate, at
            segment, start = next((each for each in reversed(parts) if each[1] <= at * rate), parts[0])
            at -= start / rate
        elif is_a(segment, components.OperationGroup) and len(segment.segments):
            segment = segment.segments[0]
        else:
            return segment, rate, at
        segment, rate = unwrapped(segment, rate)


def _files(mob: Any) -> Iterator[str]:
    if (descriptor := value(mob, "EssenceDescription")) is not None:
        for locator in value(descriptor, "Locator") or ():
            url = value(locator, "URLString") or ""
            if not any(folder in unquote(url).lower() for folder in _MANAGED_FOLDERS):
                yield file_name(url)
