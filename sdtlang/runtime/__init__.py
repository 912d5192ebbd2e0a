"""From Stan code and data to draws: the toolchain, the cache of binaries and the chains."""

from sdtlang.runtime.build import binary, stanc
from sdtlang.runtime.density import evaluate, log_density, log_density_at
from sdtlang.runtime.files import cache_directory
from sdtlang.runtime.sampling import Run, sample
from sdtlang.runtime.settings import Metric, Settings, usable_cores

__all__ = [
    "Metric",
    "Run",
    "Settings",
    "binary",
    "cache_directory",
    "evaluate",
    "log_density",
    "log_density_at",
    "sample",
    "stanc",
    "usable_cores",
]
