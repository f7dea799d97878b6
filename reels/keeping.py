"""Stored reels: making and reading them. These answer at once, with no flow run."""

from dataclasses import replace

from ..schema.base import Json
from ..schema.cue_sheet import PICTURES
from ..schema.errors import HitpointError, inside
from ..schema.reels import (
    CreateReel,
    CutView,
    DeliveryRow,
    GetCut,
    GetReel,
    ReelList,
    ReelView,
    ShotView,
)
from ..schema.text import one_line
from ..schema.validation import validate
from ..sheets.conform.turnovers import Turnover, cut_files, keep_cuts, read_turnover
from ..sheets.requests import anchored
from ..store.reels import cuts, records, reels
from ..timeline.conform.overlays import see_through
from ..timeline.timecode import RATES
from .cells import cells_of, changed, differences
from .checking import FOLLOWING_KEYS, cleaned, with_ids
from .conform_pictures import picture_keys
from .edits import cells_at, check_references, state_of
from .history import checkpoints
from .review import to_review
from .time_ops import Times

_LISTED_DELIVERIES = 10


def create_reel(request: CreateReel | Json) -> ReelView:
    """Stores `sheet`, and its `cut` if one is given, as version 1 of a new `reel`, and returns that reel.

    A cut that is a movie becomes the sheet's `picture`, unless the sheet has one.
    Raises `already_exists`, `invalid_request` with the sheet's faults, or `not_found` for a file, take or cut.
    """
    asked = validate(CreateReel, anchored(request))
    with inside("/sheet"):
        sheet = with_ids(cleaned(asked.sheet))
    cut_id = None
    if asked.cut or asked.cut_id:
        files = cut_files(asked, "cut")
        turnover = read_turnover(files, RATES.get(sheet["timeline"].get("fps", "")))
        cut_id = _kept_cut(turnover, sheet["timeline"])
        if not any(key in sheet for key in PICTURES):
            sheet |= picture_keys(files, turnover)
    not_kept = [key for key in FOLLOWING_KEYS if asked.sheet.get(key)]
    return store_reel(asked.reel, sheet, cut_id).model_copy(update={"not_kept": not_kept})


def store_reel(name: str, sheet: Json, cut_id: str | None) -> ReelView:
    """The sheet is clean, and its cues have ids."""
    ranks = {cue["id"]: rank for rank, cue in enumerate(sheet["cues"], 1)}
    changes = differences({}, cells_of(sheet, ranks, cut_id))
    check_references(changes, lambda cue: f"/sheet/cues/{ranks[cue] - 1}" if cue else "/sheet")
    reels.create(one_line(name), changed({}, changes), changes, [f"{len(ranks)} cues"])
    return get_reel({"reel": name})


def _kept_cut(turnover: Turnover, timeline: Json) -> str:
    rate = RATES.get(timeline.get("fps", ""))
    if turnover.listed:
        return keep_cuts((turnover.listed, turnover))[0]
    if not rate:
        raise HitpointError("invalid_request", "A reel with a movie needs `fps`.", "/sheet/timeline/fps", "Set it.")
    return keep_cuts((turnover.cut(rate, rate.frame(timeline.get("start_timecode") or "00:00:00:00")), turnover))[0]


def get_reel(request: GetReel | Json) -> ReelView:
    """The sheet, cut, deliveries and checkpoints of a `reel`, now or at `version`. Raises `not_found`."""
    asked = validate(GetReel, request)
    reel = reels.head(asked.reel)
    shown = replace(reel, version=asked.version, cells=cells_at(reel, asked.version)) if asked.version else reel
    deliveries = [DeliveryRow(**row) for row in reversed(records.of(reel, "delivery").values())]
    state = state_of(shown)
    times = Times(state.sheet["timeline"])
    return ReelView(
        **dict(state),
        deliveries=deliveries[:_LISTED_DELIVERIES],
        checkpoints=checkpoints(reel),
        to_review=[cue["id"] for cue in to_review(state.sheet)],
        length_seconds=float(times.length),
        bar_seconds={cue["id"]: float(times.seconds(cue)) for cue in state.sheet["cues"] if cue.get("at_bar")},
    )


def list_reels() -> ReelList:
    """Every reel that the caller may see, the last changed first."""
    counts = {name: len(to_review(state_of(reels.head(name)).sheet)) for name in reels.with_guesses()}
    return ReelList(reels=[row.model_copy(update={"to_review": counts.get(row.reel, 0)}) for row in reels.rows()])


def get_cut(request: GetCut | Json) -> CutView:
    """The shots of the stored cut with this `cut_id`. Raises `not_found`."""
    cut_id = validate(GetCut, request).cut_id
    cut = see_through(cuts.get(cut_id))[0].top
    shots = [ShotView(start=shot.start, stop=shot.stop, name=shot.name or shot.file or shot.reel) for shot in cut.shots]
    return CutView(cut_id=cut_id, name=cut.name, fps=cut.rate.name, start=cut.start, stop=cut.stop, shots=shots)
