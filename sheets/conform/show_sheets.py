"""Makes the new sheet and the report of each reel of a show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ...picture.comparing import Reel
from ...schema.base import Json
from ...schema.delivery import Notice
from ...schema.errors import Faults, inside
from ...schema.rebalance import ReelPlan, ShowCue
from ...store.progress import stop_if_asked
from ...timeline.clock import Clock, to_samples
from ...timeline.conform.across_reels import Transfer
from ...timeline.conform.changes import stretches
from ...timeline.conform.cross_check import movies_of
from ...timeline.cut import Cut
from ..cue_sounds import cue_ids
from ..groups import gains_by_key
from .carrying import OldSheet, gather
from .comparing import noting_unchecked
from .edge_keys import frames_to_hold, without_beats
from .movie_notices import changed_notice, changed_shots, match_notices
from .rebalance import Journey, Rebalance
from .sheet import (
    conform_by,
    counted,
    moved_cue,
    new_shots,
    new_track,
    passed_over_notice,
    reported,
    since_notice,
    summary,
    with_moved_timeline,
)
from .show_comparing import ReelCuts, compare_show
from .timed import TimedSheet


@dataclass(frozen=True)
class ConformedReel:
    plan: ReelPlan
    cuts: dict[str, Cut]
    """The old and the new, if it has them."""
    movies: dict[str, Cut]
    """Likewise on their own clocks, if they were compared."""
    transfers: list[Transfer]
    """Where its new picture came from."""
    origin: int
    """The reel whose settings it has."""
    show_warnings: list[Notice] = field(default_factory=list)


def conform_alone(number: int, reel: ReelCuts, *, is_cutdown: bool = False) -> ConformedReel:
    assert reel.timed and reel.old and reel.new
    stop_if_asked()
    with inside(f"/reels/{number}"):
        conformed = conform_by(reel.timed, *reel.compared, is_cutdown=is_cutdown)
    conformed = noting_unchecked(conformed, reel.old, reel.new)
    cues = [ShowCue(**dict(cue)) for cue in conformed.plan.cues]
    follower = conformed.follower
    seen = movies_of(conformed.comparison)
    return ConformedReel(
        ReelPlan.model_validate(dict(conformed.plan) | {"name": reel.name, "cues": cues}),
        {"old": follower.old.cut, "new": follower.new.cut},
        {"old": seen.old.top, "new": seen.new.top} if seen else {},
        [Transfer(number, number, stretch) for stretch in stretches(follower)],
        number,
    )


def conform_together(reels: Mapping[int, ReelCuts]) -> dict[int, ConformedReel]:
    """`reels` are by their places in the request."""
    if len(reels) == 1:
        return {number: conform_alone(number, reel) for number, reel in reels.items()}
    show = _Show(reels)
    alone = {number for number in reels if show.rebalance.stands_alone(number)}
    together = show.conformed([number for number in reels if number not in alone])
    return {number: together.get(number) or conform_alone(number, reel) for number, reel in reels.items()}


class _Show:
    def __init__(self, reels: Mapping[int, ReelCuts]) -> None:
        self._reels = reels
        self._compared = compare_show(reels)
        self._show = show = self._compared.show
        self._origins = {n: n if reel.timed else show.origin_of(n) for n, reel in reels.items()}
        self._sheets = {n: timed for n, origin in self._origins.items() if (timed := reels[origin].timed)}
        self.rebalance = Rebalance(self._compared, {n: self._sheets[n] for n in show.old})
        self._ending_in: dict[int, list[Journey]] = {n: [] for n in reels}
        for trip in sorted(self.rebalance.journeys, key=lambda trip: trip.source != trip.reel):
            self._ending_in[trip.reel].append(trip)
        self._tracks = {n: self._track(n) for n in reels}

    def conformed(self, numbers: list[int]) -> dict[int, ConformedReel]:
        old_sheets = {n: self._old_sheet(n) for n in numbers if n in self._show.old}
        made = {n: self._new_sheet(n, old_sheets) for n in numbers}
        rows = [
            (trip, self._row(trip, cue_id))
            for n in numbers
            for trip, cue_id in zip(self._ending_in[n], made[n][1], strict=True)
        ]
        return {n: self._reel(n, made[n][0], made[n][2], rows) for n in numbers}

    def _track(self, number: int) -> tuple[Clock, int]:
        timed = self._sheets[number]
        if number not in self._show.new:
            return timed.clock, timed.clock.frames_in(timed.length)
        new = self._show.new[number].top
        trips = self._ending_in[number]
        placed = [frame for trip in trips for frame in frames_to_hold(self._sheets[trip.source], trip.index, trip.move)]
        if (origin := self._origins[number]) in self._show.old:
            return new_track(timed, self._compared.fits[origin].old, new, placed)
        start = timed.clock.start_frame
        return new_track(
            timed, replace(new, start=start, stop=start + timed.clock.frames_in(timed.length), leader=0), new, placed
        )

    def _hours_later(self, number: int) -> int:
        if number in self._show.old:
            return self.rebalance.movers[number].hours_later if number in self._show.new else 0
        return self._tracks[number][0].start_frame - self._sheets[number].clock.start_frame

    def _old_sheet(self, number: int) -> OldSheet:
        timed = self._sheets[number]
        cues = [self._moved(timed, trip) for trip in self.rebalance.journeys if trip.source == number]
        return OldSheet(cues, timed.sheet.defaults)

    def _moved(self, timed: TimedSheet, trip: Journey) -> Json:
        clock = self._tracks[trip.reel][0]
        later = self._hours_later(trip.reel) if trip.reel == trip.source else None
        cue = moved_cue(timed, trip.index, trip.move, replace(clock, sample_rate=timed.clock.sample_rate), later)
        for place in (cue, *(cue[key] for key in trip.move.edges)):
            if place.get("at_samples") is not None and clock.sample_rate != timed.clock.sample_rate:
                seconds = Fraction(int(place["at_samples"]), timed.clock.sample_rate)
                place["at_samples"] = to_samples(seconds, clock.sample_rate)
        if trip.reel != trip.source and not self._sheets[trip.reel].sheet.timeline.tempo:
            return without_beats(cue, timed, trip.index)
        return cue

    def _new_sheet(self, number: int, old_sheets: dict[int, OldSheet]) -> tuple[Json, list[str], list[Notice]]:
        """With its cues' ids, and what there is to say of it."""
        timed = self._sheets[number]
        sheet = with_moved_timeline(timed, *self._tracks[number], self._hours_later(number))
        sheet |= {} if self._reels[number].timed else {"name": self._reels[number].name}
        own = old_sheets.get(number)
        trips = self._ending_in[number]
        if own and [(trip.source, trip.index) for trip in trips] == [(number, n) for n in range(len(own.cues))]:
            return sheet | {"cues": own.cues}, cue_ids(timed.sheet.cues, Faults()), []
        for source in {trip.source for trip in trips}:
            with inside(f"/reels/{source}/sheet"):
                _ = old_sheets[source].sourced
        gathered = gather([(old_sheets[trip.source], trip.index) for trip in trips], own, timed.sheet.defaults)
        notices = []
        if gathered.defaults is not None:
            sheet["defaults"] = gathered.defaults
            text = (
                f"Taken out of `defaults`, and written on the cues that had them: {', '.join(gathered.dropped)}. "
                "They would have changed a cue that came from another reel."
            )
            notices.append(Notice(code="defaults_written_out", text=text))
        sources = sorted({trip.source for trip in trips})
        if others := [n for n in sources if gains_by_key(self._sheets[n].sheet) != gains_by_key(timed.sheet)]:
            names = ", ".join(self._show.names[other] for other in others)
            text = f"Cues came from {names}, where `groups` has other gains. They now take this reel's."
            notices.append(Notice(code="group_gains_differ", text=text))
        if not trips and number in self._show.new:
            notices.append(Notice(code="no_cue_left", text="The reel has no cue, so there is nothing to render."))
        return sheet | {"cues": gathered.cues}, gathered.ids, notices

    def _row(self, trip: Journey, cue_id: str) -> ShowCue:
        timed = self._sheets[trip.source]
        names = self._show.names
        later = self._hours_later(trip.reel)
        cue = timed.sheet.cues[trip.index]
        row = ShowCue(**dict(reported(cue_id, cue, timed.frames[trip.index], trip.move, timed.clock, later)))
        others = trip.alternative_reels[: len(row.alternatives)]
        if any(other != trip.reel for other in others):
            row = row.model_copy(update={"alternative_reels": [names[other] for other in others]})
        if trip.reel == trip.source:
            return row
        old_id = cue_ids(timed.sheet.cues, Faults())[trip.index]
        renamed = f", where {old_id} is now {cue_id}" if old_id != cue_id else ""
        changes = {
            "status": "moved" if row.status == "unchanged" else row.status,
            "shift_frames": None,
            "reason": f"It went from {names[trip.source]} to {names[trip.reel]}{renamed}. {row.reason}",
            "from_reel": names[trip.source],
            "to_reel": names[trip.reel],
            "old_id": old_id,
            "old_index": trip.index,
        }
        return row.model_copy(update=changes)

    def _reel(
        self, number: int, sheet: Json, notices: list[Notice], rows: list[tuple[Journey, ShowCue]]
    ) -> ConformedReel:
        show = self._show
        clock = self._tracks[number][0]
        origin = self._origins[number]
        cuts = {which: side[number].top for which, side in (("old", show.old), ("new", show.new)) if number in side}
        midnight = show.clock.midnight(number)
        new = cuts.get("new")
        programme = range(midnight + new.start + new.leader, midnight + new.stop) if new else range(0)
        cued = [midnight + trip.move.landing.frame for trip in self._ending_in[number] if not trip.move.is_off]
        cued += (midnight + frame for own in show.held.get(number, ()) for frame in range(own.start, own.stop))
        changed = changed_shots(show.whole, clock, programme)
        cues = [row for trip, row in rows if trip.reel == number]
        warnings = [doubt.notice for doubt in self.rebalance.doubts.get(number, [])]
        warnings += [notice for notice in self._compared.fits[number].warnings if notice not in warnings]
        warnings += [notice for which, cut in cuts.items() for notice in passed_over_notice(which, cut)]
        plan = ReelPlan(
            name=show.names[number],
            doubt=self.rebalance.doubt_of(number),
            sheet=sheet,
            cues=cues,
            left=[row for trip, row in rows if trip.source == number != trip.reel],
            counts=counted(cues),
            old_cut=summary(cuts["old"], clock) if "old" in cuts else None,
            new_cut=new and summary(new, clock),
            new_shots=new_shots(show.whole, cued, clock, programme),
            changed_shots=changed,
            warnings=warnings + changed_notice(changed) + notices + since_notice(self._sheets[number]),
            settings_from=show.names[origin] if origin != number else None,
        )
        seen: dict[str, dict[int, Reel]] = self._compared.movies
        movies = {which: side[number].cut for which, side in seen.items() if number in side}
        transfers = [transfer for transfer in show.transfers if transfer.reel == number]
        return ConformedReel(plan, cuts, movies, transfers, origin, self._show_warnings())

    def _show_warnings(self) -> list[Notice]:
        notices = [
            Notice(code=notice.code, text=f"With the new reels end to end: {notice.text}")
            for notice in match_notices(self._show.whole)
        ]
        has_movies = any(side.movie for reel in self._reels.values() for side in reel.sides.values())
        if has_movies and not movies_of(self._show.whole):
            text = "The lists of reels that trade scenes were not checked, because not every cut has a movie."
            notices.append(Notice(code="lists_not_checked", text=text))
        return notices
