"""`hitpoint read-session`: a mixer's edits come back into a sheet or a stored reel."""

from argparse import Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import read_sheet
from .service import Json
from .sheet_text import SHEET_SUFFIXES, changed_text, save_new
from .terminal import print_fields, print_table, print_warnings, say
from .verbs import AddVerb, absolute, from_file, locate_errors, run_tool, show_job


def add_verbs(verb: AddVerb) -> None:
    command = verb(read_session, "carry a mixer's edits back into a sheet or a stored reel", name="read-session")
    command.add_argument("session", type=Path, metavar="SESSION", help="the AAF or Reaper project that the mixer saved")
    into = command.add_mutually_exclusive_group(required=True)
    into.add_argument("--sheet", type=Path, metavar="SHEET", help="the sheet that was delivered; it is left as it is")
    into.add_argument("--reel", metavar="REEL", help="a stored reel, which is changed in one step")
    about = "the folder that the mixer got; default: a reel's last delivery"
    command.add_argument("--delivery", type=Path, metavar="FOLDER", help=about)
    command.add_argument("-o", "--out", type=Path, metavar="PATH", help="a name or a folder for the new sheet")
    about = "take the mixer's edit also where the cue has changed since the delivery"
    command.add_argument("--overwrite", action="store_true", help=about)
    command.add_argument("--dry-run", action="store_true", help="only show the edits")


def read_session(args: Namespace) -> int:
    if args.reel and args.out:
        raise HitpointError("invalid_request", "A reel is changed in place.", hint="Leave `--out` out.")
    document = read_sheet(args.sheet) if args.sheet else None
    if document:
        locate_errors(args, args.sheet, document, "/sheet")
    request = {
        "sheet": document and document.data,
        "reel": args.reel,
        "delivery": absolute(args.delivery),
        "session": absolute(args.session),
        "overwrite": args.overwrite,
        "dry_run": args.dry_run,
    }
    job = run_tool("read_session", request, files=from_file(args.sheet, at=["sheet"]) if args.sheet else [])
    if document and job["state"] == "complete" and not args.dry_run:
        target = _new_name(args.sheet, args.out)
        # A sheet with no name takes its file's, so the name is written out.
        nameless = {key: value for key, value in document.data.items() if key != "name"}
        text = changed_text(args.sheet, nameless, job["result"]["sheet"], target)
        job["result"]["sheet_file"] = str(save_new(target, text))
    return show_job(args, job, _print_edits)


def _new_name(sheet: Path, out: Path | None) -> Path:
    if out and out.suffix.lower() in SHEET_SUFFIXES:
        return out
    return (out or sheet.parent) / f"{sheet.stem.removesuffix('.mixed')}.mixed{sheet.suffix}"


def _print_edits(result: Json) -> None:
    cues = [cue for cue in result["cues"] if cue["status"] != "unchanged"]
    rows = [[cue["id"], cue["name"], cue["timecode"] or "", cue["status"], cue["summary"]] for cue in cues]
    print_table(["Cue", "Name", "HIT", "Status", "Carried"], rows, if_empty="The mixer has changed no cue.")
    print()
    print_fields(
        {
            "Cues": ", ".join(f"{count} {status}" for status, count in result["counts"].items() if count),
            "Reel": result["version"] and f"{result['reel']}, version {result['version']}",
            "To apply it": result["plan"] and f"hitpoint reel apply {result['plan']['plan_id']}",
            "New sheet": result.get("sheet_file"),
        }
    )
    cues_by_text: dict[str, list[str]] = {}
    for notice in result["not_carried"]:
        cues_by_text.setdefault(notice["text"], []).extend(filter(None, [notice["cue"]]))
    for text, ids in cues_by_text.items():
        say(f"{', '.join(['Not carried', *ids])}: {text}")
    print_warnings(result["warnings"])
