"""What each verb of the command line does. A verb returns its exit status."""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home, setting_variables
from ..schema.sheet_file import Document, anchor_paths, read_document, read_stream
from .connect import connect, find_service, is_running, stop_service
from .delivery_view import print_delivery, print_plan
from .launch import SERVICE_COMMAND, SERVICE_VARIABLES
from .service import Json
from .terminal import print_error, print_fields, printable, progress_display

AddVerb = Callable[..., ArgumentParser]
JOB_INCOMPLETE = 5
IMPORTED = (".csv", ".tsv", ".txt", ".xlsx", ".edl", ".xml", ".fcpxml", ".otio", ".aaf")
_JOB_READERS = {"get_job", "wait_for_job", "cancel_job"}


def print_json(document: Json) -> None:
    print(json.dumps(document, indent=2))


def run_tool(tool: str, arguments: Json, *, out: Path | None = None, timeout_s: float | None = None) -> Json:
    """A tool's result; for a job, `{job_id, state, result}` at its end, and any `error` and `partial`."""
    with progress_display() as progress:
        service = connect(progress, even_outdated=tool in {*_JOB_READERS, "list_jobs"})
        answer = service.call(tool, arguments, out=out and out.absolute())
        if "job_id" not in answer or tool in _JOB_READERS:
            return answer
        try:
            job = service.finish(answer, progress, timeout_s)
        except KeyboardInterrupt:
            progress("Stopping", 0, 0)
            job = service.call("cancel_job", {"job_id": answer["job_id"]})
    return {key: job[key] for key in ("job_id", "state", "result")} | {
        k: job[k] for k in ("error", "partial") if job[k]
    }


def show_result(args: Namespace, result: Json, show: Callable[[Json], None]) -> int:
    (print_json if args.json else show)(result)
    return 0


def show_job(args: Namespace, job: Json, show: Callable[[Json], None]) -> int:
    if args.json:
        print_json(job)
    elif job["state"] == "complete":
        show(job["result"])
    elif job.get("error"):
        print_error(HitpointError.from_json(job["error"]), args.source, args.lines)
    else:
        print("Stopped. No files were delivered; the takes already made are kept.", file=sys.stderr)
    return 0 if job["state"] == "complete" else JOB_INCOMPLETE


def render(args: Namespace, document: Document) -> int:
    args.source = str(args.sheet)
    args.lines = document.lines
    # A key guards a program's retries. A person who runs the command again wants the sheet as it is now.
    document.data.pop("idempotency_key", None)
    job = run_tool("render_cue_sheet", document.data | ({"dry_run": True} if args.dry_run else {}), out=args.out)
    status = show_job(args, job, print_delivery if job["job_id"] else print_plan)
    misplaced = not status and any(cue.get("placement_check") == "failed" for cue in job["result"]["cues"])
    return JOB_INCOMPLETE if misplaced else status


def read_imported(args: Namespace) -> Document:
    path = args.sheet.absolute()
    imported = run_tool("import_cues", {"path": str(path), "fps": args.fps})
    for note in imported["notes"]:
        print(printable(f"Note: {note}"), file=sys.stderr)
    anchor_paths(imported["sheet"], path.parent)
    return Document(imported["sheet"])


def call(args: Namespace) -> int:
    arguments: Json = {}
    if args.file == "-":
        arguments = read_stream(sys.stdin.buffer, is_json=True, folder=Path.cwd()).data
    elif args.file:
        arguments = read_document(Path(args.file)).data
    answer = run_tool(args.tool, arguments, out=args.out, timeout_s=args.timeout)
    print_json(answer)
    if args.tool == "render_show" and (answer["result"] or {}).get("failed_reels"):
        return JOB_INCOMPLETE
    return JOB_INCOMPLETE if args.tool not in _JOB_READERS and answer.get("state", "complete") != "complete" else 0


def status(args: Namespace) -> int:
    if args.no_start and not find_service(Home.current()):
        raise HitpointError("app_not_running", "The service is not running.", hint="Any other command starts it.")
    state = run_tool("studio_status", {})
    if args.json:
        print_json(state)
        return 0
    fields = {
        "Hitpoint": f"{state['version']}, process {state['service']['pid']}",
        "Jobs": ", ".join(state["jobs"]) or "none running",
        "Takes": state["takes"],
        "Home": state["service"]["home"],
        "Exports": state["exports"]["root"],
        "Prefect UI": state["prefect"]["url"],
        "Log": state["service"]["log"],
    }
    print_fields(fields)
    return 0


def dashboard(args: Namespace) -> int:
    with progress_display() as progress:
        service = connect(progress)
    prefect = service.call("studio_status")["prefect"]
    links = service.post("/dashboard-links", {"variables": setting_variables()})
    password = Path(prefect["login_file"]).read_text() if prefect["login_file"] else None
    if args.json:
        print_json({"url": links["url"], "prefect_url": prefect["url"], "password": password})
    else:
        print(f"The Prefect UI is at {prefect['url']}" + (f" and asks once for {password}" if password else ""))
        print(f"This link logs you in to the dashboard, within 5 minutes:\n{links['url']}", flush=True)
    if not args.no_open:
        import webbrowser

        webbrowser.open(links["once"])
    return 0


def serve(args: Namespace) -> int:
    home = Home.current()
    home.require_writable()
    if is_running(home):
        raise HitpointError("busy", f"A service is running for {home.root} already.", hint="`hitpoint stop` ends it.")
    print("Starting the service. Ctrl-C stops it.", file=sys.stderr, flush=True)
    command = [*SERVICE_COMMAND, "--stay"]
    if os.name == "posix":
        os.execve(sys.executable, command, SERVICE_VARIABLES | os.environ)
    return subprocess.call(command)


def stop(args: Namespace) -> int:
    stopped = stop_service(Home.current())
    if args.json:
        print_json({"stopped": stopped})
    else:
        print("Stopped." if stopped else "The service is not running.")
    return 0


def verify(args: Namespace) -> int:
    from .verify_verb import verify_paths

    verdicts = verify_paths(args.paths, args.signer)
    good = [verdict for verdict in verdicts if verdict["ok"]]
    if args.json:
        print_json({"ok": len(good) == len(verdicts), "files": verdicts})
    else:
        for verdict in verdicts:
            if verdict["error"]:
                print_error(HitpointError.from_json(verdict["error"]))
        signer = f", signed by {good[0]['signer']}" if good else ""
        print(printable(f"{len(good)} of {len(verdicts)} files verified{signer}"))
    return 0 if len(good) == len(verdicts) else 2


def pairs(texts: list[str]) -> Json:
    """Values by name, from texts like `reverb=0.3`."""
    found: Json = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise HitpointError("invalid_request", f"{text!r} has no value.", hint="Write it like reverb=0.3.")
        if found.setdefault(key, value) != value:
            message = f"`{key}` is given twice, as {found[key]!r} and {value!r}."
            raise HitpointError("invalid_request", message, hint="Give it once.")
    return found
