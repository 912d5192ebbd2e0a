"""Any model that parses gives a design or an `Error`."""

import random

import numpy as np
import pandas as pd
import pytest

from sdtlang.columns import Coding
from sdtlang.columns.functions import FUNCTIONS
from sdtlang.design import build
from sdtlang.errors import Error
from sdtlang.model import parse
from tests.design.cases import TRIALS

DATA = TRIALS.assign(
    gap=TRIALS.x.where(TRIALS.x > 0),
    empty=np.nan,
    words=TRIALS.f.where(TRIALS.x > 0),
    ranked=pd.Categorical(TRIALS.o, ["none", "low", "mid", "high"], ordered=True),
    huge=TRIALS.z * 1e300,
    day=pd.to_datetime(TRIALS.m, unit="D"),
)
ATOMS = [
    *DATA.columns,
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "1e308",
    "Inf",
    "NA",
    "TRUE",
    "'A'",
    "''",
    "c()",
]
OPERATORS = ["+", "-", "*", "/", "^", "%%", "==", "!=", "<", "&", "|", "%in%", ":"]
MODELS = [
    "y ~ v",
    "y ~ 0 + v * g + (v | id)",
    "y ~ x * v\nsignal(w)",
    "y ~ (1 | v:w)",
    "y ~ (1 | gr(v, by = w))",
    "y ~ mo(v) + offset(w)",
    "y ~ f\nfilter(v)",
    "y ~ f\ncontrasts(f) = {}",
    "y ~ {}",
    "y ~ v\ncontrasts(v) = contr.poly",
    "v ~ sdt(old)",
    "v | weights(w) ~ 1\nfamily(cumulative)",
    "r | thres(gr = v) ~ w\nfamily(cumulative)",
    "v | trials(w) ~ 1",
    "y | confidence(v) ~ sdt(old)",
    "y ~ sdt(v)\ndprime ~ w",
    "y ~ sdt(old, origin = noise)\ndprime ~ v + (1 | w)",
    "y ~ Phi(a * v - b * w)\na + b ~ 1",
    "y ~ mafc(v)",
    "counts(v, w, m, m) ~ sdt()",
]


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(ATOMS)
    if rng.random() < 0.3:
        return (
            f"({expression(rng, depth - 1)} {rng.choice(OPERATORS)} {expression(rng, depth - 1)})"
        )
    arguments = [expression(rng, depth - 1) for _ in range(rng.choice([1, 1, 1, 2, 2, 3]))]
    return f"{rng.choice(list(FUNCTIONS))}({', '.join(arguments)})"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("template", MODELS)
def test_random_models_build_and_rebuild_or_are_refused(template):
    rng = random.Random(template)
    for _ in range(30):
        text = f"{template}\nv = {{}}\nw = {{}}".format(*(expression(rng, 2) for _ in range(3)))
        try:
            built = build(parse(text), DATA)
        except Error as error:
            assert error.message, text
            continue
        again = build(built.model, built.data, Coding.from_json(built.coding.to_json()))
        assert again.ir.unknowns == built.ir.unknowns, text
        assert len(built.rows(built.data[:1])) == 1 and len(built.rows(built.data[:0])) == 0, text
        assert all(np.isfinite(matrix).all() for matrix in built.ir.rows.matrices.values()), text
        priors = (each.prior.arguments for each in built.ir.unknowns if each.prior)
        assert all(0 < arguments[-1] < np.inf for arguments in priors), text
