"""Values for all of a model's parameters: their public names, and what they predict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from sdtlang.arrays import Floats, Indices
from sdtlang.expr import Expr, Ref, covariate, evaluate, predictor, refs
from sdtlang.ir.types import IR, Block, Predictor, Rows


@dataclass(frozen=True, eq=False)
class Parameters:
    """The first axis of each array runs over draws, chain after chain."""

    unknowns: Floats  # draw × unknown
    correlations: tuple[Floats, ...]  # for each block: draw × effect × effect
    effects: tuple[Floats, ...]  # for each block: draw × level × effect

    @classmethod
    def typical(cls, ir: IR, unknowns: Floats) -> "Parameters":
        """Draws in which each grouping factor has one level, whose effects are zero."""
        sizes, draws = [len(block.effects) for block in ir.blocks], len(unknowns)
        correlations = tuple(np.tile(np.eye(size), (draws, 1, 1)) for size in sizes)
        return cls(unknowns, correlations, tuple(np.zeros((draws, 1, size)) for size in sizes))

    def __len__(self) -> int:
        return len(self.unknowns)

    def take(self, draws: Indices | slice) -> "Parameters":
        return Parameters(
            self.unknowns[draws],
            tuple(correlation[draws] for correlation in self.correlations),
            tuple(effects[draws] for effects in self.effects),
        )


def population_draws(ir: IR, parameters: Parameters) -> dict[str, Floats]:
    """Coefficients, SDs and correlations by name."""
    named = {unknown.name: parameters.unknowns[:, i] for i, unknown in enumerate(ir.unknowns)}
    for block, matrix in zip(ir.blocks, parameters.correlations, strict=True):
        for correlation in block.correlations:
            for name, (first, second) in zip(correlation.names, correlation.pairs, strict=True):
                named[name] = matrix[:, first, second]
    return named


def correlation_matrices(ir: IR, named: Mapping[str, Floats], draws: int) -> tuple[Floats, ...]:
    """Each block's matrices, from correlations by name."""
    matrices = tuple(np.tile(np.eye(len(block.effects)), (draws, 1, 1)) for block in ir.blocks)
    for block, matrix in zip(ir.blocks, matrices, strict=True):
        for correlation in block.correlations:
            for name, (first, second) in zip(correlation.names, correlation.pairs, strict=True):
                matrix[:, first, second] = matrix[:, second, first] = named[name]
    return matrices


def effect_names(block: Block) -> list[str]:
    """In the order of a block's effects flattened: level by level."""
    return [f"{e.variable}[{level},{e.label}]" for level in block.levels for e in block.effects]


def group_draws(ir: IR, parameters: Parameters) -> dict[str, Floats]:
    """Each level's effects by name."""
    return {
        name: draws
        for block, effects in zip(ir.blocks, parameters.effects, strict=True)
        for name, draws in zip(
            effect_names(block), effects.reshape(len(effects), -1).T, strict=True
        )
    }


def coefficient_values(term: Predictor, unknowns: Floats) -> Floats:
    values = unknowns[:, [coefficient.unknown for coefficient in term.coefficients]]
    for column, coefficient in enumerate(term.coefficients):
        if coefficient.share is not None:
            values[:, column] *= unknowns[:, coefficient.share]
    return values


def inputs(
    ir: IR, rows: Rows, parameters: Parameters, wanted: Iterable[Ref] | None = None
) -> dict[Ref, Floats]:
    """What expressions read: each predictor as draw × row, and each covariate by row."""
    values = {covariate(name): column for name, column in rows.covariates.items()}
    names = None if wanted is None else {ref.name for ref in wanted if ref.kind == "predictor"}
    for term in ir.predictors:
        if names is not None and term.name not in names:
            continue
        value = coefficient_values(term, parameters.unknowns) @ rows.matrices[term.name].T
        value += rows.offsets.get(term.name, 0.0)
        for block, design, effects in zip(ir.blocks, rows.blocks, parameters.effects, strict=True):
            for column, effect in enumerate(block.effects):
                if effect.predictor == term.name and design.matrix[:, column].any():
                    value += effects[:, design.level, column] * design.matrix[:, column]
        values[predictor(term.name)] = value
    return values


def predict(ir: IR, rows: Rows, parameters: Parameters, expressions: Iterable[Expr]) -> Floats:
    """Expression × draw × row."""
    expressions = list(expressions)
    values = inputs(ir, rows, parameters, refs(*expressions))
    result = np.empty((len(expressions), len(parameters), len(rows)))
    for position, expression in enumerate(expressions):
        result[position] = evaluate(expression, values)
    return result
