"""The intermediate representation, values for its parameters, and its JSON."""

from sdtlang.ir.parameters import (
    Parameters,
    coefficient_values,
    correlation_matrices,
    effect_names,
    group_draws,
    inputs,
    population_draws,
    predict,
)
from sdtlang.ir.types import (
    IR,
    Block,
    BlockRows,
    Coefficient,
    Correlation,
    Effect,
    Predictor,
    Rows,
    Simplex,
    Unknown,
)

__all__ = [
    "IR",
    "Block",
    "BlockRows",
    "Coefficient",
    "Correlation",
    "Effect",
    "Parameters",
    "Predictor",
    "Rows",
    "Simplex",
    "Unknown",
    "coefficient_values",
    "correlation_matrices",
    "effect_names",
    "group_draws",
    "inputs",
    "population_draws",
    "predict",
]
