"""Pipes as the calls that they stand for."""

from dataclasses import replace

from sdtlang.syntax.tree import Argument, Binary, Call, Name, Node, make_call, unwrap

_PLACEHOLDERS = {"%>%": ".", "|>": "_"}


def unpipe(node: Node) -> Node:
    """`x %>% f(y)` is `f(x, y)`, and `x %>% f(y, data = .)` is `f(y, data = x)`.

    Only the last pipe is rewritten, and enclosing parentheses are removed.
    """
    match node := unwrap(node):
        case Binary("%T>%", piped):
            return unpipe(piped)  # a tee passes its input on
        case Binary(pipe, piped, Name(function)) if pipe in _PLACEHOLDERS:
            return make_call(function, node.span, piped)
        case Binary(pipe, piped, Call(function, arguments) as call) if pipe in _PLACEHOLDERS:
            placeholder = Name(_PLACEHOLDERS[pipe], span=node.span)
            filled = tuple(
                replace(each, value=piped) if each.value == placeholder else each
                for each in arguments
            )
            if all(each.value != placeholder for each in arguments):
                filled = (Argument(None, piped, span=piped.span), *arguments)
            return Call(function, filled, span=call.span)
    return node
