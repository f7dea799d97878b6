"""Conforms the reels of a watch to a turnover, exactly once.

The reports and the ids of the new cuts are kept before any reel changes. So after a crash, the reels' own cuts tell
whether the conform was made.
"""

from dataclasses import replace
from pathlib import Path

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.rebalance import ConformShowResult, ReelPlan
from ...schema.watching import NewCut, ReelTurnover, TurnoverRecord, Watch
from ...store import watches
from ...store.outputs.folder import open_delivery
from ...store.progress import stop_if_asked
from ...store.reels import reels
from ..rebalance_files import write_reel_files
from ..rebalance_request import ShowChange, check_show_change
from ..rebalancing import FollowedShow, follow_show, in_words, record_show, with_kept_cuts
from .judging import objected, watched_reels
from .objections import Objection
from .report import close, in_a_line, with_folder

_CONFORM = "Conform"


def fits(turnover: TurnoverRecord) -> bool:
    """Whether its reels have the cuts that it gives them."""
    return bool(turnover.reels) and all(reels.head(one.reel).cells.get("cut") == one.cut_id for one in turnover.reels)


def follow(watch: Watch, turnover: TurnoverRecord) -> tuple[ShowChange, FollowedShow]:
    """A reel with no new cut keeps its own, and may still give or take cues."""
    new = {cut.reel: cut for cut in turnover.cuts}
    entries = [{"reel": reel.name} | _new_side(watch, new.get(reel.name)) for reel in watched_reels(watch)]
    change = check_show_change({"name": watch.name, "reels": entries}, watch.out, caller().settings)
    change = replace(change, reels=[replace(reel, stays=not reel.new.name) for reel in change.reels])
    return change, follow_show(change)


def weigh(turnover: TurnoverRecord, followed: FollowedShow) -> TurnoverRecord:
    """It is held if the conform doubts its result as a whole, and skipped if nothing is new."""
    plans = {one.plan.name: one.plan for one in followed.conformed}
    for cut in () if turnover.confirmed else turnover.cuts:
        if doubt := plans[cut.reel or ""].doubt:
            return objected(turnover, [cut], Objection("held", doubt))
    if not any(_is_touched(plan, turnover) for plan in plans.values()):
        reason = f"{' and '.join(cut.reel or '' for cut in turnover.cuts)} had this cut already."
        return objected(turnover, turnover.cuts, Objection("skipped", reason, ""))
    return turnover


def record(
    watch: Watch, turnover: TurnoverRecord, change: ShowChange, followed: FollowedShow, flow_run_id: str
) -> tuple[TurnoverRecord, ConformShowResult]:
    plans = [with_kept_cuts(*sides) for sides in zip(change.reels, followed.reels, followed.conformed, strict=True)]
    touched = [_outcome(plan) for plan in plans if _is_touched(plan, turnover)]
    turnover = with_folder(watch, watches.update(turnover, reels=touched))
    path = Path(turnover.folder or "", _CONFORM)
    _clear(path)
    with open_delivery(path, dated=False) as folder:
        files = [write_reel_files(change, followed, number, folder) for number in range(len(plans))]
    stop_if_asked()
    plan = record_show(change, followed)
    filed = {"folder": str(path), "manifest": files[0].report_csv, "flow_run_id": flow_run_id}
    own = [dict(reel) | filed | {"type": "conform", "files": f} for reel, f in zip(plan.reels, files, strict=True)]
    return turnover, ConformShowResult.model_validate(dict(plan) | filed | {"type": "conform_show", "reels": own})


def overtake(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """Marks it conformed. It takes over what earlier turnovers of its reels have not delivered.

    The late movie of the present cut does not take the place of a newer cut that is held.
    """
    for earlier in watches.turnovers(turnover.watch_id):
        is_earlier = earlier.number < turnover.number or earlier.conformed
        if not is_earlier or earlier.state not in ("review", "held", "failed"):
            continue
        ours = {one.reel for one in turnover.reels}
        theirs = {one.reel for one in earlier.reels} if earlier.conformed else {cut.reel for cut in earlier.cuts}
        is_resent = any(old.path == new.path for old in earlier.files for new in turnover.files)
        if is_resent or not theirs.isdisjoint(ours if earlier.conformed else turnover.recut_reels):
            left = [one for one in earlier.reels if earlier.conformed and one.reel not in ours and not one.delivery]
            turnover = watches.update(turnover, reels=[*turnover.reels, *left])
            close(watch, earlier, "superseded", f"{turnover.name} has taken its place.")
    return watches.update(turnover, conformed=True)


def _new_side(watch: Watch, cut: NewCut | None) -> Json:
    if not cut:
        return {}
    paths = [str(Path(watch.folder, file.path)) for file in (cut.list_file, cut.movie) if file]
    return dict(zip(("new_cut", "new_picture"), paths, strict=False)) | {"ignore_tracks": cut.ignore_tracks}


def _is_touched(plan: ReelPlan, turnover: TurnoverRecord) -> bool:
    has_new_cut = any(cut.reel == plan.name and not cut.is_same for cut in turnover.cuts)
    return bool(has_new_cut or plan.changed_shots or plan.left or any(cue.from_reel for cue in plan.cues))


def _outcome(plan: ReelPlan) -> ReelTurnover:
    assert plan.new_cut and plan.new_cut.cut_id
    notes = [f"Removed: {cue.name or cue.id}. {cue.reason}" for cue in plan.cues if cue.status == "removed"]
    notes += [f"No cue yet at {shot.timecode}: {shot.name}." for shot in plan.new_shots]
    notes += map(in_a_line, plan.warnings)
    return ReelTurnover(reel=plan.name, cut_id=plan.new_cut.cut_id, conform=in_words(plan) or "no cue", notes=notes)


def _clear(path: Path) -> None:
    """Of the reports of a conform that was never made."""
    for file in path.glob("*"):
        file.unlink()
