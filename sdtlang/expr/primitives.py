"""The operations that expressions are made of, each in NumPy and in Stan."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from sdtlang.arrays import Floats


@dataclass(frozen=True)
class Primitive:
    numpy: Callable[..., Floats]
    stan: str  # a function's name, or an operator


def _special(name: str) -> Callable[..., Floats]:
    """`scipy.special` takes a while to import, and parsing a model does not need it."""
    return lambda x: getattr(scipy.special, name)(x)


_SAME_NAME = ("exp", "expm1", "log", "log1p", "sqrt", "square", "abs", "fmin", "fmax")
_TRIGONOMETRY = ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")

PRIMITIVES = {
    "+": Primitive(np.add, "+"),
    "-": Primitive(np.subtract, "-"),
    "*": Primitive(np.multiply, "*"),
    "/": Primitive(np.divide, "/"),
    "negate": Primitive(np.negative, "-"),
    "pow": Primitive(np.power, "pow"),
    "Phi": Primitive(_special("ndtr"), "exact_Phi"),
    "inv_Phi": Primitive(_special("ndtri"), "inv_Phi"),
    "inv_logit": Primitive(_special("expit"), "inv_logit"),
    "logit": Primitive(_special("logit"), "logit"),
    "inv_cloglog": Primitive(lambda x: -np.expm1(-np.exp(x)), "exact_inv_cloglog"),
    "erfc": Primitive(_special("erfc"), "erfc"),
    "lgamma": Primitive(_special("gammaln"), "lgamma"),
    "step": Primitive(lambda x: np.heaviside(x, 1.0), "step"),
    # The identity. It marks a value to compute once, rather than merge into each sum that uses it.
    "shared": Primitive(np.positive, ""),
    **{name: Primitive(getattr(np, name), name) for name in _SAME_NAME + _TRIGONOMETRY},
}
