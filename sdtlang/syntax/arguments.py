"""R's rules for matching a call's arguments to parameters."""

from collections.abc import Sequence

from sdtlang.errors import Error, quote_all, suggest
from sdtlang.syntax.tree import Argument, Call, Node


def match_arguments(
    call: Call, parameter_names: Sequence[str], required: int = 0
) -> dict[str, Node]:
    """Match by exact name, then by a unique start of a name, then by position.

    The first `required` parameters must be given.
    """
    matched, surplus = split_arguments(call, parameter_names)
    for argument in surplus:
        if argument.name is not None:
            message = f"`{call.function}()` has no argument `{argument.name}`"
            raise Error(message, argument.span, suggest(argument.name, parameter_names))
        takes = quote_all(parameter_names) or "none"
        message = f"`{call.function}()` has too many arguments"
        raise Error(message, argument.span, f"it takes {takes}")
    for name in parameter_names[:required]:
        if name not in matched:
            raise Error(f"`{call.function}()` needs its argument `{name}`", call.span)
    return matched


def split_arguments(
    call: Call, parameter_names: Sequence[str]
) -> tuple[dict[str, Node], list[Argument]]:
    """The matched arguments, and the others. As in R, names after `...` must be written in full."""
    leading = list(parameter_names)
    if "..." in leading:
        leading = leading[: leading.index("...")]
    exact = {argument.name for argument in call.arguments} & set(parameter_names)
    matched: dict[str, Node] = {}
    others = []
    for argument in call.arguments:
        name = argument.name
        if name and name not in exact:
            name = _completed(argument, name, [each for each in leading if each not in exact])
        if not name:
            others.append(argument)
        elif name in matched:
            raise Error(f"`{name}` is given twice", argument.span)
        else:
            matched[name] = argument.value
    vacant = [name for name in leading if name not in matched]
    surplus = []
    for argument in others:
        if argument.name is None and vacant:
            matched[vacant.pop(0)] = argument.value
        else:
            surplus.append(argument)
    return matched, surplus


def _completed(argument: Argument, start: str, names: list[str]) -> str | None:
    candidates = [name for name in names if name.startswith(start)]
    if len(candidates) > 1:
        hint = f"write one of {quote_all(candidates)}"
        raise Error(f"`{start}` could be more than one argument", argument.span, hint)
    return candidates[0] if candidates else None
