"""Which formulas are linear, and what part each plays."""

from graphlib import CycleError, TopologicalSorter
from typing import Literal

from sdtlang.errors import Error, Span, quote_all, suggest
from sdtlang.expr import covariate
from sdtlang.model.arithmetic import to_expr
from sdtlang.model.likelihoods import parameters
from sdtlang.model.parts import Formula
from sdtlang.model.spec import (
    MEAN,
    Cumulative,
    Detection,
    Family,
    ForcedChoice,
    LinearFormula,
    NonlinearFormula,
    Terms,
)
from sdtlang.model.terms import Budget, right_side
from sdtlang.syntax import names
from sdtlang.syntax.tree import Binary, Name, Node, Sum, children

MAX_FORMULAS = 100


def by_parameter(later: list[Formula]) -> dict[str, Formula]:
    """The formulas after the first, under the name that each defines."""
    defined: dict[str, Formula] = {}
    for formula in later:
        left = formula.left
        for name in (
            left.operands if isinstance(left, Sum) and "-" not in left.operators else [left]
        ):
            if not isinstance(name, Name):
                hint = "a model has one response, in its first formula"
                raise Error("a parameter's name must stand here", name.span, hint)
            if name.text in defined:
                line = defined[name.text].span.line
                raise Error(f"`{name.text}` already has a formula, on line {line}", name.span)
            defined[name.text] = formula
        if len(defined) > MAX_FORMULAS:
            raise Error(f"a model may have at most {MAX_FORMULAS} parameters", formula.span)
    return defined


def is_nonlinear(first: Formula, defined: dict[str, Formula], own: tuple[str, ...]) -> bool:
    """`own` are the family's parameters, which the first formula does not read."""
    used = [name for name in variables(first.right) if name.text in defined]
    for name in used:
        if name.text in own or first.nl is False:
            hint = "rename the column" if name.text in own else "remove `nl = FALSE`"
            raise Error(f"the parameter `{name.text}` cannot stand here", name.span, hint)
    if first.nl and not used:
        hint = "give each parameter a formula of its own, such as `dprime ~ 1`"
        raise Error("this nonlinear formula uses no parameter", first.right.span, hint)
    return bool(used)


def variables(node: Node) -> list[Name]:
    """The names in a right side, less the labels in `(x |label| g)`."""
    match node:
        case Name():
            return [node]
        case Binary("|" | "||", Binary("|", effects, _), factor):
            return variables(effects) + variables(factor)
    return [name for child in children(node) for name in variables(child)]


def classify(
    formulas: dict[str, Formula], family: Family
) -> tuple[tuple[LinearFormula, ...], tuple[NonlinearFormula, ...]]:
    """`formulas` holds the first under `MEAN`, unless that is a built-in model."""
    nonlinear = tuple(_nonlinear(name, each) for name, each in formulas.items() if each.nl)
    _check_uses(formulas, nonlinear, family)
    budget = Budget()
    linear = []
    for name, formula in formulas.items():
        if not formula.nl:
            is_own = name in parameters(family)
            linear.append(
                _linear(
                    name, "mean" if name == MEAN else "dpar" if is_own else "nlpar", formula, budget
                )
            )
    return tuple(linear), nonlinear


def with_defaults(
    linear: tuple[LinearFormula, ...], defined: dict[str, Formula], family: Family, span: Span
) -> tuple[LinearFormula, ...]:
    """Add `dprime ~ 1` and `criterion ~ 1` where a built-in model has no formula for them."""
    needed = [name for name in parameters(family) if name in ("dprime", "criterion")]
    constant = Terms(intercept=True, terms=())
    added = [LinearFormula(n, "dpar", constant, span=span) for n in needed if n not in defined]
    rank = {name: i for i, name in enumerate(needed)}
    return tuple(sorted((*linear, *added), key=lambda each: rank.get(each.name, len(rank))))


def _nonlinear(name: str, formula: Formula) -> NonlinearFormula:
    # Mistakes in the arithmetic are then found without any data.
    to_expr(formula.right, lambda used: covariate(used.text))
    return NonlinearFormula(name, formula.right, span=formula.span)


def _linear(
    name: str, role: Literal["mean", "nlpar", "dpar"], formula: Formula, budget: Budget
) -> LinearFormula:
    right = right_side(formula.right, budget)
    center = role != "nlpar" if formula.center is None else formula.center
    return LinearFormula(
        name,
        role,
        right.population,
        right.groups,
        center=center and not right.explicit_intercept,
        cmc=formula.cmc is not False,
        written=formula.right,
        span=formula.span,
    )


def _check_uses(
    formulas: dict[str, Formula], nonlinear: tuple[NonlinearFormula, ...], family: Family
) -> None:
    for formula in {id(each): each for each in formulas.values() if not each.nl}.values():
        for used in variables(formula.right):
            if used.text in formulas:
                hint = "for arithmetic on parameters write `nlf(... ~ ...)`; or rename the column"
                message = f"the parameter `{used.text}` cannot be a predictor in a linear formula"
                raise Error(message, used.span, hint)
    read = {each.name: [name.text for name in names(each.body)] for each in nonlinear}
    try:
        TopologicalSorter(read).prepare()
    except CycleError as error:
        cycle = error.args[1][1:]
        message = f"the formula for `{cycle[0]}` depends on itself"
        raise Error(message, formulas[cycle[0]].span, f"through {quote_all(cycle)}") from None
    readable = [*parameters(family), *(name for each in read.values() for name in each)]
    for name, formula in formulas.items():
        if name != MEAN and name not in readable:
            raise Error(
                f"nothing uses `{name}`", formula.left.span, _unused(name, family, readable)
            )


def _unused(name: str, family: Family, readable: list[str]) -> str:
    if isinstance(family, Detection | ForcedChoice):
        return "did you mean `criterion`?" if name in ("c", "k") else suggest(name, readable)
    if name == "disc":
        return "it belongs to `family(cumulative(probit))`"
    if name == "sigma" and isinstance(family, Cumulative):
        return "unequal variance is `disc ~ 0 + signal` here, or `sigma ~ 1` with `sdt()`"
    close = suggest(name, readable)
    return close if close.startswith("did you") else "the first formula is the only response"
