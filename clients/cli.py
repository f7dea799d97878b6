"""The `hitpoint` command: its arguments and exit statuses."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from ..schema.errors import HitpointError
from .parser import Parser
from .terminal import print_error
from .verbs import print_json

_VERBS = (
    "render_verb",
    "judge_verb",
    "picture_verbs",
    "session_verb",
    "import_verb",
    "frames_verb",
    "music_verb",
    "sound_verbs",
    "sample_verbs",
    "reel_verbs",
    "pack_verbs",
    "watch_verbs",
    "agent_verbs",
    "upkeep_verbs",
    "service_verbs",
)
_EXIT = {"invalid_request": 1, "app_not_running": 3, "app_starting": 3, "connection_failed": 3, "wait_timed_out": 4}
_REFUSED = 2


def build_parser(wanted: str = "") -> ArgumentParser:
    """It has every verb, or only as many as must be loaded to find the one that is `wanted`."""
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

    for module in _VERBS:
        import_module(f".{module}", __package__).add_verbs(verb)
        if wanted in commands.choices:
            break
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    args = Namespace(run=None, json=False, source="", lines=None)
    parser = build_parser(*argv[:1])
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
        print_json({"error": error.to_json()})
    else:
        print_error(error, args.source, args.lines)
    return _EXIT.get(error.code, _REFUSED)
