"""Keeps matrix products on the thread that asks for them.

BLAS rounds differently when it splits a product, so a sound's last bits would depend on the number of cores. Jobs
bring their own threads.
"""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401 (loads SciPy's own BLAS, which the controller must find too)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """It holds from this call on, for the whole process. As a context manager, it is undone at the end."""
    return _controller().limit(limits=1, user_api="blas")
