"""`simulate`: one data set from a model."""

from typing import Any

import numpy as np
import pandas as pd

from sdtlang.data import Data
from sdtlang.errors import warn
from sdtlang.ir import population_draws
from sdtlang.options import check_count
from sdtlang.studies.experiment import Experiment
from sdtlang.studies.generator import Origin, Setup
from sdtlang.studies.recording import record
from sdtlang.studies.values import Values


def simulate(
    model: Origin,
    data: Data | None = None,
    *,
    values: Values | None = None,
    seed: int | None = None,
    **design: Any,
) -> pd.DataFrame:
    """Data that the model can be fitted to, with the true raw parameters in `attrs["truth"]`.

    `model` is a model or an earlier fit, of which one posterior draw is used. `values` are on the
    SDT scale, as in `{"dprime": 1, "c": 0, "sd(dprime)": 0.4, "sd(c)": 0.2}`, or raw parameters,
    or `"prior"`. Participants and stimuli are always drawn afresh.

    The trials are those of `data`, or else come from the design:

    - `participants`, `stimuli`: a number, or `{column: number}`;
    - `trials`: the number for each participant;
    - `between`, `within`, `between_stimuli`: `{column: levels}`;
    - `ratings`: the scale or its length; `answers`: what stands for "no" and for "yes".
    """
    if seed is not None:
        check_count("seed", seed, 0)
    setup = Setup.of(model, data, values)
    generator, frame, scale = setup.arrange(Experiment.of(design))
    truth, answered = generator.draw(np.random.default_rng(seed))
    result = record(answered, frame, scale, answered.ir.rows.counts).reset_index(drop=True)
    named = population_draws(answered.ir, truth)
    result.attrs = {"truth": {name: float(value[0]) for name, value in named.items()}}
    if setup.cautions:
        result.attrs["notes"] = tuple(setup.cautions)
    warn(setup.cautions, stacklevel=2)
    return result
