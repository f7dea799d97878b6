"""`hitpoint conform` of a show file, or of one sheet to several cutdowns."""

from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.paths import user_path
from ..schema.sheet_file import Document, read_sheet, with_movie
from ..schema.text import file_stem
from .change_view import print_show_changes
from .render_verb import is_good, print_show
from .service import Json
from .sheet_text import SHEET_SUFFIXES, changed_text, fresh_text, nearby, save_new, with_nearby_paths, with_numbers
from .since_flags import keys_after_conform, require_earlier
from .verbs import JOB_INCOMPLETE, absolute, from_file, locate_errors, print_json, run_tool, show_job

_CUT_FLAGS = {"old_cut": "old", "new_cut": "new", "old_picture": "old_picture", "new_picture": "new_picture"}
_NONE = Path("-")


@dataclass(frozen=True)
class _Entry:
    asked: Json
    """As `conform_show` takes it."""
    path: Path | None = None
    document: Document | None = None


def conform_show(args: Namespace, document: Document, ignore_tracks: list[str] | None) -> int:
    is_show = "reels" in document.data
    listed = _listed(args, document) if is_show else [_Entry({}, args.sheet.absolute(), document)] * len(args.new)
    entries = [_with_sheet(entry, args) for entry in _with_cuts(listed, args, is_show=is_show)]
    locate_errors(args, args.sheet, document, "" if is_show else "/reels/0/sheet")
    name = document.data["name"]
    require_earlier(args, "render_show", document.data if is_show else {"reels": [str(args.sheet.absolute())]})
    names_file = args.out and args.out.suffix.lower() in SHEET_SUFFIXES
    folder = None if names_file else args.out
    request = {"name": name, "reels": [entry.asked for entry in entries], "dry_run": args.dry_run}
    files = from_file(args.sheet, holds="reels", reels=document.data["reels"]) if is_show else []
    for index, entry in enumerate(entries):
        files += from_file(entry.path, at=["reels", index, "sheet"], movie=args.movie) if entry.path else []
    job = run_tool("conform_show", request | {"ignore_tracks": ignore_tracks}, out=folder, files=files)
    if job["state"] != "complete" or args.dry_run:
        return show_job(args, job, print_show_changes)
    result = job["result"]
    kept = [(entry, reel) for entry, reel in zip(entries, result["reels"], strict=True) if reel["new_cut"]]
    homes = {reel["name"]: entry.path for entry, reel in zip(entries, result["reels"], strict=True)}
    for entry, reel in kept:
        if not reel["reel"]:
            like = entry.path or homes[reel["settings_from"]] or args.sheet
            target = args.out if names_file and not is_show and len(kept) == 1 else None
            reel["files"]["sheet"] = str(_save_sheet(entry, reel, target or _new_path(entry, reel, like, folder)))
    if is_show or len(kept) > 1:
        target = args.out if names_file else _new_show_path(args.sheet, folder)
        result["show_file"] = str(save_new(target, fresh_text(_new_show(name, kept, target.parent), target.suffix)))
    if not args.json:
        print_show_changes(result)
    if not args.render:
        return show_job(args, job, lambda _: None)
    return _render(args, job, name, [reel for _, reel in kept])


def _listed(args: Namespace, document: Document) -> list[_Entry]:
    from ..schema.show import Show  # Other verbs start without the models.
    from ..schema.validation import validate

    locate_errors(args, args.sheet, document)
    entries = []
    for reel in validate(Show, document.data).reels:
        asked = reel.model_dump(exclude={"path"}, exclude_defaults=True)
        entries.append(_Entry(asked, user_path(reel.path) if reel.path else None))
    return entries


def _with_cuts(entries: list[_Entry], args: Namespace, *, is_show: bool) -> list[_Entry]:
    """A flag is given once for each reel, in order. Further new cuts are new reels."""
    entries = entries + [_Entry({})] * (len(args.new or ()) - len(entries))
    for key, flag in _CUT_FLAGS.items():
        paths = getattr(args, flag) or []
        takers = [n for n, entry in enumerate(entries) if "new" in key or entry.path or "reel" in entry.asked]
        paths = paths * len(takers) if not is_show and "old" in key and len(paths) == 1 else paths
        if paths and len(paths) != len(takers):
            message = f"`--{flag.replace('_', '-')}` names {len(paths)} of {len(takers)} reels' files."
            raise HitpointError("invalid_request", message, hint="Give it once for each reel, in order; `-` is none.")
        for number, path in zip(takers, paths, strict=False):
            asked = entries[number].asked | {key: None if path == _NONE else absolute(path)}
            entries[number] = replace(entries[number], asked=asked)
    return entries


def _with_sheet(entry: _Entry, args: Namespace) -> _Entry:
    asked = entry.asked | ({"cutdown": True} if args.cutdown else {})
    if args.movie and "reel" in asked:
        hint = "Add `movie` to that reel's `markers`, and leave `--movie` out."
        raise HitpointError("invalid_request", f"`--movie` is for sheets, and {asked['reel']} is stored.", hint=hint)
    if not entry.path:
        return replace(entry, asked=asked)
    args.source = str(entry.path)
    document = entry.document or read_sheet(entry.path)
    return _Entry(asked | {"sheet": with_movie(document.data) if args.movie else document.data}, entry.path, document)


def _new_path(entry: _Entry, reel: Json, like: Path, folder: Path | None) -> Path:
    """Beside the old sheet, or for a new reel beside the one that it came from."""
    cut = file_stem(reel["new_cut"]["name"])
    if not entry.path:
        stem = f"{file_stem(reel['name'])}.{cut}" if entry.asked.get("name") else cut
    else:
        stem = entry.path.stem.removesuffix(f".{(reel['old_cut'] or {}).get('name')}") + f".{cut}"
    return (folder or like.parent) / f"{stem}{like.suffix}"


def _save_sheet(entry: _Entry, reel: Json, target: Path) -> Path:
    if not (entry.path and entry.document):
        sheet = with_numbers(with_nearby_paths(reel["sheet"], target.parent))
        return save_new(target, fresh_text(sheet, target.suffix))
    left = {cue["old_index"] for cue in reel["left"]}
    return save_new(target, changed_text(entry.path, entry.document.data, reel["sheet"], target, left))


def _new_show_path(show: Path, folder: Path | None) -> Path:
    stem = show.stem.partition(".conformed")[0]
    return (folder or show.parent) / f"{stem}.conformed{show.suffix}"


def _new_show(name: str, kept: list[tuple[_Entry, Json]], folder: Path) -> Json:
    """It names the cut that each sheet now fits, so that the next conform needs only the new ones."""
    reels = []
    starts = [(entry.path, entry.asked.get("reel"), entry.asked.get("old_cut")) for entry, _ in kept]
    for (entry, reel), start in zip(kept, starts, strict=True):
        is_version = entry.asked.get("cutdown") or (any(start) and starts.count(start) > 1)
        alone = {"cutdown": True} if is_version else {}
        if reel["reel"]:
            reels.append({"reel": reel["reel"]} | alone)
            continue
        files = {"path": reel["files"]["sheet"], "old_cut": entry.asked.get("new_cut") or entry.asked["new_picture"]}
        tracks = [track.removeprefix("new:") for track in entry.asked.get("ignore_tracks", ()) if "old:" not in track]
        line: Json = {key: nearby(folder, Path(path)) for key, path in files.items()}
        reels.append(line | ({"ignore_tracks": tracks} if tracks else {}) | alone)
    return {"format_version": 1, "name": name, "reels": reels}


def _render(args: Namespace, job: Json, name: str, reels: list[Json]) -> int:
    args.source = ""
    args.lines = None
    show = {
        "name": name,
        "reels": [{"reel": reel["reel"]} if reel["reel"] else reel["files"]["sheet"] for reel in reels],
    }
    rendered = job["render"] = run_tool(
        "render_show", show | keys_after_conform(args), out=Path(job["result"]["folder"])
    )
    if args.json:
        print_json(job)
    else:
        print()
        show_job(args, rendered, print_show)
    return 0 if rendered["state"] == "complete" and all(map(is_good, rendered["result"]["reels"])) else JOB_INCOMPLETE
