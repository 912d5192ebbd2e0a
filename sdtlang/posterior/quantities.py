"""The named SDT quantities, each worked out from the averaged latent process."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.errors import Error, quote_all, suggest
from sdtlang.options import check_given_shares
from sdtlang.posterior.areas import area, hit_rate_at
from sdtlang.posterior.observers import Observers

# Each quantity that needs a number, and the option that gives it.
SETTING_OF = {
    "partial_auc": "partial",
    "hit_rate_at": "false_alarm_rate",
    "ppv": "base_rate",
    "npv": "base_rate",
}
ON_THE_EVIDENCE_AXIS = ("dprime", "c", "k")
_UNEQUAL_VARIANCE = ("sigma", "d_a", "zroc_slope")
NAMES = (
    *ON_THE_EVIDENCE_AXIS,
    *_UNEQUAL_VARIANCE,
    *SETTING_OF,
    *("hit_rate", "false_alarm_rate", "auc", "accuracy", "threshold", "log_beta", "lapse"),
    *("recollection", "attention", "meta_dprime", "mratio", "floor", "ceiling"),
)
_FROM_RATES = (*ON_THE_EVIDENCE_AXIS, "hit_rate", "false_alarm_rate", "threshold", "ppv", "npv")
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Selection:
    """Which quantities to report; with no `names`, the usual ones and those given a setting."""

    names: Sequence[str]
    settings: Mapping[str, float | None]
    population: bool = False
    criterion_only: bool = False

    def of(self, observers: Observers) -> dict[str, Floats]:
        """Each as row × draw."""
        check_given_shares(**self.settings)
        recipes = dict(_recipes(observers, self.settings))
        usual = [name for name in recipes if self._is_usual(name, observers)]
        extra = [n for n, option in SETTING_OF.items() if self.settings.get(option) is not None]
        names = (
            self.names or [name for name in usual if not self._obstacle(name, observers)] + extra
        )
        chosen = [
            each for name in names for each in self._find(str(name), list(recipes), observers)
        ]
        with np.errstate(all="ignore"):
            return {name: without_rounding(recipes[name]().T) for name in chosen}

    def _is_usual(self, name: str, observers: Observers) -> bool:
        if name in _UNEQUAL_VARIANCE:
            return bool(np.abs(observers.log_sigma).max() > _ROUNDING)
        return name not in (*SETTING_OF, "log_beta")

    def _obstacle(self, name: str, observers: Observers) -> str | None:
        kind = name.partition("[")[0]
        if self.criterion_only and kind not in ("c", "k", "threshold"):
            return "a stimulus that is always signal or always noise has only a criterion"
        if self.population and kind not in (_FROM_RATES if observers.thresholds else ["accuracy"]):
            return "it does not follow from the population's response rates"
        return None

    def _find(self, name: str, known: list[str], observers: Observers) -> list[str]:
        found = [each for each in known if name in (each, each.partition("[")[0])]
        if not found:
            hint = suggest(name, known)
            hint = hint if hint.startswith("did you") else f"it has {quote_all(known, 30)}"
            raise Error(f"this model has no quantity named `{name}`", hint=hint)
        if obstacle := self._obstacle(name, observers):
            raise Error(f"there is no `{name}` here: {obstacle}")
        if name in SETTING_OF and self.settings.get(SETTING_OF[name]) is None:
            raise Error(f"`{name}` needs a value for `{SETTING_OF[name]}`, such as 0.1")
        return found


def without_rounding(draws: Floats) -> Floats:
    """Row × draw, where a row that only rounding error moves is made constant."""
    draws = np.array(draws, order="C")
    if draws.shape[1] > 1:
        still = np.ptp(draws, axis=1) < _ROUNDING * np.abs(draws[:, 0]).clip(1e-2)
        zero = np.abs(draws[still, :1]) < _ROUNDING
        draws[still] = np.where(zero, 0.0, draws[still, :1])
    return draws


def _recipes(
    seen: Observers, settings: Mapping[str, float | None]
) -> Iterator[tuple[str, Callable[[], Floats]]]:
    yield "dprime", lambda: seen.dprime
    if not seen.thresholds:
        yield "accuracy", seen.accuracy
        yield from _extras(seen)
        return
    limit, false_alarms, base = (
        settings.get(option) or 0.0 for option in ("partial", "false_alarm_rate", "base_rate")
    )
    yield "c", lambda: seen.k - seen.dprime / 2
    yield "k", lambda: seen.k
    yield "hit_rate", lambda: seen.rate(1)
    yield "false_alarm_rate", lambda: seen.rate(0)
    yield "auc", lambda: area(seen)
    yield "sigma", lambda: np.exp(seen.log_sigma)
    yield "d_a", lambda: seen.dprime * np.sqrt(2 / (1 + np.exp(2 * seen.log_sigma)))
    yield "zroc_slope", lambda: np.exp(-seen.log_sigma)
    yield from _extras(seen)
    for place, threshold in enumerate(seen.thresholds if len(seen.thresholds) > 1 else ()):
        yield f"threshold[{place + 1}]", partial(np.asarray, threshold)
    yield "log_beta", seen.log_beta
    yield "partial_auc", lambda: area(seen, limit)
    yield "hit_rate_at", lambda: hit_rate_at(seen, false_alarms)
    yield "ppv", lambda: _share(base * seen.rate(1), (1 - base) * seen.rate(0))
    yield "npv", lambda: _share((1 - base) * (1 - seen.rate(0)), base * (1 - seen.rate(1)))


def _share(right: Floats, wrong: Floats) -> Floats:
    return right / (right + wrong)


def _extras(seen: Observers) -> Iterator[tuple[str, Callable[[], Floats]]]:
    noise, signal = seen.extras[0], seen.extras[-1]
    if "lapse" in signal:
        yield "lapse", lambda: scipy.special.expit((noise["lapse"] + signal["lapse"]) / 2)
    for name in ("recollection", "attention"):
        if name in signal:
            yield name, partial(np.asarray, scipy.special.expit(signal[name]))
    if "mratio" in signal:
        mratio = np.exp((noise["mratio"] + signal["mratio"]) / 2)
        yield "meta_dprime", lambda: mratio * seen.dprime
        yield "mratio", lambda: mratio
    for name in ("floor", "ceiling"):
        if name in signal and np.ptp(signal[name]) and np.array_equal(noise[name], signal[name]):
            yield name, partial(np.asarray, signal[name])
