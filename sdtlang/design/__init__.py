"""A model and its data to the IR: columns, levels, codings, matrices and priors."""

from sdtlang.design.builder import build
from sdtlang.design.checks import uncorrelated_notes
from sdtlang.design.coding import Coding, Contrast, Levels
from sdtlang.design.design import Design
from sdtlang.design.series import as_factor, evaluate
from sdtlang.design.signals import SIGNAL_COLUMN, Signal

__all__ = [
    "SIGNAL_COLUMN",
    "Coding",
    "Contrast",
    "Design",
    "Levels",
    "Signal",
    "as_factor",
    "build",
    "evaluate",
    "uncorrelated_notes",
]
