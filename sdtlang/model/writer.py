"""Statements as text. Formulas and priors are spelt so that R reads them the same way."""

from dataclasses import replace

from sdtlang.errors import printable
from sdtlang.model.parts import Formula
from sdtlang.model.spec import Column, Contrasts, Filter, PriorStatement, Step
from sdtlang.syntax import deparse, quote_name, quote_string
from sdtlang.syntax.printer import exact_number
from sdtlang.syntax.tree import Binary, Node, Parenthesised, Sum, map_children


def formula_text(formula: Formula, is_first: bool) -> str:
    text = deparse(Binary("~", formula.left, with_labels(formula.right), span=formula.span))
    if formula.nl:
        return text if is_first else f"nlf({text})"
    switches = {"center": formula.center, "cmc": formula.cmc}
    options = [f"{name} = {str(on).upper()}" for name, on in switches.items() if on is not None]
    return f"{'bf' if is_first else 'lf'}({', '.join([text, *options])})" if options else text


def with_labels(node: Node) -> Node:
    """`(x |s| g)` is two bars, but it reads best as one operator."""
    match node:
        case Parenthesised(Binary("|", Binary("|", effects, label), factor) as bars):
            return replace(
                node, inner=Binary(f"|{deparse(label)}|", effects, factor, span=bars.span)
            )
        case Sum():
            return map_children(node, with_labels)
    return node


def step_text(step: Step) -> str:
    match step:
        case Column(name, value):
            return f"{quote_name(name)} = {deparse(value)}"
        case Contrasts(column, value):
            return f"contrasts({quote_name(column)}) = {deparse(value)}"
        case Filter(condition):
            return f"filter({deparse(condition)})"


def prior_text(prior: PriorStatement, role: str, arguments: tuple[str, ...] = ()) -> str:
    """`role` is `nlpar` or `dpar`. `arguments` stand in for the distribution's numbers."""
    inside = ", ".join(arguments or map(exact_number, prior.arguments))
    if prior.distribution == "dirichlet" and len(prior.arguments) > 1:
        inside = f"c({inside})"
    distribution = '""' if prior.distribution == "flat" else f"{prior.distribution}({inside})"
    words = {"class": prior.class_, "coef": prior.coef, "group": prior.group, role: prior.parameter}
    bounds = {"lb": prior.lower, "ub": prior.upper}
    options = [f"{name} = {_word(value)}" for name, value in words.items() if value]
    options += [f"{name} = {exact_number(x)}" for name, x in bounds.items() if x is not None]
    return f"prior({', '.join([distribution, *options])})"


def _word(text: str) -> str:
    is_plain = quote_name(text) == text and text not in ("NA", "NULL")
    return text if is_plain else quote_string(text)


def comment(text: str) -> str:
    """Any text as comment lines, out of which it cannot break."""
    return "\n".join(f"# {line}".rstrip() for line in printable(text).split("\n"))
