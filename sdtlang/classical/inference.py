"""Intervals and tests for areas, by DeLong's variance or by a bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from sdtlang.arrays import Floats
from sdtlang.classical import bootstrap
from sdtlang.classical.curve import Curve, area, paired_variance, partial_area
from sdtlang.options import check_choice, check_count, check_share

INTERVALS = ("delong", "bootstrap")


@dataclass(frozen=True)
class Estimate:
    value: float = np.nan
    se: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    df: float = np.inf

    def z(self, null: float = 0.0) -> float:
        return (self.value - null) / self.se if self.se > 1e-14 else np.nan

    def p_above(self, null: float) -> float:
        """The one-sided p-value for "the truth is above `null`"."""
        return float(stdtr(self.df, -self.z(null)))

    def p_below(self, null: float) -> float:
        return float(stdtr(self.df, self.z(null)))

    def power(self, null: float, critical: float) -> float:
        """Of a study like this one, if the estimate were the truth."""
        return float(ndtr(abs(self.z(null)) - critical))

    def growth_needed(self, null: float, critical: float, power: float) -> float:
        """How many times as large the sample must be for that power."""
        return np.inf if self.z(null) == 0 else float((critical + ndtri(power)) / self.z(null)) ** 2


@dataclass(frozen=True)
class Inference:
    interval: str
    level: float
    replicates: int
    seed: int

    def __post_init__(self) -> None:
        check_choice("interval", self.interval, INTERVALS)
        check_share("level", self.level)
        check_count("replicates", self.replicates, 100, 1_000_000)
        check_count("seed", self.seed, 0, 2**63)

    def auc(self, curve: Curve) -> Estimate:
        if not curve.is_defined:
            return Estimate()
        if self.interval == "bootstrap":
            return self.percentile(curve.auc, *self.resample([curve], area))
        estimate = self.wald(curve.auc, np.sqrt(curve.delong_variance()))
        lower, upper = np.clip([estimate.lower, estimate.upper], 0, 1)
        return replace(estimate, lower=lower, upper=upper)

    def partial_auc(self, curve: Curve, limit: float | None) -> Estimate:
        if limit is None or not curve.is_defined:
            return Estimate()
        value = float(partial_area(curve.noise, curve.signal, limit))
        return self.percentile(value, *self.resample([curve], _area_to(limit), limit))

    def difference(
        self, first: Curve, second: Curve, paired: bool, limit: float | None
    ) -> Estimate:
        """The second curve's area minus the first's, up to `limit` if there is one."""
        if not (first.is_defined and second.is_defined):
            return Estimate()
        statistic = area if limit is None else _area_to(limit)
        value = float(statistic(second.noise, second.signal) - statistic(first.noise, first.signal))
        if self.interval == "bootstrap" or limit is not None:
            before, after = self.resample([first, second], statistic, limit or 1.0, paired)
            return self.percentile(value, after - before)
        if paired:
            return self.wald(value, np.sqrt(paired_variance(first, second)))
        variances = np.array([first.delong_variance(), second.delong_variance()])
        sizes = np.array([first.counts.sum(), second.counts.sum()])
        with np.errstate(invalid="ignore"):
            welch_df = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
        return self.wald(value, np.sqrt(variances.sum()), welch_df)

    def resample(
        self,
        curves: Sequence[Curve],
        statistic: bootstrap.Statistic,
        limit: float = 1.0,
        paired: bool = False,
    ) -> list[Floats]:
        """Each curve's replicates of a statistic that reads false-alarm rates up to `limit`."""
        bins = [bootstrap.merged_bins(curve, limit) for curve in curves]
        return self.resample_bins(curves, bins, statistic, paired)

    def resample_bins(
        self,
        curves: Sequence[Curve],
        bins: Sequence[np.ndarray],
        statistic: bootstrap.Statistic,
        paired: bool = False,
    ) -> list[Floats]:
        if curves[0].participants is not None:
            schemes = [bootstrap.participants(curves, bins)]
        elif paired:
            schemes = [bootstrap.trials(curves, bins)]
        else:
            schemes = [bootstrap.trials([c], [b]) for c, b in zip(curves, bins, strict=True)]
        # Seeded afresh, so that a curve's interval does not depend on which others were asked for.
        random = np.random.default_rng(self.seed)
        return [
            replicates
            for units in schemes
            for replicates in bootstrap.replicate(units, statistic, self.replicates, random)
        ]

    def ends(self, replicates: Floats) -> Floats:
        return np.quantile(replicates, [(1 - self.level) / 2, (1 + self.level) / 2], axis=0)

    def percentile(self, value: float, replicates: Floats) -> Estimate:
        return Estimate(value, float(replicates.std(ddof=1)), *self.ends(replicates))

    def wald(self, value: float, se: float, df: float = np.inf) -> Estimate:
        margin = float(stdtrit(df, (1 + self.level) / 2)) * se
        return Estimate(value, se, value - margin, value + margin, df)


def _area_to(limit: float) -> bootstrap.Statistic:
    return lambda noise, signal: partial_area(noise, signal, limit)
