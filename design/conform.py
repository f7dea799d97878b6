"""Moves a sheet's cues to a new cut. Frames here count from midnight."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, get_args

from ..schema.conform import ConformedCue, ConformPlan, CueStatus, CutSummary, NewShot
from ..schema.cue_sheet import Cue, CueDefaults, CueSheet
from ..schema.delivery import Notice
from ..schema.errors import Faults
from ..schema.validation import salvage_sheet
from ..timeline.clock import Clock, exact
from ..timeline.conform.follow import Follower, Landing
from ..timeline.conform.memory import removed_from, restored
from ..timeline.cut import Cut
from ..timeline.positions import LENGTHS, POSITIONS, Positions, moved_position, written_seconds
from .cut_fit import fit_cuts
from .sources import cue_ids


@dataclass(frozen=True)
class Spotted:
    """A sheet whose times are sound. Its sounds are not looked at: a conform needs none of them."""

    data: dict[str, Any]
    sheet: CueSheet
    clock: Clock
    length: int
    frames: list[int]
    bars: dict[int, Fraction]
    """The time of each cue that has `at_bar`, by its index."""


@dataclass(frozen=True)
class Conformed:
    plan: ConformPlan
    follower: Follower


def read_spots(data: dict[str, Any], default_sample_rate: int) -> Spotted:
    faults = Faults()
    sheet = salvage_sheet(data, faults)
    positions = Positions(sheet.timeline, default_sample_rate, faults)
    positions.require_fps("A conform")
    cue_ids(sheet.cues, faults)
    # A nudge belongs to the sound, and does not change which frame the cue was spotted to.
    bare = (cue.model_copy(update={"offset_ms": 0.0, "enabled": False}) for cue in sheet.cues)
    targets = [positions.target(cue, f"/cues/{index}") for index, cue in enumerate(bare)]
    faults.raise_any()
    clock = positions.clock
    frames = [clock.start_frame + clock.frame_at(target or 0) for target in targets]
    bars = {index: positions.seconds(cue, "") or Fraction(0) for index, cue in enumerate(sheet.cues) if cue.at_bar}
    return Spotted(data, sheet, clock, positions.length or 0, frames, bars)


def conform(spotted: Spotted, old: Cut, new: Cut) -> Conformed:
    start = spotted.clock.start_frame
    stop = start + spotted.clock.frames_in(spotted.length)
    if stop == max(spotted.frames) + 1 > old.stop > start:
        stop = old.stop  # An earlier conform stretched the sheet to hold that cue.
    spots = list(zip(spotted.sheet.cues, spotted.frames, strict=True))
    following = [frame for cue, frame in spots if _anchor(cue, spotted.sheet.defaults) != "fixed"]
    fit = fit_cuts(spotted.clock, stop, following, old, new)
    follower = Follower.between(fit.old, fit.new)
    mover = _Mover(follower, spotted.sheet, fit.doubt)
    moves = [mover.move(cue, frame) for cue, frame in spots]

    # Room that the sheet left around the old cut stays, and every cue must be inside the track.
    placed = [move.landing.frame for move in moves]
    first = min(fit.new.start - max(0, fit.old.start - start), *placed)
    last = max(fit.new.stop + max(0, stop - fit.old.stop), max(placed) + 1)
    clock = replace(spotted.clock, start_frame=first)
    data = _moved_sheet(spotted, moves, clock, last - first, _hours_later(follower))

    ids = cue_ids(spotted.sheet.cues, Faults())
    cues = [
        _reported(*row, clock, _hours_later(follower))
        for row in zip(ids, spotted.sheet.cues, spotted.frames, moves, strict=True)
    ]
    counts = Counter(cue.status for cue in cues)
    cued = {follower.new.at(move.landing.frame) for move in moves if move.landing.verdict != "removed"}
    new_shots = [
        NewShot(name=piece.label, timecode=_label(clock, piece.shot.start), frames=piece.length)
        for index, piece in enumerate(follower.new.pieces)
        if piece.footage and not follower.pairing.in_old[index] and index not in cued
    ]
    warnings = fit.warnings
    if not any(follower.pairing.in_old):
        warnings = [*warnings, Notice(code="nothing_shared", text="The two cuts have no footage in common.")]
    plan = ConformPlan(
        sheet=data,
        cues=cues,
        counts={status: counts[status] for status in get_args(CueStatus)},
        old_cut=_summary(fit.old, clock),
        new_cut=_summary(fit.new, clock),
        new_shots=new_shots,
        warnings=warnings,
    )
    return Conformed(plan, follower)


@dataclass(frozen=True)
class _Move:
    landing: Landing
    keys: dict[str, Any]
    """The cue's keys to set; None removes one."""


class _Mover:
    def __init__(self, follower: Follower, sheet: CueSheet, doubt: str | None) -> None:
        self._follower, self._defaults, self._doubt = follower, sheet.defaults, doubt
        self._old_digest, self._new_digest = follower.old.digest(), follower.new.digest()

    @cached_property
    def _back(self) -> Follower:
        return Follower(self._follower.new, self._follower.old)

    def move(self, cue: Cue, frame: int) -> _Move:
        enabled, anchor = self._own(cue, "enabled"), _anchor(cue, self._defaults)
        # What a cue remembers is void once somebody has moved it or switched it on.
        was = cue.was if cue.was and cue.was.left_at == frame and not (cue.was.disabled and enabled) else None
        back_on = {"enabled": None if self._defaults.enabled else True} if was and was.disabled else {}
        if was and was.cut == self._new_digest:
            return _Move(Landing("sure", was.frame, "It is back where it was in this cut."), back_on | {"was": None})
        if was and was.source_frame is not None:
            if landing := restored(self._follower, was):
                doubt = {"cut": self._old_digest, "frame": frame, "left_at": landing.frame, "review": True}
                return _Move(landing, back_on | {"was": doubt if landing.verdict == "review" else None})
            place = self._follower.follow(frame, on_cut=False).frame
            kept = was.model_dump(exclude_defaults=True) | {"left_at": place}
            return _Move(Landing("removed", place, "Its picture is still out of the cut."), {"was": kept})

        own_anchor, anchor = anchor, anchor or ("action" if was and was.action else None)
        on_cut = _is_on_cut(self._follower, frame, anchor)
        landing = self._fixed(cue, frame) if anchor == "fixed" else self._follower.follow(frame, on_cut=on_cut)
        if self._doubt and landing.verdict == "sure":
            landing = replace(landing, verdict="review", reason=self._doubt)
        memory = {"cut": self._old_digest, "frame": frame, "left_at": landing.frame}
        memory |= {"review": True} if landing.verdict == "review" else {}
        if landing.verdict == "removed":
            memory |= removed_from(self._follower, frame, on_cut=on_cut) | ({"disabled": True} if enabled else {})
            return _Move(landing, {"enabled": False, "was": memory})
        if own_anchor is None and not on_cut and _is_on_cut(self._back, landing.frame, None):
            return _Move(landing, {"was": memory | {"action": True}})
        if landing.verdict == "sure" and self._comes_back(frame, landing.frame, own_anchor):
            kept = was and was.model_dump(exclude_defaults=True, exclude={"action"}) | {"left_at": landing.frame}
            return _Move(landing, {"was": kept})
        return _Move(landing, {"was": memory})

    def _own(self, cue: Cue, key: str) -> Any:
        return getattr(cue if key in cue.model_fields_set else self._defaults, key)

    def _fixed(self, cue: Cue, frame: int) -> Landing:
        """A reel that starts on another hour takes its fixed cues along."""
        old, new = self._follower.old.cut, self._follower.new.cut
        frame += _hours_later(self._follower)
        held = "It stays with the music" if cue.at_bar else "It is fixed"
        if frame >= new.stop and old.stop - old.start > new.stop - new.start:
            return Landing("review", frame, f"{held}, and now lies after the end of the picture.")
        return Landing("sure", frame, f"{held}." if cue.at_bar else f"{held} to its timecode.")

    def _comes_back(self, frame: int, landed: int, anchor: str | None) -> bool:
        if anchor == "fixed":
            return True
        back = self._back.follow(landed, on_cut=_is_on_cut(self._back, landed, anchor))
        return (back.verdict, back.frame) == ("sure", frame)


def _anchor(cue: Cue, defaults: CueDefaults) -> str | None:
    """A cut says nothing of where the music went, so the music keeps its timecode."""
    return cue.anchor or defaults.anchor or ("fixed" if cue.at_bar else None)


def _hours_later(follower: Follower) -> int:
    """In frames, the whole hours by which the new cut starts after the old."""
    old, new = follower.old.cut, follower.new.cut
    hour = old.rate.frames_per_day // 24
    return round(Fraction(new.start - old.start, hour)) * hour


def _is_on_cut(follower: Follower, frame: int, anchor: str | None) -> bool:
    if anchor or (index := follower.old.at(frame)) is None:
        return anchor == "cut"
    piece = follower.old.pieces[index]
    return bool(piece.footage) and piece.shot.start == frame == follower.old.cut_to(index)


def _moved_sheet(spotted: Spotted, moves: list[_Move], clock: Clock, frames: int, later: int) -> dict[str, Any]:
    data, old_clock = deepcopy(spotted.data), spotted.clock
    data.pop("idempotency_key", None)
    timeline = data["timeline"]
    if clock.start_frame != old_clock.start_frame:
        timeline["start_timecode"] = clock.label(0)
    was = old_clock.frames_in(spotted.length)
    if (clock.start_frame, frames) != (old_clock.start_frame, was):
        timeline |= moved_position(spotted.sheet.timeline, LENGTHS, clock, was, frames)
    if spotted.sheet.timeline.tempo and (place := _bar_one(spotted, clock, later)):
        tempo = timeline["tempo"]
        first, *rest = tempo if isinstance(tempo, list) else [tempo if isinstance(tempo, dict) else {"bpm": tempo}]
        timeline["tempo"] = [first | place, *rest] if isinstance(tempo, list) else first | place
    rows = zip(data["cues"], spotted.sheet.cues, spotted.frames, moves, strict=True)
    for index, (raw, cue, frame, move) in enumerate(rows):
        before, after = frame - old_clock.start_frame, move.landing.frame - clock.start_frame
        if index in spotted.bars:
            if move.landing.frame != frame + later:
                del raw["at_bar"]
                raw["at_seconds"] = max(0.0, written_seconds(spotted.bars[index] + (after - before) / clock.fps))
        elif (before, frame) != (after, move.landing.frame):
            raw |= moved_position(cue, POSITIONS, clock, before, after)
        for key, value in move.keys.items():
            raw.update({key: value}) if value is not None else raw.pop(key, None)
    return data


def _bar_one(spotted: Spotted, clock: Clock, later: int) -> dict[str, Any]:
    """What keeps the music at its timecode when the track's start moves, or takes it along to another hour."""
    first, old = (spotted.sheet.timeline.tempo or [])[0], spotted.clock
    if first.at_timecode is not None and old.rate:
        return {"at_timecode": _label(clock, old.rate.frame(first.at_timecode) + later)} if later else {}
    if not (shift := old.start_frame + later - clock.start_frame):
        return {}
    if first.at_seconds is None:
        return {"at_timecode": clock.label(shift)}
    return {"at_seconds": float(exact(first.at_seconds) + round(shift / clock.fps, 9))}


def _reported(cue_id: str, cue: Cue, frame: int, move: _Move, clock: Clock, later: int) -> ConformedCue:
    landing, removed = move.landing, move.landing.verdict == "removed"
    stays = landing.frame == frame and "enabled" not in move.keys
    return ConformedCue(
        id=cue_id,
        name=cue.name or cue.direction or cue.style or "",
        status=landing.verdict if landing.verdict != "sure" else "unchanged" if stays else "moved",
        old_timecode=_label(clock, frame),
        new_timecode=None if removed else _label(clock, landing.frame),
        shift_frames=None if removed else landing.frame - frame - later,
        reason=landing.reason,
        alternatives=[_label(clock, other) for other in landing.alternatives[:5]] if landing.verdict != "sure" else [],
    )


def _summary(cut: Cut, clock: Clock) -> CutSummary:
    start, end = _label(clock, cut.start), _label(clock, cut.stop)
    return CutSummary(name=cut.name, start_timecode=start, end_timecode=end, shots=len(cut.shots))


def _label(clock: Clock, frame: int) -> str:
    return clock.label(frame - clock.start_frame) or ""
