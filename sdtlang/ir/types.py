"""Every model in one form: linear predictors `X b + Z r`, and a likelihood that reads them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import combinations
from math import inf
from typing import Literal

from sdtlang.arrays import Floats, Indices
from sdtlang.families import Likelihood
from sdtlang.families.priors import Prior


@dataclass(frozen=True)
class Unknown:
    """One population-level number, under its public name. Others refer to it by position.

    Its prior, bounds and ordering apply to its value plus Σ weight · other over `centring`, which
    is how brms puts an intercept's prior at the predictors' means.
    """

    name: str
    kind: Literal["b", "threshold", "sd", "simplex"]
    prior: Prior | None = None  # none: flat, constant, or a share of a simplex
    lower: float = -inf
    upper: float = inf
    constant: float | None = None
    above: int | None = None  # the earlier threshold that this one must exceed
    centring: tuple[tuple[int, float], ...] = ()
    chosen: bool = False  # by the user, rather than by default


@dataclass(frozen=True)
class Simplex:
    """Consecutive unknowns that sum to one, under a Dirichlet prior."""

    shares: tuple[int, ...]
    concentration: tuple[float, ...]


@dataclass(frozen=True)
class Coefficient:
    """What multiplies a column of X: an unknown, times a share of a simplex for `mo()`."""

    label: str
    unknown: int
    share: int | None = None


@dataclass(frozen=True)
class Predictor:
    name: str
    coefficients: tuple[Coefficient, ...]


@dataclass(frozen=True)
class Effect:
    """A column of Z. Its value at a level is named `variable[level,label]`."""

    predictor: str
    label: str
    variable: str
    sd: int


@dataclass(frozen=True)
class Correlation:
    """Consecutive effects of a block, two or more, under one LKJ prior.

    `names` follow `pairs`, which is brms's order: (0, 1), (0, 2), (1, 2), (0, 3) and so on.
    """

    effects: tuple[int, ...]
    names: tuple[str, ...]
    eta: float = 1.0
    chosen: bool = False

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return sorted(combinations(self.effects, 2), key=lambda pair: pair[::-1])


@dataclass(frozen=True)
class Block:
    """All effects of one grouping factor, or of its levels that share a value of `gr(by =)`."""

    group: str
    levels: tuple[str, ...]
    effects: tuple[Effect, ...]
    correlations: tuple[Correlation, ...] = ()


@dataclass(frozen=True, eq=False)
class BlockRows:
    """Each row's level, and Z. A row that the block does not touch has level 0 and zeros in Z."""

    level: Indices
    matrix: Floats


@dataclass(frozen=True, eq=False)
class Rows:
    """All that the model reads of some data.

    `counts` has a column for each response category, and holds trials times weights.
    """

    matrices: Mapping[str, Floats]
    offsets: Mapping[str, Floats]
    blocks: tuple[BlockRows, ...]
    covariates: Mapping[str, Floats]
    counts: Floats

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, index: Indices) -> "Rows":
        return Rows(
            {name: matrix[index] for name, matrix in self.matrices.items()},
            {name: offset[index] for name, offset in self.offsets.items()},
            tuple(BlockRows(block.level[index], block.matrix[index]) for block in self.blocks),
            {name: values[index] for name, values in self.covariates.items()},
            self.counts[index],
        )


@dataclass(frozen=True, eq=False)
class IR:
    unknowns: tuple[Unknown, ...]
    simplexes: tuple[Simplex, ...]
    predictors: tuple[Predictor, ...]
    blocks: tuple[Block, ...]
    likelihood: Likelihood
    categories: tuple[str, ...]  # labels of the responses, from "no" or the lowest rating upwards
    rows: Rows

    @cached_property
    def centred(self) -> list[int]:
        """The centred unknowns, each after those that its centring reads."""
        reads = {i: [other for other, _ in u.centring] for i, u in enumerate(self.unknowns)}
        return [i for i in TopologicalSorter(reads).static_order() if reads[i]]

    def to_json(self) -> str:
        from sdtlang.ir.serialise import to_json

        return to_json(self)
