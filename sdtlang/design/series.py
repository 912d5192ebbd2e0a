"""The design's rules on plain pandas objects, for measures that need no model."""

from typing import Any

import numpy as np
import pandas as pd

from sdtlang.design.coding import Coding
from sdtlang.design.table import Table
from sdtlang.design.two_values import no_and_yes, time_outs
from sdtlang.design.vector import Bools, from_series
from sdtlang.errors import Error, Span
from sdtlang.syntax import quote_name
from sdtlang.syntax.tree import Node


def evaluate(node: Node, frame: pd.DataFrame) -> "pd.Series[Any]":
    """A column expression on every row, with missing values kept."""
    column = Table(frame, Coding(), learning=True).column(node)
    if column.vector.kind == "matrix":
        column.numbers()
    series = column.vector.to_series(frame.index).rename(column.name)
    if problem := time_outs(column.vector):
        # Only `yes_no` knows whether this is a response, for which alone it is a mistake.
        series.attrs["time_outs"] = (problem.message, problem.hint)
    return series


def yes_no(values: "pd.Series[Any]", what: str, span: Span | None) -> tuple[Bools, str, str]:
    """Where the values mean "yes", and the labels of "no" and "yes". Missing values are not "yes".

    `what` is "response" or "signal".
    """
    if what == "response" and "time_outs" in values.attrs:
        message, hint = values.attrs["time_outs"]
        raise Error(message, span, hint)
    vector = from_series(values)
    no, yes = no_and_yes(vector, what, span.text if span else quote_name(str(values.name)), span)
    return np.asarray(vector.with_levels((no, yes)).values == 1), no, yes


def as_factor(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """A Categorical of the labels that occur, in the order that a model would give them."""
    vector = from_series(values)
    factor = vector.with_levels(vector.sorted_levels()).to_series(values.index)
    factor.name = values.name
    return factor
