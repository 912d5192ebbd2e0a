"""The table of SDT quantities, and the model's ROC."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy

from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.options import check_share
from sdtlang.posterior.areas import hit_rate_at
from sdtlang.posterior.observers import observe
from sdtlang.posterior.quantities import ON_THE_EVIDENCE_AXIS
from sdtlang.posterior.reading import (
    Average,
    Reading,
    Rope,
    check_rows,
    context_notes,
    read,
    share_in_rope,
)
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.reference import reference_grid
from sdtlang.posterior.request import At, By, listed
from sdtlang.posterior.tables import (
    Interval,
    Table,
    describe,
    estimates,
    interval_notes,
    make_table,
    stacked,
)
from sdtlang.posterior.variables import Variables


def sdt(
    posterior: Posterior,
    by: By = None,
    *,
    at: At = None,
    quantities: By = None,
    slope: str | None = None,
    average: Average = "typical",
    partial: float | None = None,
    false_alarm_rate: float | None = None,
    base_rate: float | None = None,
    rope: Rope = None,
    level: float = 0.95,
    interval: Interval = "eti",
) -> Table:
    """d′, c, k, the rates, the AUC and the model's other quantities, under any coding.

    Factors that `by` does not name are averaged with equal weights, and covariates sit at their
    means unless `at` gives values, as in `{"age": [20, 60]}`. A grouping factor in `by` gives each
    participant or stimulus. `slope` names a covariate, and gives the change for one unit of it.
    `average` is `"typical"` (group effects at zero) or `"population"` (rates averaged over them).

    `quantities` picks some by name. `partial` adds the area up to that false-alarm rate,
    `false_alarm_rate` the ROC's hit rate there, and `base_rate` the predictive values. `rope` is a
    half-width or two ends, and adds the share of d′, c and k inside. The interval holds `level` of
    the posterior, and is equal-tailed (`"eti"`) or highest-density (`"hdi"`).
    """
    settings = {"partial": partial, "false_alarm_rate": false_alarm_rate, "base_rate": base_rate}
    by = with_kinds(posterior.design, by, at)
    reading = read(posterior, by, at, quantities, slope, average, settings)
    labels = stacked("quantity", list(reading.draws), reading.labels)
    draws = np.concatenate(list(reading.draws.values()))
    numbers = estimates(draws, posterior.chains, level, interval)
    in_rope, rope_notes = share_in_rope(list(labels.iloc[:, 0]), draws, rope)
    numbers |= {} if rope is None else {"in_rope": in_rope}
    notes = [*reading.notes, *_fixed_notes(reading, slope), *rope_notes]
    notes += [*interval_notes(level, interval), *posterior.cautions]
    return make_table(labels, numbers, notes, draws)


def with_kinds(design: Design, by: By, at: At) -> list[str]:
    """`by`, and the factor behind a signal such as `cond != "new"`: each kind has its own d′."""
    variables, names = Variables(design), listed(by)
    if (signal := variables.signal) is None or len(signal.sources) != 1:
        return names
    asked = variables.sources(*map(str, [*names, *listed(at)]))
    for name, axis in variables.factors.items():
        is_behind = axis.sources == signal.sources
        if is_behind and not asked & axis.sources and np.ptp(axis.codes[signal.codes == 1]):
            return [*names, name if name in design.columns else min(axis.sources)]
    return names


def _fixed_notes(reading: Reading, slope: str | None) -> Iterator[Note]:
    for name in ON_THE_EVIDENCE_AXIS:
        if (draws := reading.draws.get(name)) is None or draws.shape[1] < 2:
            continue
        if not np.ptp(draws):
            what = f"the slope of `{name}`" if slope else f"`{name}`"
            yield Note(f"the formula fixes {what} at {draws[0, 0]:.4g}: it is not estimated")
        elif len(draws) > 1 and not slope and np.ptp(draws, axis=0).max() < 1e-12:
            yield Note(f"the formula makes `{name}` the same in every row")


def curve(
    posterior: Posterior,
    by: By = None,
    *,
    at: At = None,
    false_alarm_rates: Sequence[float] | None = None,
    z: bool = False,
    level: float = 0.95,
    interval: Interval = "eti",
) -> Table:
    """The model's ROC for the typical participant: the hit rate, with its band, at each
    false-alarm rate. With `z` it is the zROC, so the estimates are of z(H).

    `by` and `at` are as in `sdt`. The default rates are 49 steps in z(F) from −3 to 3.
    """
    if not posterior.ir.likelihood.latent.thresholds:
        raise Error("a forced-choice model has no criterion, and so no ROC")
    rates = listed(false_alarm_rates) or scipy.special.ndtr(np.linspace(-3, 3, 49)).tolist()
    for rate in rates:
        check_share("false_alarm_rates", rate)
    grid = reference_grid(posterior.design, with_kinds(posterior.design, by, at), at)
    if grid.criterion_only:
        raise Error("a stimulus that is always signal or always noise has no ROC")
    check_rows(len(grid.labels) * len(rates) // 2, len(posterior.parameters))
    observers = observe(grid, posterior.parameters)
    draws = np.stack([hit_rate_at(observers, rate).T for rate in rates], axis=1)
    draws = draws.reshape(-1, len(posterior.parameters))
    if z:
        draws = scipy.special.ndtri(draws.clip(1e-300, 1 - 1e-16))
    along = np.tile(rates, len(grid.labels))
    points = pd.DataFrame(
        {"false_alarm_rate": along, "z_false_alarm_rate": scipy.special.ndtri(along)}
    )
    conditions = grid.labels.loc[grid.labels.index.repeat(len(rates))].reset_index(drop=True)
    notes = [*context_notes(grid), Note(f"the estimates are of {'z(H)' if z else 'the hit rate'}")]
    notes += [*interval_notes(level, interval), *posterior.cautions]
    labels = pd.concat([conditions, points], axis=1)
    return make_table(labels, describe(draws, level, interval), notes, draws)
