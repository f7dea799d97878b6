"""Says which reel each cut of a turnover is for, and whether it can be taken as that reel's new cut."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...picture.movie import open_movie
from ...schema.base import Request
from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.reel_steps import Head
from ...schema.watching import NewCut, TurnoverRecord, Watch
from ...sheets.conform.timed import time_reel
from ...sheets.conform.turnovers import CutFiles, NamedFile, Turnover, read_turnover
from ...store import watches
from ...store.reels import reels
from ..cells import reel_sheet
from ..conform_pictures import old_files, old_turnover
from .delivering import own_picture
from .folder import Folder
from .likeness import Likeness, likeness, rate_of
from .objections import (
    ACCEPT,
    Judged,
    Objection,
    damage_of,
    has_lost_its_end,
    require_like_length,
    require_newest,
    require_own_shots,
    require_whole,
)

_LITTLE = 0.2
_MOST = 0.5


def watched_reels(watch: Watch) -> list[Head]:
    """A reel that a rebalance has emptied has no cut, and is passed over."""
    if not (found := [reel for reel in map(reels.head, watch.reels) if reel.cells.get("cut")]):
        raise HitpointError("invalid_request", f"{watch.name} has no cut to conform from.", hint="Give it its cut.")
    return found


def looks_finished(watch: Watch, new_cuts: Sequence[NewCut]) -> bool:
    """From the lists and the movies' headers alone. False also for half of a pair, if the reel is used to both."""
    try:
        heads = watched_reels(watch)
        read = []
        for cut in new_cuts:
            if any(file.ends_blank or not file.sample for file in (cut.list_file, cut.movie) if file):
                return False
            if cut.movie and not open_movie(Path(watch.folder, cut.movie.path)).picture:
                continue
            new = read_turnover(replace(_files(watch, cut), movie=None), rate_of(heads[0]))
            if not new.listed or _has_picture(new):
                read.append((cut, [likeness(watch, reel, new) for reel in heads]))
        for cut, likes in read:
            like = max(likes, key=lambda like: like.shares)
            if cut.list_file and like.follower and not like.shares[0]:
                continue
            if (like.old.listed and not cut.list_file) or (like.old.movie and not cut.movie):
                return False
            others = [other[0].new for _, other in read]
            if damage_of(Judged(cut, like)) or (like.follower and has_lost_its_end(Judged(cut, like), others)):
                return False
    except HitpointError:
        return False
    return True


def judge(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """With each cut's reel, or with the state that an objection leads to.

    In a show, a cut with an objection becomes the whole turnover, and the others are left for the next. So is a second
    version of one reel. A cut that was held for another reel's joins in, unless it still has an objection.
    """
    heads = watched_reels(watch)
    joining = [] if turnover.confirmed or len(heads) == 1 else _awaiting(watch)
    while True:
        judged = _judge(watch, turnover.model_copy(update={"cuts": [*turnover.cuts, *joining]}), heads)
        fit = [cut for cut in joining if judged.state == "waiting" or cut.files != judged.files]
        if fit == joining:
            return judged
        joining = fit


def _awaiting(watch: Watch) -> list[NewCut]:
    folder = Folder(Path(watch.folder), Path(watch.out))
    last = {cut.files[0].path: (one, cut) for one in watches.turnovers(watch.watch_id) for cut in one.cuts}
    held = [cut for one, cut in reversed(last.values()) if one.state == "held" and one.awaits_reel]
    return [cut for cut in held if all(map(folder.still_has, cut.files))]


def _judge(watch: Watch, turnover: TurnoverRecord, heads: list[Head]) -> TurnoverRecord:
    judged: list[Judged] = []
    at = turnover.cuts[0]
    try:
        for at in turnover.cuts:
            like = _its_reel(watch, at, heads, is_confirmed=turnover.confirmed)
            at = at.model_copy(update={"reel": like.reel.name, "ignore_tracks": like.ignored})
            if first := next((one for one in judged if one.cut.reel == at.reel), None):
                _refuse_a_split(first, at, like)
            else:
                sameness = {"is_same": _brings_nothing(like), "is_same_edit": like.is_same_edit}
                judged.append(Judged(at.model_copy(update=sameness), like))
        for one in () if turnover.confirmed else judged:
            at = one.cut
            require_newest(watch, turnover, one)
            require_whole(one, [other.like.new for other in judged])
            staying = [reel for reel in heads if all(reel != other.like.reel for other in judged)]
            require_own_shots(watch, one, staying)
            require_like_length(one, [other.like for other in judged if other is not one])
    except Objection as objection:
        return objected(turnover, [at], objection)
    except HitpointError as error:
        return objected(turnover, [at], Objection("failed", error.message, error.hint or ""))
    return turnover.model_copy(update={"cuts": [one.cut for one in judged]})


def objected(turnover: TurnoverRecord, new_cuts: list[NewCut], objection: Objection) -> TurnoverRecord:
    hint = objection.hint.replace("{}", turnover.turnover_id)
    about = {"state": objection.state, "reason": objection.reason, "hint": hint, "awaits_reel": objection.awaits_reel}
    return turnover.model_copy(update={"cuts": new_cuts, **about})


def _files(watch: Watch, cut: NewCut) -> CutFiles:
    return CutFiles(*(file and NamedFile(Path(watch.folder, file.path), "") for file in (cut.list_file, cut.movie)))


def _has_picture(new: Turnover) -> bool:
    """A list of markers has a video event of one frame for each."""
    if listed := new.listed:
        return any(shot.length > 1 for shot in listed.shots)
    return bool(new.movie and new.movie.has_picture)


def _its_reel(watch: Watch, cut: NewCut, heads: list[Head], *, is_confirmed: bool) -> Likeness:
    files = _files(watch, cut)
    new = read_turnover(files, rate_of(heads[0]))
    if not _has_picture(new):
        raise Objection("skipped", f"{cut.files[0].path} has no picture, so it is no cut.", "")
    likes = [likeness(watch, reel, new, _present_cut(reel, files)) for reel in heads]
    if not any(like.is_comparable for like in likes):
        has, lacks = ("list", "movie") if new.listed else ("movie", "list")
        reason = f"Only a {has} of {cut.name} has come, and {watch.name} knows its present cut only as a {lacks}."
        raise Objection("failed", reason, f"Add the {lacks}, under the same name.")
    chosen = [like for like in likes if like.reel.name == cut.reel] or likes
    if is_confirmed and len(chosen) == 1:
        return chosen[0]
    kin = sorted((like for like in likes if like.shares[0] >= _LITTLE), key=lambda like: -like.shares[1])
    on_the_hour = [like for like in kin if like.has_its_hour]
    if len(on_the_hour) == 1:
        return on_the_hour[0]
    if kin and kin[0].shares[1] >= max([_MOST, *(2 * like.shares[1] for like in kin[1:])]):
        return kin[0]
    hint = ACCEPT if len(heads) == 1 else "Say which reel it is for: `hitpoint watches accept {} --reel NAME`."
    if kin:
        names = " and ".join(like.reel.name for like in kin)
        raise Objection("held", f"{cut.name} has some of the picture of {names}, and may be of another reel.", hint)
    if any(like.has_its_hour for like in likes):
        raise Objection("held", f"{cut.name} has little of the picture of {watch.name}. It may be another reel.", hint)
    raise Objection(
        "skipped", f"{cut.name} is of another reel: it has other picture, and starts on another hour.", hint
    )


def _present_cut(reel: Head, new: CutFiles) -> Turnover:
    """As a conform finds it: the sheet's `picture` stands in for a movie that the stored cut lacks."""
    sheet = time_reel(reel_sheet(reel), caller().settings.default_session_rate).sheet
    old = old_files(Request(), sheet, reel, new)
    is_replaced = old.movie and new.movie and old.movie.path == new.movie.path
    return old_turnover(CutFiles() if is_replaced else old, reel, rate_of(reel))


def _refuse_a_split(first: Judged, cut: NewCut, like: Likeness) -> None:
    if replace(like, old=first.like.new).shares[0] < _LITTLE:
        reason = f"{first.cut.name} and {cut.name} each have a part of {like.reel.name}, so it may have been split."
        raise Objection("held", reason, "Conform the show yourself, with the new reel in it, and watch it anew.")


def _brings_nothing(like: Likeness) -> bool:
    old, new = like.old, like.new
    gains = (new.listed and not old.listed) or (new.movie and not own_picture(like.reel))
    starts_anew = new.movie and old.movie and not new.listed and new.movie.stamp_s not in (None, old.movie.stamp_s)
    return not (gains or starts_anew) and like.is_same_edit
