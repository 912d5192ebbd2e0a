"""Bayesian signal detection theory: from a formula to d′ and the criterion, through Stan."""

from importlib import import_module
from typing import TYPE_CHECKING

from sdtlang.errors import Error as Error, SdtWarning as SdtWarning

# Each name is imported on first use, so that `sdtlang --help` and `parse` do not wait for pandas.
_HOMES = {
    "model": ("Model", "parse"),
    "api": ("Fit", "Program", "compile", "fit", "load"),
    "optimize": ("Passes",),
    "posterior": ("compare",),
    "classical": ("measures", "outcomes", "roc", "roc_curves", "roc_power"),
    "brms": ("export", "port"),
    "studies": ("calibrate", "power", "simulate"),
}

if TYPE_CHECKING:
    from sdtlang.api import (
        Fit as Fit,
        Program as Program,
        compile as compile,
        fit as fit,
        load as load,
    )
    from sdtlang.brms import export as export, port as port
    from sdtlang.classical import (
        measures as measures,
        outcomes as outcomes,
        roc as roc,
        roc_curves as roc_curves,
        roc_power as roc_power,
    )
    from sdtlang.model import Model as Model, parse as parse
    from sdtlang.optimize import Passes as Passes
    from sdtlang.posterior import compare as compare
    from sdtlang.studies import calibrate as calibrate, power as power, simulate as simulate
else:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"sdtlang.{home}"), name)
        if name == "plots":
            return import_module("sdtlang.plots")
        raise AttributeError(f"module 'sdtlang' has no attribute {name!r}")

    def __dir__():
        return [
            "Error",
            "SdtWarning",
            "plots",
            *(name for names in _HOMES.values() for name in names),
        ]
