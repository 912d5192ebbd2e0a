"""Split each category's log probability into linear inputs, data, and the shape that joins them.

`log Phi(dprime * x - c)` and the probit GLMM's `log Phi(-eta)` both become `log(erfc(input1))`,
with different inputs. Names, signs and numbers all leave the shape, so one binary serves every
model whose categories have the same shapes.
"""

from dataclasses import dataclass
from functools import cache
from math import sqrt

from sdtlang.expr import (
    ONE,
    ZERO,
    Affine,
    Apply,
    Const,
    Expr,
    Ref,
    apply,
    exp,
    fold,
    logarithm,
    predictor,
    rebuild,
    refs,
    total,
    weighted_sum,
)
from sdtlang.ir import IR


@dataclass(frozen=True)
class Reading:
    """What one category puts into a shape."""

    category: int
    inputs: tuple[Affine, ...]  # over predictors, and exp(predictor) for gaps
    data: tuple[Expr, ...]  # of covariates alone


def input_slot(number: int) -> Ref:
    return Ref("local", f"input{number + 1}")


def data_slot(number: int) -> Ref:
    return Ref("local", f"data{number + 1}")


def linearise(ir: IR, merge_sums: bool = True) -> dict[Expr, list[Reading]]:
    """Each shape, a log probability up to a constant, with the categories that have it.

    Without `merge_sums` each predictor is an input of its own, and Stan does the arithmetic.
    """
    gaps = ir.likelihood.gaps
    variables = {
        exp(predictor(p.name)) if p.name in gaps else predictor(p.name) for p in ir.predictors
    }
    shapes: dict[Expr, list[Reading]] = {}
    for category, probability in enumerate(ir.likelihood.probabilities):
        log_probability = logarithm(fold(probability, _through_erfc))
        if ir.likelihood.can_exceed_one:  # the guard against it needs the constant too
            log_probability = apply("shared", log_probability)
        shape, reading = _split(log_probability, variables, category, merge_sums)
        shapes.setdefault(shape, []).append(reading)
    return shapes


def _through_erfc(node: Expr, arguments: list[Expr]) -> Expr:
    """Spell out the CDFs, so that their constants join the inputs and the data."""
    match node:
        case Apply("Phi"):
            return 0.5 * apply("erfc", arguments[0] / -sqrt(2))
        case Apply("inv_cloglog"):
            return -apply("expm1", -exp(arguments[0]))
    return rebuild(node, arguments)


def _split(
    root: Expr, variables: set[Expr], category: int, merge_sums: bool
) -> tuple[Expr, Reading]:
    inputs: list[Affine] = []
    data: list[Expr] = []

    def as_input(linear: Affine) -> Expr:
        if linear not in inputs:
            inputs.append(linear)
        return input_slot(inputs.index(linear))

    def as_data(value: Expr) -> Expr:
        data.append(value)
        return data_slot(len(data) - 1)

    @cache
    def nonlinear(part: Expr) -> Expr:
        if part in variables:
            return as_input(Affine({part: ONE}))
        assert isinstance(part, Apply)
        return apply(part.function, *map(whole, part.arguments))

    @cache
    def whole(node: Expr) -> Expr:
        if not any(ref.kind == "predictor" for ref in refs(node)):
            return as_data(node)
        terms = weighted_sum(node, variables)
        intercept = ZERO if node is root else terms.intercept
        linear = {p: slope for p, slope in terms.slopes.items() if merge_sums and p in variables}
        shape = [as_input(Affine(linear, intercept))] if linear or not terms.slopes else []
        if not shape and intercept != ZERO:
            shape.append(as_data(intercept))
        for part, slope in terms.slopes.items():
            if part not in linear:
                factor = slope if slope in (ONE, Const(-1)) else as_data(slope)
                shape.append(factor * nonlinear(part))
        return total(shape)

    return whole(root), Reading(category, tuple(inputs), tuple(data))
