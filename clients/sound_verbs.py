"""The verbs that make, rebuild, change, export and show single sounds."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sound_kinds import KINDS
from ..schema.text import file_stem
from . import take_view
from .service import Json
from .sheet_text import save_new
from .terminal import say
from .verbs import AddVerb, absolute, asks, pairs, run_tool, show_job, show_result

# Each flag, with the field that it fills. The service checks the values, so they stay text here.
_DIRECTION = {
    "--kind": ("kind", f"{', '.join(KINDS)} (from the words)"),
    "--pitch": ("pitch", "a note like D1 or C#2, or hertz"),
    "--key": ("key", "like 'D minor'"),
    "--length": ("length_s", "seconds before reverb: of a hit after its HIT, 1 to 15 (3); of another kind, all of it"),
    "--style": ("style", "an id from `hitpoint styles`"),
    "--avoid": ("avoid", "what to keep out of the sound"),
    "--material": ("controls.material", "Hybrid, Metal, Organic, Orchestral or Synthetic"),
    "--size": ("controls.size", "Tight, Heavy or Massive"),
    "--attack": ("controls.attack", "'Soft bloom', Punchy or 'Sharp crack'"),
    "--texture": ("controls.texture", "Clean, Gritty or Distorted"),
    "--mood": ("controls.mood", "Dark, Epic, Horror, Sci-fi or Heroic"),
    "--whoosh": ("whoosh_s", "seconds of a hit's lead-in, 0 to 1.2 (0.6)"),
}
_MAKING = {
    "--variations": ("variations", "1 or 2 (2)"),
    "--spread": ("spread", "Subtle, Different or Wild"),
    "--seed": ("seed", "repeat an earlier sound"),
    "--mode": ("generation_mode", "layers or coherent"),
    "--source": ("source", "synth (the built-in engine), samples or ai"),
}
_FILE_FLAGS = {
    "--name": ("name", "names the files, and any new take"),
    "--hit-at": ("hit_at_s", "put the HIT, peak or top this many seconds into the file"),
    "--rate": ("sample_rate", "44100, 48000, 88200, 96000 or 192000"),
    "--format": ("output.format", "WAV, AIFF, FLAC or MP3"),
    "--bit-depth": ("output.bit_depth", "16, 24 or 32f"),
    "--bitrate": ("output.bitrate", "kbit/s of an MP3 (320)"),
    "--ceiling": ("output.ceiling_db", "the highest true peak, from -20 to 0 dBTP"),
    "--dither": ("output.dither", "on or off"),
}
_ADJUSTING = {
    "--amount": ("amount", "subtle, normal or a_lot"),
    "--reading": ("reading", "A or B: what warm, fat or tight means this time"),
    "--name": ("name", "the new take's name"),
    "--note": ("note", "your own words, kept with the take"),
}
_STEERING = {
    "--variations": ("variations", "0, or 2 for Cinder and Flare (2)"),
    "--variation": ("variation", "how far they move from the reference, 0.05 to 0.95 (0.65)"),
    "--flavour": ("flavour", "balanced, weight, bright, metal, air or dark"),
    "--prompt": ("prompt", "plain words that steer them"),
    "--length": ("length_s", "their whole length in seconds (the reference's)"),
    "--seed": ("seed", "repeat earlier variations"),
}
_LISTING = {
    "--search": ("search", 'words and "quoted phrases" that must all match; -word leaves matches out'),
    "--scope": ("scope", "all, or agent for what agents made"),
    "--kind": ("kind", "only takes of this kind, like riser"),
    "--folder": ("folder", "only takes in this folder"),
    "--limit": ("limit", "how many (20)"),
    "--offset": ("offset", "how many to skip"),
}


def add_verbs(verb: AddVerb) -> None:
    make = verb(generate, "make a new sound, A and B")
    read = verb(preview, "show how a direction will be read")
    for command in (make, read):
        command.add_argument("direction", nargs="*", metavar="WORD", help="the sound in plain words")
        _add_flags(command, _DIRECTION)
    _add_flags(make, _MAKING)
    verb(asks("list_styles", take_view.print_catalogue), "list the styles and the sound words", name="styles")

    change = _with_take(verb(adjust, "change a take with words or values, as a new take"))
    change.add_argument("moves", nargs="*", metavar="WORD", help="like bigger, or 'more reverb'")
    _add_flags(change, _ADJUSTING)
    _add_pairs(change, "--set", "an exact value, like space=Cathedral")
    _add_pairs(change, "--change", "an amount to add, like ember=0.2 or sub_level_db=-3")
    change.add_argument("--dry-run", action="store_true", help="only show the plan")

    write = _with_take(verb(export, "write a take as a file"))
    rebuild = verb(reconstruct, "rebuild a sound file as a take, and grow two variations from it")
    rebuild.add_argument("file", type=Path, metavar="FILE", help="a sound of 0.04 to 15 s")
    rebuild.add_argument("--no-faithful", action="store_true", help="make only the variations")
    _add_flags(rebuild, _STEERING)
    for command in (make, write, rebuild):
        _add_flags(command, _FILE_FLAGS)
        _add_pairs(command, "--finish", "a finish control, like reverb=0.3")
        command.add_argument("--stems", action="store_true", help="also write each layer")
        command.add_argument("--out", type=Path, metavar="FOLDER", help="write here, not in the exports folder")

    listing = verb(takes, "list, show and plot takes")
    inner = listing.add_subparsers(metavar="VERB")
    for command in (listing, verb(takes, "list takes, newest first (the default)", name="list", under=inner)):
        _add_flags(command, _LISTING)
        command.add_argument("--favorite", action="store_true", help="only favourites")
    _with_take(verb(show, "a take's sound card, controls and lineage", under=inner))
    drawing = _with_take(verb(plot, "draw a take's waveform, spectrogram and layers", under=inner))
    drawing.add_argument("-o", "--out", type=Path, metavar="PNG", help="the file, or a folder for it (here)")
    marking = _with_take(verb(favorite, "mark a take as a favourite", under=inner))
    marking.add_argument("--off", action="store_true", help="remove the mark")
    _with_take(verb(open_take, 'make a take the one that "open" stands for', name="open"))


def generate(args: Namespace) -> int:
    request = _direction(args) | _given_fields(args, _MAKING) | _file_fields(args)
    return show_job(args, run_tool("generate_impact", request, out=args.out), take_view.print_generated)


def preview(args: Namespace) -> int:
    return show_result(args, run_tool("preview_direction", _direction(args)), take_view.print_reading)


def adjust(args: Namespace) -> int:
    request = _given_fields(args, _ADJUSTING) | {
        "take_id": _take_id(args),
        "moves": args.moves,
        "dry_run": args.dry_run,
    }
    job = run_tool("adjust_take", request | {"set": pairs(args.set), "change": pairs(args.change)})
    return show_job(args, job, take_view.print_adjusted if job["job_id"] else take_view.print_moves)


def export(args: Namespace) -> int:
    job = run_tool("export_take", _file_fields(args) | {"take_id": _take_id(args)}, out=args.out)
    return show_job(args, job, take_view.print_exported)


def reconstruct(args: Namespace) -> int:
    request = {"audio_path": absolute(args.file), "faithful": not args.no_faithful}
    job = run_tool(
        "reconstruct_from_audio", request | _given_fields(args, _STEERING) | _file_fields(args), out=args.out
    )
    return show_job(args, job, take_view.print_rebuilt)


def takes(args: Namespace) -> int:
    request = _given_fields(args, _LISTING) | {"favorite": args.favorite or None}
    return show_result(args, run_tool("list_takes", request), take_view.print_takes)


def show(args: Namespace) -> int:
    return show_result(args, run_tool("get_take", {"take_id": _take_id(args), "metrics": True}), take_view.print_take)


def plot(args: Namespace) -> int:
    take = run_tool("get_take", {"take_id": _take_id(args), "picture": True})
    asked: Path = args.out or Path()
    if asked.is_dir() or not asked.suffix:
        asked /= f"{file_stem(take['name'])}.png"
    asked = asked if asked.suffix.lower() == ".png" else asked.with_name(f"{asked.name}.png")
    path = str(save_new(asked, Path(take["picture"]["path"]).read_bytes()))
    return show_result(args, {"take_id": take["take_id"], "path": path}, lambda _: say(path))


def favorite(args: Namespace) -> int:
    row = run_tool("mark_take", {"take_id": _take_id(args), "favorite": not args.off})
    return show_result(args, row, lambda row: say(f"{row['name']} is {'not ' * args.off}a favourite."))


def open_take(args: Namespace) -> int:
    row = run_tool("open_take", {"take_id": _take_id(args)})
    return show_result(args, row, lambda row: say(f"{row['name']} ({row['take_id']}) is open."))


def _with_take(command: ArgumentParser) -> ArgumentParser:
    command.add_argument("take", metavar="TAKE", help="a take's id; `open`; or `last` for the newest")
    return command


def _take_id(args: Namespace) -> str:
    if args.take != "last":
        return args.take
    if not (newest := run_tool("list_takes", {"limit": 1})["takes"]):
        raise HitpointError("not_found", "There are no takes yet.", hint="`hitpoint generate` makes some.")
    return newest[0]["take_id"]


def _add_flags(command: ArgumentParser, flags: dict[str, tuple[str, str]]) -> None:
    for flag, (field, about) in flags.items():
        command.add_argument(flag, dest=field, metavar=flag[2:].upper(), help=about)


def _add_pairs(command: ArgumentParser, flag: str, about: str) -> None:
    command.add_argument(flag, action="append", default=[], metavar="CONTROL=VALUE", help=f"{about}; repeatable")


def _given_fields(args: Namespace, flags: dict[str, tuple[str, str]]) -> Json:
    fields: Json = {}
    for field, _ in flags.values():
        if (value := getattr(args, field)) is not None:
            group, _, key = field.rpartition(".")
            (fields.setdefault(group, {}) if group else fields)[key] = value
    return fields


def _direction(args: Namespace) -> Json:
    return _given_fields(args, _DIRECTION) | {"direction": " ".join(args.direction) or None}


def _file_fields(args: Namespace) -> Json:
    return _given_fields(args, _FILE_FLAGS) | {"finish": pairs(args.finish), "stems": args.stems}
