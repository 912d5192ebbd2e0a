"""The responses that were given in each of the conditions that a table of estimates is about."""

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats
from sdtlang.design import Design
from sdtlang.posterior.detection import with_kinds
from sdtlang.posterior.reference import reference_grid
from sdtlang.posterior.request import At, By
from sdtlang.posterior.variables import Variables


def observed_counts(design: Design, by: By, at: At) -> tuple[pd.DataFrame, Floats]:
    """The conditions, in the order of `sdt`, and their counts as condition × side × response.

    A column that does not split one side, as the kind of signal does not split the noise, leaves
    all of that side's trials to each condition.
    """
    conditions = reference_grid(design, with_kinds(design, by, at), at).labels
    variables = Variables(design)
    assert design.signal is not None
    sides = [~design.signal.is_signal, design.signal.is_signal]
    axes = [variables.axis(name) for name in conditions.columns]
    seen = [[set(axis.codes[side].tolist()) for side in sides] for axis in axes]
    places = [{label: code for code, label in enumerate(axis.labels)} for axis in axes]
    counts = np.zeros((len(conditions), 2, len(design.ir.categories)))
    for row, values in enumerate(conditions.to_numpy(dtype=object)):
        for side, trials in enumerate(sides):
            for axis, levels, place, value in zip(axes, seen, places, values, strict=True):
                code = place.get(value, -1)
                is_other_side = code in levels[1 - side] and not levels[0] & levels[1]
                if len(levels[side]) > 1 and not is_other_side:
                    trials = trials & (axis.codes == code)
            counts[row, side] = design.ir.rows.counts[trials].sum(axis=0)
    return conditions, counts


def share_of_yes(categories: int) -> Floats:
    """How much each response counts as "yes": the upper half of a scale, and half of its middle."""
    return np.clip(np.arange(categories) + 1 - categories / 2, 0, 1)
