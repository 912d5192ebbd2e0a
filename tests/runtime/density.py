"""A program's log density and variables at given values, at full precision.

As in sampling, terms that `~` and `_lupdf` drop are left out of the density.
"""

import numpy as np
from numpy.typing import ArrayLike

from sdtlang.arrays import Floats
from sdtlang.runtime.build import binary
from sdtlang.runtime.exchange import Output, Values, write_values
from sdtlang.runtime.failures import failure
from sdtlang.runtime.processes import workspace


def log_density(
    code: str,
    data: Values,
    unconstrained: ArrayLike,
    jacobian: bool = True,
    *,
    optimise: bool = True,
) -> Floats:
    """The log density at each row of `unconstrained`."""
    points = {"params_r": np.atleast_2d(np.asarray(unconstrained, dtype=float))}
    method = ["log_prob", "unconstrained_params=point.json", f"jacobian={jacobian:d}"]
    return _run(code, data, points, method, optimise).numbers(["lp__"])["lp__"][:, 0]


def log_density_at(
    code: str, data: Values, parameters: Values, jacobian: bool = True, *, optimise: bool = True
) -> float:
    """The log density at the constrained values of all parameters."""
    method = ["log_prob", "constrained_params=point.json", f"jacobian={jacobian:d}"]
    return float(_run(code, data, parameters, method, optimise).numbers(["lp__"])["lp__"][0, 0])


def evaluate(
    code: str, data: Values, parameters: Values, *, optimise: bool = True
) -> dict[str, Floats]:
    """Every parameter, transformed parameter and generated quantity, at constrained values.

    Each is flat, a matrix column by column. Those of size zero are absent.
    """
    method = ["init=point.json", "sample", "num_samples=1", "algorithm=fixed_param"]
    output = _run(code, data, parameters, method, optimise)
    values = output.numbers([name for name in output.names if not name.endswith("__")])
    return {name: rows[0] for name, rows in values.items()}


def _run(code: str, data: Values, point: Values, method: list[str], optimise: bool) -> Output:
    program = binary(code, optimise=optimise)
    files = ["data", "file=data.json", "output", "file=output.csv", "sig_figs=18"]
    with workspace() as scratch:
        write_values(scratch.folder / "data.json", data)
        write_values(scratch.folder / "point.json", point)
        finished = scratch.run([program, "random", "seed=1", *files, *method])
        if finished.status:
            raise failure("the Stan program", finished, scratch.folder)
        return Output.read(scratch.folder / "output.csv")
