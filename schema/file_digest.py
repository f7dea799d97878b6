"""The digest in a provenance record: the SHA-256 of the SHA-256s of a file's consecutive parts.

A part that is copied from an earlier delivery brings its hash along, so a re-run hashes only what changed.
"""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

_READ_BYTES = 2**20


class FileDigest(TypedDict):
    parts: list[int]
    """Their sizes in bytes."""
    digest: str


class Part(NamedTuple):
    size: int
    sha256: bytes


def digest_of(parts: Sequence[Part]) -> FileDigest:
    digest = hashlib.sha256(b"".join([part.sha256 for part in parts])).hexdigest()
    return {"parts": [part.size for part in parts], "digest": digest}


def read_digest(path: Path, sizes: Iterable[int]) -> FileDigest:
    """Whatever the file holds beyond `sizes` is one more part."""
    parts = []
    with path.open("rb") as file:
        for size in sizes:
            sha256 = hashlib.sha256()
            start = file.tell()
            while (left := start + size - file.tell()) > 0 and (data := file.read(min(left, _READ_BYTES))):
                sha256.update(data)
            parts.append(Part(file.tell() - start, sha256.digest()))
        start = file.tell()
        rest = hashlib.file_digest(file, "sha256")
        return digest_of([*parts, Part(file.tell() - start, rest.digest())] if file.tell() > start else parts)
