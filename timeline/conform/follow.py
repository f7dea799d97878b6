"""Where a record frame of the old cut is in the new one, and why."""

from dataclasses import replace
from math import floor

from ..cut import Cut
from .black import end_of_black, over_black
from .footage import Catalogue, Kinship
from .landing import BLACK_IS_GONE, END, Landing
from .pairing import Choice, Pairing, continues
from .strip import Piece, Strip


class Follower:
    def __init__(self, old: Strip, new: Strip) -> None:
        self.old = old
        self.new = new
        self.pairing = Pairing(old, new)

    @classmethod
    def between(cls, old: Cut, new: Cut) -> "Follower":
        catalogue = Catalogue(old.shots, new.shots)
        return cls(Strip(old, catalogue), Strip(new, catalogue))

    def follow(self, frame: int, anchor: str | None) -> Landing:
        """On a cut, the frame keeps its distance from its shot's start. Otherwise it goes with its picture."""
        if (i := self.shot_under(frame)) is None:
            return self._outside(frame)
        if anchor == END:
            return self._before_an_end(i, frame)
        if not self.old.pieces[i].footage:
            return over_black(self.pairing, i, frame) or self._lost_black(i, frame)
        return self._with_cut(i, frame) if self.is_on_cut(frame, anchor) else self._with_action(i, frame)

    def is_on_cut(self, frame: int, anchor: str | None) -> bool:
        """With no anchor, a shot's first frame is. With `END`, its last frame is."""
        if anchor not in (None, END) or (index := self.old.at(frame)) is None:
            return anchor == "cut"
        piece = self.old.pieces[index]
        if anchor == END:
            return piece.shot.stop == frame + 1
        return bool(piece.footage) and piece.shot.start == frame == self.old.cut_to(index)

    def shot_under(self, frame: int) -> int | None:
        """A fade to black still shows the shot that is going out."""
        i = self.old.at(frame)
        if i and not self.old.pieces[i].footage:
            before = self.old.pieces[i - 1].shot
            return i - 1 if before.stop < frame < before.stop + before.tail else i
        return i

    def _with_action(self, i: int, frame: int) -> Landing:
        piece = self.old.pieces[i]
        position = piece.shot.source_at(frame)
        choice = self.pairing.choose(i, floor(position))
        if choice.piece is None:
            return self._lost(i, frame, choice)
        target = self.new.pieces[choice.piece]
        doubt = choice.doubt

        def record(j: int) -> int:
            other = self.new.pieces[j]
            if not piece.shot.speed and not other.shot.speed:
                return other.shot.start + min(frame - piece.shot.start, other.length - 1)
            return other.record_of(position)

        if not (piece.shot.exact and target.shot.exact) and not continues(piece, target):
            doubt = doubt or "The shot has a speed ramp, so its frames are placed by its average speed."
        if not piece.shot.speed and frame > piece.shot.start and target.length != piece.length:
            doubt = doubt or "It is over a held frame whose length has changed."
        reason = doubt or f"It is on the same frame of {piece.label}{self._what_changed(i, choice.piece)}."
        return Landing("review" if doubt else "sure", record(choice.piece), reason, [*map(record, choice.others)])

    def _with_cut(self, i: int, frame: int) -> Landing:
        start = self.old.cut_to(i)
        offset = frame - start
        i = self._first_part(i, start)
        piece = self.old.pieces[i]
        choice = self.pairing.edge(i, -1)
        j = choice.piece
        if j is None:
            if (j := self.pairing.in_place_of(i)) is None or not self._is_slipped(i, j):
                return self._lost(i, frame, replace(self.pairing.choose(i, floor(piece.shot.source_in)), piece=None))
            reason = f"It stays on the cut to {piece.label}, which now shows other frames."
        elif self._joins_other_part(i, j, -1):
            landing = self._with_action(i, frame)
            note = f"The cut to {piece.label} is gone, so it follows its frame."
            return replace(landing, reason=note) if landing.verdict == "sure" else landing
        else:
            reason = f"It follows the cut to {piece.label}{self._what_changed(i, j)}."
        target = self.new.pieces[j]
        place = self.new.cut_to(j) + offset
        doubt = choice.doubt
        others = [self.new.cut_to(other) + offset for other in choice.others]
        under = self.new.at(place)
        if under is None or self.new.pieces[under].footage != target.footage:
            doubt = (
                "Its cut is now hidden under another track."
                if place < target.shot.start
                else "Its shot now ends before it."
            )
        elif self.old.dissolve_into(i) != self.new.dissolve_into(j):
            doubt = f"The transition into {piece.label} has changed."
            same_frame = target.record_of(piece.shot.source_at(frame))
            if place < same_frame <= target.shot.start + self.new.dissolve_into(j):
                place, others = same_frame, [place, *others]
        return Landing("review" if doubt else "sure", place, doubt or reason, others)

    def _before_an_end(self, i: int, frame: int) -> Landing:
        piece = self.old.pieces[i]
        if piece.shot.stop != frame + 1:
            landing = self.follow(frame, "action")
        elif piece.footage:
            landing = self._with_closing_cut(i, frame)
        else:
            landing = end_of_black(self.pairing, i) or self._lost_black(i, frame)
        j = self.new.at(landing.frame)
        is_lost = landing.verdict == "removed" or landing.reason == BLACK_IS_GONE
        opens_a_shot = j and self.new.pieces[j].shot.start == landing.frame
        return replace(landing, frame=landing.frame - 1) if is_lost and opens_a_shot else landing

    def _with_closing_cut(self, i: int, frame: int) -> Landing:
        piece = self.old.pieces[i]
        source = floor(piece.shot.source_at(frame))
        choice = self.pairing.edge(i, 1)
        if (j := choice.piece) is None:
            if (j := self.pairing.in_place_of(i)) is None or not self._is_slipped(i, j):
                return self._lost(i, frame, replace(self.pairing.choose(i, source), piece=None))
        elif self._joins_other_part(i, j, 1) or (not self.new.pieces[j].shows(source) and self._covered(piece, source)):
            return self._with_action(i, frame)
        target = self.new.pieces[j]
        doubt = choice.doubt
        if target.shot.tail != piece.shot.tail:
            doubt = f"The transition out of {piece.label} has changed."
        others = [self.new.pieces[other].shot.stop - 1 for other in choice.others]
        reason = doubt or f"It follows the cut that ends {piece.label}."
        return Landing("review" if doubt else "sure", target.shot.stop - 1, reason, others)

    def _lost_black(self, i: int, frame: int) -> Landing:
        return Landing("review", self._closed_at(i, frame), BLACK_IS_GONE)

    def _first_part(self, i: int, start: int) -> int:
        """Of a clip that another track interrupts."""
        first = self.old.at(start)
        return first if first is not None and self.old.pieces[first].footage is self.old.pieces[i].footage else i

    def _lost(self, i: int, frame: int, choice: Choice) -> Landing:
        """No shot has the frame. It may be under a transition or another track, or its shot may have a stand-in."""
        piece = self.old.pieces[i]
        new = self.new.pieces
        position = piece.shot.source_at(frame)
        for j in self.pairing.in_new[i]:
            shot = new[j].shot
            record = new[j].record_of(position)
            if record >= shot.stop and floor(shot.source_at(record)) == floor(position):
                return Landing("sure", record, f"It is on the same frame of {piece.label}, under a transition.")
        if not choice.others and (hidden := self._covered(piece, floor(position))):
            record = hidden.record_of(position)
            over = new[self.new.at(record) or 0].label
            return Landing("review", record, f"Its frame of {piece.label} is now hidden under {over}.")
        if (
            frame < piece.shot.start + self.old.dissolve_into(i)
            and (j := self.pairing.edge(i - 1, 1).piece) is not None
        ):
            going = self.old.pieces[i - 1]
            if new[j].shows(floor(outgoing := going.shot.source_at(frame))):
                reason = f"It was inside a transition that has changed, and follows the frame of {going.label}."
                return Landing("review", new[j].record_of(outgoing), reason)
        stand_in = None if self.pairing.in_new[i] else self.pairing.in_place_of(i)
        if stand_in is not None and self._stands_in(i, stand_in):
            other = new[stand_in]
            record = other.shot.start + min(frame - piece.shot.start, other.length - 1)
            return Landing("review", record, f"{other.subject} has taken the place of {piece.label}.")
        if choice.others or any(new[j].shows(floor(position)) for j in self.pairing.in_new[i]):
            reason = f"This use of {piece.label} was cut. The same frame still plays elsewhere."
        elif self.pairing.in_new[i] or (stand_in is not None and self._is_slipped(i, stand_in)):
            reason = f"Its frame was trimmed or slipped out of {piece.label}."
        else:
            reason = f"{piece.subject} was cut."
        return Landing(
            "removed", self._closed_at(i, frame), reason, [new[j].record_of(position) for j in choice.others]
        )

    def _outside(self, frame: int) -> Landing:
        old, new = self.old.cut, self.new.cut
        if frame < old.start:
            return Landing("sure", new.start - (old.start - frame), "It keeps its distance before the first frame.")
        same_ending = not self.old.pieces or self.pairing.anchored_on(len(self.old.pieces), len(self.new.pieces), -1)
        reason = "It keeps its distance after the last frame" + (
            "." if same_ending else ", but the ending has changed."
        )
        return Landing("sure" if same_ending else "review", new.stop + frame - old.stop, reason)

    def _closed_at(self, i: int, frame: int) -> int:
        piece = self.old.pieces[i]
        last = self.new.cut.stop - 1
        if (j := self.pairing.edge(i, -1).piece) is not None:
            return min(self.new.pieces[j].record_of(piece.shot.source_at(frame)), last)
        for earlier in range(i - 1, max(i - 50, -1), -1):
            if (j := self.pairing.edge(earlier, 1).piece) is not None:
                return min(self.new.pieces[j].shot.stop, last)
        return self.new.cut.start

    def _covered(self, piece: Piece, frame: int) -> Piece | None:
        for shot in self.new.cut.covered:
            if abs(shot.source_in - frame) <= (shot.stop - shot.start) * abs(shot.speed):
                other = Piece.of(shot, self.new.catalogue)
                if other.shows(frame) and piece.footage and other.footage and piece.footage.kinship(other.footage):
                    return other
        return None

    def _joins_other_part(self, i: int, j: int, side: int) -> bool:
        """The new piece starts (side -1) or ends with frames of another old one: two parts of a take are one shot."""
        piece = self.old.pieces[i]
        old = self.old.pieces
        lower = (self.new.pieces[j].shot.speed >= 0) == (side < 0)
        parts = (k for k in self.pairing.in_old[j] if (old[k].high < piece.low if lower else old[k].low > piece.high))
        return any(self.pairing.edge(k, -side).piece == j for k in parts)

    def _is_slipped(self, i: int, j: int) -> bool:
        one, two = self.old.pieces[i], self.new.pieces[j]
        alike = one.footage and two.footage and one.footage.kinship(two.footage) is Kinship.SAME
        return bool(alike) and one.length == two.length

    def _stands_in(self, i: int, j: int) -> bool:
        """A new version with other timecodes, or any other shot of just the same length, as an effects shot is."""
        one, two = self.old.pieces[i], self.new.pieces[j]
        kinship = one.footage and two.footage and one.footage.kinship(two.footage)
        return kinship is Kinship.VERSION or (kinship is not Kinship.SAME and one.length == two.length)

    def _what_changed(self, i: int, j: int) -> str:
        was, now = self.old.pieces[i], self.new.pieces[j]
        changes = (
            [f"is now {now.label}"] if self.pairing.in_new[i][j] is not Kinship.SAME and now.label != was.label else []
        )
        head, tail = now.low - was.low, now.high - was.high
        if was.shot.speed != now.shot.speed:
            changes.append(f"now plays at {float(now.shot.speed):.0%}" if now.shot.speed else "is now frozen")
        elif sum(not other.overlaps(now) for other in (self.new.pieces[k] for k in self.pairing.in_new[i])):
            changes.append("was split")
        elif head == tail != 0:
            changes.append(f"was slipped by {_frames(head)}")
        elif head:
            changes.append(f"{'lost' if head > 0 else 'gained'} {_frames(head)} at its head")
        if not self.pairing.anchored(i, j):
            changes.append("has new neighbours")
        return f", which {' and '.join(changes)}" if changes else ""


def _frames(count: int) -> str:
    return f"{abs(count)} frame{'s' * (abs(count) != 1)}"
