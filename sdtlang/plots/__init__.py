"""Figures of a fit. Each function returns a matplotlib figure, whose `get_label()` is a caption."""

from types import MethodType

from sdtlang.plots.checks import check, traces
from sdtlang.plots.contours import joint
from sdtlang.plots.curves import roc, zroc
from sdtlang.plots.distributions import evidence
from sdtlang.plots.half_eyes import contrast, half_eye, parameters, sdt, variance
from sdtlang.plots.individuals import caterpillar
from sdtlang.plots.pooling import shrinkage
from sdtlang.posterior import Posterior

__all__ = [
    "Plots",
    "caterpillar",
    "check",
    "contrast",
    "evidence",
    "half_eye",
    "joint",
    "parameters",
    "roc",
    "sdt",
    "shrinkage",
    "traces",
    "variance",
    "zroc",
]


class Plots:
    """The figures as methods of one fit."""

    def __init__(self, posterior: Posterior) -> None:
        self.evidence = MethodType(evidence, posterior)
        self.joint = MethodType(joint, posterior)
        self.sdt = MethodType(sdt, posterior)
        self.contrast = MethodType(contrast, posterior)
        self.parameters = MethodType(parameters, posterior)
        self.caterpillar = MethodType(caterpillar, posterior)
        self.shrinkage = MethodType(shrinkage, posterior)
        self.roc = MethodType(roc, posterior)
        self.zroc = MethodType(zroc, posterior)
        self.check = MethodType(check, posterior)
        self.traces = MethodType(traces, posterior)
        self.variance = MethodType(variance, posterior)

    def __repr__(self) -> str:
        return f"The figures of a fit: {', '.join(f'{name}()' for name in vars(self))}"
