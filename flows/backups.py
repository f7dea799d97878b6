"""A home in, a zip out; and back."""

from ..schema.backups import BackedUp, BackUp, Restore, Restored
from ..schema.base import Json
from ..store.backups.making import check_backup
from ..store.backups.restoring import check_restore
from ..tasks.backups import restore_backup, write_backup
from ..tasks.integrity import check_takes
from .job import job_flow


@job_flow()
def back_up_home(request: BackUp | Json) -> BackedUp:
    """Write the home to the new zip `path`, which only its owner can read. Other jobs may run meanwhile.

    Returns what it holds and what it lacks. Raises `HitpointError` if it cannot be written; no file is then left.
    """
    asked = check_backup(request)
    _, damaged = check_takes()
    return write_backup(asked, damaged)


@job_flow()
def restore_home(request: Restore | Json) -> Restored:
    """Restore the backup `path` into an empty home, or put back the files that its own home has lost.

    Returns what was written. Raises `HitpointError` if the backup is damaged, or if the home has other work.
    """
    path = check_restore(request)
    return restore_backup(path)
