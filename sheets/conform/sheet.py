"""Moves a sheet's cues to a new cut. Frames here count from midnight."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import get_args

from ...schema.base import Json
from ...schema.conform import ConformedCue, ConformPlan, CueStatus, CutSummary, NewShot
from ...schema.cue_sheet import LENGTHS, POSITIONS, Cue
from ...schema.delivery import Notice
from ...schema.errors import Faults
from ...schema.tempo import as_table
from ...store.progress import stop_if_asked
from ...timeline.clock import Clock, exact
from ...timeline.conform.comparison import Comparison
from ...timeline.conform.follow import Follower
from ...timeline.conform.overlays import see_through
from ...timeline.conform.tracks import Tracks, ignoring, passed_over
from ...timeline.cut import Cut
from ...timeline.positions import moved_position, written_seconds
from ..cue_sounds import cue_ids
from .cut_fit import Fit, fit_cuts
from .doubts import Doubt, find_doubts
from .edge_keys import frames_to_hold, with_edges
from .edges import edges_followed
from .moves import Move, Mover, anchor_of, cues_followed
from .movie_notices import changed_shots, movie_notices
from .spans import with_spans
from .sub_frame import later_by, to_the_sample
from .timed import TimedSheet


@dataclass(frozen=True)
class Conformed:
    plan: ConformPlan
    comparison: Comparison

    @property
    def follower(self) -> Follower:
        return self.comparison.top


def conform(timed: TimedSheet, old: Cut, new: Cut, ignore_tracks: Sequence[str] = ()) -> Conformed:
    """By two lists."""
    fit = fitted(timed, old, new)
    return conform_by(timed, Comparison(*tracks_of(fit, ignore_tracks)), fit)


def tracks_of(fit: Fit, ignore_tracks: Sequence[str]) -> list[Tracks]:
    return see_through(*ignoring({"old": fit.old, "new": fit.new}, ignore_tracks))


def fitted(timed: TimedSheet, old: Cut, new: Cut) -> Fit:
    spots = zip(timed.sheet.cues, timed.frames, strict=True)
    following = [frame for cue, frame in spots if anchor_of(cue, timed.sheet.defaults) != "fixed"]
    return fit_cuts(timed.clock, _stop(timed, old), following, old, new)


def _stop(timed: TimedSheet, old: Cut) -> int:
    start = timed.clock.start_frame
    stop = start + timed.clock.frames_in(timed.length)
    ends = [edge.left_at for cue in timed.sheet.cues if cue.was and (edge := cue.was.ends)]
    last = max(timed.frames, default=start) + 1
    was_stretched = stop in (last, *ends) and stop > old.stop > start  # By an earlier conform, to hold that cue.
    return old.stop if was_stretched else stop


def conform_by(timed: TimedSheet, comparison: Comparison, fit: Fit, *, is_cutdown: bool = False) -> Conformed:
    """`comparison` is of the two cuts of `fit`. In a cutdown of known footage, most cues may well be removed."""
    stop_if_asked()
    spots = list(zip(timed.sheet.cues, timed.frames, strict=True))
    old = comparison.old.top
    new = comparison.new.top
    follower = comparison.top
    mover = Mover(comparison, timed.sheet.defaults)
    followed = cues_followed(timed, mover)
    found = find_doubts(follower, followed, edges_followed(timed, mover), fit)
    doubts = [doubt for doubt in found if not (is_cutdown and doubt.losses_are_likely)]
    moves = [mover.move(cue, frame, doubts, timed.bed(index)) for index, (cue, frame) in enumerate(spots)]
    moves = [to_the_sample(cue, frame, move, timed.clock) for (cue, frame), move in zip(spots, moves, strict=True)]
    stop_if_asked()
    moves = with_spans(timed, mover, moves, doubts)
    placed = [frame for index, move in enumerate(moves) for frame in frames_to_hold(timed, index, move)]
    clock, frames = new_track(timed, fit.old, new, placed)
    moved = [moved_cue(timed, index, move, clock, mover.hours_later) for index, move in enumerate(moves)]
    ids = cue_ids(timed.sheet.cues, Faults())
    rows = zip(ids, timed.sheet.cues, timed.frames, moves, strict=True)
    cues = [reported(*row, clock, mover.hours_later) for row in rows]
    shaken = (doubt.notice.text for doubt in doubts if any(doubt.shakes(*cue) for cue in followed))
    cued = [move.landing.frame for move in moves if not move.is_off]
    plan = ConformPlan(
        doubt=next(shaken, None),
        sheet=with_moved_timeline(timed, clock, frames, mover.hours_later) | {"cues": moved},
        cues=cues,
        counts=counted(cues),
        old_cut=summary(old, clock),
        new_cut=summary(new, clock),
        new_shots=new_shots(comparison, cued, clock, range(new.start + new.leader, new.stop)),
        changed_shots=changed_shots(comparison, clock),
        warnings=_warnings(follower, doubts, fit) + movie_notices(comparison, clock) + since_notice(timed),
    )
    return Conformed(plan, comparison)


def new_track(timed: TimedSheet, old: Cut, new: Cut, placed: list[int]) -> tuple[Clock, int]:
    """Its clock and its frames. Room that the sheet left around the old cut stays, and every cue must be inside."""
    first = min([new.start + new.leader - max(0, old.start + old.leader - timed.clock.start_frame), *placed])
    last = max([new.stop + max(0, _stop(timed, old) - old.stop), *(frame + 1 for frame in placed)])
    return replace(timed.clock, start_frame=first), last - first


def counted(cues: Sequence[ConformedCue]) -> dict[CueStatus, int]:
    counts = Counter(cue.status for cue in cues)
    return {status: counts[status] for status in get_args(CueStatus)}


def new_shots(comparison: Comparison, cued_frames: list[int], clock: Clock, programme: range) -> list[NewShot]:
    follower = comparison.top
    cued = set(map(follower.new.at, cued_frames))
    shots = []
    for index, piece in enumerate(follower.new.pieces):
        if not piece.footage or index in cued or piece.shot.stop - 1 not in programme:
            continue
        is_repeat = comparison.is_repeat(index)
        if is_repeat or not follower.pairing.in_old[index]:
            name = f"{piece.label} (used again)" if is_repeat else piece.label
            shots.append(NewShot(name=name, timecode=_label(clock, piece.shot.start), frames=piece.length))
    return shots


def _warnings(follower: Follower, doubts: list[Doubt], fit: Fit) -> list[Notice]:
    warnings = [doubt.notice for doubt in doubts]
    warnings += [notice for notice in fit.warnings if notice not in warnings]
    if not any(follower.pairing.in_old):
        warnings.append(Notice(code="nothing_shared", text="The two cuts have no footage in common."))
    return warnings + passed_over_notice("old", follower.old.cut) + passed_over_notice("new", follower.new.cut)


def since_notice(timed: TimedSheet) -> list[Notice]:
    text = "The new sheet has no `since`, which would go out of date. `changes: true` follows the last delivery."
    return [Notice(code="since_dropped", text=text)] if timed.sheet.since else []


def passed_over_notice(which: str, cut: Cut) -> list[Notice]:
    tracks = passed_over(cut)
    text = f"Passed over in the {which} cut, as no part of the edit: {'; '.join(tracks)}."
    return [Notice(code="tracks_passed_over", text=text)] if tracks else []


def with_moved_timeline(timed: TimedSheet, clock: Clock, frames: int, later: int) -> Json:
    """The sheet for a track of so many `frames` on this clock. Its cues are still to be replaced."""
    data: Json = deepcopy(timed.data | {"cues": []})
    old_clock = timed.clock
    data.pop("idempotency_key", None)
    data.pop("since", None)
    timeline = data["timeline"]
    if clock.start_frame != old_clock.start_frame:
        timeline["start_timecode"] = clock.label(0)
    was = old_clock.frames_in(timed.length)
    if (clock.start_frame, frames) != (old_clock.start_frame, was):
        timeline |= moved_position(timed.sheet.timeline, LENGTHS, clock, was, frames)
    if timed.sheet.timeline.tempo and (place := _bar_one(timed, clock, later)):
        tempo = timeline["tempo"]
        first, *rest = tempo if isinstance(tempo, list) else [as_table(tempo)]
        timeline["tempo"] = [first | place, *rest] if isinstance(tempo, list) else first | place
    return data


def moved_cue(timed: TimedSheet, index: int, move: Move, clock: Clock, later: int | None) -> Json:
    """On the new clock. The music is so many frames `later`, or None if the cue has left its reel's music."""
    raw = deepcopy(timed.data["cues"][index])
    frame = timed.frames[index]
    before, after = frame - timed.clock.start_frame, move.landing.frame - clock.start_frame
    if index in timed.bars:
        if later is None or move.landing.frame != frame + later:
            del raw["at_bar"]
            raw["at_seconds"] = max(0.0, written_seconds(timed.bars[index] + (after - before) / clock.fps))
    elif (before, frame) != (after, move.landing.frame):
        raw |= moved_position(timed.sheet.cues[index], POSITIONS, clock, before, after)
    if move.landing.late_s:
        raw |= later_by(raw, move.landing.late_s, timed.sheet.defaults, clock)
    for key, value in move.keys.items():
        raw.update({key: value}) if value is not None else raw.pop(key, None)
    return with_edges(raw, timed, index, move, clock, later)


def _bar_one(timed: TimedSheet, clock: Clock, later: int) -> Json:
    """What keeps the music at its timecode when the track's start moves, or takes it along to another hour."""
    first = (timed.sheet.timeline.tempo or [])[0]
    old = timed.clock
    if first.at_timecode is not None and old.rate:
        return {"at_timecode": _label(clock, old.rate.frame(first.at_timecode) + later)} if later else {}
    shift = old.start_frame + later - clock.start_frame
    if (bar_one_s := timed.positions.smpte_offset_s) is not None:
        return {"at_seconds": written_seconds(bar_one_s + shift / clock.fps)} if later else {}
    if not shift:
        return {}
    if first.at_seconds is None:
        return {"at_timecode": clock.label(shift)}
    return {"at_seconds": float(exact(first.at_seconds) + round(shift / clock.fps, 9))}


def reported(cue_id: str, cue: Cue, frame: int, move: Move, clock: Clock, later: int) -> ConformedCue:
    landing = move.landing
    removed = move.landing.verdict == "removed"
    places = [(frame, landing), *((edge.frame, edge.landing) for edge in move.edges.values())]
    stays = all(new.frame == old and not new.late_s for old, new in places) and "enabled" not in move.keys
    edges: Json = {f"old_{key}": _label(clock, edge.frame) for key, edge in move.edges.items()}
    edges |= {f"new_{key}": _label(clock, edge.landing.frame) for key, edge in move.edges.items() if not removed}
    return ConformedCue(
        id=cue_id,
        name=cue.name or cue.direction or cue.style or "",
        status=landing.verdict if landing.verdict != "sure" else "unchanged" if stays else "moved",
        old_timecode=_label(clock, frame),
        new_timecode=None if removed else _label(clock, landing.frame),
        shift_frames=None if removed else landing.frame - frame - later,
        reason=landing.reason,
        alternatives=[_label(clock, other) for other in landing.alternatives[:5]] if landing.verdict != "sure" else [],
        **edges,
    )


def summary(cut: Cut, clock: Clock) -> CutSummary:
    start, end = _label(clock, cut.start), _label(clock, cut.stop)
    tracks = passed_over(cut)
    return CutSummary(name=cut.name, start_timecode=start, end_timecode=end, shots=len(cut.shots), passed_over=tracks)


def _label(clock: Clock, frame: int) -> str:
    return clock.label(frame - clock.start_frame) or ""
