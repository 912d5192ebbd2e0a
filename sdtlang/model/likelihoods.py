"""Which likelihood a model has: a `family()` of brms, or the built-in `sdt()` or `mafc()`."""

from typing import Any

from sdtlang.errors import Error, suggest
from sdtlang.families import LINKS, MAX_ALTERNATIVES, NOISES
from sdtlang.model.literals import choice, given, whole_number, word
from sdtlang.model.refusals import refusal, refuse_known
from sdtlang.model.spec import (
    Cumulative,
    Detection,
    Family,
    ForcedChoice,
    OutcomeCounts,
    Response,
    YesNo,
)
from sdtlang.syntax import match_arguments, names, unwrap
from sdtlang.syntax.tree import Call, Name, Node, String

FAMILIES = ("bernoulli", "binomial", "cumulative")

_PARAMETERS: dict[type[Family], tuple[str, ...]] = {
    YesNo: (),
    Cumulative: ("disc",),
    ForcedChoice: ("dprime", "lapse"),
    Detection: (
        *("dprime", "criterion", "spacing", "sigma"),
        *("lapse", "recollection", "attention", "mratio"),
    ),
}
_OPTIONS = {
    "origin": ("midpoint", "noise"),
    "noise": tuple(NOISES),
    "link_dprime": ("identity", "log"),
    "meta_criterion": ("absolute", "relative"),
}
_FIXED_OPTIONS = {"link_disc": "log", "threshold": "flexible"}


def parameters(family: Family) -> tuple[str, ...]:
    """The names that the likelihood itself reads, each of which may have a formula."""
    return _PARAMETERS[type(family)]


def built_in(right: Node) -> tuple[Detection | ForcedChoice, Node | None] | None:
    """The model that a right side names, and the signal that it names."""
    match call := unwrap(right):
        case Call("sdt"):
            arguments = match_arguments(call, ["signal", *_OPTIONS])
            signal = arguments.pop("signal", None)
            return Detection(**_options(arguments)), signal
        case Call("mafc"):
            arguments = match_arguments(call, ["m", "link_dprime"], required=1)
            alternatives = arguments.pop("m")
            if not names(alternatives):
                whole_number(alternatives, 2, MAX_ALTERNATIVES)
            return ForcedChoice(alternatives, **_options(arguments)), None
    return None


def _options(arguments: dict[str, Node]) -> dict[str, Any]:
    return {name: choice(value, name, _OPTIONS[name]) for name, value in arguments.items()}


def family_and_link(statement: Call) -> tuple[str, str]:
    """What `family(...)` says, in any of brms's spellings."""
    call = _constructor(statement)
    refuse_known(call.function, call.span)
    if call.function not in FAMILIES:
        hint = suggest(call.function, FAMILIES)
        raise Error(f"the family `{call.function}` is not supported", call.span, hint)
    arguments = given(match_arguments(call, ["link", *_FIXED_OPTIONS]))
    for name, only in _FIXED_OPTIONS.items():
        if name in arguments and word(arguments[name]) != only:
            raise refusal(name, arguments[name].span, f"{name} = {word(arguments[name])}")
    if "link" not in arguments:
        return call.function, "logit"
    links = [link for link in LINKS if link != "identity" or call.function != "cumulative"]
    if (link := word(arguments["link"])) not in links:
        message = f"the link `{link}` is not supported for `{call.function}`"
        raise Error(message, arguments["link"].span, suggest(link, links))
    return call.function, link


def _constructor(call: Call) -> Call:
    """`family("bernoulli", "probit")` and the like, as `bernoulli("probit")`."""
    match [argument.value for argument in call.arguments]:
        case [Call("brmsfamily" | "c") as inner]:
            return _constructor(inner)
        case [Call() as inner]:
            return inner
        case [Name(name) | String(name) as first, *_]:
            return Call(name, call.arguments[1:], span=first.span)
        case [Call(name), *_]:
            raise Error(f"the link goes inside `{name}()`", call.span, f"write `{name}(probit)`")
    raise Error("a family must be named here", call.span, "such as `family(bernoulli(probit))`")


def named_family(statement: Call, response: Response | OutcomeCounts) -> YesNo | Cumulative:
    name, link = family_and_link(statement)
    if isinstance(response, Response):
        if name == "binomial" and response.trials is None:
            hint = "write `y | trials(n)`, or use `bernoulli` for one trial a row"
            raise Error("`binomial` needs the number of trials", response.span, hint)
        if name != "binomial" and response.trials is not None:
            hint = "use `binomial`" if name == "bernoulli" else "counts of ratings are `weights(n)`"
            raise Error(f"`{name}` takes no `trials()`", response.trials.span, hint)
    return Cumulative(link) if name == "cumulative" else YesNo(link)


def check_response(response: Response | OutcomeCounts, family: Family, signal: Node | None) -> None:
    is_sdt = isinstance(family, Detection)
    if isinstance(response, OutcomeCounts):
        if not is_sdt:
            raise Error(
                "`counts()` goes with `sdt()`", response.span, "write `counts(...) ~ sdt()`"
            )
        if signal is not None:
            hint = "write `sdt()` with no signal"
            raise Error("`counts()` already says which trials are signals", signal.span, hint)
        return
    if is_sdt and signal is None:
        hint = "write `sdt(column)`"
        raise Error("`sdt()` must be told which trials carry the signal", response.span, hint)
    if response.confidence is not None and not is_sdt:
        hint = "write `yes | confidence(rating) ~ sdt(signal)`"
        raise Error("`confidence()` goes with `sdt()`", response.confidence.span, hint)
    if response.confidence is not None and response.trials is not None:
        hint = "counts of ratings are `weights(n)`"
        raise Error("`confidence()` cannot go with `trials()`", response.trials.span, hint)
    if (response.threshold_count or response.threshold_groups) and type(family) is not Cumulative:
        hint = "use `spacing ~ ...`" if is_sdt else "add the line `family(cumulative(probit))`"
        raise Error("`thres()` goes with the `cumulative` family", response.span, hint)
