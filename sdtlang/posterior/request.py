"""`by` and `at`, checked against the model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, TypeAlias

from sdtlang.columns.collation import label_number, number_label
from sdtlang.columns.operands import spelling
from sdtlang.errors import Error, suggest
from sdtlang.posterior.variables import Axis, Variables, plain_number

By: TypeAlias = str | Sequence[str] | None
At: TypeAlias = Mapping[str, Any] | None

_MAX_NUMBERS_IN_BY = 50


def listed(values: Any) -> list[Any]:
    if values is None:
        return []
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


@dataclass(frozen=True, eq=False)
class Request:
    names: list[str]  # the table's columns
    axes: list[Axis]  # those among them that take the levels that the data have
    kept: dict[Axis, list[int]]  # the levels that `at` picks out
    numbers: dict[str, list[float]]  # the values that `at` gives to covariates


def read_request(variables: Variables, by: By, at: At) -> Request:
    if at is not None and not isinstance(at, Mapping):
        raise Error("`at` must map columns to values", hint='as in at={"age": [20, 60]}')
    given = {str(name): listed(values) for name, values in (at or {}).items()}
    names = [part for name in listed(by) for part in _parts(variables, str(name))]
    request = Request(list(dict.fromkeys([*names, *given])), [], {}, {})
    for name in request.names:
        variables.check_known(name)
        axis = variables.axis(name)
        if name in given and not given[name]:
            raise Error(f"`at` gives no value for `{name}`")
        if name in given and _takes_any_number(variables, axis, given[name]):
            request.numbers[name] = list(dict.fromkeys(_number(name, x) for x in given[name]))
            continue
        request.axes.append(axis)
        if name in given:
            request.kept[axis] = [level_of(axis.name, axis.labels, x) for x in given[name]]
        elif axis.is_numeric and not variables.is_grouping(name):
            _check_few(axis)
    return request


def _parts(variables: Variables, name: str) -> list[str]:
    """The grouping factor `a:b` stands for its two columns."""
    for grouping in variables.design.layout.groupings:
        if grouping.name == name and len(grouping.factors) > 1:
            return [spelling(node) for node in grouping.factors]
    return [name]


def _takes_any_number(variables: Variables, axis: Axis, values: list[Any]) -> bool:
    if not axis.is_numeric or variables.is_grouping(axis.name):
        return False
    are_levels = all(label_number(str(value)) in axis.labels for value in values)
    if not variables.is_read_as_number(axis.name):
        return not are_levels and axis.name not in variables.factors
    return not are_levels or axis.name not in variables.factors


def _number(name: str, value: object) -> float:
    number = label_number(str(value))
    if not isfinite(number):
        raise Error(f"`{name}` is numeric, so it cannot be `{value}`")
    return plain_number(number)


def level_of(name: str, labels: Sequence[Any], value: object) -> int:
    """The place of a level, which may be given as text, a number or a logical."""
    texts = [str(label) for label in labels]
    spellings = [str(value), number_label(label_number(str(value)))]
    spellings += [str(value).upper()] * (str(value).upper() in ("TRUE", "FALSE"))
    for text in spellings:
        if text in texts:
            return texts.index(text)
    raise Error(f"`{name}` has no level `{value}`", hint=suggest(str(value), texts[:1000]))


def _check_few(axis: Axis) -> None:
    if len(axis.labels) > _MAX_NUMBERS_IN_BY:
        low, high = (f"{axis.labels[len(axis.labels) * part // 4]:.3g}" for part in (1, 3))
        raise Error(
            f"`{axis.name}` has {len(axis.labels):,} values, and `by` takes a number that has at "
            f"most {_MAX_NUMBERS_IN_BY}",
            hint=f"choose some, as in --at {axis.name}={low},{high} or "
            f'at={{"{axis.name}": [{low}, {high}]}}, or ask for its `slope`',
        )
