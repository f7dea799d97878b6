"""Finds the old cut of a conform among the request, the sheet and the reel, and gives the sheet its new picture."""

from dataclasses import replace
from typing import TypeVar

from ..picture.comparing import is_same_cut
from ..picture.movie import open_movie
from ..schema.base import Json, Request
from ..schema.conform import ConformPlan
from ..schema.cue_sheet import PICTURES, CueSheet
from ..schema.delivery import Notice
from ..schema.errors import HitpointError, blaming, inside
from ..schema.handoffs import MOVIE, REVIEW_MOVIE
from ..schema.reel_steps import Head
from ..schema.text import quoted
from ..sheets.conform.cut_fit import is_same_edit
from ..sheets.conform.turnovers import CutFiles, Turnover, cut_files, named_file, read_turnover, stored_turnover
from ..store.reels import cuts
from ..timeline.timecode import FrameRate

P = TypeVar("P", bound=ConformPlan)


def old_files(request: Request, sheet: CueSheet, reel: Head | None, new: CutFiles) -> CutFiles:
    """If the new cut has a movie and nothing else gives the old one's, that is the sheet's `picture`."""
    files = cut_files(request, "old_cut", "old_picture")
    stored = reel.cells.get("cut") if reel else None
    if files.movie or not new.movie or (stored and stored_turnover(stored).movie):
        return files
    try:
        with inside("/sheet"):
            picture = named_file(sheet, "picture")
    except HitpointError:
        if new.list_file:
            return files  # The lists need no movie.
        raise
    if picture and new.list_file and (not picture.path.exists() or picture.path == new.movie.path):
        return files
    return replace(files, movie=picture and replace(picture, field="/sheet/picture"))


def check_movies(*sides: CutFiles) -> None:
    """Refuses at once what cannot even be opened."""
    for file in (side.movie for side in sides if side.movie):
        with blaming(file.field):
            open_movie(file.path)


def old_turnover(files: CutFiles, reel: Head | None, rate: FrameRate) -> Turnover:
    """What the files give, and for the rest what the reel has kept. The two must be of one edit."""
    given = read_turnover(files, rate)
    if not (stored := reel.cells.get("cut") if reel else None):
        return given
    kept = stored_turnover(stored)
    cut = cuts.get(stored)
    if given.listed and kept.listed:
        fits = is_same_edit(kept.listed, given.listed, rate)
    else:
        fits = not (given.movie and kept.movie) or is_same_cut(kept.movie, given.movie, rate)
    if not fits:
        message = f"The reel fits {quoted(cut.name)}, and the old cut is another edit. It may be conformed already."
        hint = "Leave the old cut out. If the reel's own is wrong, first clear it: `cut.set` with a null `cut_id`."
        raise HitpointError("invalid_request", message, "/old_cut", hint)
    if not (given.listed or given.movie or kept.listed or kept.movie):
        message = f"The fingerprint of {quoted(cut.name)} is missing from the home folder."
        raise HitpointError("not_found", message, "/old_cut", "Give that movie as the old cut this once.")
    return Turnover(given.listed or kept.listed, given.movie or kept.movie)


def with_new_picture(plan: P, files: CutFiles, new: Turnover | None) -> P:
    """The old `picture` no longer fits the sheet. A reference movie made of it would be out of sync."""
    sheet = {key: value for key, value in plan.sheet.items() if key not in PICTURES}
    if picture := picture_keys(files, new):
        return plan.model_copy(update={"sheet": sheet | picture, "warnings": [*plan.warnings, *_old_name(plan)]})
    said = []
    if sheet != plan.sheet:
        said.append("The sheet's `picture` was of the old cut, so it is taken out. Set it to the new movie.")
    markers = sheet.get("markers") or []
    if movies := [name for name in markers if name.strip().lower() in (MOVIE, REVIEW_MOVIE)]:
        sheet["markers"] = [name for name in markers if name not in movies]
        named = " and ".join(f"`{name}`" for name in movies)
        said.append(f"The new cut has no movie, so `markers` loses {named}. Add that again once `picture` is set.")
    notices = [Notice(code="picture_cleared", text=" ".join(said))] if said else []
    return plan.model_copy(update={"sheet": sheet, "warnings": [*plan.warnings, *notices]})


def _old_name(plan: ConformPlan) -> list[Notice]:
    """A sheet that was spotted from a movie has that movie's name."""
    name = plan.sheet.get("name")
    if not (plan.old_cut and plan.old_cut.name == name != plan.new_cut.name):
        return []
    text = (
        f"The sheet is still named {quoted(plan.old_cut.name)}, like the old cut, and so are the track and the "
        f"reference movie that it gives for {quoted(plan.new_cut.name)}. Change its `name` before you hand them on."
    )
    return [Notice(code="named_like_old_cut", text=text)]


def picture_keys(files: CutFiles, turnover: Turnover | None) -> Json:
    """What a sheet that fits this cut says of its picture: nothing for a list alone, or for a guide track."""
    if not (files.movie and turnover and turnover.movie and turnover.movie.has_picture):
        return {}
    return {"picture_id": files.movie.asset_id} if files.movie.asset_id else {"picture": str(files.movie.path)}
