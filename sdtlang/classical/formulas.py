"""Point measures from counts."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.classical.binormal import density
from sdtlang.expr import Const, evaluate, predictor
from sdtlang.families import forced_choice

CORRECTIONS = ("extreme", "loglinear", "none")


def _corrected(yes: Indices, no: Indices, correction: str) -> tuple[Floats, Bools]:
    """The rate that z scores are taken from, and where a correction was applied."""
    trials = yes + no
    rate = yes / trials
    if correction == "loglinear":
        return np.where(trials > 0, (yes + 0.5) / (trials + 1), np.nan), trials > 0
    if correction == "extreme":
        return np.clip(rate, 0.5 / trials, 1 - 0.5 / trials), (rate == 0) | (rate == 1)
    return rate, np.zeros(len(rate), dtype=bool)


def _variance_of_z(rate: Floats, trials: Indices) -> Floats:
    """By the delta method, as in Gourevitch and Galanter (1967)."""
    return np.asarray(rate * (1 - rate) / trials / density(ndtri(rate)) ** 2)


@np.errstate(all="ignore")
def yes_no_measures(
    counts: list[Indices], correction: str, base_rate: float | None
) -> pd.DataFrame:
    hits, misses, false_alarms, rejections = counts
    signal, noise = hits + misses, false_alarms + rejections
    h, f = hits / signal, false_alarms / noise
    safe_h, h_corrected = _corrected(hits, misses, correction)
    safe_f, f_corrected = _corrected(false_alarms, rejections, correction)
    z_h, z_f = ndtri(safe_h), ndtri(safe_f)
    standard_error = np.sqrt(_variance_of_z(safe_h, signal) + _variance_of_z(safe_f, noise))
    log_beta = (z_f**2 - z_h**2) / 2
    base = signal / (signal + noise) if base_rate is None else base_rate
    rightly_yes, rightly_no = base * h, (1 - base) * (1 - f)
    return pd.DataFrame(
        {
            "hits": hits,
            "misses": misses,
            "false_alarms": false_alarms,
            "correct_rejections": rejections,
            "hit_rate": h,
            "false_alarm_rate": f,
            "dprime": z_h - z_f,
            "c": 0 - (z_h + z_f) / 2,
            "k": 0 - z_f,
            "dprime_se": standard_error,
            "c_se": standard_error / 2,
            "corrected": h_corrected | f_corrected,
            "accuracy": (hits + rejections) / (signal + noise),
            "balanced_accuracy": (h + 1 - f) / 2,
            "specificity": rejections / noise,
            "z_hit_rate": z_h,
            "z_false_alarm_rate": z_f,
            "beta": np.exp(log_beta),
            "log_beta": log_beta,
            "a_prime": _a_prime(h, f),
            "b_double_prime": _b_double_prime(h, f),
            "diagnosticity": h / f,
            "positive_likelihood_ratio": h / f,
            "negative_likelihood_ratio": (1 - h) / (1 - f),
            "positive_predictive_value": rightly_yes / (rightly_yes + (1 - base) * f),
            "negative_predictive_value": rightly_no / (rightly_no + base * (1 - h)),
        }
    )


def _a_prime(h: Floats, f: Floats) -> Floats:
    """In the form that also holds below chance."""
    gain = (h - f) * (1 + np.abs(h - f)) / (4 * np.maximum(h, f) - 4 * h * f)
    return np.where(h == f, 0.5, 0.5 + gain)


def _b_double_prime(h: Floats, f: Floats) -> Floats:
    """Grier's, with its sign turned below chance so that positive is always conservative."""
    of_h, of_f = h * (1 - h), f * (1 - f)
    return np.where(h >= f, of_h - of_f, of_f - of_h) / (of_h + of_f)


@np.errstate(all="ignore")
def forced_choice_measures(
    counts: list[Indices], alternatives: int, correction: str
) -> pd.DataFrame:
    correct, incorrect = counts
    trials = correct + incorrect
    rate, corrected = _corrected(correct, incorrect, correction)
    dprime, gradient = _forced_choice_dprime(rate, alternatives)
    return pd.DataFrame(
        {
            "correct": correct,
            "incorrect": incorrect,
            "accuracy": correct / trials,
            "dprime": dprime,
            "dprime_se": np.sqrt(rate * (1 - rate) / trials) / gradient,
            "corrected": corrected,
        }
    )


def _forced_choice_dprime(accuracy: Floats, alternatives: int) -> tuple[Floats, Floats]:
    """The inverse of `mafc()`'s probability of a correct answer, and that function's gradient."""
    unknown = predictor("dprime")
    _, correct = forced_choice({"dprime": unknown}, Const(alternatives), [alternatives]).cases

    def probability(dprime: Floats) -> Floats:
        return evaluate(correct.probability, {unknown: dprime})

    dprime = np.zeros(len(accuracy))
    for step in 8 / 2.0 ** np.arange(52):
        dprime += step * np.sign(accuracy - probability(dprime))
    gradient = (probability(dprime + 1e-5) - probability(dprime - 1e-5)) / 2e-5
    # Exactly 0 at chance, where bisection would leave rounding error to print.
    exact = [accuracy == 0, accuracy == 1, accuracy == 1 / alternatives]
    dprime = np.select(exact, [-np.inf, np.inf, 0.0], dprime)
    return dprime, np.where(np.isinf(dprime), np.nan, gradient)
