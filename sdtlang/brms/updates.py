"""`update()` of an earlier model."""

from dataclasses import replace

from sdtlang.brms.calls import (
    SHARED_ARGUMENTS,
    family_argument,
    formulas_and_family,
    other_arguments,
    priors_of,
)
from sdtlang.brms.history import Frame
from sdtlang.brms.values import Fit, Scope, is_small, resolve, updated
from sdtlang.brms.verbs import frame_of
from sdtlang.errors import Error, Note
from sdtlang.model.parts import BRM_ARGUMENTS, Formula, brm_arguments
from sdtlang.model.priors import target
from sdtlang.model.refusals import refusal
from sdtlang.model.spec import MEAN, Cumulative, Filter, LinearFormula, PriorStatement, Terms
from sdtlang.syntax import deparse, names
from sdtlang.syntax.arguments import split_arguments
from sdtlang.syntax.tree import Binary, Call, Name, Node, Unary, make_call

_UPDATE_ARGUMENTS = ("object", "formula.", "newdata", "recompile", "...", *BRM_ARGUMENTS[1:])


def update(call: Call, old: Fit, scope: Scope) -> Fit:
    """As in brms, earlier priors and settings stay unless they are replaced."""
    if old.is_brms:
        arguments = brm_arguments(_with_full_names(call), _UPDATE_ARGUMENTS)
    else:
        arguments = _frequentist_update(call)
    formulas, family = list(old.formulas), None
    if "formula." in arguments:
        formulas, family = _updated_formulas(old, resolve(arguments["formula."], scope), scope)
    if family is None and "family" in arguments:
        family = family_argument(arguments["family"], scope)
    new = replace(old, span=call.span, formulas=tuple(formulas), family=family or old.family)
    if data := arguments.get("newdata") or arguments.get("data"):
        new = replace(new, frame=frame_of(data, scope))
    elif old.is_brms:
        new = replace(new, frame=_stored_rows(old, new))
    added = priors_of(arguments.get("prior"), scope)
    kept = [prior for prior in old.priors if target(prior) not in map(target, added)]
    settings = _updated_settings(old.arguments, other_arguments(arguments, scope))
    return _without_stale_priors(replace(new, priors=(*kept, *added), arguments=settings))


def _with_full_names(call: Call) -> Call:
    """`update()` hands what it does not know on to `brm()`, which completes shortened names."""
    _, passed = split_arguments(call, _UPDATE_ARGUMENTS[:4])
    arguments = list(call.arguments)
    for argument in passed:
        if argument.name:
            alone = replace(call, arguments=(argument,))
            name = next(iter(split_arguments(alone, BRM_ARGUMENTS)[0]), argument.name)
            arguments[arguments.index(argument)] = replace(argument, name=name)
    return replace(call, arguments=tuple(arguments))


def _frequentist_update(call: Call) -> dict[str, Node]:
    arguments, others = split_arguments(call, ("object", "formula.", "...", "data", "family"))
    for argument in others:
        if argument.name in SHARED_ARGUMENTS:
            raise refusal("", argument.span, f"update({argument.name} =)")
    return arguments


def _updated_settings(old: dict[str, Node], new: dict[str, Node]) -> dict[str, Node]:
    dropped = ("seed", "file", *(["warmup"] if "iter" in new else []))
    settings = {name: value for name, value in old.items() if name not in dropped} | new
    match old.get("control"), new.get("control"):
        case Call(_, earlier), Call(_, later) as control:
            settings["control"] = replace(control, arguments=(*earlier, *later))
    return settings


def _updated_formulas(old: Fit, node: Node, scope: Scope) -> tuple[list[Formula], Call | None]:
    if isinstance(node, Unary) and node.operator == "~":
        node = Binary("~", Name(".", span=node.span), node.operand, span=node.span)
    (first, *later), family = formulas_and_family(node, scope)
    before = old.formulas[0]
    sides = [Binary("~", each.left, each.right, span=each.span) for each in (before, first)]
    merged = updated(sides[0], sides[1])
    if not is_small(merged):
        raise Error("this formula has grown too large to port", node.span)
    # R's `update` of a formula keeps none of its options.
    nl = before.nl if first.nl is None else first.nl
    first = Formula(merged.left, merged.right, nl, span=first.span)
    redefined = {name.text for formula in later for name in names(formula.left)}
    kept = [
        replace(formula, left=name)
        for formula in old.formulas[1:]
        for name in names(formula.left)
        if name.text not in redefined
    ]
    return [first, *kept, *later], family


def _stored_rows(old: Fit, new: Fit) -> Frame:
    """A fit of brms keeps only the rows that were complete for its own formula."""
    span, still_read = new.span, new.columns
    gone = [name for name in old.columns if name not in still_read]
    missing = [make_call("is.na", span, Name(name, span=span)) for name in gone]
    return old.frame.then(span, *(Filter(Unary("!", x, span=span), span=span) for x in missing))


def _without_stale_priors(fit: Fit) -> Fit:
    """brms's `update()` discards a prior that matches nothing, where `brm()` would refuse it."""
    linear = {formula.name: formula for formula in fit.model.linear}
    is_ordinal = isinstance(fit.model.family, Cumulative)
    stale = [prior for prior in fit.priors if not _can_match(prior, linear, is_ordinal)]
    message = "this prior matches nothing in the updated model, so it is left out, as in brms"
    frame = fit.frame.then(fit.span, *(Note(message, prior.span) for prior in stale))
    return replace(fit, priors=tuple(p for p in fit.priors if p not in stale), frame=frame)


def _can_match(prior: PriorStatement, linear: dict[str, LinearFormula], is_ordinal: bool) -> bool:
    if prior.class_ == "Intercept" and is_ordinal and prior.parameter == MEAN:
        return True
    formula = linear.get(prior.parameter)
    owners = linear.values() if prior.class_ == "cor" else [formula] if formula else []
    groups = [
        group
        for owner in owners
        for group in owner.groups
        if prior.group in (None, ":".join(map(deparse, group.factors)))
    ]
    if prior.class_ == "cor":
        # Whether a lone term is a factor with several columns is for the data to say.
        correlated = (group for group in groups if group.correlated)
        return any(group.terms.terms or group.label for group in correlated)
    if prior.class_ == "sd":
        return any(_can_name(prior.coef, group.terms, group.terms.intercept) for group in groups)
    if formula is None:
        return False
    is_centred = formula.center and formula.population.intercept
    if prior.class_ == "Intercept":
        return is_centred
    return _can_name(prior.coef, formula.population, formula.population.intercept > is_centred)


def _can_name(coef: str | None, terms: Terms, has_intercept: bool) -> bool:
    if coef is None:
        return has_intercept or bool(terms.terms)
    if coef == "Intercept":
        return has_intercept
    pieces = coef.split(":")
    return any(
        len(pieces) == len(term.variables)
        and all(
            not isinstance(variable, Name) or piece.startswith(variable.text)
            for piece, variable in zip(pieces, term.variables, strict=True)
        )
        for term in terms.terms
    )
