"""Numeric expressions over the rows of a data set. Building one folds its constants."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.expr.primitives import PRIMITIVES

T = TypeVar("T")
Operand: TypeAlias = "Expr | float"


class Expr:
    def __add__(self, other: Operand) -> "Expr":
        return apply("+", self, other)

    def __radd__(self, other: float) -> "Expr":
        return apply("+", other, self)

    def __sub__(self, other: Operand) -> "Expr":
        return apply("-", self, other)

    def __rsub__(self, other: float) -> "Expr":
        return apply("-", other, self)

    def __mul__(self, other: Operand) -> "Expr":
        return apply("*", self, other)

    def __rmul__(self, other: float) -> "Expr":
        return apply("*", other, self)

    def __truediv__(self, other: Operand) -> "Expr":
        return apply("/", self, other)

    def __rtruediv__(self, other: float) -> "Expr":
        return apply("/", other, self)

    def __pow__(self, other: Operand) -> "Expr":
        return apply("pow", self, other)

    def __neg__(self) -> "Expr":
        return apply("negate", self)


@dataclass(frozen=True)
class Const(Expr):
    value: float


@dataclass(frozen=True)
class Ref(Expr):
    """A value for each row. Each kind has its own names, so users' names clash with none."""

    kind: Literal["predictor", "covariate", "local"]
    name: str


@dataclass(frozen=True)
class Apply(Expr):
    function: str
    arguments: tuple[Expr, ...]
    # Expressions share their parts, so a hash that walked them could take exponential time.
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.function, self.arguments)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type["Apply"], tuple[str, tuple[Expr, ...]]]:
        return Apply, (self.function, self.arguments)  # hashes differ between processes


ZERO, ONE = Const(0.0), Const(1.0)


def predictor(name: str) -> Ref:
    return Ref("predictor", name)


def covariate(name: str) -> Ref:
    return Ref("covariate", name)


def apply(function: str, *operands: Operand) -> Expr:
    arguments = tuple(a if isinstance(a, Expr) else Const(float(a)) for a in operands)
    constants = [np.float64(a.value) for a in arguments if isinstance(a, Const)]
    if len(constants) == len(arguments):
        with np.errstate(all="ignore"):
            return Const(float(PRIMITIVES[function].numpy(*constants)))
    match function, arguments:
        case ("+", (Const(0), x)) | ("*", (Const(1), x)) | ("negate", (Apply("negate", (x,)),)):
            return x
        case ("+" | "-", (x, Const(0))) | ("*" | "/" | "pow", (x, Const(1))):
            return x
        case ("*" | "/", (Const(0), _)) | ("*", (_, Const(0))):
            return ZERO
        case ("-", (Const(0), x)) | ("*", (Const(-1), x) | (x, Const(-1))):
            return -x
        case "+", (x, Apply("negate", (y,))):
            return x - y
        case "-", (x, Apply("negate", (y,))):
            return x + y
        case "pow", (x, Const(2)):
            return Apply("square", (x,))
    return Apply(function, arguments)


def exp(x: Operand) -> Expr:
    return apply("exp", x)


def inv_logit(x: Operand) -> Expr:
    return apply("inv_logit", x)


def total(terms: Iterable[Expr]) -> Expr:
    """A sum, nested by halves so that a long one stays shallow."""
    parts = list(terms)
    if len(parts) <= 3:
        return sum(parts, start=ZERO)
    return total(parts[: len(parts) // 2]) + total(parts[len(parts) // 2 :])


def nodes(*roots: Expr) -> list[Expr]:
    """Every distinct part, each after the parts that it is made of."""
    seen: dict[Expr, None] = {}
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, expanded = pending.pop()
        if node in seen:
            continue
        if expanded or not isinstance(node, Apply):
            seen[node] = None
        else:
            pending.append((node, True))
            pending.extend((argument, False) for argument in reversed(node.arguments))
    return list(seen)


def fold(root: Expr, visit: Callable[[Expr, list[T]], T]) -> T:
    """Visit each distinct part once, with the results for its arguments."""
    results: dict[Expr, T] = {}
    for node in nodes(root):
        arguments = node.arguments if isinstance(node, Apply) else ()
        results[node] = visit(node, [results[argument] for argument in arguments])
    return results[root]


def refs(*roots: Expr) -> list[Ref]:
    return [node for node in nodes(*roots) if isinstance(node, Ref)]


def rebuild(node: Expr, arguments: list[Expr]) -> Expr:
    return apply(node.function, *arguments) if isinstance(node, Apply) else node


def substitute(root: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    def visit(node: Expr, arguments: list[Expr]) -> Expr:
        return replacements[node] if node in replacements else rebuild(node, arguments)

    return fold(root, visit)


def evaluate(root: Expr, values: Mapping[Ref, Floats]) -> Floats:
    """Values broadcast as in NumPy. Outside a function's domain the result is NaN."""

    def visit(node: Expr, arguments: list[Floats]) -> Floats:
        match node:
            case Apply(function):
                return PRIMITIVES[function].numpy(*arguments)
            case Const(value):
                return np.asarray(value)
        assert isinstance(node, Ref)
        return values[node]

    with np.errstate(all="ignore"):
        return fold(root, visit)
