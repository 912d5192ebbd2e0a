"""Each example model finds the values that data were simulated from."""

import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import sdtlang
from tests.families import oracle
from tests.shared import EXAMPLES

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("error::sdtlang.SdtWarning")]
STUDIES = runpy.run_path(str(EXAMPLES / "simulate.py"))["STUDIES"]


def assert_recovered(table, truth, key):
    rows = table.set_index(key).loc[list(truth)]
    scores = (rows["mean"] - pd.Series(truth)) / rows["sd"]
    assert scores.abs().max() < 3.5, scores
    return rows


@pytest.mark.parametrize("name", STUDIES)
def test_the_examples_recover_every_raw_parameter(name):
    model, options = STUDIES[name]
    path = EXAMPLES / f"{model}.sdt"
    truth = sdtlang.simulate(path, **options).attrs["truth"]
    fit = sdtlang.fit(path, EXAMPLES / f"{name}.csv", seed=1, progress=False)
    assert_recovered(fit.summary(), truth, "parameter")


def textbook_counts(likelihood, means, conditions, rng):
    """30 people who differ in d′ and the criterion, simulated with SciPy's distributions."""
    gaps = {f"gap{j}": np.log(0.55) for j in range(1, 5)}
    rows = []
    for person in range(30):
        own = gaps | means
        own |= {name: rng.normal(own.get(name, 0), 0.15) for name in ("dprime", "criterion")}
        for contrast in conditions:
            for x in (0, 1):
                values = own | {"dprime": own["dprime"] + np.log(contrast)}
                counts = rng.multinomial(300, likelihood.probabilities(values, x))
                rows += [(person, contrast, x, j, n) for j, n in enumerate(counts)]
    return pd.DataFrame(rows, columns=["person", "contrast", "old", "category", "n"])


def as_ratings(frame):
    return frame.assign(rating=frame.category + 1)


def as_confidence(frame):
    confidence = (abs(frame.category - 2.5) + 0.5).astype(int)
    return frame.assign(present=frame.old, say_present=frame.category // 3, confidence=confidence)


def as_successes(frame):
    yes = frame[frame.category == 1]
    return yes.assign(present=yes.old, say_present=yes.n, correct=yes.n, n=300)


def with_log_link(example):
    def probabilities(values, x):
        return example.probabilities(values | {"dprime": np.exp(values["dprime"])}, x)

    return replace(example, probabilities=probabilities)


CASES = {
    "unequal_variance": (oracle.detection(6, ("sigma",)), "sigma", 1.3, np.log, as_ratings),
    "cumulative": (oracle.detection(6, ("sigma",)), "sigma", 1.3, np.log, as_ratings),
    "dual_process": (
        oracle.detection(6, ("recollection",)),
        "recollection",
        0.3,
        logit,
        as_ratings,
    ),
    "mixture": (oracle.detection(6, ("attention",)), "attention", 0.7, logit, as_ratings),
    "meta_dprime": (oracle.detection(6, ("mratio",)), "mratio", 0.7, np.log, as_confidence),
    "lapses": (
        oracle.detection(2, ("lapse",), origin="noise", link_dprime="log"),
        *("lapse", 0.06, logit, as_successes),
    ),
    "forced_choice": (
        with_log_link(oracle.forced_choice(4, ("lapse",))),
        "lapse",
        0.06,
        logit,
        as_successes,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_data_from_the_textbook_equations(name):
    likelihood, extra, value, link, written = CASES[name]
    by_contrast = extra == "lapse"
    means = {"dprime": np.log(2) if by_contrast else 2, "criterion": 0.4, extra: link(value)}
    contrasts = [0.4, 1, 3] if by_contrast else [1]
    data = written(textbook_counts(likelihood, means, contrasts, np.random.default_rng(1)))
    fit = sdtlang.fit(EXAMPLES / f"{name}.sdt", data, seed=1, progress=False)

    truth = {"dprime": 2, extra: value}
    truth |= {} if name == "forced_choice" else {"k" if by_contrast else "c": 0.4}
    rows = assert_recovered(fit.sdt(at={"contrast": 1} if by_contrast else None), truth, "quantity")
    assert (rows["sd"] < 0.15 * pd.Series(truth)).all()
