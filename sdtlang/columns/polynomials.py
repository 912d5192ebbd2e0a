"""R's orthonormal polynomials, for `poly()` and `contr.poly`."""

from collections.abc import Sequence

import numpy as np

from sdtlang.arrays import Floats


def recurrence(x: Floats, degree: int) -> list[float]:
    """The norm of p₀, then a and b for each degree in b · pₖ₊₁ = (x − a) · pₖ − b′ · pₖ₋₁."""
    norm = np.sqrt(len(x))
    constants = [norm]
    previous, current = np.zeros_like(x), np.full_like(x, 1 / norm)
    for _ in range(degree):
        centre = np.sum(x * current**2)
        following = (x - centre) * current - norm * previous
        norm = np.linalg.norm(following)
        previous, current = current, following / norm
        constants += [centre, norm]
    return [float(constant) for constant in constants]


def orthonormal(x: Floats, constants: Sequence[float]) -> Floats:
    """A column for each degree from one upwards."""
    columns = [np.zeros_like(x), np.full_like(x, 1 / constants[0])]
    for before, centre, norm in zip(constants[::2], constants[1::2], constants[2::2], strict=False):
        columns.append(((x - centre) * columns[-1] - before * columns[-2]) / norm)
    return np.column_stack(columns[2:])
