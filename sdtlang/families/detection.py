"""`sdt()`: yes/no or rating responses, with any of unequal variance, lapses, recollection,
attention and meta-d′."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sdtlang.expr import ZERO, Expr, exp, predictor, total
from sdtlang.families.likelihood import LOWER, UPPER, Case, Latent, Likelihood, ordered_cases
from sdtlang.families.observer import Observer, with_lapses

_EXTRAS = {
    "lapse": "lapses",
    "recollection": "recollection",
    "attention": "a mixture of attended and unattended signals",
    "mratio": "meta-d′",
}


def detection(
    parameters: Mapping[str, Expr],
    gaps: Sequence[str],
    signal: Expr,
    *,
    noise: str = "normal",
    origin: str = "midpoint",
    link_dprime: str = "identity",
    meta_criterion: str = "absolute",
) -> Likelihood:
    """`parameters` are on their link scales, and `signal` is 0 or 1.

    `gaps` names the predictor of each log gap between thresholds, from the lowest gap upwards;
    yes/no responses have none. `mratio` needs an even number of categories, four or more.
    """
    dprime = exp(parameters["dprime"]) if link_dprime == "log" else parameters["dprime"]
    k = parameters["criterion"] + (dprime / 2 if origin == "midpoint" else ZERO)
    extras = {name: parameters[name] for name in _EXTRAS if name in parameters}
    observer = Observer(noise, dprime, parameters.get("sigma", ZERO), extras)
    count = len(gaps) + 2

    if "mratio" in parameters:
        mratio = exp(parameters["mratio"])
        meta = replace(observer, dprime=mratio * dprime)
        c = parameters["criterion"] - (ZERO if origin == "midpoint" else dprime / 2)
        meta_k = (mratio * c if meta_criterion == "relative" else c) + meta.dprime / 2
        offsets = _around(ZERO, gaps)
        cases = _confidence_cases(observer, k, meta, meta_k, signal, count)
    else:
        offsets = _around(k, gaps)
        cases = ordered_cases(range(count), lambda low, high: observer.mass(low, high, signal))

    features = ["unequal variance"] * ("sigma" in parameters) + [_EXTRAS[name] for name in extras]
    if "mratio" in parameters:
        features[-1] += " (c* = M·c)" if meta_criterion == "relative" else " (c* = c)"
    kind = f"{count} ratings" if gaps else "yes/no responses"
    return Likelihood(
        ", ".join([f"signal detection on {kind}", f"{noise} noise", *features]),
        tuple(Case(c.categories, with_lapses(c.probability, extras, 1 / count)) for c in cases),
        Latent(noise, signal * dprime, _around(k, gaps), signal * observer.log_sigma, extras),
        offsets,
        tuple(gaps),
    )


def _around(centre: Expr, gaps: Sequence[str]) -> tuple[Expr, ...]:
    """Thresholds spread outwards from `centre`, which halves the middle gap of an odd scale."""
    widths = [exp(predictor(gap)) for gap in gaps]
    half, odd = divmod(len(widths), 2)
    inner = widths[half] / 2 if odd else ZERO
    below = [centre - inner - total(widths[start:half]) for start in range(half + odd)]
    above = [centre + inner + total(widths[half + odd :][:stop]) for stop in range(half + 1)]
    return (*below, *above)


def _confidence_cases(
    first: Observer, k: Expr, meta: Observer, meta_k: Expr, signal: Expr, count: int
) -> tuple[Case, ...]:
    """P(answer) · P(confidence | answer), the second from the metacognitive observer."""
    no = first.mass(None, k, signal) / meta.mass(None, meta_k, signal)
    yes = first.mass(k, None, signal) / meta.mass(meta_k, None, signal)
    lower, upper = meta_k + LOWER, meta_k + UPPER
    return (
        Case(range(1), no * meta.mass(None, upper, signal)),
        Case(range(1, count // 2), no * meta.mass(lower, upper, signal)),
        Case(range(count // 2, count - 1), yes * meta.mass(lower, upper, signal)),
        Case(range(count - 1, count), yes * meta.mass(lower, None, signal)),
    )
