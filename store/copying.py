"""Copies a file that may be long, in such a way that its job can be stopped."""

import os
from pathlib import Path
from typing import BinaryIO

from .progress import stop_if_asked

_ZEROS = bytes(2**18)


def copy_file(source: Path, to: BinaryIO) -> None:
    """Silence is passed over, so that a stem's takes no more room in the copy than it did."""
    with source.open("rb", 0) as file:
        while block := file.read(len(_ZEROS)):
            stop_if_asked()
            if block == _ZEROS:
                to.seek(len(block), os.SEEK_CUR)
            else:
                to.write(block)
    to.truncate()
