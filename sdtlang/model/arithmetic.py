"""The body of a nonlinear formula as a numeric expression."""

import math
from collections.abc import Callable

from sdtlang.errors import Error, suggest
from sdtlang.expr import FUNCTIONS, ONE, ZERO, Const, Expr, apply, exp, inv_logit, total
from sdtlang.syntax import match_arguments
from sdtlang.syntax.tree import (
    Binary,
    Call,
    Name,
    Node,
    Number,
    Parenthesised,
    String,
    Sum,
    Unary,
    make_call,
)


def _at_least(a: Expr, b: Expr) -> Expr:
    return apply("step", a - b)


def _equal(a: Expr, b: Expr) -> Expr:
    return _at_least(ZERO, apply("abs", a - b))


_OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "*": Expr.__mul__,
    "/": Expr.__truediv__,
    "^": Expr.__pow__,
    ">=": _at_least,
    "<=": lambda a, b: _at_least(b, a),
    ">": lambda a, b: 1 - _at_least(b, a),
    "<": lambda a, b: 1 - _at_least(a, b),
    "==": _equal,
    "!=": lambda a, b: 1 - _equal(a, b),
}
_SYNONYMS = {
    "min": "fmin",
    "max": "fmax",
    "pmin": "fmin",
    "pmax": "fmax",
    "std_normal_cdf": "Phi",
    "std_normal_qf": "inv_Phi",
}


def _cdf(function: str) -> Callable[..., Expr]:
    return lambda x, centre, scale: apply(function, (x - centre) / scale)


def _quantile(function: str) -> Callable[..., Expr]:
    return lambda p, centre, scale: centre + scale * apply(function, p)


# Functions with named arguments: each argument's default, if it has one, and the result.
_DERIVED: dict[str, tuple[dict[str, Expr | None], Callable[..., Expr]]] = {
    "pnorm": ({"q": None, "mean": ZERO, "sd": ONE}, _cdf("Phi")),
    "plogis": ({"q": None, "location": ZERO, "scale": ONE}, _cdf("inv_logit")),
    "qnorm": ({"p": None, "mean": ZERO, "sd": ONE}, _quantile("inv_Phi")),
    "qlogis": ({"p": None, "location": ZERO, "scale": ONE}, _quantile("logit")),
    "normal_cdf": ({"y": None, "mu": None, "sigma": None}, _cdf("Phi")),
    "logistic_cdf": ({"y": None, "mu": None, "sigma": None}, _cdf("inv_logit")),
    "weibull_cdf": (
        {"y": None, "alpha": None, "sigma": None},
        lambda y, alpha, sigma: 1 - exp(-((y / sigma) ** alpha)),
    ),
    "inv_logit_scaled": (
        {"x": None, "lb": ZERO, "ub": ONE},
        lambda x, lb, ub: lb + (ub - lb) * inv_logit(x),
    ),
    "logit_scaled": (
        {"x": None, "lb": ZERO, "ub": ONE},
        lambda x, lb, ub: apply("logit", (x - lb) / (ub - lb)),
    ),
    "log": (
        {"x": None, "base": Const(math.e)},
        lambda x, base: apply("log", x) / apply("log", base),
    ),
    "cloglog": ({"p": None}, lambda p: apply("log", -apply("log1p", -p))),
    "I": ({"x": None}, lambda x: x),
    "pi": ({}, lambda: Const(math.pi)),
    "e": ({}, lambda: Const(math.e)),
    "sqrt2": ({}, lambda: Const(math.sqrt(2))),
}
_AS_COLUMN = "work it out in a column statement, such as `x = ...`, and use that column"


def to_expr(node: Node, resolve: Callable[[Name], Expr]) -> Expr:
    """`resolve` says what each name stands for. All numbers are real, so `1/2` is a half."""
    result = _translate(node, resolve)
    if isinstance(result, Const) and not math.isfinite(result.value):
        raise Error("this is not a finite number", node.span)
    return result


def _translate(node: Node, resolve: Callable[[Name], Expr]) -> Expr:
    match node:
        case Number(value):
            return Const(value)
        case Name():
            return resolve(node)
        case Parenthesised(inner) | Unary("+", inner):
            return to_expr(inner, resolve)
        case Unary("-", operand):
            return -to_expr(operand, resolve)
        case Sum(operands, operators):
            parts = zip(("+", *operators), [to_expr(x, resolve) for x in operands], strict=True)
            return total(-part if sign == "-" else part for sign, part in parts)
        case Binary(operator, left, right) if operator in _OPERATORS:
            return _OPERATORS[operator](to_expr(left, resolve), to_expr(right, resolve))
        case Binary("|" | "||"):
            hint = "give it to a parameter, as in `dprime ~ 1 + (1 | id)`"
            raise Error("a group term cannot stand in arithmetic", node.span, hint)
        case Binary(operator) | Unary(operator):
            hint = "a product is written `*`" if operator == ":" else _AS_COLUMN
            raise Error(f"`{operator}` cannot stand in arithmetic", node.span, hint)
        case String():
            raise Error("text cannot stand in arithmetic", node.span, _AS_COLUMN)
    assert isinstance(node, Call)
    return _call(_without_bar(node), resolve)


def _without_bar(call: Call) -> Call:
    """Stan writes `normal_cdf(x | 0, 1)`."""
    match [argument.value for argument in call.arguments]:
        case [Binary("|", left, right), *rest] if call.function.endswith("_cdf"):
            return make_call(call.function, call.span, left, right, *rest)
    return call


def _call(call: Call, resolve: Callable[[Name], Expr]) -> Expr:
    name = _SYNONYMS.get(call.function, call.function)
    if name in _DERIVED:
        defaults, build = _DERIVED[name]
    elif name in FUNCTIONS:
        defaults, build = dict.fromkeys("xy"[: FUNCTIONS[name].arity]), FUNCTIONS[name].build
    else:
        hint = suggest(name, [*FUNCTIONS, *_DERIVED, *_SYNONYMS])
        hint = hint if hint.startswith("did you") else f"if it reads only data, {_AS_COLUMN}"
        raise Error(f"there is no function `{name}` in arithmetic", call.span, hint)
    required = sum(default is None for default in defaults.values())
    given = match_arguments(call, list(defaults), required)
    return build(*(to_expr(given[k], resolve) if k in given else v for k, v in defaults.items()))
