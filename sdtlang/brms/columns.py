"""A script's expression for a column, as one that a formula file can hold."""

from collections.abc import Collection
from dataclasses import dataclass

from sdtlang.brms.history import ACROSS_ROWS, Frame
from sdtlang.brms.values import Scope, brief, is_small, require_known, resolve
from sdtlang.columns.functions import FUNCTIONS
from sdtlang.columns.table import CONSTANTS
from sdtlang.design.contrasts import CONTRASTS
from sdtlang.errors import Error, Note
from sdtlang.syntax import match_arguments, names, walk
from sdtlang.syntax.pipes import unpipe
from sdtlang.syntax.tree import (
    Argument,
    Binary,
    Call,
    Name,
    Node,
    Parenthesised,
    String,
    Unary,
    make_call,
    map_children,
)

_OPERATORS = {*"* / ^ %% %/% : == != < > <= >= & | %in% ! - +".split()}  # noqa: SIM905
_SYNONYMS = {"str_to_lower": "tolower", "str_to_upper": "toupper", "fct_drop": "droplevels"}
_IN_CONTRASTS = {
    **dict.fromkeys(CONTRASTS, "n"),
    "contr.treatment": "n base",
    "matrix": "data nrow ncol byrow",
    "nlevels": "x",
}
_TAKING_NAMED_VALUES = ("c", "cbind", "rbind")


def member(node: Node) -> tuple[str, str] | None:
    """The frame and column of `d$x`, `d[["x"]]` or `d[, "x"]`."""
    match node:
        case (
            Binary("$", Name(frame), Name(column) | String(column))
            | Call("[[", [Argument(_, Name(frame)), Argument(_, String(column))])
            | Call(
                "[", [Argument(_, Name(frame)), Argument(_, Name("")), Argument(_, String(column))]
            )
        ) if column:
            return frame, column
    return None


@dataclass(frozen=True)
class Columns:
    """`aliases` are the variables that hold this very frame. Inside `mutate()` and the like the
    frame is `masking`: a bare name may be one of its columns."""

    frame: Frame
    scope: Scope
    aliases: Collection[str]
    masking: bool

    def translate(self, node: Node, as_contrasts: bool = False) -> Node:
        """Raises an `Error` that says why, if the expression cannot be carried over."""
        translated = self._rewritten(node)
        if not is_small(translated):
            raise Error("its expression is too large")
        require_known(translated)
        for part in walk(translated):
            self._check(part, as_contrasts)
        return translated

    def assumptions(self, node: Node) -> list[Note]:
        """R prefers a column to a variable of the same name, but we do not know the columns."""
        variables = [
            each
            for each in names(node)
            if self.masking and each.text not in self.aliases and not self._is_column(each.text)
        ]
        hint = "if the data have a column of that name, R used the column"
        return [
            Note(f"`{x.text}` is read as the script's variable", x.span, hint) for x in variables
        ]

    def _is_column(self, name: str) -> bool:
        return self.masking and (name not in self.scope or name in self.frame.columns)

    def _rewritten(self, node: Node) -> Node:
        if isinstance(node, Parenthesised):
            return map_children(node, self._rewritten)
        node = unpipe(node)
        if (found := member(node)) and found[0] in (*self.aliases, ".data"):
            return Name(found[1], span=node.span)
        match node:
            case Name(name) if self._is_column(name):
                return node
            case Binary("$", Name(".env"), outer):
                return resolve(outer, self.scope)
            case Name() | Binary("$") | Call("[" | "[["):
                return resolve(node, self.scope)
            case Call("with", [Argument(_, Name(name)), inner]) if name in self.aliases:
                return Columns(self.frame, self.scope, self.aliases, True)._rewritten(inner.value)
            case Call(function) if function in self.scope and self.scope[function].node is None:
                raise Error(f"the script defines its own `{function}()`")
        return _in_base_r(map_children(node, self._rewritten))

    def _check(self, node: Node, as_contrasts: bool) -> None:
        match node:
            case Binary(operator) | Unary(operator) if operator not in _OPERATORS:
                raise Error(f"`{operator}` is not available in a formula file")
            case Name(name) | String(name) if as_contrasts and name.startswith("contr."):
                if name not in CONTRASTS:
                    raise Error(f"`{name}` is not available in a formula file")
            case Name("" | "." | "NULL"):
                raise Error(f"`{brief(node.span)}` is not a column")
            case Name(name) if name in self.scope and name in CONSTANTS:
                raise Error(f"the script defines its own `{name}`")
            case Call(function):
                _check_call(node, as_contrasts)
                if function in ACROSS_ROWS and self.masking and self.frame.groups:
                    raise Error(f"`{function}()` is worked out within groups")
                if function == "unique" and self.frame.reordered:
                    raise Error("it depends on the order of the sorted rows")


def _check_call(call: Call, as_contrasts: bool) -> None:
    function = call.function
    if function in _TAKING_NAMED_VALUES and (as_contrasts or function == "c"):
        return
    if as_contrasts and function in _IN_CONTRASTS:
        parameters = _IN_CONTRASTS[function].split()
    elif function in FUNCTIONS:
        parameters = FUNCTIONS[function].parameters.split()
    else:
        raise Error(f"`{function}()` is not available in a formula file")
    if "..." in parameters:
        call = Call(function, tuple(each for each in call.arguments if each.name), span=call.span)
    match_arguments(call, parameters)


def _in_base_r(node: Node) -> Node:
    match node:
        case Call("case_when", cases) if cases:
            return _case_when(node)
        case Call("fct_inorder", [Argument(None, x)]):
            return make_call("factor", node.span, x, levels=make_call("unique", node.span, x))
        case Call(function, [only]) if function in _SYNONYMS:
            return Call(_SYNONYMS[function], (only,), span=node.span)
    return node


def _case_when(call: Call) -> Node:
    """A missing condition does not match, whereas `ifelse()` would give a missing value."""
    true = Name("TRUE", span=call.span)
    result: Node = Name("NA", span=call.span)
    for case in reversed(call.arguments):
        match case:
            case Argument(".default", value) | Argument(
                None, Binary("~", Name("TRUE" | "T"), value)
            ):
                result = value
            case Argument(None, Binary("~", test, value)):
                matches = Binary("%in%", test, true, span=test.span)
                result = make_call("ifelse", call.span, matches, value, result)
            case _:
                return call
    return result
