"""The response columns, as a count of each category on each row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sdtlang.arrays import Bools, Floats, Indices
from sdtlang.columns.coding import Levels, recall
from sdtlang.columns.collation import number_label
from sdtlang.columns.limits import MAX_CATEGORIES, MAX_COUNT, check_cells
from sdtlang.columns.operands import Operand
from sdtlang.columns.table import Table
from sdtlang.columns.two_values import level_numbers, no_and_yes, time_outs
from sdtlang.errors import Error, Note, quote_all
from sdtlang.model.spec import Cumulative, Detection, ForcedChoice, Model, OutcomeCounts, Response
from sdtlang.syntax import deparse, quote_string
from sdtlang.syntax.tree import Node

_NO_YES = ("no", "yes")


@dataclass(frozen=True, eq=False)
class Responses:
    categories: tuple[str, ...]
    counts: Floats
    trials: Floats
    successes: Floats  # unweighted, as brms reads them for its default priors
    notes: tuple[Note, ...] = ()


def response_nodes(response: Response | OutcomeCounts, observed: bool) -> list[Node]:
    """What the left-hand side reads. A design that is to be simulated has no answers yet."""
    if isinstance(response, OutcomeCounts):
        return [response.hits, response.misses, response.false_alarms, response.correct_rejections]
    answers = [response.value, response.confidence] if observed else []
    return [node for node in (*answers, response.trials, response.weights) if node is not None]


def outcome_counts(table: Table, response: OutcomeCounts, is_signal: Bools) -> Responses:
    hits, misses, false_alarms, rejections = (
        table.column(node).whole_numbers() for node in response_nodes(response, observed=True)
    )
    no, yes = np.where(is_signal, misses, rejections), np.where(is_signal, hits, false_alarms)
    return Responses(_NO_YES, np.column_stack([no, yes]), no + yes, yes)


def unobserved(table: Table, response: Response, categories: tuple[str, ...]) -> Responses:
    if not 2 <= len(categories) <= MAX_CATEGORIES:
        raise Error(f"a response needs from 2 to {MAX_CATEGORIES} categories", response.span)
    check_cells(len(table), len(categories), response.span)
    trials = _trials(table, response) * _weights(table, response)
    return Responses(categories, np.zeros((len(table), len(categories))), trials, 0 * trials)


def observed(table: Table, model: Model, response: Response) -> Responses:
    answer, weights = table.column(response.value), _weights(table, response)
    if response.trials is not None:
        return _binomial(answer, _trials(table, response), weights)
    answer.check_not_numbers()
    notes: list[Note] = []
    if response.confidence is None and _is_rating(table, model, answer):
        count = response.threshold_count
        categories, codes = _coded(table, "response", answer, lambda: _scale(answer, count))
        ends = f"from `{categories[0]}` to `{categories[-1]}`"
        notes.append(Note(f"`{answer.name}` has {len(categories)} ratings, {ends}"))
    else:
        categories, codes = _yes_no(table, answer)
        meaning = "correct" if isinstance(model.family, ForcedChoice) else "yes"
        notes.append(
            Note(f'the response is "{meaning}" where `{answer.name}` is `{categories[1]}`')
        )
    if response.confidence is not None:
        categories, codes = _joined(table, categories, codes, table.column(response.confidence))
    check_cells(len(table), len(categories), response.span)
    counts = np.zeros((len(table), len(categories)))
    counts[np.arange(len(table)), codes] = weights
    notes += _empty_categories(answer, categories, counts)
    return Responses(categories, counts, weights, codes.astype(float), tuple(notes))


def _trials(table: Table, response: Response) -> Floats:
    if response.trials is None:
        return np.ones(len(table))
    return table.column(response.trials).whole_numbers()


def _weights(table: Table, response: Response) -> Floats:
    if response.weights is None:
        return np.ones(len(table))
    column = table.column(response.weights)
    weights = column.numbers()
    column.refuse(~np.isfinite(weights) | (weights < 0), "be a finite weight, zero or more")
    column.refuse(weights > MAX_COUNT, f"be at most {MAX_COUNT:g}")
    return weights


def _binomial(answer: Operand, trials: Floats, weights: Floats) -> Responses:
    yes = answer.whole_numbers()
    answer.refuse(yes > trials, "not exceed the number of trials")
    counts = np.column_stack([trials - yes, yes]) * weights[:, None]
    return Responses(_NO_YES, counts, trials * weights, yes)


def _is_rating(table: Table, model: Model, answer: Operand) -> bool:
    if not isinstance(model.family, Detection):
        return isinstance(model.family, Cumulative)
    if known := table.coding.levels.get("response"):
        return len(known.labels) > 2
    factor = answer.categories()
    return len(factor.levels if factor.ordered else factor.seen) > 2


def _coded(
    table: Table, key: str, answer: Operand, learn: Callable[[], tuple[str, ...]]
) -> tuple[tuple[str, ...], Indices]:
    labels = recall(table.coding.levels, key, lambda: Levels(learn(), ordered=True)).labels
    coded = answer.categories().with_levels(labels)
    answer.refuse(coded.missing, f"be one of {quote_all(labels)}")
    return labels, coded.codes


def _yes_no(table: Table, answer: Operand) -> tuple[tuple[str, ...], Indices]:
    if problem := time_outs(answer.vector):
        raise problem
    written, span = deparse(answer.node), answer.node.span
    return _coded(
        table, "response", answer, lambda: no_and_yes(answer.vector, "response", written, span)
    )


def _joined(
    table: Table, answers: tuple[str, ...], yes: Indices, confidence: Operand
) -> tuple[tuple[str, ...], Indices]:
    """One scale, from the surest "no" to the surest "yes"."""
    confidence.check_not_numbers()
    levels, codes = _coded(table, "confidence", confidence, lambda: _scale(confidence))
    _check_length(confidence, 2 * len(levels))
    noes = [f"{answers[0]}, {level}" for level in reversed(levels)]
    yeses = [f"{answers[1]}, {level}" for level in levels]
    return (*noes, *yeses), np.where(yes == 1, len(levels) + codes, len(levels) - 1 - codes)


def _scale(rating: Operand, thresholds: int | None = None) -> tuple[str, ...]:
    factor = rating.categories()
    labels = factor.levels if factor.ordered else _integer_scale(rating, thresholds)
    _check_length(rating, len(labels))
    if thresholds is not None and len(labels) != thresholds + 1:
        raise rating.error(f"has {len(labels)} ratings, but `thres()` asks for {thresholds + 1}")
    if len(labels) < 2:
        raise rating.error(f"is always `{labels[0]}`", "a rating needs two values or more")
    return labels


def _integer_scale(rating: Operand, thresholds: int | None) -> tuple[str, ...]:
    """Every integer in the range, since a rating that nobody chose is still on the scale."""
    factor = rating.categories()
    by_level = level_numbers(factor, factor.levels)
    values = factor.lookup(by_level)
    written = deparse(rating.node)
    if np.isnan(values).any():
        levels = ", ".join(map(quote_string, rating.vector.sorted_levels()[:12]))
        raise rating.error(
            f"has the values {quote_all(rating.vector.sorted_levels(), 8)}, in no known order",
            "`filter()` out any that are not answers, or give ratings from the lowest up: "
            f"{written} = ordered({written}, levels = c({levels}))",
        )
    as_ordered = f"to take the values that occur as the scale, write ordered({written})"
    rating.refuse(
        (values != np.round(values)) | (np.abs(values) > 1e9), "be an integer", as_ordered
    )
    seen = np.unique(values).astype(int)
    step = int(np.gcd.reduce(np.diff(seen))) if thresholds is None else 1
    step = step if step >= 5 else 1  # as in 0, 10, 20
    starts_at_one = seen[0] > 1 and step == 1 and (seen[0] <= 3 or thresholds is not None)
    low = 1 if starts_at_one else int(seen[0])
    scale = range(low, max(int(seen[-1]), low + (thresholds or 0)) + 1, step)
    if thresholds is None and len(scale) > max(11, 2 * len(seen)):
        raise rating.error(
            f"runs from {low} to {scale[-1]}, but takes only the values {quote_all(seen)}",
            f"`filter()` out codes that are not ratings, or, {as_ordered}",
        )
    _check_length(rating, len(scale))
    label = dict(zip(by_level, factor.levels, strict=True))
    return tuple(label.get(value, number_label(float(value))) for value in scale)


def _check_length(rating: Operand, categories: int) -> None:
    if categories > MAX_CATEGORIES:
        complaint = f"makes {categories:,} response categories, and the limit is {MAX_CATEGORIES}"
        raise rating.error(complaint, "group the ratings first, as in round(x / 10)")


def _empty_categories(answer: Operand, categories: tuple[str, ...], counts: Floats) -> list[Note]:
    empty = [
        label for label, total in zip(categories, counts.sum(axis=0), strict=True) if not total
    ]
    if not empty:
        return []
    hint = "it stays on the scale; `ordered(x, levels = ...)` states another scale"
    message = f"`{answer.name}` is never {quote_all(empty)}, so the priors shape part of the result"
    return [Note(message, answer.node.span, hint if len(categories) > 2 else None, warning=True)]
