"""Leave-one-trial-out cross-validation, and the comparison of models by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats, Indices
from sdtlang.errors import Error, Note
from sdtlang.optimize.collapse import merge_rows
from sdtlang.posterior.batches import by_rows
from sdtlang.posterior.psis import leave_one_out
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.tables import Table, make_table

_FEWEST_DRAWS = 25
_UNIT = Note("one trial is left out at a time, so this is about new trials of the same people")


@dataclass(frozen=True, eq=False)
class _Pointwise:
    """An entry for each response that a data row has, which stands for `trials` equal trials."""

    row: Indices
    category: Indices
    trials: Floats
    elpd: Floats
    penalty: Floats
    k: Floats
    limit: float  # of k, for this many draws

    @property
    def unreliable(self) -> float:
        return float(self.trials[self.k > self.limit].sum())

    def total(self, values: Floats) -> tuple[float, float]:
        """The sum over trials, and its standard error."""
        count, total = self.trials.sum(), self.trials @ values
        variance = (
            self.trials @ (values - total / count) ** 2 / (count - 1) if count > 1 else np.nan
        )
        return float(total), float(np.sqrt(count * variance))

    def cautions(self) -> list[Note]:
        if not self.unreliable:
            return []
        return [
            Note(
                f"{self.unreliable:,.0f} of {self.trials.sum():,.0f} trials have a Pareto k above "
                f"{self.limit:.2g}, so LOO may be too hopeful about them",
                hint="each has much influence on the fit: look at them with `pointwise`",
                warning=True,
            )
        ]


_REMEMBERED: WeakKeyDictionary[Posterior, _Pointwise] = WeakKeyDictionary()


def _pointwise(posterior: Posterior) -> _Pointwise:
    if posterior in _REMEMBERED:
        return _REMEMBERED[posterior]
    ir, parameters = posterior.ir, posterior.parameters
    if len(parameters) < _FEWEST_DRAWS:
        raise Error(f"LOO needs at least {_FEWEST_DRAWS} draws", hint="fit again with more")
    if posterior.design.model.sampler.prior_only:
        raise Error("LOO needs a fit to the data, and this one drew from the prior alone")
    rows, kind = merge_rows(ir.rows)
    results = np.full((3, *rows.counts.shape), np.nan)
    for response, expression in enumerate(ir.likelihood.log_probabilities):
        seen = np.flatnonzero(rows.counts[:, response])
        parts = by_rows(ir, rows.take(seen), parameters, [expression], _left_out)
        results[:, seen, response] = np.hstack([np.empty((3, 0)), *parts])
    row, category = np.nonzero(ir.rows.counts)
    elpd, fitted, k = results[:, kind[row], category]
    limit = min(1 - 1 / np.log10(len(parameters)), 0.7)
    trials = ir.rows.counts[row, category]
    _REMEMBERED[posterior] = _Pointwise(row, category, trials, elpd, fitted - elpd, k, limit)
    return _REMEMBERED[posterior]


def _left_out(_: slice, log_likelihood: Floats) -> Floats:
    return np.array(leave_one_out(log_likelihood[:, 0]))


def loo(posterior: Posterior, *, pointwise: bool = False) -> Table:
    """PSIS-LOO with one trial left out at a time, also when a row counts many trials.

    With `pointwise`, each response in each data row, with the values for one of its `trials`.
    """
    each = _pointwise(posterior)
    notes = [_UNIT, *each.cautions(), *posterior.cautions]
    if pointwise:
        labels = posterior.design.data.iloc[each.row]
        responses = np.array(posterior.ir.categories)[each.category]
        labels.insert(labels.shape[1], "response", responses, allow_duplicates=True)
        names = ("trials", "elpd_loo", "p_loo", "pareto_k")
        values = (each.trials, each.elpd, each.penalty, each.k)
        return make_table(labels, dict(zip(names, values, strict=True)), notes)
    return make_table(pd.DataFrame(index=[0]), _columns([_totals(each)]), notes)


def _totals(each: _Pointwise) -> dict[str, float]:
    elpd, error = each.total(each.elpd)
    return {
        "elpd_loo": elpd,
        "se": error,
        "p_loo": each.total(each.penalty)[0],
        "looic": -2 * elpd,
        "trials": float(each.trials.sum()),
        "high_k": each.unreliable,
    }


def _columns(rows: Sequence[Mapping[str, float]]) -> dict[str, list[float]]:
    return {name: [row[name] for row in rows] for name in rows[0]}


def compare(*fits: Posterior | Sequence[Posterior] | Mapping[str, Posterior]) -> Table:
    """Fits of the same trials, from the best by LOO, with each one's difference from it.

    Give the fits themselves, a list of them, or a dictionary that names them.
    """
    named = _named(fits)
    first = next(iter(named))
    for name, fit in named.items():
        _check_same_trials(first, named[first], name, fit)
    scores = {name: _pointwise(fit) for name, fit in named.items()}
    order = sorted(scores, key=lambda name: -scores[name].total(scores[name].elpd)[0])
    best, rows, notes = scores[order[0]], [], [_UNIT]
    for name in order:
        difference, error = best.total(scores[name].elpd - best.elpd)
        rows.append({"elpd_diff": difference, "se_diff": error, **_totals(scores[name])})
        for note in (*scores[name].cautions(), *named[name].cautions):
            notes.append(Note(f"{name}: {note.message}", note.span, note.hint, note.warning))
    return make_table(pd.DataFrame({"model": order}), _columns(rows), notes)


def _named(
    fits: Sequence[Posterior | Sequence[Posterior] | Mapping[str, Posterior]],
) -> dict[str, Posterior]:
    given = fits[0] if len(fits) == 1 and isinstance(fits[0], list | tuple | Mapping) else fits
    values = list(given.values() if isinstance(given, Mapping) else given)
    posteriors = [fit for fit in values if isinstance(fit, Posterior)]
    if len(values) < 2 or len(posteriors) < len(values):
        raise Error("`compare` needs two or more fits", hint="as in compare(first, second)")
    if isinstance(given, Mapping):
        return dict(zip(map(str, given), posteriors, strict=True))
    names = [PurePath(fit.design.model.source.name).stem for fit in posteriors]
    if len(set(names)) < len(names):
        names = [f"model {place + 1}" for place in range(len(names))]
    return dict(zip(names, posteriors, strict=True))


def _check_same_trials(name: str, fit: Posterior, other_name: str, other: Posterior) -> None:
    data, other_data = fit.design.data, other.design.data
    if np.array_equal(fit.ir.rows.counts, other.ir.rows.counts):
        return
    sizes = f"they have {len(data):,} and {len(other_data):,} rows"
    raise Error(
        f"`{name}` and `{other_name}` were not fitted to the same responses in the same rows",
        hint=(sizes if len(data) != len(other_data) else "their responses differ")
        + "; give both the same data, filters and response, with no missing predictors",
    )
