"""The verb that rebuilds a reference sound."""

from argparse import Namespace
from pathlib import Path

from .service import Json
from .sound_verbs import FILE_FLAGS, add_flags, add_pairs, file_fields, given_fields
from .take_view import print_sounds
from .terminal import print_fields, print_warnings
from .verbs import AddVerb, run_tool, show_job

_STEERING = {
    "--variations": ("variations", "0, or 2 for Cinder and Flare (2)"),
    "--variation": ("variation", "how far they move from the reference, 0.05 to 0.95 (0.65)"),
    "--flavour": ("flavour", "balanced, weight, bright, metal, air or dark"),
    "--prompt": ("prompt", "plain words that steer them"),
    "--length": ("length_s", "their whole length in seconds (the reference's)"),
    "--seed": ("seed", "repeat earlier variations"),
}


def add_verbs(verb: AddVerb) -> None:
    command = verb(reconstruct, "rebuild a sound file as a take, and grow two variations from it")
    command.add_argument("file", type=Path, metavar="FILE", help="a mono or stereo sound of 0.04 to 15 s")
    command.add_argument("--no-faithful", action="store_true", help="make only the variations")
    add_flags(command, _STEERING | FILE_FLAGS)
    add_pairs(command, "--finish", "a finish control, like reverb=0.3")
    command.add_argument("--stems", action="store_true", help="also write each layer")
    command.add_argument("--out", type=Path, metavar="FOLDER", help="write here, not in the exports folder")


def reconstruct(args: Namespace) -> int:
    request = {"audio_path": str(args.file.absolute()), "faithful": not args.no_faithful}
    job = run_tool("reconstruct_from_audio", request | given_fields(args, _STEERING) | file_fields(args), out=args.out)
    return show_job(args, job, _print_rebuilt)


def _print_rebuilt(result: Json) -> None:
    print_sounds([sound for sound in (result["faithful"], *result["variations"]) if sound])
    print_fields({"Seed": result["seed"] if result["variations"] else None, "Folder": result["folder"]})
    print_warnings(result["warnings"])
