"""An OpenTimelineIO timeline as clips on the record clock. Times are exact seconds until the last step."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor
from typing import Any, NamedTuple

import opentimelineio as otio

from ...schema.text import listed, one_line, quoted
from ..cut import Cut, Marker
from ..shot import BLACK, Matter, Shot
from ..timecode import RATES, FrameRate
from .common import file_name, refusal

OURS = "hitpoint"
"""The metadata key for what OpenTimelineIO has no field for: `reel`, `ramp`, `matter` and `track`."""
_ZERO = Fraction(0)
_BLACK_NAMES = {"black", "black video", "slug"}
_CLEAR_NAMES = {"transparent video", "adjustment layer", "adjustment clip"}


class _View(NamedTuple):
    """The record frames `[start, stop)`. The first shows the time `at`, and each one after it `step` later."""

    start: int
    stop: int
    at: Fraction
    step: Fraction
    exact: bool = True
    track: int | None = None
    blended: bool = False

    def within(self, first: Fraction, last: Fraction) -> "_View":
        """The part that shows the times `[first, last)`."""
        if not self.step:
            return self if first <= self.at < last else self._replace(stop=self.start)
        enters, leaves = (first - self.at) / self.step, (last - self.at) / self.step
        begin, end = (ceil(enters), ceil(leaves)) if self.step > 0 else (floor(leaves) + 1, floor(enters) + 1)
        begin = max(begin, 0)
        stop = min(self.start + end, self.stop)
        return self._replace(start=self.start + begin, stop=stop, at=self.at + begin * self.step)


def flatten(timeline: Any, rate: FrameRate, notes: list[str]) -> Cut:
    start = round(seconds(timeline.global_start_time) * rate.fps) if timeline.global_start_time is not None else 0
    stop = start + ceil(_length(timeline.tracks) * rate.fps)
    clips = list(_pictures(timeline.tracks, _View(start, stop, _ZERO, 1 / rate.fps), rate, notes))
    hidden: set[str] = set()
    marks = _markers(timeline.tracks, hidden, trimmed=False)
    found = [Marker(start + at * rate.fps, name, note) for at, name, note in marks]
    if unseen := sorted(hidden - {marker.name for marker in found}):
        named = listed(list(map(quoted, unseen)), 10)
        notes.append(f"Markers on parts of clips that are trimmed away are left out: {named}.")
    # Linked picture and sound clips each carry a copy of a marker.
    markers = sorted(dict.fromkeys(found), key=lambda marker: marker.frame)
    if start == stop and not markers:
        raise refusal("Its sequence holds no clip and no marker.")
    if ramps := sum(not clip.exact for clip in clips):
        notes.append(f"Shots whose speed varies are taken at an even speed: {ramps}.")
    tracks = list(zip(_track_numbers(timeline.tracks), timeline.tracks, strict=True))
    names = {number: one_line(track.name) for number, track in tracks if number and track.name}
    sound_stop = start + ceil(max((_length(track) for _, track in tracks if _ends_unseen(track)), default=0) * rate.fps)
    notes = list(dict.fromkeys(notes))
    cut = Cut(one_line(timeline.name), rate, start, stop, clips, markers, notes, min(stop, sound_stop), names)
    return replace(cut, states_start=timeline.global_start_time is not None)


def clips_of(item: Any, rate: FrameRate) -> list[Shot]:
    """The clips of a stack or a track, on its own clock."""
    return list(_pictures(item, _View(0, ceil(_length(item) * rate.fps), _ZERO, 1 / rate.fps), rate, []))


def _track_numbers(stack: Any) -> Iterator[int]:
    """The number that an editor sees beside each video track, and 0 for sound."""
    count = 0
    for track in stack:
        is_video = getattr(track, "kind", "") != "Audio"
        count += is_video
        yield track.metadata.get(OURS, {}).get("track", count) if is_video else 0


def _ends_unseen(track: Any) -> bool:
    if not isinstance(track, otio.schema.Track):
        return False
    return track.kind == "Audio" or (len(track) > 0 and isinstance(track[-1], otio.schema.Gap))


def seconds(time: Any) -> Fraction:
    return _exact(time.value) / exact_rate(time.rate)


@lru_cache(maxsize=256)
def exact_rate(rate: float) -> Fraction:
    """23.976 and 23.98 both stand for 24000/1001."""
    return next((known.fps for known in RATES.values() if abs(known.fps - rate) < 0.01), None) or _exact(rate)


def _exact(value: float) -> Fraction:
    return Fraction(int(value)) if value.is_integer() else Fraction(value).limit_denominator(10**6)


def _range(item: Any) -> Any:
    if item.source_range is None and isinstance(item, otio.schema.Clip):
        return item.media_reference.available_range
    return item.source_range


def _length(item: Any) -> Fraction:
    if (span := _range(item)) is not None:
        return seconds(span.duration)
    if not isinstance(item, otio.core.Composition):
        return _ZERO
    lengths = [_length(child) for child in item if isinstance(child, otio.core.Item)]
    return sum(lengths, _ZERO) if isinstance(item, otio.schema.Track) else max(lengths, default=_ZERO)


def _timing(item: Any) -> tuple[Fraction, Fraction, bool]:
    """The time inside the item that shows first, its speed, and whether that speed is even."""
    speed = Fraction(1)
    even = not item.metadata.get(OURS, {}).get("ramp")
    for effect in item.effects:
        if effect.enabled and isinstance(effect, otio.schema.LinearTimeWarp):
            speed *= _exact(effect.time_scalar)
        elif effect.enabled and isinstance(effect, otio.schema.TimeEffect):
            even = False
    span = _range(item)
    return _ZERO if span is None else seconds(span.start_time), speed, even


def children(item: Any) -> Iterator[tuple[Any, Fraction, Fraction]]:
    """Each item in a track or a stack, with the times at which it starts and stops there."""
    at = _ZERO
    in_turn = isinstance(item, otio.schema.Track)
    for child in item if isinstance(item, otio.core.Composition) else ():
        length = _length(child) if isinstance(child, otio.core.Item) else _ZERO
        yield child, at, at + length
        if in_turn:
            at += length


def _pictures(item: Any, view: _View, rate: FrameRate, notes: list[str]) -> Iterator[Shot]:
    """Bottom layer first. The view's times count from the item's start."""
    if not item.enabled or isinstance(item, otio.schema.Gap) or getattr(item, "kind", "") == "Audio":
        return
    first, speed, even = _timing(item)
    view = view._replace(
        at=first + view.at * speed,
        step=view.step * speed,
        exact=view.exact and even,
        blended=view.blended or item.metadata.get(OURS, {}).get("matter") == "blended",
    )
    if isinstance(item, otio.schema.Clip) and item.name.lower() not in _CLEAR_NAMES:
        yield _shot(item, view, rate)
    row = list(children(item))
    numbers = list(_track_numbers(item)) if view.track is None else [view.track] * len(row)
    for index, (child, start, stop) in enumerate(row):
        if not isinstance(child, otio.core.Item):
            continue
        if isinstance(child, otio.schema.Clip) and _range(child) is None:
            notes.append(f'The clip "{one_line(child.name)}" has no length, and is left out.')
        lead, _ = _overlap(row, index - 1)
        before, after = _overlap(row, index + 1)
        part = view.within(start - lead, stop - before)
        if part.start < part.stop:
            tail = max(0, view.within(start - lead, stop + after).stop - part.stop)
            for shot in _pictures(child, part._replace(at=part.at - start, track=numbers[index]), rate, notes):
                yield replace(shot, tail=tail) if tail and shot.stop == part.stop else shot


def _overlap(row: list[tuple[Any, Fraction, Fraction]], index: int) -> tuple[Fraction, Fraction]:
    """How far a transition at `index` reaches before and after its cut."""
    if 0 <= index < len(row) and isinstance(transition := row[index][0], otio.schema.Transition):
        return seconds(transition.in_offset), seconds(transition.out_offset)
    return _ZERO, _ZERO


def _shot(clip: Any, view: _View, rate: FrameRate) -> Shot:
    media = clip.media_reference
    ours = clip.metadata.get(OURS, {})
    span = _range(clip) if media.available_range is None else media.available_range
    fps = exact_rate(span.start_time.rate)
    # A timecode second of the source is one of the cut, so 01:00:00:00 is the same frame at 23.976 and at 24.
    scale = fps / round(fps) * rate.base if 1 <= fps <= 120 else rate.fps
    reel = ours.get("reel") or clip.metadata.get("cmx_3600", {}).get("reel") or ""
    file = file_name(getattr(media, "target_url", "") or getattr(media, "name_prefix", ""))
    generator = getattr(media, "generator_kind", "").lower()
    black = not file and (generator == "black" or clip.name.lower() in _BLACK_NAMES)
    names = one_line(clip.name), BLACK if black else one_line(str(reel)), one_line(file)
    matter: Matter = "footage"
    if ours.get("matter") == "graphic" or isinstance(media, otio.schema.GeneratorReference):
        matter = "graphic"
    elif view.blended or not (file or reel):
        matter = "blended"
    times = view.start, view.stop, view.at * scale, view.step * scale
    return Shot(*times, *names, exact=view.exact, track=1 if view.track is None else view.track, matter=matter)


def _markers(item: Any, hidden: set[str], *, trimmed: bool = True) -> Iterator[tuple[Fraction, str, str]]:
    """Time from the item's start, name and note. The names of those that are trimmed away go to `hidden`."""
    if not isinstance(item, otio.core.Item) or not item.enabled:
        return
    found = [(seconds(m.marked_range.start_time), one_line(m.name), one_line(m.comment)) for m in item.markers]
    found += [
        (start + at, name, note) for child, start, _ in children(item) for at, name, note in _markers(child, hidden)
    ]
    if not found:
        return
    (first, speed, _) = _timing(item)
    span = _range(item)
    for at, name, note in found:
        offset = (at - first) / (speed or 1)
        if not trimmed or span is None or 0 <= offset < seconds(span.duration):
            yield offset, name, note
        else:
            hidden.add(name)
