"""A Reaper project: each item's active take, through its track and the folders around that."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import prod
from pathlib import Path, PureWindowsPath

from ...schema.clip_edit import Curve
from ...schema.decoding import decoded
from ...schema.text import quoted
from .played import Extra, Fade, Media, Played, SavedSession
from .reaper_text import Node, damaged, parse

_SHAPES: tuple[Curve, ...] = ("linear", "fast", "slow", "faster", "slower", "s", "steep_s")
_PLUG_INS = {"VST", "AU", "JS", "DX", "LV2", "CLAP", "CONTAINER"}
_FIRST_MONO_MODE = 3
"""`CHANMODE` 3 plays a file's first channel alone, 4 its second, and so on."""
_LAST_MONO_MODE = 66
_MOST_FOLDERS = 100


@dataclass
class _Track:
    node: Node
    folders: "list[_Track]"
    """Outermost first."""
    sends: bool

    @property
    def name(self) -> str:
        return self.node["NAME"].text()

    @cached_property
    def extras(self) -> list[Extra]:
        return list(_track_extras(self.node, sends=self.sends))

    @property
    def path(self) -> "list[_Track]":
        return [*self.folders, self]


def read(path: Path) -> SavedSession:
    project = parse(decoded(path.read_bytes()).text.lstrip("\ufeff"))
    tracks = list(_tracks(project))
    any_solo = any(track.node["MUTESOLO"].number(1) for track in tracks)
    clips = [clip for track in tracks for clip in _items(track, any_solo)]
    return SavedSession(project["PROJOFFS"].number(), clips, tuple(_master_extras(project)))


def _tracks(project: Node) -> Iterator[_Track]:
    nodes = list(project.all("TRACK"))
    senders = {int(send.number()) for node in nodes for send in node.all("AUXRECV") if not send.number(4)}
    folders: list[_Track] = []
    for index, node in enumerate(nodes):
        track = _Track(node, folders, index in senders)
        yield track
        if len(folders) > _MOST_FOLDERS:
            raise damaged(f"The track on line {node.line} lies more than {_MOST_FOLDERS} folders deep.")
        deeper = int(node["ISBUS"].number(1))
        folders = track.path if deeper > 0 else folders[: max(0, len(folders) + deeper)]


def _items(track: _Track, any_solo: bool) -> Iterator[Played]:
    gain = prod(float(each.node["VOLPAN"].number(0, 1)) for each in track.path)
    pan = sum(float(each.node["VOLPAN"].number(1)) for each in track.path)
    switches = [each.node["MUTESOLO"] for each in track.path]
    heard_in_solo = any(switch.number(1) or switch.number(2) for switch in switches)
    silent = any(switch.number() for switch in switches) or (any_solo and not heard_in_solo)
    extras = [extra for each in track.path for extra in each.extras]
    if silent and not any(switch.number() for switch in switches) and any(each.sends for each in track.path):
        extras.append(Extra("solo", "Another track is soloed, and may still play it through a send.", blocks=True))
    if track.node["FREEMODE"].number() == 2 and track.node["LANESOLO"].rest:
        extras.append(Extra("lanes", f"Track {quoted(track.name)} plays only some of its lanes.", blocks=True))
    for item in track.node.all("ITEM"):
        takes, take = _takes(item)
        source = _file_source(take)
        if not (file := source["FILE"].text()):
            continue
        if not (item["POSITION"].rest and item["LENGTH"].rest):
            raise damaged(f"The item on line {item.line} has no POSITION or no LENGTH.")
        if take is takes[0]:
            take_pan, take_gain = item["VOLPAN"].number(1), item["VOLPAN"].number(2, 1)
        else:
            take_pan, take_gain = take["TAKEVOLPAN"].number(0), take["TAKEVOLPAN"].number(1, 1)
        mode = int(take["CHANMODE"].number())
        mute = item["MUTE"]
        yield Played(
            Media((_stem(file),), file),
            track.name,
            item["POSITION"].number(),
            item["LENGTH"].number(),
            take["SOFFS"].number(),
            gain * float(item["VOLPAN"].number(0, 1) * take_gain),
            muted=bool(silent or (mute.number(1) > 0 if mute.number(1) else mute.number())),
            fade_in=_fade(item["FADEIN"]),
            fade_out=_fade(item["FADEOUT"]),
            channel=mode - _FIRST_MONO_MODE if _FIRST_MONO_MODE <= mode <= _LAST_MONO_MODE else None,
            pan=max(-1.0, min(pan + float(take_pan), 1.0)),
            loops=bool(item["LOOP"].number()),
            labels=(take["NAME"].text(), *(_stem(_file_source(other)["FILE"].text()) for other in takes)),
            extras=(*_item_extras(item, take, len(takes)), *extras),
        )


def _takes(item: Node) -> tuple[list[Node], Node]:
    """All of them, and the one that plays. A line `TAKE` begins each but the first."""
    rows: list[tuple[str, list[Node]]] = [("", [])]
    for child in item.children or ():
        if child.key == "TAKE":
            rows.append((child.rest, []))
        else:
            rows[-1][1].append(child)
    takes = [Node("TAKE", flags, item.line, children) for flags, children in rows]
    return takes, next((take for take in takes if "SEL" in take.rest.split()), takes[0])


def _file_source(take: Node) -> Node:
    source = take["SOURCE"]
    while source["SOURCE"].children:
        source = source["SOURCE"]
    return source


def _stem(file: str) -> str:
    return PureWindowsPath(file).stem


def _fade(line: Node) -> Fade:
    """The length of an automatic crossfade stands after the item's own, and takes its place."""
    shape = int(line.number())
    seconds = line.number(2) if line.number(2) > 0 else max(line.number(1), Fraction(0))
    return Fade(seconds, _SHAPES[shape] if 0 <= shape < len(_SHAPES) else "equal_power")


def _item_extras(item: Node, take: Node, takes: int) -> Iterator[Extra]:
    rate = take["PLAYRATE"]
    if rate.number(0, 1) != 1 or take["SM"].rest:
        yield Extra("rate", "It is stretched, or plays at another rate.", blocks=True)
    if rate.number(2):
        yield Extra("pitch", f"It is tuned by {float(rate.number(2)):+g} semitones.")
    if take["SOURCE"].text() == "SECTION":
        is_reversed = int(take["SOURCE"]["MODE"].number()) & 2
        code, text = ("reversed", "It is reversed.") if is_reversed else ("looped", "It plays a section of its file.")
        yield Extra(code, text, blocks=True)
    if takes > 1 and item["ALLTAKES"].number():
        yield Extra("takes", "It plays all of its takes at once.", blocks=True)
    if (mode := take["CHANMODE"].number()) and not _FIRST_MONO_MODE <= mode <= _LAST_MONO_MODE:
        yield Extra("pan", "Its channels are swapped, or summed to mono.")
    for line in (item["FADEIN"], item["FADEOUT"]):
        if _fade(line).seconds and (line.number(5) or line.number() not in range(len(_SHAPES))):
            yield Extra("fade_shape", "A fade has a curve of its own. It is carried with the nearest standard one.")
    if item["FADELPF"].number():
        yield Extra("fade_shape", "A fade is a low-pass fade. It is carried as a plain one.")
    yield from _processing(take, "TAKEFX", "The item")


def _track_extras(track: Node, *, sends: bool) -> Iterator[Extra]:
    name = f"Track {quoted(track['NAME'].text())}"
    yield from _processing(track, "FXCHAIN", name)
    if track["IPHASE"].number():
        yield Extra("polarity", f"{name} has its polarity inverted.")
    if track["WIDTH"].number(0, 1) != 1 or track["VOLPAN"].number(2, -1) not in (-1, 1):
        yield Extra("pan", f"{name} has a width or a pan law of its own.")
    if sends or not track["MAINSEND"].number(0, 1):
        yield Extra("routing", f"{name} has sends, or does not feed its parent. Their levels are not counted.")
    if track["GROUP_FLAGS"].rest or track["GROUP_FLAGS_HIGH"].rest:
        yield Extra("routing", f"{name} is in a track group. The level of a VCA is not counted.")
    if track["PLAYOFFS"].number() and not int(track["PLAYOFFS"].number(1)) & 1:
        yield Extra("routing", f"{name} has a playback offset.")


def _master_extras(project: Node) -> Iterator[Extra]:
    yield from _processing(project, "MASTERFXLIST", "The master")
    volume = project["MASTER_VOLUME"]
    if volume.number(0, 1) != 1 or volume.number(1) or project["MASTERMUTESOLO"].number():
        yield Extra("master", "The master's fader, pan, mute or mono switch was moved. It belongs to no cue.")
    if project["PANLAW"].number(0, 1) != 1:
        yield Extra("pan", "The project has a pan law other than 0 dB, which may change the level of every track.")
    if project["PLAYRATE"].number(0, 1) != 1:
        yield Extra("rate", "The project plays at another rate.")


def _processing(node: Node, chain: str, name: str) -> Iterator[Extra]:
    chain_is_off = bypassed = not node["FX"].number(0, 1)
    if any(_is_automation(child) for child in node.children or ()):
        yield Extra("automation", f"{name} has an automation envelope.")
    for child in node[chain].children or ():
        if child.key == "BYPASS":
            bypassed = chain_is_off or bool(child.number() or child.number(1))
        elif child.key in _PLUG_INS and not bypassed:
            yield Extra("plug_in", f"{name} has the plug-in {quoted(child.text())}.")


def _is_automation(node: Node) -> bool:
    is_envelope = node.children is not None and "ENV" in node.key and node.key != "TEMPOENVEX"
    return is_envelope and bool(node["ACT"].number(0, 1) and (node["PT"].rest or node["POOLEDENVINST"].rest))
