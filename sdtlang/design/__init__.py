"""A model and its data to the IR: responses, contrasts, matrices and priors."""

from sdtlang.design.builder import build
from sdtlang.design.checks import uncorrelated_notes
from sdtlang.design.design import Design
from sdtlang.design.signals import SIGNAL_COLUMN, Signal

__all__ = [
    "SIGNAL_COLUMN",
    "Design",
    "Signal",
    "build",
    "uncorrelated_notes",
]
