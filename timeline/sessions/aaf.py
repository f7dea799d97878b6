"""An AAF's sound tracks, as Pro Tools, Media Composer and Resolve write them."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import aaf2
from aaf2 import components, mobs, mobslots

from ...schema.errors import HitpointError
from ...schema.text import quoted
from ..cuts.aaf_source import clock_of, edit_rate, is_a, laid_out, slot_of, value
from .aaf_effects import clip_fade, tags_of, transition_fade, with_effect
from .aaf_media import media_of, sound_slots
from .played import Extra, Fade, Media, Played, SavedSession

_ZERO = Fraction(0)
_MOST_DEPTH = 40
_MOST_PARTS = 100_000
_CROSSFADE = Extra("crossfade", "A crossfade lies over another fade or over several clips, and is left out.")


def read(path: Path) -> SavedSession:
    """The sequence with the most clips."""
    with aaf2.open(str(path)) as container:
        content: Any = container.content
        sequences = list(content.toplevel()) or list(content.compositionmobs())
        if not sequences:
            raise HitpointError("invalid_request", "It holds no sequence.", hint="Export the tracks, not the clips.")
        reader = _Reader()
        clips, mob = max(((list(reader.tracks(mob)), mob) for mob in sequences), key=lambda each: len(each[0]))
        clock = clock_of(mob, _ZERO)
        extras = []
        if len(sequences) > 1:
            extras.append(Extra("sequences", f"Of {len(sequences)} sequences, only {quoted(mob.name or '')} is read."))
        if value(mob, "DefaultFadeLength"):
            extras.append(Extra("crossfade", "The sequence has a default fade on every edit."))
        return SavedSession(clock.at if clock else _ZERO, clips, tuple(extras))


class _Reader:
    def __init__(self) -> None:
        self._parts = 0
        self._media: dict[tuple[Any, int], tuple[Media, int | None]] = {}

    def tracks(self, mob: Any) -> Iterator[Played]:
        slots = [(slot, tags_of(slot, "TimelineMobAttributeList")) for slot in sound_slots(mob)]
        any_solo = any(tags.get("AudioMixerCompSolo") for _, tags in slots)
        for slot, tags in slots:
            silent = bool(tags.get("AudioMixerCompMute") or (any_solo and not tags.get("AudioMixerCompSolo")))
            for clip in self._slot(slot, 0):
                yield replace(clip, track=slot.name or "", muted=clip.muted or silent)

    def _slot(self, slot: Any, depth: int) -> list[Played]:
        rate = edit_rate(slot)
        return _later(self._segment(slot.segment, rate, depth + 1), -(value(slot, "Origin") or 0) / rate)

    def _segment(self, segment: Any, rate: Fraction, depth: int) -> list[Played]:
        """With positions from the segment's start."""
        self._parts += 1
        if depth > _MOST_DEPTH or self._parts > _MOST_PARTS:
            message = f"It has over {_MOST_PARTS:,} parts, or nests them over {_MOST_DEPTH} deep."
            raise HitpointError("invalid_request", message, hint="Export only the tracks that hold these clips.")

        def inside(parts: Any) -> list[Played]:
            return [clip for part in parts for clip in self._segment(part, rate, depth + 1)]

        if is_a(segment, components.SourceClip):
            return self._source_clip(segment, rate, depth)
        if is_a(segment, components.Sequence):
            return self._sequence(segment, rate, depth)
        if is_a(segment, components.OperationGroup):
            return with_effect(inside(segment.segments), segment)
        if is_a(segment, components.Selector):  # Avid mutes a clip by selecting a filler in its place.
            selected = inside([segment["Selected"].value])
            return selected or [replace(clip, muted=True) for clip in inside(value(segment, "Alternates") or ())]
        if is_a(segment, components.EssenceGroup):
            return inside(segment["Choices"].value[:1])
        return inside(segment.slots) if is_a(segment, components.NestedScope) else []

    def _sequence(self, sequence: Any, rate: Fraction, depth: int) -> list[Played]:
        parts = list(laid_out(sequence))
        fades = {n: transition_fade(part, rate) for n, (part, *_) in enumerate(parts) if _is_transition(part)}
        clips = []
        for index, (part, start, stop) in enumerate(parts):
            if index in fades:
                continue
            for clip in self._segment(part, rate, depth + 1):
                if before := fades.get(index - 1):
                    clip = _faded(clip, "fade_in", clip.position, *before)
                if after := fades.get(index + 1):
                    clip = _faded(clip, "fade_out", (stop - start) / rate - clip.position - clip.length, *after)
                clips += _later([clip], start / rate)
        return clips

    def _source_clip(self, clip: Any, rate: Fraction, depth: int) -> list[Played]:
        mob: Any = clip.mob
        start = (clip.start or 0) / rate
        length = (clip.length or 0) / rate
        if not (length and clip.mob_id.int):
            return []
        slot = None if mob is None else slot_of(mob, clip.slot_id)
        if mob is None or slot is None or not is_a(slot, mobslots.TimelineMobSlot):
            lost = Extra("no_media", "The AAF does not say what this clip plays.", blocks=True)
            return [Played(Media(()), "", _ZERO, length, start, extras=(lost,))]
        if is_a(mob, mobs.CompositionMob):
            played = _between(self._slot(slot, depth), start, start + length)
        else:
            key = mob.mob_id, slot.slot_id
            media, channel = self._media[key] = self._media.get(key) or media_of(mob, slot)
            played = [Played(media, "", _ZERO, length, start, channel=channel)]
            source = slot.segment
            while is_a(source, components.OperationGroup) and len(source.segments):
                played = with_effect(played, source)
                source = source.segments[0]
        fade_in, fade_out = (clip_fade(clip, end, rate) for end in ("In", "Out"))
        played = [_faded(each, "fade_in", each.position, fade_in) for each in played]
        return [_faded(each, "fade_out", length - each.position - each.length, fade_out) for each in played]


def _is_transition(part: Any) -> bool:
    return is_a(part, components.Transition)


def _later(clips: list[Played], seconds: Fraction) -> list[Played]:
    return [replace(clip, position=clip.position + seconds) for clip in clips] if seconds else clips


def _faded(clip: Played, end: str, gap: Fraction, fade: Fade, extras: tuple[Extra, ...] = ()) -> Played:
    """`gap` lies between the clip and the fade's silent end."""
    if gap >= fade.seconds:
        return clip
    if gap or getattr(clip, end).seconds or fade.seconds > clip.length:
        return replace(clip, extras=(*clip.extras, _CROSSFADE))
    return replace(clip, extras=(*clip.extras, *extras), **{end: fade})


def _between(clips: list[Played], start: Fraction, stop: Fraction) -> list[Played]:
    """What a nested sequence plays in this span, with positions from `start`."""
    kept = []
    for clip in clips:
        head = max(_ZERO, start - clip.position)
        tail = max(_ZERO, clip.position + clip.length - stop)
        if head + tail >= clip.length:
            continue
        cuts_a_fade = 0 < head < clip.fade_in.seconds or 0 < tail < clip.fade_out.seconds
        inner = replace(
            clip,
            position=clip.position + head - start,
            length=clip.length - head - tail,
            offset=clip.offset + head,
            fade_in=Fade() if head else clip.fade_in,
            fade_out=Fade() if tail else clip.fade_out,
            extras=(*clip.extras, _CROSSFADE) if cuts_a_fade else clip.extras,
        )
        kept.append(inner)
    return kept
