"""Which trials carry the signal."""

from collections.abc import Iterable
from dataclasses import dataclass

from sdtlang.arrays import Bools, Floats
from sdtlang.columns.coding import Levels, recall
from sdtlang.columns.operands import spelling
from sdtlang.columns.table import Table
from sdtlang.columns.two_values import no_and_yes
from sdtlang.errors import Error, Note, quote_all
from sdtlang.syntax import deparse
from sdtlang.syntax.tree import Node

# The column that tells apart the two rows made from each row of `counts()`.
SIGNAL_COLUMN = ".signal"


@dataclass(frozen=True, eq=False)
class Signal:
    """The labels are the values that `node` takes."""

    node: Node
    is_signal: Bools
    sources: tuple[str, ...]
    noise_label: str
    signal_label: str

    @property
    def name(self) -> str:
        return spelling(self.node)

    @property
    def note(self) -> Note:
        return Note(f"signal trials are those where `{self.name}` is `{self.signal_label}`")


def read_signal(table: Table, node: Node) -> Signal:
    column = table.column(node)
    factor = column.categories()

    def learn() -> Levels:
        column.check_not_numbers()
        return Levels(no_and_yes(column.vector, "signal", deparse(node), node.span))

    labels = recall(table.coding.levels, "signal", learn).labels
    coded = factor.with_levels(labels)
    column.refuse(coded.missing, f"be one of {quote_all(labels)}")
    return Signal(node, coded.values == 1, table.sources(node), labels[0], labels[1])


def implied_signal(table: Table, covariates: Iterable[Node]) -> Node | None:
    """The only two-valued column of a nonlinear formula."""
    two_valued = [node for node in covariates if len(table.column(node).categories().seen) == 2]
    return two_valued[0] if len(two_valued) == 1 else None


def check_both_kinds(table: Table, signal: Signal) -> None:
    if signal.is_signal.all() or not signal.is_signal.any():
        absent = "noise" if signal.is_signal.any() else "signal"
        values = ((name, table.source[name].sorted_levels()) for name in signal.sources)
        hint = "; ".join(f"`{name}` has {quote_all(seen, 6)}" for name, seen in values)
        raise Error(f"`{signal.name}` leaves no {absent} trials", signal.node.span, hint or None)


def check_survives(table: Table, signal: Node, predictors: Iterable[Node]) -> None:
    """Dropping the rows that lack a study lag would drop every noise trial."""
    kinds = table.column(signal).vector
    for node in predictors:
        lacking = table.column(node).vector.missing
        left = kinds.values[~kinds.missing & ~lacking]
        if len(left) and not _varies(left) and _varies(kinds.values[~kinds.missing]):
            name = deparse(node)
            raise Error(
                f"`{name}` has a value on only one side of `{spelling(signal)}`, so all signal "
                "trials or all noise trials would be dropped",
                node.span,
                f"for a predictor of signal trials, write sdt({deparse(signal)}, origin = noise) "
                f"with dprime ~ {name}; or fill in its missing values",
            )


def check_midpoint(table: Table, signal: Signal, predictors: Iterable[Node]) -> None:
    """From the midpoint, signal trials move by only half of a change in d′."""
    for node in predictors:
        vector = table.column(node).vector
        on_noise = vector.values[~vector.missing & ~signal.is_signal]
        on_signal = vector.values[~vector.missing & signal.is_signal]
        if not _varies(on_noise) and (_varies(on_signal) or not len(on_noise)):
            state = "constant" if len(on_noise) else "missing"
            raise Error(
                f"`{spelling(node)}` is {state} on noise trials, so its effect on d′ would double",
                node.span,
                f"measure from the noise mean: sdt({deparse(signal.node)}, origin = noise)",
            )


def _varies(values: Floats) -> bool:
    return bool((values != values[:1]).any())
