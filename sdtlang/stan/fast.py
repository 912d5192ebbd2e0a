"""The program that `fit` runs. Its text depends only on the shapes of the likelihood."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from sdtlang.arrays import Floats, Indices
from sdtlang.families.likelihood import LARGEST_LOG_P
from sdtlang.families.priors import DISTRIBUTIONS
from sdtlang.ir import Parameters
from sdtlang.optimize import Plan
from sdtlang.optimize.coordinates import Map
from sdtlang.optimize.linearise import data_slot, input_slot
from sdtlang.optimize.sums import Batch
from sdtlang.optimize.terms import block_starts
from sdtlang.stan.printer import Text, indent, print_expression, template
from sdtlang.stan.rendering import Rendering

_PRIOR_NUMBERS = {name: number for number, name in enumerate(DISTRIBUTIONS, start=1)}


def render_fast(plan: Plan) -> Rendering:
    data = _unknowns_data(plan) | _blocks_data(plan) | _sums_data(plan)
    declarations, statements = [], []
    for number, batch in enumerate(plan.sums.batches, start=1):
        declared, values = _batch_data(batch, number)
        declarations += declared
        data |= values
        statements += _batch_statements(batch, number, plan.ir.likelihood.can_exceed_one)
    code = template("fast").substitute(
        {kind.name: kind.value for kind in Map},
        data=indent(declarations),
        priors=indent(_prior_statements(), 2),
        likelihood=indent(statements),
    )
    sizes = {"x": data["n_coordinates"], "z": data["n_effects"]}
    return Rendering(code, data, sizes, partial(_read, plan))


def _read(plan: Plan, draws: Mapping[str, Floats]) -> Parameters:
    """Stan writes only what it samples: printing numbers can cost it as much as computing them."""
    return plan.parameters(draws["x"], draws["z"])


def _prior_statements() -> list[str]:
    lines = []
    for name, number in _PRIOR_NUMBERS.items():
        count = len(DISTRIBUTIONS[name].arguments)
        arguments = ", ".join(f"argument[i, {at + 1}]" for at in range(count))
        branch = "if" if number == 1 else "else if"
        lines.append(f"{branch} (prior[i] == {number}) value[i] ~ {name}({arguments});")
    return lines


def _batch_data(batch: Batch, number: int) -> tuple[list[str], dict[str, Any]]:
    size = f"n_rows{number}"
    declared = [
        ("int", size, len(batch.weights)),
        (f"vector[{size}]", f"weight{number}", batch.weights),
    ]
    for slot, gather in enumerate(batch.gathers, start=1):
        parts = f"n_parts{number}_{slot}"
        declared.append(("int", parts, len(gather)))
        declared.append((f"array[{parts}, {size}] int", f"gather{number}_{slot}", gather + 1))
    for slot, value in enumerate(batch.data, start=1):
        kind = "real" if isinstance(value, float) else f"vector[{size}]"
        declared.append((kind, f"data{number}_{slot}", value))
    return [f"{kind} {name};" for kind, name, _ in declared], {n: v for _, n, v in declared}


def _batch_statements(batch: Batch, number: int, guarded: bool) -> list[str]:
    size = f"n_rows{number}"
    names = {
        data_slot(slot): Text(f"data{number}_{slot + 1}", not isinstance(value, float))
        for slot, value in enumerate(batch.data)
    }
    lines = []
    for slot in range(len(batch.gathers)):
        name, suffix = input_slot(slot).name, f"{number}_{slot + 1}"
        names[input_slot(slot)] = Text(name, is_vector=True)
        lines.append(f"vector[{size}] {name} = sums[gather{suffix}[1]];")
        lines.append(f"for (p in 2:n_parts{suffix}) {name} += sums[gather{suffix}[p]];")
    declarations, log_p = print_expression(batch.shape, names, size)
    lines += declarations
    if guarded:
        lines.append(f"vector[{size}] log_p = {log_p};")
        guard = f"0 * sum(sqrt({LARGEST_LOG_P} - log_p))"
        lines.append(f"target += {guard};  // not a number, if some p > 1")
        log_p = "log_p"
    lines.append(f"target += dot_product(weight{number}, {log_p});")
    return [f"if ({size} > 0) {{", *(f"  {line}" for line in lines), "}"]


def _pairs(pairs: list[tuple[int, int]]) -> Indices:
    return np.array(pairs, np.intp).reshape(-1, 2) + 1


def _unknowns_data(plan: Plan) -> dict[str, Any]:
    ir, coordinates = plan.ir, plan.whitening.coordinates
    unknowns = ir.unknowns
    centrings = [(i, other, w) for i in ir.centred for other, w in unknowns[i].centring]
    coefficients = [c for predictor in ir.predictors for c in predictor.coefficients]
    shares = [(at, c.share) for at, c in enumerate(coefficients) if c.share is not None]
    return {
        "n_coordinates": coordinates.size,
        "n_population": len(coordinates.population),
        "centre": plan.whitening.centre,
        "factor": plan.whitening.factor,
        "n_tails": len(plan.whitening.tails),
        "tails": plan.whitening.tails.T,
        "n_unknowns": len(unknowns),
        "in_order": [i + 1 for i in coordinates.order],
        "folded": coordinates.folded.sd + 1 if coordinates.folded else 0,
        "loading": coordinates.folded.loading if coordinates.folded else 0.0,
        "map": [int(kind) for kind in coordinates.maps],
        "coordinate": [coordinates.position.get(i, -1) + 1 for i in range(len(unknowns))],
        "above": [0 if u.above is None else u.above + 1 for u in unknowns],
        "low": np.array([u.lower if u.constant is None else u.constant for u in unknowns], float),
        "high": np.array([u.upper for u in unknowns], float),
        "unit": plan.whitening.units,
        "prior": [_PRIOR_NUMBERS[p.distribution] if p else 0 for p in coordinates.priors],
        "argument": np.array(
            [(*(p.arguments if p else ()), 0.0, 0, 0)[:3] for p in coordinates.priors]
        ),
        "n_centrings": len(centrings),
        "centring": _pairs([(i, other) for i, other, _ in centrings]),
        "centring_weight": np.array([weight for *_, weight in centrings]),
        "n_coefficients": len(coefficients),
        "coefficient": [c.unknown + 1 for c in coefficients],
        "n_shares": len(shares),
        "share": _pairs(shares),
    }


def _blocks_data(plan: Plan) -> dict[str, Any]:
    blocks, bins, partials = (
        plan.ir.blocks,
        plan.whitening.bins,
        plan.whitening.coordinates.partials,
    )
    widths = [len(block.effects) for block in blocks]
    widest, before = max(widths, default=0), np.cumsum([0, *widths])
    columns = 1 + len(plan.whitening.coordinates.population)
    pulls = np.vstack([np.empty((0, columns)), *(b.pulls.reshape(-1, columns) for b in bins)])
    return {
        "n_sds": sum(widths),
        "widest": widest,
        "sd_of": [effect.sd + 1 for block in blocks for effect in block.effects],
        "diagonal_of": [place + 1 for width in widths for place in range(width)],
        "n_partials": len(partials),
        "partial": _pairs([(before[p.block] + p.row, p.column) for p in partials]),
        "power": np.array([p.power for p in partials]),
        "n_bins": len(bins),
        "effects_in": [widths[b.block] for b in bins],
        "levels_in": [len(b.levels) for b in bins],
        "sds_before": [int(before[b.block]) for b in bins],
        "information": np.array(
            [np.pad(b.information, (0, widest - widths[b.block])) for b in bins]
        ),
        "n_effects": len(pulls),
        "pull": pulls,
        "spread": np.concatenate([[], *(b.spread.ravel() for b in bins)]),
    }


def _stan_positions(plan: Plan) -> Indices:
    """Where Stan keeps each term, since it holds the group effects bin by bin."""
    starts = block_starts(plan.ir)
    order = [np.arange(starts[0])]
    for b in plan.whitening.bins:
        width = len(b.information)
        order.append((starts[b.block] + b.levels[:, None] * width + np.arange(width)).ravel())
    order.append(np.arange(starts[-1], plan.sums.matrix.shape[1]))
    return np.argsort(np.concatenate(order))


def _sums_data(plan: Plan) -> dict[str, Any]:
    positions = _stan_positions(plan)

    def compressed(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
        return {
            f"n_{name}s": matrix.shape[0],
            f"{name}_entries": len(matrix.data),
            f"{name}_values": matrix.data,
            f"{name}_columns": positions[matrix.indices] + 1,
            f"{name}_starts": matrix.indptr + 1,
        }

    return compressed("gap", plan.sums.gap_matrix) | compressed("sum", plan.sums.matrix)
