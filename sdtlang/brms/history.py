"""What a script does to a data frame, and which of it a formula file should do again.

A step that cannot be carried over is a barrier: the user must supply the data as they stand after
it. Earlier steps have then been applied already, so they are kept only where repeating them changes
nothing. `x = x - 0.5` is left out; a level order, which a CSV file would lose, is kept.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from sdtlang.errors import Note, Span
from sdtlang.model.spec import Column, Contrasts, Filter, Step
from sdtlang.syntax import names, walk
from sdtlang.syntax.arguments import split_arguments
from sdtlang.syntax.tree import Call, Name, Node, Number, make_call

# Functions whose value on one row depends on the other rows.
ACROSS_ROWS = {"mean", "median", "min", "max", "sum", "sd", "scale", "poly", "unique", "levels"}
_KEEPING_LABELS = {"as.factor", "as.ordered", "relevel", "fct_relevel"}
_MAX_ENTRIES = 2000


@dataclass(frozen=True)
class Missed:
    """A step that is not carried over. It sets `column`, or else acts on the whole frame."""

    reason: str
    span: Span
    column: str | None = None
    keeps_columns: bool = False
    may_change: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Selection:
    """Some columns are dropped, so earlier steps may have lost their inputs."""


Event = Step | Missed | Selection | Note


@dataclass(frozen=True)
class Entry:
    event: Event
    verb: Span  # the call that holds it; data can be saved only between two of these


@dataclass(frozen=True)
class Frame:
    origin: Span
    entries: tuple[Entry, ...] = ()
    groups: int = 0  # how many columns `group_by()` has named
    reordered: bool = False

    def then(self, verb: Span, *events: Event) -> "Frame":
        entries = (*self.entries, *(Entry(event, verb) for event in events))
        if len(entries) > _MAX_ENTRIES:
            entries = (
                Entry(Missed(f"more than {_MAX_ENTRIES:,} steps lead up to it", verb), verb),
            )
        return replace(self, entries=entries)

    def contrasts(self, column: str) -> Contrasts | None:
        for entry in reversed(self.entries):
            match entry.event:
                case Contrasts(name) as coding if name == column:
                    return coding
                case Column(name) | Missed(column=name) if name == column:
                    break
        return None

    @cached_property
    def columns(self) -> frozenset[str]:
        """Those that the script has set."""
        return frozenset(filter(None, (_target(entry.event) for entry in self.entries)))


@dataclass(frozen=True)
class Replay:
    steps: tuple[Step, ...]
    barrier: Span | None
    missed: tuple[Missed, ...]  # up to the barrier, bearing on the model
    applied: tuple[Step, ...]  # up to the barrier, and not repeated
    unread: tuple[Missed, ...]  # columns that the model does not read
    remarks: tuple[Note, ...]


def is_rowwise(node: Node) -> bool:
    return not any(isinstance(each, Call) and each.function in ACROSS_ROWS for each in walk(node))


def replay(frame: Frame, columns: Iterable[str]) -> Replay:
    """The steps that give a model its `columns`."""
    live, unread = _live(frame.entries, set(columns))
    barrier = next((e.verb for e in reversed(live) if isinstance(e.event, Missed)), None)
    cut = max((at + 1 for at, entry in enumerate(live) if entry.verb == barrier), default=0)
    before = [entry.event for entry in live[:cut]]
    repeated, applied = _repeatable(before)
    after = [entry.event for entry in live[cut:] if isinstance(entry.event, Step)]
    return Replay(
        (*repeated, *after),
        barrier,
        tuple(event for event in before if isinstance(event, Missed)),
        tuple(applied),
        tuple(unread),
        tuple(entry.event for entry in frame.entries if isinstance(entry.event, Note)),
    )


def _target(event: Event) -> str | None:
    match event:
        case Column(name) | Contrasts(name) | Missed(column=name):
            return name
    return None


def _reads(event: Event) -> set[str]:
    match event:
        case Column(_, node) | Contrasts(_, node) | Filter(node):
            return {name.text for name in names(node)}
    return set()


def _live(entries: tuple[Entry, ...], wanted: set[str]) -> tuple[list[Entry], list[Missed]]:
    live, unread = [], []
    recoded: set[str] = set()  # a later step resets these columns' contrasts
    for entry in reversed(entries):
        event, target = entry.event, _target(entry.event)
        if target is not None and target not in wanted:
            unread += [event] if isinstance(event, Missed) else []
            continue
        if isinstance(event, Contrasts) and target in recoded:
            continue
        if isinstance(event, Column):
            wanted.discard(event.name)
        if target is not None:
            recoded.add(target)
        wanted |= _reads(event)
        live.append(entry)
    return live[::-1], unread[::-1]


def _repeatable(events: list[Event]) -> tuple[list[Step], list[Step]]:
    """The steps that can be done again on data that have been through them all, and the others."""
    repeated: list[Step] = []
    applied: list[Step] = []
    changed: set[str] = set()  # columns whose values a later step changes
    retyped: set[str] = set()  # those that it only makes a factor
    inputs_kept = True
    for event in reversed(events):
        match event:
            case Missed(column=str(column)):
                changed.add(column)
            case Missed():
                changed |= event.may_change
                inputs_kept &= event.keeps_columns
            case Selection():
                inputs_kept = False
            case Column() | Contrasts() | Filter():
                again = _again(event, changed, retyped, inputs_kept)
                (repeated if again else applied).append(again or event)
                if isinstance(event, Column):
                    (retyped if _level_order(event) == event else changed).add(event.name)
    return repeated[::-1], applied[::-1]


def _again(step: Step, changed: set[str], retyped: set[str], inputs_kept: bool) -> Step | None:
    if _target(step) in changed:
        return None
    if isinstance(step, Contrasts):
        return step
    node = step.condition if isinstance(step, Filter) else step.value
    is_intact = _reads(step).isdisjoint({*changed, *retyped, _target(step)})
    if inputs_kept and is_intact and is_rowwise(node):
        return step
    return _level_order(step) if isinstance(step, Column) else None


def _level_order(step: Column) -> Column | None:
    """A statement that gives the finished column its levels again."""
    call, itself = step.value, Name(step.name, span=step.span)
    if not isinstance(call, Call) or not is_rowwise(call):
        return None
    if call.function in ("factor", "ordered"):
        arguments, _ = split_arguments(call, ("x", "levels", "labels", "ordered"))
        if arguments.get("x") == itself and "labels" not in arguments:
            return step
        levels = arguments.get("labels") or arguments.get("levels")
        options = {"levels": levels, "ordered": arguments.get("ordered")}
        stated = {name: value for name, value in options.items() if value}
        if levels:
            return replace(step, value=make_call(call.function, call.span, itself, **stated))
    elif call.function in _KEEPING_LABELS and call.arguments:
        first = replace(step, value=call.arguments[0].value)
        by_position = any(isinstance(each.value, Number) for each in call.arguments)
        if not by_position and (first.value == itself or _level_order(first) == first):
            return step
    return None
