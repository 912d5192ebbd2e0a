"""Checks on the keyword arguments that users pass from Python or the command line."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real

from sdtlang.errors import Error, suggest


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise Error(f"`{name}` cannot be `{value}`", hint=suggest(str(value), choices))


def check_share(name: str, value: object, *, closed: bool = False) -> None:
    """With `closed`, 1 is allowed too."""
    if not (isinstance(value, Real) and (0 < float(value) < 1 or (closed and value == 1))):
        raise Error(f"`{name}` must be a number between 0 and 1, not {value!r}")


def check_given_shares(**shares: object) -> None:
    """Those that are not None. The limit of a `partial` area may be 1."""
    for name, value in shares.items():
        if value is not None:
            check_share(name, value, closed=name == "partial")


def check_count(name: str, value: object, least: int = 1, most: float = inf) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= int(value) <= most):  # type: ignore[call-overload]
        limits = f", {least} or more" if most == inf else f" from {least} to {most:,}"
        raise Error(f"`{name}` must be a whole number{limits}, not {value!r}")
