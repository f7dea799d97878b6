"""The markers in Pro Tools' "Session Info as Text"."""

import re

from ...schema.errors import HitpointError
from ...schema.text import one_line, quoted
from .list_file import ListFile
from .spots import MOST_ROWS, Spot, Spotting, refusal, too_many_rows
from .times import Unit, is_time, read_time

_LISTING = re.compile(r"M A R K E R S +L I S T I N G", re.IGNORECASE)
_MARKER = re.compile(r" *\d+ *\t|(?:[^\t]*\t){3}(?:samples|ticks)", re.IGNORECASE)


def read(file: ListFile) -> Spotting | None:
    if not re.search(r"^SESSION NAME:", file.text[:2000], re.IGNORECASE | re.MULTILINE):
        return None
    lines = [(number, line) for number, line in enumerate(file.text.split("\n"), 1) if line.strip()]
    spotting = _session(
        {key.upper(): value.strip() for _, line in lines[:20] for key, _, value in [line.partition(":")]}
    )
    first = next((index for index, (_, line) in enumerate(lines) if _LISTING.match(line)), len(lines))
    if len(lines) < first + 3:
        raise refusal("The session text lists no markers.", "Export it again with Include Markers ticked.")
    if len(lines) - first > MOST_ROWS:
        raise too_many_rows()
    headings = lines[first + 1][1].upper().replace("\xa0", " ").split("\t")
    # A name or a comment may hold line breaks and tabs, and neither is escaped.
    markers: list[tuple[int, list[str]]] = []
    for number, line in lines[first + 2 :]:
        if _MARKER.match(line) or not markers:
            markers.append((number, []))
        markers[-1][1].append(line)
    for number, parts in markers:
        try:
            _read_marker(f"Line {number}", "\n".join(parts), headings, spotting)
        except HitpointError as error:
            spotting.fault(f"Line {number}", error)
    return spotting


def _session(about: dict[str, str]) -> Spotting:
    sample_rate = re.fullmatch(r"([1-9]\d{3,5})(?:[.,]0*)?", about.get("SAMPLE RATE", ""))
    if not sample_rate or not about.get("TIMECODE FORMAT") or not about.get("SESSION START TIMECODE"):
        message = "Its SAMPLE RATE, TIMECODE FORMAT or SESSION START TIMECODE line is missing or cannot be read."
        raise refusal(message, "Export the session text again.")
    start = read_time(about["SESSION START TIMECODE"], "timecode")
    spotting = Spotting(name=about.get("SESSION NAME", ""), start=start.value, sample_rate=int(sample_rate[1]))
    spotting.set_rate(about["TIMECODE FORMAT"])
    if start.subframe:
        spotting.notes.append(f"The session starts between frames; the track is stamped {start.value}.")
    return spotting


def _read_marker(where: str, text: str, headings: list[str], spotting: Spotting) -> None:
    cells = text.split("\t", 4)
    if len(cells) < 5 or len(headings) < 5:
        raise refusal(f"{quoted(one_line(text))} is not a whole marker.", "Export the session text again.")
    number, location, reference, units = (cell.strip() for cell in cells[:4])
    # The name is padded to its heading's width, so a tab before that is part of it.
    end = re.compile(rf"(?<=[ \xa0])\t|(?<=.{{{min(len(headings[4]), 99)}}})\t", re.DOTALL).search(cells[4])
    name, rest = (cells[4][: end.start()], cells[4][end.end() :]) if end else cells[4].partition("\t")[::2]
    comment = rest.split("\t", 2)[-1] if "TRACK NAME" in map(str.strip, headings) else rest
    unit: Unit = "samples" if location.isdigit() else "time"
    if units.lower() == "samples":
        time = read_time(reference, "samples")
    elif is_time(location):
        time = read_time(location, unit)
        if unit == "time":
            spotting.notes.append(f"{where}: The marker follows the tempo, and is only as exact as {location}.")
    else:
        spotting.notes.append(
            f"{where}: The marker {quoted(one_line(name))} at {quoted(location)} was left out: it follows the tempo, "
            "which the file does not give. Export with the time format Samples."
        )
        return
    spotting.spots.append(Spot(where, time, name, comment, {"id": f"M{number}"}))
