"""Researchers' files and frames, as one kind of DataFrame."""

from sdtlang.data.cells import why_not_numbers
from sdtlang.data.sources import Data, read

__all__ = ["Data", "read", "why_not_numbers"]
