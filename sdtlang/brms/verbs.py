"""What base R's and dplyr's verbs, and assignments to columns, do to a data frame."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sdtlang.brms.columns import Columns, member
from sdtlang.brms.history import Entry, Frame, Missed, Selection
from sdtlang.brms.values import Scope, brief
from sdtlang.errors import Error, Span
from sdtlang.model.parts import conjunction, row_selection
from sdtlang.model.spec import Column, Contrasts, Filter
from sdtlang.syntax import walk
from sdtlang.syntax.pipes import unpipe
from sdtlang.syntax.tree import (
    Argument,
    Binary,
    Call,
    Name,
    Node,
    String,
    Unary,
    children,
    make_call,
)

_UNCHANGED = {
    *("as_tibble", "as.data.frame", "data.frame", "tibble", "as.data.table", "as.tibble", "tbl_df"),
    *("relocate", "glimpse", "print", "invisible", "collect", "copy"),
}
_KEEPING_COLUMNS = {
    *("left_join", "inner_join", "semi_join", "anti_join", "slice", "slice_head", "slice_tail"),
    *("slice_sample", "sample_n", "sample_frac", "head", "tail", "na.omit", "drop_na", "filter"),
}
_ADDING_ROWS = {"rbind", "bind_rows", "rbind.fill", "add_row", "full_join", "right_join", "union"}
# These may drop columns, but leave the levels of those that they only mention.
_KEEPING_LEVELS = {"summarise", "summarize", "count", "distinct", "aggregate", "merge", "subset"}


def frame_of(node: Node, scope: Scope) -> Frame:
    """A value that is not derived from a frame of the script is where the data come from."""
    match node := unpipe(node):
        case Name(name):
            return (name in scope and scope[name].frame) or Frame(node.span)
        case Call(function, [first, *rest]) if first.name in (None, ".data", "x", "data"):
            source = unpipe(first.value)
            is_own = function in scope and scope[function].node is None
            aliases = [source.text, "."] if isinstance(source, Name) else ["."]
            before = frame_of(source, scope)
            after = None if is_own else _apply(node, rest, Columns(before, scope, aliases, True))
            return after or _unknown_verb(node, before)
    return Frame(node.span)


def _unknown_verb(call: Call, before: Frame) -> Frame:
    if not before.entries and not before.groups and _only_names_a_file(call):
        return Frame(call.span)
    function = call.function
    keeps = function in _KEEPING_COLUMNS
    mentioned = frozenset() if keeps or function in _KEEPING_LEVELS else words(call.arguments[1:])
    if function in _ADDING_ROWS:
        mentioned = before.columns  # the new rows may bring new levels
    groups = before.groups
    if function in ("summarise", "summarize"):
        stated = next((each.value for each in call.arguments if each.name == ".groups"), None)
        groups = max(groups - 1, 0) if stated is None else groups
        groups *= stated != String("drop", span=call.span)
    shown = "indexing" if function.startswith("[") else f"`{function}()`"
    missed = Missed(f"{shown} is not carried over", call.span, None, keeps, mentioned)
    return replace(before.then(call.span, missed), groups=groups)


def _only_names_a_file(call: Call) -> bool:
    first = unpipe(call.arguments[0].value)
    is_reader = call.function.startswith(("read", "import", "fread", "vroom", "load"))
    return is_reader or not isinstance(first, Name | Call)


def words(arguments: Iterable[Argument]) -> frozenset[str]:
    """Whatever could name a column."""
    found = set()
    for argument in arguments:
        found.add(argument.name)
        for node in walk(argument.value):
            match node:
                case Name(word) | String(word):
                    found.add(word)
                case Call(_, inner):
                    found.update(each.name for each in inner)
    return frozenset(word for word in found if word)


def _apply(call: Call, rest: list[Argument], columns: Columns) -> Frame | None:
    frame, verb = columns.frame, call.span
    if selection := row_selection(call):
        return _filtered(replace(columns, masking=call.function != "["), selection[1], verb)
    match call.function, [each.value for each in rest]:
        case function, others if function in _UNCHANGED and (not others or function == "relocate"):
            return frame
        case "subset", _ if any(each.name == "select" for each in rest):
            of_rows = tuple(each for each in call.arguments if each.name != "select")
            rows = _apply(replace(call, arguments=of_rows), [], columns) if of_rows[1:] else frame
            return rows and rows.then(verb, Selection())
        case "arrange", _:
            return replace(frame, reordered=True)
        case "ungroup", []:
            return replace(frame, groups=0)
        case "rowwise", []:
            return replace(frame, groups=1)
        case "group_by", keys if not any(each.name for each in rest):
            return replace(frame, groups=len(keys))
        case "droplevels", []:
            # R rebuilds each factor, which discards its contrasts.
            kept = (e for e in frame.entries if not isinstance(e.event, Contrasts))
            return replace(frame, entries=tuple(kept))
        case "drop_na", [_, *_] as keys if all(isinstance(key, Name) for key in keys):
            present = [Unary("!", make_call("is.na", verb, key), span=key.span) for key in keys]
            return _filtered(columns, present, verb)
        case "mutate" | "transmute" | "transform", _:
            return _mutated(call, rest, columns)
        case "within", [Call("{", statements)]:
            return _within(call, [each.value for each in statements], columns)
        case "within", [statement]:
            return _within(call, [statement], columns)
        case "rename" | "select", _:
            return _renamed(call, rest, frame)
    return None


def _filtered(columns: Columns, conditions: Sequence[Node], verb: Span) -> Frame:
    try:
        translated = [columns.translate(condition) for condition in conditions]
    except Error as error:
        return columns.frame.then(verb, Missed(error.message, verb, keeps_columns=True))
    if not translated:
        return columns.frame
    notes = [note for condition in conditions for note in columns.assumptions(condition)]
    return columns.frame.then(verb, Filter(conjunction(translated), span=verb), *notes)


def _defined(columns: Columns, name: str, value: Node, span: Span, verb: Span) -> Frame:
    frame = columns.frame
    if value == Name("NULL", span=span):
        return frame.then(verb, Selection())
    try:
        translated = columns.translate(value)
    except Error as error:
        return frame.then(verb, Missed(error.message, span, name))
    defined = frame.then(verb, Column(name, translated, span=span), *columns.assumptions(value))
    match translated:
        case Name(source) | Call("as.factor", [Argument(_, Name(source))]):
            if coding := frame.contrasts(source):
                return defined.then(verb, replace(coding, column=name))
    return defined


def _mutated(call: Call, arguments: list[Argument], columns: Columns) -> Frame | None:
    named = {argument.name for argument in arguments}
    groups = columns.frame.groups
    frame = replace(columns.frame, groups=groups or int(".by" in named))
    arguments = [each for argument in arguments for each in _spread(argument)]
    if any(not each.name for each in arguments):
        return None
    if call.function == "transform" and _reads_own_targets(arguments):
        return None
    aliases = columns.aliases
    for argument in arguments:
        assert argument.name
        if argument.name not in (".by", ".keep", ".before", ".after"):
            inside = replace(columns, frame=frame, aliases=aliases)
            frame = _defined(inside, argument.name, argument.value, argument.span, call.span)
            aliases = ()  # `d$x` is still the column as it was before this verb
    if call.function == "transmute" or ".keep" in named:
        frame = frame.then(call.span, Selection())
    return replace(frame, groups=groups)


def _spread(argument: Argument) -> list[Argument]:
    """`across(c(a, b), factor)` is `a = factor(a), b = factor(b)`, and a bare name is nothing."""
    match argument:
        case Argument(None, Name()):
            return []
        case Argument(
            None, Call("across", [Argument(None, chosen), Argument(None, Name(function))])
        ):
            is_list = isinstance(chosen, Call) and chosen.function == "c"
            keys = children(chosen) if is_list else (chosen,)
            if all(isinstance(key, Name) for key in keys):
                return [
                    replace(argument, name=key.text, value=make_call(function, key.span, key))
                    for key in keys
                    if isinstance(key, Name)
                ]
    return [argument]


def _reads_own_targets(arguments: list[Argument]) -> bool:
    """These verbs set all their columns at once, where statements set one after another."""
    targets: set[str | None] = set()
    for argument in arguments:
        if targets & words([replace(argument, name=None)]):
            return True
        targets.add(argument.name)
    return False


def _within(call: Call, statements: list[Node], columns: Columns) -> Frame | None:
    frame = columns.frame
    for statement in statements:
        match statement:
            case Binary("<-" | "=", Name(name), value):
                inside = replace(columns, frame=frame, aliases=())
                frame = _defined(inside, name, value, statement.span, call.span)
            case _:
                return None
    return frame


def _renamed(call: Call, arguments: list[Argument], frame: Frame) -> Frame | None:
    renames = [each for each in arguments if each.name]
    if _reads_own_targets(renames) or (call.function == "rename" and renames != arguments):
        return None
    for rename in renames:
        match rename:
            case Argument(str(new), Name(old) | String(old)) if old:
                coding = frame.contrasts(old)
                frame = frame.then(
                    call.span, Column(new, Name(old, span=rename.span), span=rename.span)
                )
                frame = frame.then(call.span, replace(coding, column=new)) if coding else frame
            case _:
                return None
    return frame.then(call.span, Selection())


def assigned(frame: Frame, variable: str, statement: Binary, scope: Scope) -> Frame:
    """The frame after an assignment to some part of it, such as `contrasts(d$x) <- ...`."""
    columns, span = Columns(frame, scope, [variable], masking=False), statement.span
    target, value = statement.left, statement.right
    if found := member(target):
        return _defined(columns, found[1], value, span, span)
    match target:
        case Call("contrasts", [inner]) if found := member(inner.value):
            try:
                coding = columns.translate(value, as_contrasts=True)
            except Error as error:
                return frame.then(span, Missed(error.message, span, found[1]))
            return frame.then(span, Contrasts(found[1], coding, span=span))
        case Call("levels", [inner]) if (found := member(inner.value)) and _is_vector(value):
            relabelled = make_call("factor", span, inner.value, labels=value)
            earlier = frame.contrasts(found[1])
            frame = _defined(columns, found[1], relabelled, span, span)
            return frame.then(span, earlier) if earlier else frame
        case Call("rownames" | "row.names", [Argument(_, Name())]):
            return frame
    reason = f"assigning to `{brief(target.span)}` is not carried over"
    while isinstance(target, Call) and target.arguments and not member(target):
        target = target.arguments[0].value
    if found := member(target):
        return frame.then(span, Missed(reason, span, found[1]))
    mentioned = words([Argument(None, statement, span=span)])
    return frame.then(span, Missed(reason, span, may_change=mentioned))


def _is_vector(node: Node) -> bool:
    is_unnamed = isinstance(node, Call) and not any(each.name for each in node.arguments)
    return isinstance(node, Name) or is_unnamed


def perhaps(before: Frame | None, after: Frame, reason: str, span: Span) -> Frame:
    """A frame that may or may not have been changed to `after`, or changed many times."""
    if (
        before is None
        or after.origin != before.origin
        or after.entries[: len(before.entries)] != before.entries
    ):
        return Frame(span).then(span, Missed(reason, span))
    events = (_as_missed(entry, reason) for entry in after.entries[len(before.entries) :])
    return replace(before, groups=max(before.groups, after.groups)).then(span, *events)


def _as_missed(entry: Entry, reason: str) -> Missed:
    match entry.event:
        case Column(name) | Contrasts(name):
            return Missed(reason, entry.event.span, name)
        case Missed() as missed:
            return missed
    return Missed(reason, entry.verb, keeps_columns=isinstance(entry.event, Filter))
