"""Names a failure of the home's disk."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ..schema.errors import HitpointError
from ..schema.home import Home


def disk_fault(error: BaseException) -> HitpointError | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        message = f"The disk of {Home.current().root} is full."
        return HitpointError("insufficient_storage", message, hint="Free some space.")
    if isinstance(error, OSError) and error.errno in (errno.EIO, errno.EROFS):
        return HitpointError("store_unavailable", f"A disk failed: {error}.", hint="Run `hitpoint doctor`.")
    return None


@contextmanager
def naming_disk_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if named := disk_fault(error):
            raise named from error
        raise
