"""Seeing an expression as a weighted sum, and taking its log without underflow."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from sdtlang.expr.tree import ONE, ZERO, Apply, Const, Expr, apply, fold


@dataclass(frozen=True)
class Affine:
    """intercept + Σ slope · part, where no slope or intercept holds a variable."""

    slopes: Mapping[Expr, Expr]
    intercept: Expr = ZERO

    def map(self, change: Callable[[Expr], Expr]) -> "Affine":
        slopes = {part: change(slope) for part, slope in self.slopes.items()}
        return Affine(slopes, change(self.intercept))

    def __add__(self, other: "Affine") -> "Affine":
        slopes = dict(self.slopes)
        for part, slope in other.slopes.items():
            slopes[part] = slopes.get(part, ZERO) + slope
        kept = {part: slope for part, slope in slopes.items() if slope != ZERO}
        return Affine(kept, self.intercept + other.intercept)


def weighted_sum(root: Expr, variables: Collection[Expr]) -> Affine:
    """Multiply out sums and scalings. The parts left are variables and nonlinear functions of them.

    `x * (2 * a + exp(b)) - 1`, in a and b, has slopes {a: 2 x, exp(b): x} and intercept -1.
    """

    def visit(node: Expr, arguments: list[Affine]) -> Affine:
        if node in variables:
            return Affine({node: ONE})
        if not any(argument.slopes for argument in arguments):
            if isinstance(node, Apply):
                return Affine({}, apply(node.function, *(a.intercept for a in arguments)))
            return Affine({}, node)
        assert isinstance(node, Apply)
        match node.function, arguments:
            case "+", [left, right]:
                return left + right
            case "-", [left, right]:
                return left + right.map(Expr.__neg__)
            case "negate", [operand]:
                return operand.map(Expr.__neg__)
            case "*", [left, right] if not left.slopes:
                return right.map(lambda x: left.intercept * x)
            case "*" | "/" as operator, [left, right] if not right.slopes:
                return left.map(lambda x: apply(operator, x, right.intercept))
        return Affine({node: ONE})

    return fold(root, visit)


def affine(root: Expr, variables: Collection[Expr]) -> Affine | None:
    """The slope of each variable, or None if `root` is not linear in them."""
    result = weighted_sum(root, variables)
    return result if all(part in variables for part in result.slopes) else None


def logarithm(positive: Expr) -> Expr:
    """`log(exp(x) * y)` is `x + log(y)`, which stays finite where `exp(x)` is zero."""
    match positive:
        case Apply("exp", (x,)):
            return x
        case Apply("*", (Apply("exp") as factor, rest)):
            return logarithm(factor) + logarithm(rest)
        case Apply("*", (Const(value) as factor, rest)) if value > 0:
            return logarithm(factor) + logarithm(rest)
    return apply("log", positive)
