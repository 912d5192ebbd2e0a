"""R's column expressions and factors, on data. Models and classical measures share these rules."""

from sdtlang.columns.coding import Coding, Contrast, Levels
from sdtlang.columns.series import as_factor, evaluate

__all__ = ["Coding", "Contrast", "Levels", "as_factor", "evaluate"]
