"""Where a cue's start or end goes, taken by itself. Frames count from midnight."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ...schema.cue_sheet import Cue, EdgeWas
from ...schema.edge import Edge
from ...timeline.clock import to_samples
from ...timeline.conform.landing import END, Landing
from .doubts import Doubt
from .moves import EdgeMove, Move, Mover
from .timed import TimedSheet


class EdgeMover:
    def __init__(self, timed: TimedSheet, mover: Mover, moves: Sequence[Move], doubts: Sequence[Doubt]) -> None:
        """`moves` are those of the cues themselves."""
        self._timed = timed
        self._mover = mover
        self._moves = moves
        self._doubts = doubts

    def move(self, index: int, key: str, time: Fraction) -> EdgeMove:
        """Its `was` is what it needs to find its way back, if anything."""
        timed = self._timed
        cue = timed.sheet.cues[index]
        edge: Edge = getattr(cue, key)
        frame = timed.edge_frame(time)
        was: EdgeWas | None = getattr(cue.was, key, None)
        was = was if was and was.left_at == frame else None
        place = self._mover.way_back(was)
        if edge.cue:
            followed = replace(self._with_cue(timed.indexes[edge.cue], frame), cue=edge.cue)
            if place is not None:
                return replace(followed, is_back=place == followed.landing.frame)
        elif self._is_on_cue(index, time) and not (edge.at_bar and not cue.at_bar):
            followed = self.at_old_distance(index, key, time)
        elif _is_held(timed, cue, edge):
            followed = EdgeMove(frame, self._fixed(key, time, "stays with the music" if edge.at_bar else "is fixed"))
        else:
            followed = self._with_picture(index, key, time, was)
        if was and place is not None:
            return self._back(followed, was, place)
        if was and not followed.was:
            return replace(followed, was=was.model_dump(exclude_defaults=True, exclude={"action"}))
        return followed

    def at_old_distance(self, index: int, key: str, time: Fraction) -> EdgeMove:
        """From its cue, as far as the cue's picture goes."""
        frame = self._timed.edge_frame(time)
        at = self._moves[index].landing.frame
        distance = frame - self._timed.frames[index]
        if self._is_on_cue(index, time):
            return EdgeMove(frame, Landing("sure", at + distance, ""), is_on_cue=True)
        picture = self._mover.comparison.picture_around(at)
        place = min(max(at + distance, min(picture.start, at)), max(picture.stop, at + 1))
        return EdgeMove(frame, Landing("sure", place, ""), is_on_cue=place == at and distance < 0)

    def _is_on_cue(self, index: int, time: Fraction) -> bool:
        rate = self._timed.clock.sample_rate
        return to_samples(time, rate) == to_samples(self._timed.spans[index].at or Fraction(0), rate)

    def _with_cue(self, other: int, frame: int) -> EdgeMove:
        move = self._moves[other]
        name = self._timed.sourced[other].id
        place = frame + move.landing.frame - self._timed.frames[other]
        if move.is_off:
            return EdgeMove(frame, Landing("review", place, f"It is at cue {name}, whose picture was cut."))
        return EdgeMove(frame, Landing(move.landing.verdict, place, f"It is at cue {name}, which is to be reviewed."))

    def _fixed(self, key: str, time: Fraction, held: str) -> Landing:
        later = self._mover.hours_later
        place = self._timed.edge_frame(time) + later
        outer = self._timed.outer_frame(key, time)
        old, new = self._mover.comparison.old.top, self._mover.comparison.new.top
        if outer < old.stop and outer + later >= new.stop:
            return Landing("review", place, f"It {held}, and now lies after the end of the picture.")
        return Landing("sure", place, "")

    def _with_picture(self, index: int, key: str, time: Fraction, was: EdgeWas | None) -> EdgeMove:
        comparison = self._mover.comparison
        frame = self._timed.edge_frame(time)
        outer = self._timed.outer_frame(key, time)
        usual = None if key == "starts" else END if outer < frame else "action"
        anchor = "action" if was and was.action else usual
        landing = comparison.follow(outer, anchor)
        memory = self._mover.memory_of(frame)
        if landing.verdict == "sure" and usual != "action" and not comparison.is_on_cut(outer, anchor):
            memory |= {"action": True} if comparison.back.is_on_cut(landing.frame, usual) else {}
        returned = comparison.back.follow(landing.frame, "action" if "action" in memory else usual)
        comes_back = landing.verdict == returned.verdict == "sure" and returned.frame == outer
        landing = self._doubted(index, key, time, landing)
        edge: Edge = getattr(self._timed.sheet.cues[index], key)
        rate = self._timed.clock.sample_rate
        late = to_samples(landing.late_s, rate) if holds_part_of_a_frame(edge) else 0
        landing = replace(landing, frame=landing.frame + frame - outer, late_s=Fraction(late, rate))
        return EdgeMove(frame, landing, was=memory if "action" in memory or not comes_back else None)

    def _doubted(self, index: int, key: str, time: Fraction, landing: Landing) -> Landing:
        """`landing` is that of the sound's outermost frame."""
        comparison = self._mover.comparison
        frame = self._timed.edge_frame(time)
        outer = self._timed.outer_frame(key, time)
        doubt = next((doubt for doubt in self._doubts if doubt.shakes(outer, landing)), None)
        if doubt and landing.verdict == "removed" and not doubt.losses_are_likely:
            held = self.at_old_distance(index, key, time).landing.frame
            return Landing("review", held + outer - frame, doubt.reason)
        if landing.verdict != "sure":
            return landing
        more = comparison.picture_around(landing.frame).stop - 1 - landing.frame
        if outer < frame == comparison.old.top.stop and more > 0:
            reason = f"It was the end of the picture, which now goes on for {frames_said(more)} after that shot."
            return replace(landing, verdict="review", reason=reason)
        return replace(landing, verdict="review", reason=doubt.reason) if doubt else landing

    def _back(self, followed: EdgeMove, was: EdgeWas, place: int) -> EdgeMove:
        """Only the guide knows what part of a frame it has to go back by."""
        landing = followed.landing
        if not (landing.late_s and abs(landing.frame - place) <= 1):
            landing = Landing("sure", place, "")
        other = self._timed.indexes.get(was.cue)
        names_it_again = other is not None and self._moves[other].landing.frame == place
        is_on_cue = followed.is_on_cue and place == followed.landing.frame
        cue = was.cue if names_it_again else None
        return EdgeMove(followed.frame, replace(landing, verdict="sure"), cue, is_on_cue=is_on_cue, is_back=True)


def edges_followed(timed: TimedSheet, mover: Mover) -> list[tuple[int, Landing]]:
    """What the two cuts alone say of the outermost frame at each edge that follows the picture."""
    frames = [
        (timed.outer_frame(key, time), END if key == "ends" else None)
        for index, cue in enumerate(timed.sheet.cues)
        for key, time in timed.edges(index).items()
        if not (getattr(cue, key).cue or _is_held(timed, cue, getattr(cue, key)))
    ]
    return [(frame, mover.comparison.follow(frame, anchor)) for frame, anchor in frames]


def _is_held(timed: TimedSheet, cue: Cue, edge: Edge) -> bool:
    return bool(edge.at_bar) or (cue.anchor or timed.sheet.defaults.anchor) == "fixed"


def holds_part_of_a_frame(place: Edge | Cue) -> bool:
    return place.at_seconds is not None or place.at_samples is not None


def frames_said(count: int) -> str:
    return f"{count} frame{'s' * (count != 1)}"
