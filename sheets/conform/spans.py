"""Takes the cues that have a length through a conform: it weighs their edges together, and keeps them playable."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from ...schema.base import Json
from ...schema.cue_sheet import REASON_LENGTH
from ...timeline.clock import to_samples
from ...timeline.conform.landing import Landing
from ...timeline.spans import Span
from .doubts import Doubt
from .edges import EdgeMover, frames_said, holds_part_of_a_frame
from .moves import EdgeMove, Move, Mover
from .overhang import pattern_doubt, tail_doubt
from .span_limits import past_its_limit
from .timed import TimedSheet

_NAMES = {"starts": "start", "ends": "end"}
_BACK_ON = "Its start and end were guessed while its picture was out of the cut."


def with_spans(timed: TimedSheet, mover: Mover, moves: Sequence[Move], doubts: Sequence[Doubt]) -> list[Move]:
    """The cues' own `moves`, with their edges, and with every doubt about what lies between those."""
    tails = (fields.finish.max_tail_s for fields in (timed.sheet.defaults, *timed.sheet.cues))
    if not any(tails) and not any(
        cue.starts or cue.ends or cue.repeat or (cue.same_as and cue.kind) for cue in timed.sheet.cues
    ):
        return list(moves)
    edge_mover = EdgeMover(timed, mover, moves, doubts)
    return [_Spanned(timed, mover, edge_mover, moves, index).move() for index in range(len(moves))]


class _Spanned:
    """One cue. Its new times are on the old track's clock, so that the music is where it was."""

    def __init__(
        self, timed: TimedSheet, mover: Mover, edge_mover: EdgeMover, moves: Sequence[Move], index: int
    ) -> None:
        self._timed = timed
        self._mover = mover
        self._edge_mover = edge_mover
        self._index = index
        self._moves = moves
        self._move = moves[index]
        self._times = timed.edges(index)
        self._edges = {key: edge_mover.move(index, key, time) for key, time in self._times.items()}
        self._old = Span(timed.spans[index].at, self._times.get("starts"), self._times.get("ends"))

    def move(self) -> Move:
        doubts = [
            f"Its {_NAMES[key]} {'has lost its frame' if edge.landing.verdict == 'removed' else 'is in doubt'}. "
            + edge.landing.reason
            for key, edge in self._edges.items()
            if edge.landing.verdict != "sure"
        ]
        doubts += self._mend() + self._left_behind()
        is_back = all(edge.is_back for edge in self._edges.values()) if self._edges else self._move.is_back
        old, new = _length(self._old), _length(self._new())
        longer = round((new - old) * self._timed.clock.fps)
        if longer and not is_back and 2 * abs(new - old) > old:
            doubts.append(f"Its length has changed by over a half, from {float(old):.4g} s to {float(new):.4g} s.")
        if not is_back and self._edges and self._move.keys.get("enabled", False) is not False:
            doubts.append(_BACK_ON)
        move = replace(self._move, edges=self._edges)
        if not (move.is_back or move.is_off):
            checks = (tail_doubt, pattern_doubt)
            doubts += filter(None, (check(self._timed, self._mover, self._index, move) for check in checks))
        needs_memory = doubts or move.is_off or (longer and not is_back and 2 * abs(new - old) > new)
        move = self._remembering(move) if needs_memory and self._edges else move
        if doubts and not move.is_off:
            return self._doubted(move, " ".join(doubts))
        return self._explained(move, longer)

    def _mend(self) -> list[str]:
        """An edge that the cue cannot play with goes to its old distance from the cue."""
        said = []
        around = self._mover.comparison.picture_around
        for key, edge in self._edges.items():
            outer = edge.landing.frame - edge.frame + self._timed.outer_frame(key, self._times[key])
            if around(outer) != around(self._move.landing.frame) and not edge.is_on_cue:
                said.append(f"Its {_NAMES[key]} went to another reel, so it keeps its distance from the cue.")
            elif self._is_across(key):
                side = "after" if key == "starts" else "before"
                said.append(f"Its {_NAMES[key]} would now come at or {side} the cue, so it keeps its distance from it.")
            else:
                continue
            self._hold(key)
        return said + self._within_limit() + self._given_a_frame()

    def _given_a_frame(self) -> list[str]:
        """A sound that stops on its cue has no room if that is now the first frame of the picture."""
        new = self._new()
        if new.stop is None or new.start != new.stop or not _length(self._old):
            return []
        self._edges["ends"] = EdgeMove(self._edges["ends"].frame, Landing("sure", self._move.landing.frame + 1, ""))
        return ["No picture is left before the cue, so it ends a frame after it."]

    def _within_limit(self) -> list[str]:
        new = self._new()
        limit = _length(new) != _length(self._old) and past_its_limit(self._timed, self._index, new)
        old = limit and past_its_limit(self._timed, self._index, self._old)
        if not limit or (old and old.is_refused >= limit.is_refused):
            return []
        for key in self._edges if limit.is_refused else ():
            self._hold(key)
        return [limit.reason + " It keeps its old length." * limit.is_refused]

    def _left_behind(self) -> list[str]:
        """What shaped a cue, and stays in the reel that it leaves."""
        comparison = self._mover.comparison
        cues = self._timed.sheet.cues
        picture = comparison.picture_around(self._move.landing.frame)
        item = self._timed.sourced[self._index]
        turns_a_take = bool(item.variations and cues[self._index].kind == "reverse")
        said = [
            f"It shared the sound of cue {self._timed.sourced[link].id}, now in another reel, and may sound different."
            for link in item.chain[1:]
            if (cues[link].starts or cues[link].ends or turns_a_take)
            and comparison.picture_around(self._moves[link].landing.frame) != picture
        ]
        repeat = cues[self._index].repeat
        if repeat and repeat.every_beats and picture != range(comparison.new.top.start, comparison.new.top.stop):
            said.append("Its pattern counts beats, and it has left its reel's music.")
        return said

    def _hold(self, key: str) -> None:
        self._edges[key] = self._edge_mover.at_old_distance(self._index, key, self._times[key])

    def _is_across(self, key: str) -> bool:
        """An edge that was on its cue may stay there, or go back there. Rounding moves a time by up to a sample."""
        rate = self._timed.clock.sample_rate
        old, new = (to_samples(_reach(span, key), rate) for span in (self._old, self._new()))
        is_back = self._move.is_back and self._edges[key].is_back
        return old >= 0 and (new < 0 or (new <= 1 < old and not is_back))

    def _new(self) -> Span:
        landing = self._move.landing
        late_s = landing.late_s if holds_part_of_a_frame(self._timed.sheet.cues[self._index]) else 0
        at = self._later(self._old.at or Fraction(0), landing.frame - self._timed.frames[self._index]) + late_s
        times = {
            key: self._later(self._times[key], edge.landing.frame - edge.frame) + edge.landing.late_s
            for key, edge in self._edges.items()
        }
        times |= {key: at for key, edge in self._edges.items() if edge.is_on_cue}
        return Span(at, times.get("starts"), times.get("ends"))

    def _later(self, time: Fraction, frames: int) -> Fraction:
        return time + (frames - self._mover.hours_later) / self._timed.clock.fps

    def _remembering(self, move: Move) -> Move:
        """While a cue is off or in doubt, its edges go on remembering the cut in which they were last right."""
        cue = self._timed.sheet.cues[self._index]
        is_unsettled = cue.was and (cue.was.review or cue.was.disabled)
        edges: dict[str, EdgeMove] = {}
        for key, edge in move.edges.items():
            named = getattr(cue, key).cue
            memory = self._mover.memory_of(edge.frame) | ({"cue": named} if named and not edge.cue else {})
            was = getattr(cue.was, key, None)
            if is_unsettled and was and was.left_at == edge.frame and not edge.is_back:
                memory = was.model_dump(exclude_defaults=True, exclude={"action"})
            edges[key] = replace(edge, was=memory | ({"action": True} if "action" in (edge.was or {}) else {}))
        return replace(move, edges=edges)

    def _doubted(self, move: Move, doubt: str) -> Move:
        landing = move.landing
        was: Json = move.keys["was"] or {}
        if landing.verdict == "sure":
            tail_s = self._timed.sheet.cues[self._index].finish.max_tail_s
            was = was | self._mover.memory_of(self._timed.frames[self._index])
            was |= {"only_length": True} | ({"max_tail_s": tail_s} if tail_s else {})
            landing = replace(landing, verdict="review", reason=doubt, alternatives=[])
            noted = doubt
        elif doubt not in landing.reason:
            landing = replace(landing, reason=f"{landing.reason} {doubt}")
            noted = f"{was['reason']} {doubt}"
        else:
            noted = was["reason"]
        was = was | {"review": True, "reason": noted[:REASON_LENGTH], "left_at": landing.frame}
        return replace(move, landing=landing, keys=move.keys | {"was": was})

    def _explained(self, move: Move, longer: int) -> Move:
        was = move.keys["was"]
        if not was and any(edge.was for edge in move.edges.values()):
            was = self._mover.memory_of(self._timed.frames[self._index]) | {"left_at": move.landing.frame}
        reason = move.landing.reason
        if longer and not move.is_off:
            reason += f" It is now {frames_said(abs(longer))} {'longer' if longer > 0 else 'shorter'}."
        return replace(move, landing=replace(move.landing, reason=reason), keys=move.keys | {"was": was})


def _reach(span: Span, key: str) -> Fraction:
    """From the cue outwards to an edge that it has."""
    at, start, stop = (time or Fraction(0) for time in span)
    return at - start if key == "starts" else stop - at


def _length(span: Span) -> Fraction:
    times = [time for time in span if time is not None]
    return max(times) - min(times)
