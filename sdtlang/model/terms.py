"""R's algebra of terms, and brms's group terms.

A term is a set of variables, held as the bits of an integer. In `(a + b) * c - a:c` the variables
a, b and c are 1, 2 and 4. The product gives [1, 2, 4, 5, 6], and the subtraction leaves
[1, 2, 4, 6]: a, b, c and b:c.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from sdtlang.errors import Error, Span
from sdtlang.model.literals import given, switch, whole_number, word
from sdtlang.model.refusals import refusal, refuse_known
from sdtlang.model.spec import GroupTerm, Term, Terms
from sdtlang.syntax import match_arguments, unwrap
from sdtlang.syntax.tree import Binary, Call, Name, Node, Number, String, Sum, Unary

MAX_TERMS = 10_000
MAX_EXPANSION_STEPS = 1_000_000

_NOT_TERMS = {"bf", "lf", "nlf", "prior", "family", "trials", "weights", "thres", "confidence"}


@dataclass
class Budget:
    """The work that one model's formulas may still take to expand."""

    steps: int = MAX_EXPANSION_STEPS

    def spend(self, steps: int, span: Span) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise _too_many(span)


def _too_many(span: Span) -> Error:
    message = f"this expands to too many terms; the limit is {MAX_TERMS:,} in a formula"
    return Error(message, span, "write out the interactions that you need")


@dataclass(frozen=True)
class RightSide:
    population: Terms
    groups: tuple[GroupTerm, ...]
    explicit_intercept: bool  # written as `0 + Intercept`


@dataclass
class Expansion:
    budget: Budget
    intercept: bool = True
    variables: dict[Node, int] = field(default_factory=dict)

    def terms(self, node: Node) -> list[tuple[Node, ...]]:
        """The terms by degree, each with its variables in order of first appearance."""
        masks = sorted(self._expand(node, True), key=int.bit_count)
        self.budget.spend(sum(20 + 2 * mask.bit_count() for mask in masks), node.span)
        variables = list(self.variables)
        return [tuple(variables[i] for i in _bits(mask)) for mask in masks]

    def _expand(self, node: Node, adding: bool) -> list[int]:
        match node := unwrap(node):
            case Number(0 | 1 as value):
                self.intercept = bool(value) == adding
                return []
            case Unary("+", operand):
                return self._expand(operand, adding)
            case Unary("-", operand):
                self._expand(operand, not adding)
                return []
            case Sum():
                return self._sum(node, adding)
            case Binary("^", base, exponent):
                return self._power(self._expand(base, adding), exponent, node.span)
            case Binary(":" | "*" | "/" | "%in%"):
                return self._product(node, adding)
        _check_variable(node)
        return [1 << self.variables.setdefault(node, len(self.variables))]

    def _sum(self, node: Sum, adding: bool) -> list[int]:
        kept: dict[int, None] = {}
        for sign, operand in zip(("+", *node.operators), node.operands, strict=True):
            for term in self._expand(operand, adding == (sign == "+")):
                if sign == "+":
                    kept[term] = None
                else:
                    kept.pop(term, None)
        return self._distinct(list(kept), node.span)

    def _product(self, node: Binary, adding: bool) -> list[int]:
        left, right = self._expand(node.left, adding), self._expand(node.right, adding)
        if not left or (not right and node.operator == ":"):
            hint = "R would silently drop the other side; for arithmetic write `I(...)`"
            raise Error(f"one side of this `{node.operator}` has no variables", node.span, hint)
        match node.operator:
            case ":":
                terms = self._pairs(left, right, node.span)
            case "*":
                terms = left + right + self._pairs(left, right, node.span)
            case "/":
                terms = left + self._pairs([reduce(or_, left)], right, node.span)
            case _:
                terms = self._pairs(left, [reduce(or_, right, 0)], node.span)
        return self._distinct(terms, node.span)

    def _power(self, base: list[int], exponent: Node, span: Span) -> list[int]:
        terms = base
        for _ in range(min(whole_number(exponent, 1), len(base) + 1) - 1):
            terms = self._distinct(self._pairs(base, terms, span), span)
        return terms

    def _pairs(self, left: list[int], right: list[int], span: Span) -> list[int]:
        # With many variables each term is a long integer, and costs more time and memory.
        self.budget.spend(len(left) * len(right) * (1 + len(self.variables) // 256), span)
        return [a | b for a in left for b in right]

    def _distinct(self, terms: list[int], span: Span) -> list[int]:
        distinct = list(dict.fromkeys(terms))
        if len(distinct) > MAX_TERMS:
            raise _too_many(span)
        self.budget.spend(len(distinct), span)
        return distinct


def _bits(mask: int) -> Iterable[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _check_variable(node: Node) -> None:
    match node:
        case Name("."):
            raise Error("`.` is not supported in a formula", node.span, "name each predictor")
        case Number():
            hint = "only 0 and 1 have a meaning; for arithmetic write `I(...)` or `offset(...)`"
            raise Error("a number cannot be a term", node.span, hint)
        case String():
            raise Error("text cannot be a term", node.span, "quote a column's name with backticks")
        case Binary("~" | "=" | "<-" | "<<-" as operator) | Unary("~" as operator):
            raise Error(f"`{operator}` cannot stand among a formula's terms", node.span)
        case Call("sdt" | "mafc" as function):
            message = f"`{function}()` must be the whole right side of the first formula"
            raise Error(message, node.span, "predictors go in a formula such as `dprime ~ x`")
        case Call("Phi" | "Phi_approx" | "inv_logit" as function):
            message = f"`{function}()` belongs in a nonlinear formula, and this one is linear"
            hint = "give each parameter in it a formula of its own, such as `dprime ~ 1`"
            raise Error(message, node.span, hint)
        case Call(function) if function in _NOT_TERMS:
            raise Error(f"`{function}()` cannot stand among a formula's terms", node.span)
        case Call(function) if function != "trunc":
            refuse_known(function, node.span)


def _is_group(node: Node) -> bool:
    return isinstance(node, Binary) and node.operator in ("|", "||")


def _calls(node: Node, function: str) -> bool:
    return isinstance(node, Call) and node.function == function


def right_side(node: Node, budget: Budget) -> RightSide:
    if _is_group(node):
        raise Error("a group term needs parentheses", node.span, "write `x + (1 | id)`")
    expansion = Expansion(budget)
    plain: list[tuple[Node, ...]] = []
    groups: list[GroupTerm] = []
    offsets = []
    explicit = False
    for term in expansion.terms(node):
        match term:
            case [Binary("|" | "||") as bar]:
                groups += _group_terms(bar, budget)
            case [Call("offset") as call]:
                offsets.append(match_arguments(call, ["object"], required=1)["object"])
            case [Name("Intercept" | "intercept")] if not expansion.intercept:
                explicit = True
            case _:
                plain.append(_unmixed(term))
    population = Terms(expansion.intercept or explicit, _respelt(plain), tuple(offsets))
    return RightSide(population, tuple(groups), explicit)


def _unmixed(term: tuple[Node, ...]) -> tuple[Node, ...]:
    for variable in term:
        if _is_group(variable) or _calls(variable, "offset"):
            hint = "add it to the formula with `+`"
            raise Error("this cannot be part of an interaction", variable.span, hint)
    return term


def _respelt(terms: list[tuple[Node, ...]]) -> tuple[Term, ...]:
    """brms writes the sorted terms out and reads them again, so `x:a + a` gives `a` and `a:x`.

    It does so separately for the terms that hold `mo()`.
    """
    orders: dict[bool, dict[Node, int]] = {False: {}, True: {}}
    respelt = []
    for term in terms:
        order = orders[any(_calls(variable, "mo") for variable in term)]
        ranks = {order.setdefault(variable, len(order)): variable for variable in term}
        respelt.append(Term(tuple(ranks[rank] for rank in sorted(ranks))))
    return tuple(respelt)


def _group_terms(bar: Binary, budget: Budget) -> list[GroupTerm]:
    effects, label = bar.left, None
    if isinstance(effects, Binary) and effects.operator == "|":
        label = word(effects.right)
        effects = effects.left
    terms = _effects(effects, budget)
    groups = []
    for factors in Expansion(budget).terms(bar.right):
        options: dict[str, Node] = {}
        match factors:
            case [Call("gr") as call]:
                factors, options = _gr(call, budget)
        for factor in factors:
            if not isinstance(factor, Name):
                hint = "define it in a column statement, such as `g = ...`"
                raise Error("a grouping factor must be a column's name", factor.span, hint)
        correlated = bar.operator == "|" and ("cor" not in options or switch(options["cor"]))
        tag = word(options["id"]) if "id" in options else label
        groups.append(GroupTerm(terms, factors, correlated, tag, options.get("by"), span=bar.span))
        budget.spend(20 * len(terms.terms), bar.span)
    if not groups:
        raise Error("a grouping factor must stand after the bar", bar.right.span)
    return groups


def _effects(node: Node, budget: Budget) -> Terms:
    if _is_group(node):
        hint = "write `(x | g)`, `(x || g)` or `(x |ID| g)`"
        raise Error("this group term has too many bars", node.span, hint)
    inner = right_side(node, budget)
    if inner.groups or inner.population.offsets:
        raise Error("a group term cannot hold an offset or another group term", node.span)
    if not inner.population.intercept and not inner.population.terms:
        raise Error("this group term has no effects", node.span, "write `(1 | id)`")
    return inner.population


def _gr(call: Call, budget: Budget) -> tuple[tuple[Node, ...], dict[str, Node]]:
    parameters = ("group", "by", "cor", "id", "pw", "cov", "dist")
    options = given(match_arguments(call, parameters, required=1))
    for name in ("pw", "cov", "dist"):
        if name in options and (name, word(options[name])) != ("dist", "gaussian"):
            raise refusal(name, options[name].span, f"gr({name} =)")
    match Expansion(budget).terms(options.get("group", call)):
        case [factors]:
            return factors, options
    raise Error("`gr()` takes one grouping factor, such as `id` or `a:b`", call.span)
