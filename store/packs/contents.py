"""`pack.json`, which lists all that a pack holds."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import PureWindowsPath
from typing import IO, Any

from pydantic import BaseModel, NonNegativeInt

CONTENTS = "pack.json"
FORMAT_VERSION = 1
CLUTTER = (".ds_store", "thumbs.db", "desktop.ini")
"""What file managers leave in a folder."""
_BLOCK_BYTES = 1 << 20


class Member(BaseModel):
    name: str
    stored_as: str
    """Its name in the zip. That is plain ASCII, which every system's zip program keeps as it is."""
    size: NonNegativeInt
    sha256: str


class Contents(BaseModel):
    format_version: int
    kind: str
    about: dict[str, Any]
    members: list[Member]


def stays_inside(name: str) -> bool:
    """Whether the name, joined to a folder on any system, is a file in that folder."""
    is_plain = "\\" not in name and "\0" not in name and not PureWindowsPath(name).drive
    return is_plain and all(part.strip(". ") for part in name.split("/"))


def pour(blocks: Iterator[bytes], write: Callable[[bytes], object]) -> tuple[int, str]:
    """The size and the SHA-256 of what was written."""
    size = 0
    digest = hashlib.sha256()
    for block in blocks:
        write(block)
        digest.update(block)
        size += len(block)
    return size, digest.hexdigest()


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_BLOCK_BYTES), b"")
