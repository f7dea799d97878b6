"""Lets an `exports` setting that spells out a folder in the home go with the home, as a relative one does."""

import os
from contextlib import suppress
from pathlib import Path

from .base import Record
from .home import Home


class _Note(Record):
    format_version: int = 1
    exports: str
    home: str
    inside: str


def followed(exports: Path, home: Home) -> Path:
    """The folder that the absolute path `exports` in `settings.toml` stands for.

    While it lies in the home, the home notes so. The note then travels with each move, copy and backup.
    """
    noted = _noted(home)
    if inside := _inside(exports, home.root):
        note = _Note(exports=str(exports), home=str(home.root), inside=inside.as_posix())
        if note != noted:
            with suppress(OSError, ValueError):  # A home that cannot be written can still be read.
                home.exports_note.write_text(note.model_dump_json(), "utf-8")
        return exports
    if not noted or noted.exports != str(exports):
        return exports
    here = home.root / noted.inside
    is_left_behind = exports.exists() and not here.exists() and not Home(Path(noted.home)).database.exists()
    return exports if is_left_behind else here


def _inside(path: Path, root: Path) -> Path | None:
    """Its place in `root`. Either may be named through a link."""
    for spell in (os.path.normpath, os.path.realpath):
        with suppress(ValueError):
            return Path(spell(path)).relative_to(spell(root))
    return None


def _noted(home: Home) -> _Note | None:
    with suppress(OSError, ValueError):
        return _Note.model_validate_json(home.exports_note.read_bytes())
    return None
