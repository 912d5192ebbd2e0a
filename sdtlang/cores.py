"""How many cores there are to use, and keeping linear algebra to one of them."""

import os
import sys
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def usable_cores() -> int:
    """The cores that this process may run on, which on a cluster are fewer than the machine's."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def one_thread_each() -> AbstractContextManager[object]:
    """BLAS's own threads only slow small matrices, and make rounding depend on their number."""
    limiter: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limiter


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
