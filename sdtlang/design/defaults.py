"""Our default priors. Each is set for a typical change in its predictor, so that they amount to
the same under any coding and in any units."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import hypot, log, prod

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.design.layout import SPACING, Layout
from sdtlang.design.matrices import Column, Matrix
from sdtlang.design.variables import Part
from sdtlang.expr import Expr, affine, covariate, evaluate, refs
from sdtlang.families import Likelihood
from sdtlang.families.priors import Prior
from sdtlang.model.spec import MEAN, Detection, ForcedChoice
from sdtlang.syntax.tree import Node


def _normal(location: float, scale: float) -> Prior:
    return Prior("normal", (float(location), float(scale)))


def student_t(location: float, scale: float) -> Prior:
    return Prior("student_t", (3.0, float(location), float(scale)))


def _times(prior: Prior, factor: float) -> Prior:
    """The prior of a value times `factor`, to two digits."""
    *shape, location, scale = prior.arguments
    scaled = (float(f"{value:.2g}") + 0 for value in (location * factor, scale * abs(factor)))
    return Prior(prior.distribution, (*shape, *scaled))


@dataclass(frozen=True)
class Guide:
    """What to expect of a linear predictor: its level, its differences, and groups' SD."""

    level: Prior
    difference: Prior
    sd: float
    is_evidence: bool = False  # then the signal's effect on it is d′, and its level the criterion

    def times(self, factor: float) -> "Guide":
        level, difference = _times(self.level, factor), _times(self.difference, factor)
        return Guide(level, difference, self.sd * abs(factor))


DPRIME, CRITERION, THRESHOLD = student_t(0, 2), _normal(0, 1.5), _normal(0, 2.5)
LKJ_ETA = 2.0
BRMS_DISC = _normal(0, 1)
# Two such cell means differ by about d′'s prior, and average to about the criterion's.
_CELL = _normal(0, 1.8)
_EVIDENCE = Guide(CRITERION, CRITERION, 1, is_evidence=True)
_LOG_DPRIME = Guide(_normal(0, 1), student_t(0, 2), 0.5)
_LOG_RATIO = Guide(_normal(0, 0.5), _normal(0, 0.5), 0.3)
_BUILT_IN = {
    "dprime": Guide(DPRIME, DPRIME, 1),
    "criterion": Guide(CRITERION, CRITERION, 1),
    "sigma": _LOG_RATIO,
    "lapse": Guide(_normal(-3, 1), _normal(0, 1), 1),
    "recollection": Guide(_normal(-1, 1.5), _normal(0, 1), 1),
    "attention": Guide(_normal(1, 1.5), _normal(0, 1), 1),
    "mratio": Guide(_normal(0, 1), _normal(0, 1), 0.5),
}


def guides(
    layout: Layout, likelihood: Likelihood, covariates: Mapping[str, Floats]
) -> dict[str, Guide]:
    """By linear predictor. Those that enter in a truly nonlinear way have none."""
    family = layout.model.family
    if isinstance(family, Detection | ForcedChoice):
        table = _BUILT_IN | ({"dprime": _LOG_DPRIME} if family.link_dprime == "log" else {})
        wholes = [(layout.expressions[n], table[n]) for n in layout.roots if n != SPACING]
    elif MEAN in (formula.name for formula in layout.formulas):
        wholes = [(layout.expressions[MEAN], _EVIDENCE)]
    else:
        wholes = [(likelihood.latent.location, _EVIDENCE)]
    if "disc" in layout.roots:
        wholes.append((layout.expressions["disc"], _LOG_RATIO))
    # The gaps share about three SDs of evidence.
    gap = _normal(round(log(3 / (layout.categories - 1)), 1), 1)
    found = dict.fromkeys(layout.gaps, Guide(gap, _normal(0, 0.5), 0.5))
    for whole, guide in wholes:
        found = _shared_out(whole, guide, covariates) | found
    return found | ({MEAN: _EVIDENCE} if MEAN in found else {})


def _shared_out(whole: Expr, guide: Guide, covariates: Mapping[str, Floats]) -> dict[str, Guide]:
    """Guides for the parameters of `whole`, by what multiplies each, if it is linear in them."""
    parameters = [ref for ref in refs(whole) if ref.kind == "predictor"]
    if (linear := affine(whole, parameters)) is None:
        return {}
    columns = {covariate(name): values for name, values in covariates.items()}
    slopes = {
        ref.name: np.atleast_1d(evaluate(linear.slopes[ref], columns))
        for ref in parameters
        if ref in linear.slopes
    }
    slopes = {name: x for name, x in slopes.items() if np.isfinite(x).all() and x.any()}
    varying = {name: x for name, x in slopes.items() if np.ptp(x) > 0}
    difference = DPRIME if guide.is_evidence else guide.difference
    if len(varying) == len(slopes) > 1 and np.ptp(sum(map(np.abs, varying.values()))) == 0:
        difference = _CELL if guide.is_evidence else guide.level
    found = {
        name: Guide(difference, difference, guide.sd).times(1 / _spread(x))
        for name, x in varying.items()
    }
    # A constant part is the value where the others' columns are zero, which may be far away.
    distances = (max(x.min(), -x.max(), 0) / _spread(x) for x in varying.values())
    *shape, location, scale = guide.level.arguments
    scale = hypot(scale, *(difference.arguments[-1] * distance for distance in distances))
    level = replace(guide, level=Prior(guide.level.distribution, (*shape, location, scale)))
    return {name: found.get(name) or level.times(1 / float(x[0])) for name, x in slopes.items()}


def _is_two_valued(values: Floats) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def _spread(values: Floats) -> float:
    """A typical change: between the two values of a column that has two, or else two SDs."""
    spread = np.ptp(values) if _is_two_valued(values) else 2 * values.std()
    return float(spread or abs(values[0]) or 1)


class Scales:
    """The default priors of one matrix's columns."""

    def __init__(self, matrix: Matrix, guide: Guide, signal: Collection[Node] | None) -> None:
        """`signal` holds the variables that carry the signal, or is None if that is not known."""
        self._matrix, self._guide, self._signal = matrix, guide, signal
        self._spreads: dict[Part, float] = {}

    def sd(self, column: Column) -> Prior:
        return _times(student_t(0, self._guide.sd), 1 / self._spread(column))

    def coefficient(self, column: Column, has_intercept: bool, reach: float = 0) -> Prior:
        """`reach` is the column's distance from zero, if no other column can make up for that."""
        guide = self._guide
        on_signal = [part for part in column.parts if part.node in (self._signal or ())]
        is_level = not has_intercept and all(part.kind == "indicator" for part in column.parts)
        if is_level or not column.parts:
            is_cell = guide.is_evidence and column.parts and (on_signal or self._signal is None)
            return _CELL if is_cell else guide.level
        may_be_dprime = guide.is_evidence and (on_signal or self._signal is None)
        prior = DPRIME if may_be_dprime else guide.difference
        return _times(prior, 1 / max(self._spread(column), reach))

    def _spread(self, column: Column) -> float:
        for part in column.parts:
            if part.kind == "number" and part not in self._spreads:
                self._spreads[part] = _spread(self._matrix.where_read(part.values))
        return prod(self._part_spread(part) for part in column.parts)

    def _part_spread(self, part: Part) -> float:
        match part.kind:
            case "number":
                return self._spreads[part]
            case "contrast":
                return float(np.ptp(part.entries[:-1]) or 1)
        return part.steps or 1


def origin(matrix: Matrix, part: Part) -> float:
    """Where a covariate is held while the priors of the terms that it multiplies apply."""
    if part.kind != "number":
        return 0.0
    values = matrix.where_read(part.values)
    if _is_two_valued(values) and values.min() <= 0 <= values.max():
        return 0.0
    return float(values.mean()) if abs(values.mean()) > 0.1 * values.std() else 0.0
