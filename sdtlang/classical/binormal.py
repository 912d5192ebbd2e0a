"""The binormal model of an ROC curve: a straight line, z(H) = intercept + slope · z(F)."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from sdtlang.arrays import Floats
from sdtlang.classical.curve import rates, runs

MOST_CATEGORIES = 100
_MOST_STEPS = 200


@dataclass(frozen=True)
class Line:
    """NaN where the data do not determine it. `covariance` is that of intercept and log slope."""

    intercept: float = np.nan
    slope: float = np.nan
    covariance: Floats | None = None

    @property
    def z_auc(self) -> float:
        return float(self.intercept / np.hypot(1, self.slope))

    def standard_errors(self) -> tuple[float, float]:
        """Of `z_auc` and of the log slope, by the delta method."""
        if self.covariance is None:
            return np.nan, np.nan
        spread = 1 + self.slope**2
        gradient = np.array([1 / np.sqrt(spread), -self.z_auc * self.slope**2 / spread])
        return np.sqrt(gradient @ self.covariance @ gradient), np.sqrt(self.covariance[1, 1])


def density(z: Floats) -> Floats:
    return np.asarray(np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def least_squares(noise: Floats, signal: Floats) -> Line:
    """As pROC fits it: z(F) regressed on z(H) over the points inside the square."""
    seen = noise + signal > 0
    points = ndtri(np.array([rates(noise[seen]), rates(signal[seen])]))
    z_false_alarm, z_hit = points[:, np.isfinite(points).all(axis=0)]
    if len(np.unique(z_hit)) < 2 or len(np.unique(z_false_alarm)) < 2:
        return Line()
    gradient, offset = np.polyfit(z_hit, z_false_alarm, 1)
    return Line(-offset / gradient, 1 / gradient)


def maximum_likelihood(noise: Floats, signal: Floats) -> Line:
    """Dorfman and Alf's fit, by Fisher scoring on the intercept, log slope and each z(F)."""
    counts = _categories(noise, signal)
    if counts.shape[1] < 3:
        return Line()
    padded = counts + 0.5 / counts.shape[1]
    z_false_alarm, z_hit = ndtri(padded.cumsum(axis=1)[:, :-1] / padded.sum(axis=1, keepdims=True))
    shift = float(np.median(z_hit - z_false_alarm))
    start = ndtri(counts.sum(axis=0).cumsum()[:-1] / counts.sum())
    unknowns = np.concatenate([[shift, 0], start - shift * counts[1].sum() / counts.sum()])
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        for _ in range(_MOST_STEPS):
            score, information = _score_and_information(unknowns, counts)
            step = np.linalg.solve(information, score).astype(float)
            if not np.isfinite(step).all():
                break
            if np.abs(step).max() < 1e-6:
                intercept, log_slope = (unknowns + step)[:2]
                covariance = np.linalg.inv(information)[:2, :2].astype(float)
                return Line(intercept, np.exp(log_slope), covariance)
            unknowns = _uphill(unknowns, step, counts)
    # The likelihood has no maximum when a horizontal or vertical line fits the points best.
    return Line()


def _categories(noise: Floats, signal: Floats) -> Floats:
    """Noise and signal counts from the highest score down. Merging runs leaves the fit as it is."""
    seen = np.array([noise, signal])[:, noise + signal > 0][:, ::-1]
    bins = runs(*seen)
    if bins[-1] >= MOST_CATEGORIES:
        shares = (seen / seen.sum(axis=1, keepdims=True)).mean(axis=0)
        quantiles = np.floor((shares.cumsum() - shares / 2) * MOST_CATEGORIES)
        bins = np.unique(quantiles, return_inverse=True)[1]
    return np.array([np.bincount(bins, row) for row in seen], dtype=float)


def _z_scores(unknowns: Floats) -> Floats:
    return np.array([unknowns[2:], unknowns[0] + np.exp(unknowns[1]) * unknowns[2:]])


def _probabilities(unknowns: Floats) -> Floats:
    z = _z_scores(unknowns)
    ends = np.full((2, 1), np.inf)
    low, high = np.hstack([-ends, z]), np.hstack([z, ends])
    # In the nearer tail, where the difference keeps its digits.
    return np.asarray(np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low)))


def _score_and_information(unknowns: Floats, counts: Floats) -> tuple[Floats, Floats]:
    points, slope = len(unknowns) - 2, np.exp(unknowns[1])
    of_z = np.zeros((2, points, points + 2))
    of_z[0, :, 2:] = np.eye(points)
    of_z[1] = np.column_stack([np.ones(points), slope * unknowns[2:], slope * np.eye(points)])
    of_rates = density(_z_scores(unknowns))[..., None] * of_z
    jacobian = np.diff(of_rates, axis=1, prepend=0, append=0).reshape(-1, points + 2)
    probabilities = np.maximum(_probabilities(unknowns), 1e-300)
    weights = (counts.sum(axis=1, keepdims=True) / probabilities).reshape(-1, 1)
    return (counts / probabilities).ravel() @ jacobian, jacobian.T @ (weights * jacobian)


def _log_likelihood(unknowns: Floats, counts: Floats) -> float:
    if (np.diff(unknowns[2:]) <= 0).any():
        return -np.inf
    return float(counts[counts > 0] @ np.log(_probabilities(unknowns)[counts > 0]))


def _uphill(unknowns: Floats, step: Floats, counts: Floats) -> Floats:
    """The best of the step and its halves, since whole steps can circle the maximum for ever."""
    best, height = unknowns, _log_likelihood(unknowns, counts)
    slack = 1e-14 * abs(height)
    for halvings in range(30):
        trial = unknowns + step / 2**halvings
        reached = _log_likelihood(trial, counts)
        if reached > height - slack:
            best, height, slack = trial, reached, 0
        elif best is not unknowns:
            break
    return best
