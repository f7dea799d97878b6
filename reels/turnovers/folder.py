"""Finds the lists and movies in a watched folder. It only reads, and takes no lock."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...schema.provenance import SUFFIX
from ...schema.sheet_file import MOVIE_SUFFIXES
from ...schema.watching import READ_WHOLE_BYTES, FoundFile
from ...timeline.cuts.reader import is_cut

LIST_SUFFIXES = (".otio", ".fcpxmld", ".fcpxml", ".xml", ".edl", ".aaf")
"""The best first. An EDL cannot show that it is whole, and an AAF beside another list is usually the sound's."""
SUFFIXES = (*LIST_SUFFIXES, *MOVIE_SUFFIXES)
_ANY_SUFFIX = "|".join(map(re.escape, SUFFIXES))
_TEMPORARY = re.compile(rf"(?!\._)[.~]?(.+(?:{_ANY_SUFFIX}))(?:\.(?:part|partial|filepart|tmp|temp|\w*download))", re.I)
_RSYNC = re.compile(rf"(?!\._)\.(.+(?:{_ANY_SUFFIX}))\.\w{{6}}", re.I)
_HIDDEN = (".", "~", "@", "#", "$")
"""These also start the names of a file server's bins and thumbnails."""
_OWN_FILE = re.compile(r"(?:result|show)\.json|.*new shots\.csv")
"""A delivery, a show or a conform of Hitpoint's has one in its folder."""
_DEEPEST = 4
_COPY_BLOCK_BYTES = 4096
_PARTS = 16
_PART_BYTES = 1 << 16


def final_name(name: str) -> str | None:
    """The name that a copy in progress will get."""
    found = _TEMPORARY.fullmatch(name) or _RSYNC.fullmatch(name)
    return found and found[1]


class Folder:
    def __init__(self, root: Path, out: Path) -> None:
        self._root = root
        self._out = out
        self._read: dict[str, tuple[tuple[int, ...], FoundFile | None]] = {}

    def look(self, again: frozenset[str] = frozenset()) -> dict[str, FoundFile]:
        """By path, with the copies in progress. Raises `OSError` if the folder is away.

        A file is read if its size or times differ, or if `again` names it: a share may show old ones during a copy.
        """
        before, read = self._read, {}
        for path in self._paths(self._root, _DEEPEST):
            name = path.relative_to(self._root).as_posix()
            with suppress(FileNotFoundError):
                stat = _content(path).stat()
                mark = (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
                if name in before and before[name][0] == mark and name not in again:
                    read[name] = before[name]
                else:
                    read[name] = mark, None if path.suffix.lower() == ".xml" and _is_other(path) else self.file(name)
        self._read = read
        return {name: file for name, (_, file) in read.items() if file}

    def file(self, name: str) -> FoundFile:
        path = _content(self._root / name)
        stat = path.stat()
        parts = []
        with suppress(PermissionError), path.open("rb") as file:  # Windows keeps others out while it copies.
            if stat.st_size <= READ_WHOLE_BYTES:
                parts.append(file.read(READ_WHOLE_BYTES))
            else:
                for part in range(_PARTS):
                    file.seek((stat.st_size - _PART_BYTES) * part // (_PARTS - 1))
                    parts.append(file.read(_PART_BYTES))
        suffix = path.suffix.lower()
        blank = bytes(4096 if suffix in MOVIE_SUFFIXES else 4)
        return FoundFile(
            path=name,
            bytes=stat.st_size,
            mtime_ns=stat.st_mtime_ns,
            sample=hashlib.sha256(b"".join(parts)).hexdigest()[:32] if parts else "",
            ends_blank=bool(parts) and suffix != ".aaf" and parts[-1].endswith(blank),
            ends_mid_line=suffix == ".edl" and _ends_mid_line(stat.st_size, b"".join(parts)),
        )

    def still_has(self, file: FoundFile) -> bool:
        try:
            return self.file(file.path).has_bytes_of(file)
        except OSError:
            return False

    def _paths(self, folder: Path, depth: int) -> Iterator[Path]:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing if _is_text(entry.name)}
        if folder != self._root and (folder == self._out or any(map(_OWN_FILE.fullmatch, entries))):
            return
        for name, entry in entries.items():
            path = folder / name
            if final_name(name) and entry.is_file():
                yield path
            elif name.startswith(_HIDDEN) or name + SUFFIX in entries:
                continue
            elif path.suffix.lower() in SUFFIXES and _content(path).is_file():
                yield path
            elif depth and entry.is_dir():
                with suppress(PermissionError, FileNotFoundError):
                    yield from self._paths(path, depth - 1)


def _content(path: Path) -> Path:
    return path / "Info.fcpxml" if path.suffix.lower() == ".fcpxmld" else path


def _ends_mid_line(size: int, text: bytes) -> bool:
    """Avid ends no list with a line break, so that alone says nothing."""
    return size % _COPY_BLOCK_BYTES == 0 and text[-1:] not in (b"", b"\r", b"\n")


def _is_other(path: Path) -> bool:
    """Cameras and graders write XML too. One that has no content yet may become a cut."""
    with suppress(PermissionError), path.open("rb") as file:
        return any(file.read(16)) and not is_cut(path)
    return False


def _is_text(name: str) -> bool:
    return not any("\ud800" <= char <= "\udfff" for char in name)
