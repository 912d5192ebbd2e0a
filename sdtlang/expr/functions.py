"""The functions that a nonlinear formula may call, under Stan's names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import log, sqrt

from sdtlang.expr.tree import Apply, Expr, apply, exp, inv_logit


@dataclass(frozen=True)
class Function:
    arity: int
    build: Callable[..., Expr]


def _approximate_logit(z: Expr) -> Expr:
    return 0.07056 * z**3 + 1.5976 * z


def approximated_z(logit: Expr) -> Expr | None:
    """The argument of `Phi_approx`, if this is the logit that it works out."""
    match logit:
        case Apply("+", (_, Apply("*", (_, z)))) if logit == _approximate_logit(z):
            return z
    return None


_UNARY = (
    "Phi inv_Phi inv_logit logit inv_cloglog exp expm1 log log1p sqrt square abs lgamma step "
    "sin cos tan asin acos atan sinh cosh tanh"
)

FUNCTIONS = {
    **{name: Function(1, partial(apply, name)) for name in _UNARY.split()},
    **{name: Function(2, partial(apply, name)) for name in ("pow", "fmin", "fmax")},
    # Written with Phi, so that a formula that spells Phi through erf is seen to be a probit model.
    "erf": Function(1, lambda x: 2 * apply("Phi", sqrt(2) * x) - 1),
    "erfc": Function(1, lambda x: 2 * apply("Phi", -sqrt(2) * x)),
    "Phi_approx": Function(1, lambda x: inv_logit(_approximate_logit(x))),
    "fabs": Function(1, partial(apply, "abs")),
    "inv": Function(1, lambda x: 1 / x),
    "inv_sqrt": Function(1, lambda x: 1 / apply("sqrt", x)),
    "log2": Function(1, lambda x: apply("log", x) / log(2)),
    "log10": Function(1, lambda x: apply("log", x) / log(10)),
    "log1m": Function(1, lambda x: apply("log1p", -x)),
    "log1p_exp": Function(1, lambda x: apply("log1p", exp(x))),
    "exp2": Function(1, lambda x: exp(log(2) * x)),
}
