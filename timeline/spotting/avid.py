"""Media Composer's markers, as text or XML. A position is a timecode, or frames from the sequence's start."""

import re

from defusedxml.ElementTree import ParseError, fromstring

from ...schema.errors import HitpointError
from ...schema.text import quoted
from .delimited import first_splitting
from .list_file import ListFile
from .spots import MOST_ROWS, Spot, Spotting, refusal, too_many_rows
from .times import is_time, read_time

_TRACK = re.compile(r"(?:V|A|D|TC)\d{1,2}|TC", re.IGNORECASE)


def read_text(file: ListFile) -> Spotting | None:
    """The cells are user, position, track, colour and comment; more may follow."""
    rows = first_splitting(file.text, lambda cells: cells[3:] and is_time(cells[1]) and _TRACK.fullmatch(cells[2]))
    if not rows:
        return None
    spotting = Spotting()
    for number, cells in rows:
        if any(cells[1:]) and "".join(cells[2:3]):
            _add(f"Line {number}", cells[1], "".join(cells[4:5]), spotting)
        else:
            spotting.notes.append(f"Line {number} is no marker and was left out: {quoted(' '.join(cells))}.")
    return spotting


def read_xml(file: ListFile) -> Spotting | None:
    if "<Avid:StreamItems" not in file.text[:2000]:
        return None
    try:
        markers = list(fromstring(file.text).iter("AvClass"))
    except ParseError as error:
        raise refusal(f"It is not valid XML: {error}.", "Export the markers again.") from error
    except ValueError as error:
        raise refusal("It declares XML entities, which are not expanded.", "Export the markers again.") from error
    if len(markers) > MOST_ROWS:
        raise too_many_rows()
    spotting = Spotting()
    for number, marker in enumerate(markers, 1):
        values = {
            item.findtext("AvProp[@name='OMFI:ATTB:Name']"): item.findtext("AvProp[@name='OMFI:ATTB:StringAttribute']")
            for item in marker.iterfind("List/ListElem")
        }
        _add(f"Marker {number}", values.get("_ATN_CRM_TC") or "", values.get("_ATN_CRM_COM") or "", spotting)
    return spotting


def _add(where: str, position: str, comment: str, spotting: Spotting) -> None:
    try:
        time = read_time(position, "frames" if position.strip().isdigit() else "timecode")
        spotting.spots.append(Spot(where, time, comment))
    except HitpointError as error:
        spotting.fault(where, error)
