"""Reads the earlier delivery that `since` names. Only its result is read, so the folder may have been moved."""

import json
import os
import re
from pathlib import Path, PureWindowsPath

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.changes import LEDGER_FORMAT, EarlierDelivery, HeldClip, Ledger
from ..schema.delivery import REPORT_FORMAT
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.paths import user_path
from ..schema.text import quoted
from ..store.database import transaction
from ..store.moves import whereabouts

_LARGEST_RESULT = 64_000_000
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def read_deliveries(since: str, exports: Path) -> list[EarlierDelivery]:
    """Those in a folder, newest first, or the one that a result file tells of."""
    found = []
    for path, result in _results(since, exports, "result", "cue_sheet"):
        try:
            ledger = _ledger(result, path)
        except _DAMAGE:
            raise _damaged(path) from None
        if not ledger.by_agent:
            caller().require_takes("/since")
        found.append(EarlierDelivery(folder=str(path.parent), ledger=ledger))
    return sorted(found, key=lambda one: one.ledger.created.timestamp() if one.ledger.created else 0, reverse=True)


def read_results(folder: str, exports: Path) -> list[tuple[Path, Json]]:
    """Each result file of a cue sheet in a folder, with all that it holds. The last one comes first."""
    return _results(folder, exports, "result", "cue_sheet")


def read_show(since: str, exports: Path) -> list[tuple[str, Path]]:
    """The name and the result file of each reel that a show's folder holds, from its last delivery."""
    reels: list[tuple[str, Path]] = []
    for path, show in _results(since, exports, "show", "show"):
        later = {name for name, _ in reels}
        try:
            delivered = [reel for reel in show["reels"] if reel["result"] and reel["name"] not in later]
            reels += [(str(reel["name"]), _moved_with(path, reel["result"]["manifest"])) for reel in delivered]
        except _DAMAGE:
            raise _damaged(path) from None
    return reels


def _moved_with(show: Path, manifest: str) -> Path:
    *_, folder, name = PureWindowsPath(manifest).parts
    return show.parent / folder / name


def _results(since: str, exports: Path, stem: str, kind: str) -> list[tuple[Path, Json]]:
    """The highest number comes first."""
    try:
        named = exports / since if caller().is_agent else user_path(since).absolute()
        with transaction() as db:
            path = _allowed(whereabouts(db, named, Home.current().root), exports)
        paths = [path] if path.is_file() else _numbered(path, stem)
        results = [(path, _read(_allowed(path, exports))) for path in paths]
    except (OSError, ValueError) as error:
        message = f"Cannot read the earlier delivery {since}: {getattr(error, 'strerror', error)}."
        raise HitpointError("not_found", message, "/since", "Name the folder of an earlier delivery.") from None
    if not (results := [(path, result) for path, result in results if result.get("type") == kind]):
        what = "a show" if kind == "show" else "a cue sheet"
        hint = f"Name a folder that has the `{stem}.json` of one."
        if kind != "show" and (path / "show.json").is_file():
            what += ", but a show, whose reels each have a subfolder"
        raise HitpointError("invalid_request", f"{path} holds no delivery of {what}.", "/since", hint)
    return results


def _allowed(path: Path, exports: Path) -> Path:
    if caller().is_agent and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(exports)):
        message = "An agent can name only a delivery inside the exports folder."
        raise HitpointError("invalid_request", message, "/since", "Give the `folder` of an earlier result.")
    return path


def _numbered(folder: Path, stem: str) -> list[Path]:
    matches = {path: re.fullmatch(rf"{stem}(?: ([0-9]+))?\.json", path.name) for path in folder.iterdir()}
    numbers = {path: int(match[1] or 1) for path, match in matches.items() if match}
    return sorted(numbers, key=numbers.__getitem__, reverse=True)


def _read(path: Path) -> Json:
    if not path.is_file() or path.stat().st_size > _LARGEST_RESULT:
        raise _damaged(path)
    try:
        result = json.loads(path.read_bytes())
        is_later = result.get("format_version", 0) > REPORT_FORMAT
        is_later |= (result.get("ledger") or {}).get("format_version", 0) > LEDGER_FORMAT
    except _DAMAGE:
        raise _damaged(path) from None
    if is_later:
        raise HitpointError("invalid_request", f"{path} was written by a later Hitpoint.", "/since", "Update Hitpoint.")
    return result


def _ledger(result: Json, path: Path) -> Ledger:
    if result.get("ledger"):
        return Ledger.model_validate(result["ledger"])
    if result.get("other_cue_sources") or result.get("changes"):
        raise _damaged(path)
    track = result["track"]
    return Ledger(
        name=result["name"],
        created=None,
        by_agent=False,
        sample_rate=track["sample_rate"],
        gain_db=track["gain_db"],
        coding={},
        cue_marks=[],
        clips=[_held(cue, track) for cue in result["cues"]],
    )


def _held(cue: Json, track: Json) -> HeldClip:
    """From a result that has no ledger. It does not say what a clip's samples are."""
    clip = cue["clip"]
    file = clip or track
    return HeldClip(
        id=cue["id"],
        name=cue["name"],
        track=cue.get("track"),
        file=clip and PureWindowsPath(clip["path"]).name,
        reel=clip and clip["reel"],
        sound=None,
        coding=None,
        time_reference=file["time_reference"],
        duration_samples=file["duration_samples"],
        hit_offset_samples=clip["hit_offset_samples"] if clip else cue["hit_sample"],
        sounding=(0, 0),
        start_timecode=file["start_timecode"],
        hit_timecode=cue["hit_timecode"],
    )


def _damaged(path: Path) -> HitpointError:
    message = f"{quoted(path.name)} in {path.parent} is damaged, or is not Hitpoint's."
    return HitpointError("invalid_request", message, "/since", "Restore it, or do without that delivery.")
