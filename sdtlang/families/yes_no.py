"""Bernoulli and binomial responses, from a linear predictor or any nonlinear formula."""

from sdtlang.expr import (
    ONE,
    ZERO,
    Apply,
    Const,
    Expr,
    affine,
    apply,
    fold,
    nodes,
    rebuild,
    refs,
    substitute,
    weighted_sum,
)
from sdtlang.expr.functions import approximated_z
from sdtlang.families.likelihood import Case, Latent, Likelihood
from sdtlang.families.noise import NOISES

_INVERSE_LINKS = {"probit": "Phi", "logit": "inv_logit", "cloglog": "inv_cloglog"}
LINKS = (*_INVERSE_LINKS, "identity")

# "Yes" is evidence above zero, so the cloglog link mirrors its distribution.
_NOISE_OF_CDF = {"Phi": "normal", "inv_logit": "logistic", "inv_cloglog": "gumbel_max"}


def yes_no(mean: Expr, link: str) -> Likelihood:
    body = fold(mean, _name_cdfs) if link == "identity" else apply(_INVERSE_LINKS[link], mean)
    description = "yes/no responses" + ("" if link == "identity" else f", {link} link")
    cdf = _main_cdf(body)
    if cdf is None:
        latent = Latent("normal", apply("inv_Phi", body), (ZERO,), from_probability=True)
        return Likelihood(description, _cases(1 - body, body), latent, can_exceed_one=True)

    # floor · F(−x) + ceiling · F(x), and its complement likewise, subtract nothing in the tails.
    noise, (location,) = _NOISE_OF_CDF[cdf.function], cdf.arguments
    floor, ceiling = (substitute(body, {cdf: end}) for end in (ZERO, ONE))
    low, high = NOISES[noise].below(-location), cdf
    cases = _cases((1 - floor) * low + (1 - ceiling) * high, floor * low + ceiling * high)
    if noise == "logistic" and (z := approximated_z(location)) is not None:
        noise, location = "normal", z
    if _falls(floor, ceiling):
        noise, location = noise.replace("max", "min"), -location
        floor, ceiling = ceiling, floor
    extras = {} if (floor, ceiling) == (ZERO, ONE) else {"floor": floor, "ceiling": ceiling}
    bounded = all(isinstance(end, Const) and 0 <= end.value <= 1 for end in (floor, ceiling))
    latent = Latent(noise, location, (ZERO,), extras=extras)
    return Likelihood(description, cases, latent, can_exceed_one=not bounded)


def is_probability(mean: Expr) -> bool:
    """Whether a formula is one CDF between limits that are rates, as a probability would be."""
    body = fold(mean, _name_cdfs)
    if (cdf := _main_cdf(body)) is None:
        return False
    limits = (_without_rates(substitute(body, {cdf: end})) for end in (ZERO, ONE))
    ends = {limit.value for limit in limits if isinstance(limit, Const)}
    return len(ends) == 2 and min(ends) >= 0 and max(ends) <= 1


def _cases(no: Expr, yes: Expr) -> tuple[Case, Case]:
    return Case(range(1), no), Case(range(1, 2), yes)


def _name_cdfs(node: Expr, arguments: list[Expr]) -> Expr:
    """Recognise the logistic and Weibull curves when they are written out."""
    match rebuilt := rebuild(node, arguments):
        case Apply("/", (top, Apply("+", (Const(1), Apply("exp", (x,)))))) | Apply(
            "/", (top, Apply("+", (Apply("exp", (x,)), Const(1))))
        ):
            return apply("inv_logit", x) if top == apply("exp", x) else top * apply("inv_logit", -x)
        case Apply("-", (Const(1), Apply("exp", (Apply("negate", (Apply("exp", (x,)),)),)))):
            return apply("inv_cloglog", x)
    return rebuilt


def _main_cdf(body: Expr) -> Apply | None:
    """The one CDF call that carries the decision, if the body is linear in it.

    Calls such as `inv_logit(lapse)` only keep a rate within bounds. They are told from the
    decision by reading no column and at most one parameter, or by lying inside its argument.
    """
    calls = [n for n in nodes(body) if isinstance(n, Apply) and n.function in _NOISE_OF_CDF]
    calls = [call for call in calls if any(ref.kind == "predictor" for ref in refs(call))]
    inner = set(nodes(*(call.arguments[0] for call in calls)))
    calls = [call for call in calls if call not in inner]
    if len(calls) > 1:
        calls = [call for call in calls if len(refs(call)) > 1] or [
            call for call in calls if call.function != "inv_logit"
        ]
    if len(calls) == 1 and affine(body, calls) is not None:
        return calls[0]
    return None


def _falls(floor: Expr, ceiling: Expr) -> bool:
    """Whether P(yes) falls as the CDF rises, as in `1 - Phi(x)`, with lapses and the like at 0."""
    rise = _without_rates(ceiling - floor)
    return isinstance(rise, Const) and rise.value < 0


def _without_rates(limit: Expr) -> Expr:
    rates = [n for n in nodes(limit) if isinstance(n, Apply) and n.function in _NOISE_OF_CDF]
    return weighted_sum(limit, {*rates, *refs(limit)}).intercept
