"""`mafc()`: the answer is correct when the target's evidence exceeds every distractor's."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import sqrt

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.expr import ONE, Const, Expr, apply, exp, total
from sdtlang.families.likelihood import Case, Latent, Likelihood
from sdtlang.families.observer import with_lapses

MAX_ALTERNATIVES = 100
_NODES = 24


def forced_choice(
    parameters: Mapping[str, Expr],
    alternatives: Expr,
    sizes: Sequence[int],
    *,
    link_dprime: str = "identity",
) -> Likelihood:
    """`alternatives` is a constant or a covariate, and `sizes` are the values that it takes."""
    dprime = exp(parameters["dprime"]) if link_dprime == "log" else parameters["dprime"]
    extras = {"lapse": parameters["lapse"]} if "lapse" in parameters else {}
    if alternatives == Const(2):
        wrong, correct = (apply("Phi", sign * dprime / sqrt(2)) for sign in (-1, 1))
    else:
        rule = _rule_by_row(alternatives, sizes)
        wrong, correct = (
            total(w * apply("Phi", sign * (apply("shared", dprime) - x)) for x, w in rule)
            for sign in (-1, 1)
        )
    cases = (
        Case(range(1), with_lapses(wrong, extras, 1 - 1 / alternatives)),
        Case(range(1, 2), with_lapses(correct, extras, 1 / alternatives)),
    )
    description = f"forced choice among {' or '.join(map(str, sizes))} alternatives"
    latent = Latent("normal", dprime, (), extras=extras, alternatives=alternatives)
    return Likelihood(description + ", lapses" * len(extras), cases, latent)


def _rule_by_row(alternatives: Expr, sizes: Sequence[int]) -> list[tuple[Expr, Expr]]:
    matches = [apply("step", -apply("abs", alternatives - size)) for size in sizes]
    rules = [_largest_distractor(size) for size in sizes]

    def select(values: list[float]) -> Expr:
        # Dividing by the number of matches makes a size that was not fitted NaN, not zero.
        chosen = total(match * float(value) for match, value in zip(matches, values, strict=True))
        return chosen * (ONE / total(matches))

    return [
        (select([x[i] for x, _ in rules]), select([w[i] for _, w in rules])) for i in range(_NODES)
    ]


@cache
def _largest_distractor(size: int) -> tuple[Floats, Floats]:
    """Gaussian quadrature for the largest of `size` − 1 normal values, by Lanczos's method."""
    x = np.linspace(-14, 14, 2801)
    vector = np.exp((-(x**2) / 2 + (size - 2) * scipy.special.log_ndtr(x)) / 2)
    basis = np.empty((0, len(x)))
    for _ in range(_NODES):
        vector -= basis.T @ (basis @ vector)
        basis = np.vstack([basis, vector / np.linalg.norm(vector)])
        vector = x * basis[-1]
    nodes, vectors = np.linalg.eigh(basis * x @ basis.T)
    return nodes, vectors[0] ** 2
