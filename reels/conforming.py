"""Carries a sheet, or a stored reel, over to a new cut."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..picture.fingerprint import Fingerprint
from ..picture.fingerprint_store import fingerprint_of
from ..schema.base import Json
from ..schema.conform import Conform, ConformPlan
from ..schema.cue_sheet import PICTURES
from ..schema.delivery import Notice
from ..schema.errors import Faults, HitpointError, inside
from ..schema.reel_steps import Head
from ..schema.reels import Edit, Op
from ..schema.settings import Settings, load_settings
from ..schema.validation import validate
from ..sheets.conform.comparing import conform_turnovers
from ..sheets.conform.sheet import Conformed
from ..sheets.conform.timed import TimedSheet, time_sheet
from ..sheets.conform.turnovers import CutFiles, Turnover, cut_files, keep_cuts, named_file, read_turnover
from ..sheets.requests import sheet_name
from ..store.handovers import document
from ..store.outputs.checks import check_destination
from ..store.outputs.folder import DeliveryFolder, choose_folder
from ..store.room import require_room
from ..timeline.conform.cross_check import movies_of
from .cells import reel_sheet
from .conform_pictures import check_movies, old_files, old_turnover, with_new_picture
from .deliveries import note_conform
from .edits import as_seen, edit_reel
from .patches import patch_between
from .review_frames import Screening, write_review_frames


@dataclass(frozen=True)
class PictureChange:
    request: Conform
    timed: TimedSheet
    reel: Head | None
    old: CutFiles
    new: CutFiles
    folder: Path

    @property
    def movies(self) -> list[Path]:
        return [files.movie.path for files in (self.old, self.new) if files.movie]


@dataclass(frozen=True)
class Followed:
    conformed: Conformed
    old: Turnover
    new: Turnover


def check_conform(
    request: Conform | Json, out: Path | str | None = None, settings: Settings | None = None
) -> PictureChange:
    request = validate(Conform, request)
    settings = settings or load_settings()
    faults = Faults()
    check_destination(request.destination, faults)
    if (request.sheet is None) == (request.reel is None):
        faults.add("/sheet", "Say what to conform.", "Give the cue sheet as `sheet`, or a stored `reel`.")
    if request.base_version and request.reel is None:
        faults.add("/base_version", "Only a stored reel has versions.", "Leave `base_version` out.")
    faults.raise_any()
    reel = as_seen(request.reel, request.base_version) if request.reel else None
    with inside("/sheet"):
        timed = time_sheet(reel_sheet(reel) if reel else request.sheet or {}, settings.default_session_rate)
    new = cut_files(request, "new_cut", "new_picture")
    old = old_files(request, timed.sheet, reel, new)
    if not (old.name or (reel and reel.cells.get("cut"))):
        if reel:
            raise HitpointError(
                "invalid_request", "The reel has no cut yet.", "/old_cut", "Give the old cut this once."
            )
        hint = "Give `old_cut`, or `--old`. The sheet's `picture` stands for it only if the new cut has a movie too."
        raise HitpointError("invalid_request", "A conform needs the cut that the sheet fits.", "/old_cut", hint)
    name = f"{timed.sheet.name} to {new.name or document(request, 'new_cut', 'new_cut_id')}"
    check_movies(old, new)
    where = Path(out) if out else None
    folder = choose_folder(name, exports=settings.exports, destination=request.destination, out=where)
    require_room(folder, 0)
    return PictureChange(request, timed, reel, old, new, folder)


def follow_cuts(change: PictureChange) -> Followed:
    rate = change.timed.clock.rate
    assert rate
    old = old_turnover(change.old, change.reel, rate)
    new = read_turnover(change.new, rate)
    conformed = conform_turnovers(change.timed, old, new, change.request.ignore_tracks)
    plan = with_new_picture(conformed.plan, change.new, new)
    plan = plan.model_copy(update={"warnings": [*plan.warnings, *_if_same_file(change.old, change.new)]})
    return Followed(replace(conformed, plan=plan), old, new)


def _if_same_file(old: CutFiles, new: CutFiles) -> list[Notice]:
    """Such a conform finds every cue `unchanged`, whatever the editor has done."""
    before = old.list_file or old.movie
    after = new.list_file or new.movie
    if not (before and after and before.path.resolve() == after.path.resolve()):
        return []
    text = (
        "The old cut and the new one are the same file, so no change can be found. "
        "If the new cut was saved over the old one, give an earlier copy as the old cut."
    )
    return [Notice(code="same_file", text=text)]


def record_change(change: PictureChange, followed: Followed) -> ConformPlan:
    """Keeps the cuts. A reel takes the change as one step, or in a dry run as a plan."""
    conformed = followed.conformed
    plan = conformed.plan
    reel = change.reel
    if change.request.dry_run and not reel:
        return plan
    old_id, new_id = keep_cuts((conformed.follower.old.cut, followed.old), (conformed.follower.new.cut, followed.new))
    old_cut = plan.old_cut.model_copy(update={"cut_id": old_id})
    new_cut = plan.new_cut.model_copy(update={"cut_id": new_id})
    plan = plan.model_copy(update={"old_cut": old_cut, "new_cut": new_cut})
    if not reel:
        note_conform(change.timed, plan)
        return plan
    before = change.timed.data
    counts = ", ".join(f"{n} {status}" for status, n in plan.counts.items() if n)
    ops = [Op(type="cut.set", patch={"cut_id": new_id})]
    if patch := patch_between(before["timeline"], plan.sheet["timeline"]):
        ops.append(Op(type="timeline.set", patch=patch))
    if patch := {key: plan.sheet.get(key) for key in (*PICTURES, "markers") if before.get(key) != plan.sheet.get(key)}:
        ops.append(Op(type="sheet.set", patch=patch))
    pairs = zip(before["cues"], plan.sheet["cues"], strict=True)
    ops += [Op(type="cue.set", cue=old["id"], patch=patch) for old, new in pairs if (patch := patch_between(old, new))]
    label = f"Conform to {change.new.name}"[:80]
    edit = Edit(reel=reel.name, ops=ops, label=label, reason=counts, base_version=reel.version)
    edited = edit_reel(edit, dry_run=change.request.dry_run)
    plan = plan.model_copy(update={"reel": edited.reel, "version": edited.version, "plan": edited.plan})
    if not change.request.dry_run:
        note_conform(change.timed, plan)
    return plan


def plan_conform(request: Conform | Json, settings: Settings | None = None) -> ConformPlan:
    """`conform_cue_sheet` with no files and no flow run: the new sheet and each cue's fate. Raises as it does.

    A stored reel is changed unless the request has `dry_run`.
    """
    change = check_conform(request, None, settings)
    return record_change(change, follow_cuts(change))


def job_label(request: Conform) -> str:
    cut = "a new cut"
    with suppress(HitpointError):  # A retry's cut may be gone.
        cut = document(request, "new_cut", "new_cut_id").stem
    return f"{(request.reel or sheet_name(request.sheet or {}))[:48]} to {cut}"


def review_frames(change: PictureChange, followed: Followed, folder: DeliveryFolder) -> list[str]:
    """Writes them, if both cuts have a picture."""
    movies = movies_of(followed.conformed.comparison)
    old = followed.old.movie
    new = followed.new.movie
    if not (movies and old and new and old.has_picture and new.has_picture):
        return []
    before = Screening(
        movies.old.top, old, change.old.movie.path if change.old.movie else picture_of(change.timed, old)
    )
    after = Screening(movies.new.top, new, change.new.movie and change.new.movie.path)
    return write_review_frames(followed.conformed.plan.cues, before, after, folder)


def picture_of(timed: TimedSheet, movie: Fingerprint) -> Path | None:
    """The sheet's `picture`, if that file is still this movie."""
    with suppress(HitpointError):
        if (file := named_file(timed.sheet, "picture")) and fingerprint_of(file.path).digest == movie.digest:
            return file.path
    return None
