"""`hitpoint render`: of a sheet, of a list to import, or of a show."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import anchor_paths, read_sheet
from .delivery_view import change_counts, print_delivery, print_plan
from .service import Json
from .since_flags import add_since, since_keys
from .terminal import print_error, print_fields, print_table, print_warnings, say_aside, shortened
from .verbs import IMPORTED, JOB_INCOMPLETE, AddVerb, absolute, add_out, from_file, locate_errors, run_tool, show_job


def add_verbs(verb: AddVerb) -> None:
    command = verb(render, "render cue sheets: track, clips, timelines and reports")
    command.add_argument("sheets", type=Path, nargs="+", metavar="SHEET", help="a sheet, a show, or a list to import")
    command.add_argument("--fps", help="the frame rate of a list to import")
    command.add_argument("--dry-run", action="store_true", help="check the sheet and estimate the work")
    add_since(command)
    add_out(command)


def render(args: Namespace) -> int:
    request = _read_request(args) | since_keys(args) | ({"dry_run": True} if args.dry_run else {})
    # A key guards a program's retries. A person who runs the command again wants the sheet as it is now.
    request.pop("idempotency_key", None)
    if "reels" in request:
        return _render_show(args, request)
    job = run_tool("render_cue_sheet", request, out=args.out, files=_source(args))
    status = show_job(args, job, print_delivery if job["job_id"] else print_plan)
    return status or (0 if _is_placed(job["result"]) else JOB_INCOMPLETE)


def _read_request(args: Namespace) -> Json:
    first, *others = args.sheets
    if any(path.suffix.lower() in IMPORTED for path in args.sheets):
        if others:
            hint = "Make a sheet of it first, with `hitpoint import`."
            raise HitpointError(
                "invalid_request", "A cut, a marker list or a spreadsheet is rendered alone.", hint=hint
            )
        imported = run_tool("import_cues", {"path": absolute(first), "fps": args.fps})
        say_aside(*(f"Note: {note}" for note in imported["notes"]))
        anchor_paths(imported["sheet"], first.absolute().parent)
        return imported["sheet"]
    if args.fps:
        hint = "Set `timeline.fps` in the sheet."
        raise HitpointError("invalid_request", "`--fps` is not for cue sheets.", hint=hint)
    if others:
        return {"reels": [absolute(path) for path in args.sheets]}
    document = read_sheet(first)
    locate_errors(args, first, document)
    return document.data


def _source(args: Namespace) -> list[Json]:
    """Several sheets are sent by their paths."""
    first, *others = args.sheets
    holds = "list" if first.suffix.lower() in IMPORTED else "sheet"
    return [] if others else from_file(first, holds=holds, fps=args.fps, overrides=since_keys(args))


def _render_show(args: Namespace, show: Json) -> int:
    job = run_tool("render_show", show, out=args.out, files=_source(args))
    return show_job(args, job, print_show) or (0 if all(map(is_good, job["result"]["reels"])) else JOB_INCOMPLETE)


def _is_placed(delivery: Json) -> bool:
    return all(cue.get("placement_check") != "failed" for cue in delivery["cues"])


def is_good(reel: Json) -> bool:
    return not reel["error"] and _is_placed(reel["result"])


def print_show(show: Json) -> None:
    reels = show["reels"]
    print_table(["Reel", "Cues", "New sounds", "Outcome"], map(_cells, reels), right=["Cues", "New sounds"])
    print()
    has_files = any(reel["result"] and "folder" in reel["result"] for reel in reels)
    fields = {
        "Reels": f"{len(reels) - show['failed_reels']} of {len(reels)}",
        "With no cue": ", ".join(show["empty_reels"]),
        "To remove": ", ".join(show.get("removed_reels", ())),
        "Folder": has_files and show["folder"],
    }
    print_fields({name: value for name, value in fields.items() if value})
    for reel in reels:
        if reel["error"]:
            say_aside(f"{reel['path'] or reel['name']} failed:")
            print_error(HitpointError.from_json(reel["error"]), reel["path"] or "", _lines(reel["path"]))
        else:
            notes = reel["result"]["warnings"]
            print_warnings([note | {"cue": f"{reel['name']} {note['cue'] or ''}".strip()} for note in notes])


def _cells(reel: Json) -> list[str]:
    name = shortened(reel["name"], 40)
    result = reel["result"]
    if not result:
        return [name, "", "", "FAILED"]
    if "folder" not in result:
        return [name, str(result["cue_count"]), str(result["new_sounds"]), "valid (dry run)"]
    outcome = f"in {Path(result['folder']).name}" if is_good(reel) else "PLACEMENT FAILED"
    if changes := result.get("changes"):
        outcome += f": {change_counts(changes)}"
    return [name, str(result["cue_count"]), str(result["generated"]), outcome]


def _lines(path: str | None) -> dict[str, int] | None:
    with suppress(HitpointError):
        return read_sheet(Path(path)).lines if path else None
