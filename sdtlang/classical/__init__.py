"""Point measures and empirical ROC curves, which need no model and no CmdStan."""

from sdtlang.classical.analysis import roc, roc_curves
from sdtlang.classical.counting import measures, outcomes
from sdtlang.classical.curves import Curves
from sdtlang.classical.power import roc_power

__all__ = ["Curves", "measures", "outcomes", "roc", "roc_curves", "roc_power"]
