"""Rows that are equal in all that the model reads become one row, with their counts added."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sdtlang.arrays import Indices
from sdtlang.ir import IR, Rows

_LARGEST_CODE = 2**62


def distinct(columns: Iterable[NDArray[Any]], length: int) -> tuple[Indices, Indices]:
    """The first row of each kind, and each row's kind."""
    kind, kinds = np.zeros(length, np.intp), 1
    for column in columns:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if kinds * len(values) >= _LARGEST_CODE:
            kind, seen = pd.factorize(kind)
            kinds = len(seen)
        kind, kinds = kind * len(values) + codes, kinds * len(values)
    kind, seen = pd.factorize(kind)
    first = np.empty(len(seen), np.intp)
    first[kind[::-1]] = np.arange(length)[::-1]
    return first, kind


def merge_rows(rows: Rows) -> tuple[Rows, Indices]:
    """The merged rows, and where each original row went."""
    matrices = [*rows.matrices.values(), *(block.matrix for block in rows.blocks)]
    columns = [
        *(block.level for block in rows.blocks),
        *(column for matrix in matrices for column in matrix.T),
        *rows.offsets.values(),
        *rows.covariates.values(),
    ]
    first, kind = distinct(columns, len(rows))
    counts = np.column_stack([np.bincount(kind, column, len(first)) for column in rows.counts.T])
    return replace(rows.take(first), counts=counts.astype(float)), kind


def collapse(ir: IR) -> IR:
    return replace(ir, rows=merge_rows(ir.rows)[0])
