"""What an AAF says of the audio behind a master clip: its names, its reel, its timecode and its length."""

from fractions import Fraction
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import unquote

from aaf2 import mobslots

from ..cuts.aaf_source import chain_of, clock_of, edit_rate, is_a, value
from .aaf_effects import tags_of
from .played import Media

_ZERO = Fraction(0)


def sound_slots(mob: Any) -> list[Any]:
    return [slot for slot in mob.slots if is_a(slot, mobslots.TimelineMobSlot) and "Sound" in str(slot.media_kind)]


def media_of(mob: Any, slot: Any) -> tuple[Media, int | None]:
    """With the slot's channel, if the mob has several."""
    links = list(chain_of(mob, slot, _ZERO))
    descriptors = [found for each, _, _ in links if (found := value(each, "EssenceDescription")) is not None]
    urls = [value(place, "URLString") or "" for each in descriptors for place in value(each, "Locator") or ()]
    tapes = [each for each, _, _ in links if _is_tape(value(each, "EssenceDescription"))]
    names = [each.name or "" for each, _, _ in links if each not in tapes]
    names += [PureWindowsPath(unquote(url)).stem for url in urls]
    reels = [*(tape.name for tape in tapes), tags_of(mob, "UserComments").get("Reel")]
    stamps = [clock.at for each, _, within in links if (clock := clock_of(each, within))]
    counts = [count for each in descriptors if (count := value(each, "Channels"))]
    slots = sorted(sound_slots(mob), key=lambda each: (value(each, "PhysicalTrackNumber") or 0, each.slot_id))
    media = Media(
        names=tuple(dict.fromkeys(filter(None, names))),
        reel=str(next(filter(None, reels), "")),
        stamp=next(filter(None, stamps), stamps[0] if stamps else None),
        seconds=(slot.segment.length or 0) / edit_rate(slot) or None,
        is_mono=not counts or counts[0] == 1,
    )
    return media, [each.slot_id for each in slots].index(slot.slot_id) if len(slots) > 1 else None


def _is_tape(descriptor: Any) -> bool:
    return descriptor is not None and descriptor.classdef.class_name == "TapeDescriptor"
