"""How a matrix's columns depend on each other: for default priors, and to find redundant ones."""

from dataclasses import dataclass, field

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.design.defaults import origin
from sdtlang.design.matrices import Matrix

_TOLERANCE = 1e-11


@dataclass(frozen=True)
class Shifts:
    """In `~ old * age`, the coefficient of `old` is d′ at age 0, but its default prior belongs at
    the mean age: on old + mean(age) · old:age. `weights` holds such sums, by column."""

    weights: dict[int, dict[int, float]] = field(default_factory=dict)
    # For columns like `0 + age`, which no shift can centre: their distance from zero.
    reach: dict[int, float] = field(default_factory=dict)


def shifts(matrix: Matrix, has_intercept: bool) -> Shifts:
    columns = matrix.plain
    origins = {part: origin(matrix, part) for part in {p for c in columns for p in c.parts}}
    degrees = np.array([sum(origins[part] != 0 for part in c.parts) for c in columns], dtype=int)
    result = Shifts()
    # The intercept's own centring covers a covariate that stands alone.
    if all(has_intercept and len(columns[at].parts) == 1 for at in np.flatnonzero(degrees)):
        return result
    raw = matrix.where_read(matrix.values)
    centred = np.column_stack([raw[:, : len(columns)], np.full(len(raw), float(has_intercept))])
    for degree in range(1, degrees.max() + 1):
        lower = np.flatnonzero(np.append(degrees, 0) < degree)
        basis = centred[:, lower]
        norms = np.maximum(np.linalg.norm(basis, axis=0), 1e-300)
        basis /= norms
        projection = np.linalg.pinv(basis.T @ basis, rcond=_TOLERANCE, hermitian=True)
        for at in map(int, np.flatnonzero(degrees == degree)):
            parts = [matrix.where_read(part.values) - origins[part] for part in columns[at].parts]
            moved = raw[:, at] - np.prod(parts, axis=0)
            weights, size = projection @ (basis.T @ moved), np.linalg.norm(moved)
            if np.linalg.norm(moved - basis @ weights) > 1e-6 * size:
                result.reach[at] = float(np.sqrt(np.mean(raw[raw[:, at] != 0, at] ** 2)))
                continue
            centred[:, at] -= moved
            for j in np.flatnonzero(np.abs(weights) > 1e-9 * size):
                result.weights.setdefault(int(lower[j]), {})[at] = float(weights[j] / norms[j])
    return result


def redundant(values: Floats) -> list[int]:
    """The columns that are combinations of those before them."""
    if not values.shape[1]:
        return []
    floor = 1e-24 * np.einsum("ij,ij->j", values, values)
    if (values[:, 0] == 1).all():
        # Centring keeps a column such as a time stamp apart from the intercept, despite rounding.
        values = values - np.append(0, values[:, 1:].mean(axis=0))
    gram = values.T @ values
    factor, found = np.zeros_like(gram), []
    for at in range(len(gram)):
        rest = gram[at:, at] - factor[at:, :at] @ factor[at, :at]
        if rest[0] > max(_TOLERANCE * gram[at, at], floor[at]):
            factor[at:, at] = rest / np.sqrt(rest[0])
        else:
            found.append(at)
    return found
