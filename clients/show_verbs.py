"""The verbs for work beyond one sheet: `render` of a show, and `deploy`."""

import os
import subprocess
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import read_sheet
from . import verbs
from .launch import SERVICE_VARIABLES
from .service import Json
from .terminal import print_error, print_fields, print_table, print_warnings, printable, shortened


def render(args: Namespace) -> int:
    args.sheet, *others = args.sheets
    if any(path.suffix.lower() in verbs.IMPORTED for path in args.sheets):
        if others:
            hint = "Make a sheet of it first, with `hitpoint import`."
            raise HitpointError(
                "invalid_request", "A cut, a marker list or a spreadsheet is rendered alone.", hint=hint
            )
        return verbs.render(args, verbs.read_imported(args))
    if args.fps:
        raise HitpointError(
            "invalid_request", "`--fps` is not for cue sheets.", hint="Set `timeline.fps` in the sheet."
        )
    if others:
        return _render_show(args, {"reels": [str(path.absolute()) for path in args.sheets]})
    document = read_sheet(args.sheet)
    if "reels" not in document.data:
        return verbs.render(args, document)
    args.source = str(args.sheet)
    args.lines = document.lines
    document.data.pop("idempotency_key", None)
    return _render_show(args, document.data)


def deploy(args: Namespace) -> int:
    command = [sys.executable, "-P", "-m", "hitpoint.service.deploy", args.name]
    if not os.environ.get("PREFECT_API_URL"):
        hint = "Set it to your Prefect server's API, like http://prefect.example:4200/api."
        raise HitpointError("invalid_settings", "PREFECT_API_URL is not set.", hint=hint)
    if os.name == "posix":
        os.execve(sys.executable, command, SERVICE_VARIABLES | os.environ)
    return subprocess.call(command)


def _render_show(args: Namespace, show: Json) -> int:
    job = verbs.run_tool("render_show", show | ({"dry_run": True} if args.dry_run else {}), out=args.out)
    if job["state"] == "stopped" and not args.json:
        print("Stopped. The reels already delivered and the takes already made are kept.", file=sys.stderr)
        return verbs.JOB_INCOMPLETE
    status = verbs.show_job(args, job, _print_show)
    return status or (0 if all(map(_is_good, job["result"]["reels"])) else verbs.JOB_INCOMPLETE)


def _is_good(reel: Json) -> bool:
    return not reel["error"] and all(cue.get("placement_check") != "failed" for cue in reel["result"]["cues"])


def _print_show(show: Json) -> None:
    reels = show["reels"]
    print_table(["Reel", "Cues", "New sounds", "Outcome"], map(_cells, reels), right=["Cues", "New sounds"])
    print()
    print_fields({"Reels": f"{len(reels) - show['failed_reels']} of {len(reels)}"})
    if any(reel["result"] and "folder" in reel["result"] for reel in reels):
        print_fields({"Folder": show["folder"]})
    for reel in reels:
        if reel["error"]:
            print(printable(f"{reel['path'] or reel['name']} failed:"), file=sys.stderr)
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
    outcome = f"in {Path(result['folder']).name}" if _is_good(reel) else "PLACEMENT FAILED"
    return [name, str(result["cue_count"]), str(result["generated"]), outcome]


def _lines(path: str | None) -> dict[str, int] | None:
    with suppress(HitpointError):
        return read_sheet(Path(path)).lines if path else None
