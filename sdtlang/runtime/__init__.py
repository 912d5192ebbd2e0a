"""From Stan code and data to draws: the toolchain, the cache of binaries and the chains."""

from sdtlang.runtime.build import binary, stanc
from sdtlang.runtime.cache import cache_directory
from sdtlang.runtime.sampling import Run, sample
from sdtlang.runtime.settings import Metric, Settings

__all__ = [
    "Metric",
    "Run",
    "Settings",
    "binary",
    "cache_directory",
    "sample",
    "stanc",
]
