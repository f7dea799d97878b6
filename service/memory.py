"""Returns freed memory to the system. It imports nothing heavy, because the Prefect server's process uses it too."""

import ctypes
import gc
import platform


def give_back() -> None:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # It keeps what threads have freed. Other allocators return it unasked.
        ctypes.CDLL(None).malloc_trim(0)
