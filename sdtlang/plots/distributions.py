"""The distributions of evidence on noise and signal trials, with the criterion."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np
import scipy
from matplotlib.axes import Axes

from sdtlang import posterior as answers
from sdtlang.arrays import Floats
from sdtlang.errors import Error
from sdtlang.expr import ONE, ZERO, Const, Expr, Ref, evaluate
from sdtlang.families import NOISES, Latent, Observer
from sdtlang.options import check_share
from sdtlang.plots import style
from sdtlang.plots.lettering import (
    MOST_PANELS,
    check_size,
    condition_names,
    conditions_of,
    finished,
    number,
    title_panels,
)
from sdtlang.posterior import Posterior
from sdtlang.posterior.request import At, By

_X = Ref("local", "x")
_LARGEST = 100
_TITLE_WIDTH = 37
_SYMBOLS = {
    "dprime": "d′",
    "c": "c",
    "k": "k",
    "sigma": "σ",
    "meta_dprime": "meta-d′",
    **{name: name for name in ("recollection", "attention", "lapse", "floor", "ceiling")},
    "accuracy": "accuracy",
}
_NOISE, _SIGNAL = style.Look(style.COLOURS[1], (0, (5, 2)), ""), style.look(0)


def evidence(
    posterior: Posterior | None = None,
    by: By = None,
    *,
    at: At = None,
    dprime: float | None = None,
    c: float | None = None,
    k: float | None = None,
    sigma: float | None = None,
    hit_rate: float | None = None,
    false_alarm_rate: float | None = None,
) -> style.Figure:
    """The evidence distributions and the criterion, with hits and false alarms shaded.

    From a fit there is a panel for each condition, with `by` and `at` as in `sdt`. With no fit,
    give `dprime` and one of `c` and `k`, or `hit_rate` and `false_alarm_rate`; either may have
    `sigma`, the signal's SD.
    """
    numbers = {"dprime": dprime, "c": c, "k": k, "sigma": sigma}
    numbers |= {"hit_rate": hit_rate, "false_alarm_rate": false_alarm_rate}
    given = {name: value for name, value in numbers.items() if value is not None}
    if posterior is None and not by and not at:
        page = _figure([_completed(given)], [""], Latent("normal", ZERO, (ZERO,)))
        return finished(page, "Normal evidence distributions and the criterion.", [], None)
    if given or not isinstance(posterior, Posterior):
        hint = "numbers go by name, as in evidence(dprime=1.5, c=0.2); `by` and `at` need a fit"
        raise Error("this figure takes either a fit or bare numbers", hint=hint)

    table = answers.sdt(posterior, by, at=at)
    quantities = list(dict.fromkeys(table["quantity"]))
    if "dprime" not in quantities:
        raise Error("a stimulus that is always signal or always noise has only one distribution")
    means = table["mean"].to_numpy().reshape(len(quantities), -1).T
    check_size(len(means), MOST_PANELS, "use `caterpillar`")
    if not np.isfinite(means).all():
        raise Error("the formula has no value here", hint="choose covariate values with `at`")
    page = _figure(
        [dict(zip(quantities, row, strict=True)) for row in means],
        condition_names(conditions_of(table).iloc[: len(means)], 40),
        posterior.ir.likelihood.latent,
    )
    caption = "Evidence distributions, drawn at the posterior means that are given above them."
    return finished(page, caption, table.notes, posterior)


def _completed(given: Mapping[str, float]) -> dict[str, float]:
    """All the numbers of the Gaussian model, from those that fix it."""
    for name, value in given.items():
        if not isinstance(value, Real) or not abs(value) <= _LARGEST:
            raise Error(f"`{name}` must be a number from −{_LARGEST} to {_LARGEST}, not {value!r}")
    if (sigma := given.get("sigma", 1.0)) < 1 / _LARGEST:
        raise Error(f"`sigma` must be at least {1 / _LARGEST}, not {sigma!r}")
    match sorted(given.keys() - {"sigma"}):
        case ["c", "dprime"]:
            dprime, k = given["dprime"], given["c"] + given["dprime"] / 2
        case ["dprime", "k"]:
            dprime, k = given["dprime"], given["k"]
        case ["false_alarm_rate", "hit_rate"] as rates:
            for name in rates:
                check_share(name, given[name])
            z_f, z_h = scipy.special.ndtri([given[name] for name in rates])
            dprime, k = sigma * z_h - z_f, -z_f
        case _:
            raise Error(
                "give a fit, or `dprime` with one of `c` and `k`, or `hit_rate` with "
                "`false_alarm_rate`",
                hint="c is measured from the midpoint of the two means, and k from the noise mean",
            )
    values = {**given, "dprime": dprime, "c": k - dprime / 2, "k": k}
    observer = _observer(values, "normal")
    for name, side in (("false_alarm_rate", ZERO), ("hit_rate", ONE)):
        values[name] = float(evaluate(observer.yes_rate(Const(k), side), {}))
    return values


def _observer(values: Mapping[str, float], noise: str) -> Observer:
    extras = {
        name: Const(scipy.special.logit(values[name]))
        for name in ("attention", "recollection")
        if name in values
    }
    return Observer(noise, Const(values["dprime"]), Const(math.log(values.get("sigma", 1))), extras)


def _figure(conditions: list[dict[str, float]], names: list[str], latent: Latent) -> style.Figure:
    noise = latent.noise
    columns = 3 if len(conditions) % 3 == 0 else 2
    size = (5.2, 2.9) if len(conditions) == 1 else (3.7, 2.3)
    page, axes = style.panels(len(names), columns=columns, size=size, share_x=True, share_y=True)
    x = _axis(conditions, noise)
    for panel, values in zip(axes, conditions, strict=True):
        observer = _observer(values, noise)
        below = [evaluate(observer.mass(None, _X, side), {_X: x}) for side in (ZERO, ONE)]
        if "k" in values:
            _detection(panel, x, below, values, latent)
        else:
            _forced_choice(panel, x, below, latent.alternatives)
        panel.set(xlim=(x[0], x[-1]), yticks=[])
        panel.spines["left"].set_visible(False)
    axes[0].set_ylim(0, 1.06 * max(panel.dataLim.y1 for panel in axes))
    for panel in axes[-columns:]:
        panel.set_xlabel("Evidence (noise SDs)" if noise == "normal" else "Evidence")
    titles = [f"{name}\n{_numbers(v)}".strip() for name, v in zip(names, conditions, strict=True)]
    title_panels(page, axes, titles)
    style.legend(page, axes)
    return page


def _axis(conditions: list[dict[str, float]], noise: str) -> Floats:
    low, high = evaluate(NOISES[noise].quantile(_X), {_X: np.array([0.001, 0.999])})
    ends = [low, high]
    for values in conditions:
        ends += [values["dprime"] + values.get("sigma", 1) * end for end in (low, high)]
        ends += [x + shift for x in (values.get("k", 0), *_thresholds(values)) for shift in (-1, 1)]
    return np.linspace(min(ends), max(ends), 801)


def _thresholds(values: Mapping[str, float]) -> list[float]:
    if "meta_dprime" in values:
        return []  # they lie on the metacognitive observer's axis, which is not drawn
    return [value for name, value in values.items() if name.startswith("threshold[")]


def _detection(
    panel: Axes, x: Floats, below: list[Floats], values: Mapping[str, float], latent: Latent
) -> None:
    noise, signal = (np.gradient(each, x) for each in below)
    panel.plot(x, noise, **_NOISE.line, label="Noise")
    name = "Signal, not recollected" if "recollection" in values else "Signal"
    panel.plot(x, signal, **_SIGNAL.line, label=name)
    beyond = np.append(values["k"], x[x > values["k"]])
    # With lapses and the like, some "yes" responses do not come from the evidence at all.
    source = " from evidence" if latent.extras.keys() - {"attention", "mratio"} else ""
    hits, false_alarms = np.interp(beyond, x, signal), np.interp(beyond, x, noise)
    panel.fill_between(beyond, hits, **_SIGNAL.band, label=f"Hits{source}")
    panel.fill_between(
        beyond,
        false_alarms,
        facecolor=(_NOISE.colour, 0.25),
        edgecolor="#8A5F00",
        hatch="////",
        linewidth=0,
        label=f"False alarms{source}",
    )
    panel.axvline(values["k"], color=style.INK, linewidth=1.4, label="Criterion")
    for threshold in _thresholds(values):
        panel.axvline(threshold, color=style.INK, linewidth=0.8, ls=":", label="Rating thresholds")


def _forced_choice(panel: Axes, x: Floats, below: list[Floats], size: Expr | None) -> None:
    distractor, target = (np.gradient(each, x) for each in below)
    panel.plot(x, distractor, **_NOISE.line, label="A distractor")
    if isinstance(size, Const) and size.value > 2:
        largest = np.gradient(below[0] ** (size.value - 1), x)
        name = f"Largest of {size.value - 1:g} distractors"
        panel.plot(x, largest, **style.look(2).line, label=name)
    panel.plot(x, target, **_SIGNAL.line, label="The target")
    panel.fill_between(x, target, **_SIGNAL.band)


def _numbers(values: Mapping[str, float]) -> str:
    parts = [f"{s} = {number(values[name])}" for name, s in _SYMBOLS.items() if name in values]
    if "hit_rate" in values:
        parts.append(f"H = {number(values['hit_rate'])},  F = {number(values['false_alarm_rate'])}")
    lines = [""]
    for part in parts:
        if len(lines[-1] + part) > _TITLE_WIDTH:
            lines.append("")
        lines[-1] += f"{part},  "
    return "\n".join(line.rstrip(", ") for line in lines)
