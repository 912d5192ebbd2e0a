"""Simulated trials, and short ways to build on them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sdtlang.design import build
from sdtlang.errors import Error
from sdtlang.model import parse

FIXTURES = Path(__file__).parent / "fixtures"
TRIALS = pd.read_csv(FIXTURES / "trials.csv")
# The statements that fixtures/make.R runs before every model.
FACTORS = "f = factor(f)\ng = factor(g)\no = ordered(o, levels = c('low', 'mid', 'high'))"


def fixture(name):
    return [json.loads(line) for line in (FIXTURES / f"{name}.jsonl").read_text().splitlines()]


def design(text, **columns):
    """`;` separates statements. A list shorter than the trials is repeated."""
    filled = {
        name: [values[i % len(values)] for i in range(len(TRIALS))]
        if isinstance(values, list)
        else values
        for name, values in columns.items()
    }
    return build(parse(text.replace("; ", "\n")), TRIALS.assign(**filled))


def mistake(text, **columns):
    with pytest.raises(Error) as caught:
        design(text, **columns)
    return str(caught.value)


def unknowns(built):
    return {unknown.name: unknown for unknown in built.ir.unknowns}


def labels(built, predictor=""):
    (found,) = (each for each in built.ir.predictors if each.name == predictor)
    return [coefficient.label for coefficient in found.coefficients]


def notes(built, warning=False):
    return "\n".join(str(note) for note in built.notes if note.warning == warning)


def assert_same_rows(first, second):
    for part in ("matrices", "offsets", "covariates"):
        np.testing.assert_equal(dict(getattr(first, part)), dict(getattr(second, part)))
    for one, other in zip(first.blocks, second.blocks, strict=True):
        np.testing.assert_equal((one.level, one.matrix), (other.level, other.matrix))
