"""The checks of `hitpoint doctor` that need no service. `python -m hitpoint.service.checkup` prints them as JSON."""

import json
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.provenance import read_key, signer_of
from ..schema.settings import Settings, load_settings
from ..schema.telemetry import TELEMETRY_OFF
from ..sounds.ai.model import find_model
from ..sounds.styles import presets
from ..store.database import transaction
from ..store.integrity import damaged_takes
from ..store.outputs.folder import choose_folder
from ..store.room import nearest_existing, require_room

_LEAST_FREE = 10**9
_FROM_BACKUP = "Run `hitpoint stop`, and restore it from a backup of the home folder."


def check_up() -> list[dict[str, Any]]:
    home = Home.current()
    findings = [_finding("Home", lambda: _home(home))]
    if findings[0]["ok"]:
        findings.append(_finding("Settings", lambda: _settings(home)))
        settings = load_settings() if findings[1]["ok"] else Settings.model_validate({"exports": home.root / "exports"})
        checks = {
            "Exports": lambda: _exports(settings),
            "Free space": lambda: _free_space(home.root, nearest_existing(settings.exports)),
            "Database": lambda: _database(home),
            "Takes": lambda: _takes(home),
            "Styles": lambda: str(len(presets())),
            "Signing key": lambda: signer_of(read_key(home.signing_key)) if home.signing_key.exists() else "none yet",
            "Run history": lambda: _history(home),
            "Extra: ai": lambda: _ai(settings),
            "Extra: dask": lambda: _dask(settings),
        }
        findings += [_finding(name, check) for name, check in checks.items()]
    return findings


def _finding(name: str, check: Callable[[], str]) -> dict[str, Any]:
    try:
        return {"check": name, "ok": True, "detail": check(), "fix": None}
    except HitpointError as error:
        detail = f"{error.field.lstrip('/')}: {error.message}" if error.field else error.message
        return {"check": name, "ok": False, "detail": detail, "fix": error.hint or "Mend it."}
    except (OSError, ValueError) as error:
        return {"check": name, "ok": False, "detail": str(error), "fix": "Check the disk and the folder's permissions."}


def _home(home: Home) -> str:
    home.create()
    for folder in (home.root, home.service, home.take_audio, home.cache):
        if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
            hint = "Change its owner or permissions, or set HITPOINT_HOME to another folder."
            raise HitpointError("store_unavailable", f"{folder} is not a writable folder.", hint=hint)
    return str(home.root)


def _settings(home: Home) -> str:
    load_settings()
    return str(home.settings) if home.settings.exists() else "no settings.toml"


def _exports(settings: Settings) -> str:
    require_room(choose_folder("", exports=settings.exports, destination=None, out=None), 0)
    return str(settings.exports)


def _free_space(*folders: Path) -> str:
    free, folder = min((shutil.disk_usage(folder).free, folder) for folder in folders)
    if free < _LEAST_FREE:
        hint = "Free some space. `hitpoint cache prune --all` empties the cache."
        raise HitpointError("insufficient_storage", f"{folder} has {free / 1e9:.2f} GB free.", hint=hint)
    return f"{free / 1e9:.1f} GB"


def _database(home: Home) -> str:
    size = _intact(home.database, "integrity_check", _FROM_BACKUP)
    with transaction():  # It refuses a later format.
        return size


def _history(home: Home) -> str:
    hint = f"Run `hitpoint stop`, and delete {home.prefect}. Only the history of runs is lost."
    return _intact(home.prefect / "prefect.db", "quick_check", hint)


def _intact(database: Path, check: str, hint: str) -> str:
    if not database.exists():
        return "empty"
    try:
        with closing(sqlite3.connect(database, timeout=30)) as db:
            verdict = db.execute(f"PRAGMA {check}(1)").fetchone()[0]
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise HitpointError("store_unavailable", f"{database} is damaged: {verdict}.", hint=hint)
    return f"intact, {database.stat().st_size / 1e6:.1f} MB"


def _takes(home: Home) -> str:
    count, damaged = damaged_takes(read=False)
    if not count and any(home.take_audio.glob("*/*.npy")):
        message = f"{home.take_audio} holds audio, and {home.database.name} lists no take."
        hint = f"If you had takes, the database was lost. {_FROM_BACKUP} If not, delete that audio."
        raise HitpointError("store_unavailable", message, hint=hint)
    if damaged:
        names = ", ".join(f"{take.take_id} ({take.name})" for take in damaged)
        hint = "`hitpoint cache verify` lists the files. Restore them from a backup of the home folder."
        raise HitpointError("damaged_audio", f"Audio is missing or cut short in {names}.", hint=hint)
    return f"{count}, with all their files"


def _ai(settings: Settings) -> str:
    """An extra that is not set up is no fault."""
    try:
        return f"ready, with {find_model(settings).name}"
    except HitpointError as error:
        return error.message


def _dask(settings: Settings) -> str:
    if settings.dask_scheduler:
        from ..tasks.cluster import check_cluster

        return f"{check_cluster()} workers at {settings.dask_scheduler}"
    try:
        return f"prefect-dask {version('prefect-dask')}"
    except PackageNotFoundError:
        return "The `dask` extra is not installed."


if __name__ == "__main__":
    os.environ.update(TELEMETRY_OFF)
    print(json.dumps(check_up()))
