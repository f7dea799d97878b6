"""`hitpoint music`: a piece's key and tempo, as lines for a sheet."""

import json
from argparse import Namespace
from pathlib import Path

from .service import Json
from .terminal import say
from .verbs import AddVerb, absolute, run_tool, show_job

_OUT_OF_TUNE_CENTS = 10


def add_verbs(verb: AddVerb) -> None:
    command = verb(music, "find the key and the tempo of a piece of music, as lines to paste into a sheet")
    command.add_argument("file", type=Path, metavar="FILE", help="an audio file, a movie or a MIDI file")


def music(args: Namespace) -> int:
    job = run_tool("analyse_music", {"path": absolute(args.file)})
    return show_job(args, job, lambda found: say(*_tempo_lines(found, args.file), *_key_lines(found["key"])))


def _tempo_lines(found: Json, file: Path) -> list[str]:
    if not (tempo := found["tempo"]):
        return ["# Tempo: no steady pulse was found."]
    if found["source"] == "midi":
        about = f"# Tempo: {tempo['bpm']:g} bpm at the start. Changes of tempo or meter: {tempo['changes']}."
        return [about, "timeline:", f"  tempo: {json.dumps(file.as_posix(), ensure_ascii=False)}"]
    beat = found["first_beat"]
    others = " or ".join(f"{bpm:.10g}" for bpm in tempo["alternatives"])
    steady = " from {:g} s to {:g} s".format(*tempo["steady_s"]) if tempo["steady_s"] and not tempo["review"] else ""
    return [
        f"# Tempo: {tempo['bpm']:.10g} bpm{steady}, {_verdict(tempo)} It may also be counted as {others}.",
        f"# First beat: {beat['seconds']:g} s into the file, {_verdict(beat)} Check that it starts a bar.",
        *_keys("timeline", f"tempo: {{bpm: {tempo['bpm']:.10g}, at_seconds: {beat['seconds']:.10g}}}", tempo, beat),
    ]


def _key_lines(key: Json | None) -> list[str]:
    if not key:
        return ["# Key: no notes were found."]
    lines = [f"# Key: {key['name']}, {_verdict(key)} The runner-up is {key['runner_up']}."]
    if (cents := key["tuning_cents"]) is not None:
        hint = " A sheet's `key` is at A = 440 Hz, so give `pitch` in hertz." * (abs(cents) >= _OUT_OF_TUNE_CENTS)
        lines.append(f"# Tuning: {cents:+.0f} cents, or A = {440 * 2 ** (cents / 1200):.1f} Hz.{hint}")
    return [*lines, *_keys("defaults", f"key: {key['name']}", key)]


def _keys(table: str, line: str, *findings: Json) -> list[str]:
    return [f"{table}:", f"  {line}" + "  # review" * any(finding["review"] for finding in findings)]


def _verdict(finding: Json) -> str:
    return f"confidence {finding['confidence']:.2f}." + f" Review: {finding['reason']}" * finding["review"]
