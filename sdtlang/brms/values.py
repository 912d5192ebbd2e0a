"""What a script's variables hold, as far as that can be told without running it."""

import re
from collections import ChainMap
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from sdtlang.brms.history import Frame
from sdtlang.columns.table import CONSTANTS
from sdtlang.design.layout import Layout
from sdtlang.design.responses import response_nodes
from sdtlang.errors import Error, Span
from sdtlang.families import LINKS
from sdtlang.model.likelihoods import FAMILIES
from sdtlang.model.literals import number
from sdtlang.model.parts import Formula, is_call
from sdtlang.model.spec import Model, PriorStatement
from sdtlang.model.statements import assemble
from sdtlang.syntax import names_in, walk
from sdtlang.syntax.arguments import split_arguments
from sdtlang.syntax.nodes import MAX_NESTING
from sdtlang.syntax.pipes import unpipe
from sdtlang.syntax.printer import format_number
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
    children,
    make_call,
    map_children,
)

_COMPUTED = "a computed value"
_MAX_NODES = 5000
_MAX_TEXT = 10_000
_BUILT_IN = {
    *(*CONSTANTS, *FAMILIES, *LINKS, "NULL", "", "gaussian", "sratio", "cratio", "acat"),
    *("categorical", "poisson", "student", "lognormal", "cauchit", "probit_approx"),
}
_TAKING_TEXT = ("set_prior", "prior_string")
_GLUED = re.compile(r"\{([^{}]*)\}")
_FORMAT = re.compile(r"%(?:\.\d{1,2})?[sdifg]")


@dataclass(frozen=True)
class Fit:
    """A model call, with its variables resolved."""

    span: Span
    formulas: tuple[Formula, ...]
    family: Call
    frame: Frame
    priors: tuple[PriorStatement, ...] = ()
    arguments: dict[str, Node] = field(default_factory=dict)  # those for the sampler
    is_brms: bool = True

    @cached_property
    def model(self) -> Model:
        """Its formulas and family alone."""
        return assemble([*self.formulas, self.family])

    @cached_property
    def columns(self) -> list[str]:
        nodes = response_nodes(self.model.response, observed=True)
        nodes += [node for node, _ in Layout(self.model).needs(None)]
        return [name for name in names_in(*nodes) if name not in ("TRUE", "FALSE")]


@dataclass(frozen=True)
class Value:
    """A variable, read in each way that a later line may use it. None is unknown."""

    node: Node | None = None
    frame: Frame | None = None
    fit: Fit | Error | None = None


Scope = ChainMap[str, Value]


def computed(node: Node) -> Node:
    """Stands where only running R would give the value."""
    return make_call(_COMPUTED, node.span)


def _is_computed(node: Node) -> bool:
    return isinstance(node, Call) and node.function == _COMPUTED


def require_known(*nodes: Node) -> None:
    for node in (each for root in nodes for each in walk(root)):
        if _is_computed(node):
            message = f"the value of `{brief(node.span)}` cannot be told without running R"
            raise Error(message, node.span, "write the value out in the script, and port it again")


def brief(span: Span) -> str:
    text = " ".join(span.source.text[span.start : min(span.end, span.start + 200)].split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def is_small(node: Node) -> bool:
    """`x <- c(x, x)` doubles a value and `x <- f(x)` deepens it, so both have a limit."""
    if next(islice(walk(node), _MAX_NODES, None), None) is not None:
        return False
    level = [node]
    for _ in range(MAX_NESTING // 2):
        level = [child for each in level for child in children(each)]
    return not level


def resolve(node: Node, scope: Scope) -> Node:
    """The expression with variables replaced by their values, and text pasted together."""
    match node := unpipe(node):
        case Binary("~") | Unary("~") | Call("prior"):
            return node
        case Name(name) if name in scope:
            value = scope[name].node
            return computed(node) if value is None or _is_computed(value) else value
        case Name(name):
            return node if name in _BUILT_IN or name.startswith("contr.") else computed(node)
        case Binary("$", whole, Name(key) | String(key)):
            return _element(resolve(whole, scope), String(key, span=node.span)) or computed(node)
        case Call("[[" | "[", [whole, key]):
            element = _element(resolve(whole.value, scope), resolve(key.value, scope))
            return element or computed(node)
        case Call(function) if function in scope and scope[function].node is None:
            return computed(node)
        case Call("{" | "if" | "function"):
            return computed(node)
    node = map_children(node, lambda child: resolve(child, scope))
    if not is_small(node):
        return computed(node)
    if isinstance(node, Sum) or is_call(node, "c"):
        node = next(filter(_is_computed, children(node)), node)
    return _folded(node, scope) if isinstance(node, Call) else node


def _element(whole: Node, key: Node) -> Node | None:
    match whole, key:
        case Call("list" | "c", elements), String(name):
            return next((each.value for each in elements if each.name == name), None)
        case Call("list" | "c", elements), Number(at) if at in range(1, len(elements) + 1):
            is_flat = whole.function == "list" or not any(children(x) for x in children(whole))
            return elements[int(at) - 1].value if is_flat else None
    return None


def _folded(call: Call, scope: Scope) -> Node:
    values = children(call)
    match call.function, values:
        case "paste" | "paste0" | "str_c" | "sprintf" | "glue" | "str_glue", _:
            text = _pasted(call, scope)
            return call if text is None or len(text) > _MAX_TEXT else String(text, span=call.span)
        case "rep", [String() | Number() as value, Number(times)] if times in range(1, 100):
            return make_call("c", call.span, *[value] * int(times))
        case "rbind", [Call("prior" | "set_prior" | "prior_string" | "c"), *_] if _has_prior(call):
            return replace(call, function="c")
        case "empty_prior", []:
            return Name("NULL", span=call.span)
        case "update", [Binary("~") as old, Binary("~") | Unary("~") as new]:
            return updated(old, new)
        case function, _ if function in _TAKING_TEXT:
            return map_children(call, _text_or_number)
    return call


def _has_prior(node: Node) -> bool:
    return any(isinstance(each, Call) and "prior" in each.function for each in walk(node))


def _text_or_number(node: Node) -> Node:
    if isinstance(node, Call) and node.function == "c":
        return map_children(node, _text_or_number)
    return computed(node) if isinstance(node, Call) and _text(node) is None else node


def _text(node: Node) -> str | None:
    if isinstance(node, String):
        return node.value
    try:
        return format_number(number(node))
    except Error:
        return None


def _pasted(call: Call, scope: Scope) -> str | None:
    options, rest = split_arguments(call, ("...", "sep", "collapse"))
    values = [each.value for each in rest]
    separator = _text(options["sep"]) if "sep" in options else " " * (call.function == "paste")
    if "collapse" in options and len(values) == 1 and isinstance(values[0], Call):
        if values[0].function != "c":
            return None
        values, separator = list(children(values[0])), _text(options["collapse"])
    texts = [text for value in values if (text := _text(value)) is not None]
    if separator is None or not texts or len(texts) < len(values):
        return None
    if call.function == "sprintf":
        return _formatted(texts[0], values[1:])
    return _glued("".join(texts), scope) if "glue" in call.function else separator.join(texts)


def _formatted(template: str, values: list[Node]) -> str | None:
    fields = _FORMAT.findall(template)
    if not len(fields) == len(values) == template.count("%"):
        return None
    pairs = zip(fields, values, strict=True)
    try:
        return template % tuple(_text(x) if spec[-1] == "s" else number(x) for spec, x in pairs)
    except Error:
        return None


def _glued(template: str, scope: Scope) -> str | None:
    texts = {}
    for name in _GLUED.findall(template):
        node = scope.get(name, Value()).node
        if node is None or (text := _text(node)) is None:
            return None
        texts[name] = text
    return _GLUED.sub(lambda field: texts[field[1]], template)


def updated(old: Binary, new: Binary | Unary) -> Binary:
    """R's `update` of a formula: a dot is the same side of the old one."""
    left = _filled(new.left, old.left) if isinstance(new, Binary) else old.left
    right = _filled(new.right if isinstance(new, Binary) else new.operand, old.right)
    return Binary("~", left, right, span=new.span)


def _filled(side: Node, old: Node) -> Node:
    match side:
        case Name("."):
            return old
        case Sum([Name("."), *rest], signs) if isinstance(old, Sum):
            operands = (*old.operands, *(_filled(each, old) for each in rest))
            return Sum(operands, (*old.operators, *signs), span=side.span)
    enclosed = Parenthesised(old, span=old.span) if children(old) else old
    return map_children(side, lambda child: _filled(child, enclosed))
