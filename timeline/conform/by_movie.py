"""Follows a frame through two cuts that were matched by their movies, with all that the match was unsure of."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from ...schema.base import Json
from ...schema.cue_sheet import Was
from ..cut import Cut, Unsure
from .comparison import Comparison
from .landing import END, Landing
from .tracks import Tracks

LOOKS_DIFFERENT = "Its shot looks different. It may be a new effects version or another shot, so check the action."
_NEAR_AN_EDIT_S = 5
_CONTEXT = 12
"""A use must have this many more of the old frames around it than another, to count as the main one."""
_BACK = "Its picture is back in the cut, and so is this cue."


@dataclass(frozen=True)
class Findings:
    """What two cuts cannot hold of a match. Frames are record frames, and spans are in order and half-open."""

    movies: list[tuple[int, str]]
    """The first frame and the digest of each movie of the old cut."""
    unsure: list[Unsure]
    changed: list[tuple[int, int]] = field(default_factory=list)
    """Shots of the new cut that look different."""
    late: list[tuple[int, int, Fraction]] = field(default_factory=list)
    """Spans of the new cut whose sound comes so many seconds later than its frames say."""
    by_sound: bool = False
    notices: list[tuple[str, str]] = field(default_factory=list)
    """A code and a text for each."""


class MovieComparison(Comparison):
    def __init__(
        self, old: Cut, new: Cut, findings: Findings, earlier: Callable[[str], "MovieComparison | None"]
    ) -> None:
        """`earlier` compares the movie with some digest to the new cut, if its fingerprint is at hand."""
        super().__init__(Tracks(old, []), Tracks(new, []))
        self.findings = findings
        self.earlier = earlier

    def follow(self, frame: int, anchor: str | None) -> Landing:
        landing = self.as_matched(frame, anchor)
        landing = replace(landing, reason=landing.reason[0].upper() + landing.reason[1:])
        if unsure := self.doubt_at(frame, anchor):
            return self._guess(frame, landing, unsure)
        if self.findings.by_sound:
            return self._by_sound(frame, anchor, landing)
        if landing.verdict == "sure" and self.looks_different(landing.frame):
            return replace(landing, verdict="review", reason=LOOKS_DIFFERENT)
        return landing

    def as_matched(self, frame: int, anchor: str | None) -> Landing:
        if self.is_on_cut(frame, anchor):
            return self.top.follow(frame, END if anchor == END else "cut")
        landing = self.top.follow(frame, END if anchor == END and not self.findings.by_sound else "action")
        if landing.verdict != "review" or (i := self.top.old.at(frame)) is None:
            return landing
        piece = self.top.old.pieces[i]
        source = piece.shot.source_at(frame)
        uses = [j for j in self.top.pairing.in_new[i] if self.top.new.pieces[j].shows(int(source))]
        if (j := self._main_use(i, uses)) is None:
            return landing
        return Landing("sure", self.top.new.pieces[j].record_of(source), f"It is on the same frame of {piece.label}.")

    def _main_use(self, i: int, uses: list[int]) -> int | None:
        """The only one, whatever became of the rest of its shot; or the one that the others are excerpts of."""
        if len(uses) < 2:
            return uses[0] if uses else None
        main, *others = sorted(uses, key=lambda j: -len(self._passage(j)))
        whole = self._passage(main)
        for j in others:
            part = self._passage(j)
            is_excerpt = whole.start <= part.start and part.stop <= whole.stop and len(part) + _CONTEXT <= len(whole)
            if not is_excerpt or self.top.pairing.anchored(i, j):
                return None
        return main

    def _passage(self, j: int) -> range:
        """The old frames that play with no edit in a new piece and around it."""
        pieces = self.top.new.pieces
        in_old = self.top.pairing.in_old
        first = last = j
        while first and in_old[first - 1] and pieces[first - 1].high + 1 == pieces[first].low:
            first -= 1
        while last + 1 < len(pieces) and in_old[last + 1] and pieces[last].high + 1 == pieces[last + 1].low:
            last += 1
        return range(pieces[first].low, pieces[last].high + 1)

    def is_on_cut(self, frame: int, anchor: str | None) -> bool:
        """Sound does not tell where the picture cuts."""
        return not self.findings.by_sound and self.top.is_on_cut(frame, anchor)

    def doubt_at(self, frame: int, anchor: str | None) -> Unsure | None:
        """A cue that follows its cut needs only to know its shot."""
        spans = self.findings.unsure
        index = bisect_right(spans, frame, key=lambda span: span.start) - 1
        if index < 0 or frame >= spans[index].stop or (spans[index].timing_only and self.is_on_cut(frame, anchor)):
            return None
        return spans[index]

    def looks_different(self, new_frame: int) -> bool:
        return any(start <= new_frame < stop for start, stop in self.findings.changed)

    def lost(self, frame: int, *, on_cut: bool) -> Json:
        first, digest = self.findings.movies[bisect_right(self.findings.movies, frame, key=lambda row: row[0]) - 1]
        after_cut = frame - self.top.old.pieces[self.top.old.at(frame) or 0].shot.start
        return {"movie": digest, "source_frame": frame - first} | ({"after_cut": after_cut} if on_cut else {})

    def restored(self, was: Was) -> Landing | None:
        if was.source_frame is None or not self.has_new_footage or not (earlier := self.earlier(was.movie)):
            return None
        landing = earlier.follow(earlier.old.top.start + was.source_frame, "action" if was.after_cut is None else "cut")
        if landing.verdict == "removed" or not self._is_new(landing.frame):
            return None
        return replace(landing, reason=_BACK) if landing.verdict == "sure" else landing

    def can_look_for(self, was: Was) -> bool:
        return not self.has_new_footage or self.earlier(was.movie) is not None

    def _is_new(self, frame: int) -> bool:
        """Whether the old cut lacks this frame of the new one."""
        if (j := self.top.new.at(frame)) is None:
            return False
        source = int(self.top.new.pieces[j].shot.source_at(frame))
        return not any(self.top.old.pieces[i].shows(source) for i in self.top.pairing.in_old[j])

    @cached_property
    def has_new_footage(self) -> bool:
        """The head or the tail of a shot counts too."""
        return any(self._is_new(frame) for shot in self.new.top.shots for frame in (shot.start, shot.stop - 1))

    def _guess(self, frame: int, landing: Landing, unsure: Unsure) -> Landing:
        new = self.new.top
        found = [] if landing.verdict == "removed" else [landing.frame]
        others = [frame + shift for shift in unsure.shifts if new.start <= frame + shift < new.stop]
        best, *rest = dict.fromkeys([*found, *others, *landing.alternatives]) or [landing.frame]
        return Landing("review", best, LOOKS_DIFFERENT if found and self.looks_different(best) else unsure.reason, rest)

    def _by_sound(self, frame: int, anchor: str | None, landing: Landing) -> Landing:
        old = self.old.top
        if not old.start <= frame < old.stop:
            return landing
        if landing.verdict == "removed":
            verdict = "review" if anchor == "cut" else "removed"
            return replace(landing, verdict=verdict, reason="Its sound was cut from the guide.")
        landing = replace(landing, late_s=_late_at(self.findings.late, landing.frame))
        if landing.verdict == "review":
            return replace(landing, reason="The guide has changed around it, and its sound does not settle its place.")
        edit = self.top.new.pieces[self.top.new.at(landing.frame) or 0].shot.start
        if anchor == "cut" and edit > self.new.top.start and landing.frame - edit < _NEAR_AN_EDIT_S * old.rate.base:
            reason = "It should follow a cut, which sound cannot show, and the guide was edited just before it."
            return replace(landing, verdict="review", reason=reason)
        return replace(landing, reason="It is on the same sound of the guide.")


def _late_at(spans: Sequence[tuple[int, int, Fraction]], frame: int) -> Fraction:
    return next((late_s for start, stop, late_s in spans if start <= frame < stop), Fraction(0))
