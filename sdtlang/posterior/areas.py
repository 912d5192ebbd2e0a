"""The model's own ROC: the path of (F, H) as the criterion sweeps the whole axis.

Lapses and recollection stop that path short of the corners, and straight lines complete it.
"""

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.posterior.observers import Observers, threshold_for

_NODES = 64
_REACH = 7.0  # in z scores: the area further out is below 2e-12


def hit_rate_at(observers: Observers, false_alarms: float) -> Floats:
    if false_alarms in (0, 1):
        (least, _), (strictest, _) = _ends(observers)
        return np.where(least > 0, false_alarms, np.maximum(strictest, false_alarms))
    (least, most), (strictest, laxest) = _ends(observers)
    share = np.clip((false_alarms - least) / (most - least), 0, 1)
    inside = observers.rate(1, threshold_for(observers.noise, share))
    with np.errstate(all="ignore"):
        before = strictest * false_alarms / least
        after = 1 - (1 - laxest) * (1 - false_alarms) / (1 - most)
    return np.select([false_alarms < least, false_alarms > most], [before, after], inside)


def area(observers: Observers, limit: float = 1.0) -> Floats:
    """The area under the ROC over false-alarm rates from 0 to `limit`."""
    bends = {"lapse", "recollection", "attention", "floor"} & observers.extras[1].keys()
    if limit == 1 and observers.noise == "normal" and not bends:
        spread = np.hypot(1, np.exp(observers.log_sigma))
        return np.asarray(scipy.special.ndtr(observers.dprime / spread))
    (least, most), (strictest, laxest) = _ends(observers)
    end = hit_rate_at(observers, limit)
    before = np.minimum(least, limit) * np.where(limit < least, end, strictest) / 2
    after = np.maximum(limit - most, 0) * (laxest + end) / 2
    share = np.clip((limit - least) / (most - least), 0, 1)
    return np.asarray(before + (most - least) * _integral(observers, share) + after)


def _ends(observers: Observers) -> list[tuple[Floats, Floats]]:
    """F and then H, each at the strictest criterion and at the laxest."""
    return [(observers.rate(side, np.inf), observers.rate(side, -np.inf)) for side in (0, 1)]


def _integral(observers: Observers, share: Floats) -> Floats:
    """∫ H dp up to `share`, where p is the noise above the criterion. It is smooth in z(p)."""
    if np.ptp(share) == 0:
        share = np.asarray(share.flat[0])
    top = np.minimum(scipy.special.ndtri(np.maximum(share, 1e-300)), _REACH)
    half = (top - np.minimum(top - 3, -_REACH)) / 2
    total = np.zeros_like(observers.dprime)
    for node, weight in zip(*np.polynomial.legendre.leggauss(_NODES), strict=True):
        z = top + half * (node - 1)
        hits = observers.rate(1, threshold_for(observers.noise, scipy.special.ndtr(z)))
        total += weight * half * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) * hits
    return total
