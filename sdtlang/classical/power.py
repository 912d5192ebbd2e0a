"""Power and sample size for one ROC curve, by Obuchowski, Lieber and Wians's (2004) formula."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from sdtlang.errors import Error
from sdtlang.options import check_given_shares


def roc_power(
    *,
    auc: float | None = None,
    signal_trials: float | None = None,
    power: float | None = None,
    ratio: float = 1.0,
    smallest: float = 0.5,
    alpha: float = 0.05,
    one_sided: bool = False,
) -> pd.DataFrame:
    """Given two of `auc`, `signal_trials` and `power`, the third, for a test against `smallest`.

    `ratio` is the number of noise trials for each signal trial. Trials are taken as independent.
    """
    check_given_shares(auc=auc, power=power, smallest=smallest, alpha=alpha)
    for name, value in {"signal_trials": signal_trials, "ratio": ratio}.items():
        if value is not None and not 0 < value < math.inf:
            raise Error(f"`{name}` must be a positive number, not {value}")
    if auc is not None and (auc == smallest or (one_sided and auc < smallest)):
        raise Error(f"`auc` must {'exceed' if one_sided else 'differ from'} {smallest}")
    if power is not None and power <= alpha:
        raise Error(f"`power` must exceed `alpha`, which is {alpha}")
    critical = critical_value(alpha, one_sided)
    if auc is not None and signal_trials is not None and power is None:
        power = power_of(auc, smallest, signal_trials, ratio, critical)
    elif auc is not None and signal_trials is None and power is not None:
        signal_trials = trials_needed(auc, smallest, power, ratio, critical)
    elif auc is None and signal_trials is not None and power is not None:
        auc = _detectable(smallest, signal_trials, power, ratio, critical)
    else:
        raise Error("give two of `auc`, `signal_trials` and `power`, and the third is worked out")
    sizes = {"signal_trials": signal_trials, "noise_trials": signal_trials * ratio}
    return pd.DataFrame(
        [{"auc": auc, **sizes, "power": power, "smallest": smallest, "alpha": alpha}]
    )


def critical_value(alpha: float, one_sided: bool) -> float:
    return float(-ndtri(alpha if one_sided else alpha / 2))


def power_of(auc: float, null: float, signal_trials: float, ratio: float, critical: float) -> float:
    margin = math.sqrt(signal_trials) * abs(auc - null) - critical * _spread(null, ratio)
    with np.errstate(divide="ignore"):
        return float(ndtr(np.divide(margin, _spread(auc, ratio))))


def trials_needed(auc: float, null: float, power: float, ratio: float, critical: float) -> float:
    """Signal trials, not rounded."""
    distance = critical * _spread(null, ratio) + float(ndtri(power)) * _spread(auc, ratio)
    return math.inf if auc == null else (distance / (auc - null)) ** 2


def _spread(auc: float, ratio: float) -> float:
    """The AUC's standard error times the root of the signal trials; constants are as published."""
    if auc in (0, 1):
        return 0.0
    squared = (1.414 * float(ndtri(auc))) ** 2
    return math.sqrt(0.0099 * math.exp(-squared / 2) * (5 * squared + 8 + (squared + 8) / ratio))


def _detectable(null: float, trials: float, power: float, ratio: float, critical: float) -> float:
    from scipy.optimize import brentq

    def shortfall(auc: float) -> float:
        return power_of(auc, null, trials, ratio, critical) - power

    if shortfall(1 - 1e-12) < 0:
        raise Error(f"no AUC gives a power of {power} with {trials:g} signal trials")
    return float(brentq(shortfall, null, 1 - 1e-12))
