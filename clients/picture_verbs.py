"""`hitpoint conform`: a sheet, or a whole show, follows the picture."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import Document, read_sheet, with_movie
from ..schema.text import quoted
from .change_view import print_changes
from .delivery_view import print_delivery
from .service import Json
from .sheet_text import SHEET_SUFFIXES, changed_text, save_new
from .show_conform import conform_show
from .since_flags import add_since, keys_after_conform, require_earlier
from .verbs import IMPORTED, JOB_INCOMPLETE, AddVerb, absolute, from_file, locate_errors, print_json, run_tool, show_job

_A_CUT = "a movie, a guide track, or an EDL, .otio, FCP7 XML, AAF or FCPXML file"


def add_verbs(verb: AddVerb) -> None:
    follow = verb(conform, "move the cues of a sheet, or of a show's reels, to a new cut of the picture")
    follow.add_argument("sheet", type=Path, metavar="SHEET", help="a sheet or a show; it is left as it is")
    old = "the cut that the sheet fits; default: its `picture`. For a show, once for each reel"
    new = (
        f"{_A_CUT}. For a show, once for each reel, with - for one that is gone. With --cutdown, once for each version"
    )
    follow.add_argument("--old", type=Path, action="append", metavar="CUT", help=old)
    follow.add_argument("--new", type=Path, action="append", metavar="CUT", help=new)
    add_pictures(follow, "append")
    follow.add_argument("--cutdown", action="store_true", help="the new cut is a short version, so most cues may go")
    follow.add_argument(
        "-o", "--out", type=Path, metavar="PATH", help="a name for the new sheet or show, or a folder for all"
    )
    add_ignore_tracks(follow)
    follow.add_argument("--movie", action="store_true", help="the new sheet asks for a reference movie")
    either = follow.add_mutually_exclusive_group()
    either.add_argument("--render", action="store_true", help="deliver the new sheet at once")
    either.add_argument("--dry-run", action="store_true", help="only show the changes")
    add_since(follow)


def add_pictures(command: ArgumentParser, action: str = "store") -> None:
    for which in ("old", "new"):
        about = f"the {which} cut's movie, to check its list"
        command.add_argument(f"--{which}-picture", type=Path, action=action, metavar="MOVIE", help=about)


def named_cuts(args: Namespace) -> Json:
    paths = {"old_cut": args.old, "new_cut": args.new, "old_picture": args.old_picture, "new_picture": args.new_picture}
    return {key: absolute(path) for key, path in paths.items()} | {"ignore_tracks": ignored_tracks(args)}


def add_ignore_tracks(command: ArgumentParser) -> None:
    about = "video tracks that are no part of the edit, like V3 or V3,V4; it may be repeated"
    command.add_argument("--ignore-tracks", "--ignore-track", action="append", metavar="TRACKS", help=about)


def ignored_tracks(args: Namespace) -> list[str] | None:
    return [track for tracks in args.ignore_tracks or () for track in tracks.split(",")] or None


def conform(args: Namespace) -> int:
    if args.sheet.suffix.lower() in IMPORTED:
        hint = "Make a sheet of it with `hitpoint import FILE -o SHEET.yaml`, and conform that."
        raise HitpointError("invalid_request", "A conform needs a YAML or JSON sheet.", hint=hint)
    cuts = {flag: getattr(args, flag) or [None] for flag in ("old", "new", "old_picture", "new_picture")}
    if not (args.cutdown or (args.sheet.is_file() and "reels" in read_sheet(args.sheet).data)):
        _refuse_repeats(cuts)
    document = read_sheet(args.sheet)
    if "reels" not in document.data and not args.new:
        raise HitpointError("invalid_request", "A conform needs the new cut.", hint="Give it with `--new`.")
    if "reels" in document.data or args.cutdown:
        return conform_show(args, document, ignored_tracks(args))
    vars(args).update({flag: paths[0] for flag, paths in cuts.items()})
    return _conform_sheet(args, document)


def _refuse_repeats(cuts: dict[str, list[Path] | list[None]]) -> None:
    for flag, (first, *others) in cuts.items():
        if other := next((path for path in others if path != first), None):
            message = f"`--{flag.replace('_', '-')}` is given twice, as {quoted(str(first))} and {quoted(str(other))}."
            hint = "A sheet has one new cut. For several versions add `--cutdown`, and for several reels give a show."
            raise HitpointError("invalid_request", message, hint=hint)


def _conform_sheet(args: Namespace, document: Document) -> int:
    locate_errors(args, args.sheet, document, "/sheet")
    require_earlier(args, "render_cue_sheet", document.data)
    names_sheet = args.out and args.out.suffix.lower() in SHEET_SUFFIXES
    folder = None if names_sheet else args.out
    sheet = with_movie(document.data) if args.movie else document.data
    request = {"sheet": sheet, **named_cuts(args), "dry_run": args.dry_run}
    job = run_tool(
        "conform_cue_sheet", request, out=folder, files=from_file(args.sheet, at=["sheet"], movie=args.movie)
    )
    if job["state"] != "complete" or args.dry_run:
        return show_job(args, job, print_changes)
    result = job["result"]
    stem = args.sheet.stem.removesuffix(f".{result['old_cut']['name']}") + f".{args.new.stem}"
    target = args.out if names_sheet else (folder or args.sheet.parent) / f"{stem}{args.sheet.suffix}"
    result["files"]["sheet"] = str(save_new(target, changed_text(args.sheet, document.data, result["sheet"], target)))
    if not args.json:
        print_changes(result)
    if not args.render:
        return show_job(args, job, lambda _: None)
    return render_conformed(args, job, result["sheet"], saved=result["files"]["sheet"])


def render_conformed(args: Namespace, job: Json, sheet: Json, saved: str | None = None) -> int:
    """Into the folder of the conform's reports. `saved` is the new sheet's file."""
    args.source = ""
    args.lines = None
    keys = keys_after_conform(args)
    files = from_file(saved, overrides=keys) if saved else []
    job["render"] = run_tool("render_cue_sheet", sheet | keys, out=Path(job["result"]["folder"]), files=files)
    if args.json:
        print_json(job)
        return 0 if job["render"]["state"] == "complete" else JOB_INCOMPLETE
    print()
    return show_job(args, job["render"], print_delivery)
