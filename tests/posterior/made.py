"""Posteriors with chosen values, so that answers can be checked exactly and without a sampler."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import sdtlang
from sdtlang.design import build
from sdtlang.ir import Parameters, correlation_matrices, effect_names, population_draws
from sdtlang.posterior import Posterior

FIXTURES = Path(__file__).parent / "fixtures"
FROM_R = json.loads((FIXTURES / "expected.json").read_text())


def crossed(**levels):
    """Every combination of the levels, once with each response `y` unless that is given too."""
    levels.setdefault("y", [0, 1])
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def made(model, frame, values, draws=8, cautions=()):
    """Parameters that `values` leaves out are zero. `b_` may be left off a name."""
    design = build(sdtlang.parse(model), frame)
    ir = design.ir
    values = {
        k if k.startswith(("sd_", "cor_", "r_", "bsp_", "simo_")) else f"b_{k}": v
        for k, v in values.items()
    }
    draws = max([draws, *(np.size(value) for value in values.values())])

    def columns(names):
        return np.array([np.broadcast_to(values.pop(name, 0.0), draws) for name in names], float).T

    pairs = [name for block in ir.blocks for each in block.correlations for name in each.names]
    parameters = Parameters(
        columns([unknown.name for unknown in ir.unknowns]),
        correlation_matrices(ir, dict(zip(pairs, columns(pairs).T, strict=True)), draws),
        tuple(columns(effect_names(b)).reshape(draws, len(b.levels), -1) for b in ir.blocks),
    )
    assert not values, f"{list(values)} are not among {list(population_draws(ir, parameters))}"
    return Posterior(design, parameters, 4, tuple(cautions))


def as_in_r(name):
    formula = {"full": "yes ~ old * group * task + old * age", "plain": "yes ~ old"}[name]
    draws = pd.read_csv(FIXTURES / f"draws_{name}.csv")
    trials = pd.read_csv(FIXTURES / "trials.csv")
    return made(f"{formula}\nsignal(old)", trials, {k: v.to_numpy() for k, v in draws.items()})


def means(table):
    """Each row's mean, under its labels joined by spaces."""
    labels = table.iloc[:, : list(table.columns).index("mean")].to_numpy(object)
    return {" ".join(map(str, row)): x for row, x in zip(labels, table["mean"], strict=True)}


def some(table, wanted):
    found = means(table)
    return {key: found[key] for key in wanted}
