"""Empirical ROC curves, and the tables that can be asked of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from sdtlang.arrays import Floats
from sdtlang.classical import comparison
from sdtlang.classical.binormal import Line, least_squares, maximum_likelihood
from sdtlang.classical.curve import Curve, hit_rates_at, rates, standardised
from sdtlang.classical.inference import Estimate, Inference
from sdtlang.classical.power import critical_value, power_of, trials_needed
from sdtlang.classical.scores import threshold_labels
from sdtlang.classical.thresholds import threshold_table
from sdtlang.classical.trials import describe, joined
from sdtlang.errors import Note
from sdtlang.options import check_choice, check_given_shares, check_share

METHODS = {"ml": maximum_likelihood, "proc": least_squares}


@dataclass(frozen=True, eq=False, repr=False)
class Curves:
    """One curve for each row of `keys`. Each method gives a table, with those keys at its left."""

    keys: pd.DataFrame
    curves: Sequence[Curve]
    labels: Sequence[Sequence[str]]  # of each curve's scores, unless they are numbers
    inference: Inference
    notes: Sequence[Note]
    score_column: str | None  # the key that tells several scores of the same trials apart

    def __repr__(self) -> str:
        return f"<ROC curves of {describe(self.keys, range(len(self.curves)))}>"

    @property
    def _over_participants(self) -> bool:
        return self.curves[0].participants is not None

    def auc(self, *, partial: float | None = None, smallest: float | None = None) -> pd.DataFrame:
        """Areas and their intervals.

        `partial` is the false-alarm rate that the partial area runs to. `smallest` adds one-sided
        tests that the AUC is above, and that it is below, the smallest AUC of interest.
        """
        check_given_shares(partial=partial, smallest=smallest)
        table = pd.DataFrame([self._areas(curve, partial, smallest) for curve in self.curves])
        notes = self._method_notes("AUC intervals", self.inference.interval == "bootstrap")
        if partial is not None:
            notes += self._method_notes(f"intervals of the area up to F = {partial:g}")
        notes += self._about(
            table["auc"] < 0.5,
            "the AUC is below 0.5 for {}: higher scores count as signal, and no curve is flipped",
        )
        notes += self._about(
            table["auc"].notna() & ~(table["se"] > 1e-14),
            "the AUC's uncertainty cannot be estimated for {}: too few trials, or no overlap "
            "or no difference among the scores",
            warning=True,
        )
        return joined(self.keys, table, [*self.notes, *notes])

    def _areas(
        self, curve: Curve, partial: float | None, smallest: float | None
    ) -> dict[str, float]:
        auc, part = self.inference.auc(curve), self.inference.partial_auc(curve, partial)
        row = {"auc": auc.value, "lower": auc.lower, "upper": auc.upper, "partial_auc": part.value}
        if partial is not None:
            row |= {
                "partial_lower": part.lower,
                "partial_upper": part.upper,
                "mcclish": standardised(part.value, partial),
                "mcclish_lower": standardised(part.lower, partial),
                "mcclish_upper": standardised(part.upper, partial),
            }
        row |= {"se": auc.se, **_sizes(curve)}
        if smallest is not None:
            row |= {"z": auc.z(smallest), "p_above": auc.p_above(smallest)}
            row |= {"p_below": auc.p_below(smallest)}
        return row

    def points(self) -> pd.DataFrame:
        """Each curve from (0, 0) to (1, 1), answering "yes" at or above `threshold`."""
        parts = []
        for curve, labels in zip(self.curves, self.labels, strict=True):
            with np.errstate(invalid="ignore"):
                false_alarms, hits = rates(curve.noise), rates(curve.signal)
            points = {
                "threshold": threshold_labels(np.append(np.nan, curve.scores[::-1]), labels),
                "false_alarm_rate": false_alarms,
                "hit_rate": hits,
                "z_false_alarm_rate": ndtri(false_alarms),
                "z_hit_rate": ndtri(hits),
            }
            parts.append(pd.DataFrame(points))
        return self._stacked(parts, [])

    def thresholds(self) -> pd.DataFrame:
        """The outcomes of answering "yes" at or above each score but the lowest."""
        parts = [threshold_table(curve) for curve in self.curves]
        for part, curve, labels in zip(parts, self.curves, self.labels, strict=True):
            part.insert(0, "threshold", threshold_labels(curve.scores[1:], labels))
        notes = self._about(
            [part["probability"].isna().any() for part in parts],
            "signal and noise scores do not overlap for {}, so there is no logistic probability",
        )
        return self._stacked(parts, notes)

    def band(self, *, at: Iterable[float] | None = None) -> pd.DataFrame:
        """Pointwise bootstrap intervals of the hit rate, at false-alarm rates 0, 0.01, ..., 1."""
        grid = np.arange(101) / 100 if at is None else np.array(list(at), dtype=float)
        for rate in grid[(grid != 0) & (grid != 1)]:
            check_share("at", rate)
        parts = [self.band_of(curve, grid) for curve in self.curves]
        return self._stacked(parts, self._method_notes("the band's pointwise intervals"))

    def band_of(self, curve: Curve, false_alarm_rates: Floats) -> pd.DataFrame:
        def heights(noise: Floats, signal: Floats) -> Floats:
            return hit_rates_at(noise, signal, false_alarm_rates)

        values = np.full((3, len(false_alarm_rates)), np.nan)
        if curve.is_defined:
            values[0] = heights(curve.noise[None], curve.signal[None])
            values[1:] = self.inference.ends(*self.inference.resample([curve], heights))
        columns = ["false_alarm_rate", "hit_rate", "lower", "upper"]
        return pd.DataFrame(np.vstack([false_alarm_rates, values]).T, columns=columns)

    def compare(
        self,
        between: str | None = None,
        *,
        partial: float | None = None,
        smallest: float | None = None,
        power: float | None = None,
    ) -> pd.DataFrame:
        """Differences in area between each two levels of a key, later minus earlier.

        `smallest` is the smallest difference in AUC of interest. `power` is the power to plan for.
        """
        check_given_shares(partial=partial, smallest=smallest, power=power)
        between = comparison.compared_column(self.keys, between)
        rows, places = [], []
        for earlier, later in comparison.pairs_of_curves(self.keys, between):
            contrast = f"{self.keys[between][later]} - {self.keys[between][earlier]}"
            first, second, paired = self._matched(earlier, later, between, contrast)
            for limit in dict.fromkeys([None, partial]):
                difference = self.inference.difference(first, second, paired, limit)
                of_interest = smallest if limit is None else None
                tests = comparison.tests(difference, of_interest, power, 1 - self.inference.level)
                measure = "auc" if limit is None else "partial_auc"
                rows.append({"contrast": contrast, "measure": measure, **tests, "paired": paired})
                places.append(later)
        notes = self._method_notes("AUC tests", self.inference.interval == "bootstrap")
        notes += self._method_notes("tests of the partial area") if partial else []
        if len({*zip(places, (row["contrast"] for row in rows), strict=True)}) > 1:
            notes.append(Note("the p-values are not adjusted for the number of comparisons"))
        keys = self.keys.drop(columns=between).iloc[places]
        return joined(keys, pd.DataFrame(rows), [*self.notes, *notes])

    def _matched(
        self, earlier: int, later: int, between: str, contrast: str
    ) -> tuple[Curve, Curve, bool]:
        first, second = self.curves[earlier], self.curves[later]
        if between == self.score_column:
            return first, second, True
        if first.participants is not None and second.participants is not None:
            return first, second, bool(np.isin(first.participants, second.participants).any())
        if first.pairs is None:
            return first, second, False
        first, second = comparison.aligned(first, second, contrast)
        return first, second, True

    def lines(self, method: str = "ml") -> list[Line]:
        """Each curve's binormal fit."""
        check_choice("method", method, METHODS)
        return [METHODS[method](c.noise, c.signal) if c.is_defined else Line() for c in self.curves]

    def binormal(self, *, method: str = "ml") -> pd.DataFrame:
        """The unequal-variance normal model, by maximum likelihood or by pROC's least squares."""
        lines = self.lines(method)
        resampled = self.inference.interval == "bootstrap" or method == "proc"
        rows, failures = [], []
        for curve, line in zip(self.curves, lines, strict=True):
            z_auc, log_slope, failed = self._binormal_intervals(curve, line, method, resampled)
            rows.append(_binormal_row(line, z_auc, log_slope))
            failures.append(failed > (1 - self.inference.level) / 2)
        notes = self._method_notes("intervals") if resampled else []
        notes += self._about(
            [c.is_defined and np.isnan(f.slope) for c, f in zip(self.curves, lines, strict=True)],
            "the binormal fit is undefined for {}: too few points lie inside the ROC square",
            warning=True,
        )
        notes += self._about(
            failures,
            "too many replicates have no binormal fit to give intervals for {}",
            warning=True,
        )
        return joined(self.keys, pd.DataFrame(rows), [*self.notes, *notes])

    def _binormal_intervals(
        self, curve: Curve, line: Line, method: str, resampled: bool
    ) -> tuple[Estimate, Estimate, float]:
        """For z(AUC) and the log slope, with the share of replicates that had no fit."""
        values = line.z_auc, np.log(line.slope)
        if not resampled or np.isnan(line.slope):
            z_auc, log_slope = map(self.inference.wald, values, line.standard_errors())
            return z_auc, log_slope, 0.0

        def refit(noise: Floats, signal: Floats) -> Floats:
            fits = map(METHODS[method], noise, signal)
            return np.array([(fit.z_auc, np.log(fit.slope)) for fit in fits])

        (replicates,) = self.inference.resample_bins([curve], [np.arange(len(curve.scores))], refit)
        fitted = replicates[~np.isnan(replicates[:, 0])]
        failed = 1 - len(fitted) / len(replicates)
        if failed > (1 - self.inference.level) / 2:
            return Estimate(), Estimate(), failed
        z_auc, log_slope = map(self.inference.percentile, values, fitted.T)
        return z_auc, log_slope, failed

    def power(
        self, *, smallest: float = 0.5, power: float = 0.8, one_sided: bool = False
    ) -> pd.DataFrame:
        """If each AUC were the truth: the power against `smallest`, and the sample needed."""
        check_given_shares(smallest=smallest, power=power)
        critical = critical_value(1 - self.inference.level, one_sided)
        rows = [self._power(curve, smallest, power, critical) for curve in self.curves]
        note = Note(
            f"the test is against {smallest:g}; the sample needed is for a power of {power:g}"
        )
        return joined(self.keys, pd.DataFrame(rows), [*self.notes, note])

    def _power(self, curve: Curve, null: float, power: float, critical: float) -> dict[str, float]:
        sizes = _sizes(curve)
        if not curve.is_defined:
            return {"auc": np.nan, **sizes}
        if self._over_participants:
            auc = self.inference.auc(curve)
            needed = np.ceil(sizes["participants"] * auc.growth_needed(null, critical, power))
            return {
                "auc": curve.auc,
                **sizes,
                "power": auc.power(null, critical),
                "participants_needed": needed,
            }
        ratio = sizes["noise_trials"] / sizes["signal_trials"]
        needed = trials_needed(curve.auc, null, power, ratio, critical)
        return {
            "auc": curve.auc,
            **sizes,
            "power": power_of(curve.auc, null, sizes["signal_trials"], ratio, critical),
            "signal_trials_needed": np.ceil(needed),
            "noise_trials_needed": np.ceil(needed * ratio),
        }

    def _stacked(self, parts: Sequence[pd.DataFrame], notes: Sequence[Note]) -> pd.DataFrame:
        keys = self.keys.iloc[np.arange(len(parts)).repeat([len(part) for part in parts])]
        return joined(keys, pd.concat(parts, ignore_index=True), [*self.notes, *notes])

    def _about(self, chosen: Iterable[Any], message: str, warning: bool = False) -> list[Note]:
        rows = np.flatnonzero(list(chosen))
        return (
            [Note(message.format(describe(self.keys, rows)), warning=warning)] if len(rows) else []
        )

    def _method_notes(self, what: str, resampled: bool = True) -> list[Note]:
        how = "DeLong's method, which takes trials as independent"
        if resampled:
            units = "participants" if self._over_participants else "signal and noise trials"
            how = f"{self.inference.replicates:,} resamples of {units}, seed {self.inference.seed}"
        return [Note(f"{what} ({100 * self.inference.level:g}%) are from {how}")]


def _sizes(curve: Curve) -> Mapping[str, int]:
    sizes = {"signal_trials": int(curve.signal.sum()), "noise_trials": int(curve.noise.sum())}
    if curve.participants is not None:
        sizes["participants"] = len(np.unique(curve.participants))
    return sizes


def _binormal_row(line: Line, z_auc: Estimate, log_slope: Estimate) -> dict[str, float]:
    return {
        "auc": ndtr(line.z_auc),
        "lower": ndtr(z_auc.lower),
        "upper": ndtr(z_auc.upper),
        "zroc_slope": line.slope,
        "slope_lower": np.exp(log_slope.lower),
        "slope_upper": np.exp(log_slope.upper),
        "zroc_intercept": line.intercept,
        "dprime": line.intercept / line.slope,
        "sigma": 1 / line.slope,
        "d_a": np.sqrt(2) * line.z_auc,
    }
