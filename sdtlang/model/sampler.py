"""The `sampler(...)` statement, under this tool's argument names or brms's."""

from sdtlang.errors import Error
from sdtlang.model.literals import choice, given, number, switch, whole_number
from sdtlang.model.spec import LEAST_ADAPT_DELTA, SAMPLER_RANGES, Sampler
from sdtlang.syntax import match_arguments
from sdtlang.syntax.tree import Call, Name, Node

CONTROLS = ("adapt_delta", "max_treedepth")

_RANGES = SAMPLER_RANGES | {"iter": (2, SAMPLER_RANGES["draws"][1])}
_ARGUMENTS = ("...", *_RANGES, "adapt_delta", "control", "sample_prior", "prior_only")


def sampler(call: Call) -> Sampler:
    for argument in call.arguments:
        if argument.name is None:
            raise Error("`sampler()` takes named arguments", argument.span, "such as `chains = 4`")
    arguments = given(match_arguments(call, _ARGUMENTS))
    if "control" in arguments:
        arguments |= _controls(arguments["control"])
    counts = {k: whole_number(arguments[k], *_RANGES[k]) for k in _RANGES if k in arguments}
    if iterations := counts.pop("iter", None):
        if "draws" in counts:
            raise Error("give `iter` or `draws`, not both", call.span, "`iter` includes warm-up")
        counts["draws"] = iterations - counts.setdefault("warmup", iterations // 2)
        if counts["draws"] < 1:
            raise Error("`iter` must exceed `warmup`, which it includes", arguments["iter"].span)
    adapt_delta = number(arguments["adapt_delta"]) if "adapt_delta" in arguments else None
    if adapt_delta is not None and not LEAST_ADAPT_DELTA < adapt_delta < 1:
        message = f"`adapt_delta` must lie between {LEAST_ADAPT_DELTA} and 1"
        raise Error(message, arguments["adapt_delta"].span)
    return Sampler(**counts, adapt_delta=adapt_delta, prior_only=_prior_only(arguments))


def _controls(node: Node) -> dict[str, Node]:
    if not (isinstance(node, Call) and node.function == "list"):
        raise Error("`control` must be a list", node.span, "such as `list(adapt_delta = 0.95)`")
    return match_arguments(node, CONTROLS)


def _prior_only(arguments: dict[str, Node]) -> bool:
    match arguments.get("sample_prior"):
        case None | Name("TRUE" | "T" | "FALSE" | "F"):
            pass
        case value if choice(value, "`sample_prior`", ("no", "yes", "only")) == "only":
            return True
    return "prior_only" in arguments and switch(arguments["prior_only"])
