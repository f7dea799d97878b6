"""`hitpoint reel`: stored reels, their edits and their history."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from ..schema.errors import HitpointError
from ..schema.sheet_file import anchor_paths, read_document, read_sheet, with_movie
from . import measure_verbs, note_verbs
from .change_view import print_changes
from .delivery_view import print_delivery, print_plan
from .picture_verbs import add_ignore_tracks, add_pictures, named_cuts, render_conformed
from .service import Json
from .sheet_text import fresh_text, save_new
from .since_flags import add_since, require_earlier, since_keys
from .terminal import print_fields, print_table, say, say_aside, shortened
from .verbs import AddVerb, absolute, asks, locate_errors, pairs, read_arguments, run_tool, show_job, show_result


def add_verbs(verb: AddVerb) -> None:
    reels = asks("list_reels", _print_reels)
    top = verb(reels, "keep a sheet as a reel, with history, undo and measures", name="reel")
    inner = top.add_subparsers(metavar="VERB")

    def reel_verb(
        run: Callable[[Namespace], int], about: str, *, name: str = "", of_reel: bool = True
    ) -> ArgumentParser:
        """Its first argument is the reel, unless `of_reel` is false."""
        command = verb(run, about, name=name, under=inner)
        if of_reel:
            command.add_argument("reel", metavar="REEL")
        return command

    reel_verb(reels, "list the reels (the default)", name="list", of_reel=False)
    _add_keeping(reel_verb)
    _add_editing(reel_verb)
    measure_verbs.add_verbs(reel_verb)
    note_verbs.add_verbs(reel_verb)


def _add_keeping(verb: AddVerb) -> None:
    new = verb(create, "store a sheet as a reel")
    new.add_argument("sheet", type=Path, metavar="SHEET")
    new.add_argument("--cut", type=Path, help="the cut that it fits, so that a conform needs only the new one")
    empty = verb(
        asks("start_reel", _print_with_notes, "reel", "path", "fps", "start_timecode"),
        "start an empty reel from a movie",
        name="start",
    )
    empty.add_argument("--fps", help="for a guide track, or to choose drop frame")
    empty.add_argument("--start", dest="start_timecode", metavar="TIMECODE", help="the track's start")
    picture = verb(asks("set_picture", _print_with_notes, "reel", "path"), "give it its movie", name="picture")
    for command in (empty, picture):
        command.add_argument("path", type=Path, metavar="MOVIE")
    verb(asks("get_reel", _print_cues, "reel"), "its cues, cut and deliveries", name="show")
    out = verb(export, "write it as a sheet")
    out.add_argument("--version", dest="at_version", help="an earlier version")
    delivering = verb(render, "deliver it")
    add_since(delivering)
    following = verb(conform, "follow a new cut, as one step")
    following.add_argument("--new", type=Path, required=True, metavar="CUT", help="the cut to follow")
    following.add_argument("--old", type=Path, metavar="CUT", help="if the reel has no cut yet")
    add_pictures(following)
    add_ignore_tracks(following)
    for command in (out, delivering, following):
        command.add_argument("-o", "--out", type=Path, metavar="PATH", help="write here")
    following.add_argument("--render", action="store_true", help="deliver the reel at once, at its earlier gain")
    add_since(following)
    for command in (delivering, following):
        command.add_argument("--movie", action="store_true", help="add a reference movie to this delivery")
        command.add_argument("--dry-run", action="store_true", help="only show what would happen")
    verb(asks("provenance_report", _print_provenance, "reel"), "who made each cue, and from what", name="provenance")
    steps = verb(asks("get_history", _print_steps, "reel", "limit"), "its steps, newest first", name="history")
    steps.add_argument("--limit", help="how many")
    for name, tool, about in (
        ("undo", "undo", "take back the last step"),
        ("redo", "redo", "put back what you undid"),
        ("revert", "revert_my_changes", "take back all your own steps, and keep the agents'"),
    ):
        verb(asks(tool, print_edit, "reel"), about, name=name)
    verb(checkpoint, "name this version").add_argument("name", metavar="NAME")
    restore = asks("restore_checkpoint", print_edit, "reel", "name")
    verb(restore, "go back to a checkpoint, as a new step", name="restore").add_argument("name", metavar="NAME")


def _add_editing(verb: AddVerb) -> None:
    change = verb(set_cue, "change a cue", name="set")
    new = verb(add, "add a cue")
    drop = verb(remove, "remove a cue")
    nudge = verb(move, "move a cue")
    settle = verb(accept, "accept a review cue where the conform put it")
    leave = verb(leave_out, "settle a cue that a conform removed: it stays off", name="leave-out")
    for command in (change, drop, nudge, settle, leave):
        command.add_argument("cue", metavar="CUE", help="its id or name")
    for command in (change, new):
        command.add_argument(
            "fields", nargs="+", metavar="KEY=VALUE", help="like gain_db=-3 or finish.reverb=0.3; KEY= removes"
        )
    where = nudge.add_mutually_exclusive_group(required=True)
    where.add_argument("--to", metavar="TIMECODE", help="to this frame")
    where.add_argument("--bar", metavar="BAR|BEAT", help="to this place in the music")
    where.add_argument("--by", metavar="FRAMES", help="later, or earlier if negative")
    many = verb(edit, "apply the ops in a file")
    many.add_argument("file", metavar="FILE", help="YAML or JSON with `ops`; - reads standard input")
    for command in (change, new, drop, nudge, settle, leave, many):
        command.add_argument("--label", help="what the step does, for the history")
        command.add_argument("--reason", help="why")
        command.add_argument("--dry-run", action="store_true", help="change nothing, and save a plan")
        command.add_argument("--plan", type=Path, metavar="FILE", help="a dry run that also writes the plan here")
    for run, about in ((validate, "check a plan against the reel as it is now"), (apply, "apply a plan")):
        verb(run, about, of_reel=False).add_argument("plan", metavar="PLAN", help="its id or its file")


def _print_reels(found: Json) -> None:
    rows = [[r["reel"], str(r["version"]), str(r["cue_count"]), _when(r["updated"])] for r in found["reels"]]
    print_table(["Reel", "Version", "Cues", "Changed"], rows, if_empty="There are no reels yet.")


def create(args: Namespace) -> int:
    document = read_sheet(args.sheet)
    locate_errors(args, args.sheet, document, "/sheet")
    reel = _on_reel("create_reel", args, sheet=document.data, cut=absolute(args.cut))
    return show_result(args, reel, _print_created)


def _print_created(reel: Json) -> None:
    for key in reel["not_kept"]:
        say_aside(f"Note: A reel does not keep `{key}`. Give `--{key.replace('_', '-')}` to each render that needs it.")
    _print_summary(reel)


def _print_cues(reel: Json) -> None:
    rows = [_cue_cells(cue, reel["to_review"]) for cue in reel["sheet"]["cues"]]
    print_table(["Cue", "Name", "At", "Sound", "Gain", "Marks"], rows, if_empty="There are no cues yet.")
    print()
    _print_summary(reel)


def export(args: Namespace) -> int:
    reel = _on_reel("get_reel", args, version=args.at_version)
    sheet = {"name": reel["reel"]} | reel["sheet"]
    if args.out:
        saved = {"path": str(save_new(args.out, fresh_text(sheet, args.out.suffix)))}
        return show_result(args, saved, lambda done: say(done["path"]))
    sys.stdout.buffer.write(fresh_text(sheet, ".json" if args.json else ".yaml").encode())
    return 0


def render(args: Namespace) -> int:
    request = {"reel": args.reel, "dry_run": args.dry_run} | since_keys(args)
    if args.movie:
        request |= _markers_with_movie(_on_reel("get_reel", args)["sheet"])
    job = run_tool("render_cue_sheet", request, out=args.out)
    return show_job(args, job, print_delivery if job["job_id"] else print_plan)


def conform(args: Namespace) -> int:
    request = {"reel": args.reel, **named_cuts(args), "dry_run": args.dry_run}
    if args.render and args.dry_run:
        raise HitpointError("invalid_request", "A dry run delivers nothing.", hint="Give `--render` or `--dry-run`.")
    if args.movie and not args.render:
        raise HitpointError("invalid_request", "A conform by itself delivers no movie.", hint="Add `--render`.")
    require_earlier(args, "render_cue_sheet", {"reel": args.reel})
    job = run_tool("conform_cue_sheet", request, out=args.out)
    if job["state"] != "complete" or not args.render:
        return show_job(args, job, print_changes)
    if not args.json:
        print_changes(job["result"])
    request = {"reel": args.reel}
    sheet = job["result"]["sheet"]
    if args.movie and (sheet.get("picture") or sheet.get("picture_id")):
        request |= _markers_with_movie(sheet)
    elif args.movie:
        say_aside("Note: The new cut has no picture, so there is no reference movie.")
    return render_conformed(args, job, request)


def _markers_with_movie(sheet: Json) -> Json:
    return {"markers": with_movie(sheet)["markers"]}


def _print_provenance(found: Json) -> None:
    def cells(cue: Json) -> list[str]:
        makers = ", ".join(dict.fromkeys(filter(None, [cue["made_by"], *cue["adjusted_by"]])))
        changers = ", ".join(cue["changed_by"])
        sources = " + ".join(sound["source"] for sound in cue.get("layers") or [cue])
        return [cue["id"], shortened(cue["name"], 24), cue["added_by"], changers, sources, makers]

    print_table(["Cue", "Name", "Added by", "Changed by", "Source", "Sound by"], map(cells, found["cues"]))


def _print_steps(found: Json) -> None:
    for step in found["steps"]:
        marks = [name for name, version in found["checkpoints"].items() if version == step["version"]]
        after = "".join(f"  [{mark}]" for mark in marks + ["undone"] * step["undone"])
        say(f"{step['version']:>4}  {_when(step['created'])}  {step['author']}: {step['label']}{after}")
        say(*(f"        {line}" for line in [step["reason"], *step["diff"][:5]] if line))


def checkpoint(args: Namespace) -> int:
    saved = _on_reel("save_checkpoint", args, name=args.name)
    return show_result(args, saved, lambda _: say(f"Version {saved['version']} is {args.name}."))


def set_cue(args: Namespace) -> int:
    return _apply(args, {"ops": [{"type": "cue.set", "cue": args.cue, "patch": _patch(args.fields)}]})


def add(args: Namespace) -> int:
    return _apply(args, {"ops": [{"type": "cue.add", "patch": _patch(args.fields)}]})


def remove(args: Namespace) -> int:
    return _apply(args, {"ops": [{"type": "cue.remove", "cue": args.cue}]})


def move(args: Namespace) -> int:
    place = {"at_timecode": args.to, "at_bar": args.bar, "by_frames": args.by}
    return _apply(args, {"ops": [{"type": "cue.move", "cue": args.cue, **place}]})


def accept(args: Namespace) -> int:
    op = {"type": "cue.set", "cue": args.cue, "patch": {"was": {"review": None, "reason": None}}}
    return _apply(args, {"ops": [op], "label": f"Accept {args.cue}"[:80]})


def leave_out(args: Namespace) -> int:
    op = {"type": "cue.set", "cue": args.cue, "patch": {"was": {"left_out": True}}}
    return _apply(args, {"ops": [op], "label": f"Leave out {args.cue}"[:80]})


def edit(args: Namespace) -> int:
    document = read_arguments(args.file, is_json=False)
    locate_errors(args, args.file, document)
    return _apply(args, document.data)


def validate(args: Namespace) -> int:
    def verdict(check: Json) -> None:
        faults = [f"{fault['field']}: {fault['message']}\n    {fault['suggested_fix']}" for fault in check["faults"]]
        say(*"\n".join(faults or ["The plan can be applied.", *check["diff"]]).split("\n"))

    check = run_tool("validate_plan", _plan(args.plan))
    return show_result(args, check, verdict) or int(not check["valid"])


def apply(args: Namespace) -> int:
    return show_result(args, run_tool("apply_plan", _plan(args.plan)), print_edit)


def print_edit(edited: Json) -> None:
    say(*edited["diff"], *(f"Kept {line}" for line in edited["skipped"]))
    if plan := edited["plan"]:
        print(f"Dry run. To do it: hitpoint reel apply {plan['plan_id']}")
    else:
        say(f"{'' if edited['diff'] else 'Nothing changed. '}{edited['reel']} is at version {edited['version']}.")


def _apply(args: Namespace, request: Json) -> int:
    given = {"label": args.label, "reason": args.reason, "dry_run": args.dry_run or bool(args.plan)}
    edited = run_tool(
        "apply_ops", request | {"reel": args.reel} | {key: value for key, value in given.items() if value}
    )
    if args.plan:
        say_aside(f"The plan is in {save_new(args.plan, fresh_text(edited['plan'], args.plan.suffix))}")
    return show_result(args, edited, print_edit)


def _on_reel(tool: str, args: Namespace, **arguments: Any) -> Json:
    return run_tool(tool, {"reel": args.reel, **arguments})


def _patch(fields: list[str]) -> Json:
    patch: Json = {}
    for key, value in pairs(fields).items():
        outer, _, inner = key.rpartition(".")
        (patch.setdefault(outer, {}) if outer else patch)[inner] = value or None
    anchor_paths(patch, Path.cwd())
    return patch


def _plan(name: str) -> Json:
    return {"plan": read_document(Path(name)).data} if Path(name).suffix else {"plan_id": name}


def _print_summary(reel: Json) -> None:
    last = next(iter(reel["deliveries"]), None)
    print_fields(
        {
            "Reel": f"{reel['reel']}, version {reel['version']}, {len(reel['sheet']['cues'])} cues",
            "Cut": reel["cut"] and reel["cut"]["name"],
            "Delivered": last and f"version {last['version']}, in {last['folder']}",
        }
    )


def _print_with_notes(reel: Json) -> None:
    say_aside(*(f"Note: {note}" for note in reel["notes"]))
    _print_summary(reel)


def _cue_cells(cue: Json, to_review: list[str]) -> list[str]:
    place = next(
        str(value) if key == "at_timecode" else f"{key[3:]} {value}" for key, value in cue.items() if key[:3] == "at_"
    )
    sound = " + ".join(filter(None, map(_sound_of, [cue, *cue.get("layers", ())])))
    off = "left out" if cue.get("was", {}).get("left_out") else "off"
    marks = [off] * (cue.get("enabled") is False) + ["review"] * (cue["id"] in to_review)
    gain = f"{cue['gain_db']:+g}" if "gain_db" in cue else ""
    return [
        shortened(cue["id"], 16),
        shortened(cue.get("name", ""), 28),
        place,
        shortened(sound, 36),
        gain,
        ", ".join(marks),
    ]


def _sound_of(cue: Json) -> str:
    if "audio_path" in cue:
        return Path(cue["audio_path"]).name
    keys = ("direction", "style", "take_id", "sample_id", "asset_id", "same_as")
    return next((("as " if key == "same_as" else "") + cue[key] for key in keys if key in cue), "")


def _when(text: str) -> str:
    return f"{datetime.fromisoformat(text).astimezone():%Y-%m-%d %H:%M}"
