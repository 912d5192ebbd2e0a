"""Which factors of the grid can be crossed, where covariates sit, and which noise trials go with
which signal trials.

With `signal(cond != "new")` and `~ cond * group`, the signal and `cond` are one bundle, with the
three combinations that occur. `group` is another, and bundles are crossed.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats, Indices
from sdtlang.errors import Error, Note
from sdtlang.posterior.variables import Axis, Variables, combinations, determine, determiners

Bundle = list[Axis]

_FEWEST_TO_SEE_A_CURVE = 4  # a parabola passes through any three points


def joined(bundles: Iterable[Bundle], tie: Collection[Axis]) -> list[Bundle]:
    """The bundles, with all that hold one of these axes made into one."""
    tied: Bundle = []
    others = []
    for bundle in bundles:
        if any(axis in tie for axis in bundle):
            tied += bundle
        else:
            others.append(bundle)
    return [tied, *others] if tied else others


def ties(variables: Variables, axes: Sequence[Axis]) -> Iterator[Sequence[Axis]]:
    """Sets of axes that are not free to vary apart."""
    for first, second in permutations(axes, 2):
        if first.sources & second.sources or determine([first], second.codes):
            yield first, second
    for axis in axes:
        if axis.is_numeric and len(axis.labels) == 2:
            # It may be a product of others, worked out before the data were read.
            others = [other for other in axes if not other.sources & axis.sources]
            yield [axis, *(determiners(others, axis.codes) or ())]
        if variables.signal and (
            not is_shared(axis, variables.signal)
            or None in axis.labels
            or axis.sources <= variables.on_signal_only
        ):
            yield axis, variables.signal


def levels_by_side(axis: Axis, signal: Axis) -> tuple[Indices, Indices]:
    return np.unique(axis.codes[signal.codes == 0]), np.unique(axis.codes[signal.codes == 1])


def is_shared(axis: Axis, signal: Axis) -> bool:
    """Whether an axis tells conditions apart, rather than kinds of signal or of noise."""
    return len(np.intersect1d(*levels_by_side(axis, signal))) > 1


@dataclass(frozen=True, eq=False)
class Held:
    """A covariate's value for each data row's cell, which depends only on the axes `given`."""

    values: Floats
    given: Sequence[Axis]
    note: Note | None = None


def hold(variables: Variables, name: str, axes: Sequence[Axis], own: Sequence[Axis]) -> Held:
    """`own` are the axes that tell one participant's or stimulus's conditions apart."""
    values = variables.design.data[name].to_numpy(float, na_value=np.nan)
    codes = pd.factorize(values)[0]
    if own and determine(own, codes):
        return Held(values, own)
    if (fixing := determiners(axes, codes)) is not None:
        return Held(values, fixing)
    given = [axis for axis in axes if name in axis.sources]
    sides = variables.varying_sides(name)
    if variables.signal and (not all(sides) or variables.separates(name)):
        given = list(dict.fromkeys([variables.signal, *given]))
    first, kind = combinations(given, len(values))
    # A cell whose rows all have zero weight still needs a value.
    weights = np.where(np.isnan(values), 0, variables.design.trials + 1e-100)
    # Measured from a value of the cell's own, a constant keeps every digit.
    origin = np.nan_to_num(values[first])
    sums = np.bincount(kind, weights * np.nan_to_num(values - origin[kind]))
    with np.errstate(invalid="ignore"):
        means = origin + sums / np.bincount(kind, weights)
    shown = np.where(np.abs(means) < 1e-9 * np.nanmax(np.abs(values)), 0, means)
    if not given:
        where = f", {shown[0]:.4g}"
    elif given == [variables.signal] and not all(sides):
        mean = shown[kind[given[0].codes == sides[1]][0]]
        where = f" on {'signal' if sides[1] else 'noise'} trials, {mean:.4g}"
    else:
        where = " within each level of " + " and ".join(f"`{axis.name}`" for axis in given)
    return Held(means[kind], given, Note(f"`{name}` is held at its mean{where}"))


def followers(variables: Variables, name: str) -> list[str]:
    """Covariates that the data hold as this one's product with factors, or as its square."""
    data = variables.design.data
    others = [other for other in variables.covariates if other != name]
    if not others or name not in variables.covariates:
        return []
    axes = [axis for axis in variables.factors.values() if not axis.sources & {name, *others}]
    cells = combinations([*axes, *filter(None, [variables.signal])], len(data))[1]
    return [
        other
        for other in others
        if _is_quadratic(data[[name, other]].astype(float).assign(**{" cell": cells}))
    ]


def _is_quadratic(frame: pd.DataFrame) -> bool:
    """Whether the second column is an exact, varying function of the first within each cell."""
    varies = False
    for _, cell in frame.dropna().drop_duplicates().groupby(" cell"):
        x, y = cell.to_numpy()[:, :2].T
        if len(np.unique(x)) < len(x):
            return False
        if len(x) >= _FEWEST_TO_SEE_A_CURVE and np.ptp(y):
            if np.abs(np.polynomial.Polynomial.fit(x, y, 2)(x) - y).max() > 1e-6 * np.ptp(y):
                return False
            varies = True
    return varies


def check_held(variables: Variables, held: Mapping[str, Held], axes: Sequence[Axis]) -> None:
    """With `far = abs(x) > 1`, the mean of `x` on far trials may not itself be far."""
    data = variables.design.data.assign(**{name: each.values for name, each in held.items()})
    moved = Variables(replace(variables.design, data=data))
    for name, each in held.items():
        if not each.note or not (readers := [axis for axis in axes if name in axis.sources]):
            continue
        for axis in readers:
            if axis is variables.signal:
                same = np.array_equal(moved.design.is_signal(data), axis.codes)
            else:
                after = moved.factors.get(axis.name) or moved.axis(axis.name)
                same = np.array_equal(after.codes, axis.codes)
            if not same:
                message = f"`{name}` has no mean that fits each level of `{axis.name}`"
                raise Error(message, hint="give its values with `at`")


@dataclass(frozen=True, eq=False)
class Pairs:
    """Data rows that show the signal's bundle: each kind of signal with the noise that it is set
    against. The weights of each kind of signal add up to one."""

    noise: Indices
    signal: Indices
    weights: Floats


def pair_up(bundle: Bundle, signal: Axis, by: Collection[Axis]) -> Pairs:
    rows = combinations(bundle, len(signal.codes))[0]
    noise, signals = (rows[signal.codes[rows] == side] for side in (0, 1))
    shared = [axis for axis in bundle if is_shared(axis, signal)]
    sizes_only = [size for axis in bundle if (size := _unsigned(axis, signal))]
    # Where a column is the signal times a factor, no noise trial is alike in every way.
    preferences: tuple[Bundle, ...] = (
        shared + sizes_only,
        shared,
        [axis for axis in shared if axis in by],
        [],
    )
    kinds = [combinations(alike, len(signal.codes))[1] for alike in preferences]
    partners = [
        next(found for kind in kinds if len(found := noise[kind[noise] == kind[row]]))
        for row in signals
    ]
    sizes = np.array([len(each) for each in partners])
    return Pairs(np.concatenate(partners), np.repeat(signals, sizes), np.repeat(1 / sizes, sizes))


def _unsigned(axis: Axis, signal: Axis) -> Axis | None:
    """The size of a number whose sign is the signal, so that +2 is set against −2."""
    if not axis.is_numeric or None in axis.labels:
        return None
    values = np.array(axis.labels, dtype=float)
    noise, signals = (values[levels] for levels in levels_by_side(axis, signal))
    if is_shared(axis, signal) or not np.array_equal(noise, -signals[::-1]):
        return None
    return replace(axis, codes=np.unique(np.abs(values), return_inverse=True)[1][axis.codes])
