"""True values as users write them, such as `dprime(treated) = 1.3` and `sd(c, person) = 0.2`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import isfinite
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from sdtlang.errors import Error
from sdtlang.model.literals import number, word
from sdtlang.syntax import parse_expression, unwrap
from sdtlang.syntax.tree import Argument, Call, Name, Node, Sum

Values: TypeAlias = str | Mapping[str, Any]
# A column, if one is named, and its level.
Condition: TypeAlias = tuple[str | None, str]

PRIOR = "prior"
LINKS = ("log", "logit")
_INDEXED = re.compile(r"(?<![`\w])\w+\[\d+\]")
_STATEMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|`[^`]*`|[^;\n#])+|#.*""")
_EXAMPLES = "write, for example, dprime = 1, dprime(group = treated) = 1.3 or sd(c) = 0.2"


@dataclass(frozen=True)
class Quantity:
    """A named quantity or a raw parameter, perhaps in some conditions only."""

    name: str
    conditions: tuple[Condition, ...] = ()
    link: str | None = None


@dataclass(frozen=True)
class Term:
    """What can have an SD: a quantity, or the difference between two."""

    quantity: Quantity
    minus: Quantity | None = None


@dataclass(frozen=True)
class Setting:
    written: str = field(repr=False)
    quantity: Quantity
    value: float


@dataclass(frozen=True)
class Variation:
    """The SD of one term, or the correlation of two, over the levels of a grouping factor."""

    written: str = field(repr=False)
    terms: tuple[Term, ...]
    group: str | None
    value: float


Statement: TypeAlias = Setting | Variation


def read_values(values: Values) -> list[Statement]:
    if not isinstance(values, str | Mapping):
        raise Error(f"`values` must be text or a mapping, not a {type(values).__name__}")
    pairs = _pairs(values) if isinstance(values, str) else values.items()
    return [each for key, value in pairs for each in _statements(str(key).strip(), value)]


def _pairs(text: str) -> Iterator[tuple[str, Any]]:
    for line in _STATEMENT.findall(text):
        if line.strip() and not line.startswith("#"):
            key, _, written = line.rpartition("=")
            if not key.strip() or key.count("(") != key.count(")"):
                raise Error(f"`{line.strip()}` gives no value", hint=_EXAMPLES)
            if "=" in re.sub(r"\(.*\)", "", key):
                raise Error(f"`{line.strip()}` gives several values", hint="put `;` between them")
            match parse_expression(written.strip(), "the values"):
                case Call("c", arguments):
                    yield key, [number(argument.value) for argument in arguments]
                case node:
                    yield key, number(node)


def _statements(key: str, value: Any, extra: tuple[Condition, ...] = ()) -> Iterator[Statement]:
    """A mapping gives a value for each level, and a list one for each threshold or gap."""
    if isinstance(value, Mapping):
        for levels, each in value.items():
            named = levels if isinstance(levels, tuple) else (levels,)
            yield from _statements(key, each, (*extra, *((None, str(x)) for x in named)))
    elif np.iterable(value) and not isinstance(value, str):
        for place, each in enumerate(value):
            yield from _statements(re.sub(r"^\w+", rf"\g<0>[{place + 1}]", key), each, extra)
    elif isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value):
        raise Error(f"the value of `{key}` must be a finite number, not {value!r}")
    else:
        yield _statement(key, float(value), extra)


def _statement(key: str, value: float, extra: tuple[Condition, ...]) -> Statement:
    written = f"{key}({', '.join(level for _, level in extra)})" if extra else key
    if not key.endswith(")"):  # a raw parameter's name need not be an expression
        return Setting(written, Quantity(key, extra), value)
    match parse_expression(_INDEXED.sub(r"`\g<0>`", key), "the values"):
        case Call("sd" | "cor" as kind, arguments):
            count = 1 if kind == "sd" else 2
            if not count <= len(arguments) <= count + 1:
                hint = "write sd(dprime, GROUP) or cor(dprime, c, GROUP)"
                raise Error(f"`{key}` has the wrong number of arguments", hint=hint)
            terms = tuple(_term(argument.value, extra) for argument in arguments[:count])
            group = word(arguments[count].value) if arguments[count:] else None
            return Variation(written, terms, group, value)
        case node:
            return Setting(written, _quantity(node, extra), value)


def _term(node: Node, extra: tuple[Condition, ...]) -> Term:
    match unwrap(node):
        case Sum((first, second), ("-",)):
            return Term(_quantity(first, extra), _quantity(second, extra))
    return Term(_quantity(node, extra))


def _quantity(node: Node, extra: tuple[Condition, ...], link: str | None = None) -> Quantity:
    match unwrap(node):
        case Name(name):
            return Quantity(name, extra, link)
        case Call(function, (Argument(None, inner),)) if function in LINKS and link is None:
            return _quantity(inner, extra, function)
        case Call(name, arguments):
            return Quantity(name, (*((a.name, word(a.value)) for a in arguments), *extra), link)
    raise Error("a quantity is needed here", node.span, _EXAMPLES)
