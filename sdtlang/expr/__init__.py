"""Numeric expressions and their NumPy evaluator."""

from sdtlang.expr.algebra import Affine, affine, logarithm, weighted_sum
from sdtlang.expr.functions import FUNCTIONS
from sdtlang.expr.primitives import PRIMITIVES
from sdtlang.expr.tree import (
    ONE,
    ZERO,
    Apply,
    Const,
    Expr,
    Ref,
    apply,
    covariate,
    evaluate,
    exp,
    fold,
    inv_logit,
    nodes,
    predictor,
    rebuild,
    refs,
    substitute,
    total,
)

__all__ = [
    "FUNCTIONS",
    "ONE",
    "PRIMITIVES",
    "ZERO",
    "Affine",
    "Apply",
    "Const",
    "Expr",
    "Ref",
    "affine",
    "apply",
    "covariate",
    "evaluate",
    "exp",
    "fold",
    "inv_logit",
    "logarithm",
    "nodes",
    "predictor",
    "rebuild",
    "refs",
    "substitute",
    "total",
    "weighted_sum",
]
