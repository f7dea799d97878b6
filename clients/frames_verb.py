"""`hitpoint frames`: a movie's frames in one image."""

import io
from argparse import Namespace
from itertools import groupby
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.paths import user_path
from .service import Json
from .sheet_text import save_new
from .terminal import say
from .verbs import AddVerb, absolute, run_tool, show_result

_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png")


def add_verbs(verb: AddVerb) -> None:
    look = verb(frames, "write a movie's frames as one image, each with its timecode")
    look.add_argument("movie", nargs="?", metavar="MOVIE", help="leave it out with --reel")
    look.add_argument("timecodes", nargs="*", metavar="TIMECODE", help="without any, an overview of the movie")
    look.add_argument("--reel", metavar="NAME", help="show this stored reel's picture")
    look.add_argument("--around", metavar="N", help="also show N frames on each side of each timecode")
    look.add_argument("--step", metavar="FRAMES", help="how far apart those frames are")
    look.add_argument("--start", metavar="TIMECODE", help="of the first frame, if the movie has no timecode track")
    look.add_argument("-o", "--out", type=Path, metavar="FILE", help="save it as this .jpg or .png file")


def frames(args: Namespace) -> int:
    if args.out and args.out.suffix.lower() not in _IMAGE_SUFFIXES:
        raise HitpointError("invalid_request", f"{args.out} is no name for an image.", hint="End it in .jpg or .png.")
    request = {"timecodes": args.timecodes, "around": args.around, "step": args.step, "start_timecode": args.start}
    if args.reel:
        request |= {"reel": args.reel, "timecodes": [args.movie, *args.timecodes] if args.movie else []}
    elif args.movie:
        request["path"] = absolute(user_path(args.movie))
    result = run_tool("get_frames", request)
    if args.out:
        result["picture"]["path"] = str(save_new(args.out, _image(Path(result["picture"]["path"]), args.out.suffix)))
    return show_result(args, result, _print_frames)


def _image(jpeg: Path, suffix: str) -> bytes:
    if suffix.lower() != ".png":
        return jpeg.read_bytes()
    from PIL import Image

    png = io.BytesIO()
    with Image.open(jpeg) as image:
        image.save(png, "PNG")
    return png.getvalue()


def _print_frames(result: Json) -> None:
    say("{movie}: {start_timecode} to {end_timecode}, at {fps} fps".format(**result))
    for _, row in groupby(result["frames"], lambda frame: frame["row"]):
        say("  ".join(frame["timecode"] for frame in row))
    say(*(f"Note: {note}" for note in result["notes"]), result["picture"]["path"])
