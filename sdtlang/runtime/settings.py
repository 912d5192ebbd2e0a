"""The sampler's settings."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias, get_args

from sdtlang.errors import Error
from sdtlang.model.spec import LEAST_ADAPT_DELTA, SAMPLER_RANGES
from sdtlang.options import check_choice, check_count

Metric: TypeAlias = Literal["unit_e", "diag_e"]


@dataclass(frozen=True)
class Settings:
    """How NUTS runs. `draws` and `warmup` count one chain's iterations.

    Without warm-up nothing adapts. `parallel_chains` is the number of usable cores unless set, and
    never changes the draws.
    """

    chains: int = 4
    draws: int = 1000
    warmup: int = 1000
    seed: int = 1
    adapt_delta: float = 0.8
    max_treedepth: int = 10
    metric: Metric = "diag_e"
    step_size: float = 1.0
    parallel_chains: int | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in SAMPLER_RANGES.items():
            check_count(name, getattr(self, name), least, most)
        if self.parallel_chains is not None:
            check_count("parallel_chains", self.parallel_chains)
        for name, floor, limit, words in (
            ("adapt_delta", LEAST_ADAPT_DELTA, 1, f"between {LEAST_ADAPT_DELTA} and 1"),
            ("step_size", 0, math.inf, "above 0"),
        ):
            value = getattr(self, name)
            if not (isinstance(value, Real) and floor < float(value) < limit):
                raise Error(f"`{name}` must be a number {words}, not {value!r}")
        check_choice("metric", self.metric, get_args(Metric))
