"""The verbs that connect agents and programs, and watch jobs."""

import gc
import json
import os
import shlex
import sys
from argparse import Namespace
from datetime import datetime

from ..schema.connection import AGENT_API, HOST
from ..schema.home import Home, setting_variables
from .connect import connect
from .service import Json
from .terminal import print_fields, print_table, progress_display, shortened
from .verbs import (
    JOB_INCOMPLETE,
    JOB_READERS,
    AddVerb,
    add_out,
    asks,
    connected,
    from_file,
    print_delivered,
    print_json,
    read_arguments,
    run_tool,
    show_job,
    show_result,
)

_SERVER_FILES = "Claude Desktop (claude_desktop_config.json), Cursor (~/.cursor/mcp.json) and LM Studio (mcp.json)"


def add_verbs(verb: AddVerb) -> None:
    server = verb(mcp, "run the MCP server on standard input and output")
    server.add_argument("--print-config", action="store_true", help="print the set-up for MCP clients instead")
    secret = verb(token, "print the address and token of the HTTP API")
    secret.add_argument("--renew", action="store_true", help="make a new token; the old one stops working")

    jobs = asks("list_jobs", _print_jobs, "limit")
    listing = verb(jobs, "list jobs, wait for one, or cancel one", name="jobs")
    inner = listing.add_subparsers(metavar="VERB")
    for command in (listing, verb(jobs, "list jobs, newest first (the default)", name="list", under=inner)):
        command.add_argument("--limit", help="how many (20)")
    waiting = verb(wait, "wait for a job to end; Ctrl-C leaves it running", under=inner)
    waiting.add_argument("--timeout", type=float, metavar="SECONDS", help="stop waiting; the job goes on")
    for command in (waiting, verb(cancel, "stop a job; the takes that it made are kept", under=inner)):
        command.add_argument("job", metavar="JOB", help="its id")

    calling = verb(call, "run any tool with JSON arguments, and print JSON")
    calling.add_argument("tool", metavar="TOOL")
    calling.add_argument("file", nargs="?", metavar="FILE", help="the arguments; - reads standard input")
    calling.add_argument("--timeout", type=float, metavar="SECONDS", help="stop waiting for a job; it goes on")
    add_out(calling)


def call(args: Namespace) -> int:
    arguments = read_arguments(args.file, is_json=True).data if args.file else {}
    files = from_file(args.file, holds="arguments") if args.file not in (None, "-") else []
    answer = run_tool(args.tool, arguments, out=args.out, timeout_s=args.timeout, files=files, outlives=True)
    print_json(answer)
    if args.tool == "render_show" and (answer["result"] or {}).get("failed_reels"):
        return JOB_INCOMPLETE
    return JOB_INCOMPLETE if args.tool not in JOB_READERS and answer.get("state", "complete") != "complete" else 0


def mcp(args: Namespace) -> int:
    if args.print_config:
        _print_config(args.json)
        return 0
    gc.disable()  # Collections would take a fifth of the time that the SDK needs to load.
    from .mcp.server import serve

    gc.freeze()
    gc.enable()
    serve()
    return 0


def token(args: Namespace) -> int:
    service = connected()
    if args.renew:
        service.post("/renew-token")
    about = {"url": f"http://{HOST}:{service.port}{AGENT_API}", "token": Home.current().agent_token.read_text()}
    return show_result(args, about, lambda _: print_fields({"Address": about["url"], "Token": about["token"]}))


def _print_jobs(found: Json) -> None:
    header = ["Job", "Started", "By", "Tool", "Of", "State"]
    print_table(header, map(_job_cells, found["jobs"]), if_empty="There are no jobs yet.")


def wait(args: Namespace) -> int:
    with progress_display() as progress:
        service = connect(progress)
        job = service.finish(service.call("get_job", {"job_id": args.job}), progress, args.timeout)
    return show_job(args, job, lambda result: print_fields({"State": "complete", "Folder": result.get("folder")}))


def cancel(args: Namespace) -> int:
    job = run_tool("cancel_job", {"job_id": args.job})
    show_result(
        args, job, lambda _: print_fields({"State": job["state"], "Takes kept": len(job["partial"] or ()) or None})
    )
    if not args.json:
        print_delivered(job)
    return 0 if job["state"] == "stopped" else JOB_INCOMPLETE


def _job_cells(job: Json) -> list[str]:
    started = f"{datetime.fromisoformat(job['created']).astimezone():%Y-%m-%d %H:%M:%S}"
    state = shortened(_outcome(job), 200)
    return [job["job_id"], started, shortened(job["author"], 20), job["tool"], shortened(job["label"], 30), state]


def _outcome(job: Json) -> str:
    """A service of an earlier version, which is still at work, sends only `state`, `progress` and `error`."""
    if job.get("waiting"):
        return job["progress"]["stage"].replace("Waiting", "waiting", 1)
    state = job["state"]
    if job.get("refused"):
        state = "refused"
    elif state == "complete" and job.get("trouble"):
        state = "trouble"
    detail = (job["progress"] or {}).get("stage") or job.get("trouble") or (job["error"] or {}).get("message")
    return f"{state}: {detail}" if detail else state


def _print_config(only_json: bool) -> None:
    """MCP clients pass on almost no environment, so the set-up carries this shell's `HITPOINT_*` variables."""
    variables = {f"HITPOINT_{name.upper()}": text for name, text in setting_variables().items()}
    variables |= {"HITPOINT_HOME": str(Home.current().root)}
    command = os.path.abspath(sys.argv[0])  # noqa: PTH100 (a link must stay a link)
    config = {"mcpServers": {"hitpoint": {"command": command, "args": ["mcp"], "env": variables}}}
    if not only_json:
        flags = [word for name, text in variables.items() for word in ("--env", f"{name}={text}")]
        words = ["claude", "mcp", "add", *flags, "--transport", "stdio", "--scope", "user", "hitpoint"]
        print(f"For Claude Code, run:\n\n{shlex.join([*words, '--', command, 'mcp'])}\n\nFor {_SERVER_FILES}, add:\n")
    print(json.dumps(config, indent=2))
