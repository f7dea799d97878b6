"""Makes a cue sheet of the spots in a cut, a marker list or a spreadsheet."""

import math
import re
import unicodedata
from collections import Counter
from fractions import Fraction
from pathlib import Path

from ..picture.movie import is_movie
from ..schema import limits
from ..schema.base import Json, SampleRate, choices
from ..schema.cue_sheet import GIVEN_SOUNDS, POSITIONS, Cue, CueDefaults
from ..schema.errors import Faults, HitpointError
from ..schema.hints import SPOT_IT
from ..schema.importing import Import, Imported
from ..schema.output import NEW_SHEET_OUTPUT
from ..schema.roles import Role
from ..schema.text import folded, one_line, quoted
from ..schema.validation import validate
from ..sounds.styles import preset_for
from ..sounds.words.phrases import phrases_in
from ..store.handovers import document
from ..timeline.clock import exact
from ..timeline.spotting.files import read_spotting
from ..timeline.spotting.spots import Spot, Spotting, refusal
from ..timeline.spotting.times import read_time
from ..timeline.timecode import RATES, FrameRate
from .cue_sounds import source_cues

DEFAULT_STYLE = "cinematic.colossal"
_TAIL_S = 10
_MOST_LISTED = 100
_GIVEN_SOUNDS = set(GIVEN_SOUNDS)
_TEXTS = _GIVEN_SOUNDS | {key for key, field in Cue.model_fields.items() if field.annotation == str | None}
_PLACING = {"id", *POSITIONS, *Role.UNHEARD.keys(Cue)} - {"enabled"}
_NUMBER = re.compile(r"'?([-+\u2212]?\d*[.,]?\d{1,30}) ?(db|ms|s)?")

CueData = Json


def import_sheet(path: Path, request: Import) -> Imported:
    if request.style:
        preset_for(request.style)
    if path.is_file() and is_movie(path):
        raise refusal(f"{one_line(path.name)} is a movie or a sound file, and no list.", SPOT_IT)
    try:
        spotting = read_spotting(
            path, RATES[request.fps] if request.fps else None, request.points, request.ignore_tracks
        )
    except HitpointError as error:
        raise naming(one_line(path.name), error) from None
    return sheet_of(spotting, path, request)


def sheet_of(spotting: Spotting, path: Path, request: Import) -> Imported:
    try:
        sheet = _sheet(spotting, request)
    except HitpointError as error:
        raise naming(one_line(path.name), error) from None
    notes = spotting.notes
    if len(notes) > _MOST_LISTED:
        notes = [*notes[: _MOST_LISTED - 10], f"{len(notes) - _MOST_LISTED} more notes are not shown.", *notes[-10:]]
    name = one_line(spotting.name) or one_line(path.stem) or "Cue sheet"
    return Imported(sheet={"name": name[:80].strip(), **sheet}, notes=notes)


def naming(name: str, error: HitpointError) -> HitpointError:
    faults = error.faults[:_MOST_LISTED]
    more = f" {len(error.faults) - 10} more faults follow these." if len(error.faults) > 10 else ""
    message = " ".join(fault.message for fault in faults[:10]) + more
    message = message if name and message.startswith(name) else f"{name}: {message}"
    return HitpointError(error.code, message, error.field, error.hint, faults if len(faults) > 1 else ())


def _sheet(spotting: Spotting, request: Import) -> Json:
    rate = spotting.rate = _rate(spotting, request)
    cues = _cues(spotting, request)
    if not cues and not spotting.faults:
        raise refusal(" ".join(["It holds no cue.", *spotting.notes[:3]]), "Give each row a time.")
    timeline = _timeline(spotting, cues, request.start_timecode, rate)
    _raise_faults(spotting)
    _give_ids(spotting, cues)
    undescribed = _give_style(spotting, cues, request.style)
    if len(cues) > limits.CUES:
        spotting.notes.append(f"There are {len(cues):,} cues, and a render takes {limits.CUES}. Split the sheet.")
    else:
        _check_sources(spotting, cues)
    _raise_faults(spotting)
    _share_sounds(spotting, cues, undescribed)
    return {
        "timeline": timeline,
        "output": dict(NEW_SHEET_OUTPUT),
        "cues": [{"id": cue.pop("id"), **cue} for cue in cues],
    }


def _raise_faults(spotting: Spotting) -> None:
    if faults := sorted(spotting.faults, key=lambda fault: int(re.findall(r"\d+", fault.message)[0])):
        raise HitpointError("invalid_request", faults[0].message, faults[0].field, faults[0].hint, faults)


def _rate(spotting: Spotting, request: Import) -> FrameRate | None:
    asked = RATES[request.fps] if request.fps else None
    if asked and spotting.rate and asked != spotting.rate:
        hint = f"Set `fps` to {spotting.rate.name}."
        raise refusal(f"It is at {spotting.rate.name} fps, not {asked.name}.", hint, "/fps")
    counts_frames = any(spot.time.key in ("at_timecode", "at_frame") for spot in spotting.spots)
    if not (asked or spotting.rate) and (counts_frames or spotting.start or request.start_timecode):
        hint = f"Set `fps` to the picture's rate: {', '.join(RATES)}."
        raise refusal("Timecodes and frames need a frame rate, and the file names none.", hint, "/fps")
    return asked or spotting.rate


def _cues(spotting: Spotting, request: Import) -> list[CueData]:
    """One for each spot that can be read. The others leave `spotting.spots` for its faults."""
    spots = []
    cues = []
    for spot in spotting.spots:
        try:
            cue = _position(spot, spotting) | _words(spot, spotting, is_shot=request.points == "cuts")
            cues.append(_typed(cue, spot.fields))
            spots.append(spot)
        except HitpointError as error:
            for fault in error.faults:
                key = f", {fault.field[1:].replace('/', '.')}" if fault.field else ""
                spotting.fault(spot.where + key, refusal(fault.message, fault.hint or ""))
    spotting.spots = spots
    return cues


def _position(spot: Spot, spotting: Spotting) -> CueData:
    time = spot.time
    rate = spotting.rate
    if time.key == "at_timecode" and rate:
        offset = {"offset_ms": round(float(1000 * time.subframe / rate.fps), 6)} if time.subframe else {}
        return {time.key: rate.label(rate.frame(time.value)), **offset}
    if time.key == "at_samples" and spotting.sample_rate and spotting.sample_rate not in choices(SampleRate):
        return {"at_seconds": time.value / spotting.sample_rate}
    return {time.key: time.value}


def _words(spot: Spot, spotting: Spotting, *, is_shot: bool) -> CueData:
    texts = spot.name, spot.note, spot.fields.get("direction", "")
    name, note, direction = (unicodedata.normalize("NFC", one_line(text)) for text in texts)
    words = {"name": (name or direction or note)[:200].strip()}
    if given := _GIVEN_SOUNDS & set(spot.fields):
        if direction and name:
            spotting.notes.append(f"{spot.where} plays its `{min(given)}`, so its description is not used.")
    elif direction or not (is_shot or "style" in spot.fields):
        direction = direction or ". ".join(dict.fromkeys(filter(None, (name, note))))
        words["direction"] = direction[:1500]
        if len(direction) > 1500:
            spotting.notes.append(f"{spot.where}: The text was cut to 1,500 characters.")
    return {key: text for key, text in words.items() if text}


def _typed(cue: CueData, fields: dict[str, str]) -> CueData:
    """The cue with the row's other cells, in the types and spellings of the schema."""
    for key, text in fields.items():
        number = None if key in _TEXTS or len(text) > 40 else _NUMBER.fullmatch(text.lower())
        if number and (not number[2] or key.endswith(f"_{number[2]}")):
            text = number[1].replace(",", ".").replace("\u2212", "-")
        group, _, inner = key.partition(".")
        if inner:
            cue.setdefault(group, {})[inner] = text
        elif key != "direction":
            cue[key] = text
    checked = validate(Cue, cue)
    typed = checked.model_dump(mode="json", exclude_unset=True) | {"finish": checked.finish.given}
    return {key: typed[key] for key in sorted(cue, key=lambda key: key != "name")}


def _timeline(spotting: Spotting, cues: list[CueData], asked: str | None, rate: FrameRate | None) -> Json:
    timeline: Json = {}
    start = _start(spotting, cues, asked, rate) if rate else 0
    sample_rate = spotting.sample_rate
    if sample_rate is None and any("at_samples" in cue for cue in cues):
        sample_rate = 48000
        spotting.notes.append("The file names no sample rate, so 48000 Hz is assumed. Check `sample_rate`.")

    last = Fraction(0)
    for spot, cue in zip(spotting.spots, cues, strict=True):
        seconds = _seconds(cue, start, rate, sample_rate or 1) + exact(cue.get("offset_ms", 0.0)) / 1000
        if cue.get("enabled", True) and 0 <= seconds < limits.TRACK_SECONDS - 1:
            last = max(last, seconds)
        elif cue.get("enabled", True):
            side = "before" if seconds < 0 else f"over {limits.TRACK_SECONDS // 3600} hours after"
            message = f"{spot.time.value} is {side} the track's start{f', {rate.label(start)}' if rate else ''}."
            spotting.fault(spot.where, refusal(message, _range_hint(cue)))

    length = min(math.ceil(last) + _TAIL_S, limits.TRACK_SECONDS)
    if rate:
        frames = math.floor(length * rate.fps)
        picture = _frames_after(start, spotting.end, rate) / rate.fps if spotting.end else 0
        if last < picture <= limits.TRACK_SECONDS:
            frames = int(picture * rate.fps)
        timeline |= {"fps": rate.name, "start_timecode": rate.label(start), "end_timecode": rate.label(start + frames)}
    else:
        timeline["duration_seconds"] = length
    if sample_rate in choices(SampleRate):
        timeline["sample_rate"] = sample_rate
    elif sample_rate:
        spotting.notes.append(f"A track cannot be at {sample_rate} Hz, so samples were turned into seconds.")
    return timeline | {"tail": "extend"}


def _range_hint(cue: CueData) -> str:
    if "at_timecode" not in cue:
        return "Count seconds, frames and samples from the track's start, not from midnight, or split the list."
    return "Check the time, set `start_timecode` (`hitpoint import --start`) before the first cue, or split the list."


def _start(spotting: Spotting, cues: list[CueData], asked: str | None, rate: FrameRate) -> int:
    own = rate.frame(spotting.start) if spotting.start else None
    frames = [rate.frame(cue["at_timecode"]) for cue in cues if "at_timecode" in cue]
    if asked:
        try:
            start = rate.frame(read_time(asked, "timecode").value)
        except HitpointError as error:
            raise refusal(error.message, f"Write it like {rate.label(0)}.", "/start_timecode") from None
        if own not in (None, start) and len(frames) < len(cues):
            message = f"Its times count from {spotting.start}, not from {asked}."
            raise refusal(message, "Leave `start_timecode` out.", "/start_timecode")
        return start
    if own is not None:
        return own
    first = min(frames, key=lambda frame: _frames_after(frames[0], rate.label(frame), rate), default=0)
    hours, minutes = rate.label(first).split(":")[:2]
    # A cue in a leader would otherwise put nearly an hour of silence in front of it.
    label = f"{hours}:{minutes}:00:{rate.dropped:02}" if int(minutes) >= 58 else f"{hours}:00:00:00"
    start = rate.frame(label)
    spotting.notes.append(f"The file names no start, so {rate.label(start)} is assumed. Check `start_timecode`.")
    return start


def _frames_after(start: int, label: str, rate: FrameRate) -> int:
    """The nearer way round the clock, as a render counts."""
    half_day = rate.frames_per_day // 2
    return (rate.frame(label) - start + half_day) % rate.frames_per_day - half_day


def _seconds(cue: CueData, start: int, rate: FrameRate | None, sample_rate: int) -> Fraction:
    if "at_seconds" in cue:
        return exact(cue["at_seconds"])
    if "at_samples" in cue or not rate:
        return Fraction(cue["at_samples"], sample_rate)
    return (cue["at_frame"] if "at_frame" in cue else _frames_after(start, cue["at_timecode"], rate)) / rate.fps


def _give_ids(spotting: Spotting, cues: list[CueData]) -> None:
    """From the name, not the row or the time: a cue keeps its sound when it moves, or when others are added."""
    taken: dict[str, str] = {}
    for spot, cue in zip(spotting.spots, cues, strict=True):
        if "id" in cue and taken.setdefault(cue["id"], spot.where) != spot.where:
            message = f"The id {quoted(cue['id'])} is also in {taken[cue['id']].lower()}."
            spotting.fault(spot.where, refusal(message, "Give each cue its own id."))
    alike: Counter[str] = Counter()
    for cue in cues:
        stem = "-".join(re.findall(r"[^\W_]+", folded(cue.get("name", ""))))[:32].strip("-") or "cue"
        while "id" not in cue:
            alike[stem] += 1
            if (free := stem if alike[stem] == 1 else f"{stem}_{alike[stem]}") not in taken:
                cue["id"] = free


def _give_style(spotting: Spotting, cues: list[CueData], style: str | None) -> set[str]:
    """Returns the ids of the cues whose text describes no sound."""
    ids = []
    for cue in cues:
        if _GIVEN_SOUNDS.isdisjoint(cue) and "style" not in cue:
            terms = phrases_in(cue.get("direction", "")).terms
            if not any(term.strength > 0 and term.entry.role != "not_a_hit" for term in terms):
                cue["style"] = style or DEFAULT_STYLE
                ids.append(cue["id"])
    if ids:
        spotting.notes.append(
            f"No sound is described for {len(ids)} of {len(cues)} cues, which get the style "
            f"`{style or DEFAULT_STYLE}`: {', '.join(ids[:10])}{', ...' if len(ids) > 10 else '.'}"
        )
    return set(ids)


def _check_sources(spotting: Spotting, cues: list[CueData]) -> None:
    """Unknown styles and broken `same_as`, said by row, since the user has no sheet to look them up in yet."""
    faults = Faults()
    source_cues([Cue.model_validate(cue) for cue in cues], CueDefaults.model_validate({}), faults)
    try:
        faults.raise_any()
    except HitpointError as error:
        for fault in error.faults:
            where = spotting.spots[int((fault.field or "").split("/")[2])].where
            if not (fault.field or "").endswith("/id"):
                spotting.fault(where, refusal(fault.message, fault.hint or ""))


def _share_sounds(spotting: Spotting, cues: list[CueData], undescribed: set[str]) -> None:
    """Past the limit on new sounds, cues that ask for the same thing take turns with the sounds made so far."""
    new = [cue for cue in cues if _GIVEN_SOUNDS.isdisjoint(cue) and cue.get("enabled", True)]
    takes = {cue["id"]: 2 if cue.get("variations") == 2 or cue.get("pick") == "B" else 1 for cue in new}
    if sum(takes.values()) <= limits.NEW_SOUNDS:
        return
    groups: dict[str, list[CueData]] = {}
    for cue in new:
        skipped = _PLACING | {"direction"} if cue["id"] in undescribed else _PLACING
        groups.setdefault(repr([item for item in cue.items() if item[0] not in skipped]), []).append(cue)
    distinct = sum(takes[group[0]["id"]] for group in groups.values())
    if distinct > limits.NEW_SOUNDS:
        spotting.notes.append(
            f"The cues describe {distinct:,} different sounds, and a render makes {limits.NEW_SOUNDS} new ones. "
            "Share sounds with `same_as`, or render part of the sheet first."
        )
        return
    kept = limits.NEW_SOUNDS // distinct
    shared = 0
    for group in groups.values():
        for index, cue in enumerate(group[kept:]):
            for key in set(cue) - _PLACING:
                del cue[key]
            cue["same_as"] = group[index % kept]["id"]
            shared += 1
    spotting.notes.append(
        f"A render makes {limits.NEW_SOUNDS} new sounds, so {shared} cues play that of an earlier cue like them."
    )


def import_cues(request: Import | Json) -> Imported:
    """A sheet and notes, from the markers, cut points or spotting list at `path`, at once and with no flow run.

    Raises `not_found`, or `invalid_request` with each row that cannot be read.
    """
    request = validate(Import, request)
    return import_sheet(document(request, "path", "asset_id"), request)
