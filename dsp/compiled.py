"""Sample loops, compiled by Numba on first use and kept on the disk.

A kernel runs without the interpreter's lock and checks no index, so only the function beside it calls it. Numba
notices changes to the kernel's own file alone, so a kernel takes all that it needs as arguments.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(*liberties: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`liberties` are LLVM's: `contract` fuses a product and a sum, and `reassoc` sums in any order."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        jit = partial(numba.njit, function, nogil=True, fastmath=set(liberties) or False)
        try:
            return jit(cache=True)
        except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
            return jit()

    return decorate
