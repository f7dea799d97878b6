"""Writes one edit, with its overlays and camera angles, in every format that can be read. It uses no reader's code."""

import json
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from aaf_cuts import aaf_file
from recut import HOUR, Use

ANGLES = "AB"
DAY = 24 * HOUR


@dataclass(frozen=True)
class Overlay:
    """A clip on a track of its own. `made_of` is `movie`, `still`, `generator`, or `black` for an adjustment layer."""

    name: str
    start: int
    frames: int
    made_of: str = "movie"
    first: int = 0

    @property
    def use(self):
        file = {"movie": f"{self.name}.mov", "still": f"{self.name}.png"}.get(self.made_of, "")
        return Use(file or self.name, Fraction(self.first), self.frames, file=file)


def laid(uses):
    return list(zip(accumulate((use.frames for use in uses), initial=0), uses, strict=False))


def camera(use, angle=None):
    """The use as the clip of one camera. All cameras of a take have the same timecode."""
    if angle := angle or use.angle:
        return replace(use, name=f"{use.name} {angle}", reel=f"{angle}{use.name.split()[-1]:0>3}C", angle="")
    return use


def file_of(use):
    return use.file or f"{use.name}.mov"


def label(frame):
    return f"{frame // HOUR:02}:{frame // 1440 % 60:02}:{frame // 24 % 60:02}:{frame % 24:02}"


def write_edl(path, uses, overlays=(), encoding="utf-8"):
    lines = ["TITLE: Cut", "FCM: NON-DROP FRAME"]
    events = [(at, camera(use), "C") for at, use in laid(uses)] + [(o.start, o.use, "K") for o in overlays]
    for number, (at, use, kind) in enumerate(events, 1):
        first, reel = int(use.first), "BL" if use.name is None else use.reel
        times = (first, first + use.frames, HOUR + at, HOUR + at + use.frames)
        lines.append(f"{number:03}  {reel:8} V     {kind}        {' '.join(map(label, times))}")
        lines += [f"M2   {reel:8} {float(24 * use.speed):06.1f}    {label(first)}"] * (use.speed != 1)
        lines += [f"* FROM CLIP NAME: {use.name}"] * (use.name is not None)
    path.write_text("\r\n".join(lines), encoding)


def _otio_range(first, frames):
    first, frames = ({"OTIO_SCHEMA": "RationalTime.1", "rate": 24.0, "value": float(n)} for n in (first, frames))
    return {"OTIO_SCHEMA": "TimeRange.1", "start_time": first, "duration": frames}


def otio_clip(use, made_of="movie"):
    if use.name is None:
        return {"OTIO_SCHEMA": "Gap.1", "source_range": _otio_range(0, use.frames)}
    media = {
        "generator": {"OTIO_SCHEMA": "GeneratorReference.1", "generator_kind": "Rich", "parameters": {}},
        "black": {"OTIO_SCHEMA": "MissingReference.1"},
    }.get(made_of, {"OTIO_SCHEMA": "ExternalReference.1", "target_url": f"file:///m/{quote(file_of(use))}"})
    warp = {"OTIO_SCHEMA": "LinearTimeWarp.1", "effect_name": "", "time_scalar": float(use.speed)}
    clip = {"OTIO_SCHEMA": "Clip.1", "name": use.name, "media_reference": media, "effects": [warp] * (use.speed != 1)}
    return clip | {"source_range": _otio_range(use.first, use.frames)}


def otio_track(children):
    return {"OTIO_SCHEMA": "Track.1", "kind": "Video", "children": children}


def write_otio(path, uses, overlays=()):
    tracks = [otio_track([otio_clip(camera(use)) for use in uses])]
    tracks += [otio_track([otio_clip(Use(None, 0, o.start)), otio_clip(o.use, o.made_of)]) for o in overlays]
    stack = {"OTIO_SCHEMA": "Stack.1", "children": tracks}
    start = _otio_range(HOUR, 0)["start_time"]
    path.write_text(json.dumps({"OTIO_SCHEMA": "Timeline.1", "global_start_time": start, "tracks": stack}))


def fcp7_item(at, use, made_of="movie"):
    """A retimed clip counts its frames from its first, and says in a graph which frames of its media those are."""
    if use.name is None:
        return ""
    reel = f"<timecode><frame>0</frame><reel><name>{use.reel}</name></reel></timecode>"
    file = {
        "generator": "<name>Graphic</name><mediaSource>GraphicAndType</mediaSource>",
        "black": "<name>Black Video</name><mediaSource>Slug</mediaSource>",
    }.get(made_of, f"<pathurl>file://localhost/m/{quote(file_of(use))}</pathurl>{reel}")
    first, remap = use.first, ""
    if use.speed != 1:
        begin = use.first + (use.speed < 0)
        points = ((0, begin), (2 * use.frames, begin + 2 * use.frames * use.speed))
        keys = "".join(f"<keyframe><when>{when}</when><value>{value}</value></keyframe>" for when, value in points)
        graph = f"<parameter><parameterid>graphdict</parameterid>{keys}</parameter>"
        first, remap = 0, f"<filter><effect><effectid>timeremap</effectid>{graph}</effect></filter>"
    times = f"<start>{at}</start><end>{at + use.frames}</end><in>{first}</in>"
    return f"<clipitem><name>{escape(use.name)}</name>{times}<file id='f{use.uid}'>{file}</file>{remap}</clipitem>"


def write_fcp7(path, uses, overlays=()):
    tracks = ["".join(fcp7_item(at, camera(use)) for at, use in laid(uses))]
    tracks += [fcp7_item(overlay.start, overlay.use, overlay.made_of) for overlay in overlays]
    head = f"<name>Cut</name><rate><timebase>24</timebase></rate><timecode><frame>{HOUR}</frame></timecode>"
    video = "".join(f"<track>{track}</track>" for track in tracks)
    path.write_text(f"<xmeml><sequence>{head}<media><video>{video}</video></media></sequence></xmeml>", "utf-8")


def write_fcpxml(path, uses, overlays=()):
    resources = {}

    def resource(key, tag, attributes, inside=""):
        resources.setdefault(key, (f"r{len(resources)}", tag, attributes, inside))
        return resources[key][0]

    def asset(use, seconds=86400):
        reel = f"<metadata><md key='com.apple.proapps.studio.reel' value='{use.reel}'/></metadata>"
        return resource(
            use.name, "asset", f"hasVideo='1' duration='{seconds}s' src='file:///m/{quote(file_of(use))}'", reel
        )

    def angle(use, letter):
        one = camera(use, letter)
        clip = f"<asset-clip ref='{asset(one)}' name={quoteattr(one.name)} offset='0s' duration='86400s'/>"
        return f"<mc-angle angleID='{letter}'>{clip}</mc-angle>"

    def element(at, use, inside=""):
        times = f"offset='{HOUR + at}/24s' start='{use.first}/24s' duration='{use.frames}/24s'"
        if use.name is None:
            return f"<gap {times}>{inside}</gap>"
        if use.speed != 1:
            points = ((use.first + n, use.first + (use.speed < 0) + n * use.speed) for n in (0, 2 * use.frames))
            inside += (
                "<timeMap>" + "".join(f"<timept time='{t}/24s' value='{v}/24s'/>" for t, v in points) + "</timeMap>"
            )
        if not use.angle:
            return f"<asset-clip ref='{asset(use)}' name={quoteattr(use.name)} {times}>{inside}</asset-clip>"
        angles = f"<multicam format='f'>{''.join(angle(use, letter) for letter in ANGLES)}</multicam>"
        media = resource((use.name, "multicam"), "media", f"name={quoteattr(use.name)}", angles)
        return f"<mc-clip ref='{media}' {times}><mc-source angleID='{use.angle}'/>{inside}</mc-clip>"

    def connected(lane, overlay):
        use = overlay.use
        media = asset(use, 0 if overlay.made_of == "still" else 86400) if use.file else resource(lane, "effect", "")
        times = f"offset='{uses[0].first + overlay.start}/24s' start='{use.first}/24s' duration='{use.frames}/24s'"
        tag = "video" if use.file else "title"
        return f"<{tag} ref='{media}' lane='{lane}' name={quoteattr(use.name)} {times}/>"

    above = "".join(connected(lane, overlay) for lane, overlay in enumerate(overlays, 1))
    spine = "".join(element(at, use, "" if at else above) for at, use in laid(uses))
    listed = "".join(f"<{tag} id='{id_}' {more}>{inside}</{tag}>" for id_, tag, more, inside in resources.values())
    sequence = f"<sequence format='f' tcStart='3600s'><spine>{spine}</spine></sequence>"
    text = f"<resources><format id='f' frameDuration='1/24s'/>{listed}</resources><project>{sequence}</project>"
    path.write_text(f"<fcpxml>{text}</fcpxml>", "utf-8")


def write_aaf(path, uses, overlays=(), maker="premiere"):
    with aaf_file(path) as aaf:
        masters = {}

        def clip(use):
            """A reversed clip is named by its lowest frame."""
            start = int(use.first) // HOUR * HOUR
            if (use.name, start) not in masters:
                masters[use.name, start] = aaf.master(use.name, use.reel, start, maker=maker)
            used = -(-use.frames * abs(use.speed) // 1)
            lowest = int(use.first) - (used - 1 if use.speed < 0 else 0)
            made = aaf.clip(masters[use.name, start], lowest - start, used)
            return made if use.speed == 1 else aaf.effect("Motion Control", use.frames, made, stretch=1 / use.speed)

        def segment(use):
            if use.name is None:
                return aaf.filler(use.frames)
            others = [clip(camera(use, letter)) for letter in ANGLES if use.angle and letter != use.angle]
            return aaf.selector(clip(camera(use)), *others) if others else clip(use)

        def above(overlay):
            made = clip(overlay.use) if overlay.use.file else aaf.effect("Title", overlay.frames)
            return aaf.sequence(*[aaf.filler(overlay.start)] * (overlay.start > 0), made)

        aaf.composition("Cut", aaf.sequence(*map(segment, uses)), *map(above, overlays), timecode=HOUR)


WRITERS = {
    "utf-8.edl": write_edl,
    "cp1251.edl": lambda *given: write_edl(*given, encoding="cp1251"),
    "utf-16.edl": lambda *given: write_edl(*given, encoding="utf-16"),
    "otio": write_otio,
    "xml": write_fcp7,
    "fcpxml": write_fcpxml,
    "aaf": write_aaf,
}
