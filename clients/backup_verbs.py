"""What `pack --home` and `unpack` do with a whole home."""

import json
from argparse import Namespace
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PureWindowsPath
from zipfile import ZipFile

from ..schema import limits
from ..schema.backup_kind import BACKUP_KIND
from ..schema.errors import HitpointError
from .service import Json
from .terminal import print_fields, say
from .verbs import absolute, run_tool, show_job

_FAULT = 2


def is_backup(path: Path) -> bool:
    """Only to choose the tool, which then checks the file, and says what is wrong with it."""
    with suppress(Exception), ZipFile(path if path.is_file() else "") as archive:
        names = (name for name in archive.namelist() if PureWindowsPath(name).name == "pack.json")
        with archive.open(min(names, key=len)) as contents:
            return json.loads(contents.read(limits.PACK_RECORD_BYTES))["kind"] == BACKUP_KIND
    return False


def back_up(args: Namespace) -> int:
    if args.out or args.with_movies:
        message = "`--home` names the backup's file, and goes with neither `--out` nor `--with-movies`."
        raise HitpointError("invalid_request", message, hint="Write it like `hitpoint pack --home backup.zip`.")
    job = run_tool("back_up_home", {"path": absolute(args.home), "exports": not args.no_exports})
    return show_job(args, job, _print_backup) or (_FAULT if job["result"]["damaged_takes"] else 0)


def restore(args: Namespace) -> int:
    if args.folder or args.names:
        message = f"{args.file} is a backup of a home, so it takes neither a folder nor `--as`."
        raise HitpointError("invalid_request", message, hint="To restore it in another place, set HITPOINT_HOME.")
    return show_job(args, run_tool("restore_home", {"path": absolute(args.file)}), _print_restored)


def _print_backup(result: Json) -> None:
    print_fields({"Backup": result["path"], "Size": f"{result['bytes'] / 1e6:,.1f} MB"} | _holdings(result))
    say(*(f"Left out: {each['path']}. {each['reason']}" for each in result["left_out"]))
    for take in result["damaged_takes"]:
        say(f"{take['take_id']} ({take['name']}) is damaged, here and in this backup. Unpack an earlier backup.")
    say("It holds your signing key, so keep it to yourself.")


def _print_restored(result: Json) -> None:
    made = f"{datetime.fromisoformat(result['created']).astimezone():%Y-%m-%d %H:%M}"
    if result["was_here"]:
        files = f"Files put back: {result['files']}." if result["files"] else "Nothing was changed."
        say(f"This home already has the work in the backup of {made}. {files}")
    else:
        print_fields({"Restored": result["home"], "As it was": made} | _holdings(result))
    say(*(f"Kept, though the backup's differs: {path}" for path in result["kept"]))
    say(*(f"The file that the backup's replaced is now {path}" for path in result["set_aside"]))


def _holdings(result: Json) -> Json:
    return {key.capitalize(): result[key] for key in ("takes", "reels", "deliveries")}
