"""The design's rules on plain pandas objects."""

from typing import Any

import pandas as pd

from sdtlang.columns.coding import Coding
from sdtlang.columns.table import Table
from sdtlang.columns.vector import from_series
from sdtlang.syntax.tree import Node


def evaluate(node: Node, frame: pd.DataFrame) -> "pd.Series[Any]":
    """A column expression on every row, with missing values kept."""
    column = Table(frame, Coding(), learning=True).column(node)
    if column.vector.kind == "matrix":
        column.numbers()
    return column.vector.to_series(frame.index).rename(column.name)


def as_factor(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A Categorical of the labels that occur, in the order that a model would give them."""
    vector = from_series(values)
    factor = vector.with_levels(vector.sorted_levels()).to_series(values.index)
    factor.name = values.name
    return factor
