"""What a conform does with one cue: where it goes, and what it must remember. Frames count from midnight."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from ...schema.base import Json
from ...schema.cue_sheet import EDGES, REASON_LENGTH, Cue, CueDefaults, EdgeWas, Was
from ...timeline.conform.comparison import Comparison
from ...timeline.conform.landing import BLACK_IS_GONE, Landing
from ...timeline.conform.memory import edit_digest, picture_at, shows
from ...timeline.conform.strip import Strip
from ..reviews import open_review
from .doubts import Doubt
from .timed import TimedSheet

_STILL_OPEN = "Not settled since an earlier conform: "
_LEFT_OUT = "It was left out, and its picture is still out of the cut."
_MAY_BE_BACK = "Its picture was cut, and may be back: these files cannot be compared with that cut. It is switched off."


@dataclass(frozen=True)
class EdgeMove:
    """Of a start or an end. The frame of an end is the first that is silent."""

    frame: int
    landing: Landing
    cue: str | None = None
    """The cue that it names from now on."""
    was: Json | None = None
    """Its `EdgeWas`, but for `left_at`."""
    is_on_cue: bool = False
    is_back: bool = False
    """It is where it was when this cut was here before."""


@dataclass(frozen=True)
class Move:
    landing: Landing
    keys: Json
    """The cue's keys to set; None removes one."""
    is_off: bool = False
    """Its picture is out of the cut, surely or not."""
    edges: dict[str, EdgeMove] = field(default_factory=dict)
    is_back: bool = False


class NewCut(NamedTuple):
    later: int
    """The frames that a comparison adds to this cut's own."""
    strip: Strip
    digest: str


def anchor_of(cue: Cue, defaults: CueDefaults) -> str | None:
    """A cut says nothing of where the music went, so the music keeps its timecode."""
    return cue.anchor or defaults.anchor or ("fixed" if cue.at_bar else None)


class Mover:
    def __init__(self, comparison: Comparison, defaults: CueDefaults, others: Sequence[NewCut] = ()) -> None:
        """`others` are the new cuts of a show's other reels."""
        self.comparison = comparison
        self._defaults = defaults
        self._old, self._new = comparison.old.top, comparison.new.top
        self._old_digest = edit_digest(comparison.top.old)
        self._new_cuts = [NewCut(0, comparison.top.new, edit_digest(comparison.top.new)), *others]
        self._follow = cache(comparison.follow)
        hour = self._old.rate.frames_per_day // 24
        self.hours_later = round(Fraction(self._new.start - self._old.start, hour)) * hour
        """In frames, the whole hours by which the new cut starts after the old."""

    def followed(self, cue: Cue, frame: int, bed: range = range(0)) -> Landing | None:
        """What the two cuts alone say of a cue. None if it is fixed, or its picture was gone already."""
        was = self._memory(cue, frame)
        anchor = self._anchor(cue, was)
        is_gone = was and was.source_frame is not None and not self._is_on(cue)
        if anchor == "fixed" or is_gone or self.way_back(was) is not None:
            return None
        return self._landing(frame, anchor, bed)

    def move(self, cue: Cue, frame: int, doubts: list[Doubt], bed: range = range(0)) -> Move:
        """`bed` has the frames that it plays under, if it belongs to all of them and not just to its own."""
        was = self._memory(cue, frame)
        back_on = {"enabled": None if self._defaults.enabled else True} if was and was.disabled else {}
        if (place := self.way_back(was)) is not None:
            landing = Landing("sure", place, "It is back where it was in this cut.")
            return Move(landing, back_on | {"was": None}, is_back=True)
        memory = self.memory_of(frame)
        if was and was.source_frame is not None and (was.review or not self._is_on(cue)):
            if landing := self.comparison.restored(was):
                return self._noted(Move(landing, back_on | {"was": None}), memory, was)
            if not self._is_on(cue):
                place = self._follow(frame, "action").frame
                landing = Landing(
                    "removed", place, _LEFT_OUT if was.left_out else "Its picture is still out of the cut."
                )
                if not self.comparison.can_look_for(was):
                    landing = Landing("review", place, _MAY_BE_BACK)
                    was = was.model_copy(update={"left_out": False, "review": was.review and not was.left_out})
                return self._noted(Move(landing, {"was": _kept(was)}, is_off=True), memory, was)
        move = self._moved(cue, frame, was, memory, bed)
        if doubt := next((doubt for doubt in doubts if doubt.shakes(frame, move.landing)), None):
            is_fixed = self._anchor(cue, was) == "fixed"
            move = move if is_fixed and not doubt.holds_for_fixed else self._doubted(move, frame, doubt)
        return self._noted(move, memory, was)

    def _landing(self, frame: int, anchor: str | None, bed: range) -> Landing:
        """A bed that loses its first frame starts where the cut closed, unless that is away from what it has left."""
        landing = self._follow(frame, anchor)
        if landing.verdict != "removed":
            return landing
        others = (self._follow(other, "action") for other in bed if frame < other < self._old.stop)
        left = (other.frame for other in others if other.verdict != "removed" and other.reason != BLACK_IS_GONE)
        if (first := next(left, None)) is None:
            return landing
        is_ahead = landing.frame + 1 < first and landing.frame in self.comparison.picture_around(first)
        reason = f"{landing.reason} Some of the picture up to its end is left, so it starts where the cut closed."
        return Landing("review", landing.frame if is_ahead else first, reason, landing.alternatives)

    def _moved(self, cue: Cue, frame: int, was: Was | None, memory: Json, bed: range) -> Move:
        own_anchor = anchor_of(cue, self._defaults)
        anchor = self._anchor(cue, was)
        if anchor == "fixed":
            return Move(self._fixed(cue, frame), {"was": was and _kept(was)})
        landing = self._landing(frame, anchor, bed)
        on_cut = self.comparison.is_on_cut(frame, anchor)
        if landing.verdict == "removed":
            lost = self.comparison.lost(frame, on_cut=on_cut)
            lost |= {"disabled": True} if self._is_on(cue) else {}
            return Move(landing, {"enabled": False, "was": memory | lost}, is_off=True)
        back = self.comparison.back
        if own_anchor is None and not on_cut and back.is_on_cut(landing.frame, None):
            return Move(landing, {"was": memory | {"action": True}})
        if landing.verdict == "sure":
            returned = back.follow(landing.frame, own_anchor)
            if (returned.verdict, returned.frame) == ("sure", frame):
                return Move(landing, {"was": was and _kept(was)})
        return Move(landing, {"was": memory})

    def _doubted(self, move: Move, frame: int, doubt: Doubt) -> Move:
        if move.landing.verdict == "review":
            return move
        if move.is_off and not doubt.losses_are_likely:
            was = {key: value for key, value in move.keys["was"].items() if key != "disabled"}
            place = frame - self._old.start + self._new.start
            return Move(Landing("review", place, f"{doubt.reason} It keeps its time."), {"was": was})
        reason = f"{doubt.reason} {move.landing.reason} It is switched off." if move.is_off else doubt.reason
        return replace(move, landing=replace(move.landing, verdict="review", reason=reason))

    def _noted(self, move: Move, memory: Json, was: Was | None) -> Move:
        """With its place, and any doubt of it, in its `was`. Only a person settles a doubt of an earlier conform."""
        landing = move.landing
        note = move.keys["was"]
        if was and (reason := open_review(was, was.left_at)):
            also = f" Now: {landing.reason}" if landing.verdict != "sure" and landing.reason not in reason else ""
            landing = replace(landing, verdict="review", reason=f"{_STILL_OPEN}{reason}{also}")
            note = (note or {}) | {
                "cut": was.cut,
                "frame": was.frame,
                "over": was.over,
                "review": True,
                "reason": reason,
            }
        elif landing.verdict == "review":
            note = (note or {}) | memory | {"review": True, "reason": landing.reason[:REASON_LENGTH]}
        return replace(move, landing=landing, keys=move.keys | {"was": note and note | {"left_at": landing.frame}})

    def _memory(self, cue: Cue, frame: int) -> Was | None:
        """What a cue remembers is void once somebody has moved it or switched it on."""
        was = cue.was
        return was if was and was.left_at == frame and not (was.disabled and self._is_on(cue)) else None

    def memory_of(self, frame: int) -> Json:
        """What leads back to this frame of the old cut."""
        return {"cut": self._old_digest, "frame": frame} | picture_at(self.comparison.top.old, frame)

    def way_back(self, was: Was | EdgeWas | None) -> int | None:
        """An earlier place, if the cut that it remembers is here again."""
        if was is None:
            return None
        label = was.over or ((was.clip or was.file or was.reel) if isinstance(was, Was) else "")
        for later, strip, digest in self._new_cuts:
            by_name = label and strip.cut.is_list
            if was.cut == digest and (shows(strip, was.frame, label) if by_name else was.cut != self._old_digest):
                return was.frame + later
        return None

    def _is_on(self, cue: Cue) -> bool:
        return (cue if "enabled" in cue.model_fields_set else self._defaults).enabled

    def _anchor(self, cue: Cue, was: Was | None) -> str | None:
        return anchor_of(cue, self._defaults) or ("action" if was and was.action else None)

    def _fixed(self, cue: Cue, frame: int) -> Landing:
        """A reel that starts on another hour takes its fixed cues along."""
        old, new = self._old, self._new
        frame += self.hours_later
        held = "It stays with the music" if cue.at_bar else "It is fixed"
        if frame >= new.stop and old.stop - old.start > new.stop - new.start:
            return Landing("review", frame, f"{held}, and now lies after the end of the picture.")
        return Landing("sure", frame, f"{held}." if cue.at_bar else f"{held} to its timecode.")


def cues_followed(timed: TimedSheet, mover: Mover) -> list[tuple[int, Landing]]:
    """The old frame and the landing of each cue that follows the picture."""
    spots = enumerate(zip(timed.sheet.cues, timed.frames, strict=True))
    return [(frame, landing) for n, (cue, frame) in spots if (landing := mover.followed(cue, frame, timed.bed(n)))]


def _kept(was: Was) -> Json:
    """A reason goes once its doubt is settled."""
    return was.model_dump(exclude_defaults=True, exclude={"action", "reason", "only_length", "max_tail_s", *EDGES})
