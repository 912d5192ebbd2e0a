"""The models and data that the benchmarks run: public data sets, and simulated hard designs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import sdtlang.data

MODELS = Path(__file__).parent / "models"
SHARED = Path(__file__).parent.parent.parent / "shared"


@dataclass(frozen=True)
class Case:
    model: Path | str
    data: Callable[[], pd.DataFrame]


def public(name: str, study: str | None = None) -> pd.DataFrame:
    frame = sdtlang.data.read(SHARED / "data" / f"{name}.csv")
    return frame if study is None else frame[frame["exp"] == study]


def reference(name: str, data: str) -> Case:
    return Case(SHARED / "reference" / f"{name}.sdt", partial(public, data))


def one_row_a_trial() -> pd.DataFrame:
    counts = public("roc6_counts", "Koen-2013_full")
    return counts.loc[counts.index.repeat(counts["n"])].assign(n=1).reset_index(drop=True)


def yes_no(
    people: int = 20,
    trials: int | list[int] = 40,
    dprime: float = 1.2,
    sds: tuple[float, float] = (0.3, 0.4),
    correlation: float = 0.0,
    groups: int = 0,
    nested: bool = False,
) -> pd.DataFrame:
    """`groups` adds a second factor, `g`: stimuli crossed at random, or labs that hold people."""
    random = np.random.default_rng(1)
    person = np.repeat(np.arange(people), np.resize(trials, people))
    x = np.arange(len(person)) % 2 - 0.5
    effects = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], people) * sds
    frame = pd.DataFrame({"id": person, "x": x})
    latent = effects[person, 0] - 0.2 + (dprime + effects[person, 1]) * x
    if groups:
        frame["g"] = person % groups if nested else random.permutation(len(person)) % groups
        latent += random.normal(0, 0.4, groups)[frame["g"]]
    return frame.assign(y=(random.random(len(person)) < ndtr(latent)).astype(int))


def eight_effects() -> pd.DataFrame:
    random = np.random.default_rng(1)
    cells = pd.MultiIndex.from_product([range(40), *[(-0.5, 0.5)] * 3, range(10)])
    frame = cells.to_frame(index=False, name=["id", "x", "a", "b", "repeat"])
    _, x, a, b, _ = frame.to_numpy().T
    design = np.column_stack([x**0, x, a, b, x * a, x * b, a * b, x * a * b])
    effects = random.normal([-0.2, 1.2, 0, 0.1, 0.3, 0, 0, 0], 0.3, (40, 8))
    latent = (design * effects[frame["id"]]).sum(axis=1)
    return frame.assign(y=(random.random(len(frame)) < ndtr(latent)).astype(int))


def psychometric() -> pd.DataFrame:
    random = np.random.default_rng(1)
    person, x = np.repeat(np.arange(20), 9), np.tile(np.linspace(-2.5, 3.5, 9), 20)
    threshold, slope, lapse = random.normal([0, 0.1, -2.8], [0.5, 0.25, 0.5], (20, 3))[person].T
    p = 0.5 + (0.5 - 0.5 * expit(lapse)) * ndtr(np.exp(slope) * (x - threshold))
    return pd.DataFrame({"id": person, "x": x, "n": 40, "y": random.binomial(40, p)})


def glmm(terms: str, data: Callable[..., pd.DataFrame] = yes_no, **design: object) -> Case:
    priors = "defaults(brms)\nprior(student_t(3, 0, 2), class = b)"
    return Case(f"y ~ {terms}\nsignal(x)\n{priors}\n", partial(data, **design))


SLOPES, CROSSED = "x + (x | id)", "x + (x | id) + (1 | g)"

PUBLISHED = {
    "memory_hierarchical": reference("memory_hierarchical", "confcontr"),
    "lies_baseline": reference("lies_baseline", "deception"),
    "lies_nonlinear": reference("lies_nonlinear", "deception"),
    "lies_factorial": reference("lies_factorial", "deception"),
}
BEYOND_PROBIT = {
    "ratings_unequal_variance": reference("ratings_unequal_variance", "roc6_counts"),
    "ratings_by_trial": Case(SHARED / "reference/ratings_unequal_variance.sdt", one_row_a_trial),
    "psychometric": Case(MODELS / "psychometric.sdt", psychometric),
}
HARD = {
    "three_people": glmm(SLOPES, people=3),
    "six_trials": glmm(SLOPES, trials=6),
    "dprime_4.5": glmm(SLOPES, dprime=4.5),
    "sd_0": glmm(SLOPES, sds=(0, 0)),
    "sd_3": glmm(SLOPES, sds=(3, 3)),
    "correlation_0.99": glmm(SLOPES, sds=(0.8, 0.8), correlation=0.99),
    "unequal_trials": glmm(SLOPES, people=24, trials=[4, 4, 10, 10, 40, 400]),
    "no_errors": glmm(SLOPES, people=10, trials=20, dprime=20),
    "sparse_crossing": glmm(CROSSED, people=40, trials=12, groups=120),
    "five_labs": glmm(CROSSED, people=30, trials=20, groups=5, nested=True),
    "one_trial_a_level": glmm(CROSSED, people=15, trials=20, groups=300),
    "eight_effects": glmm("x * a * b + (x * a * b | id)", eight_effects),
}
_STUDIES = [
    ("roc6_counts", "Koen-2013_full"),
    ("roc6_counts", "Dube_2012-P"),
    ("roc6_counts", "Jang_2009"),
    ("roc6_counts", "Jaeger_2012"),
    ("roc8_counts", "Benjamin_2013"),
]
BUILT_IN = {
    **{
        f"{model}, {study}": Case(MODELS / f"{model}.sdt", partial(public, data, study))
        for model in ("unequal_variance", "dual_process", "mixture")
        for data, study in _STUDIES
    },
    **{
        model: Case(MODELS / f"{model}.sdt", partial(public, data))
        for model, data in [
            ("binary_roc", "broeder2009_binary_roc"),
            ("meta_dprime", "maskori_metad"),
            ("four_alternatives", "ecc2_4afc"),
            ("people_and_words", "pratte2010_ratings"),
            ("people_and_items", "debi3_yesno"),
        ]
    },
}
CASES = PUBLISHED | BEYOND_PROBIT | HARD | BUILT_IN
