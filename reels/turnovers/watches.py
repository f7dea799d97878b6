"""Starts, lists and ends watches. The service does the watching."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError, did_you_mean
from ...schema.home import setting_variables
from ...schema.paths import user_path
from ...schema.reel_steps import Head
from ...schema.text import file_stem, folded, one_line, quoted
from ...schema.validation import validate
from ...schema.watching import (
    DecideTurnover,
    EndWatch,
    ListWatches,
    StartWatch,
    TurnoverRecord,
    Watch,
    WatchAbout,
    WatchList,
    WatchView,
)
from ...store import watches
from ...store.outputs.folder import choose_folder
from ...store.reels import reels
from ...store.room import require_room
from .delivering import last_delivery_folder
from .folder import Folder
from .report import close


def start_watch(request: StartWatch | Json, out: Path | str | None = None, variables: Json | None = None) -> WatchView:
    """Has the service watch a `folder` for new cuts of stored `reels`, and deliver into `out` or the exports folder.

    The same call again gives the same watch. Raises `not_found`, `invalid_request` or `already_exists`.
    """
    asked = validate(StartWatch, request)
    heads = list({reel.key: reel for reel in map(_with_a_cut, asked.reels)}.values())
    names = [reel.name for reel in heads]
    folder = user_path(asked.folder).resolve()
    name = one_line(asked.name or (names[0] if len(names) == 1 else folder.name or "Show"))[:80]
    destination = file_stem(f"{name} turnovers")
    where = Path(out) if out else None
    target = choose_folder(name, exports=caller().settings.exports, destination=destination, out=where).resolve()
    options = {
        "settle_s": asked.settle_s,
        "patience_s": max(asked.patience_s, asked.settle_s),
        "ignore_tracks": {
            _among(reel, names, "/ignore_tracks"): tracks for reel, tracks in asked.ignore_tracks.items()
        },
    }
    for other in watches.active():
        if (other.folder, other.reels) == (str(folder), names) and not (out and other.out != str(target)):
            given = {key: value for key, value in options.items() if key in asked.model_fields_set}
            return _view(watches.save(other.model_copy(update=given)))
        if shared := [reel for reel in names if reel in other.reels]:
            message = f"{quoted(shared[0])} has a watch already, on {other.folder}."
            raise HitpointError("already_exists", message, "/reels", f"Run `hitpoint watches end {other.watch_id}`.")
    if folder.is_relative_to(target):
        message = "The watched folder cannot be the one for the deliveries, or lie in it."
        raise HitpointError("invalid_request", message, "/folder", "Deliver into another folder, or into a subfolder.")
    require_room(target, 0)
    try:
        found = Folder(folder, target).look()
    except OSError as error:
        message = f"Cannot watch {folder}: {error.strerror}."
        raise HitpointError("not_found", message, "/folder", "Name a folder that is there.") from None
    watch = Watch(
        watch_id=f"watch-{secrets.token_hex(3)}",
        name=name,
        folder=str(folder),
        out=str(target),
        reels=names,
        **options,
        started=datetime.now(UTC),
        found=list(found.values()),
        deliveries={reel.name: last for reel in heads if (last := last_delivery_folder(reel))},
        variables=setting_variables() if variables is None else variables,
    )
    return _view(watches.save(watch))


def list_watches(request: ListWatches | Json | None = None) -> WatchList:
    """Each watch whose reels the caller may see, with its newest turnovers."""
    limit = validate(ListWatches, request or {}).limit
    visible = {row.reel for row in reels.rows()}
    return WatchList(watches=[_view(watch, limit) for watch in watches.active() if visible.issuperset(watch.reels)])


def end_watch(request: EndWatch | Json) -> WatchView:
    """Ends the `watch` with this id, name or folder. A turnover that is running goes on. Raises `not_found`."""
    key = validate(EndWatch, request).watch
    active = watches.active()
    found = [watch for watch in active if folded(key) in (watch.watch_id, folded(watch.name))]
    found = found or [watch for watch in active if watch.folder == str(user_path(key).resolve())]
    if not found:
        hint = did_you_mean(key, [watch.name for watch in active])
        raise HitpointError("not_found", f"There is no watch {quoted(key)}.", "/watch", hint)
    if len(found) > 1:
        hint = f"Give the id of one: {', '.join(watch.watch_id for watch in found)}."
        raise HitpointError("invalid_request", f"{quoted(key)} fits {len(found)} watches.", "/watch", hint)
    return _view(watches.save(found[0].model_copy(update={"ended": True})))


def decide_turnover(request: DecideTurnover | Json) -> TurnoverRecord:
    """Accepts a turnover as the new cut, which the service then runs, or dismisses it. Raises `invalid_request`."""
    asked = validate(DecideTurnover, request)
    turnover = watches.turnover(asked.turnover_id)
    watch = watches.get(turnover.watch_id)
    if watch.ended:
        raise HitpointError("invalid_request", "Its watch has ended.", "/turnover_id", "Conform the reel yourself.")
    if turnover.state not in ("held", "failed", "skipped"):
        hint = "Settle its cues, and the delivery follows." if turnover.state == "review" else None
        message = f"It is {turnover.state}, so there is nothing to decide."
        raise HitpointError("invalid_request", message, "/turnover_id", hint)
    if asked.action == "dismiss":
        return close(watch, turnover, "skipped", f"Dismissed. {turnover.reason}")
    cuts = turnover.cuts
    if asked.reel:
        cuts = [cuts[0].model_copy(update={"reel": _among(asked.reel, watch.reels, "/reel")}), *cuts[1:]]
    is_confirmed = turnover.confirmed or turnover.state != "failed"  # To try again is not to vouch for it.
    return watches.update(turnover, state="waiting", reason="", hint="", confirmed=is_confirmed, cuts=cuts)


def _among(name: str, watched: list[str], field: str) -> str:
    """The reel's name as it is stored."""
    if (reel := reels.head(name).name) not in watched:
        message = f"{quoted(reel)} is no reel of this watch."
        raise HitpointError("invalid_request", message, field, did_you_mean(reel, watched))
    return reel


def _with_a_cut(name: str) -> Head:
    reel = reels.head(name)
    if not (reel.cells.get("cut") and reel.cells.get("timeline/fps")):
        hint = "Create the reel with `--cut`, or conform it once with `--old`. Its sheet needs `fps`."
        raise HitpointError("invalid_request", f"{quoted(reel.name)} has no cut to conform from.", "/reels", hint)
    return reel


def _view(watch: Watch, limit: int = 20) -> WatchView:
    return WatchView(
        **{key: getattr(watch, key) for key in WatchAbout.model_fields},
        **dict(watches.lookout(watch.watch_id)),
        left_alone=len(watch.found),
        turnovers=watches.turnovers(watch.watch_id)[::-1][:limit],
    )
