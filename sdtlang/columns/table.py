"""The data as a model's statements leave them, and the evaluator of column expressions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlang.arrays import Indices
from sdtlang.columns import operators
from sdtlang.columns.coding import Coding, Contrast, Levels, recall
from sdtlang.columns.functions import FUNCTIONS
from sdtlang.columns.operands import Arguments, Operand, as_text
from sdtlang.columns.vector import Vector, from_series, literal, literal_text
from sdtlang.errors import Error, Note, suggest
from sdtlang.syntax import deparse, match_arguments, names_in
from sdtlang.syntax.arguments import split_arguments
from sdtlang.syntax.tree import (
    Binary,
    Call,
    Name,
    Node,
    Number,
    Parenthesised,
    String,
    Sum,
    Unary,
)

CONSTANTS = {
    **dict.fromkeys(("TRUE", "T"), literal("logical", 1)),
    **dict.fromkeys(("FALSE", "F"), literal("logical", 0)),
    **dict.fromkeys(("NA", "NA_real_", "NA_integer_", "NA_character_"), literal("logical", np.nan)),
    "NaN": literal("number", np.nan),
    "Inf": literal("number", np.inf),
    "pi": literal("number", np.pi),
}


class Table:
    """Source columns are read when first named. Each build or replay has a table of its own."""

    def __init__(self, frame: pd.DataFrame, coding: Coding, learning: bool) -> None:
        self.frame = frame
        self.coding = coding
        self.learning = learning
        self.positions: Indices = np.arange(len(frame))
        # Messages name a row by its index, so that it is still right in a frame that was filtered.
        numbered = pd.api.types.is_integer_dtype(frame.index)
        self.rows: Indices = frame.index.to_numpy(np.intp) if numbered else self.positions
        self.source: dict[str, Vector] = {}
        self.defined: dict[str, Vector] = {}
        self.parameters: Sequence[str] = ()
        # For unordered and for ordered factors, as in R's `options(contrasts =)`.
        self.default_contrasts: tuple[Node | str, ...] = ("contr.treatment", "contr.poly")
        self.notes: list[Note] = []
        # Where arithmetic had no answer, as in log(-1). It matters only on rows that are fitted.
        self.undefined: list[tuple[Node, Indices]] = []
        self._origins: dict[str, tuple[str, ...]] = {}
        self._results: dict[Node, Vector] = {}
        self._stage = ""
        self._made: str | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self.defined or name in self.source or name in self.frame.columns

    def enter(self, stage: str) -> None:
        """Begin a statement, in which an expression may not mean what it meant before."""
        self._stage = stage
        self._results.clear()

    def define(self, name: str, vector: Vector, origin: Node) -> None:
        self._origins[name] = self.sources(origin)
        self.defined[name] = vector

    def sources(self, *nodes: Node) -> tuple[str, ...]:
        """The source columns that expressions read, directly or through other columns."""
        read = (name for name in names_in(*nodes) if name in self)
        return tuple(dict.fromkeys(s for name in read for s in self._origins.get(name, (name,))))

    def keep(self, rows: Indices) -> None:
        self.positions, self.rows = self.positions[rows], self.rows[rows]
        self.source = {name: vector.take(rows) for name, vector in self.source.items()}
        self.defined = {name: vector.take(rows) for name, vector in self.defined.items()}
        self._results = {node: vector.take(rows) for node, vector in self._results.items()}

    def double(self, name: str) -> None:
        """Repeat each row, and add a source column that is true on the repeats."""
        self.keep(np.repeat(np.arange(len(self)), 2))
        self.source[name] = Vector("logical", np.resize([0.0, 1.0], len(self)))
        self._made = name

    def data(self) -> pd.DataFrame:
        """The kept rows of the source columns that were read."""
        data = self.frame[[name for name in self.frame.columns if name in self.source]]
        data = data.take(self.positions)
        if self._made is not None:
            data[self._made] = self.source[self._made].values == 1
        data.attrs.pop("notes", None)
        return data

    def column(self, node: Node) -> Operand:
        """An expression's value on every row."""
        if node not in self._results:
            result = self.operand(node)
            if not result.vector.per_row and len(result.vector) != 1:
                raise result.error(f"has {len(result.vector)} values, not one for each row")
            self._results[node] = result.vector.spread(len(self))
        return Operand(node, self._results[node], self.rows)

    def operand(self, node: Node) -> Operand:
        with np.errstate(all="ignore"):
            return Operand(node, self._evaluate(node), self.rows)

    def _evaluate(self, node: Node) -> Vector:
        match node:
            case Name():
                return self._named(node)
            case Number(value):
                return literal("number", value)
            case String(value):
                return literal_text(value)
            case Parenthesised(inner):
                return self._evaluate(inner)
            case Unary(_, operand):
                return operators.unary(node, self.operand(operand))
            case Binary():
                return self._binary(node)
            case Sum(operands, signs):
                total = self.operand(operands[0])
                for sign, term in zip(signs, map(self.operand, operands[1:]), strict=True):
                    result = operators.arithmetic(sign, total, term)
                    total = Operand(node, self._watched(node, result, [total, term]), self.rows)
                return total.vector
        return self._call(node)

    def _named(self, node: Name) -> Vector:
        name = node.text
        if name in self.defined:
            return self.defined[name]
        if name in self:
            return recall(self.source, name, lambda: self._read(node))
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in self.parameters:
            message = f"`{name}` is a parameter, and only a column can stand here"
            raise Error(message, node.span, "parameters are combined in a nonlinear formula")
        known = [*map(str, self.frame.columns), *self.defined, *self.parameters]
        kinds = "column or parameter" if self.parameters else "column"
        raise Error(f"no {kinds} is named `{name}`", node.span, suggest(name, known))

    def _read(self, node: Name) -> Vector:
        name = node.text
        series = self.frame[name]
        if isinstance(series, pd.DataFrame):
            raise Error(f"the data have more than one column named `{name}`", node.span)
        vector = from_series(series).take(self.positions)
        key = f"column {name}"
        if vector.kind == "factor" and self.learning:
            self.coding.levels[key] = Levels(vector.levels, vector.ordered)
        if vector.kind == "text" and self.learning:
            self.coding.kinds[key] = "text"
        if self.coding.kinds.get(key) == "text":
            vector = as_text(vector)
        if known := self.coding.levels.get(key):
            vector = replace(vector.extending(known.labels), ordered=known.ordered)
        carried = self.frame.attrs.get("contrasts", {}).get(name)
        if not (carried and self.learning and vector.kind == "factor"):
            return vector
        if "function" in carried:
            return replace(vector, contrasts=carried["function"])
        matrix = np.array(carried["matrix"], dtype=float)
        return replace(vector, contrasts=Contrast.of(vector.levels, carried["names"], matrix))

    def _binary(self, node: Binary) -> Vector:
        if node.operator == "$":
            raise Error("a column is named by itself", node.span, f"write {deparse(node.right)}")
        left, right = self.operand(node.left), self.operand(node.right)
        result = operators.binary(node, left, right)
        if self.learning:
            self.notes += operators.misspellings(node, left, right)
        return self._watched(node, result, [left, right])

    def _call(self, call: Call) -> Vector:
        if call.function not in FUNCTIONS:
            message = f"`{call.function}()` is not a function that can be used on a column"
            raise Error(message, call.span, suggest(call.function, FUNCTIONS))
        function = FUNCTIONS[call.function]
        parameters = function.parameters.split()
        matched, rest = _match(call, parameters, function.required)
        named = {name: self.operand(matched[name]) for name in parameters if name in matched}
        others = tuple(map(self.operand, rest))
        key = self._stage + deparse(call)
        result = function.run(Arguments(call, named, others, self.coding, key, self.learning))
        if function.converts:
            return result
        return self._watched(call, result, [*named.values(), *others])

    def _watched(self, node: Node, result: Vector, operands: Iterable[Operand]) -> Vector:
        if result.kind == "number" and result.per_row and (lost := result.missing).any():
            for operand in operands:
                lost &= ~operand.vector.missing
            self.undefined.append((node, self.positions[lost]))
        return result


def _match(
    call: Call, parameters: Sequence[str], required: int
) -> tuple[dict[str, Node], list[Node]]:
    if "..." not in parameters:
        return match_arguments(call, parameters, required), []
    matched, rest = split_arguments(call, parameters)
    if required and parameters[0] not in matched:
        raise Error(f"`{call.function}()` needs its argument `{parameters[0]}`", call.span)
    for argument in rest:
        if argument.name is not None and call.function != "c":
            raise Error(f"`{call.function}()` has no argument `{argument.name}`", argument.span)
    if call.function == "case_when":
        return matched, [side for argument in rest for side in _case(argument.value)]
    return matched, [argument.value for argument in rest]


def _case(node: Node) -> tuple[Node, Node]:
    if isinstance(node, Binary) and node.operator == "~":
        return node.left, node.right
    raise Error("a case is written `condition ~ value`", node.span)
