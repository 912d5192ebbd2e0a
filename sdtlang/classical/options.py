"""Checks on the options that several analyses take."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import TypeAlias

from sdtlang.errors import Error, suggest

Names: TypeAlias = str | Iterable[str] | None


def listed(names: Names, columns: Collection[str] = ()) -> list[str]:
    """Names given as a list, or in one string with commas between them."""
    if isinstance(names, str):
        return [names] if names in columns else [name.strip() for name in names.split(",")]
    return [] if names is None else [str(name) for name in names]


def check_proportion(name: str, value: float | None) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < value < 1):
        raise Error(f"`{name}` must be between 0 and 1, not {value}")


def check_limit(partial: float | None) -> None:
    check_proportion("partial", None if partial == 1 else partial)


def check_whole(name: str, value: int, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= value <= most):
        raise Error(f"`{name}` must be a whole number from {least} to {most:,}, not {value}")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise Error(f"`{name}` cannot be `{value}`", hint=suggest(str(value), choices))
