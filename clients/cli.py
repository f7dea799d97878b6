"""The `hitpoint` command: its arguments and exit statuses."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..schema.errors import HitpointError
from . import show_verbs, verbs
from .parser import Parser
from .terminal import print_error

_EXIT = {"invalid_request": 1, "app_not_running": 3, "app_starting": 3, "connection_failed": 3, "wait_timed_out": 4}
_REFUSED = 2


def _parser(*, render_only: bool) -> ArgumentParser:
    """The other verbs take a fifth of the command's start."""
    parser = Parser(prog="hitpoint", description="Cinematic hits against picture, on the exact sample.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(metavar="VERB")

    def verb(
        run: Callable[[Namespace], int], about: str, *, name: str = "", under: Any = commands, takes_json: bool = True
    ) -> ArgumentParser:
        command = under.add_parser(name or run.__name__, help=about, description=about, allow_abbrev=False)
        command.set_defaults(run=run)
        if takes_json:
            command.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON document")
        return command

    render = verb(show_verbs.render, "render cue sheets: track, clips, timelines and reports")
    render.add_argument("sheets", type=Path, nargs="+", metavar="SHEET", help="a sheet, a show, or a list to import")
    render.add_argument("--fps", help="the frame rate of a list to import")
    render.add_argument("--dry-run", action="store_true", help="check the sheet and estimate the work")
    _add_out(render)
    if not render_only:
        _add_other_verbs(verb)
    return parser


def _add_out(command: ArgumentParser) -> None:
    command.add_argument("-o", "--out", type=Path, metavar="FOLDER", help="deliver here, not in the exports folder")


def _add_other_verbs(verb: verbs.AddVerb) -> None:
    from . import agent_verbs, ai_verbs, picture_verbs, reconstruct_verb, reel_verbs, sample_verbs, sound_verbs
    from .upkeep_verbs import add_verbs as add_upkeep_verbs

    picture_verbs.add_verbs(verb)
    sound_verbs.add_verbs(verb)
    reconstruct_verb.add_verbs(verb)
    sample_verbs.add_verbs(verb)
    reel_verbs.add_verbs(verb)
    agent_verbs.add_verbs(verb)
    ai_verbs.add_verbs(verb)

    call = verb(verbs.call, "run any tool with JSON arguments, and print JSON")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("file", nargs="?", metavar="FILE", help="the arguments; - reads standard input")
    call.add_argument("--timeout", type=float, metavar="SECONDS", help="stop waiting for a job; it goes on")
    _add_out(call)

    verify = verb(verbs.verify, "check audio files against their signed provenance records")
    verify.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="an audio file, its record, or a folder")
    verify.add_argument("--signer", metavar="KEY", help="the sender's public key (default: this home's)")

    status = verb(verbs.status, "show the service, its folders and its jobs")
    status.add_argument("--no-start", action="store_true", help="exit with 3 if the service is not running")
    dashboard = verb(verbs.dashboard, "open the dashboard: runs, deliveries, reels and takes")
    dashboard.add_argument("--no-open", action="store_true", help="only print its address, as the last line")
    add_upkeep_verbs(verb)
    verb(verbs.serve, "run the service in the foreground", takes_json=False)
    deploy = verb(show_verbs.deploy, "serve the flows as deployments on PREFECT_API_URL", takes_json=False)
    deploy.add_argument("--name", default="hitpoint", help="the deployments' name (default: hitpoint)")
    verb(verbs.stop, "stop the service and its Prefect server")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    args = Namespace(run=None, json=False, source="", lines=None)
    parser = _parser(render_only=argv[:1] == ["render"])
    wants_json = "--json" in argv or argv[:1] == ["call"]
    try:
        parser.parse_args(argv, args)
        if args.run:
            return args.run(args)
        if args.version:
            from importlib.metadata import version

            print(f"hitpoint {version('hitpoint')}")
        else:
            parser.print_help()
        return 0
    except HitpointError as error:
        return _refuse(error, args, as_json=wants_json)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        message = f"Cannot use {error.filename or 'a file'}: {error.strerror or error}."
        refusal = HitpointError("store_unavailable", message, hint="Check its permissions and its drive.")
        return _refuse(refusal, args, as_json=wants_json)


def _refuse(error: HitpointError, args: Namespace, *, as_json: bool) -> int:
    if as_json:
        verbs.print_json({"error": error.to_json()})
    else:
        print_error(error, args.source, args.lines)
    return _EXIT.get(error.code, _REFUSED)
