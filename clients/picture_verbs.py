"""`hitpoint conform`: a sheet follows the picture."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import read_sheet
from .delivery_view import print_delivery
from .service import Json
from .sheet_text import SHEET_SUFFIXES, changed_text, save_new
from .terminal import print_fields, print_table, print_warnings, say, shortened
from .verbs import IMPORTED, JOB_INCOMPLETE, AddVerb, absolute, locate_errors, print_json, run_tool, show_job

_ORDER = ("review", "removed", "moved")
_MOST_LISTED = 25
_A_CUT = "a movie, a guide track, or an EDL, .otio, FCP7 XML, AAF or FCPXML file"


def add_verbs(verb: AddVerb) -> None:
    follow = verb(conform, "move a sheet's cues to a new cut of the picture")
    follow.add_argument("sheet", type=Path, metavar="SHEET", help="it is left as it is")
    follow.add_argument("--old", type=Path, metavar="CUT", help="the cut that the sheet fits; default: its `picture`")
    follow.add_argument("--new", type=Path, required=True, metavar="CUT", help=_A_CUT)
    add_pictures(follow)
    follow.add_argument("-o", "--out", type=Path, metavar="PATH", help="a name for the new sheet, or a folder for all")
    add_ignore_tracks(follow)
    follow.add_argument("--movie", action="store_true", help="the new sheet asks for a reference movie")
    either = follow.add_mutually_exclusive_group()
    either.add_argument("--render", action="store_true", help="deliver the new sheet at once")
    either.add_argument("--dry-run", action="store_true", help="only show the changes")


def add_pictures(command: ArgumentParser) -> None:
    for which in ("old", "new"):
        about = f"the {which} cut's movie, to check its list"
        command.add_argument(f"--{which}-picture", type=Path, metavar="MOVIE", help=about)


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
    document = read_sheet(args.sheet)
    locate_errors(args, args.sheet, document, "/sheet")
    names_sheet = args.out and args.out.suffix.lower() in SHEET_SUFFIXES
    folder = None if names_sheet else args.out
    markers = document.data.get("markers") or []
    wants_movie = args.movie and isinstance(markers, list) and "movie" not in markers
    sheet = document.data | ({"markers": [*markers, "movie"]} if wants_movie else {})
    request = {"sheet": sheet, **named_cuts(args), "dry_run": args.dry_run}
    job = run_tool("conform_cue_sheet", request, out=folder)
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
    args.source = ""
    args.lines = None
    job["render"] = run_tool("render_cue_sheet", result["sheet"], out=Path(result["folder"]))
    if args.json:
        print_json(job)
        return 0 if job["render"]["state"] == "complete" else JOB_INCOMPLETE
    print()
    return show_job(args, job["render"], print_delivery)


def print_changes(result: Json) -> None:
    if doubt := result.get("doubt"):
        say(f"Check this first. {doubt}", "")
    changed = sorted(
        (cue for cue in result["cues"] if cue["status"] in _ORDER), key=lambda c: _ORDER.index(c["status"])
    )
    listed = changed[: max(_MOST_LISTED, result["counts"]["review"] + result["counts"]["removed"])]
    if listed:
        print_table(["Cue", "Name", "Was", "Now", "Frames", "Status", "Why"], map(_cells, listed), right=["Frames"])
        print(f"... and {len(changed) - len(listed)} more that moved.\n" * (len(changed) > len(listed)))
    shots = [f"{shortened(shot['name'], 30)} at {shot['timecode']}" for shot in result["new_shots"]]
    files = result.get("files", {})
    print_fields(
        {
            "Cues": ", ".join(f"{count} {status}" for status, count in result["counts"].items() if count),
            "Picture": "{start_timecode} to {end_timecode}, {shots} shots".format(**result["new_cut"]),
            "New, with no cue": ", ".join(shots[:5]) + (f" and {len(shots) - 5} more" if shots[5:] else "") or None,
            "Frames to review": "\n".join(files.get("review_frames", ())) or None,
            "Reel": result["reel"] and f"{result['reel']}, version {result['version']}",
            "To apply it": result["plan"] and f"hitpoint reel apply {result['plan']['plan_id']}",
            "New sheet": files.get("sheet"),
            "Report and change EDL": result.get("folder"),
        }
    )
    print_warnings([warning for warning in result["warnings"] if warning["text"] != doubt])


def _cells(cue: Json) -> list[str]:
    shift = "" if cue["shift_frames"] is None else f"{cue['shift_frames']:+}"
    reason = cue["reason"] + (f" Or: {', '.join(cue['alternatives'])}." if cue["alternatives"] else "")
    names = [shortened(cue["id"], 16), shortened(cue["name"], 24)]
    return [*names, cue["old_timecode"], cue["new_timecode"] or "", shift, cue["status"], reason]
