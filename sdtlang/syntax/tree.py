"""R expressions as a tree. Two nodes are equal when they read the same, wherever they stand."""

from dataclasses import dataclass, field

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
