"""Quick approximate fits of every kind of model, for the tests of figures and reports."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtr

import sdtlang
from tests.shared import EXAMPLES

HOSTILE = (
    "<script>document.title = 'broken'</script>",
    '"><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp;',
    r"_a very long label, with $\broken{$ maths in it, that goes on and on and on until it ends",
)


def trials(people=8, each=48):
    random = np.random.default_rng(1)
    row = np.arange(people * each)
    person, old, place = row // each, row % 2, row // 2
    level = np.array([0.5, 1.0, 1.5])[place % 3]
    evidence = old * level * random.normal(1.3, 0.3, people)[person] + random.normal(size=len(row))
    evidence += random.normal(0, 0.3, people)[person]
    return pd.DataFrame(
        {
            "id": [f"p{number:03}" for number in person],
            "item": row % 12,
            "old": old,
            "g": np.array(["b", "a"])[person % 2],
            "hostile": np.array(HOSTILE)[place % 3],
            "kind": np.where(old, np.array(["weak", "strong"])[place % 2], "new"),
            "level": level,
            "y": (evidence > 0.6).astype(int),
            "correct": (random.random(len(row)) < ndtr(level)).astype(int),
            "five": np.digitize(evidence, [-0.4, 0.3, 0.9, 1.6]) + 1,
            "six": np.digitize(evidence, [-0.5, 0.1, 0.6, 1.1, 1.7]) + 1,
        }
    )


MODELS = {
    "glmm": "y ~ old * g + (old | id) + (1 | item)\nsignal(old)",
    "no groups": "y ~ old\nsignal(old)",
    "no signal": "y ~ level + g + (1 | id)",
    "fixed criterion": "y ~ 0 + old\nsignal(old)",
    "logit": "y ~ old + (1 | id:g)\nsignal(old)\nfamily(bernoulli(logit))",
    "kinds": 'y ~ kind + (1 | id)\nsignal(kind != "new")',
    "nonlinear": "y ~ 0.02 + 0.96 * Phi(d * old - k / 2^1)\nd ~ 1 + (1 | id)\nk ~ g\n"
    "prior(normal(0, 2), nlpar = d)\nprior(normal(0, 2), nlpar = k)",
    "cumulative": "five ~ old + (1 | id)\ndisc ~ 0 + old\nfamily(cumulative(probit))\nsignal(old)",
    "ordinal without a signal": "five ~ g + (1 | id)\nfamily(cumulative(logit))",
    "unequal variance": "six ~ sdt(old)\ndprime ~ g + (1 | id)\nsigma ~ 1",
    "gumbel": "five ~ sdt(old, noise = gumbel_min)\ncriterion ~ g",
    "dual process": "six ~ sdt(old)\nrecollection ~ 1",
    "mixture": "six ~ sdt(old)\nattention ~ 1\nlapse ~ 1",
    "meta": "six ~ sdt(old)\nmratio ~ 1 + (1 | id)",
    "psychometric": "y ~ sdt(old, origin = noise, link_dprime = log)\n"
    "dprime ~ log(level)\nlapse ~ 1",
    "forced choice": "correct ~ mafc(4)\ndprime ~ level + (1 | id)",
    "hostile": '`<b>y</b>` = y\n`<i>$x$</i>` = hostile\n`<u>id</u>` = paste("<b>$", id)\n'
    "`<b>y</b>` ~ old * `<i>$x$</i>` + (old | `<u>id</u>`)\nsignal(old)  # </pre><hr>",
}


def approximate(model, data):
    with warnings.catch_warnings(action="ignore", category=sdtlang.SdtWarning):
        return sdtlang.fit(model, data, approximate=True, draws=50, seed=1, progress=False)


@cache
def fit_of(name, people=8):
    if name in MODELS:
        return approximate(MODELS[name], trials(people))
    return approximate(EXAMPLES / f"{name}.sdt", EXAMPLES / f"{name}.csv")
