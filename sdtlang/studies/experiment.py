"""From a description of an experiment to its trials, which have no responses yet."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from math import prod
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sdtlang.arrays import Indices
from sdtlang.columns.table import CONSTANTS
from sdtlang.design.layout import FEWEST_RATINGS, Layout
from sdtlang.errors import Error, quote_all, suggest
from sdtlang.model.spec import Column, Model, OutcomeCounts
from sdtlang.options import check_count
from sdtlang.posterior.request import listed
from sdtlang.syntax import deparse, names
from sdtlang.syntax.tree import Name, Node

Size: TypeAlias = int | Mapping[str, int] | None
Conditions: TypeAlias = Mapping[str, Sequence[Any]] | None

MAX_TRIALS = 5_000_000
SIZES = ("participants", "stimuli", "trials")


@dataclass(frozen=True)
class Experiment:
    """`participants` and `stimuli` are numbers, or `{column: number}`. `trials` is for each
    participant. The conditions map columns to their levels. `ratings` is the scale or its length,
    and `answers` are the words for "no" and "yes"."""

    participants: Size = None
    stimuli: Size = None
    trials: int | None = None
    between: Conditions = None
    within: Conditions = None
    between_stimuli: Conditions = None
    ratings: int | Sequence[Any] | None = None
    answers: Sequence[Any] | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Experiment":
        known = [field.name for field in fields(cls)]
        for name in options.keys() - known:
            raise Error(f"there is no option `{name}`", hint=suggest(name, known))
        return cls(**options)

    @property
    def layout_options(self) -> list[str]:
        """Those given that say what the trials are."""
        options = (*SIZES, "between", "within", "between_stimuli")
        return [name for name in options if getattr(self, name) is not None]

    @property
    def sizes(self) -> dict[str, int]:
        given = {name: getattr(self, name) for name in SIZES}
        return {name: _named(name, size)[1] for name, size in given.items() if size is not None}


def source_columns(model: Model, nodes: Iterable[Node]) -> list[str]:
    """The data's columns that expressions rest on, through the model's column statements."""
    wanted = [name.text for node in nodes for name in names(node)]
    for step in reversed(model.steps):
        if isinstance(step, Column) and step.name in wanted:
            wanted = [name for name in wanted if name != step.name]
            wanted += [name.text for name in names(step.value)]
    return [name for name in dict.fromkeys(wanted) if name not in CONSTANTS]


def count_column(model: Model, node: Node) -> str:
    """The column in which a simulated count is written."""
    if not isinstance(node, Name) or source_columns(model, [node]) != [node.text]:
        message = f"a simulated count cannot be written to `{deparse(node)}`"
        raise Error(message, node.span, "use a plain column here, which no statement makes")
    return node.text


def lay_out(model: Model, experiment: Experiment, signal_levels: Sequence[Any]) -> pd.DataFrame:
    """A row for each trial, or for each condition of each participant if the model takes counts."""
    between, nested, within = (
        _conditions(name, getattr(experiment, name))
        for name in ("between", "between_stimuli", "within")
    )
    conditions = [*between, *nested, *within]
    if isinstance(model.signal, Name) and model.signal.text not in conditions:
        signal = source_columns(model, [model.signal])
        within |= {model.signal.text: list(signal_levels)} if signal == [model.signal.text] else {}
    person, stimulus = _unit_columns(model, experiment, [*conditions, *within])
    columns = [*filter(None, [person]), *between, *filter(None, [stimulus]), *nested, *within]
    _check_columns(model, columns)

    sizes = experiment.sizes
    people, stimuli = sizes.get("participants", 1), sizes.get("stimuli", 1)
    groups, kinds, cells = (prod(map(len, each.values())) for each in (between, nested, within))
    _check_enough("participants", people, groups, "between")
    _check_enough("stimuli", stimuli, kinds, "between_stimuli")
    trials = _trials(model, sizes, stimuli if stimulus else cells)

    who, trial = np.divmod(np.arange(people * trials), trials)
    repeat, what = np.divmod(trial, stimuli)
    # A Latin square: a stimulus moves on one condition with each repeat, and each participant.
    cell = what // kinds + repeat + (who // groups if stimulus else 0)
    made = {person: _labels(person, who, people), stimulus: _labels(stimulus, what, stimuli)}
    for conditions_of, unit in ((between, who), (nested, what), (within, cell)):
        made.update(_levels(conditions_of, unit).items())
    frame = pd.DataFrame({name: made[name] for name in columns}, index=range(len(who)))
    return _as_counts(model, frame)


def _named(option: str, size: Any) -> tuple[str | None, int]:
    name = None
    if isinstance(size, Mapping) and len(size) == 1 and option != "trials":
        [(name, size)] = size.items()
    check_count(option, size)
    return name, int(size)


def _conditions(option: str, given: Conditions) -> dict[str, list[Any]]:
    if given is not None and not isinstance(given, Mapping):
        hint = f'as in {option}={{"group": ["control", "treated"]}}'
        raise Error(f"`{option}` must map columns to their levels", hint=hint)
    conditions = {str(name): listed(levels) for name, levels in (given or {}).items()}
    for name, levels in conditions.items():
        if len(levels) < 2 or len(set(map(str, levels))) < len(levels) or pd.isna(levels).any():
            raise Error(f"`{name}` needs two levels or more, all different, not {levels}")
    return conditions


def _unit_columns(
    model: Model, experiment: Experiment, conditions: Collection[str]
) -> tuple[str | None, str | None]:
    """Where a size names no column, it is for the one grouping factor that is left."""
    sizes = {name: getattr(experiment, name) for name in SIZES[:2]}
    chosen = {name: _named(name, size)[0] for name, size in sizes.items() if size is not None}
    grouping = source_columns(
        model, (node for _, node in Layout(model, FEWEST_RATINGS).group_reads())
    )
    left = [name for name in grouping if name not in (*conditions, *chosen.values())]
    unnamed = [option for option, column in chosen.items() if column is None]
    if left and unnamed and (len(left) > 1 or len(unnamed) > 1):
        option, size = unnamed[0], experiment.sizes[unnamed[0]]
        raise Error(
            f"`{option}` does not say which column it is for; the model groups by "
            f"{quote_all(left)}",
            hint=f'name it, as in --{option} COLUMN={size} or {option}={{"COLUMN": {size}}}',
        )
    unread = {"participants": "participant", "stimuli": "stimulus"}
    chosen |= {option: left[0] if left else unread[option] for option in unnamed}
    return chosen.get("participants"), chosen.get("stimuli")


def _check_columns(model: Model, columns: list[str]) -> None:
    if twice := {name for name in columns if columns.count(name) > 1}:
        raise Error(f"the design has {quote_all(sorted(twice))} twice")
    layout = Layout(model, FEWEST_RATINGS)
    read = [node for node, _ in layout.needs(None)] + ([model.signal] if model.signal else [])
    if lacking := [name for name in source_columns(model, read) if name not in columns]:
        raise Error(
            f"the model reads {quote_all(lacking)}, which the design does not have",
            hint="add grouping factors as `participants` or `stimuli`, and other columns to "
            "`between`, `within` or `between_stimuli`; or give data of your own",
        )


def _check_enough(units: str, count: int, conditions: int, option: str) -> None:
    if count < conditions:
        raise Error(f"`{option}` has {conditions} conditions, so it needs that many `{units}`")


def _trials(model: Model, sizes: Mapping[str, int], step: int) -> int:
    """For each participant. With `counts()`, each is a noise trial and a signal trial."""
    pair = 2 if isinstance(model.response, OutcomeCounts) else 1
    if "trials" not in sizes and "stimuli" not in sizes:
        raise Error("the design needs `trials`, the number for each participant, or `stimuli`")
    step *= pair
    trials = sizes.get("trials", step)
    if trials % step:
        over = "stimuli" if "stimuli" in sizes else "conditions, counting signal and noise"
        message = f"{trials} trials cannot be shared equally among {step} {over}"
        raise Error(message, hint=f"give a multiple, such as {trials + -trials % step}")
    if (total := trials * sizes.get("participants", 1)) > MAX_TRIALS:
        raise Error(f"the design has {total:,} trials, and the limit is {MAX_TRIALS:,}")
    return trials // pair


def _labels(column: str | None, codes: Indices, count: int) -> Any:
    """Such as `w01` for the column `word`."""
    letter = next((each.lower() for each in column or "" if each.isalpha()), "x")
    width = max(2, len(str(count)))
    return np.array([f"{letter}{number + 1:0{width}}" for number in range(count)])[codes]


def _levels(conditions: Mapping[str, list[Any]], cell: Indices) -> dict[str, Any]:
    """The last condition changes fastest. Words keep the order that they were given in."""
    columns: dict[str, Any] = {}
    for name, levels in reversed(list(conditions.items())):
        cell, code = np.divmod(cell, len(levels))
        if any(isinstance(level, str) for level in levels):
            columns[name] = pd.Categorical.from_codes(code, pd.Index(list(map(str, levels))))
        else:
            columns[name] = np.array(levels)[code]
    return columns


def _as_counts(model: Model, frame: pd.DataFrame) -> pd.DataFrame:
    response = model.response
    if isinstance(response, OutcomeCounts):
        counted = [response.hits, response.false_alarms]
        others = {count_column(model, n): 0 for n in (response.misses, response.correct_rejections)}
    else:
        counted = [node for node in (response.trials, response.weights) if node is not None]
        others = {count_column(model, node): 1 for node in counted[1:]}
        counted = counted[:1]
    if not counted:
        return frame
    if frame.columns.empty:
        cells, sizes = frame.head(1), np.array([len(frame)])
    else:
        cells = frame.drop_duplicates().reset_index(drop=True)
        sizes = frame.groupby(list(frame.columns), sort=False, observed=True).size().to_numpy()
    return cells.assign(**{count_column(model, node): sizes for node in counted}, **others)
