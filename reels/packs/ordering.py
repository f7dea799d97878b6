"""Checks what is to be packed, and plans each of its sheets."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.cue_sheet import CueSheet
from ...schema.delivery import Notice
from ...schema.errors import HitpointError, inside
from ...schema.packed import PackedReel
from ...schema.packs import MakePack, PackKind
from ...schema.paths import user_path
from ...schema.reel_steps import Head
from ...schema.settings import Settings, load_settings
from ...schema.sheet_file import read_sheet
from ...schema.show import Show
from ...schema.text import numbered, one_line
from ...schema.validation import validate
from ...sheets.plan import Plan, plan_sheet
from ...sheets.requests import anchored, sheet_name
from ...sheets.source_needs import require_sources
from ...store.outputs.folder import choose_folder
from ...store.packs.writing import require_new
from ...store.reels import reels, travel
from ...store.room import require_room
from ..cells import reel_sheet
from ..earlier import with_earlier
from ..shows import PlannedReel, check_show

CUT_KEYS = ("old_cut", "new_cut", "old_picture", "new_picture")
_ONLY_FOR_FILES = ("markers", "picture", "picture_id", "destination")


@dataclass(frozen=True)
class Subject:
    """A sheet or a stored reel."""

    sheet: Json
    file: Path | None = None
    reel: PackedReel | None = None
    head: Head | None = None
    plan: Plan | None = None
    """None if it has no cue."""


@dataclass(frozen=True)
class PackOrder:
    kind: PackKind
    name: str
    target: Path
    with_movies: bool
    sample_rate: int
    subjects: list[Subject]
    """One for each of the show's reels that has a sheet."""
    show: Subject | None
    warnings: list[Notice] = field(default_factory=list)

    @property
    def plans(self) -> list[Plan]:
        plans = [subject.plan for subject in self.subjects if subject.plan]
        return [*plans, *(plan.before_conform for plan in plans if plan.before_conform)]


def job_label(request: MakePack | Json) -> str:
    asked = dict(request)
    reels = asked.get("show_reels") or [asked.get("reel")]
    return sheet_name(asked.get("path") or asked.get("sheet") or {"reel": " + ".join(map(str, reels))})


def check_pack(request: MakePack | Json, out: Path | str | None = None, settings: Settings | None = None) -> PackOrder:
    """Raises `HitpointError` for all that a render would refuse in the cues."""
    asked = validate(MakePack, anchored(request))
    settings = settings or load_settings()
    show = None
    if asked.path:
        path = caller().own_path(asked.path, "sheet", "/path").absolute()
        subject = Subject(read_sheet(path).data, path)
    elif asked.reel:
        subject = _stored(asked.reel)
    else:
        subject = Subject(asked.sheet or {"name": "Show", "reels": [{"reel": name} for name in asked.show_reels or ()]})
    if subject.sheet.get("reel"):
        subject = _stored(str(subject.sheet["reel"]))
    warnings: list[Notice] = []
    if "reels" in subject.sheet:
        show, subjects = _of_show(subject, settings, warnings)
    else:
        with inside("/sheet" if asked.sheet else ""):
            subjects = [_planned(subject, {}, settings, warnings)]
    kind = "show" if show else "reel" if subject.reel else "sheet"
    name = subject.reel.name if subject.reel else one_line(sheet_name(subject.sheet))[:80].strip() or "Pack"
    target = _target(name, out, settings)
    return PackOrder(kind, name, target, asked.with_movies, settings.default_session_rate, subjects, show, warnings)


def check_keys(sheet: Json) -> None:
    """A rebalance may leave a sheet with no cue."""
    validate(CueSheet, sheet | {"cues": sheet["cues"] or [{}]})


def _stored(name: str) -> Subject:
    head = reels.head(name)
    reel = travel.read(head)
    head = replace(head, version=len(reel.steps), cells=reel.cells)
    return Subject(reel_sheet(head), reel=reel, head=head)


def _of_show(whole: Subject, settings: Settings, warnings: list[Notice]) -> tuple[Subject, list[Subject]]:
    """The show and its reels, each with all that the show's `since` says of it, because that folder stays behind."""
    show = validate(Show, whole.sheet)
    for path in filter(None, (show.since, *(getattr(one, key) for one in show.reels for key in ("path", *CUT_KEYS)))):
        caller().own_path(path, "reel", "/reels")
    show_plan = check_show(whole.sheet, None, settings)
    planned = {str(reel.sheet): reel for reel in show_plan.reels}
    subjects = []
    for entry in (entry for entry in show.reels if entry.path or entry.reel):
        path = Path(entry.path) if entry.path else None
        try:
            subject = Subject(read_sheet(path).data, path) if path else _stored(entry.reel or "")
            subjects.append(_in_show(subject, planned.get(str(path or {"reel": entry.reel})), settings, warnings))
        except HitpointError as error:
            message = f"In {path or entry.reel}: {error.field or ''} {error.message}"
            raise HitpointError(error.code, message, f"/reels/{show.reels.index(entry)}", error.hint) from None
    removed = {"removed_reels": show_plan.removed_reels} if show_plan.removed_reels else {}
    return replace(whole, sheet=whole.sheet | removed), subjects


def _in_show(subject: Subject, reel: PlannedReel | None, settings: Settings, warnings: list[Notice]) -> Subject:
    """The mixer holds nothing of a new reel, although it may have been rendered as a trial."""
    if not (reel and reel.is_new):
        return _planned(subject, reel.keys if reel else {}, settings, warnings)
    subject = _planned(subject, {"since": None, "changes": False}, settings, warnings)
    return replace(subject, plan=subject.plan and replace(subject.plan, earlier=None))


def _planned(subject: Subject, keys: Json, settings: Settings, warnings: list[Notice]) -> Subject:
    """`keys` are what a show says of an earlier delivery."""
    if subject.sheet.get("cues") == []:
        check_keys(subject.sheet)
        return subject
    data = {key: value for key, value in (subject.sheet | keys).items() if key not in _ONLY_FOR_FILES}
    data["keep_gain"] = True  # A render on the other home may ask for it.
    plan = plan_sheet(data, settings.default_session_rate, subject.head, in_one_job=False)
    require_sources(plan)
    try:
        plan = with_earlier(plan, settings)
    except HitpointError as error:
        text = f"The pack does not say what the mixer holds of {plan.sheet.name}. {error.message}"
        warnings.append(Notice(code="no_earlier_delivery", text=text))
    return replace(subject, plan=plan)


def _target(name: str, out: Path | str | None, settings: Settings) -> Path:
    target = user_path(out).absolute() if out else None
    if target is None or target.is_dir() or not (target.suffix or os.path.lexists(target)):
        folder = target or settings.exports
        dated = choose_folder(name, exports=folder, destination=None, out=None, spare=len(" 99.zip"))
        files = map(dated.with_name, numbered(dated.name, ".zip"))
        target = next(file for file in files if not os.path.lexists(file))
    require_new(target)
    require_room(target.parent, 0)
    return target
