"""Prior statements, in brms's spellings. Matching them to parameters needs the data."""

import math
from collections.abc import Iterator

from sdtlang.errors import Error, suggest
from sdtlang.families.priors import DISTRIBUTIONS
from sdtlang.model.literals import choice, given, number, quoted_code, whole_number, word
from sdtlang.model.refusals import refusal, refuse_known
from sdtlang.model.spec import MEAN, PriorStatement
from sdtlang.syntax import match_arguments, unwrap
from sdtlang.syntax.tree import Call, Name, Node, String, Unary

PRIOR_FUNCTIONS = ("prior", "set_prior", "prior_string", "prior_")
PRIOR_ARGUMENTS = (
    *("prior", "class", "coef", "group", "resp", "dpar", "nlpar"),
    *("lb", "ub", "tag", "check"),
)

_CLASSES = ("b", "Intercept", "sd", "cor", "L", "simo")
_ONLY_FOR = {"lkj": "cor", "dirichlet": "simo"}
_OTHERS = {
    "constant": ("const",),
    "flat": (),
    "std_normal": (),
    "chi_square": ("nu",),
    **dict.fromkeys(("lkj", "lkj_corr", "lkj_corr_cholesky"), ("eta",)),
}
_MAX_SHARES = 1000


def prior_statements(call: Call) -> Iterator[PriorStatement]:
    """One statement, or one for each element where arguments are vectors."""
    arguments = match_arguments(call, PRIOR_ARGUMENTS, required=1)
    vectors = {name: _elements(value) for name, value in arguments.items()}
    length = max(map(len, vectors.values()))
    for name, vector in vectors.items():
        if len(vector) not in (1, length) or not vector:
            message = f"`{name}` has {len(vector)} values, where {max(length, 1)} would fit"
            raise Error(message, arguments[name].span)
    for i in range(length):
        yield _statement({name: each[i % len(each)] for name, each in vectors.items()}, call)


def check_distinct(priors: list[PriorStatement]) -> None:
    seen: dict[object, PriorStatement] = {}
    for prior in priors:
        if (earlier := seen.setdefault(target(prior), prior)) is not prior:
            message = f"these parameters already have a prior, on line {earlier.span.line}"
            raise Error(message, prior.span, "keep one of the two")


def target(prior: PriorStatement) -> tuple[str, str | None, str | None, str]:
    return prior.class_, prior.coef, prior.group, prior.parameter


def _elements(node: Node) -> list[Node]:
    if isinstance(node, Call) and node.function == "c":
        return [argument.value for argument in node.arguments]
    return [node]


def _statement(arguments: dict[str, Node], call: Call) -> PriorStatement:
    distribution, values = _distribution(arguments["prior"])
    options = given(arguments)
    if "resp" in options:
        raise refusal("resp", options["resp"].span, "resp =")
    if "nlpar" in options and "dpar" in options:
        raise Error("a prior has an `nlpar` or a `dpar`, not both", call.span)
    class_ = choice(options["class"], "class of prior", _CLASSES) if "class" in options else "b"
    words = {name: word(value) for name, value in options.items()}
    prior = PriorStatement(
        distribution,
        values,
        "cor" if class_ == "L" else class_,
        words.get("coef"),
        words.get("group"),
        words.get("nlpar", words.get("dpar", MEAN)),
        _bound(options.get("lb"), -math.inf),
        _bound(options.get("ub"), math.inf),
        span=call.span,
    )
    _check_class(prior)
    _check_bounds(prior)
    return prior


def _distribution(node: Node) -> tuple[str, tuple[float, ...]]:
    match node := unwrap(node):
        case Unary("~", inner):
            return _distribution(inner)
        case String(text) if not text.strip():
            return "flat", ()
        case String():
            return _distribution(quoted_code(node))
        case Call("dirichlet", arguments) if arguments:
            return "dirichlet", tuple(x for each in arguments for x in _concentrations(each.value))
        case Call():
            return _named_distribution(node)
    raise Error("a distribution is needed here", node.span, "such as `normal(0, 1)`")


def _concentrations(node: Node) -> list[float]:
    if isinstance(node, Call) and node.function in ("rep", "rep_vector"):
        arguments = match_arguments(node, ("x", "times"), required=2)
        return [_positive(arguments["x"])] * whole_number(arguments["times"], 1, _MAX_SHARES)
    return [_positive(element) for element in _elements(node)]


def _positive(node: Node, name: str = "this") -> float:
    if (value := number(node)) <= 0:
        raise Error(f"{name} must be above zero", node.span)
    return value


def _named_distribution(call: Call) -> tuple[str, tuple[float, ...]]:
    name = call.function
    refuse_known(name, call.span)
    if name in DISTRIBUTIONS:
        parameters, positive = DISTRIBUTIONS[name].arguments, DISTRIBUTIONS[name].positive
    elif name in _OTHERS:
        parameters, positive = _OTHERS[name], ("nu", "eta")
    else:
        hint = suggest(name, [*DISTRIBUTIONS, *_OTHERS])
        raise Error(f"there is no prior distribution `{name}`", call.span, hint)
    if len(call.arguments) != len(parameters):
        hint = f"write `{name}({', '.join(parameters)})`"
        raise Error(f"`{name}()` has the wrong number of arguments", call.span, hint)
    arguments = match_arguments(call, parameters)
    values = tuple(
        _positive(arguments[p], f"`{p}` of `{name}()`") if p in positive else number(arguments[p])
        for p in parameters
    )
    match name:
        case "std_normal":
            return "normal", (0.0, 1.0)
        case "chi_square":
            return "gamma", (values[0] / 2, 0.5)
        case "uniform" if values[0] >= values[1]:
            raise Error("`uniform()` needs its lower end first", call.span)
    return "lkj" if name.startswith("lkj") else name, values


def _bound(node: Node | None, unbounded: float) -> float | None:
    match node:
        case None:
            return None
        case Name("Inf") if unbounded > 0:
            return unbounded
        case Unary("-", Name("Inf")) if unbounded < 0:
            return unbounded
        case String():
            return _bound(quoted_code(node), unbounded)
    return number(node)


def _check_class(prior: PriorStatement) -> None:
    for distribution, class_ in _ONLY_FOR.items():
        if prior.distribution == distribution and prior.class_ != class_:
            hint = f"add `class = {class_}`"
            raise Error(f"`{distribution}()` is a prior for class `{class_}`", prior.span, hint)
        if prior.class_ == class_ and prior.distribution not in (distribution, "flat"):
            raise Error(f"class `{class_}` takes a `{distribution}()` prior", prior.span)
        if prior.class_ == class_ and (prior.lower, prior.upper) != (None, None):
            raise Error(f"class `{class_}` takes no bounds", prior.span)


def _check_bounds(prior: PriorStatement) -> None:
    lower = -math.inf if prior.lower is None else prior.lower
    upper = math.inf if prior.upper is None else prior.upper
    if lower >= upper:
        raise Error("`lb` must be below `ub`", prior.span)
    if prior.class_ == "sd":
        lower = max(lower, 0)
    if prior.distribution in DISTRIBUTIONS:
        least, most = DISTRIBUTIONS[prior.distribution].support(*prior.arguments)
        if max(lower, least) >= min(upper, most):
            raise Error("this prior has no mass within the parameter's bounds", prior.span)
    elif prior.distribution == "constant" and not lower <= prior.arguments[0] <= upper:
        raise Error("this constant lies outside the parameter's bounds", prior.span)
