"""The raw parameters that give the user's values, under whatever spelling and coding the model has.

Each value is an equation on the reference grid. They must all hold, and leave nothing open.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from sdtlang.arrays import Floats, Indices
from sdtlang.design import Design
from sdtlang.errors import Error, quote_all
from sdtlang.ir import IR, Parameters, Unknown
from sdtlang.posterior.grid import Grid
from sdtlang.posterior.reference import reference_grid
from sdtlang.posterior.request import level_of
from sdtlang.studies.gauges import Gauges, described
from sdtlang.studies.spread import TOLERANCE, open_directions, solve_spread
from sdtlang.studies.values import Quantity, Setting, Statement, Variation

_STEP = 1e-5
_SHARES = ("lapse", "recollection", "attention", "hit_rate", "false_alarm_rate", "auc", "accuracy")


@dataclass(frozen=True, eq=False)
class _Equations:
    """One quantity's values in some rows of a grid."""

    quantity: Quantity
    grid: Grid
    rows: Indices
    values: Floats


def solve(design: Design, statements: Sequence[Statement]) -> Parameters:
    """One draw, with no levels of any grouping factor."""
    ir, gauges = design.ir, Gauges(design)
    names = {unknown.name for unknown in ir.unknowns}
    names |= {name for block in ir.blocks for each in block.correlations for name in each.names}
    settings = [each for each in statements if isinstance(each, Setting)]
    raw = _raw([each for each in settings if each.quantity.name in names])
    equations = _equations(gauges, [each for each in settings if each.quantity.name not in names])

    fixed = _fixed(ir, raw)
    point = _start(ir, fixed)
    free = [at for at, u in enumerate(ir.unknowns) if u.kind != "sd" and at not in fixed]
    point[free] = _solved(gauges, equations, point, free)
    variations = [each for each in statements if isinstance(each, Variation)]
    parameters = solve_spread(gauges, Parameters.typical(ir, point[None]), variations, raw)
    _check_ranges(ir, parameters.unknowns[0])
    return parameters


def _raw(settings: Sequence[Setting]) -> dict[str, float]:
    raw: dict[str, float] = {}
    for each in settings:
        if each.quantity != Quantity(each.quantity.name):
            raise Error(f"`{each.written}`: a raw parameter takes a plain number")
        if raw.setdefault(each.quantity.name, each.value) != each.value:
            raise Error(f"`{each.written}` is given two values")
    return raw


def _fixed(ir: IR, raw: Mapping[str, float]) -> dict[int, float]:
    fixed = {at: u.constant for at, u in enumerate(ir.unknowns) if u.constant is not None}
    fixed |= {at: raw[u.name] for at, u in enumerate(ir.unknowns) if u.name in raw}
    for simplex in ir.simplexes:
        fixed = dict.fromkeys(simplex.shares, 1 / len(simplex.shares)) | fixed
        if abs(sum(fixed[at] for at in simplex.shares) - 1) > TOLERANCE:
            shares = quote_all(ir.unknowns[at].name for at in simplex.shares)
            raise Error(f"{shares} must add up to 1")
    return fixed


def _start(ir: IR, fixed: Mapping[int, float]) -> Floats:
    point = np.zeros(len(ir.unknowns))
    for at, unknown in enumerate(ir.unknowns):
        if at in fixed:
            point[at] = fixed[at]
        elif unknown.above is not None:
            point[at] = point[unknown.above] + 0.5
        else:
            point[at] = _plausible(unknown)
    return point


def _plausible(unknown: Unknown) -> float:
    """Just off the prior's median, where a parameter that multiplies others may be zero."""
    if unknown.prior is not None:
        return float(unknown.prior.quantile(np.array([0.53]), unknown.lower, unknown.upper)[0])
    margin = min(0.5, (unknown.upper - unknown.lower) / 2)
    return float(np.clip(0.1, unknown.lower + margin, unknown.upper - margin))


def _equations(gauges: Gauges, settings: Sequence[Setting]) -> list[_Equations]:
    by_quantity: dict[Quantity, list[Setting]] = {}
    for setting in settings:
        quantity = setting.quantity
        if quantity.name in _SHARES and quantity.link is None and not 0 < setting.value < 1:
            hint = "to leave a parameter out, take it out of the model"
            raise Error(f"`{setting.written}` must be between 0 and 1, and not either", hint=hint)
        for name in gauges.each(quantity):
            by_quantity.setdefault(Quantity(name, link=quantity.link), []).append(setting)
    return [_on_grid(gauges, quantity, each) for quantity, each in by_quantity.items()]


def _on_grid(gauges: Gauges, quantity: Quantity, settings: Sequence[Setting]) -> _Equations:
    """A value holds in every condition that it covers, unless a narrower one is given there."""
    conditions = [gauges.conditions(setting.quantity) for setting in settings]
    grid = _grid(gauges, conditions)
    chosen: dict[int, tuple[set[str], Setting]] = {}
    for where, setting in sorted(zip(conditions, settings, strict=True), key=lambda x: -len(x[0])):
        rows = _rows(grid, where)
        for row in rows:
            columns, other = chosen.setdefault(row, (set(where), setting))
            if not columns > set(where) and other.value != setting.value:
                cell = quantity.name + described(grid.labels.iloc[row].to_dict())
                message = f"`{other.written}` and `{setting.written}` both give `{cell}`"
                raise Error(message, hint="give each combination of levels its own value")
        if all(chosen[row][0] > set(where) for row in rows):
            raise Error(f"`{setting.written}` applies to no condition that lacks a value")
    values = [setting.value for _, setting in chosen.values()]
    return _Equations(quantity, grid, np.array(list(chosen)), np.array(values))


def _grid(gauges: Gauges, conditions: Sequence[Mapping[str, str]]) -> Grid:
    """Every level of every factor. A covariate is at the values named, or else spans its range."""
    named = list(dict.fromkeys(column for where in conditions for column in where))
    covered = gauges.variables.sources(*named)
    columns = [*named, *(column for column in gauges.columns if column not in covered)]
    at = {
        column: [where[column] for where in conditions if column in where]
        or gauges.spanning(column)
        for column in columns
        if gauges.is_covariate(column)
    }
    return reference_grid(gauges.design, columns, at)


def _rows(grid: Grid, where: Mapping[str, str]) -> list[int]:
    inside = np.ones(len(grid.labels), dtype=bool)
    for column, level in where.items():
        labels = list(dict.fromkeys(grid.labels[column].tolist()))
        inside &= (grid.labels[column] == labels[level_of(column, labels, level)]).to_numpy()
    return [int(row) for row in np.flatnonzero(inside)]


def _solved(
    gauges: Gauges, equations: Sequence[_Equations], start: Floats, free: Sequence[int]
) -> Floats:
    ir = gauges.design.ir

    def misses(guesses: Floats) -> Floats:
        """Equation × guess."""
        points = np.tile(start, (len(guesses), 1))
        points[:, free] = guesses
        parameters = Parameters.typical(ir, points)
        found = (
            gauges.read(each.quantity, each.grid, parameters)[each.rows] - each.values[:, None]
            for each in equations
        )
        return np.vstack([np.empty((0, len(guesses))), *found])

    def miss(guess: Floats) -> Floats:
        return misses(guess[None])[:, 0]

    def slopes(guess: Floats) -> Floats:
        steps = _STEP * np.eye(len(free))
        ahead, behind = np.hsplit(misses(np.vstack([guess + steps, guess - steps])), 2)
        return np.nan_to_num((ahead - behind) / (2 * _STEP))

    guess = start[list(free)]
    if not np.isfinite(miss(guess)).all():
        hint = "give plain quantities, such as `dprime` and `c`, or raw parameters"
        raise Error("these values cannot be worked out under this model", hint=hint)
    if free and equations:
        guess = scipy.optimize.least_squares(
            miss, guess, slopes, gtol=1e-13, x_scale="jac", max_nfev=300
        ).x
    _check_reached(equations, miss(guess))
    if free and (left := open_directions(slopes(guess))):
        raise Error(
            f"the values leave {quote_all(ir.unknowns[free[at]].name for at in left)} open",
            hint="every condition needs `dprime`, and `c` or `k`; ratings need `spacing` or "
            "`threshold`, and any other parameter of the model needs a value too",
        )
    return guess


def _check_reached(equations: Sequence[_Equations], misses: Floats) -> None:
    if not len(misses) or np.abs(misses).max() <= TOLERANCE:
        return
    cells = [
        (each, *cell) for each in equations for cell in zip(each.rows, each.values, strict=True)
    ]
    worst = int(np.abs(misses).argmax())
    each, row, value = cells[worst]
    name = each.quantity.name + described(each.grid.labels.iloc[row].to_dict())
    raise Error(
        f"this model cannot have all these values at once: at best `{name}` is "
        f"{value + misses[worst]:.4g}, not {value:g}",
        hint="a formula may lack a term that they need; or it holds `k` level where they hold `c`, "
        "or the other way round",
    )


def _check_ranges(ir: IR, point: Floats) -> None:
    centred = [
        x + sum(w * point[i] for i, w in u.centring)
        for x, u in zip(point, ir.unknowns, strict=True)
    ]
    for value, unknown in zip(centred, ir.unknowns, strict=True):
        if not unknown.lower - TOLERANCE <= value <= unknown.upper + TOLERANCE:
            bounds = f"from {unknown.lower:g} to {unknown.upper:g}"
            raise Error(f"`{unknown.name}` would be {value:.4g}, but the model keeps it {bounds}")
        if unknown.above is not None and value <= centred[unknown.above]:
            below = ir.unknowns[unknown.above].name
            raise Error(f"thresholds must rise, but `{unknown.name}` is not above `{below}`")
