"""What the user's own parameters are, in terms of d′, c and k."""

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.ir import Parameters, predict
from sdtlang.model.spec import MEAN, Detection
from sdtlang.posterior.observers import observe
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.reference import reference_grid

_TRIES = 12
_DESCRIPTIONS = {
    "d′": "",
    "c": ", the criterion measured from the midpoint of noise and signal",
    "k": ", the criterion measured from the noise mean",
}


def criterion_meaning(fitted: Posterior | Design) -> list[Note]:
    """Whether each parameter of a nonlinear formula or of `sdt()` is d′, c or k, or a multiple.

    Names count for nothing: the parameters are given arbitrary values, and set beside the
    quantities that then follow from the likelihood.
    """
    design = fitted.design if isinstance(fitted, Posterior) else fitted
    layout, ir = design.layout, design.ir
    names = [name for name in layout.parameters if name != MEAN]
    if isinstance(design.model.family, Detection):
        names = [name for name in names if name in ("dprime", "criterion")]
    if design.signal is None or not names:
        return []
    arbitrary = np.random.default_rng(0).uniform(0.05, 0.45, (_TRIES, len(ir.unknowns)))
    try:
        grid = reference_grid(design)
        parameters = Parameters.typical(ir, arbitrary)
        seen = observe(grid, parameters)
    except Error:
        return []  # asking for the quantities themselves will say why
    expressions = [layout.expressions[name] for name in names]
    values = grid.average(predict(ir, grid.rows()[-1], parameters, expressions))
    notes = [
        Note(f"the parameter `{name}` is {meaning}")
        for name, value in zip(names, values, strict=True)
        if (meaning := _meaning(value.ravel(), seen.dprime.ravel(), seen.k.ravel()))
    ]
    if isinstance(family := design.model.family, Detection) and family.link_dprime == "log":
        notes.insert(0, Note("the parameter `dprime` is log d′"))
    return list(dict.fromkeys(notes))


def _meaning(value: Floats, dprime: Floats, k: Floats) -> str | None:
    quantities = {"d′": dprime, "c": k - dprime / 2, "k": k}
    for symbol, quantity in quantities.items():
        if (weights := _weights(value, quantity)) is not None:
            times = {"1": "", "-1": "−", "0.5": "half of "}.get(text := f"{weights[0]:.4g}")
            if times is None:
                times = f"{text.replace('-', '−')} times "
            return f"{times}{symbol}{_DESCRIPTIONS[symbol] * (not times)}"
    if _weights(np.exp(value), dprime) is not None and np.allclose(np.exp(value), dprime):
        return "log d′"
    if (weights := _weights(value, k, dprime)) is not None:
        first = {"1": "", "-1": "−"}.get(f"{weights[0]:.4g}", f"{weights[0]:.4g}·")
        return f"neither c nor k, but {first}k {'−+'[int(weights[1] > 0)]} {abs(weights[1]):.4g}·d′"
    return None


def _weights(value: Floats, *parts: Floats) -> Floats | None:
    """The weights that make `value` from the parts, if any do so exactly."""
    matrix = np.column_stack(parts)
    if not np.isfinite(matrix).all() or not np.isfinite(value).all() or not np.ptp(value):
        return None
    weights = np.linalg.lstsq(matrix, value)[0].astype(float)
    return weights if np.allclose(matrix @ weights, value, rtol=1e-7, atol=1e-9) else None
