"""Final Cut Pro 7 XML, which Premiere and Resolve write too. The stock adapter ignores its speed changes."""

import re
from fractions import Fraction
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

import opentimelineio as otio

from ..cut import Cut
from . import build
from .build import Mark, Placed, Timing, number
from .common import chosen, rate_of, refusal
from .cut_file import CutFile
from .flatten import flatten
from .xml_file import opens_with, parsed

_CLIPS = ("clipitem", "generatoritem")


recognises = partial(opens_with, "xmeml")


def read(file: CutFile) -> Cut:
    root = parsed(file.text, "xmeml")
    nested = {inner.get("id") or inner for item in root.iter("clipitem") for inner in item.findall("sequence")}
    sequences = [sequence for sequence in root.iter("sequence") if sequence.find("media") is not None]
    if not sequences:
        raise refusal("It holds no sequence.", "Select the sequence, not its clips, and export again.")
    outer = [sequence for sequence in sequences if (sequence.get("id") or sequence) not in nested] or sequences
    sequence = max(outer, key=lambda each: len(each.findall("media/*/track/clipitem")))
    name = sequence.findtext("name", "")
    fps = _fps(sequence, Fraction(0))
    if not fps:
        raise refusal("Its sequence names no frame rate.")
    label = sequence.findtext("timecode/string", "")
    form = _word(sequence, "timecode/displayformat")
    rate = rate_of(fps, drop=form == "DF" or ";" in label)
    reader = _Reader(root, chosen(name, len(outer)))
    timeline = build.timeline(name, _origin(sequence, fps), reader.sequence(sequence, fps, 0))
    return flatten(timeline, rate, reader.notes)


def _word(element: Element, path: str) -> str:
    return element.findtext(path, "").strip().upper()


def _value(element: Element, path: str, default: int = 0) -> Fraction:
    return number(_word(element, path) or str(default))


def _fps(element: Element, inherited: Fraction) -> Fraction:
    base = _value(element, "rate/timebase")
    if not base:
        return inherited
    ntsc = _word(element, "rate/ntsc")
    if ntsc not in ("TRUE", "FALSE", ""):
        raise refusal(f"Its `ntsc` is {ntsc[:40]!r}, where TRUE or FALSE belongs.")
    return round(base) * Fraction(1000, 1001) if ntsc == "TRUE" or base % 1 else base


def _origin(element: Element, fps: Fraction) -> Fraction:
    """The start timecode of a sequence or a file, in seconds."""
    timecode = element.find("timecode")
    if timecode is None:
        return Fraction(0)
    fps = _fps(timecode, fps)
    label = _word(timecode, "string")
    if _word(timecode, "frame") or not label:
        return _value(timecode, "frame") / fps
    drop = _word(timecode, "displayformat") == "DF" or ";" in label
    return rate_of(fps, drop=drop).frame(re.sub(r"\D", ":", label)) / fps


def _marks(element: Element, fps: Fraction, first: Fraction) -> list[Mark]:
    return [
        (_value(marker, "in") / fps - first, marker.findtext("name", ""), marker.findtext("comment", ""))
        for marker in element.findall("marker")
    ]


def _cut_point(transition: Element) -> Fraction:
    start = _value(transition, "start")
    end = _value(transition, "end")
    side = _word(transition, "alignment")
    return start if side.startswith("START") else end if side.startswith("END") else Fraction((start + end) // 2)


def _timing(item: Element, fps: Fraction, first: Fraction, length: Fraction) -> Timing:
    """`in` counts in the clip as retimed. This gives the time in its media."""
    remap = next((e for e in item.findall("filter/effect") if _word(e, "effectid") == "TIMEREMAP"), None)
    if remap is None:
        return Timing(first)
    values = {_word(parameter, "parameterid"): parameter for parameter in remap.findall("parameter")}
    speed = _value(values["SPEED"], "value", 100) / 100 if "SPEED" in values else Fraction(1)
    keys = values["GRAPHDICT"].findall("keyframe") if "GRAPHDICT" in values else []
    points = [(_value(key, "when") / fps, _value(key, "value") / fps) for key in keys]
    if len(points) < 2:
        if not speed:
            return Timing(first, speed)
        whole = _value(item, "duration") / fps or first + length
        points = [(Fraction(0), Fraction(0)), (whole, whole * abs(speed))]
    backwards = speed < 0 or ("REVERSE" in values and _word(values["REVERSE"], "value") == "TRUE")
    if backwards and points[0][1] < points[-1][1]:
        points = [(at, points[-1][1] - to) for at, to in points]
    timing = build.along(points, first, length)
    # Played backwards, a time is the end of the frame that shows.
    return timing._replace(first=timing.first - 1 / fps) if timing.speed < 0 else timing


def _is_graphic(item: Element, file: Element | None) -> bool:
    """Premiere writes its titles, mattes and adjustment layers as files with a `mediaSource`."""
    generated = item.tag == "generatoritem" or (file is not None and bool(_word(file, "mediaSource")))
    return generated or _word(item, "stillframe") == "TRUE"


def _is_blended(item: Element) -> bool:
    if _word(item, "alphatype") not in ("", "NONE") or _word(item, "compositemode") not in ("", "NORMAL"):
        return True
    settings = (each for each in item.findall("filter/effect/parameter") if _word(each, "parameterid") == "OPACITY")
    return any(each.find("keyframe") is None and _value(each, "value", 100) < 100 for each in settings)


class _Reader:
    def __init__(self, root: Element, notes: list[str]) -> None:
        self.notes = notes
        self.budget = build.Budget()
        self.defined = {(e.tag, e.get("id")): e for e in root.iter() if e.tag in ("file", "sequence") and len(e)}

    def resolved(self, element: Element | None) -> Element | None:
        """A file or a sequence is spelt out once, and named by its `id` after that."""
        return element if element is None or len(element) else self.defined.get((element.tag, element.get("id")))

    def sequence(self, sequence: Element, fps: Fraction, depth: int) -> Any:
        self.budget.spend(depth, len(sequence))
        fps = _fps(sequence, fps)
        tracks = []
        for kind in ("Video", "Audio"):
            for place, track in enumerate(sequence.findall(f"media/{kind.lower()}/track"), 1):
                self.budget.spend(depth, len(track))
                if _word(track, "enabled") != "FALSE":
                    made = build.track(self.row(track, fps, depth, picture=kind == "Video"), kind)
                    made.name = track.get("MZ.TrackName", "")
                    tracks.append(build.tagged(made, track=place))
        return build.stack(tracks, _marks(sequence, fps, Fraction(0)))

    def row(self, track: Element, fps: Fraction, depth: int, *, picture: bool) -> list[Placed]:
        items = [item for item in track if item.tag in (*_CLIPS, "transitionitem")]
        row = []
        for index, item in enumerate(items):
            self.budget.spend(depth, len(item))
            start, end = _value(item, "start", -1), _value(item, "end", -1)
            if item.tag not in _CLIPS:
                row.append(Placed(start / fps, end / fps, None))
                continue
            # Beside a transition an edge is -1, and `in` is where the transition begins.
            handle = Fraction(0)
            if start < 0 and index and items[index - 1].tag not in _CLIPS:
                start = _cut_point(items[index - 1])
                handle = start - _value(items[index - 1], "start")
            if end < 0 and index + 1 < len(items) and items[index + 1].tag not in _CLIPS:
                end = _cut_point(items[index + 1])
            if not 0 <= start <= end:
                self.notes.append(f'The clip "{item.findtext("name", "")}" has no place, and is left out.')
                continue
            made = self.clip(item, fps, handle / fps, (end - start) / fps, depth, picture=picture)
            row.append(Placed(start / fps, end / fps, made))
        return row

    def clip(
        self, item: Element, fps: Fraction, handle: Fraction, length: Fraction, depth: int, *, picture: bool
    ) -> Any:
        fps = _fps(item, fps)
        first = _value(item, "in") / fps + handle
        timing = _timing(item, fps, first, length)
        name = item.findtext("name", "")
        inner = self.resolved(item.find("sequence"))
        file = self.resolved(item.find("file"))
        if not picture:
            made = otio.schema.Gap()
        elif inner is not None:
            made = self.sequence(inner, fps, depth + 1)
        elif file is None:
            made = build.clip(name, "", "", fps)
        else:
            url = "" if _word(file, "mediaSource") else file.findtext("pathurl") or file.findtext("name", "")
            made = build.clip(name, url, file.findtext("timecode/reel/name", ""), _fps(file, fps))
            timing = timing._replace(first=timing.first + _origin(file, _fps(file, fps)))
        if picture and inner is None and _is_graphic(item, file):
            build.tagged(made, matter="graphic")
        elif picture and _is_blended(item):
            build.tagged(made, matter="blended")
        return build.shown(made, timing, length, _marks(item, fps, first), enabled=_word(item, "enabled") != "FALSE")
