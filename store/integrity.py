"""Checks stored audio against its digests."""

import time
from collections.abc import Callable
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.take import Take
from ..schema.upkeep import DamagedTake
from .audio import AudioStore, cached_audio, take_audio
from .cache_files import files_in
from .database import transaction
from .passages import read_passage

OnProgress = Callable[[int, int], None]


def remove_damaged_cache_files(
    on_progress: OnProgress, fingerprint_is_whole: Callable[[Path], bool] | None = None
) -> tuple[int, list[str]]:
    """How many files were checked, and which were removed."""
    began = time.time()
    store = cached_audio()
    removed = []
    checks = {store.folder: lambda path: matches(store, path.stem), Home.current().cached_passages: read_passage}
    if fingerprint_is_whole:
        checks[Home.current().cached_fingerprints] = fingerprint_is_whole
    files = [(Path(f.path), check) for folder, check in checks.items() for f in files_in(folder) if not f.is_partial]
    for number, (path, check) in enumerate(files):
        on_progress(number, len(files))
        if not check(path) and not _was_written_since(began, path):
            path.unlink(missing_ok=True)
            removed.append(str(path))
    return len(files), removed


def _was_written_since(moment: float, path: Path) -> bool:
    """Another job may be in the middle of a passage, which is written in place, or may have removed the file."""
    try:
        return moment <= path.stat().st_mtime <= time.time()
    except FileNotFoundError:
        return True


def damaged_fingerprints(on_progress: OnProgress, is_whole: Callable[[Path], bool]) -> list[str]:
    """The kept ones that are damaged. They are left in place."""
    paths = sorted(file.path for file in files_in(Home.current().fingerprints) if not file.is_partial)
    damaged = []
    for number, path in enumerate(paths):
        on_progress(number, len(paths))
        if not is_whole(Path(path)):
            damaged.append(path)
    return damaged


def damaged_takes(on_progress: OnProgress = lambda done, total: None, *, read: bool) -> tuple[int, list[DamagedTake]]:
    """How many takes there are, and the damaged ones. Without `read`, only missing files and cut mixes are found."""
    with transaction() as db:
        records = [record for (record,) in db.execute("SELECT record FROM takes ORDER BY rowid")]
    store = take_audio()
    damaged = []
    verdicts: dict[str, bool] = {}  # Adjusted takes share their layers.
    for number, take in enumerate(map(Take.model_validate_json, records)):
        on_progress(number, len(records))
        digests = dict.fromkeys((take.mix, *take.layers.values()))
        for digest in (digest for digest in digests if digest not in verdicts):
            is_there = store.holds(digest, take.frames) if digest == take.mix else store.path(digest).exists()
            verdicts[digest] = is_there and (not read or matches(store, digest))
        if files := [str(store.path(digest)) for digest in digests if not verdicts[digest]]:
            damaged.append(DamagedTake(take_id=take.take_id, name=take.name, files=files))
    return len(records), damaged


def matches(store: AudioStore, digest: str) -> bool:
    try:
        store.load(digest)
    except HitpointError:
        return False
    return True
