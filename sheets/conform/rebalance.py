"""Moves the cues of all the reels of a show, each into the reel that now has its picture."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...schema.cue_sheet import Cue
from ...schema.delivery import Notice
from ...timeline.conform.across_reels import ReelView, ShowComparison
from ...timeline.conform.footage import Catalogue
from ...timeline.conform.memory import edit_digest
from ...timeline.conform.strip import Strip
from .doubts import Doubt, misfit, mostly_removed
from .moves import Move, Mover, NewCut, anchor_of, cues_followed
from .show_comparing import ComparedShow
from .spans import with_spans
from .sub_frame import to_the_sample
from .timed import TimedSheet

_REEL_IS_GONE = "It was held to its place in a reel that is gone, and now follows the picture."


@dataclass(frozen=True)
class Journey:
    """Of the cue at `index` in the sheet of `source`. The move is on the clock of the `reel` that it ends in."""

    source: int
    index: int
    reel: int
    move: Move
    alternative_reels: list[int]

    @property
    def looks_abroad(self) -> bool:
        others = self.alternative_reels if self.move.landing.verdict != "sure" else []
        return any(reel != self.source for reel in (self.reel, *others))


class Rebalance:
    def __init__(self, compared: ComparedShow, sheets: Mapping[int, TimedSheet]) -> None:
        """`sheets` has that of each reel with an old cut."""
        self.show = show = compared.show
        self._sheets = sheets
        self._views = {reel: ReelView(show, reel) for reel in sheets}
        strips = {reel: Strip(tracks.top, Catalogue([], tracks.top.shots)) for reel, tracks in show.new.items()}
        digests = {reel: edit_digest(strip) for reel, strip in strips.items()}
        self.movers = {}
        for reel, view in self._views.items():
            others = [NewCut(view.midnight_of(n), strips[n], digests[n]) for n in strips if n != view.home]
            self.movers[reel] = Mover(view, sheets[reel].sheet.defaults, others)
        self._followed = {reel: cues_followed(sheets[reel], self.movers[reel]) for reel in sheets}
        everywhere = [
            (frame + show.clock.midnight(reel), landing)
            for reel, followed in self._followed.items()
            for frame, landing in followed
        ]
        of_the_show = mostly_removed(show.whole.top, everywhere, "show")
        self.doubts = {
            reel: [*misfit(compared.fits[reel]), *filter(None, [of_the_show or self._unknown_picture(reel)])]
            for reel in sheets
        }
        self.journeys = [
            self._journey(reel, index, move) for reel in sheets for index, move in enumerate(self._moves(reel))
        ]

    def stands_alone(self, reel: int) -> bool:
        """Whether the other reels have no bearing on this one."""
        if reel not in self.show.old or reel not in self.show.new:
            return False
        if any(trip.looks_abroad and reel in (trip.source, trip.reel) for trip in self.journeys):
            return False
        return self._views[reel].is_unchanged or not self.show.trades_picture(reel)

    def doubt_of(self, reel: int) -> str | None:
        followed = self._followed.get(reel, [])
        shaken = (doubt for doubt in self.doubts.get(reel, []) if any(doubt.shakes(*cue) for cue in followed))
        return next((doubt.notice.text for doubt in shaken), None)

    def _unknown_picture(self, reel: int) -> Doubt | None:
        """One reel's wrong or flattened file costs too few of a show's cues to be noticed among them."""
        if reel not in self.show.new:
            return None
        view = self._views[reel]
        stayed = [landing for _, landing in self._followed[reel] if view.place_of(landing.frame)[0] == reel]
        removed = sum(landing.verdict == "removed" for landing in stayed)
        if 2 * removed <= len(stayed) or 2 * _known_share(self.show, reel) > 1:
            return None
        text = (
            f"{removed} of the {len(stayed)} cues that stay in this reel would be removed, and most of its new picture "
            "is in no old reel. Check that the new cut is of this reel, and that it holds its picture tracks."
        )
        notice = Notice(code="most_cues_removed", text=text)
        return Doubt(notice, "Most cues have lost their picture.", lambda frame, landing: landing.verdict == "removed")

    def _moves(self, reel: int) -> list[Move]:
        moves = [self._move(reel, index) for index in range(len(self._sheets[reel].frames))]
        return with_spans(self._sheets[reel], self.movers[reel], moves, self.doubts[reel])

    def _move(self, reel: int, index: int) -> Move:
        timed = self._sheets[reel]
        view = self._views[reel]
        cue: Cue = timed.sheet.cues[index]
        frame = timed.frames[index]
        doubts = self.doubts[reel]
        if view.home != reel and anchor_of(cue, timed.sheet.defaults) == "fixed":
            cue = cue.model_copy(update={"anchor": "action"})
            doubts = [Doubt(Notice(code="reel_gone", text=_REEL_IS_GONE), _REEL_IS_GONE, losses_are_likely=True)]
        return to_the_sample(cue, frame, self.movers[reel].move(cue, frame, doubts, timed.bed(index)), timed.clock)

    def _journey(self, reel: int, index: int, move: Move) -> Journey:
        view = self._views[reel]
        to, place = view.place_of(move.landing.frame)
        others = [view.place_of(other) for other in move.landing.alternatives]
        landing = replace(move.landing, frame=place, alternatives=[local for _, local in others])
        keys = move.keys | {"was": move.keys["was"] and move.keys["was"] | {"left_at": place}}
        edges = {
            key: replace(edge, landing=replace(edge.landing, frame=edge.landing.frame + place - move.landing.frame))
            for key, edge in move.edges.items()
        }
        move = replace(move, landing=landing, keys=keys, edges=edges)
        return Journey(reel, index, to, move, [other for other, _ in others])


def _known_share(show: ShowComparison, reel: int) -> float:
    """Of a new reel's picture."""
    top = show.whole.top
    pieces = zip(top.new.pieces, top.pairing.in_old, strict=True)
    shots = [
        (piece.length, uses) for piece, uses in pieces if piece.footage and show.clock.reel_at(piece.shot.start) == reel
    ]
    return sum(length for length, uses in shots if uses) / sum(length for length, _ in shots)
