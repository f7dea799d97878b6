"""`hitpoint import`: a new sheet from a file."""

import sys
from argparse import Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.hints import SPOT_IT
from .picture_verbs import add_ignore_tracks, ignored_tracks
from .service import Json
from .sheet_text import SHEET_SUFFIXES, fresh_text, nearby, save_new
from .terminal import say, say_aside
from .verbs import AddVerb, absolute, print_json, run_tool, show_job


def add_verbs(verb: AddVerb) -> None:
    read = verb(import_cues, "make a sheet from a movie, markers, cut points or a spotting list", name="import")
    read.add_argument("file", type=Path, metavar="FILE", help="a movie, a cut, a marker list or a spreadsheet")
    read.add_argument("--fps", help="the frame rate, if the file names none")
    read.add_argument("--points", help="markers; cuts, for a cue on every cut; or hits, to have a movie's suggested")
    read.add_argument("--most", type=int, metavar="N", help="of a movie's cuts or hits, keep only this many")
    add_ignore_tracks(read)
    read.add_argument("--start", metavar="TIMECODE", help="the track's start, if the file names none")
    read.add_argument("--style", help="for cues whose text describes no sound")
    read.add_argument("-o", "--out", type=Path, metavar="SHEET", help="save it here, and do not print it")


def import_cues(args: Namespace) -> int:
    if args.out and args.out.suffix.lower() not in SHEET_SUFFIXES:
        raise HitpointError("invalid_request", f"{args.out} is no name for a sheet.", hint="End it in .yaml or .json.")
    request = {"fps": args.fps, "points": args.points, "start_timecode": args.start, "style": args.style}
    request["path"] = absolute(args.file)
    if imported := _read_list(args, request):
        return _deliver(args, imported)
    if ignored_tracks(args):
        raise HitpointError("invalid_request", "A movie has no tracks to ignore.", hint="Leave `--ignore-tracks` out.")
    job = run_tool("spot_picture", request | {"most": args.most})
    return _deliver(args, job["result"]) if job["state"] == "complete" else show_job(args, job, print_json)


def _read_list(args: Namespace, request: Json) -> Json | None:
    """None if it is a movie, which only the service can tell."""
    if args.most is not None or (args.points or "").lower() == "hits":
        return None
    try:
        return run_tool("import_cues", request | {"ignore_tracks": ignored_tracks(args)})
    except HitpointError as error:
        if error.hint != SPOT_IT:
            raise
        return None


def _deliver(args: Namespace, imported: Json) -> int:
    if args.out:
        sheet = imported["sheet"]
        picture = {"picture": nearby(args.out.parent, Path(sheet["picture"]))} if "picture" in sheet else {}
        imported["path"] = str(save_new(args.out, fresh_text(sheet | picture, args.out.suffix)))
    if args.json:
        print_json(imported)
        return 0
    say_aside(*(f"Note: {note}" for note in imported["notes"]))
    if args.out:
        say(f"{len(imported['sheet']['cues'])} cues in {imported['path']}")
    else:
        sys.stdout.buffer.write(fresh_text(imported["sheet"], ".yaml").encode())
    return 0
