"""The response scale, and simulated counts written down as the columns that the model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats
from sdtlang.columns import Coding
from sdtlang.columns.collation import label_number
from sdtlang.columns.limits import MAX_CATEGORIES
from sdtlang.design import Design, build
from sdtlang.design.layout import SPACING
from sdtlang.design.responses import response_nodes
from sdtlang.errors import Error, quote_all
from sdtlang.model.spec import Cumulative, Detection, Model, OutcomeCounts, Response
from sdtlang.options import check_count
from sdtlang.posterior.request import listed
from sdtlang.posterior.variables import plain_number
from sdtlang.studies.experiment import Experiment, count_column, source_columns
from sdtlang.syntax import deparse
from sdtlang.syntax.tree import Node


def typed(labels: Sequence[str]) -> list[Any]:
    """Labels as numbers or logicals, if all of them are."""
    if set(labels) <= {"FALSE", "TRUE"}:
        return [label == "TRUE" for label in labels]
    numbers = [label_number(label) for label in labels]
    return [plain_number(x) for x in numbers] if all(map(isfinite, numbers)) else list(labels)


@dataclass(frozen=True)
class Scale:
    """What the response column holds, from "no" or the lowest rating, and the confidence column."""

    responses: tuple[Any, ...]
    confidence: tuple[Any, ...] = ()

    @property
    def entries(self) -> list[tuple[Any, ...]]:
        """Those columns for each category."""
        if not self.confidence:
            return [(response,) for response in self.responses]
        no, yes = self.responses
        noes = [(no, level) for level in reversed(self.confidence)]
        return [*noes, *((yes, level) for level in self.confidence)]

    @property
    def categories(self) -> list[str]:
        return [", ".join(map(str, entry)) for entry in self.entries]


def response_scale(model: Model, experiment: Experiment, observed: Coding | None) -> Scale:
    """As the experiment says, or else as in the responses that were `observed`."""
    response = model.response
    seen = {key: typed(each.labels) for key, each in (observed or Coding()).levels.items()}
    ratings, answers = _ratings(experiment.ratings), listed(experiment.answers)
    if answers and (len(answers) != 2 or answers[0] == answers[1]):
        raise Error(f'`answers` must be the two values for "no" and "yes", not {answers}')
    if isinstance(response, OutcomeCounts) or response.trials is not None:
        if ratings or answers:
            message = 'this model counts "yes" responses, so it takes no `ratings` or `answers`'
            raise Error(message, response.span)
        return Scale((0, 1))
    answers = answers or seen.get("response", [0, 1])
    if response.confidence is not None:
        return Scale(tuple(answers), tuple(ratings or seen.get("confidence") or _unknown(model)))
    if ratings and not isinstance(model.family, Cumulative | Detection):
        raise Error("this model is for yes/no responses, so it takes no `ratings`", response.span)
    if response.threshold_count:
        answers = seen.get("response", list(range(1, response.threshold_count + 2)))
    on_ratings = isinstance(model.family, Cumulative) or (
        isinstance(model.family, Detection) and any(f.name == SPACING for f in model.linear)
    )
    return Scale(
        tuple(ratings or (_unknown(model) if on_ratings and len(answers) < 3 else answers))
    )


def _ratings(given: Any) -> list[Any]:
    if given is None:
        return []
    if np.iterable(given) and not isinstance(given, str):
        scale = list(given)
    else:
        check_count("ratings", given, 2)
        scale = list(range(1, min(given, MAX_CATEGORIES + 1) + 1))
    if not 2 <= len(set(scale)) == len(scale) <= MAX_CATEGORIES:
        raise Error(f"`ratings` needs from 2 to {MAX_CATEGORIES} values, all different")
    return scale


def _unknown(model: Model) -> list[Any]:
    hint = "give their number or their values, as in --ratings 6 or ratings=6"
    raise Error("this model is for ratings, and the design has none", model.span, hint)


def has_responses(model: Model, frame: pd.DataFrame) -> bool:
    columns = source_columns(model, response_nodes(model.response, observed=True))
    return all(name in frame and frame[name].notna().any() for name in columns)


def record(design: Design, frame: pd.DataFrame, scale: Scale, counts: Floats) -> pd.DataFrame:
    """The rows of `frame` that the design kept, with responses. `counts` is row × category."""
    model, response = design.model, design.model.response
    rows, whole = frame.loc[design.data.index], counts.astype(int)
    if isinstance(response, OutcomeCounts):
        (rejections, false_alarms), (misses, hits) = whole[0::2].T, whole[1::2].T
        columns = [count_column(model, node) for node in response_nodes(response, observed=True)]
        outcomes = dict(zip(columns, (hits, misses, false_alarms, rejections), strict=True))
        return rows.iloc[::2].drop(columns=columns).assign(**outcomes)
    if response.trials is not None:
        if response.weights is not None and (design.columns[deparse(response.weights)] != 1).any():
            message = "weights other than 1 cannot be simulated together with `trials()`"
            raise Error(message, response.weights.span)
        return rows.assign(**{count_column(model, response.value): whole[:, 1]})

    entries = _entries(design, response, scale)
    _check_read_back(model, rows, entries)
    if response.weights is None:
        return _answered(rows, entries, whole.argmax(axis=1))
    weights = count_column(model, response.weights)
    cells, totals = _pooled(rows.drop(columns=[weights, *entries], errors="ignore"), whole)
    row, category = np.indices(totals.shape).reshape(2, -1)
    return _answered(cells.iloc[row], entries, category).assign(**{weights: totals.ravel()})


def _entries(design: Design, response: Response, scale: Scale) -> pd.DataFrame:
    nodes = [node for node in (response.value, response.confidence) if node is not None]
    return pd.DataFrame(scale.entries, columns=[_column(design, node) for node in nodes])


def _column(design: Design, node: Node) -> str:
    columns = source_columns(design.model, [node])
    if len(columns) != 1 or columns[0] in design.predictor_sources:
        message = f"`{deparse(node)}` is made from {quote_all(columns)}, so it cannot be written"
        raise Error(message, node.span, "simulate a response that has one column of its own")
    return columns[0]


def _answered(rows: pd.DataFrame, entries: pd.DataFrame, category: Any) -> pd.DataFrame:
    return rows.assign(**{str(name): each.to_numpy()[category] for name, each in entries.items()})


def _pooled(rows: pd.DataFrame, counts: Any) -> tuple[pd.DataFrame, Any]:
    """Rows that differed only in their responses become one."""
    keys = [np.zeros(len(rows)), *(column.array for _, column in rows.items())]
    cell = rows.groupby(keys, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    first = np.unique(cell, return_index=True)[1]
    return rows.iloc[first], pd.DataFrame(counts).groupby(cell).sum().to_numpy()


def _check_read_back(model: Model, rows: pd.DataFrame, entries: pd.DataFrame) -> None:
    """Statements may recode a response, so see that the model takes each one as it is meant."""
    size = max(len(rows), len(entries))
    meant = np.arange(size) % len(entries)
    probe = _answered(rows.iloc[np.arange(size) % len(rows)], entries, meant)
    counts = build(model, probe.reset_index(drop=True)).ir.rows.counts
    if counts.shape != (size, len(entries)) or counts[np.arange(size), meant].sum() < counts.sum():
        raise Error(
            f"the model does not read {quote_all(entries.iloc[:, 0].unique())} in "
            f'`{entries.columns[0]}` as running from "no" to "yes"',
            model.span,
            "give that column's values in order, with `answers` or `ratings`",
        )
