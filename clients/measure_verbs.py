"""The verbs of `hitpoint reel` that play, measure and judge a reel, and that pick among proposals."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ..schema.paths import user_path
from .judge_verb import run_verification
from .service import Json
from .terminal import print_table, say, shortened
from .verbs import AddVerb, asks, run_tool, show_job, show_result

_MEASURES = {
    "loudness_lufs": "Loudness, LUFS",
    "hit_loudness_lufs": "Loudest hit, LUFS",
    "true_peak_dbtp": "True peak, dBTP",
    "loudness_range_lu": "Loudness range, LU",
    "max_momentary_lufs": "Highest momentary, LUFS",
    "max_short_term_lufs": "Highest short-term, LUFS",
    "leq_m_db": "Leq(m), dB",
    "width_db": "Width, dB",
    "correlation": "Correlation",
}


def add_verbs(verb: AddVerb) -> None:
    playing = verb(preview, "write a range or some cues as one file")
    playing.add_argument("-o", "--out", type=Path, metavar="FOLDER", help="write here, not in the exports folder")
    measuring = verb(measure, "loudness, peak, bands and width, and how they changed")
    measuring.add_argument("--save-as", metavar="NAME", help="keep the result as a baseline")
    measuring.add_argument("--baseline", metavar="NAME", help="compare with this one, not with your last measure")
    measuring.add_argument("--spectrogram", action="store_true", help="also draw a spectrogram")
    comparing = verb(compare, "measure it against a sound file or a take")
    comparing.add_argument("reference", metavar="FILE_OR_TAKE")
    match = asks("match_levels", _print_matched, "reel", "cues", "dry_run", target_lufs="target", ceiling_db="ceiling")
    matching = verb(match, "set the gains to one hit loudness", name="match")
    matching.add_argument("--target", metavar="LUFS", help="the hit loudness (the highest that every cue can reach)")
    matching.add_argument("--ceiling", metavar="DBTP", help="each cue's highest true peak (the reel's ceiling)")
    matching.add_argument("--dry-run", action="store_true", help="change nothing, and save a plan")
    for command in (playing, measuring, comparing, matching):
        command.add_argument(
            "--cue", action="append", dest="cues", metavar="CUE", help="only this cue; may be repeated"
        )
    for command in (playing, measuring, comparing):
        command.add_argument("--from", dest="start", metavar="TIME", help="a timecode, or seconds")
        command.add_argument("--to", dest="stop", metavar="TIME", help="where it ends, exclusive")
        command.add_argument("--plan", metavar="ID", help="as this plan would leave it")
    judging = verb(verify, "judge written clauses; exits with 1 unless all pass")
    judging.add_argument("clauses", nargs="*", metavar="CLAUSE", help='like "no cue above -14 LUFS"')
    judging.add_argument("--goal", metavar="ID", help="judge this goal's clauses, and keep the verdict")
    judging.add_argument("--delivery", metavar="WHICH", help="measure this delivery: a folder, a job, or last")
    judging.add_argument("--as-placed", action="store_true", help="measure the mix before a delivery's gain")
    proposals = asks("list_proposals", _print_proposals, "reel")
    waiting = verb(proposals, "the alternatives that wait for your pick", name="proposals", of_reel=False)
    waiting.add_argument("reel", nargs="?", metavar="REEL")
    picking = verb(pick, "pick one of a proposal's options, or change your pick for a sound word", of_reel=False)
    picking.add_argument("proposal", metavar="ID")
    picking.add_argument("key", metavar="KEY", help="A to D, or original to decline")


def preview(args: Namespace) -> int:
    job = run_tool("render_preview", _excerpt(args), out=args.out)
    return show_job(args, job, lambda done: say(*done["notes"], done["file"]["path"]))


def measure(args: Namespace) -> int:
    def show(found: Json) -> None:
        _print_measures({"Now": found["measures"], "Change": found["deltas"]})
        _print_cues(found["cues"])
        if len(found["cues"]) < found["cue_count"]:
            say(f"and {found['cue_count'] - len(found['cues'])} more cues")
        say(*found["notes"], *([found["picture"]["path"]] if found["picture"] else []))

    request = _excerpt(args, save_as=args.save_as, baseline=args.baseline, spectrogram=args.spectrogram)
    return show_job(args, run_tool("render_and_measure", request), show)


def compare(args: Namespace) -> int:
    def show(found: Json) -> None:
        _print_measures({"Reel": found["measures"], "Reference": found["reference"], "Difference": found["deltas"]})
        say(*found["notes"])

    path = user_path(args.reference).absolute()
    reference = {"audio_path": str(path)} if path.suffix or path.exists() else {"take_id": args.reference}
    return show_job(args, run_tool("compare_to_reference", _excerpt(args, **reference)), show)


def _print_matched(done: Json) -> None:
    _print_cues(done["cues"])
    say(*done["notes"], f"{done['target_lufs']:g} LUFS: {done['changed']} changed, {done['off_target']} off target.")
    if done["plan_id"]:
        say(f"Dry run. To do it: hitpoint reel apply {done['plan_id']}")


def verify(args: Namespace) -> int:
    return run_verification(args, {"reel": args.reel, "goal_id": args.goal, "as_placed": args.as_placed})


def _print_proposals(found: Json) -> None:
    for one in found["proposals"]:
        say(f"{one['proposal_id']}  {_subject(one)}, from {one['author']}: {_outcome(one)}")
        if one["status"] == "pending" or (one["word"] and one["status"] == "picked"):
            say(*([f"    {one['reason']}"] if one["reason"] else []))
            say(*(f"    {o['key']:<8} {o['label']}  {o['path'] or o['take_id']}" for o in one["options"]))
    if not found["proposals"]:
        say("There are no proposals.")


def pick(args: Namespace) -> int:
    picked = run_tool("pick_variation", {"proposal_id": args.proposal, "pick": args.key})
    return show_result(args, picked, lambda one: say(f"{_subject(one)}: {_outcome(one)}."))


def _subject(proposal: Json) -> str:
    return f'The word "{proposal["word"]}"' if proposal["word"] else f"{proposal['reel']}, cue {proposal['cue']}"


def _outcome(proposal: Json) -> str:
    return f"picked {proposal['pick']}" if proposal["status"] == "picked" else proposal["status"]


def _excerpt(args: Namespace, **more: Any) -> Json:
    edges = {"from": args.start, "to": args.stop}
    times = {f"{edge}_{'timecode' if ':' in time else 'seconds'}": time for edge, time in edges.items() if time}
    return {"reel": args.reel, "cues": args.cues, "plan_id": args.plan, **times, **more}


def _print_measures(columns: dict[str, Json | None]) -> None:
    shown = {name: one | one["bands_db"] for name, one in columns.items() if one}
    bands = {band: f"Share of {band}, dB" for one in shown.values() for band in one["bands_db"]}
    rows = ([label, *(_number(one.get(key)) for one in shown.values())] for key, label in (_MEASURES | bands).items())
    print_table(["Measure", *shown], rows)


def _print_cues(cues: list[Json]) -> None:
    keys = ("gain_db", "hit_loudness_lufs", "true_peak_dbtp", "delta_lu")
    rows = [
        [shortened(cue["id"], 16), shortened(cue["name"], 28), *(_number(cue[key]) for key in keys)] for cue in cues
    ]
    print_table(["Cue", "Name", "Gain", "Hit LUFS", "dBTP", "Change"], rows)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
