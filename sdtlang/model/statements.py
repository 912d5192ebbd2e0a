"""A formula file's statements, sorted by kind and put together as a `Model`."""

from dataclasses import replace

from sdtlang.errors import Error, Source, Span, suggest
from sdtlang.model import formulas, likelihoods
from sdtlang.model.literals import choice, word
from sdtlang.model.parts import Formula, Part, Splitter, conjunction, is_call
from sdtlang.model.priors import PRIOR_FUNCTIONS, check_distinct, prior_statements
from sdtlang.model.refusals import refuse_known
from sdtlang.model.responses import response
from sdtlang.model.sampler import sampler
from sdtlang.model.spec import MEAN, Column, Contrasts, Family, Filter, Model, Sampler, Step, YesNo
from sdtlang.syntax import deparse, match_arguments, parse_statements, walk
from sdtlang.syntax.pipes import unpipe
from sdtlang.syntax.tree import Argument, Binary, Call, Name, Node, String, Unary, map_children

_ONCE = ("family", "signal", "defaults", "sampler", "options")
_STATEMENTS = (*_ONCE, "filter", "bf", "lf", "nlf", "brm", *PRIOR_FUNCTIONS)


def parse(text: str, name: str = "<model>") -> Model:
    """The model that a formula file's text describes. `name` is shown in errors."""
    if not isinstance(text, str):
        raise Error(f"a model's text must be a string, not a {type(text).__name__}")
    parts = _parts(parse_statements(text, name))
    if not parts:
        raise _no_formula(Span(Source(name, ""), 0, 0))
    return assemble(parts)


def assemble(parts: list[Part]) -> Model:
    """The model that some statements describe, after compound calls have been split."""
    steps = _steps(parts)
    once = _single_statements(parts)
    written = [part for part in parts if isinstance(part, Formula)]
    if not written:
        raise _no_formula(parts[0].span)
    calls = [part for part in parts if isinstance(part, Call) and part.function in PRIOR_FUNCTIONS]
    priors = [prior for call in calls for prior in prior_statements(call)]
    check_distinct(priors)
    return replace(
        _likelihood(written, once),
        steps=steps,
        priors=tuple(priors),
        brms_defaults="defaults" in once and _only_brms(once["defaults"]),
        sampler=sampler(once["sampler"]) if "sampler" in once else Sampler(),
        default_contrasts=default_contrasts(once["options"]) if "options" in once else None,
    )


def _no_formula(span: Span) -> Error:
    return Error("the model has no formula", span, "add one, such as `say_old ~ sdt(old)`")


def default_contrasts(options: Call) -> tuple[Node, Node]:
    match match_arguments(options, ["...", "contrasts"]).get("contrasts"):
        case Call("c", [unordered, ordered]):
            first, second = (Name(word(x.value), span=x.span) for x in (unordered, ordered))
            return first, second
    hint = 'write `options(contrasts = c("contr.sum", "contr.poly"))`'
    raise Error("`options()` sets two codings: unordered, then ordered", options.span, hint)


def _parts(statements: tuple[Node, ...]) -> list[Part]:
    splitter = Splitter()
    groups: list[list[Part]] = []
    brm_calls = []
    for statement in statements:
        _refuse_gaps(statement)
        if is_call(statement, "library"):
            continue  # pasted along with a call of brms
        name, value = None, statement
        match statement:
            case Binary("=" | "<-", Name(target), right) if splitter.holds_parts(right):
                name, value = target, right
        groups.append(splitter.split(value))
        if is_call(unpipe(value), "brm"):
            brm_calls.append(value)
        elif name in splitter.named:
            raise Error(f"`{name}` is defined again before it is used", statement.span)
        elif name is not None:
            splitter.named[name] = groups[-1]
    if len(brm_calls) > 1:
        hint = "`sdtlang port` writes one file for each model of a script"
        raise Error("a formula file holds one model", brm_calls[1].span, hint)
    for name, unused in splitter.named.items() if brm_calls else ():
        raise Error(f"`brm()` does not use `{name}`", unused[0].span, "pass it, or remove it")
    return [part for group in groups for part in group]


def _refuse_gaps(statement: Node) -> None:
    for node in walk(statement):
        if isinstance(node, Call) and node.function != "[":
            for argument in node.arguments:
                if argument.value == Name("", span=argument.span):
                    raise Error("an argument is missing here", argument.value.span)


def _steps(parts: list[Part]) -> tuple[Step, ...]:
    frames: set[str] = set()
    steps: list[Step] = []
    for part in parts:
        if isinstance(part, Formula) or is_call(part, *_ONCE, *PRIOR_FUNCTIONS):
            continue
        match _bare_columns(part, frames):
            case Binary("=" | "<-", Name(name) | String(name), value) if name:
                steps.append(Column(name, value, span=part.span))
            case Binary(
                "=" | "<-", Call("contrasts", [Argument(_, Name(name) | String(name))]), value
            ):
                steps.append(Contrasts(name, value, span=part.span))
            case Call("filter") as call:
                steps.append(_filter(call))
            case _:
                raise _not_a_statement(part)
    return tuple(steps)


def _bare_columns(node: Node, frames: set[str]) -> Node:
    """`d$x`, pasted from a script, is the column x. `frames` collects the names before `$`."""
    match node:
        case Binary("$", Name(frame), Name(column) | String(column)):
            frames.add(frame)
            if len(frames) > 1:
                hint = "merge them before fitting"
                raise Error("a model reads one data set, and this is a second", node.span, hint)
            return Name(column, span=node.span)
    return map_children(node, lambda child: _bare_columns(child, frames))


def _filter(call: Call) -> Filter:
    if not call.arguments:
        raise Error("`filter()` needs a condition", call.span, "such as `filter(rt > 0.2)`")
    for argument in call.arguments:
        if argument.name is not None:
            hint = f"write `{argument.name} == {deparse(argument.value)}`"
            raise Error("a comparison is written `==`", argument.span, hint)
    return Filter(conjunction([argument.value for argument in call.arguments]), span=call.span)


def _not_a_statement(node: Node) -> Error:
    match node:
        case Call(function):
            refuse_known(function, node.span)
            hint = suggest(function, _STATEMENTS)
            return Error(f"there is no statement `{function}()`", node.span, hint)
        case Binary("=" | "<-", left):
            hint = "write `name = ...` or `contrasts(name) = ...`"
            return Error("this cannot be assigned to", left.span, hint)
        case Unary("~"):
            return Error("this formula has no left side", node.span, "name the response before `~`")
    if node.span.text[0] in "+(|":
        hint = "to continue a line, end the one before with the operator"
    else:
        hint = "write a formula `y ~ x`, a column `x = ...` or a call such as `prior(...)`"
    return Error("this is not a statement", node.span, hint)


def _single_statements(parts: list[Part]) -> dict[str, Call]:
    once: dict[str, Call] = {}
    for part in parts:
        if isinstance(part, Call) and part.function in _ONCE:
            earlier = once.setdefault(part.function, part)
            if earlier != part:
                message = f"`{part.function}` is already set, on line {earlier.span.line}"
                raise Error(message, part.span, "keep one of the two")
    return once


def _only_brms(call: Call) -> bool:
    value = match_arguments(call, ["set"], required=1)["set"]
    return choice(value, "set of defaults", ("brms", "sdtlang")) == "brms"


def _signal(named: Node | None, statement: Call | None) -> Node | None:
    if statement is None:
        return named
    signal = match_arguments(statement, ["x"], required=1)["x"]
    if named is not None and named != signal:
        raise Error("`sdt()` already names another signal", statement.span, "remove this line")
    return signal


def _likelihood(written: list[Formula], once: dict[str, Call]) -> Model:
    """The model's response, family, signal and formulas."""
    first, defined = written[0], formulas.by_parameter(written[1:])
    observed = response(first.left)
    family: Family
    if built_in := likelihoods.built_in(first.right):
        if "family" in once:
            hint = "remove this line; `sdt(x, noise = logistic)` changes the distribution"
            raise Error("a built-in model takes no family", once["family"].span, hint)
        family, signal = built_in
    else:
        named = likelihoods.named_family(once["family"], observed) if "family" in once else None
        own = likelihoods.parameters(named) if named else ()
        is_nonlinear = formulas.is_nonlinear(first, defined, own)
        family, signal = named or YesNo("identity" if is_nonlinear else "probit"), None
        defined = {MEAN: replace(first, nl=is_nonlinear), **defined}
    signal = _signal(signal, once.get("signal"))
    likelihoods.check_response(observed, family, signal)
    linear, nonlinear = formulas.classify(defined, family)
    linear = formulas.with_defaults(linear, defined, family, first.right.span)
    return Model(first.span.source, observed, family, linear, nonlinear, signal=signal)
