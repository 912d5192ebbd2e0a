"""Where chains start: spread more widely than the pilot's posterior, or R-hat would mean little."""

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.families.likelihood import LARGEST_LOG_P
from sdtlang.ir import predict
from sdtlang.optimize import Plan

_SPREADS = (1.0, 1.0, 0.5, 0.5, 0.2, 0.05, 0.01, 1e-4)


def starting_points(plan: Plan, chains: int, seed: int) -> list[dict[str, Floats]]:
    """A start at which the data are impossible is drawn again, nearer to the centre.

    With none, Stan draws its own.
    """
    random, (coordinates, effects) = np.random.default_rng(seed), plan.whitening.sizes
    ir, observed = plan.ir, plan.ir.rows.counts.T > 0

    def start() -> dict[str, Floats] | None:
        for spread in _SPREADS:
            x = spread * random.uniform(-2, 2, coordinates)
            z = spread * (
                random.normal(size=effects) if plan.warm else random.uniform(-2, 2, effects)
            )
            parameters = plan.whitening.apply(x[None], z[None])
            log_p = predict(ir, ir.rows, parameters, ir.likelihood.log_probabilities)[:, 0][
                observed
            ]
            if ((log_p > -600) & (log_p < LARGEST_LOG_P)).all():
                return {"x": x, "z": z}
        return None

    found = [point for _ in range(chains) if (point := start()) is not None]
    return found if len(found) == chains else []
