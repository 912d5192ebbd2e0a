"""The functions that a column expression may call, with R's arguments."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.columns.collation import label_number
from sdtlang.columns.factors import FACTOR_FUNCTIONS
from sdtlang.columns.limits import MAX_DEGREE
from sdtlang.columns.operands import Arguments, Function, Operand, check_lengths, elementwise
from sdtlang.columns.operators import sequence
from sdtlang.columns.polynomials import orthonormal, recurrence
from sdtlang.columns.vector import Kind, Vector, literal
from sdtlang.errors import Error
from sdtlang.expr import PRIMITIVES

_SAME_NAME = "abs sqrt exp expm1 log1p sin cos tan asin acos atan sinh cosh tanh lgamma"
_MATHS: dict[str, Callable[[Floats], Floats]] = {
    **{name: PRIMITIVES[name].numpy for name in _SAME_NAME.split()},
    "log2": np.log2,
    "log10": np.log10,
    "floor": np.floor,
    "ceiling": np.ceil,
    "trunc": np.trunc,
    "sign": np.sign,
    "pnorm": PRIMITIVES["Phi"].numpy,
    "qnorm": PRIMITIVES["inv_Phi"].numpy,
    "plogis": PRIMITIVES["inv_logit"].numpy,
    "qlogis": PRIMITIVES["logit"].numpy,
}
_SUMMARIES: dict[str, Callable[[Floats], float]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
    "sd": lambda x: float(np.std(x, ddof=1)) if len(x) > 1 else np.nan,
}
_TRUTH = {"TRUE": 1, "True": 1, "true": 1, "T": 1, "FALSE": 0, "False": 0, "false": 0, "F": 0}


def _on_x(kind: Kind, compute: Callable[[Arguments], Floats], parameters: str = "x") -> Function:
    return Function(parameters, lambda a: elementwise(kind, compute(a), [a["x"]]))


def _maths(function: Callable[[Floats], Floats]) -> Function:
    return _on_x("number", lambda a: function(a["x"].numbers()))


def _summary(function: Callable[[Floats], float]) -> Function:
    def run(arguments: Arguments) -> Vector:
        for extra in arguments.rest:
            raise extra.error("is one argument too many", "pmin() and pmax() compare row by row")
        return literal("number", *arguments.constants(lambda: [function(arguments.observed("x"))]))

    return Function("x ... na.rm", run)


def _log(arguments: Arguments) -> Floats:
    base = arguments["base"].number() if "base" in arguments else np.e
    return np.asarray(np.log(arguments["x"].numbers()) / np.log(base))


def _round(arguments: Arguments) -> Floats:
    digits = np.clip(arguments["digits"].number(), -15, 15) if "digits" in arguments else 0
    return np.round(arguments["x"].numbers(), int(digits))


def _extreme(function: np.ufunc) -> Function:
    def run(arguments: Arguments) -> Vector:
        operands = [arguments["x"], *arguments.rest]
        check_lengths(operands)
        values = reduce(function, (operand.numbers() for operand in operands))
        return elementwise("number", values, operands)

    return Function("x ...", run)


def _between(arguments: Arguments) -> Floats:
    x = arguments["x"].numbers()
    inside = (arguments["left"].number() <= x) & (x <= arguments["right"].number())
    return np.where(np.isnan(x), np.nan, inside)


def _as_number(arguments: Arguments) -> Floats:
    x = arguments["x"]
    if x.vector.kind == "text":
        return x.vector.lookup([label_number(level) for level in x.vector.levels])
    if x.vector.kind != "factor":
        return x.numbers()
    known = arguments.levels(lambda: x.vector.levels)
    positions = x.vector.with_levels(known)
    x.refuse(positions.missing & ~x.vector.missing, "be a level that the fitted data had")
    return positions.values + 1


def _as_logical(arguments: Arguments) -> Floats:
    x = arguments["x"]
    if x.vector.has_levels:
        return x.vector.lookup([_TRUTH.get(level, np.nan) for level in x.vector.levels])
    return x.truth()


def _common(operands: Sequence[Operand]) -> tuple[Vector, list[Floats]]:
    """An empty vector of the kind that can hold them all, and their values in it."""
    if not any(operand.vector.has_levels for operand in operands):
        logical = all(operand.vector.kind == "logical" for operand in operands)
        return literal("logical" if logical else "number"), [each.numbers() for each in operands]
    texts = [operand.categories() for operand in operands]
    levels = tuple(dict.fromkeys(level for text in texts for level in text.seen))
    position = {level: at for at, level in enumerate(levels)}
    values = [t.lookup([position.get(level, np.nan) for level in t.levels]) for t in texts]
    return replace(literal("text"), levels=levels), values


def _ifelse(arguments: Arguments) -> Vector:
    operands = list(arguments.named.values())
    check_lengths(operands)
    test = operands[0].truth()
    empty, (yes, no) = _common(operands[1:])
    values = np.where(np.isnan(test), np.nan, np.where(test == 1, yes, no))
    return replace(elementwise(empty.kind, values, operands), levels=empty.levels)


def _case_when(arguments: Arguments) -> Vector:
    """`rest` holds each condition and then its value."""
    default = list(arguments.named.values())
    operands = [*arguments.rest, *default]
    check_lengths(operands)
    empty, choices = _common([*arguments.rest[1::2], *default])
    values = choices.pop() if default else np.full(1, np.nan)
    for condition, choice in reversed(list(zip(arguments.rest[::2], choices, strict=True))):
        values = np.where(condition.truth() == 1, choice, values)
    return replace(elementwise(empty.kind, values, operands), levels=empty.levels)


def _concatenate(arguments: Arguments) -> Vector:
    for operand in arguments.rest:
        if operand.vector.per_row:
            raise operand.error("is a column, and `c()` takes only values")
    empty, values = _common(arguments.rest)
    return replace(empty, values=np.concatenate([empty.values, *values]))


def _reverse(arguments: Arguments) -> Vector:
    arguments["x"].listed()
    return replace(arguments["x"].vector, values=arguments["x"].vector.values[::-1])


def _sequence(arguments: Arguments) -> Vector:
    start, stop = arguments["from"].number(), arguments["to"].number()
    step = arguments["by"].number() if "by" in arguments else 1.0 if stop >= start else -1.0
    return sequence(start, stop, step, arguments.call)


def _scale(arguments: Arguments) -> Floats:
    def setting(name: str, estimate: float, neutral: float) -> float:
        if name in arguments and arguments[name].vector.kind == "number":
            return arguments[name].number()
        return estimate if arguments.flag(name, True) else neutral

    def learn() -> tuple[float, float]:
        x = arguments.observed("x")
        centre = setting("center", float(x.mean()), 0.0)
        deviation = np.sqrt(np.sum((x - centre) ** 2) / max(len(x) - 1, 1))
        scale = setting("scale", deviation if deviation > 1e-12 * abs(centre) else 0.0, 1.0)
        if scale == 0:
            raise arguments["x"].error("does not vary, so it cannot be scaled")
        return centre, scale

    centre, scale = arguments.constants(learn)
    return (arguments["x"].numbers() - centre) / scale


def _poly(arguments: Arguments) -> Vector:
    degree = arguments["degree"].number() if "degree" in arguments else 1.0
    if degree not in range(1, MAX_DEGREE + 1):
        raise arguments["degree"].error(f"must be a whole number from 1 to {MAX_DEGREE}")
    x = arguments["x"].numbers()
    if not arguments["x"].vector.per_row:
        raise Error("`poly()` needs a column", arguments.call.span)
    if arguments.flag("raw", False):
        return Vector("matrix", x[:, None] ** np.arange(1, degree + 1))

    def learn() -> list[float]:
        observed = arguments.observed("x")
        if len(np.unique(observed)) <= degree:
            raise arguments["x"].error(
                f"needs more than {degree:g} distinct values for this degree"
            )
        return recurrence(observed, int(degree))

    return Vector("matrix", orthonormal(x, arguments.constants(learn)))


FUNCTIONS = {
    **FACTOR_FUNCTIONS,
    **{name: _maths(function) for name, function in _MATHS.items()},
    **{name: _summary(function) for name, function in _SUMMARIES.items()},
    "I": Function("x", lambda a: a["x"].vector),
    "c": Function("...", _concatenate, required=0),
    "rev": Function("x", _reverse),
    "seq": Function("from to by", _sequence, required=2),
    "log": _on_x("number", _log, "x base"),
    "round": _on_x("number", _round, "x digits"),
    "pmin": _extreme(np.minimum),
    "pmax": _extreme(np.maximum),
    "between": replace(_on_x("logical", _between, "x left right"), required=3),
    "ifelse": Function("test yes no", _ifelse, required=3, converts=True),
    "if_else": Function("condition true false", _ifelse, required=3, converts=True),
    "case_when": Function("... .default", _case_when, required=0, converts=True),
    "is.na": _on_x("logical", lambda a: a["x"].vector.missing.astype(float)),
    "is.finite": _on_x("logical", lambda a: np.isfinite(a["x"].numbers()).astype(float)),
    "as.numeric": replace(_on_x("number", _as_number), converts=True),
    "as.double": replace(_on_x("number", _as_number), converts=True),
    "as.integer": replace(_on_x("number", lambda a: np.trunc(_as_number(a))), converts=True),
    "as.logical": _on_x("logical", _as_logical),
    "scale": _on_x("number", _scale, "x center scale"),
    "poly": Function("x degree raw", _poly),
}
