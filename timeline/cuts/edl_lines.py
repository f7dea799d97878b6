"""The lines of an EDL, with each program's own forms rewritten as CMX3600 has them."""

import re
from collections.abc import Iterable, Iterator

from ..timecode import FrameRate

TIME = r"\d\d?[:;.]\d\d[:;.]\d\d[:;.,]\d\d"
_TRACK = r"V\d*|B|NONE|A[A\d]*(?:/?V)?|V/?A[A\d]*"
_KIND = r"C|D|W\d*|K ?[BO]?"
_FLAGS = re.IGNORECASE | re.ASCII
EVENT = re.compile(
    rf"(\d{{1,9}}) (.{{1,255}}?) ({_TRACK})(?: ({_KIND}))?(?: \(F\))?(?: (\d{{1,6}}))?"
    rf" ({TIME}) ({TIME}) ({TIME}) ({TIME})",
    _FLAGS,
)
RESOLVE_MARKER = re.compile(r"\|C:Resolve\w* ?\|M:(.*?)(?:\|D:\d*)?$", _FLAGS)
_COUNTED_EVENT = re.compile(
    rf"(\d{{1,9}} .{{1,255}}? (?:{_TRACK}) (?:{_KIND})(?: \d{{1,6}})?)((?: \d{{1,8}}){{4}})", _FLAGS
)
_COUNTED_REMARK = re.compile(r"(M2 .+ |\* ?LOC: ?)(\d{1,8})( .*|)", _FLAGS)
_CUT_BEFORE_TRACK = re.compile(rf"^(\d{{1,9}} \S+) C V(?= {TIME})", _FLAGS)
_TABLE_HEAD = re.compile(r"\* ?(?:Marker Metadata|Number Colou?r Marker Name Start TC)", _FLAGS)
_TABLE_ROW = re.compile(
    rf"\* ?\d+ \S+ (.{{0,255}}?) ?({TIME})(?: {TIME})?(?: [\d:;+]+)? (?:TC|[VAD])\d*(?: (.*))?", _FLAGS
)
_LOCATOR = re.compile(rf"\* ?LOC: ?({TIME})", _FLAGS)
_REMARK = re.compile(r"\* ?[A-Z ]+:")

Line = tuple[int, str]
"""A line's number, and its text with single spaces."""


def is_event(line: str) -> bool:
    """Whether the line is an event that names its kind of edit."""
    event = EVENT.fullmatch(_CUT_BEFORE_TRACK.sub(r"\1 V C", line))
    return bool(event[4] if event else _COUNTED_EVENT.fullmatch(line))


def standard_lines(text: str, rate: FrameRate) -> Iterable[Line]:
    """The lines that are not empty."""
    numbered = enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
    lines: Iterable[Line] = [(number, line) for number, raw in numbered if (line := " ".join(raw.split()))]
    if not re.search(rf"{TIME}\s+{TIME}", text):
        lines = _with_timecodes(lines, rate)
    if re.search(r"\|C:Resolve", text, _FLAGS):
        lines = _with_notes_joined(lines)
    if re.search(r"Marker\s+(?:Metadata|Name)", text, re.IGNORECASE):
        lines = _with_locators(lines)
    return lines


def _with_timecodes(lines: Iterable[Line], rate: FrameRate) -> Iterator[Line]:
    """Some lists count frames, and some write a timecode as eight digits."""
    packed = False

    def label(digits: str) -> str:
        return ":".join(re.findall("..", digits)) if packed else rate.label(int(digits))

    for number, line in lines:
        if event := _COUNTED_EVENT.fullmatch(line):
            times = event[2].split()
            packed = all(len(digits) == 8 for digits in times)
            line = " ".join([event[1], *map(label, times)])
        elif remark := _COUNTED_REMARK.fullmatch(line):
            line = remark[1] + label(remark[2]) + remark[3]
        yield number, line


def _with_notes_joined(lines: Iterable[Line]) -> Iterator[Line]:
    """A Resolve marker's note stands between its event and its tags, on any number of lines.

    Review sites write this form too, with the track after the kind of edit and the author as the marker's name.
    """
    waiting: list[Line] = []
    in_event = False
    for number, line in lines:
        line = _CUT_BEFORE_TRACK.sub(r"\1 V C", line)
        if marker := RESOLVE_MARKER.search(line):
            note = [text for _, text in waiting]
            if note and note[0].startswith(f"@{marker[1].strip()},"):
                note = note[1:]
                line = line[: marker.start(1)]
            waiting = []
            yield number, " ".join([*note, line])
        elif EVENT.fullmatch(line):
            yield from waiting
            waiting = []
            in_event = True
            yield number, line
        elif in_event and not _REMARK.match(line):
            waiting.append((number, line))
        else:
            yield number, line
    yield from waiting


def _with_locators(lines: Iterable[Line]) -> Iterator[Line]:
    """Media Composer lists the markers in a table at the end, with or without a locator for each."""
    located: set[str] = set()
    in_table = False
    for number, line in lines:
        if locator := _LOCATOR.match(line):
            located.add(locator[1])
        in_table = in_table or bool(_TABLE_HEAD.match(line))
        if not in_table or not re.match(r"\* ?\d+ ", line):
            yield number, line
        elif not (row := _TABLE_ROW.fullmatch(line)):
            yield number, f"* LOC: {line}"
        elif row[2] not in located:
            yield number, f"* LOC: {row[2]} RED {row[3] or row[1]}".rstrip()
