"""What runs on a Dask worker. It opens no home folder: a design comes in, and audio goes to the shared folder."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..dsp.blas import one_blas_thread
from ..schema.errors import HitpointError
from ..store import cache
from ..store.audio import AudioStore
from .design import Design
from .making import make_audio


@dataclass(frozen=True)
class Exchange:
    """One job's part of the shared folder."""

    folder: Path
    code_version: str

    @property
    def sign(self) -> Path:
        """There for as long as the job wants its sounds."""
        return self.folder / "open"

    def check(self) -> None:
        """On a worker."""
        if code_version() != self.code_version:
            hint = (
                "Give the workers this Hitpoint, NumPy, SciPy, Numba, PyAV, soundfile, pyloudnorm and python-stretch, "
                "and restart them."
            )
            raise HitpointError("cluster_unavailable", "A Dask worker runs another version of the code.", hint=hint)
        if not self.sign.exists():
            message = f"A Dask worker cannot see {self.folder.parent}."
            raise HitpointError("cluster_unavailable", message, hint="Mount it at the same path on every machine.")

    def store(self, number: int) -> AudioStore:
        return AudioStore(self.folder / str(number), durable=False)


def code_version() -> str:
    return cache.key("code", None, __name__)


def synthesise_sound(design: Design, exchange: Exchange, number: int) -> str:
    """The sound's `TakeAudio`, as JSON."""
    exchange.check()  # This worker may have joined after the job began.
    one_blas_thread()  # Never undone: the worker's other threads may be in the middle of a sound.
    try:
        return make_audio(design, exchange.store(number)).model_dump_json()
    finally:
        if not exchange.sign.exists():
            shutil.rmtree(exchange.folder, ignore_errors=True)
