"""A model that has met its data, and can treat new data in the same way."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from sdtlang.arrays import Bools, Floats
from sdtlang.columns import steps
from sdtlang.columns.coding import Coding
from sdtlang.columns.missing import refuse_missing
from sdtlang.columns.table import Table
from sdtlang.design.groups import refuse_unseen
from sdtlang.design.layout import Layout
from sdtlang.design.likelihoods import alternatives
from sdtlang.design.rows import GroupMatrices, read_inputs
from sdtlang.design.signals import Signal, read_signal
from sdtlang.errors import Error, Note, suggest
from sdtlang.ir.types import IR, BlockRows, Rows
from sdtlang.model.spec import Detection, Filter, ForcedChoice, Model
from sdtlang.syntax.tree import Node


@dataclass(frozen=True, eq=False)
class Design:
    """`data`, `columns`, `trials`, `signal.is_signal` and `ir.rows` all have the same rows."""

    model: Model
    ir: IR = field(repr=False)
    coding: Coding = field(repr=False)
    data: pd.DataFrame = field(repr=False)  # the source columns that the model reads
    trials: Floats = field(repr=False)  # times weights
    notes: tuple[Note, ...]
    signal: Signal | None
    predictor_sources: tuple[str, ...]
    group_sources: Mapping[str, tuple[str, ...]]
    layout: Layout = field(repr=False)

    @cached_property
    def columns(self) -> pd.DataFrame:
        """`data` after the column statements."""
        return self.replay(self.data)

    def replay(self, frame: pd.DataFrame) -> pd.DataFrame:
        """New data, with every column that the model's statements can make from them."""
        table = Table(frame, self.coding.copy(), learning=False)
        optional = [at for at, step in enumerate(self.model.steps) if not isinstance(step, Filter)]
        steps.run(table, self.model.steps, (), optional)
        result = frame.copy(deep=False)
        for name, vector in table.defined.items():
            result[name] = vector.to_series(frame.index).array
        return result

    def is_signal(self, frame: pd.DataFrame) -> Bools:
        if self.signal is None:
            raise Error("the model does not say which trials carry the signal", self.model.span)
        return read_signal(self._table(frame, [self.signal.node]), self.signal.node).is_signal

    def rows(self, frame: pd.DataFrame, groups: Collection[str] | None = None) -> Rows:
        """New data, which need no response. Only the grouping factors in `groups`, by default
        all, have effects; the others need no column."""
        rows, found = self._rows(frame, groups)
        for group in found:
            for placement in group.placements:
                refuse_unseen(group.grouping, placement)
        return rows

    def rows_with_new_levels(
        self, frame: pd.DataFrame, groups: Collection[str] | None = None
    ) -> tuple[Rows, tuple[tuple[str, ...], ...]]:
        """As `rows`, with each block's unseen levels. They are numbered on from its known ones."""
        rows, found = self._rows(frame, groups)
        placements = (placement for group in found for placement in group.placements)
        return rows, tuple(
            next(placements).unseen if groups is None or block.group in groups else ()
            for block in self.ir.blocks
        )

    def _table(self, frame: pd.DataFrame, nodes: Collection[Node]) -> Table:
        table = Table(frame, self.coding.copy(), learning=False)
        steps.run(table, self.model.steps, steps.needed_for(self.model.steps, nodes))
        return table

    def _rows(
        self, frame: pd.DataFrame, groups: Collection[str] | None
    ) -> tuple[Rows, list[GroupMatrices]]:
        for name in groups or ():
            if name not in self.group_sources:
                hint = suggest(name, self.group_sources)
                raise Error(f"no grouping factor is named `{name}`", hint=hint)
        family = self.model.family
        is_signal = self.is_signal(frame) if isinstance(family, Detection) else None
        needs = self.layout.needs(is_signal, groups)
        table = self._table(frame, [node for node, _ in needs])
        refuse_missing(table, needs)
        if isinstance(family, ForcedChoice):
            alternatives(table, family)
        inputs = read_inputs(table, self.layout, is_signal, groups)
        read = (rows for group in inputs.groups for rows in group.block_rows())
        blocks = [
            next(read)
            if groups is None or block.group in groups
            else BlockRows(
                np.zeros(len(frame), np.intp), np.zeros((len(frame), len(block.effects)))
            )
            for block in self.ir.blocks
        ]
        counts = np.zeros((len(frame), len(self.ir.categories)))
        return inputs.rows(blocks, counts, self.ir.likelihood), list(inputs.groups)
