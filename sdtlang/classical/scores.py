"""From ratings, scores or their counts to ROC curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.classical.curve import Curve
from sdtlang.classical.trials import Names, Trials, listed
from sdtlang.columns.collation import sort_key
from sdtlang.columns.operands import Operand
from sdtlang.columns.two_values import level_numbers
from sdtlang.errors import Error, Note, quote_all
from sdtlang.syntax.tree import Node

_LAYOUTS = (
    {"score", "signal"},
    {"score", "signal", "count"},
    {"signal", "counts"},
    {"signal_counts", "noise_counts"},
    {"score", "signal_counts", "noise_counts"},
)


@dataclass(frozen=True)
class Scale:
    """A score for each entry. With `labels`, the scores are positions in them, from 1."""

    name: str
    scores: Floats
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entries:
    """The data in long form: each entry is `counts` trials from one of the table's `rows`."""

    scales: Sequence[Scale]
    is_signal: Bools
    counts: Floats
    rows: Indices

    def curve(
        self, scale: Scale, kept: Indices, people: Indices | None, pairs: Indices | None
    ) -> Curve:
        scores, bins = np.unique(scale.scores[kept], return_inverse=True)
        ids = [None if column is None else column[self.rows[kept]] for column in (people, pairs)]
        return Curve(scores, bins, self.is_signal[kept], self.counts[kept], *ids)


def need_layout(trials: Trials, **options: Names) -> dict[str, list[Node]]:
    """The columns of each option that was given."""
    given = {name: value for name, value in options.items() if value is not None}
    if set(given) not in _LAYOUTS:
        raise Error(
            "an ROC curve needs `score` and `signal`, with `count` if a row is several trials",
            hint="for a column of counts for each rating, give `counts` and `signal`, "
            "or `signal_counts` and `noise_counts`",
        )
    nodes = {}
    for name, value in given.items():
        if name.endswith("counts"):
            nodes[name] = trials.need_columns(value, name)
        else:
            texts = value if name == "score" and isinstance(value, list | tuple) else [value]
            nodes[name] = [trials.need(text, name) for text in texts]
        if not nodes[name] or len(set(nodes[name])) < len(nodes[name]):
            raise Error(f"`{name}` must name at least one column, and none twice")
    return nodes


def entries(trials: Trials, nodes: dict[str, list[Node]], levels: Names) -> Entries:
    scales = [
        _scale(trials.column(n), listed(levels), trials.notes) for n in nodes.get("score", [])
    ]
    rows = np.arange(len(trials))
    if scales and "signal" in nodes:
        counts = trials.counts(nodes["count"][0] if "count" in nodes else None)
        return Entries(scales, trials.signal(nodes["signal"][0]), counts, rows)
    columns = nodes.get("counts") or nodes["noise_counts"] + nodes["signal_counts"]
    if "counts" in nodes:
        ratings = len(columns)
        is_signal = np.tile(trials.signal(nodes["signal"][0]), ratings)
    else:
        ratings = len(nodes["noise_counts"])
        if len(nodes["signal_counts"]) != ratings:
            raise Error(
                "`signal_counts` and `noise_counts` must name as many columns as each other"
            )
        is_signal = np.repeat([False, True], ratings * len(rows))
    if (ratings == 1) != bool(scales):
        raise Error("give either a column of counts for each rating, or one and a `score`")
    if scales:
        scales = [Scale(s.name, np.tile(s.scores, 2), s.labels) for s in scales]
    else:
        positions = (np.arange(len(columns)) % ratings + 1).astype(float)
        scales = [Scale("rating", positions.repeat(len(rows)))]
        last = trials.column(columns[-1]).name
        trials.notes.append(
            Note(f"the columns are ratings 1 to {ratings}; `{last}` is most sure of a signal")
        )
    counts = np.concatenate([trials.counts(column) for column in columns])
    return Entries(scales, is_signal, counts, np.tile(rows, len(columns)))


def _scale(column: Operand, levels: Sequence[str], notes: list[Note]) -> Scale:
    vector = column.vector
    if levels:
        if len(set(levels)) < len(levels):
            raise Error("`levels` names a label twice")
        vector = column.categories().with_levels(levels)
        column.refuse(vector.missing, f"be one of {quote_all(levels)}")
    elif not vector.has_levels:
        scores = column.numbers()
        column.refuse(np.isinf(scores), "be finite")
        return Scale(column.name, scores)
    elif not vector.ordered:
        numbers = vector.lookup(level_numbers(vector, vector.levels))
        if np.isfinite(numbers).all():
            return Scale(column.name, numbers)
        column.check_not_numbers()
        # An order that is only the alphabet's was chosen by no one.
        alphabets = (sorted(vector.levels), sorted(vector.levels, key=sort_key))
        if vector.kind == "text" or list(vector.levels) in alphabets:
            raise column.error(
                f"has labels in no known order: {quote_all(vector.sorted_levels())}",
                "give them as `levels`, from most sure of noise to most sure of a signal",
            )
    notes.append(Note(f"from noise to signal, `{column.name}` runs {quote_all(vector.levels)}"))
    return Scale(column.name, vector.values + 1, vector.levels)


def threshold_labels(scores: Floats, labels: Sequence[str]) -> pd.Series:
    """Thresholds as the user knows them. NaN stands for one above every score."""
    if not labels:
        return pd.Series(scores)
    return pd.Series([None if np.isnan(x) else labels[int(x) - 1] for x in scores], dtype="str")
