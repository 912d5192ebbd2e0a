"""Laying out the reference grid for a request, much as emmeans does."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np
import pandas as pd

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.columns.operands import spelling
from sdtlang.design import Design
from sdtlang.errors import Error, Note, quote_all
from sdtlang.posterior import crossing
from sdtlang.posterior.crossing import Bundle, Held, is_shared, joined, levels_by_side
from sdtlang.posterior.grid import Grid, check_size
from sdtlang.posterior.request import At, By, Request, read_request
from sdtlang.posterior.variables import Axis, Variables, combinations, determine
from sdtlang.syntax import quote_name


@dataclass(frozen=True, eq=False)
class _Cells:
    """For each cell and each bundle, a data row that has the cell's levels."""

    bundles: list[Bundle]  # the signal's comes first
    rows: Indices  # side × bundle × cell
    weights: Floats
    numbers: Mapping[str, Indices]  # the place of each cell's value among those given in `at`

    def take(self, cells: Indices) -> "_Cells":
        numbers = {name: places[cells] for name, places in self.numbers.items()}
        return _Cells(self.bundles, self.rows[:, :, cells], self.weights[cells], numbers)

    def rows_of(self, axis: Axis, side: int = -1) -> Indices:
        home = next(at for at, bundle in enumerate(self.bundles) if axis in bundle)
        return np.asarray(self.rows[side, home])


def reference_grid(design: Design, by: By = None, at: At = None) -> Grid:
    variables = Variables(design)
    if design.signal is None and design.ir.likelihood.latent.alternatives is None:
        raise _no_signal(variables)
    request = read_request(variables, by, at)
    named = [axis for axis in request.axes if variables.is_grouping(axis.name)]
    axes = _axes(variables, request, named)
    bundles, held = _bundles(variables, request, axes, named)
    groups = _groups(design, named, axes)

    cells = _cross(variables, request, bundles, named)
    if variables.signal and variables.on_signal_trials_only(groups):
        cells = cells.take(np.flatnonzero(_has_signal(cells, variables.signal, named)))
    cells, noise_notes = _chosen_noise(variables, request, cells)
    codes = _label_codes(variables, request, cells)
    cells, row, labels = _arrange(request, cells, codes)
    # The effects of `id:signal` are a person's, and do not make the person a stimulus.
    own = [group for group in groups if determine(named, variables.group_codes(group))]
    nested = any(map(variables.has_criterion_only, own))
    grid = Grid(
        variables,
        design,
        _frames(variables, cells, held, named),
        labels,
        row,
        cells.weights / np.bincount(row, cells.weights)[row],
        groups,
        nested,
        (
            *_averaging_notes(variables, request, cells, row, named),
            *(each.note for each in held.values() if each.note),
            *noise_notes,
            *_request_notes(variables, request, named, nested),
        ),
    )
    for axis in named:
        # A stimulus such as paste(word, old) must stay itself when the signal is crossed.
        if nested and axis.sources != {axis.name}:
            grid = grid.with_levels(axis.name, cells.rows_of(axis))
    for name, values in request.numbers.items():
        grid = grid.with_values(name, np.array(values, dtype=float)[cells.numbers[name]])
    return grid


def _no_signal(variables: Variables) -> Error:
    two_valued = [name for name, axis in variables.factors.items() if len(axis.labels) == 2]
    lines = [f"signal({quote_name(n)})" for n in two_valued if n in variables.design.columns]
    return Error(
        "SDT quantities need to know which trials carry the signal",
        variables.design.model.span,
        "add the line " + (" or ".join(lines[:3]) or 'signal(column == "value")'),
    )


def _axes(variables: Variables, request: Request, named: Sequence[Axis]) -> list[Axis]:
    """The signal, the columns asked for, and the model's other factors."""
    asked = [axis for axis in request.axes if axis not in named]
    others = [
        axis
        for name, axis in variables.factors.items()
        if name not in request.names and not axis.sources <= request.numbers.keys()
    ]
    return [*filter(None, [variables.signal]), *asked, *others]


def _bundles(
    variables: Variables, request: Request, axes: list[Axis], named: list[Axis]
) -> tuple[list[Bundle], dict[str, Held]]:
    bundles = [[axis] for axis in axes]
    for tie in crossing.ties(variables, axes):
        bundles = joined(bundles, tie)
    own = named and named + [a for b in bundles if variables.signal not in b for a in b]
    held = {name: crossing.hold(variables, name, axes, own) for name in variables.covariates}
    for name in filter(variables.is_source, request.numbers):
        # Where it is constant it keeps that value, and elsewhere it is about to be given one.
        sides = [*filter(None, [variables.signal])]
        held[name] = replace(crossing.hold(variables, name, sides, ()), note=None)
    crossing.check_held(variables, held, axes)
    bundles += [named] * bool(named)
    for tie in (own, *(each.given for each in held.values())):
        bundles = joined(bundles, tie)
    return sorted(bundles, key=lambda bundle: variables.signal not in bundle), held


def _groups(design: Design, named: Sequence[Axis], axes: Sequence[Axis]) -> frozenset[str]:
    """A participant also has the effects of their school, and their own in each condition."""
    conditions = {source for axis in axes for source in axis.sources}
    groups = set()
    for group, sources in design.group_sources.items() if named else ():
        fixed = [s for s in sources if determine(named, pd.factorize(design.data[s])[0])]
        is_named = any(axis.name == group for axis in named)
        if is_named or (set(fixed) - conditions and set(sources) <= conditions.union(fixed)):
            groups.add(group)
    if named and not groups:
        message = f"the model has no effects for {quote_all(axis.name for axis in named)} alone"
        raise Error(message, hint=f"its grouping factors are {quote_all(design.group_sources)}")
    return frozenset(groups)


def _cross(
    variables: Variables, request: Request, bundles: list[Bundle], named: Sequence[Axis]
) -> _Cells:
    signal, size = variables.signal, len(variables.design.data)
    choices = [combinations(bundle, size)[0] for bundle in bundles]
    check_size(prod(map(len, choices[1:])))
    pairs = signal and crossing.pair_up(bundles[0], signal, request.axes)
    if pairs:
        choices[0] = pairs.signal
    shape = [*map(len, choices), *map(len, request.numbers.values())]
    check_size(prod(shape))
    places = np.indices(shape).reshape(len(shape), prod(shape))
    rows = np.array([c[p] for c, p in zip(choices, places, strict=False)], dtype=np.intp)
    rows = rows.reshape(1, len(choices), prod(shape))
    numbers = dict(zip(request.numbers, places[len(choices) :], strict=True))
    if not (signal and pairs):
        return _Cells(bundles, rows, np.ones(prod(shape)), numbers)
    rows = np.concatenate([rows, rows])
    rows[0, 0] = pairs.noise[places[0]]
    cells = _Cells(bundles, rows, pairs.weights[places[0]], numbers)
    return cells.take(_met(cells, signal, named)) if named else cells


def _met(cells: _Cells, signal: Axis, named: Sequence[Axis]) -> Indices:
    """The cells whose kind of signal each participant met, or else whose kind of noise."""
    size = len(signal.codes)
    level, kind = combinations(named, size)[1], combinations(cells.bundles[0], size)[1]
    own = level[cells.rows_of(named[0])]
    wanted = kind[np.where(_has_signal(cells, signal, named), cells.rows[1, 0], cells.rows[0, 0])]
    return np.flatnonzero(np.isin(own * size + wanted, level * size + kind))


def _has_signal(cells: _Cells, signal: Axis, named: Sequence[Axis]) -> Bools:
    level = combinations(named, len(signal.codes))[1]
    return np.isin(level[cells.rows_of(named[0])], level[signal.codes == 1])


def _chosen_noise(
    variables: Variables, request: Request, cells: _Cells
) -> tuple[_Cells, list[Note]]:
    """Where a factor has several kinds of signal and of noise, `at` picks among both."""
    notes = []
    for axis, levels in request.kept.items():
        if variables.signal and axis in cells.bundles[0] and not is_shared(axis, variables.signal):
            noise, signal = levels_by_side(axis, variables.signal)
            chosen = np.intersect1d(levels, np.setdiff1d(noise, signal))
            if len(chosen) and min(len(noise), len(signal)) > 1:
                cells = cells.take(np.flatnonzero(np.isin(axis.codes[cells.rows[0, 0]], chosen)))
                kinds = quote_all(str(axis.labels[code]) for code in chosen)
                notes.append(Note(f"the noise trials are those where `{axis.name}` is {kinds}"))
    return cells, notes


def _label_codes(variables: Variables, request: Request, cells: _Cells) -> dict[str, Indices]:
    codes = dict(cells.numbers)
    for axis in request.axes:
        side = -1
        if variables.signal and axis in cells.bundles[0] and len(axis.labels) > 1:
            on_noise, on_signal = map(len, levels_by_side(axis, variables.signal))
            if on_noise == on_signal == 1:
                raise Error(
                    f"`{axis.name}` tells signal from noise, so quantities cannot be split by it",
                    hint="d′ and the criterion are worked out from both; leave it out",
                )
            side = 0 if on_signal == 1 else -1
        codes[axis.name] = axis.codes[cells.rows_of(axis, side)]
    return codes


def _arrange(
    request: Request, cells: _Cells, codes: Mapping[str, Indices]
) -> tuple[_Cells, Indices, pd.DataFrame]:
    """The cells that `at` keeps, in the table's order; the row of each; and the rows' labels."""
    wanted = np.ones(len(cells.weights), dtype=bool)
    for axis, levels in request.kept.items():
        wanted &= np.isin(codes[axis.name], levels)
    if not wanted.any():
        hint = "these levels never occur together, or they are those of noise trials"
        raise Error("no condition has the values given in `at`", hint=hint)
    keys = np.column_stack([wanted, *(codes[name] for name in request.names)])[wanted]
    found, row = np.unique(keys, axis=0, return_inverse=True)
    order = np.argsort(row, kind="stable")
    levels_of = {axis.name: axis.labels for axis in request.axes} | request.numbers
    labels = {
        name: [levels_of[name][code] for code in column]
        for name, column in zip(request.names, found.T[1:], strict=True)
    }
    frame = pd.DataFrame(labels, index=range(len(found)))
    return cells.take(np.flatnonzero(wanted)[order]), row[order], frame


def _frames(
    variables: Variables, cells: _Cells, held: Mapping[str, Held], named: Sequence[Axis]
) -> tuple[pd.DataFrame, ...]:
    design = variables.design
    data = design.data.assign(**{name: each.values for name, each in held.items()})
    axes = [axis for bundle in reversed(cells.bundles) for axis in bundle]
    homes = {source: axis for axis in axes for source in axis.sources}
    homes |= {name: each.given[0] for name, each in held.items() if each.given}
    for grouping in design.layout.groupings:
        # With `gr(by =)`, a cell's level must be one that its block has.
        by = [axis for axis in axes if grouping.by and axis.name == spelling(grouping.by)]
        for axis in [*named, *by][:1]:
            homes = dict.fromkeys(design.group_sources[grouping.name], axis) | homes
    # A signal trial has every value that the model reads.
    anywhere = np.full(len(cells.weights), design.signal.is_signal.argmax() if design.signal else 0)
    names = dict.fromkeys([*design.predictor_sources, *sum(design.group_sources.values(), ())])
    return tuple(
        pd.DataFrame(
            {
                name: data[name].array[
                    cells.rows_of(homes[name], side) if name in homes else anywhere
                ]
                for name in names
            },
            index=range(len(anywhere)),
        )
        for side in range(len(cells.rows))
    )


def _averaging_notes(
    variables: Variables, request: Request, cells: _Cells, row: Indices, named: Sequence[Axis]
) -> Iterator[Note]:
    signal = variables.signal
    axes = [axis for bundle in cells.bundles for axis in bundle if axis is not signal]
    varying = [
        axis.name
        for axis in axes
        for side in range(len(cells.rows))
        if not determine([replace(axis, codes=row)], axis.codes[cells.rows_of(axis, side)])
        and (axis not in request.axes or side == 0)
    ]
    if varying:
        yield Note(f"averaged with equal weights over {quote_all(dict.fromkeys(varying))}")
    crossed = [
        axis
        for axis in axes
        if axis.name in variables.factors and (signal is None or is_shared(axis, signal))
    ]
    if len(crossed) > 1 and not named:
        seen = pd.MultiIndex.from_arrays([a.codes[variables.design.trials > 0] for a in crossed])
        wanted = pd.MultiIndex.from_arrays([a.codes[cells.rows_of(a)] for a in crossed]).unique()
        if len(empty := wanted[~wanted.isin(seen)]):
            levels = zip(crossed, empty.to_frame().to_numpy()[0], strict=True)
            example = " and ".join(f"`{a.name}` `{a.labels[code]}`" for a, code in levels)
            rest = f", or {len(empty) - 1} other combinations" * (len(empty) > 1)
            yield Note(f"no trial has {example}{rest}: the model's prediction stands in")


def _request_notes(
    variables: Variables, request: Request, named: Sequence[Axis], nested: bool
) -> Iterator[Note]:
    design = variables.design
    for name in filter(variables.is_source, request.names):
        if not np.array_equal(design.data[name], design.columns[name], equal_nan=True):
            yield Note(f"`{name}` is in the data's units, before the statement that changes it")
    if nested:
        levels = quote_all(axis.name for axis in named)
        yield Note(f"each level of {levels} is always signal or always noise: it has no d′")
