"""Tests of hypotheses, as in brms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdtlang.errors import Error, Note
from sdtlang.options import check_choice, check_share
from sdtlang.posterior.claims import read_claim
from sdtlang.posterior.quantities import without_rounding
from sdtlang.posterior.reading import Average
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.request import listed
from sdtlang.posterior.savage_dickey import bayes_factor
from sdtlang.posterior.tables import Table, describe, make_table


def hypothesis(
    posterior: Posterior,
    hypotheses: str | Sequence[str],
    *,
    alpha: float = 0.05,
    average: Average = "typical",
) -> Table:
    """Estimates of the left side minus the right, with the evidence for each hypothesis.

    A bare name is a raw parameter, with or without `b_`. An SDT quantity takes brackets, as in
    `c() > 0` or `dprime(group = "b") > dprime(group = "a")`; `average` is as in `sdt`.

    For `<` and `>` the evidence ratio is the posterior odds, and the interval leaves `alpha` in
    each tail. For `=` it is the Savage-Dickey Bayes factor, which needs proper priors of your own,
    and the interval leaves `alpha` in both tails together.
    """
    texts = [str(text).strip() for text in listed(hypotheses)]
    if not texts:
        raise Error("there is no hypothesis to test", hint="write one such as dprime() > 0")
    check_share("alpha", alpha)
    check_choice("average", average, ("typical", "population"))
    if alpha >= 0.5:
        raise Error("`alpha` must be below 0.5", hint="it is the share left out, such as 0.05")
    example = posterior.parameters.take(slice(2))
    claims = [read_claim(posterior.design, example, text, average) for text in texts]
    draws = without_rounding(np.array([claim.draws(posterior.parameters) for claim in claims]))
    rows, notes = [], [note for claim in claims for note in claim.notes]
    for text, claim, values in zip(texts, claims, draws, strict=True):
        if not np.isfinite(values).all():
            raise Error(f"`{text}` is not a finite number in every draw")
        if claim.sign:
            probability = float((claim.sign * values > 0).mean())
            ratio = probability / (1 - probability) if probability < 1 else np.inf
            notes.append(
                Note(f"intervals for `<` and `>` are {100 * (1 - 2 * alpha):g}%, as in brms")
            )
        else:
            ratio, more = bayes_factor(posterior, claim, text, np.random.default_rng(0))
            probability = ratio / (1 + ratio)
            notes += more
        if claim.sign and not np.ptp(values):
            notes.append(
                Note(f"the model fixes `{text}`: the data have no say in it", warning=True)
            )
        elif claim.sign and probability in (0, 1):
            notes.append(Note(f"all {len(values):,} draws are on one side of `{text}`"))
        level = 1 - alpha * (2 if claim.sign else 1)
        row = {name: x[0] for name, x in describe(values[None], level).items() if name != "median"}
        rows.append(row | {"evidence_ratio": ratio, "probability": probability})
    numbers = {name: [row[name] for row in rows] for name in rows[0]}
    labels = pd.DataFrame({"hypothesis": texts})
    return make_table(labels, numbers, [*notes, *posterior.cautions], draws)
