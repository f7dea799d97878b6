"""Sample loops, compiled by Numba on first use and kept on the disk.

A kernel runs without the interpreter's lock and checks no index, so only the function beside it calls it. Numba
notices changes to the kernel's own file alone, so a kernel takes all that it needs from elsewhere as arguments.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba


def inlined(*liberties: str) -> Any:
    """For a part of a kernel. `liberties` are LLVM's: `contract` fuses a product and a sum, and `reassoc` reorders."""
    return partial(numba.njit, nogil=True, fastmath=set(liberties) or False)


def kernel(*liberties: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Numba raises if its files are damaged or cannot be written. Here that costs only the time to compile."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        compiled = unkept = inlined(*liberties)(function)
        with suppress(RuntimeError):  # Neither the installation nor the user's cache folder is writable.
            compiled = inlined(*liberties)(function, cache=True)

        def run(*arguments: Any) -> Any:
            nonlocal compiled
            try:
                return compiled(*arguments)
            except (MemoryError, AssertionError, ArithmeticError):
                raise  # These are the kernel's own.
            except Exception:
                pass
            with suppress(OSError, RuntimeError):  # It empties the files' index, so the next process writes them anew.
                inlined(*liberties)(function, cache=True).recompile()
            compiled = unkept
            return unkept(*arguments)

        return run

    return decorate
