"""`--since`, `--changes` and `--keep-gain`, which every verb that delivers has."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from .service import Json
from .verbs import absolute, run_tool


def add_since(command: ArgumentParser) -> None:
    either = command.add_mutually_exclusive_group()
    either.add_argument("--since", type=Path, metavar="FOLDER", help="deliver only what differs from that delivery")
    either.add_argument("--changes", action="store_true", help="deliver only what differs from the last delivery")
    either.add_argument("--keep-gain", action="store_true", help="deliver every clip, at the last delivery's gain")


def since_keys(args: Namespace) -> Json:
    """They take the place of a sheet's own."""
    if not (args.since or args.changes or args.keep_gain):
        return {}
    return {"since": absolute(args.since), "changes": args.changes, "keep_gain": True}


def keys_after_conform(args: Namespace) -> Json:
    return {"keep_gain": True} | since_keys(args)


def require_earlier(args: Namespace, tool: str, request: Json) -> None:
    """Refuses, before a conform, an earlier delivery that the render after it would refuse."""
    if not (keys := since_keys(args)):
        return
    if not args.render:
        hint = "Add `--render`."
        raise HitpointError("invalid_request", "A conform by itself delivers nothing.", hint=hint)
    try:
        run_tool(tool, request | keys | {"dry_run": True, "idempotency_key": None})
    except HitpointError as error:
        if error.field in ("/since", "/changes"):
            raise
