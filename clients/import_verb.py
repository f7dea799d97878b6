"""`hitpoint import`: a new sheet from a file."""

import sys
from argparse import Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from .picture_verbs import add_ignore_tracks, ignored_tracks
from .sheet_text import SHEET_SUFFIXES, fresh_text, save_new
from .terminal import say, say_aside
from .verbs import AddVerb, absolute, print_json, run_tool


def add_verbs(verb: AddVerb) -> None:
    read = verb(import_cues, "make a sheet from markers, cut points or a spotting list", name="import")
    read.add_argument("file", type=Path, metavar="FILE", help="a cut, a marker list or a spreadsheet")
    read.add_argument("--fps", help="the frame rate, if the file names none")
    read.add_argument("--points", help="markers, or cuts for a cue on every cut")
    add_ignore_tracks(read)
    read.add_argument("--start", metavar="TIMECODE", help="the track's start, if the file names none")
    read.add_argument("--style", help="for cues whose text describes no sound")
    read.add_argument("-o", "--out", type=Path, metavar="SHEET", help="save it here, and do not print it")


def import_cues(args: Namespace) -> int:
    request = {"fps": args.fps, "points": args.points, "start_timecode": args.start, "style": args.style}
    imported = run_tool("import_cues", request | {"path": absolute(args.file), "ignore_tracks": ignored_tracks(args)})
    if args.out:
        if args.out.suffix.lower() not in SHEET_SUFFIXES:
            raise HitpointError(
                "invalid_request", f"{args.out} is no name for a sheet.", hint="End it in .yaml or .json."
            )
        imported["path"] = str(save_new(args.out, fresh_text(imported["sheet"], args.out.suffix)))
    if args.json:
        print_json(imported)
        return 0
    say_aside(*(f"Note: {note}" for note in imported["notes"]))
    if args.out:
        say(f"{len(imported['sheet']['cues'])} cues in {imported['path']}")
    else:
        sys.stdout.buffer.write(fresh_text(imported["sheet"], ".yaml").encode())
    return 0
