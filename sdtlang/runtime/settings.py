"""The sampler's settings."""

import math
import os
import sys
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypeAlias, get_args

from sdtlang.errors import Error, suggest

Metric: TypeAlias = Literal["unit_e", "diag_e", "dense_e"]

_MOST_ITERATIONS = 10**9
_RANGES = {
    "chains": (1, 1000),
    "draws": (1, _MOST_ITERATIONS),
    "warmup": (0, _MOST_ITERATIONS),
    "seed": (0, 2**32 - 1),
    "max_treedepth": (1, 30),
}
_OPTIONAL_RANGES = {
    "init_buffer": (0, _MOST_ITERATIONS),
    "window": (1, _MOST_ITERATIONS),
    "term_buffer": (0, _MOST_ITERATIONS),
    "parallel_chains": (1, 1_000_000),
}


@dataclass(frozen=True)
class Settings:
    """How NUTS runs. `draws` and `warmup` count one chain's iterations.

    `init_buffer`, `window` and `term_buffer` are Stan's adaptation windows. Without warm-up nothing
    adapts. `parallel_chains` is the number of usable cores unless set, and never changes the draws.
    """

    chains: int = 4
    draws: int = 1000
    warmup: int = 1000
    seed: int = 1
    adapt_delta: float = 0.8
    max_treedepth: int = 10
    metric: Metric = "diag_e"
    step_size: float = 1.0
    init_buffer: int | None = None
    window: int | None = None
    term_buffer: int | None = None
    parallel_chains: int | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in (_RANGES | _OPTIONAL_RANGES).items():
            value = getattr(self, name)
            if value is None and name in _OPTIONAL_RANGES:
                continue
            if isinstance(value, bool) or not isinstance(value, Integral):
                raise Error(f"`{name}` must be a whole number, not {value!r}")
            if not least <= int(value) <= most:
                raise Error(f"`{name}` must be from {least} to {most:,}, not {value}")
        for name, floor, limit, words in (
            ("adapt_delta", 0.1, 1, "between 0.1 and 1"),
            ("step_size", 0, math.inf, "above 0"),
        ):
            value = getattr(self, name)
            if not (isinstance(value, Real) and floor < float(value) < limit):
                raise Error(f"`{name}` must be a number {words}, not {value!r}")
        if self.metric not in get_args(Metric):
            hint = suggest(str(self.metric), get_args(Metric))
            raise Error(f"there is no metric `{self.metric}`", hint=hint)


def usable_cores() -> int:
    """The cores that this process may run on, which on a cluster are fewer than the machine's."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
