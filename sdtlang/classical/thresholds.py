"""What follows from answering "yes" at or above each score."""

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from sdtlang.arrays import Floats
from sdtlang.classical.curve import Curve, at_or_above


def threshold_table(curve: Curve) -> pd.DataFrame:
    """A row for each score but the lowest, from the most liberal threshold up."""
    hits, false_alarms = (at_or_above(counts)[-2:0:-1] for counts in (curve.signal, curve.noise))
    misses = curve.signal.sum() - hits
    fitted = logistic_probabilities(curve)
    with np.errstate(all="ignore"):
        return pd.DataFrame(
            {
                "hits": hits.astype(int),
                "misses": misses.astype(int),
                "false_alarms": false_alarms.astype(int),
                "correct_rejections": (curve.noise.sum() - false_alarms).astype(int),
                "hit_rate": hits / curve.signal.sum(),
                "false_alarm_rate": false_alarms / curve.noise.sum(),
                "misses_per_false_alarm": misses / false_alarms,
                # As an ROC of the fitted probabilities would put it: midway between two of them.
                "probability": (fitted[:-1] + fitted[1:]) / 2,
            }
        )


def logistic_probabilities(curve: Curve) -> Floats:
    """P(signal) at each score, by logistic regression. NaN if the classes do not overlap."""
    if not curve.is_defined:
        return np.full(len(curve.scores), np.nan)
    noise, signal = curve.scores[curve.noise > 0], curve.scores[curve.signal > 0]
    if noise[-1] <= signal[0] or signal[-1] <= noise[0]:
        return np.full(len(curve.scores), np.nan)
    x = (curve.scores - np.median(curve.scores)) / curve.scores.std()
    design = np.column_stack([np.ones_like(x), x])
    trials = curve.noise + curve.signal

    def log_likelihood(coefficients: Floats) -> float:
        logits = design @ coefficients
        return float(curve.signal @ log_expit(logits) + curve.noise @ log_expit(-logits))

    coefficients = np.zeros(2)
    for _ in range(100):
        fitted = expit(design @ coefficients)
        information = design.T * (trials * fitted * (1 - fitted)) @ design
        step = np.linalg.solve(information, design.T @ (curve.signal - trials * fitted))
        height = log_likelihood(coefficients)
        while log_likelihood(coefficients + step) < height * (1 + 1e-12):
            step /= 2
        coefficients += step
        if np.abs(step).max() < 1e-9 * (1 + np.abs(coefficients).max()):
            break
    return np.asarray(expit(design @ coefficients))
