"""R's contrast matrices, and the expressions that `contrasts(x) = ...` accepts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from sdtlang.arrays import Floats
from sdtlang.columns.coding import Contrast
from sdtlang.columns.limits import MAX_DEGREE
from sdtlang.columns.operands import Operand
from sdtlang.columns.polynomials import orthonormal, recurrence
from sdtlang.columns.table import Table
from sdtlang.errors import Error, Note, Span, quote_all, suggest
from sdtlang.expr import PRIMITIVES
from sdtlang.syntax import deparse, match_arguments, unwrap, walk
from sdtlang.syntax.tree import Binary, Call, Name, Node, String, Sum, Unary


@dataclass(frozen=True, eq=False)
class _Matrix:
    values: Floats
    names: Sequence[str] | None = None


def _treatment(levels: Sequence[str], base: int = 0) -> _Matrix:
    names = [level for at, level in enumerate(levels) if at != base]
    return _Matrix(np.delete(np.eye(len(levels)), base, axis=1), names)


def _sum(levels: Sequence[str]) -> _Matrix:
    return _Matrix(np.vstack([np.eye(len(levels) - 1), -np.ones(len(levels) - 1)]))


def _helmert(levels: Sequence[str]) -> _Matrix:
    row, column = np.indices((len(levels), len(levels) - 1))
    return _Matrix(np.where(row == column + 1, row, 0.0) - (row <= column))


def _polynomial(levels: Sequence[str]) -> _Matrix:
    scores = np.arange(len(levels), dtype=float)
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, len(levels)))]
    values = orthonormal(scores, recurrence(scores, len(levels) - 1))
    return _Matrix(np.where(np.abs(values) < 1e-14, 0.0, values), names[: len(levels) - 1])


def _successive(levels: Sequence[str]) -> _Matrix:
    row, column = np.indices((len(levels), len(levels) - 1))
    names = [f"{later}-{levels[at]}" for at, later in enumerate(levels[1:])]
    return _Matrix((column + 1) / len(levels) - (row <= column), names)


def _equal_prior(levels: Sequence[str]) -> _Matrix:
    """An orthonormal basis of the contrasts. R's `eigen` calls the same LAPACK routine."""
    _, vectors = scipy.linalg.eigh(np.eye(len(levels)) - 1 / len(levels), driver="evr")
    return _Matrix(vectors[:, :0:-1])


CONTRASTS: dict[str, Callable[[Sequence[str]], _Matrix]] = {
    "contr.treatment": _treatment,
    "contr.SAS": lambda levels: _treatment(levels, len(levels) - 1),
    "contr.sum": _sum,
    "contr.helmert": _helmert,
    "contr.poly": _polynomial,
    "contr.sdif": _successive,
    "contr.equalprior": _equal_prior,
}


def contrast_of(factor: Operand, levels: tuple[str, ...], table: Table) -> Contrast:
    """The coding of a factor whose `levels` are those in use."""
    stated = factor.vector.contrasts
    if isinstance(stated, Contrast):
        if stated.levels == levels and len(stated.rows) == len(levels):
            return stated
        message = f"the contrasts that the data give `{factor.name}` do not fit the levels in use"
        hint = f"as in R, it has the default coding; set one with contrasts({deparse(factor.node)})"
        table.notes.append(Note(message, factor.node.span, hint, warning=True))
        stated = None
    if stated is None:
        stated = table.default_contrasts[factor.vector.ordered]
    if isinstance(stated, str):
        matrix = _named(stated, levels, factor.node.span)
    else:
        matrix = _completed(_Reader(factor, levels, table).read(stated), factor, levels, stated)
    return Contrast.of(levels, matrix.names, matrix.values)


def _named(function: str, levels: Sequence[str], span: Span) -> _Matrix:
    if function not in CONTRASTS:
        raise Error(f"no contrasts are named `{function}`", span, suggest(function, CONTRASTS))
    if function == "contr.poly" and len(levels) > MAX_DEGREE + 1:
        message = f"polynomial contrasts take at most {MAX_DEGREE + 1} levels"
        raise Error(message, span, "use `mo()`, or factor(x, ordered = FALSE)")
    return CONTRASTS[function](levels)


def _completed(matrix: _Matrix, factor: Operand, levels: Sequence[str], node: Node) -> _Matrix:
    """As in R, missing columns are filled in, orthogonal to those given."""
    given = matrix.values[:, : len(levels) - 1]
    if len(given) != len(levels):
        raise _wrong_size(len(given), factor, levels, node)
    spanned = np.column_stack([np.ones(len(levels)), given])
    if not np.isfinite(given).all() or np.linalg.matrix_rank(spanned) < spanned.shape[1]:
        hint = "each column must be finite, must vary, and must not follow from the others"
        raise Error("these contrasts do not tell the levels apart", node.span, hint)
    rest = np.linalg.qr(spanned, mode="complete").Q[:, spanned.shape[1] :]
    names = matrix.names and [*matrix.names[: given.shape[1]], *[""] * rest.shape[1]]
    return _Matrix(np.column_stack([given, rest]), names)


def _wrong_size(size: float, factor: Operand, levels: Sequence[str], node: Node) -> Error:
    message = f"these contrasts are for {size:g} levels, but `{factor.name}` has {len(levels)}"
    return Error(message, node.span, f"the levels in use are {quote_all(levels)}")


@dataclass(frozen=True)
class _Reader:
    factor: Operand
    levels: tuple[str, ...]
    table: Table

    def read(self, node: Node) -> _Matrix:
        match node := unwrap(node):
            case String(function) | Name(function) if function not in self.table:
                return _named(function, self.levels, node.span)
            case Call(function) if function.startswith("contr."):
                return self._called(node)
            case Call("cbind" | "rbind"):
                return self._bound(node)
            case Call("matrix"):
                return self._filled(node)
            case Unary("-", operand) if _holds_matrix(node):
                return replace(matrix := self.read(operand), values=-matrix.values)
            case Binary("*" | "/" as operator, left, right) if _holds_matrix(node):
                return self._combined(node, [left, right], [operator])
            case Sum(operands, operators) if _holds_matrix(node):
                return self._combined(node, operands, operators)
        return _Matrix(self._numbers(node)[:, None])

    def _numbers(self, node: Node) -> Floats:
        operand = self.table.operand(node)
        operand.listed()
        return operand.numbers()

    def _called(self, call: Call) -> _Matrix:
        is_treatment = call.function == "contr.treatment"
        arguments = match_arguments(call, ["n", "base"] if is_treatment else ["n"], required=1)
        # Given a count rather than the levels, R names columns by number.
        labels: Sequence[str] = [str(at + 1) for at in range(len(self.levels))]
        match arguments["n"]:
            case Call("levels"):
                labels = self.levels
            case Call("nlevels"):
                pass
            case count if (size := self.table.operand(count).number()) != len(labels):
                raise _wrong_size(size, self.factor, self.levels, call)
        if "base" not in arguments:
            return _named(call.function, labels, call.span)
        base = self.table.operand(arguments["base"])
        if base.number() not in range(1, len(labels) + 1):
            raise base.error(f"must be a whole number from 1 to {len(labels)}")
        return _treatment(labels, int(base.number()) - 1)

    def _bound(self, call: Call) -> _Matrix:
        parts = [self._numbers(argument.value) for argument in call.arguments]
        if len({len(part) for part in parts}) != 1:
            raise Error(f"`{call.function}()` needs vectors of the same length", call.span)
        if call.function == "rbind":
            return _Matrix(np.array(parts))
        names = [argument.name or "" for argument in call.arguments]
        return _Matrix(np.array(parts).T, names if any(names) else None)

    def _filled(self, call: Call) -> _Matrix:
        arguments = match_arguments(call, ["data", "nrow", "ncol", "byrow"], required=1)
        values = self._numbers(arguments.pop("data"))
        settings = {name: self.table.operand(node).number() for name, node in arguments.items()}
        rows = settings.get("nrow", len(values) / max(settings.get("ncol", 1), 1))
        if rows != len(self.levels):
            raise _wrong_size(rows, self.factor, self.levels, call)
        if len(values) % rows or settings.get("ncol", len(values) / rows) * rows != len(values):
            raise Error(f"{len(values)} values do not fill this matrix", call.span)
        return _Matrix(values.reshape((int(rows), -1), order="C" if settings.get("byrow") else "F"))

    def _combined(self, node: Node, operands: Sequence[Node], operators: Sequence[str]) -> _Matrix:
        total, *others = map(self.read, operands)
        for operator, other in zip(operators, others, strict=True):
            if len({each.values.shape for each in (total, other)} - {(1, 1)}) > 1:
                raise Error("these matrices differ in size", node.span)
            with np.errstate(all="ignore"):
                values = PRIMITIVES[operator].numpy(total.values, other.values)
            total = _Matrix(values, total.names or other.names)
        return total


def _holds_matrix(node: Node) -> bool:
    functions = (part.function for part in walk(node) if isinstance(part, Call))
    return any(
        name.startswith("contr.") or name in ("cbind", "rbind", "matrix") for name in functions
    )
