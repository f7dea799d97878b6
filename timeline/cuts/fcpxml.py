"""FCPXML, from Final Cut Pro X and Resolve. The stock adapter takes 23.976 for 23, and misses kinds of clip."""

from collections.abc import Iterator
from dataclasses import replace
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
from .flatten import clips_of, exact_rate, flatten
from .xml_file import opens_with, parsed

_CLIPS = {"asset-clip", "audio", "audition", "clip", "gap", "mc-clip", "ref-clip", "sync-clip", "title", "video"}
_STORY = {*_CLIPS, "spine", "transition"}
_ZERO = Fraction(0)
_Lanes = list[tuple[int, Any]]


recognises = partial(opens_with, "fcpxml")


def read(file: CutFile) -> Cut:
    root = parsed(file.text, "fcpxml")
    found = [(p.get("name", ""), s) for p in root.iter("project") for s in p.findall("sequence")]
    found = found or [(m.get("name", ""), s) for m in root.iter("media") for s in m.findall("sequence")]
    if not found:
        raise refusal("It holds no project.", "Select the project, not its clips, and export again.")
    name, sequence = max(found, key=lambda each: sum(element.tag in _CLIPS for element in each[1].iter()))
    reader = _Reader(root, chosen(name, len(found)))
    fps = reader.fps(sequence, _ZERO)
    if not fps:
        raise refusal("Its project names no frame rate.")
    start = _time(sequence, "tcStart")
    tracks = reader.contents(sequence, fps, 0, shift=-start)
    rate = rate_of(fps, drop=sequence.get("tcFormat", "").upper() == "DF")
    multicams = {name: clips_of(angles, rate) for name, angles in reader.multicams.values()}
    return replace(flatten(build.timeline(name, start, tracks), rate, reader.notes), multicams=multicams)


def _time(element: Element, key: str, default: Fraction = _ZERO) -> Fraction:
    text = element.get(key)
    return number(text.strip().rstrip("sS")) if text else default


def _lane(element: Element) -> int:
    return int(number(element.get("lane", "0")))


def _marks(element: Element, first: Fraction, pace: Fraction) -> list[Mark]:
    markers = (child for child in element if child.tag in ("marker", "chapter-marker"))
    return [((_time(m, "start") - first) / pace, m.get("value", ""), m.get("note", "")) for m in markers]


def _pace(element: Element, fps: Fraction) -> Fraction:
    """Seconds of a clip for each of its timeline. Final Cut plays media of a near rate frame for frame."""
    conform = element.find("conform-rate")
    if conform is None or conform.get("scaleEnabled") == "0" or not conform.get("srcFrameRate"):
        return Fraction(1)
    own = exact_rate(float(number(conform.get("srcFrameRate", ""))))
    if own == Fraction(24000, 1001) and fps >= 48:
        return 24 / own
    return next((near / own for near in (fps, fps / 2, fps * 2) if abs(near / own - 1) < 0.05), Fraction(1))


def _is_blended(element: Element) -> bool:
    blend = element.find("adjust-blend")
    return blend is not None and (number(blend.get("amount", "1")) < 1 or blend.get("mode", "0").split(" ")[0] != "0")


class _Reader:
    def __init__(self, root: Element, notes: list[str]) -> None:
        self.notes = notes
        self.budget = build.Budget()
        self.resources = {resource.get("id"): resource for resource in root.findall("resources/*")}
        self.multicams: dict[Element, tuple[str, Any]] = {}
        """The name, and a stack of all the angles, of each multicam clip that is used."""

    def fps(self, element: Element, inherited: Fraction) -> Fraction:
        form = self.resources.get(element.get("format", ""))
        frame = _ZERO if form is None else _time(form, "frameDuration")
        return 1 / frame if frame else inherited

    def contents(self, holder: Element, fps: Fraction, depth: int, *, shift: Fraction = _ZERO, name: str = "") -> Any:
        """A stack of what a sequence, an angle or a clip holds."""
        lanes: _Lanes = []
        held = [child for child in holder if holder.tag != "clip" or not _lane(child)]
        if holder.tag == "sync-clip":
            held = [child for child in held if _lane(child) <= 0]
        self.row(held, shift, 0, self.fps(holder, fps) if holder.tag == "sequence" else fps, depth, lanes, name)
        return build.stack(build.tagged(track, track=lane + 1) for lane, track in sorted(lanes, key=lambda row: row[0]))

    def row(
        self,
        elements: list[Element],
        shift: Fraction,
        lane: int,
        fps: Fraction,
        depth: int,
        lanes: _Lanes,
        name: str = "",
    ) -> None:
        """Add a storyline to `lanes`, and what is connected to it, which its clips do not trim."""
        row = []
        end = _ZERO
        for element in (element for element in elements if element.tag in _STORY):
            self.budget.spend(depth, len(element))
            start = shift + _time(element, "offset", end)
            if element.tag == "spine":
                self.row(list(element), start, lane + _lane(element), fps, depth + 1, lanes)
                continue
            own_lane = lane + _lane(element)
            if element.tag == "audition":
                element = next((child for child in element if child.tag in _CLIPS), element)
            stop = start + _time(element, "duration")
            if element.tag == "transition":
                row.append(Placed(start, stop, None))
                # A transition's own clock starts at one hour.
                marks = _marks(element, _time(element, "start", Fraction(3600)) - start, Fraction(1))
                lanes.append((lane, build.stack([], marks)))
                continue
            first = self.first(element)
            pace = _pace(element, fps)
            placed = Placed(start, stop, self.clip(element, first, pace, fps, depth, name))
            if own_lane == lane:
                row.append(placed)
                end = stop - shift
            else:
                lanes.append((own_lane, build.track([placed])))
            for child in self.connected(element):
                offset = _time(child, "offset")
                self.row([child], start + (offset - first) / pace - offset, own_lane, fps, depth + 1, lanes)
        if row:
            lanes.append((lane, build.track(row)))

    def connected(self, element: Element) -> Iterator[Element]:
        for child in element:
            if child.tag in _STORY and (_lane(child) > 0 if element.tag == "sync-clip" else _lane(child)):
                yield child

    def first(self, element: Element) -> Fraction:
        asset = self.resources.get(element.get("ref", ""))
        return _time(element, "start", _ZERO if asset is None else _time(asset, "start"))

    def clip(self, element: Element, first: Fraction, pace: Fraction, fps: Fraction, depth: int, name: str) -> Any:
        length = _time(element, "duration")
        points = [(_time(point, "time"), _time(point, "value")) for point in element.findall("timeMap/timept")]
        begin, speed, even = build.along(points, first, length * pace)
        # Played backwards, a time is the end of the frame that shows.
        timing = Timing(begin - 1 / self.fps(element, fps) if speed < 0 else begin, speed * pace, even)
        made = self.picture(element, fps, depth + 1, name or element.get("name", ""))
        if self.is_graphic(element):
            build.tagged(made, matter="graphic")
        elif _is_blended(element):
            build.tagged(made, matter="blended")
        return build.shown(made, timing, length, _marks(element, first, pace), enabled=element.get("enabled") != "0")

    def keep_angles(self, media: Element, multicam: Element, fps: Fraction, depth: int) -> None:
        if media not in self.multicams:
            name = media.get("name", "Multicam")
            if any(name == other for other, _ in self.multicams.values()):
                name = f"{name} ({len(self.multicams) + 1})"
            self.multicams[media] = name, None  # A multicam clip that holds itself stops here.
            angles = [self.contents(angle, self.fps(multicam, fps), depth) for angle in multicam.findall("mc-angle")]
            self.multicams[media] = name, build.stack(angles)

    def is_graphic(self, element: Element) -> bool:
        """A generator is an effect, and a still is an asset of no length."""
        source = self.resources.get(element.get("ref", ""))
        if source is None:
            return element.tag == "title"
        return source.tag == "effect" or (source.tag == "asset" and not _time(source, "duration", Fraction(1)))

    def picture(self, element: Element, fps: Fraction, depth: int, name: str) -> Any:
        if element.tag in ("gap", "audio", "audition") or element.get("srcEnable") == "audio":
            return otio.schema.Gap()
        if element.tag in ("clip", "sync-clip"):
            return self.contents(element, self.fps(element, fps), depth, name=name)
        source = self.resources.get(element.get("ref", ""))
        if source is None:
            self.notes.append(f'The file does not describe the media of "{name}".')
            return build.clip(name, "", "", fps)
        if (sequence := source.find("sequence")) is not None:
            return self.contents(sequence, fps, depth)
        if (multicam := source.find("multicam")) is not None:
            self.keep_angles(source, multicam, fps, depth)
            seen = {
                s.get("angleID") for s in element.findall("mc-source") if s.get("srcEnable", "all") in ("all", "video")
            }
            angles = (angle for angle in multicam.findall("mc-angle") if angle.get("angleID") in seen)
            return build.stack(self.contents(angle, self.fps(multicam, fps), depth) for angle in angles)
        if source.tag == "asset" and source.get("hasVideo") != "1" and element.tag != "video":
            return otio.schema.Gap()
        url = next((each.get("src", "") for each in (source, *source.findall("media-rep")) if each.get("src")), "")
        reels = (md.get("value", "") for md in source.findall("metadata/md") if md.get("key", "").endswith(".reel"))
        url = url if source.tag == "asset" else ""
        return build.clip(name or source.get("name", ""), url, next(reels, ""), self.fps(source, fps))
