"""Where things are in a pack, and in the folder that it is unpacked into."""

import hashlib
import os
import re
from pathlib import Path

FOLDER = "folder/"
"""Before the names of the members that go into the user's folder."""
FILE = re.compile(r"Files/([0-9a-f]{12})/[^/]+")
SHEET = re.compile(r"[^/.][^/]*\.(?:ya?ml|json)", re.IGNORECASE)


def audio_member(digest: str) -> str:
    return f"takes/{digest}.npy"


def sample_member(sha256: str) -> str:
    return f"samples/{sha256}"


def cut_member(cut_id: str) -> str:
    return f"cuts/{cut_id}.json"


def fingerprint_member(digest: str) -> str:
    return f"fingerprints/{digest}"


def place_of(name: str, sha256: str) -> str:
    """A file keeps its name, because clips are named after it."""
    return f"Files/{sha256[:12]}/{name}"


def place_of_absent(path: Path) -> str:
    """One that an earlier pack named keeps its place, so that the home which has the file knows it again."""
    tail = "/".join(path.parts[-3:])
    return tail if FILE.fullmatch(tail) else place_of(path.name, hashlib.sha256(os.fsencode(path)).hexdigest())


def sha256_of(path: Path) -> str | None:
    """None if it is no file that can be read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None
