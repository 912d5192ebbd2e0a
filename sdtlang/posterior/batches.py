"""Working through many rows or draws a part at a time, to bound the memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.cores import one_thread_each, usable_cores
from sdtlang.expr import Expr, evaluate, refs
from sdtlang.ir import IR, Parameters, Rows, inputs

T = TypeVar("T")

_VALUES_AT_ONCE = 500_000


def slices(count: int, width: int) -> Iterator[slice]:
    """Parts of `count` things, each of `width` numbers, that are small enough to work on."""
    step = max(1, _VALUES_AT_ONCE // max(width, 1))
    return (slice(start, start + step) for start in range(0, count, step))


def by_rows(
    ir: IR,
    rows: Rows,
    parameters: Parameters,
    expressions: Sequence[Expr],
    work: Callable[[slice, Floats], T],
) -> Iterator[T]:
    """What `work` makes of each part of the rows, given its values as row × expression × draw.

    The parts run side by side, since NumPy lets other threads go on while it computes.
    """
    # With a level's draws side by side, looking them up is several times faster.
    parameters = replace(parameters, effects=tuple(map(np.asfortranarray, parameters.effects)))
    wanted, places = refs(*expressions), np.arange(len(rows))

    def do(part: slice) -> T:
        values = inputs(ir, rows.take(places[part]), parameters, wanted)
        result = np.empty((len(places[part]), len(expressions), len(parameters)))
        for position, expression in enumerate(expressions):
            result[:, position].T[...] = evaluate(expression, values)
        return work(part, result)

    with one_thread_each(), ThreadPoolExecutor(usable_cores()) as threads:
        yield from threads.map(do, slices(len(rows), len(parameters) * len(expressions)))
