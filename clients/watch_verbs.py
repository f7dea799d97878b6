"""The verbs of watched folders."""

import sys
import time
from argparse import Namespace
from datetime import datetime
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import read_sheet
from .picture_verbs import add_ignore_tracks, ignored_tracks
from .service import Json, Service
from .terminal import print_table, say, say_aside, shortened
from .verbs import AddVerb, absolute, add_out, connected, locate_errors, print_json, run_tool, show_result

_POLL_S = 0.5


def add_verbs(verb: AddVerb) -> None:
    command = verb(watch, "conform and deliver each new cut that arrives in a folder")
    command.add_argument("folder", type=Path, metavar="FOLDER")
    command.add_argument("show", type=Path, nargs="?", metavar="SHOW", help="a show file whose reels are stored")
    command.add_argument("--reel", action="append", metavar="NAME", help="a stored reel; repeat it for a show")
    add_out(command)
    add_ignore_tracks(command)
    command.add_argument("--settle", metavar="SECONDS", help="how long a file must stand still (10)")
    command.add_argument("--patience", metavar="SECONDS", help="how long to wait for one that looks unfinished (120)")
    command.add_argument("--detach", action="store_true", help="return at once, and do not show the turnovers")

    top = verb(watches, "list and end watches, and decide on their turnovers")
    inner = top.add_subparsers(metavar="VERB")
    verb(watches, "list the watches and their turnovers (the default)", name="list", under=inner)
    verb(end, "stop watching", under=inner).add_argument("watch", metavar="WATCH", help="its folder, name or id")
    for action, about in (("accept", "take a turnover as the new cut, or try it again"), ("dismiss", "pass it over")):
        command = verb(decide, about, name=action, under=inner)
        command.set_defaults(action=action, reel=None)
        command.add_argument("turnover", metavar="TURNOVER", help="its id")
        if action == "accept":
            command.add_argument("--reel", metavar="NAME", help="in a show, the reel that it is for")


def watch(args: Namespace) -> int:
    if bool(args.show) == bool(args.reel):
        raise HitpointError("invalid_request", "Say what the cuts are for.", hint="Give `--reel NAME`, or a show file.")
    request: Json = {"folder": absolute(args.folder), "settle_s": args.settle, "patience_s": args.patience}
    request |= {"reels": args.reel} if args.reel else _stored_reels(args)
    if tracks := ignored_tracks(args):
        own = request.get("ignore_tracks", {})
        request["ignore_tracks"] = {reel: [*own.get(reel, ()), *tracks] for reel in request["reels"]}
    started = run_tool("start_watch", request, out=args.out)
    if args.json:
        print_json(started)
        return 0
    say(f"Watching {started['folder']} for {', '.join(started['reels'])}.", f"Deliveries go to {started['out']}.")
    if count := started["left_alone"]:
        say(f"Left alone, because they were there first: {count} of its files.")
    say(f"The service does the watching, until you run `hitpoint watches end {started['watch_id']}`.")
    if not args.detach:
        say("Ctrl-C only stops this display.")
        _follow(connected(), started)
    return 0


def watches(args: Namespace) -> int:
    return show_result(args, run_tool("list_watches", {}), _print_watches)


def end(args: Namespace) -> int:
    named = {key for one in run_tool("list_watches", {})["watches"] for key in (one["watch_id"], one["name"])}
    is_folder = args.watch not in named and Path(args.watch).is_dir()
    ended = run_tool("end_watch", {"watch": absolute(Path(args.watch)) if is_folder else args.watch})
    return show_result(args, ended, lambda one: say(f"{one['folder']} is no longer watched for {one['name']}."))


def decide(args: Namespace) -> int:
    decided = run_tool("decide_turnover", {"turnover_id": args.turnover, "action": args.action, "reel": args.reel})
    return show_result(args, decided, _print_turnover)


def _stored_reels(args: Namespace) -> Json:
    """A watch changes its reels unattended, so they need the history and the review that stored reels have."""
    from ..schema.show import Show  # Other verbs start without the models.
    from ..schema.validation import validate

    document = read_sheet(args.show)
    locate_errors(args, args.show, document)
    show = None if "cues" in document.data else validate(Show, document.data)
    if not show or not all(entry.reel for entry in show.reels):
        message = f"A watch needs stored reels, and {args.show.name} has a sheet."
        hint = "Store each sheet with `hitpoint reel create NAME SHEET --cut CUT`, and give `--reel NAME` for each."
        raise HitpointError("invalid_request", message, hint=hint)
    if cutdowns := [number for number, entry in enumerate(show.reels) if entry.cutdown and show.reels[1:]]:
        message = "A cutdown shares its shots with another reel, so it cannot be in the same watch."
        raise HitpointError(
            "invalid_request", message, f"/reels/{cutdowns[0]}/cutdown", "Watch it alone, with `--reel`."
        )
    if show.since:
        say_aside("Warning: A watch does not use the show's `since`. It starts from each reel's last delivery.")
    tracks = {entry.reel: entry.ignore_tracks for entry in show.reels if entry.ignore_tracks}
    return {"name": show.name, "reels": [entry.reel for entry in show.reels], "ignore_tracks": tracks}


def _follow(service: Service, before: Json) -> None:
    """It does not start the service again, which would undo a `hitpoint stop`."""
    before = before | {"arriving": [], "trouble": None}
    while True:
        sys.stdout.flush()
        time.sleep(_POLL_S)
        try:
            listed = service.call("list_watches")["watches"]
        except HitpointError as error:
            if error.code != "connection_failed":
                raise
            hint = "The watch goes on when any `hitpoint` command starts it again."
            raise HitpointError("app_not_running", "The service has stopped.", hint=hint) from None
        if not (now := next((one for one in listed if one["watch_id"] == before["watch_id"]), None)):
            return say("The watch has ended.")
        if now["trouble"] != before["trouble"]:
            say(now["trouble"] or "The watch goes on.")
        say(*(f"Arriving: {name}" for name in now["arriving"] if name not in before["arriving"]))
        known = {(turnover["number"], turnover["state"]) for turnover in before["turnovers"]}
        for turnover in reversed(now["turnovers"]):
            if turnover["state"] != "waiting" and (turnover["number"], turnover["state"]) not in known:
                _print_turnover(turnover)
        before = now


def _name(turnover: Json) -> str:
    return ", ".join((cut["list_file"] or cut["movie"])["path"] for cut in turnover["cuts"])


def _print_turnover(turnover: Json) -> None:
    say(f"{_name(turnover)}: {turnover['state']}. {turnover['reason']}".rstrip())
    details = [f"{reel['reel']}: {reel['conform']}." for reel in turnover["reels"] if turnover["conformed"]]
    say(*(f"    {text}" for text in (*details, turnover["hint"], turnover["report"]) if text))


def _print_watches(result: Json) -> None:
    if not result["watches"]:
        say("No folder is watched. Start with `hitpoint watch FOLDER --reel NAME`.")
    for number, one in enumerate(result["watches"]):
        say(*[""] * bool(number), f"{one['name']} ({one['watch_id']}): {one['folder']} -> {one['out']}")
        say(*filter(None, [one["trouble"]]), *(f"Arriving: {name}" for name in one["arriving"]))
        rows = (
            [
                turnover["turnover_id"],
                f"{datetime.fromisoformat(turnover['arrived']).astimezone():%Y-%m-%d %H:%M}",
                shortened(_name(turnover), 40),
                turnover["state"],
                turnover["reason"] or turnover["folder"] or "",
            ]
            for turnover in one["turnovers"]
        )
        print_table(["Turnover", "Arrived", "Cut", "State", ""], rows, if_empty="No turnover yet.")
