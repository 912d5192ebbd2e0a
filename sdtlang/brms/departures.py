"""Where this tool would read a ported model differently from brms."""

import re
from collections.abc import Iterator, Sequence

from sdtlang.brms.values import Fit
from sdtlang.errors import Note
from sdtlang.model.spec import Column, Contrasts, Cumulative, Filter, Model, Response, Step, YesNo
from sdtlang.syntax import deparse, names, walk
from sdtlang.syntax.tree import Binary, Call, Name, Node, Number, Sum, make_call

_MAKING_FACTORS = {"factor", "ordered", "as.factor", "relevel", "fct_relevel", "fct_rev"}
_WHOLE_DIVISION = re.compile(r"(?<![\w.])\d+ */ *\d+(?![\w.])")


def second_level_is_yes(model: Model, steps: Sequence[Step]) -> Column | None:
    """R scores a factor's second level as 1, whatever it says; we would go by the words."""
    response = model.response
    if not isinstance(model.family, YesNo) or not isinstance(response, Response):
        return None
    value, span = response.value, response.span
    made = _definition(value, steps)
    is_factor = isinstance(made, Call) and made.function in _MAKING_FACTORS
    if not isinstance(value, Name) or response.trials or not is_factor:
        return None
    position = make_call("as.integer", span, make_call("droplevels", span, value))
    return Column(value.text, Sum((position, Number(1, span=span)), ("-",), span=span), span=span)


def _definition(node: Node, steps: Sequence[Step]) -> Node:
    for step in reversed(steps):
        if isinstance(step, Column) and node == Name(step.name, span=step.span):
            node = step.value
    return node


def departures(fit: Fit, model: Model, steps: Sequence[Step]) -> Iterator[Note]:
    if not fit.is_brms:
        yield Note("the original has no priors; this model has sdtlang's default ones", fit.span)
    yield from _responses(model, steps)
    yield from _whole_number_divisions(fit, model)
    yield from _lost_levels(steps)
    for prior in fit.priors:
        if prior.distribution == "constant" and prior.class_ == "Intercept":
            message = "brms fixes the intercept at the predictors' means; sdtlang fixes it at zero"
            hint = "they agree if the predictors are centred, or with `center = FALSE`"
            yield Note(message, prior.span, hint, warning=True)
    for formula in model.linear:
        if formula.name == "disc" and formula.role == "dpar" and formula.population.intercept:
            message = "an intercept of `disc` is identified only by its prior, which sdtlang checks"
            hint = "if it objects, write `lf(disc ~ 0 + x, cmc = FALSE)` or give it a prior"
            yield Note(message, formula.span, hint)
        for group in formula.groups:
            if not fit.is_brms and not group.correlated:
                message = "lme4 correlates a factor's columns under `||`; sdtlang does not"
                yield Note(message, group.span)


def _responses(model: Model, steps: Sequence[Step]) -> Iterator[Note]:
    response = model.response
    assert isinstance(response, Response)
    if isinstance(model.family, Cumulative):
        message = "a rating that nobody chose stays on the scale, which is the same for every group"
        hint = "brms drops an ordered factor's unused levels; `droplevels()` does so here"
        yield Note(message, response.span, hint)
    elif not response.trials and isinstance(_definition(response.value, steps), Name):
        message = (
            'if the response is text or a factor, its words decide which value is "yes", '
            "or you are asked; R takes the second level"
        )
        yield Note(message, response.span, "`sdtlang check` states the choice")


def _whole_number_divisions(fit: Fit, model: Model) -> Iterator[Note]:
    parameters = {each.name for each in model.linear} | {each.name for each in model.nonlinear}
    message = "Stan rounds down when it divides whole numbers, so brms may have; sdtlang never does"
    for formula in model.nonlinear:
        for node in walk(formula.body):
            if _may_be_rounded(node, parameters):
                yield Note(message, node.span, "`1/2` is 0 there and 0.5 here", warning=True)
    for prior in fit.priors:
        if _WHOLE_DIVISION.search(prior.span.text):
            yield Note(message, prior.span, "`1/2` is 0 there and 0.5 here", warning=True)


def _may_be_rounded(node: Node, parameters: set[str]) -> bool:
    if not (isinstance(node, Binary) and node.operator == "/"):
        return False
    for part in walk(node):
        match part:
            case Name(name) if name in parameters:
                return False
            case Number(value) if not value.is_integer():
                return False
            case Call() | Binary("^"):
                return False
    return True


def rotated_contrasts(default: Node | None, steps: Sequence[Step]) -> Iterator[Note]:
    codings = [step.value for step in steps if isinstance(step, Contrasts)]
    for coding in [*codings, *filter(None, [default])]:
        if "contr.equalprior" in deparse(coding):
            message = "with four or more levels, `contr.equalprior` may be a rotation of R's"
            yield Note(message, coding.span, "single coefficients then differ, but not contrasts")


def _lost_levels(steps: Sequence[Step]) -> Iterator[Note]:
    coded: set[str] = set()
    for step in steps:
        if isinstance(step, Contrasts):
            coded.add(step.column)
        elif isinstance(step, Filter):
            for column in sorted(coded & {name.text for name in names(step.condition)}):
                message = f"if this drops a level of `{column}`, R also drops its contrasts"
                hint = "remove the `contrasts()` line to get treatment coding, as brms then does"
                yield Note(message, step.span, hint, warning=True)
