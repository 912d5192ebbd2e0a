"""SDs and correlations of group effects, from those of SDT quantities.

Each term that is given an SD is a linear function of one level's effects. With these functions as
the rows of A, and S the terms' covariance, the effects' covariance is A⁻¹ S A⁻ᵀ.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.errors import Error, quote_all, suggest
from sdtlang.ir import IR, Parameters
from sdtlang.posterior.reference import reference_grid
from sdtlang.studies.gauges import Gauges
from sdtlang.studies.values import Quantity, Term, Variation

TOLERANCE = 1e-6
_NEGLIGIBLE = 1e-8
_PROBE = 0.05


@dataclass(frozen=True, eq=False)
class _Given:
    """An SD or a correlation, with each of its terms as weights on a group's effects."""

    written: str
    group: str
    weights: Sequence[Floats]
    value: float


def open_directions(matrix: Floats) -> list[int]:
    """The unknowns that equations with these coefficients do not settle."""
    matrix = np.where(np.abs(matrix) > _NEGLIGIBLE, matrix, 0.0)
    matrix = np.vstack([matrix, np.zeros(matrix.shape[1])])
    sizes = np.abs(matrix).max(axis=0)
    square = np.linalg.qr(matrix / np.where(sizes, sizes, 1), mode="r")
    loose = scipy.linalg.null_space(square, rcond=1e-7)
    return [int(at) for at in np.flatnonzero((np.abs(loose) > 1e-4).any(axis=1))]


def solve_spread(
    gauges: Gauges, typical: Parameters, variations: Sequence[Variation], raw: Mapping[str, float]
) -> Parameters:
    """`typical` with its SDs and correlations, and no levels."""
    ir = gauges.design.ir
    given = [each for variation in variations for each in _resolved(gauges, typical, variation)]
    unknowns, correlations = typical.unknowns.copy(), list(typical.correlations)
    for group in dict.fromkeys(block.group for block in ir.blocks):
        own = [*(each for each in given if each.group == group), *_from_raw(ir, group, raw)]
        covariance = _covariance(ir, group, own)
        sds = np.sqrt(np.diag(covariance).clip(0))
        scale = np.where(sds > TOLERANCE, sds, np.inf)
        correlation = covariance / np.outer(scale, scale)
        np.fill_diagonal(correlation, 1)
        _check_allowed(ir, group, correlation)
        unknowns[0, _sds(ir, group)] = sds
        for block, part in _parts(ir, group).items():
            correlations[block] = correlation[None, part, part]
    return Parameters(unknowns, tuple(correlations), tuple(e[:, :0] for e in typical.effects))


def _parts(ir: IR, group: str) -> dict[int, slice]:
    """Where each of a group's blocks lies among its effects. `gr(by =)` makes several."""
    parts, start = {}, 0
    for at, block in enumerate(ir.blocks):
        if block.group == group:
            parts[at] = slice(start, start := start + len(block.effects))
    return parts


def _sds(ir: IR, group: str) -> list[int]:
    return [effect.sd for at in _parts(ir, group) for effect in ir.blocks[at].effects]


def _pairs(ir: IR, group: str) -> dict[tuple[int, int], str]:
    return {
        (part.start + first, part.start + second): name
        for at, part in _parts(ir, group).items()
        for each in ir.blocks[at].correlations
        for name, (first, second) in zip(each.names, each.pairs, strict=True)
    }


def _from_raw(ir: IR, group: str, raw: Mapping[str, float]) -> Iterator[_Given]:
    units = np.eye(len(sds := _sds(ir, group)))
    for unit, unknown in zip(units, (ir.unknowns[at] for at in sds), strict=True):
        if (value := raw.get(unknown.name, unknown.constant)) is not None:
            yield _Given(unknown.name, group, [unit], value)
    for pair, name in _pairs(ir, group).items():
        if name in raw:
            yield _Given(name, group, list(units[list(pair)]), raw[name])


def _resolved(gauges: Gauges, typical: Parameters, variation: Variation) -> Iterator[_Given]:
    """`sd(log(spacing))` gives one SD for each gap."""
    groups = list(dict.fromkeys(block.group for block in gauges.design.ir.blocks))
    if variation.group is not None and variation.group not in groups:
        message = f"no grouping factor is named `{variation.group}`"
        raise Error(message, hint=suggest(variation.group, groups))
    first, *others = variation.terms
    for name in gauges.each(first.quantity):
        terms = [replace(first, quantity=replace(first.quantity, name=name)), *others]
        weights = {
            group: [_weights(gauges, typical, group, term, variation.written) for term in terms]
            for group in ([variation.group] if variation.group else groups)
        }
        found = [group for group, each in weights.items() if all(x.any() for x in each)]
        if not found:
            message = f"`{variation.written}` is given, but the model has no such group effect"
            raise Error(message, hint="add one, as in (1 | person), or leave this value out")
        if len(found) > 1:
            hint = f"name one, as in {variation.written[:-1]}, {found[0]})"
            raise Error(f"`{variation.written}` could be over {quote_all(found)}", hint=hint)
        yield _Given(variation.written, found[0], weights[found[0]], variation.value)


def _weights(gauges: Gauges, typical: Parameters, group: str, term: Term, written: str) -> Floats:
    """Move each effect in turn, and then all at once, to see that the term is linear in them."""
    ir = gauges.design.ir
    size = len(_sds(ir, group))
    moves = _PROBE * np.vstack([np.zeros(size), np.eye(size), -np.linspace(1, 2, size)])
    probes = typical.take(np.zeros(len(moves), dtype=np.intp))
    effects = list(probes.effects)
    for at, part in _parts(ir, group).items():
        effects[at] = moves[:, None, part]
    probes = replace(probes, effects=tuple(effects))

    def read(quantity: Quantity) -> Floats:
        grid = reference_grid(gauges.design, at=gauges.conditions(quantity))
        return np.asarray(gauges.read(quantity, grid, probes, [group])[0])

    values = read(term.quantity) - (read(term.minus) if term.minus else 0)
    weights = (values[1:-1] - values[0]) / _PROBE
    if not abs(values[0] + weights @ moves[-1] - values[-1]) < _NEGLIGIBLE:
        raise Error(
            f"`{written}` is not on a scale on which the effects of `{group}` are normal",
            hint="use the parameter's link, as in sd(log(sigma)) or sd(logit(lapse)), or give "
            + quote_all(ir.unknowns[at].name for at in _sds(ir, group)),
        )
    return np.where(np.abs(weights) > _NEGLIGIBLE, weights, 0.0)


def _covariance(ir: IR, group: str, given: Sequence[_Given]) -> Floats:
    names = [ir.unknowns[at].name for at in _sds(ir, group)]
    sds = [each for each in given if len(each.weights) == 1]
    terms = np.array([each.weights[0] for each in sds]).reshape(-1, len(names))
    for each in sds:
        if each.value < 0:
            raise Error(f"`{each.written}` cannot be negative")
    if left := open_directions(terms):
        raise Error(
            f"the values leave {quote_all(names[at] for at in left)} open",
            hint=f"each effect needs an SD, which may be 0: sd(dprime, {group}) = 0.4 and "
            f"sd(c, {group}) = 0.2, say, or for a slope sd(dprime(LEVEL) - dprime(LEVEL), {group})",
        )
    if len(sds) > len(names):
        message = f"`{group}` has {len(names)} effects, but is given {len(sds)} SDs"
        raise Error(message, hint=f"leave out some of {quote_all(each.written for each in sds)}")
    inverse = np.linalg.inv(terms) * [each.value for each in sds]
    return np.asarray(inverse @ _correlation(terms, given) @ inverse.T)


def _correlation(terms: Floats, given: Sequence[_Given]) -> Floats:
    """Among the terms that have SDs. Any that is not given is zero."""
    matrix = np.eye(len(terms))
    pairs = [each for each in given if len(each.weights) == 2]
    for each in pairs:
        places = [np.flatnonzero(np.isclose(terms, x).all(axis=1)) for x in each.weights]
        if not all(map(len, places)) or places[0] == places[1]:
            raise Error(f"`{each.written}` must join two terms that are each given an SD")
        matrix[places[0], places[1]] = matrix[places[1], places[0]] = each.value
    if np.linalg.eigvalsh(matrix)[0] < -_NEGLIGIBLE:
        written = quote_all(each.written for each in pairs)
        hint = "each is from -1 to 1, and those that are not given are 0"
        raise Error(f"no population has these correlations: {written}", hint=hint)
    return matrix


def _check_allowed(ir: IR, group: str, correlation: Floats) -> None:
    allowed, sds = _pairs(ir, group), _sds(ir, group)
    for first, second in np.argwhere(np.abs(np.triu(correlation, 1)) > TOLERANCE).tolist():
        if (first, second) not in allowed:
            names = " and ".join(f"`{ir.unknowns[sds[at]].name}`" for at in (first, second))
            raise Error(
                f"these values need a correlation of {correlation[first, second]:.3g} between the "
                f"effects of {names}, which the model keeps apart",
                hint=f"join them, as in (1 |p| {group}); or give those SDs, or `k`'s for `c`'s",
            )
