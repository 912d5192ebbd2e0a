"""An expression as the body of a brms formula, which R must parse and Stan must compute."""

from collections.abc import Callable

from sdtlang.errors import Error, Span
from sdtlang.expr import Apply, Const, Expr, Ref, fold, refs
from sdtlang.syntax import deparse
from sdtlang.syntax.printer import format_number
from sdtlang.syntax.tree import Binary, Name, Node, Number, Sum, Unary, make_call

_MAX_SIZE = 10_000


def body_text(root: Expr, name_of: Callable[[Ref], str], span: Span) -> str:
    if fold(root, lambda _, sizes: 1 + sum(sizes)) > _MAX_SIZE:
        raise Error("this formula is too long to write out for brms", span)

    def visit(expression: Expr, arguments: list[Node]) -> Node:
        match expression:
            case Const(value):
                return _number(value, span)
            case Ref():
                return Name(name_of(expression), span=span)
        assert isinstance(expression, Apply)
        return _applied(expression, arguments, span)

    return deparse(fold(root, visit))


def _number(value: float, span: Span) -> Node:
    """R would print a small number as `1e-05`, which brms hands to Stan as `1e - 05`."""
    mantissa, _, exponent = format_number(value).partition("e")
    if not exponent:
        return Number(value, span=span)
    ten, times, factor = (Number(float(x), span=span) for x in (10, exponent, mantissa))
    return Binary("*", factor, Binary("^", ten, times, span=span), span=span)


def _applied(expression: Apply, arguments: list[Node], span: Span) -> Node:
    match expression.function:
        case "shared":
            return arguments[0]
        case "negate":
            return Unary("-", arguments[0], span=span)
        case "+" | "-" as sign:
            return Sum(tuple(arguments), (sign,), span=span)
        case "/" if not any(ref.kind == "predictor" for ref in refs(expression)):
            # brms declares a column of whole numbers as `int`, and Stan would round the quotient.
            return Binary("*", arguments[0], make_call("inv", span, arguments[1]), span=span)
        case "*" | "/" as operator:
            return Binary(operator, *arguments, span=span)
    return make_call(expression.function, span, *arguments)
