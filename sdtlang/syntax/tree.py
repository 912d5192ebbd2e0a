"""R expressions as a tree. Two nodes are equal when they read the same, wherever they stand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from sdtlang.errors import Span


@dataclass(frozen=True)
class Located:
    span: Span = field(compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Name(Located):
    """A bare or backticked name. `TRUE`, `FALSE`, `NA`, `NULL` and `Inf` are names too."""

    text: str


@dataclass(frozen=True)
class Number(Located):
    value: float


@dataclass(frozen=True)
class String(Located):
    value: str


@dataclass(frozen=True)
class Argument(Located):
    name: str | None
    value: "Node"


@dataclass(frozen=True)
class Call(Located):
    """`function` has no package prefix: `brms::bf(...)` is a call of `bf`."""

    function: str
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Unary(Located):
    operator: str
    operand: "Node"


@dataclass(frozen=True)
class Binary(Located):
    """Any infix operator but `+` and `-`."""

    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class Sum(Located):
    """`a - b + c`, kept flat: `operators[i]` stands between operands i and i + 1."""

    operands: tuple["Node", ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Parenthesised(Located):
    inner: "Node"


Node = Name | Number | String | Call | Unary | Binary | Sum | Parenthesised


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Call(_, arguments):
            return tuple(argument.value for argument in arguments)
        case Unary(_, inner) | Parenthesised(inner):
            return (inner,)
        case Binary(_, left, right):
            return left, right
        case Sum(operands):
            return operands
    return ()


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Call(_, arguments):
            changed = tuple(replace(each, value=change(each.value)) for each in arguments)
            return replace(node, arguments=changed)
        case Unary(_, operand):
            return replace(node, operand=change(operand))
        case Parenthesised(inner):
            return replace(node, inner=change(inner))
        case Binary(_, left, right):
            return replace(node, left=change(left), right=change(right))
        case Sum(operands):
            return replace(node, operands=tuple(map(change, operands)))
    return node


def walk(node: Node) -> Iterator[Node]:
    """The node and everything in it, in reading order."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(children(node)))


def names(node: Node) -> list[Name]:
    """The names used as values, repeats included; not those of functions or arguments."""
    return [each for each in walk(node) if isinstance(each, Name)]


def names_in(*nodes: Node) -> list[str]:
    """The same as text, each once."""
    return list(dict.fromkeys(name.text for node in nodes for name in names(node)))


def unwrap(node: Node) -> Node:
    """The node without its enclosing parentheses."""
    while isinstance(node, Parenthesised):
        node = node.inner
    return node


def make_call(function: str, span: Span, /, *unnamed: Node, **named: Node) -> Call:
    pairs = [*((None, value) for value in unnamed), *named.items()]
    arguments = tuple(Argument(name, value, span=value.span) for name, value in pairs)
    return Call(function, arguments, span=span)
