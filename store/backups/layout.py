"""What a backup holds. Its files have the names that they have in the home."""

from pathlib import PurePosixPath

from ...schema.backups import Holdings
from ...schema.home import Home

FORMAT_VERSION = 1
TIMES = "service/times.json"
"""When each file was last changed. Samples, deliveries and linked movies are known by their times."""
_NEVER = ("cache", "prefect", "service", "models", "handed-over/incoming")
_UNFINISHED = (".partial-", ".hitpoint-partial-")
_BESIDE_A_DATABASE = ("-journal", "-wal", "-shm")


class About(Holdings):
    format_version: int = FORMAT_VERSION
    backup_id: str

    @property
    def mark(self) -> str:
        """The row of `state` that a store has if all of this backup's records have been in it."""
        return f"backup {self.backup_id}"


def belongs(name: str) -> bool:
    """Whether a backup may hold this path of the home."""
    home = Home.current()
    path = PurePosixPath(name.lower())
    journals = (file.name + end for file in (home.database, home.sample_vectors) for end in _BESIDE_A_DATABASE)
    return not (path.name.startswith(_UNFINISHED) or any(map(path.is_relative_to, (*_NEVER, *journals))))
