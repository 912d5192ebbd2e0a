"""What the data cannot tell, said before sampling."""

from dataclasses import replace

import numpy as np

from sdtlang.design import Design
from sdtlang.errors import Error, Note, quote_all
from sdtlang.ir import IR
from sdtlang.model.spec import MEAN, Cumulative, Detection
from sdtlang.optimize.collapse import collapse
from sdtlang.optimize.identification import TradeOff, find_trade_off
from sdtlang.optimize.marginalise import has_normal_noise

_FEWEST_UNANIMOUS = 5


def check_identification(design: Design) -> list[Note]:
    """Raises if parameters trade off, unless the user's own priors hold them."""
    ir = design.ir
    if design.model.sampler.prior_only:
        return [Note("prior only: the responses are ignored, as `sample_prior` asks", warning=True)]
    if not ir.rows.counts.any():
        raise Error("the data hold no trials: every count or weight is zero", design.model.span)
    cells = collapse(replace(ir, blocks=(), rows=replace(ir.rows, blocks=())))
    if trade_off := find_trade_off(cells):
        return [_unidentified(design, trade_off), *_single_trials(ir)]
    return [*_unanimous(cells), *_single_trials(ir)]


def _unidentified(design: Design, trade_off: TradeOff) -> Note:
    ir, model = design.ir, design.model
    names = quote_all(ir.unknowns[i].name for i in trade_off.unknowns)
    if len(trade_off.unknowns) == trade_off.directions:
        message = f"this design cannot identify {names}: no value changes what the model predicts"
    else:
        message = f"this design cannot tell {names} apart: they trade off with no change in fit"
    involved = {
        predictor.name
        for predictor in ir.predictors
        if any(c.unknown in trade_off.unknowns for c in predictor.coefficients)
    }
    formulas = [f for f in model.linear if f.name in involved and f.name != MEAN]
    optional = [f for f in formulas if f.name not in ("dprime", "criterion", "spacing")]
    span = (optional or formulas)[-1].span if formulas else model.span
    if trade_off.held_by_priors:
        return Note(f"{message}, so only your priors decide them", span, warning=True)

    fix = f"fix {trade_off.directions} of them with prior(constant(...)), or give them your priors"
    if isinstance(model.family, Cumulative) and "disc" in involved:
        remedy = "leave `disc` at 1 on noise trials, as in lf(disc ~ 0 + signal, cmc = FALSE)"
    elif isinstance(model.family, Detection) and optional:
        extras = " or ".join(f"`{formula.name}`" for formula in optional)
        remedy = f"drop {extras}, or add ratings or conditions that move only the criterion"
    else:
        remedy = "drop a term, or add conditions that separate them"
    raise Error(message, span, f"{remedy}; or {fix}")


def _unanimous(cells: IR) -> list[Note]:
    """Where nobody errs, the likelihood rises for ever, and the prior sets the upper end."""
    counts = cells.rows.counts
    trials = counts.sum(axis=1)
    extreme = ((counts[:, 0] == trials) | (counts[:, -1] == trials)) & (trials >= _FEWEST_UNANIMOUS)
    if not extreme.any():
        return []
    if (trials[~extreme] > 0).any():
        trade_off = find_trade_off(cells, among=~extreme)
        unbounded = [cells.unknowns[i] for i in trade_off.unknowns] if trade_off else []
    else:
        unbounded = [u for u in cells.unknowns if u.kind != "sd" and u.constant is None]
    if not unbounded:
        return []
    flat = any(unknown.prior is None for unknown in unbounded)
    return [
        Note(
            f"in {extreme.sum()} of {len(counts)} conditions every response is the same, so the "
            f"data bound {quote_all(u.name for u in unbounded)}, and any d′ that rests on those "
            "conditions, from one side only",
            hint="a flat prior leaves the other side open: give one, or drop `defaults(brms)`"
            if flat
            else "the other end comes from the prior: report the bound, not the mean",
            warning=True,
        )
    ]


def _single_trials(ir: IR) -> list[Note]:
    if len(ir.categories) > 2 and not has_normal_noise(ir):
        return []
    trials = ir.rows.counts.sum(axis=1)
    return [
        Note(
            f"no level of `{block.group}` has more than one trial, so only the priors identify its "
            "SD, and d′ and the criterion scale with that SD",
            hint=f"drop the term for `{block.group}`, or check that its labels repeat",
            warning=True,
        )
        for block, rows in zip(ir.blocks, ir.rows.blocks, strict=True)
        if np.bincount(rows.level, trials * rows.matrix.any(axis=1)).max() <= 1
    ]
