"""Bayesian signal detection theory: from a formula to d′ and the criterion, through Stan."""

from importlib import import_module
from typing import Any

from sdtlang.errors import Error as Error
from sdtlang.errors import SdtWarning as SdtWarning

# Imported on first use, so that `sdtlang --help` and `parse` do not wait for pandas.
_HOMES = {
    "parse": "model",
    "compile": "api",
    "fit": "api",
    "load": "api",
    "compare": "posterior",
    "Fit": "api",
    "Program": "api",
    "measures": "classical",
    "roc": "classical",
    "port": "brms",
    "export": "brms",
    "simulate": "studies",
    "power": "studies",
    "calibrate": "studies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sdtlang' has no attribute {name!r}")
    return getattr(import_module(f"sdtlang.{_HOMES[name]}"), name)
