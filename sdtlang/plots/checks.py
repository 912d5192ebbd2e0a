"""Whether to believe a fit: predictive checks of the model, and traces of the sampler."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlang import posterior as answers
from sdtlang.arrays import Floats
from sdtlang.errors import Error, Note
from sdtlang.plots import style
from sdtlang.plots.half_eyes import MOST_ROWS, chosen_parameters
from sdtlang.plots.lettering import (
    MOST_PANELS,
    finished,
    line_count,
    name_rows,
    numbered,
    title_panels,
    wrapped,
)
from sdtlang.plots.pooling import rate_name
from sdtlang.posterior import Posterior, Table
from sdtlang.posterior.request import By, listed

_MOST_TRACES = 48
_LONGEST_TRACE = 4000
_SIDES = ("Noise trials", "Signal trials")


@dataclass(frozen=True, eq=False)
class _Rates:
    """`values` is condition × side × response × (observed, mean, lower, upper), with gaps."""

    names: list[str]
    sides: tuple[str, ...]
    values: Floats


def check(
    posterior: Posterior,
    by: By = None,
    *,
    prior: bool = False,
    draws: int = 1000,
    seed: int = 0,
    level: float = 0.95,
) -> style.Figure:
    """Observed response rates beside those of data simulated from the posterior, or the `prior`.

    The options are those of `Fit.check_rates`. With too many conditions to name, the observed rates
    are drawn against the predicted ones.
    """
    signal, categories = posterior.design.signal, posterior.ir.categories
    by = [name for name in listed(by) if not (signal and name == signal.name)]
    table = answers.check_rates(posterior, by, prior=prior, draws=draws, seed=seed, level=level)
    rates = _arranged(posterior, table)
    predicted = f"{'Prior prediction' if prior else 'Predicted'}, {100 * level:g}%"
    name = rate_name(posterior, "Share of responses")
    if len(rates.names) > (MOST_ROWS if len(categories) == 2 else MOST_PANELS):
        page = _against(rates, predicted, name)
    elif len(categories) == 2:
        page = _in_rows(rates, predicted, name)
    else:
        page = _in_panels(rates, predicted, name, categories)
    caption = (
        f"{'Prior' if prior else 'Posterior'} predictive check: the observed rates, with the means "
        f"and the central {100 * level:g}% of those in data simulated for the same trials."
    )
    return finished(page, caption, table.notes, posterior)


def _arranged(posterior: Posterior, table: Table) -> _Rates:
    signal, count = posterior.design.signal, len(posterior.ir.categories)
    responses = 1 if count == 2 else count
    labels = pd.DataFrame(table.iloc[::responses, : list(table.columns).index("trials") - 1])
    side = np.zeros(len(labels), bool)
    if signal is not None:
        side = (labels.pop(labels.columns[-1]) == signal.signal_label).to_numpy(bool)
    rows, names = numbered(labels)
    values = np.full((len(names), 2 if signal else 1, responses, 4), np.nan)
    numbers = table[["observed", "mean", "lower", "upper"]].to_numpy()
    values[rows, side.astype(np.intp)] = numbers.reshape(-1, responses, 4)
    return _Rates(names, _SIDES if signal else ("",), values)


def _marks(panel: Axes, place: Floats, values: Floats, predicted: str, *, upright: bool) -> None:
    observed, mean, lower, upper = values.T
    bars = panel.vlines if upright else panel.hlines
    bars(place, lower, upper, color=style.COLOURS[3], linewidth=6, alpha=0.7, label=predicted)
    order = 1 if upright else -1
    tick = "_" if upright else "|"
    panel.plot(*(place, mean)[::order], tick, color=style.COLOURS[0], markersize=9, label="Mean")
    panel.plot(*(place, observed)[::order], "o", color=style.INK, markersize=4, label="Observed")


def _in_rows(rates: _Rates, predicted: str, name: str) -> style.Figure:
    names, values, sides = rates.names, rates.values[:, :, 0], rates.sides
    if len(names) == 1 and len(sides) == 2:
        names, values, sides = list(sides), values.swapaxes(0, 1), (names[0],)
    height = 1 + len(names) * (0.15 * line_count(names) + (0.2 if len(names) < 20 else 0.03))
    page, axes = style.panels(len(sides), size=(4.2 if len(sides) == 1 else 2.9, max(height, 1.7)))
    for side, panel in enumerate(axes):
        _marks(
            panel, -np.arange(len(names), dtype=float), values[:, side], predicted, upright=False
        )
        panel.set(xlabel=name, ylim=(0.4 - len(names), 0.6))
        panel.use_sticky_edges = False
    title_panels(page, axes, sides)
    name_rows(page, axes, names)
    style.legend(page, axes)
    return page


def _in_panels(
    rates: _Rates, predicted: str, name: str, categories: tuple[str, ...]
) -> style.Figure:
    count, sides = len(rates.names), len(rates.sides)
    columns = 4 if sides == 2 and count > 3 else 2 if sides == 2 else 3
    size = (3.2, 2.8 if count == 1 else 2.2)
    page, axes = style.panels(count * sides, columns=columns, size=size, share_y=True)
    x, step = np.arange(len(categories), dtype=float), -(-len(categories) // 12)
    ticks = [style.label(category, 16) for category in categories[::step]]
    is_long = sum(map(len, ticks)) > 26
    for panel, values in zip(axes, rates.values.reshape(len(axes), len(x), 4), strict=True):
        _marks(panel, x, values, predicted, upright=True)
        panel.set_xticks(x[::step], ticks, rotation=90 * is_long)
        panel.set_xlim(-0.6, len(x) - 0.4)
    for panel in axes[::columns]:
        panel.set_ylabel(name)
    for panel in axes[-columns:]:
        panel.set_xlabel("Rating")
    axes[0].set_ylim(bottom=0)
    page.set_figheight(page.get_figheight() * (1.4 if is_long else 1))
    title_panels(page, axes, [f"{n}\n{side}".strip() for n in rates.names for side in rates.sides])
    style.legend(page, axes)
    return page


def _against(rates: _Rates, predicted: str, name: str) -> style.Figure:
    page, axes = style.panels(len(rates.sides), size=(3.8, 3.7), share_x=True, share_y=True)
    for side, panel in enumerate(axes):
        observed, mean, lower, upper = rates.values[:, side].reshape(-1, 4).T
        order = np.argsort(mean)
        panel.vlines(mean, lower, upper, color=style.COLOURS[3], alpha=0.5, lw=1, label=predicted)
        panel.plot(mean[order], mean[order], color=style.COLOURS[0], linewidth=1, label="Mean")
        panel.plot(mean, observed, ".", color=style.INK, markersize=4, label="Observed")
        panel.set(xlabel=f"{name}, mean prediction")
    axes[0].set_ylabel(name)
    title_panels(page, axes, rates.sides)
    style.legend(page, axes)
    return page


def traces(posterior: Posterior, names: By = None) -> style.Figure:
    """Each chain's draws of the parameters whose names start with any of `names`.

    By default these are all the parameters, or the 12 with the highest R-hat or the lowest ESS.
    """
    table = chosen_parameters(posterior, names)
    table, notes = table[table["sd"] > 0], list(table.notes)
    if table.empty:
        raise Error("these parameters are constants, so they have no traces")
    if not names and len(table) > MOST_PANELS:
        notes.append(Note(f"the {MOST_PANELS} worst of {len(table)} parameters by R-hat and ESS"))
        ess = table[["ess_bulk", "ess_tail"]].min(axis=1)
        worst = np.minimum(ess.rank(na_option="top"), (-table["rhat"]).rank(na_option="top"))
        table = table.iloc[np.sort(np.argsort(worst, kind="stable")[:MOST_PANELS])]
    if len(table) > _MOST_TRACES:
        message = f"`names` picks {len(table):,} parameters, and there is room for {_MOST_TRACES}"
        raise Error(message)
    page, axes = style.panels(len(table), size=(3.3, 1.5), share_x=True)
    chains = table.draws.reshape(len(table), posterior.chains, -1)
    length, places = chains.shape[2], range(posterior.chains)
    kept = np.arange(0, length, -(-length // _LONGEST_TRACE))
    for panel, draws in zip(axes, chains, strict=True):
        # Side by side, since lines this dense cannot be told apart in grey when they overlap.
        for place, chain in enumerate(draws):
            x = place + 0.54 + 0.92 * kept / length
            panel.plot(x, chain[kept], color=style.look(place).colour, linewidth=0.35)
        panel.axhline(draws.mean(), color=style.GUIDE, linewidth=0.8, zorder=0)
        panel.set_xticks([place + 1 for place in places][:: -(-len(places) // 12)])
        panel.margins(x=0.01)
        panel.locator_params(axis="y", nbins=4)
    for panel in axes[-3:]:
        panel.set_xlabel(f"Chain ({length:,} draws each)")
    figures = table[["parameter", "rhat", "ess_bulk"]].itertuples(index=False)
    titles = [f"{wrapped(n, 38)}\nR-hat {rhat:.3f}, ESS {ess:,.0f}" for n, rhat, ess in figures]
    title_panels(page, axes, titles)
    caption = "The chains after warm-up, side by side, with each parameter's R-hat and bulk ESS."
    return finished(page, caption, notes, posterior)
