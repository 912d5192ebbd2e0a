"""A fit's draws as xarray variables with named dimensions, and back."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from sdtlang.ir import IR, Parameters, correlation_matrices, population_draws

if TYPE_CHECKING:
    from sdtlang.api.record import Fit

_DRAWS = ("chain", "draw")


@dataclass(frozen=True)
class _Grid:
    """One `r_` variable. The blocks of `gr(by =)` each fill some of its levels."""

    group: str
    levels: dict[str, int]
    labels: dict[str, int]


def _grids(ir: IR) -> dict[str, _Grid]:
    grids: dict[str, _Grid] = {}
    levels: dict[str, dict[str, int]] = {}
    for block in ir.blocks:
        known = levels.setdefault(block.group, {})
        for level in block.levels:
            known.setdefault(level, len(known))
        for effect in block.effects:
            labels = grids.setdefault(effect.variable, _Grid(block.group, known, {})).labels
            labels.setdefault(effect.label, len(labels))
    return grids


def _storable(name: str) -> str:
    """NetCDF reads a slash as a path, so it becomes the division slash."""
    return name.replace("/", "∕")


def to_tree(fit: "Fit") -> xr.DataTree:
    ir, shape = fit.ir, (fit.chains, len(fit.parameters) // fit.chains)
    draws = {"chain": np.arange(shape[0]), "draw": np.arange(shape[1])}
    variables: dict[str, Any] = {
        _storable(name): (_DRAWS, values.reshape(shape))
        for name, values in population_draws(ir, fit.parameters).items()
    }
    grids = _grids(ir)
    arrays = {
        n: np.zeros((len(fit.parameters), len(g.levels), len(g.labels))) for n, g in grids.items()
    }
    for block, effects in zip(ir.blocks, fit.parameters.effects, strict=True):
        for at, effect in enumerate(block.effects):
            grid = grids[effect.variable]
            levels = [grid.levels[level] for level in block.levels]
            arrays[effect.variable][:, levels, grid.labels[effect.label]] = effects[:, :, at]
    coordinates: dict[str, Any] = dict(draws)
    for name, grid in grids.items():
        taken = grid.group in (*_DRAWS, *variables, *grids)
        level, label = _storable(grid.group + "_level" * taken), _storable(f"{name}_coef")
        coordinates |= {level: list(grid.levels), label: list(grid.labels)}
        values = arrays[name].reshape(*shape, len(grid.levels), len(grid.labels))
        variables[_storable(name)] = ((*_DRAWS, level, label), values)
    groups = {"posterior": xr.Dataset(variables, coordinates)}
    if fit.sampling.stats:
        stats = {name: (_DRAWS, values) for name, values in fit.sampling.stats.items()}
        groups["sample_stats"] = xr.Dataset(stats, draws)
    counts = {"counts": (("row", "response"), ir.rows.counts)}
    groups["observed_data"] = xr.Dataset(counts, {"response": list(ir.categories)})
    return xr.DataTree.from_dict(groups)


def from_posterior(ir: IR, posterior: xr.Dataset) -> Parameters:
    """Every value is found by its name, level and label, never by its position."""
    count = posterior.sizes["chain"] * posterior.sizes["draw"]
    names = [unknown.name for unknown in ir.unknowns]
    correlations = [name for block in ir.blocks for c in block.correlations for name in c.names]
    named = {n: posterior[_storable(n)].to_numpy().reshape(count) for n in names + correlations}
    effects = []
    for block in ir.blocks:
        columns = []
        for effect in block.effects:
            variable = posterior[_storable(effect.variable)]
            level, label = variable.dims[2:]
            chosen = variable.sel({level: list(block.levels), label: effect.label})
            columns.append(chosen.to_numpy().reshape(count, -1))
        effects.append(np.stack(columns, axis=2))
    unknowns = np.column_stack([named[name] for name in names])
    return Parameters(unknowns, correlation_matrices(ir, named, count), tuple(effects))


def to_arviz(fit: "Fit") -> Any:
    arviz = import_module("arviz")  # its types differ between the two major versions
    tree = to_tree(fit)
    return arviz.InferenceData.from_datatree(tree) if arviz.__version__.startswith("0.") else tree
