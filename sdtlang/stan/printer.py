"""Expressions as Stan text."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from math import isfinite, isnan
from string import Template

from sdtlang.expr import PRIMITIVES, Apply, Const, Expr, Ref, nodes

_SUM, _PRODUCT, _SIGN, _ATOM = range(4)
_LONGEST = 70  # a longer part gets a name of its own


@dataclass(frozen=True)
class Text:
    code: str
    is_vector: bool = False
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return self.code if self.binding >= binding else f"({self.code})"


def template(name: str) -> Template:
    return Template((files("sdtlang_stan_templates") / f"{name}.stan").read_text("utf-8"))


def indent(lines: list[str], depth: int = 1) -> str:
    return "\n".join("  " * depth + line for line in lines)


def number(value: float) -> str:
    """Always a real: in Stan, 1/2 is 0."""
    if isfinite(value):
        return repr(float(value))
    return "not_a_number()" if isnan(value) else f"{'posi' if value > 0 else 'nega'}tive_infinity()"


def print_expression(
    root: Expr, names: Mapping[Ref, Text], length: str = "N"
) -> tuple[list[str], str]:
    """Declarations of the parts that are used twice or are long, and the expression over them."""
    parts = nodes(root)
    uses = Counter(a for node in parts if isinstance(node, Apply) for a in node.arguments)
    texts: dict[Expr, Text] = {}
    declarations: list[str] = []
    for node in parts:
        match node:
            case Const(value):
                text = Text(number(value), binding=_SIGN if value < 0 else _ATOM)
            case Ref():
                text = names[node]
            case Apply(function, arguments):
                text = _call(function, [texts[argument] for argument in arguments])
                if node is not root and (uses[node] > 1 or len(text.code) > _LONGEST):
                    name = f"part{len(declarations) + 1}"
                    kind = f"vector[{length}]" if text.is_vector else "real"
                    declarations.append(f"{kind} {name} = {text.code};")
                    text = Text(name, text.is_vector)
        texts[node] = text
    return declarations, texts[root].code


def _call(function: str, arguments: list[Text]) -> Text:
    is_vector = any(argument.is_vector for argument in arguments)
    match function, arguments:
        case "shared", [operand]:
            return operand
        case "negate", [operand]:
            return Text(f"-{operand.within(_ATOM)}", is_vector, _SIGN)
        case "+" | "-", [left, right]:
            return Text(f"{left.code} {function} {right.within(_PRODUCT)}", is_vector, _SUM)
        case "*" | "/", [left, right]:
            dot = "." * (right.is_vector and (left.is_vector or function == "/"))
            code = f"{left.within(_PRODUCT)} {dot}{function} {right.within(_SIGN)}"
            return Text(code, is_vector, _PRODUCT)
    return Text(f"{PRIMITIVES[function].stan}({', '.join(a.code for a in arguments)})", is_vector)
