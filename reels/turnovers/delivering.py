"""What a turnover delivers of each reel, and whether it has done so already."""

import json
from contextlib import suppress
from pathlib import Path

from ...picture.fingerprint_store import digest_of
from ...schema.base import Json
from ...schema.caller import caller
from ...schema.cue_sheet import Cue
from ...schema.delivery import CueSheetResult
from ...schema.errors import HitpointError
from ...schema.handoffs import MOVIE, REVIEW_MOVIE
from ...schema.reel_steps import Head
from ...schema.text import file_stem
from ...schema.watching import ReelTurnover, TurnoverRecord, Watch
from ...sheets.reviews import review_of
from ...store import watches
from ...store.outputs.path_lengths import folder_name
from ...store.reels import cuts, records, reels
from ..cells import reel_sheet
from ..delivery_folders import read_deliveries
from ..rendering import check_sheet
from ..review import to_review
from ..time_ops import Times
from .report import in_a_line

_RESULT = "result.json"


def reviews(reel: Head) -> list[str]:
    """Each cue that is still to review, with the reason."""
    sheet = reel_sheet(reel)
    positions = Times(sheet["timeline"]).positions
    cues = map(Cue.model_validate, to_review(sheet))
    return [f"{cue.name or cue.id}: {review_of(cue, positions)}" for cue in cues]


def own_picture(reel: Head) -> str | None:
    """The reel's `picture`, unless that file is gone, or has been replaced by another movie."""
    path = reel_sheet(reel).get("picture")
    with suppress(HitpointError):
        if path and cuts.get(reel.cells["cut"]).movie in ("", digest_of(Path(path))):
            return path
    return None


def delivery_folder(watch: Watch, turnover: TurnoverRecord, reel: str) -> Path:
    folder = Path(turnover.folder or "")
    if len(watch.reels) == 1:
        return folder / "Delivery"
    return folder / folder_name(folder, file_stem(f"{watch.reels.index(reel) + 1} {reel}"), spare=0)


def is_delivered(folder: Path) -> bool:
    """A delivery appears whole, so its folder is the record of it."""
    return (folder / _RESULT).is_file()


def render_request(watch: Watch, name: str, folder: Path) -> Json | None:
    """With the best reference movie that the picture allows. None for a reel with no cue."""
    reel = reels.head(name)
    if reviews(reel):
        raise HitpointError("stale_version", f"{name} was given a cue to review during the turnover.")
    if not reel_sheet(reel)["cues"]:
        return None
    markers = [name for name in reel_sheet(reel).get("markers") or [] if name.strip().lower() != MOVIE]
    plain = [name for name in markers if name.strip().lower() != REVIEW_MOVIE]
    request = {"reel": reel.name, "base_version": reel.version} | _following(watch, reel)
    for choice in ([*markers, MOVIE], [*plain, REVIEW_MOVIE]) if own_picture(reel) else ():
        with suppress(HitpointError):
            check_sheet(request | {"markers": choice}, folder, caller().settings)
            return request | {"markers": choice}
    return request | {"markers": plain}


def note_sent(turnover: TurnoverRecord, reel: str, folder: Path) -> TurnoverRecord:
    return watches.update(turnover, reels=[_sent(one, folder) if one.reel == reel else one for one in turnover.reels])


def _sent(one: ReelTurnover, folder: Path) -> ReelTurnover:
    if not is_delivered(folder):
        return one.model_copy(update={"notes": [*one.notes, "It has no cue, so the mixer removes all its clips."]})
    result = CueSheetResult.model_validate(json.loads((folder / _RESULT).read_bytes()))
    if changes := result.changes:
        kinds = ("added", "moved", "changed", "removed", "unchanged", "skipped")
        counts = ", ".join(f"{len(ids)} {kind}" for kind in kinds if (ids := getattr(changes, kind)))
        sent = f"The changes since {changes.since}: {counts}."
    else:
        sent = "The whole reel."
    files = dict(result.files)
    notes = [*one.notes, *(in_a_line(notice) for notice in result.warnings if notice.code != "cues_removed")]
    movie = files.get(MOVIE) or files.get(REVIEW_MOVIE)
    reel = reels.head(one.reel)
    if not movie and reel_sheet(reel).get("picture"):
        notes.append("There is no reference movie, because the cut's movie is gone, was replaced, or does not fit.")
    job_id = records.of(reel, "delivery").get(result.flow_run_id, {}).get("job_id")
    about = {"delivery": str(folder), "delivery_job": job_id, "sent": sent, "movie": movie, "notes": notes}
    return one.model_copy(update=about | {"conform": one.conform.replace("review", "reviewed")})


def last_delivery_folder(reel: Head) -> str | None:
    return next((row["folder"] for row in reversed(records.of(reel, "delivery").values())), None)


def _following(watch: Watch, reel: Head) -> Json:
    """The mixer has what the watch last sent, and not a trial that was rendered since."""
    sent = [
        one.delivery
        for turnover in watches.turnovers(watch.watch_id)
        for one in turnover.reels
        if one.reel == reel.name
    ]
    if not (last := next(filter(None, reversed(sent)), watch.deliveries.get(reel.name))):
        return {}
    with suppress(HitpointError):
        read_deliveries(last, caller().settings.exports)
        return {"since": last}
    return {"changes": True} if last == last_delivery_folder(reel) else {"keep_gain": True}
