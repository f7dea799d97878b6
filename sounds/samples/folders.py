"""The folders of the sample library. Removing one only hides it, so its tags and ids come back with it."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...schema.errors import HitpointError, did_you_mean
from ...schema.handover import MOVIE_SUFFIXES
from ...schema.paths import user_path
from ...schema.samples import FolderRow, Skipped
from ...schema.text import one_line
from ...store.database import transaction
from ...store.user_files import UNREAD_FORMATS

_SUFFIXES = {
    *(".wav", ".wave", ".bwf", ".w64", ".rf64", ".bw64", ".amb", ".aif", ".aiff", ".aifc", ".caf", ".flac"),
    *(".ogg", ".oga", ".opus", ".mp3", ".mp2", ".m4a", ".m4b", ".alac", ".aac", ".mka", ".weba", ".wma", ".amr"),
    *(".wv", ".ape", ".tta", ".ac3", ".eac3", ".dts", ".dsf", ".dff"),
    *(".au", ".snd", ".sd2", ".sf", ".ircam", ".paf", ".voc", ".avr", ".svx", ".8svx", ".nist", ".sph"),
    *MOVIE_SUFFIXES,
    *UNREAD_FORMATS,
}
"""What is tried as a sound. One that cannot be read is reported by name."""


@dataclass(frozen=True)
class Root:
    key: int
    path: Path


def roots() -> list[Root]:
    with transaction() as db:
        rows = db.execute("SELECT id, path FROM sample_folders WHERE NOT removed ORDER BY id")
        return [Root(key, Path(os.fsdecode(path))) for key, path in rows]


def add(path: Path) -> Root:
    """The folder's entry, or that of an added folder which holds it."""
    path = require_folder(path)
    if holders := [root for root in roots() if path.is_relative_to(root.path)]:
        return max(holders, key=lambda root: len(root.path.parts))
    with transaction() as db:
        query = "INSERT INTO sample_folders (path, name) VALUES (?, ?) ON CONFLICT (path) DO UPDATE SET removed = 0"
        db.execute(query, (os.fsencode(path), one_line(path.name).casefold()))
    return find(path)


def require_folder(path: Path) -> Path:
    path = user_path(path)
    if not os.path.isdir(path):  # noqa: PTH112 (it takes any text)
        raise HitpointError("not_found", f"{path} is not a folder.", "/path", "Name a folder that holds sound files.")
    return path.resolve()


def find(path: Path) -> Root:
    path = user_path(path)
    known = roots()
    real = Path(os.path.realpath(one_line(str(path)) if "\0" in str(path) else path))
    if root := next((root for root in known if root.path == real), None):
        return root
    hint = did_you_mean(str(path), [str(root.path) for root in known], cutoff=0.9)
    raise HitpointError("not_found", f"{path} is not a folder of the library.", "/path", hint)


def remove(root: Root) -> None:
    with transaction() as db:
        db.execute("UPDATE sample_folders SET removed = 1 WHERE id = ?", (root.key,))


def rows() -> list[FolderRow]:
    with transaction() as db:
        counts = dict(db.execute("SELECT root, count(*) FROM usable_samples GROUP BY root"))
    return [
        FolderRow(path=one_line(str(root.path)), samples=counts.get(root.key, 0), available=root.path.is_dir())
        for root in roots()
    ]


def walk(root: Root, unreadable: list[Skipped], others: Counter[str]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each sound file's relative path, size and time. Hidden files, and folders that were added apart, are left out.

    `others` counts the remaining files by their ending.
    """
    apart = {str(other.path) for other in roots() if other != root}
    seen = set()
    pending = [""]
    while pending:
        inside = pending.pop()
        folder = root.path / inside
        try:
            if (real := os.path.realpath(folder)) in seen or real in apart:
                continue
            seen.add(real)
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            unreadable.append(Skipped(path=one_line(str(folder)), reason=f"It cannot be read: {error.strerror}."))
            continue
        inner = []
        for entry in entries:
            name = entry.name
            if name.startswith(".") or name == "__MACOSX":
                continue
            try:
                if entry.is_dir():
                    inner.append(f"{inside}{name}/")
                elif (suffix := os.path.splitext(name)[1].lower()) not in _SUFFIXES:  # noqa: PTH122 (it is quicker)
                    others[suffix] += 1
                else:
                    status = entry.stat()
                    yield inside + name, (status.st_size, status.st_mtime_ns)
            except OSError as error:
                unreadable.append(Skipped(path=one_line(entry.path), reason=f"It cannot be read: {error.strerror}."))
        pending += reversed(inner)
