"""What was found in a reel's picture. It is kept beside the reel, outside its history.

Findings are filed under the movie's file and the reel's clock, so that they are offered only where they were found.
"""

import hashlib
import json
from dataclasses import dataclass

from ..picture.fingerprint import Fingerprint
from ..picture.fingerprint_store import known_digest
from ..picture.seen_cuts import cut_of
from ..schema import limits
from ..schema.base import Json
from ..schema.cue_sheet import PICTURES
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..schema.reel_pictures import DismissSuggestions, ReelSpotting, SuggestCues, Suggested, Suggestion
from ..schema.reel_steps import Head
from ..schema.reels import OneReel, ReelState
from ..schema.spotting import EditPointFound, HitFound, Spotted
from ..schema.validation import validate
from ..sheets.picture_file import picture_file
from ..sheets.spotting import SpottingOrder, order_spotting
from ..store.reels import cuts, records, reels
from ..timeline.conform.overlays import see_through
from ..timeline.cut import Cut
from ..timeline.timecode import RATES
from .edits import as_seen, state_of
from .starting import start_of
from .time_ops import Times

_FORMAT = 1
_KEPT_FINDINGS = 6
"""Those of earlier pictures are offered again when a conform is undone."""
_KEPT_DISMISSALS = 2000
_NEAR_FRAMES = 1
"""A cue that is nudged by a frame is still on its suggestion."""


@dataclass(frozen=True)
class SuggestingOrder:
    reel: str
    filed_under: str
    spotting: SpottingOrder


def check_suggesting(arguments: Json) -> None:
    order_suggesting(arguments)


def order_suggesting(request: SuggestCues | Json) -> SuggestingOrder:
    asked = validate(SuggestCues, request)
    state = state_of(as_seen(asked.reel, asked.base_version))
    timeline = state.sheet["timeline"]
    picture = _picture(state.sheet)
    if not picture or "fps" not in timeline:
        message = "Only a reel with a picture and a frame rate can be spotted."
        raise HitpointError("invalid_request", message, "/reel", "Choose its picture first.")
    most = limits.CUES if asked.points == "cuts" else None
    arguments = {"path": str(picture.path), "points": asked.points, "most": most}
    order = order_spotting(arguments | {"fps": timeline["fps"], "start_timecode": start_of(timeline)})
    return SuggestingOrder(state.reel, _filed_under(picture, timeline), order)


def keep_suggestions(order: SuggestingOrder, spotted: Spotted, fingerprint: Fingerprint) -> Suggested:
    clock = order.spotting.clock
    times = Times(spotted.sheet["timeline"])
    cues = {cue["id"]: cue for cue in spotted.sheet["cues"]}
    points = order.spotting.request.points
    name = f"{order.filed_under} {points}"
    found = [_suggestion(name, point, cues, times) for point in spotted.points]
    record = {
        "format_version": _FORMAT,
        "filed_under": order.filed_under,
        "points": points,
        "cuts": _cuts_of(cut_of(fingerprint, clock.rate, clock.start), spotted.sheet["timeline"]),
        "suggestions": [suggestion.model_dump() for suggestion in found],
    }
    records.put(reels.head(order.reel), "findings", name, record, keep=_KEPT_FINDINGS)
    notes = [] if points == "cuts" or fingerprint.guide.any() else ["The movie is silent, so these hits are less sure."]
    return Suggested(reel=order.reel, count=len(found), notes=notes)


def get_spotting(request: OneReel | Json) -> ReelSpotting:
    """The cuts of a `reel`, and the suggestions for its present picture. No movie is read. Raises `not_found`."""
    reel = reels.head(validate(OneReel, request).reel)
    state = state_of(reel)
    findings = _findings(reel, state.sheet)
    found = _without_cues([Suggestion(**row) for each in findings for row in each["suggestions"]], state.sheet)
    dismissed = {name for name, record in records.of(reel, "dismissal").items() if record["dismissed"]}
    return ReelSpotting(
        cuts=_cuts(state, findings),
        suggestions=sorted((each for each in found if each.id not in dismissed), key=lambda each: each.frame),
        dismissed=[each.id for each in found if each.id in dismissed],
        searched=[each["points"] for each in findings],
    )


def dismiss_suggestions(request: DismissSuggestions | Json) -> ReelSpotting:
    """Takes the suggestions with these `ids` off a `reel`'s list, or puts them back. Raises `not_found`."""
    asked = validate(DismissSuggestions, request)
    reel = reels.head(asked.reel)
    record = {"format_version": _FORMAT, "dismissed": asked.dismissed}
    for suggestion_id in asked.ids:
        records.put(reel, "dismissal", suggestion_id, record, keep=_KEPT_DISMISSALS)
    return get_spotting({"reel": asked.reel})


def _picture(sheet: Json) -> OwnFile | None:
    return next((picture_file(key, sheet[key], stored=True) for key in PICTURES if key in sheet), None)


def _filed_under(picture: OwnFile, timeline: Json) -> str:
    """It changes when the movie is exported again under the same name."""
    status = picture.path.stat()
    facts = [str(picture.path), status.st_size, status.st_mtime_ns, timeline.get("fps"), start_of(timeline)]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _findings(reel: Head, sheet: Json) -> list[Json]:
    try:
        picture = _picture(sheet)
        wanted = (_FORMAT, picture and _filed_under(picture, sheet["timeline"]))
    except (HitpointError, OSError):  # The movie's drive is not there.
        return []
    kept = records.of(reel, "findings").values()
    return [each for each in kept if (each["format_version"], each.get("filed_under")) == wanted]


def _suggestion(name: str, point: EditPointFound | HitFound, cues: dict[str, Json], times: Times) -> Suggestion:
    cue = cues[point.id]
    if isinstance(point, HitFound):
        title = f"Hit {point.rank}"
        evidence = [sign.detail for sign in point.evidence]
    else:
        title = point.id.replace("-", " ").capitalize()
        evidence = [
            f"{point.kind.replace('_', ' ')}, {point.frames} frames long" if point.frames else "seen in picture"
        ]
    # In the spotted sheet, a cue may borrow the sound of one that the reel will not have.
    style = cues[cue.get("same_as", point.id)]["style"]
    fields = {key: cue[key] for key in ("at_timecode", "offset_ms") if key in cue} | {"name": title, "style": style}
    frame = times.frame({"at_timecode": point.timecode})
    return Suggestion(id=f"{name} {point.id} {frame}", frame=frame, title=title, evidence=evidence, cue=fields)


def _without_cues(found: list[Suggestion], sheet: Json) -> list[Suggestion]:
    """Those that are inside the track, and have no cue on them."""
    if not found:
        return []
    times = Times(sheet["timeline"])
    first = times.frame({"at_frame": 0})
    stop = first + times.length * RATES[sheet["timeline"]["fps"]].fps
    taken = {times.frame(cue) + by for cue in sheet["cues"] for by in range(-_NEAR_FRAMES, _NEAR_FRAMES + 1)}
    return [each for each in found if first <= each.frame < stop and each.frame not in taken]


def _cuts(state: ReelState, findings: list[Json]) -> list[int]:
    """The reel's list has the editor's own word on them. Without one, the picture that is shown counts."""
    cut = cuts.get(state.cut.cut_id) if state.cut else None
    if findings and not (cut and cut.is_list):
        return findings[0]["cuts"]
    if not cut or (not cut.is_list and _shows_another_movie(state.sheet, cut)):
        return []
    return _cuts_of(see_through(cut)[0].top, state.sheet["timeline"])


def _shows_another_movie(sheet: Json, cut: Cut) -> bool:
    """The picture can be replaced with no conform."""
    try:
        picture = _picture(sheet)
    except (HitpointError, OSError):
        return False
    return picture is not None and known_digest(picture.path) not in (None, cut.movie)


def _cuts_of(cut: Cut, timeline: Json) -> list[int]:
    """The first frame of each shot, and of each gap between shots. There are none on a clock of another rate."""
    rate = RATES.get(timeline.get("fps", ""))
    if not rate or rate.base != cut.rate.base:
        return []
    day = rate.frames_per_day
    shift = day * round((Times(timeline).frame({"at_frame": 0}) - cut.start) / day)
    return sorted({edge + shift for shot in cut.shots for edge in (shot.start, shot.stop) if edge < cut.stop})
