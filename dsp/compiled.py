"""Sample loops, compiled by Numba on first use and kept on the disk.

A kernel runs without the interpreter's lock and checks no index, so only the function beside it calls it. Numba
notices changes to the kernel's own file alone, so a kernel takes all that it needs as arguments.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache


class _Cache(FunctionCache):
    """Numba's own raises if a file is damaged or cannot be written. Here that costs only the time to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(*liberties: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`liberties` are LLVM's: `contract` fuses a product and a sum, and `reassoc` sums in any order."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        compiled: Any = numba.njit(function, nogil=True, fastmath=set(liberties) or False)
        with suppress(RuntimeError):  # Neither the installation nor the user's cache folder is writable.
            compiled._cache = _Cache(function)
        return compiled

    return decorate
