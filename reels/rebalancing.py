"""Carries the reels of a show over to their new cuts together."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from ..schema.base import Json
from ..schema.conform import CueStatus
from ..schema.delivery import Notice
from ..schema.errors import HitpointError, inside
from ..schema.rebalance import ConformShow, ConformShowPlan, ReelPlan
from ..schema.settings import Settings
from ..schema.text import quoted
from ..sheets.conform.show_comparing import ReelCuts
from ..sheets.conform.show_sheets import ConformedReel, conform_alone, conform_together
from ..sheets.conform.turnovers import keep_cuts, read_turnover
from ..store.progress import report
from ..timeline.conform.tracks import ignoring
from .conform_pictures import old_turnover, with_new_picture
from .deliveries import note_conform
from .rebalance_request import ReelChange, ShowChange, check_show_change
from .rebalance_steps import NewState, store_together


@dataclass(frozen=True)
class FollowedShow:
    reels: list[ReelCuts]
    conformed: list[ConformedReel]


def precheck(arguments: Json, out: Path | None, settings: Settings) -> ConformShowPlan | None:
    """Before the job is queued. A dry run that has movies to read is a job, which can be watched and stopped."""
    change = check_show_change(arguments, out, settings)
    return record_show(change, follow_show(change)) if change.request.dry_run and not change.movies else None


def plan_conform_show(request: ConformShow | Json, settings: Settings | None = None) -> ConformShowPlan:
    """`conform_show` with no files and no flow run: each reel's new sheet and its cues' fates. Raises as it does.

    Stored reels are changed unless the request has `dry_run`.
    """
    change = check_show_change(request, None, settings)
    return record_show(change, follow_show(change))


def follow_show(change: ShowChange) -> FollowedShow:
    reels = _with_common_tracks(_read(change), change.request.ignore_tracks)
    together = {n: reel for n, reel in enumerate(reels) if not change.reels[n].is_alone}
    found = conform_together(together) if together else {}
    conformed = []
    for number, (reel, asked) in enumerate(zip(reels, change.reels, strict=True)):
        one = found.get(number) or conform_alone(number, reel, is_cutdown=asked.entry.cutdown)
        plan = one.plan if asked.stays else with_new_picture(one.plan, asked.new, reel.new)
        is_renamed = asked.is_copy if asked.reel else asked.entry.name
        if is_renamed:
            plan = plan.model_copy(update={"sheet": plan.sheet | {"name": asked.name}})
        if not reel.new:
            notice = Notice(code="reel_gone", text="It has no new cut, so it is gone. Its cues are in other reels.")
            plan = plan.model_copy(update={"warnings": [notice, *one.plan.warnings]})
        conformed.append(replace(one, plan=plan))
    _refuse_trade_with_a_plain_sheet(change, conformed)
    return FollowedShow(reels, conformed)


def record_show(change: ShowChange, followed: FollowedShow) -> ConformShowPlan:
    """Keeps the cuts, and changes all the stored reels or none. A dry run does neither."""
    dry_run = change.request.dry_run
    sides = zip(change.reels, followed.reels, followed.conformed, strict=True)
    plans = [one.plan if dry_run else with_kept_cuts(asked, reel, one) for asked, reel, one in sides]
    states = {
        number: NewState(
            plan.name,
            None if change.reels[number].is_copy else change.reels[number].reel,
            plan.sheet,
            plan.new_cut and plan.new_cut.cut_id,
            label=f"Conform to {plan.new_cut.name}" if plan.new_cut else "Conform: the reel is gone",
            reason=in_words(plan),
            is_alone=change.reels[number].is_alone,
        )
        for number, plan in enumerate(plans)
        if _is_stored(change, followed.conformed[number])
    }
    for number, version in store_together(states, dry_run=dry_run).items():
        plans[number] = plans[number].model_copy(update={"reel": states[number].name, "version": version})
    for reel, plan in zip(change.reels, plans, strict=True):
        if reel.timed and not dry_run:
            note_conform(reel.timed, plan)
    warnings = dict.fromkeys(notice for one in followed.conformed for notice in one.show_warnings)
    return ConformShowPlan(
        name=change.request.name,
        doubt=next((f"{plan.name}: {plan.doubt}" for plan in plans if plan.doubt), None),
        counts={status: sum(plan.counts[status] for plan in plans) for status in get_args(CueStatus)},
        changed_reel=sum(len(plan.left) for plan in plans),
        warnings=list(warnings),
        reels=plans,
    )


def _read(change: ShowChange) -> list[ReelCuts]:
    show_rate = next((reel.timed.clock.rate for reel in change.reels if reel.timed and not reel.is_alone), None)
    reels = []
    for number, reel in enumerate(change.reels):
        report("Reading the cuts", number, len(change.reels))
        rate = reel.timed.clock.rate if reel.timed else show_rate
        assert rate
        with inside(f"/reels/{number}"):
            old = old_turnover(reel.old, reel.reel, rate) if reel.has_old else None
            new = read_turnover(reel.new, rate) if reel.new.name else old if reel.stays else None
        reels.append(ReelCuts(reel.name, reel.timed, old, new, reel.entry.ignore_tracks))
    return reels


def _with_common_tracks(reels: list[ReelCuts], tracks: list[str]) -> list[ReelCuts]:
    reels = list(reels)
    for index, track in enumerate(tracks):
        having = []
        for number, reel in enumerate(reels):
            with suppress(HitpointError):
                ignoring({which: side.listed for which, side in reel.sides.items() if side.listed}, [track])
                having.append(number)
        if not having:
            message = f"No reel has a track {quoted(track)} that it can do without."
            raise HitpointError("invalid_request", message, f"/ignore_tracks/{index}", "Name a video track, like V3.")
        for number in having:
            reels[number] = replace(reels[number], ignore_tracks=[*reels[number].ignore_tracks, track])
    return reels


def _is_stored(change: ShowChange, one: ConformedReel) -> bool:
    """A new reel is stored if the one that it came from is."""
    return change.reels[one.origin].reel is not None


def _refuse_trade_with_a_plain_sheet(change: ShowChange, conformed: list[ConformedReel]) -> None:
    """An undo could not take such a cue back."""
    stored = {one.plan.name for one in conformed if _is_stored(change, one)}
    for number, one in enumerate(conformed):
        for cue in (cue for cue in one.plan.left if (cue.from_reel in stored) != (cue.to_reel in stored)):
            message = f"{cue.old_id} would go from {cue.from_reel} to {cue.to_reel}, and only one of them is stored."
            hint = "Store both with `create_reel`, or give both as sheets."
            raise HitpointError("invalid_request", message, f"/reels/{number}", hint)


def with_kept_cuts(asked: ReelChange, reel: ReelCuts, one: ConformedReel) -> ReelPlan:
    ids = keep_cuts(*((cut, reel.sides[which]) for which, cut in one.cuts.items()))
    if asked.stays and asked.reel:
        ids = [asked.reel.cells["cut"]] * len(ids)
    summaries = {f"{which}_cut": getattr(one.plan, f"{which}_cut") for which in one.cuts}
    pairs = zip(summaries.items(), ids, strict=True)
    return one.plan.model_copy(update={key: cut.model_copy(update={"cut_id": cut_id}) for (key, cut), cut_id in pairs})


def in_words(plan: ReelPlan) -> str:
    came = sum(cue.from_reel is not None for cue in plan.cues)
    counts = {**plan.counts, "from other reels": came, "gone to other reels": len(plan.left)}
    return ", ".join(f"{n} {what}" for what, n in counts.items() if n)
