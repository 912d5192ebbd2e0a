"""The kinds of NumPy array that the packages pass to each other."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]

LARGEST_EXACT_INTEGER = 2**53  # larger ones merge as floats
