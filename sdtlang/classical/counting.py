"""From trials or counts to a table of point measures."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdtlang.arrays import Bools, Floats
from sdtlang.classical.formulas import CORRECTIONS, forced_choice_measures, yes_no_measures
from sdtlang.classical.summary import YES_NO_CHANCE, summarised
from sdtlang.classical.trials import Names, Trials, describe, joined
from sdtlang.data import Data
from sdtlang.errors import Error, Note
from sdtlang.families import MAX_ALTERNATIVES
from sdtlang.options import check_choice, check_count, check_given_shares, check_share
from sdtlang.syntax.tree import Node

OUTCOMES = ("hit", "miss", "false_alarm", "correct_rejection")
_USUAL_NAMES = {
    "hits": "hit|tp|truepositive",
    "misses": "miss|misse|fn|falsenegative",
    "false alarms": "fa|falsealarm|fp|falsepositive",
    "correct rejections": "cr|correctrejection|tn|truenegative",
    "correct answers": "correct|right",
    "incorrect answers": "incorrect|wrong|error",
}


def measures(
    data: Data,
    *,
    response: str | None = None,
    signal: str | None = None,
    count: str | None = None,
    counts: Names = None,
    by: Names = None,
    correct: str | None = None,
    alternatives: int | None = None,
    correction: str = "extreme",
    base_rate: float | None = None,
    across: Names = None,
    level: float = 0.95,
    filter: str | None = None,
) -> pd.DataFrame:
    """Point measures for each combination of the `by` columns.

    Give `response` and `signal`, with `count` if a row stands for several trials, or `counts`: the
    columns of hits, misses, false alarms and correct rejections. For forced choice give
    `alternatives`, and either `correct` or the `counts` of correct and incorrect answers.

    With `across`, such as the participant's column, the measures are worked out for each of its
    levels, and the table has their means and t-tests against chance.
    """
    check_choice("correction", correction, CORRECTIONS)
    check_given_shares(base_rate=base_rate)
    check_share("level", level)
    answers = {"response": response, "signal": signal, "correct": correct}
    _check_layout(answers, count, counts, alternatives, base_rate)
    trials = Trials(data, filter)
    grouping, units = trials.need_columns(by, "by"), trials.need_columns(across, "across")
    if set(grouping) & set(units):
        raise Error("a column cannot be in both `by` and `across`")
    if counts is None:
        cells = _cells_of_trials(trials, answers, count)
    else:
        cells = _cells_of_counts(trials, counts, alternatives)
    groups = trials.groups([*grouping, *units])
    totals = [groups.total(cell) for cell in cells]
    if alternatives is None:
        table, chance = yes_no_measures(totals, correction, base_rate), YES_NO_CHANCE
    else:
        table = forced_choice_measures(totals, alternatives, correction)
        chance = {"accuracy": 1 / alternatives, "dprime": 0.0}
    notes = [*trials.notes, *_notes(groups.keys, table, correction)]
    if not units:
        return joined(groups.keys, table, notes)
    if alternatives is None and (totals[0] + totals[1] != totals[2] + totals[3]).any():
        message = "signal and noise trials are not equally many, so bias alone moves `accuracy`"
        notes.append(Note(message, hint="`balanced_accuracy` is 0.5 at chance whatever the bias"))
    return summarised(groups.keys.iloc[:, : len(grouping)], table, chance, level, notes)


def outcomes(data: Data, *, response: str, signal: str, filter: str | None = None) -> pd.DataFrame:
    """The data with each trial's `outcome`: hit, miss, false_alarm or correct_rejection.

    It is missing where the response or the signal is, or where `filter` leaves the row out.
    """
    trials = Trials(data, filter)
    nodes = trials.need(response, "response"), trials.need(signal, "signal")
    trials.drop_incomplete()
    codes = np.full(len(trials.frame), -1)
    codes[trials.kept] = np.argmax(_outcome_masks(trials, *nodes), axis=0)
    name = "outcome"
    while name in trials.frame:
        name = f"sdt_{name}"
    labels = pd.Categorical.from_codes(codes, pd.Index(OUTCOMES))
    return joined(trials.frame, pd.DataFrame({name: labels}), trials.notes)


def _check_layout(
    answers: dict[str, str | None],
    count: str | None,
    counts: Names,
    alternatives: int | None,
    base_rate: float | None,
) -> None:
    given = {name for name, value in {**answers, "counts": counts}.items() if value is not None}
    if alternatives is not None:
        check_count("alternatives", alternatives, 2, MAX_ALTERNATIVES)
        if given not in ({"correct"}, {"counts"}) or base_rate is not None:
            raise Error(
                "forced choice takes either `correct` or `counts`",
                hint="it has no `response`, `signal` or `base_rate`",
            )
    elif "correct" in given:
        raise Error("`correct` is for forced choice, which needs the number of `alternatives`")
    elif given not in ({"response", "signal"}, {"counts"}):
        raise Error(
            "give either `response` and `signal`, or `counts`",
            hint="`counts` names the columns of hits, misses, false alarms and correct rejections",
        )
    if count is not None and counts is not None:
        raise Error("`count` is for rows of trials, and cannot go with `counts`")


def _cells_of_trials(
    trials: Trials, answers: dict[str, str | None], count: str | None
) -> list[Floats]:
    nodes = {name: trials.need(text, name) for name, text in answers.items() if text is not None}
    weights = None if count is None else trials.need(count, "count")
    trials.drop_incomplete()
    if "correct" in nodes:
        right = trials.yes(nodes["correct"], "correct", "an answer is correct")
        masks: Sequence[Bools] = (right, ~right)
    else:
        masks = _outcome_masks(trials, nodes["response"], nodes["signal"])
    repeats = trials.counts(weights)
    return [mask * repeats for mask in masks]


def _outcome_masks(trials: Trials, response: Node, signal: Node) -> list[Bools]:
    is_signal = trials.signal(signal)
    yes = trials.yes(response, "response", 'the response is "yes"')
    return [is_signal & yes, is_signal & ~yes, ~is_signal & yes, ~is_signal & ~yes]


def _cells_of_counts(trials: Trials, counts: Names, alternatives: int | None) -> list[Floats]:
    meanings = ["hits", "misses", "false alarms", "correct rejections"]
    if alternatives is not None:
        meanings = ["correct answers", "incorrect answers"]
    nodes = trials.need_columns(counts, "counts")
    if len(nodes) != len(meanings):
        raise Error(
            f"`counts` must name {len(meanings)} columns, not {len(nodes)}",
            hint=f"in this order: {', '.join(meanings)}",
        )
    trials.drop_incomplete()
    names = [trials.column(node).name for node in nodes]
    _check_order(names, meanings)
    read_as = (f"`{name}` as {meaning}" for name, meaning in zip(names, meanings, strict=True))
    trials.notes.append(Note(f"read {', '.join(read_as)}"))
    return [trials.counts(node) for node in nodes]


def _check_order(names: list[str], meanings: list[str]) -> None:
    """Many files have hits, false alarms, misses: in that order they give a plausible, wrong d′."""
    for name, meaning in zip(names, meanings, strict=True):
        letters = re.sub("[^a-z]", "", name.lower())
        for other in meanings:
            if other != meaning and re.fullmatch(f"(n|num)?({_USUAL_NAMES[other]})s?", letters):
                raise Error(
                    f"`counts` has `{name}` in the place of {meaning}, but it is named for {other}",
                    hint=f"the order is {', '.join(meanings)}; if you meant it, rename the column",
                )


def _notes(keys: pd.DataFrame, table: pd.DataFrame, correction: str) -> list[Note]:
    notes = []
    rates = table.filter(["hit_rate", "false_alarm_rate", "accuracy"])
    if len(empty := np.flatnonzero(rates.isna().any(axis=1))):
        kind = "signal trials or no noise trials" if "hit_rate" in table else "trials"
        notes.append(
            Note(f"d′ is undefined for {describe(keys, empty)}: there are no {kind}", warning=True)
        )
    if correction == "extreme" and len(changed := np.flatnonzero(table["corrected"])):
        change = "a rate of 0 or 1 became 1/(2n) or 1 − 1/(2n) in the z-based measures"
        notes.append(Note(f"{change} for {describe(keys, changed)}"))
    if correction == "loglinear":
        notes.append(Note("0.5 was added to every count for the z-based measures"))
    return notes
