"""What reads a movie on a Dask worker. It opens no home folder: the fingerprint goes to the shared folder."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.jobs import Progress
from ..store.progress import MONITOR, JobStopped, Monitor
from .fingerprinting import CODE_VERSION, content_digest, write_fingerprint_of
from .movie import open_movie


@dataclass(frozen=True)
class RemoteReading:
    """One movie to be read. Both machines see the files that it names in the shared folder."""

    path: Path
    digest: str
    sign: Path
    """There for as long as the job wants the fingerprint."""
    code_version: str = CODE_VERSION

    @property
    def fingerprint(self) -> Path:
        return self.sign.with_name(self.digest)

    @property
    def counter(self) -> Path:
        """Its size is the number of frames read. A size cannot be seen half written."""
        return self.fingerprint.with_suffix(".count")

    @property
    def frames_read(self) -> int:
        with suppress(OSError):
            return self.counter.stat().st_size
        return 0


def fingerprint_on_worker(reading: RemoteReading) -> None:
    """Writes no whole fingerprint if this machine has no such movie at that path, or if the job has ended."""
    if reading.code_version != CODE_VERSION:
        hint = "Give the workers this Hitpoint, NumPy, Numba and PyAV, and restart them."
        raise HitpointError("cluster_unavailable", "A Dask worker runs another version of the code.", hint=hint)
    is_decoding = False

    def tell(progress: Progress) -> None:
        try:
            reading.sign.stat()
            with reading.counter.open("ab") as counter:
                counter.truncate(progress.done if is_decoding else 0)
        except FileNotFoundError:
            raise JobStopped from None

    token = MONITOR.set(Monitor(on_progress=tell))
    try:
        with suppress(JobStopped):
            if is_decoding := _is_here(reading):
                with reading.fingerprint.open("wb") as file:
                    write_fingerprint_of(open_movie(reading.path), reading.digest, file)
    finally:
        MONITOR.reset(token)


def _is_here(reading: RemoteReading) -> bool:
    try:
        return reading.path.is_file() and content_digest(reading.path) == reading.digest
    except (HitpointError, OSError):
        return False
