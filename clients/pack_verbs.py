"""`hitpoint pack` and `hitpoint unpack`: a sheet, a reel or a show travels to another home."""

from argparse import Namespace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.sheet_file import read_sheet
from .backup_verbs import back_up, is_backup, restore
from .service import Json
from .terminal import print_fields, print_warnings
from .verbs import AddVerb, absolute, locate_errors, run_tool, show_job

_OUTCOMES = {
    "added": "added at version {version}",
    "brought_forward": "brought forward to version {version}",
    "unchanged": "already here at version {version}",
    "newer_here": "left at version {version}, which is later than the pack's",
}


def add_verbs(verb: AddVerb) -> None:
    command = verb(pack, "write a sheet, a show or stored reels as one zip, for another machine")
    subject = command.add_mutually_exclusive_group(required=True)
    subject.add_argument("sheet", nargs="?", type=Path, metavar="SHEET", help="a sheet or show file")
    subject.add_argument("--reel", action="append", metavar="REEL", help="a stored reel; give several for a show")
    subject.add_argument("--home", type=Path, metavar="FILE", help="back the whole home up into this zip")
    command.add_argument("--no-exports", action="store_true", help="with --home: leave the exports folder out")
    command.add_argument("-o", "--out", type=Path, metavar="FILE", help="the zip; default: in the exports folder")
    command.add_argument("--with-movies", action="store_true", help="also the movies, which are large")

    command = verb(unpack, "bring a pack into this home, or restore a backup")
    command.add_argument("file", type=Path, metavar="FILE", help="the pack")
    about = "for its sheets and sound files; default: beside the pack"
    command.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help=about)
    about = "another name for its reel; for a reel of a show, OLD=NEW"
    command.add_argument("--as", dest="names", action="append", default=[], metavar="NAME", help=about)


def pack(args: Namespace) -> int:
    if args.home:
        return back_up(args)
    if args.no_exports:
        message = "`--no-exports` goes with `--home`. The pack of a sheet, a reel or a show never has deliveries."
        raise HitpointError("invalid_request", message, hint="Leave it out.")
    if args.sheet:
        locate_errors(args, args.sheet, read_sheet(args.sheet))
        request: Json = {"path": absolute(args.sheet)}
    else:
        request = {"show_reels": args.reel} if args.reel[1:] else {"reel": args.reel[0]}
    return show_job(args, run_tool("pack", request | {"with_movies": args.with_movies}, out=args.out), _print_packed)


def unpack(args: Namespace) -> int:
    if is_backup(args.file):
        return restore(args)
    request = {
        "path": absolute(args.file),
        "as_name": next((name for name in args.names if "=" not in name), None),
        "rename": dict(name.split("=", 1) for name in args.names if "=" in name),
    }
    return show_job(args, run_tool("unpack", request, out=args.folder), _print_unpacked)


def _print_packed(result: Json) -> None:
    made = f", of which {result['generated']} were made for it" if result["generated"] else ""
    print_fields(
        {
            "Pack": result["path"],
            "Size": f"{result['bytes'] / 1e6:,.1f} MB",
            "Takes": f"{result['takes']}{made}",
            "Files": str(result["files"]),
        }
    )
    print_warnings(result["warnings"])


def _print_unpacked(result: Json) -> None:
    sheets = {f"Sheet {number}": path for number, path in enumerate(result["sheets"], 1)}
    reels = {f"Reel {reel['reel']}": _OUTCOMES[reel["outcome"]].format(**reel) for reel in result["reels"]}
    files = f"{result['new_files']}, in {result['folder']}" if result["new_files"] else "0"
    print_fields(
        {"Show": result["show"]}
        | (sheets if len(sheets) != 1 else {"Sheet": result["sheets"][0]})
        | reels
        | {"New takes": str(result["new_takes"]), "New files": files}
    )
    print_warnings(result["warnings"])
