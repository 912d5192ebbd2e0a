"""A model in words: what was fitted, its coding and its priors."""

from math import inf

import pandas as pd

from sdtlang.design import Design
from sdtlang.ir import Unknown
from sdtlang.model.spec import MEAN


def overview(design: Design) -> list[str]:
    """Short sentences on the likelihood, the data and each predictor."""
    ir, model = design.ir, design.model
    lines = [f"Model: {ir.likelihood.description}.", f"Data: {', '.join(sizes(design))}."]
    for formula in model.nonlinear:
        body = " ".join(formula.body.span.text.split())
        lines.append(f"{formula.name or 'The mean'} is {body}.")
    for predictor in ir.predictors:
        if any(ir.unknowns[c.unknown].kind == "threshold" for c in predictor.coefficients):
            continue
        labels = ", ".join(dict.fromkeys(c.label for c in predictor.coefficients))
        clauses = [f"has the coefficients {labels}" if labels else "has no coefficients"]
        for block in ir.blocks:
            varying = [e.label for e in block.effects if e.predictor == predictor.name]
            if varying:
                verb = "varies" if len(varying) == 1 else "vary"
                clauses.append(f"{', '.join(varying)} {verb} by {block.group}")
        subject = "The linear predictor" if predictor.name == MEAN else predictor.name
        lines.append(f"{subject} {'; '.join(dict.fromkeys(clauses))}.")
    return lines


def sizes(design: Design) -> list[str]:
    """The number of trials, and then that of each grouping factor's levels."""
    groups: dict[str, set[str]] = {}
    for block in design.ir.blocks:
        groups.setdefault(block.group, set()).update(block.levels)
    levels = [f"{len(levels):,} levels of {group}" for group, levels in groups.items()]
    return [f"{design.trials.sum():,.10g} trials", *levels]


def coding_table(design: Design) -> pd.DataFrame:
    """The value that each level of a factor gives to each of its columns."""
    rows = [
        (
            factor,
            f"{factor}{name}",
            ", ".join(f"{level} = {x + 0:.4g}" for level, x in zip(c.levels, column, strict=True)),
        )
        for factor, c in design.coding.contrasts.items()
        for name, column in zip(c.names, c.matrix.T, strict=True)
    ]
    return pd.DataFrame(rows, columns=["factor", "column", "values"])


def prior_table(design: Design) -> pd.DataFrame:
    ir = design.ir
    default = "brms's default" if design.model.brms_defaults else "default"
    shares = {
        share: f"dirichlet({', '.join(f'{c:g}' for c in simplex.concentration)})"
        for simplex in ir.simplexes
        for share in simplex.shares
    }
    rows = [(u.name, shares.get(i) or _prior(u), u.chosen) for i, u in enumerate(ir.unknowns)]
    rows += [
        (name, f"lkj({c.eta:g})", c.chosen)
        for block in ir.blocks
        for c in block.correlations
        for name in c.names
    ]
    return pd.DataFrame(
        [(name, prior, "yours" if chosen else default) for name, prior, chosen in rows],
        columns=["parameter", "prior", "source"],
    )


def _prior(unknown: Unknown) -> str:
    if unknown.constant is not None:
        return f"constant({unknown.constant:g})"
    parts = [str(unknown.prior or "flat")]
    parts += [f"above {unknown.lower:g}"] * (unknown.lower > -inf)
    parts += [f"below {unknown.upper:g}"] * (unknown.upper < inf)
    parts += ["at the predictors' means"] * any(weight for _, weight in unknown.centring)
    return ", ".join(parts)
