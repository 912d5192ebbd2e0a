"""Follow a script from top to bottom, without running it, and collect its models."""

import re
from collections import ChainMap
from dataclasses import dataclass, field, replace

from sdtlang.brms import calls, verbs
from sdtlang.brms.columns import member
from sdtlang.brms.documents import chunks
from sdtlang.brms.history import Frame, Missed
from sdtlang.brms.updates import update
from sdtlang.brms.values import Fit, Scope, Value, computed, resolve
from sdtlang.errors import Error, Note, Source, Span
from sdtlang.syntax import deparse, names, parse_script, walk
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

# Where `options(contrasts =)` is kept among the variables. No variable can have this name.
_CONTRASTS = "\0contrasts"
_ASSIGNMENTS = ("<-", "=", "<<-")
_OTHER_FITTERS = {
    "brm_multiple": "fit each data set with the file that `brm()` would give",
    "stan_glmer": "write it as `brm()`; rstanarm's priors are scaled differently",
    "stan_glm": "write it as `brm()`; rstanarm's priors are scaled differently",
    "clmm": "write it as `brm()` with `family = cumulative()`",
    "clm": "write it as `brm()` with `family = cumulative()`",
    "bmm": "its SDT models are built in: see `sdt()` and `mafc()`",
}
_RETURNING_THEIR_FIT = ("add_criterion", "add_loo", "add_waic", "suppressWarnings", "try")
_IN_PLACE = ("setnames", "set", "setattr", "assign")
_SUM_CODING = ("set_sum_contrasts", "set_effects_contrasts", "set_deviation_contrasts")
_ASSIGNED = re.compile(
    r"^(?:\w{1,20}\()?([\w.]{1,200})(?:[$\[][^\s<=]{0,200})? *(?:<-|=)", re.MULTILINE
)
_UNPORTED = "this updates a model that is not ported: "
MAX_MODELS = 500
MAX_UNREADABLE = 100


@dataclass(frozen=True)
class Found:
    name: str | None
    span: Span
    fit: Fit | Error
    default_contrasts: Node | None = None
    notes: tuple[Note, ...] = ()


def find_models(source: Source) -> list[Found]:
    reader = _Reader()
    scope: Scope = ChainMap()
    for chunk in chunks(source):
        inner = scope if chunk.is_run else scope.new_child()
        for statement in parse_script(chunk.code):
            if isinstance(statement, tuple):
                reader.skip(*statement, inner)
            else:
                reader.run(statement, inner)
        if not chunk.is_run:
            _keep_new_names(scope, inner, chunk.code)
    return reader.found


def _keep_new_names(scope: Scope, inner: Scope, chunk: Span) -> None:
    """A chunk with `eval = FALSE` is often run by hand, and its models loaded from a file."""
    message = "this chunk is not run (`eval = FALSE`), so what it does to the data is left out"
    for name, value in inner.maps[0].items():
        if value.fit or (name not in scope and name != _CONTRASTS):
            scope[name] = value
        elif name in scope and (frame := scope[name].frame) and frame != value.frame:
            remark = Note(message, Span(chunk.source, chunk.start - 1, chunk.start), warning=True)
            scope[name] = replace(scope[name], frame=frame.then(chunk, remark))


def _root(target: Node) -> str | None:
    """The variable that an assignment changes: d in `levels(d$x)[1] <- ...`."""
    match target:
        case Name(name) | String(name):
            return name
        case Binary("$" | "@", inner) | Call(_, [Argument(_, inner), *_]):
            return _root(inner)
    return None


def _changed_in(node: Node) -> set[str]:
    changing = (*_ASSIGNMENTS, "%<>%")
    targets = (x.left for x in walk(node) if isinstance(x, Binary) and x.operator in changing)
    return {name for target in targets if (name := _root(target))}


@dataclass
class _Reader:
    found: list[Found] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)  # they bear on every later model
    unreadable: int = 0

    def skip(self, extent: Span, error: Error, scope: Scope) -> None:
        """A statement that cannot be read: what it seems to assign to is no longer known."""
        place = error.span or extent
        self.unreadable += 1
        if self.unreadable > MAX_UNREADABLE:
            raise Error(f"more than {MAX_UNREADABLE} statements are not R", place, error.message)
        for variable in _ASSIGNED.findall(extent.text):
            frame = scope.get(variable, Value()).frame or Frame(place)
            missed = Missed("its statement could not be read", place)
            scope[variable] = Value(computed(Name(variable, span=place)), frame.then(place, missed))
        if any(f"{function}(" in extent.text for function in ("brm", "glmer")):
            self._record(None, place, error, scope)
        else:
            message = f"this statement could not be read, and is left out: {error.message}"
            hint = "if it changes the data or a prior, mend it and port again"
            self.notes.append(Note(message, error.span, hint, warning=True))

    def run(self, node: Node, scope: Scope, name: str | None = None) -> Fit | Error | None:
        """Note an expression's effects. Gives the model that it evaluates to, if it does."""
        match node := unpipe(_as_assignment(node)):
            case Binary(operator, _, _) if operator in _ASSIGNMENTS:
                return self._assign(node, scope)
            case Name(variable):
                return scope.get(variable, Value()).fit
            case Binary("$") | Call("[[") if found := member(node):
                return scope.get("$".join(found), Value()).fit
            case Unary("~", body):
                self._isolated([body], scope, name)
                return None
            case Call():
                return self._call(node, scope, name)
        for child in children(node):
            self.run(child, scope, name)
        return None

    def _assign(self, statement: Binary, scope: Scope) -> Fit | Error | None:
        target, value = statement.left, statement.right
        variable, element = _root(target), member(target)
        is_whole = isinstance(target, Name | String)
        earlier_options = _options_call(scope, value)
        fit = self.run(value, scope, element[1] if element else variable)
        while isinstance(value, Binary) and value.operator in _ASSIGNMENTS:
            value = value.left
        if variable is None:
            return fit
        if is_whole:
            node = earlier_options or resolve(value, scope)
            is_function = isinstance(value, Call) and value.function == "function"
            frame = verbs.frame_of(value, scope)
            scope[variable] = Value(None if is_function else node, frame, fit)
            return fit
        before = scope.get(variable, Value())
        first_mention = next((x.span for x in names(target) if x.text == variable), target.span)
        frame = verbs.assigned(before.frame or Frame(first_mention), variable, statement, scope)
        scope[variable] = Value(computed(target), frame, before.fit)
        if element and fit:
            scope["$".join(element)] = Value(fit=fit)
        return fit

    def _call(self, call: Call, scope: Scope, name: str | None) -> Fit | Error | None:
        values = children(call)
        match call.function:
            case "{":
                results = [self.run(statement, scope, name) for statement in values]
                return results[-1] if results else None
            case "if" | "for" | "while" | "repeat":
                return self._branches(call, scope, name)
            case "function":
                self._isolated(values, scope, name)
                return None
            case "brm" | "glmer" | "glm" | "update":
                return self._model(call, scope, name)
            case function if function in _OTHER_FITTERS:
                error = Error(
                    f"`{function}()` is not supported", call.span, _OTHER_FITTERS[function]
                )
                return self._record(name, call.span, error, scope)
            case "within" | "with" | "local" | "quote":
                scope = scope.new_child()
        self._side_effects(call, scope)
        fits = []
        for argument in call.arguments:
            if argument.value == Name("brm", span=call.span) and call.function != "library":
                error = Error("`brm` is called through another function", call.span, "write it out")
                self._record(name, call.span, error, scope)
            label = argument.name if call.function == "list" else None
            fits.append(self.run(argument.value, scope, label or name))
        return fits[0] if fits and call.function in _RETURNING_THEIR_FIT else None

    def _side_effects(self, call: Call, scope: Scope) -> None:
        span = call.span
        match call.function, children(call):
            case "options", _:
                _set_options(call, scope)
            case function, _ if function in _SUM_CODING:
                codings = (String(coding, span=span) for coding in ("contr.sum", "contr.poly"))
                scope[_CONTRASTS] = Value(make_call("c", span, *codings))
            case "set_default_contrasts" | "set_treatment_contrasts", _:
                scope[_CONTRASTS] = Value()
            case "source", _:
                hint = (
                    "if it changes the data or `options(contrasts =)`, paste it in and port again"
                )
                self.notes.append(Note("the sourced file is not read", span, hint, warning=True))
            case "data", [Name(variable) | String(variable), *_]:
                scope[variable] = Value(computed(call), Frame(span))
            case function, [Name(variable) | String(variable), *rest] if function in _IN_PLACE or (
                function == "[" and any(_assigns_in_place(each) for each in rest)
            ):
                frame = scope.get(variable, Value()).frame or Frame(span)
                words = verbs.words(call.arguments)
                missed = Missed("a change in place is not carried over", span, may_change=words)
                scope[variable] = Value(computed(call), frame.then(span, missed))

    def _isolated(
        self, body: tuple[Node, ...] | list[Node], scope: Scope, name: str | None
    ) -> None:
        """A function reads variables when it is called, so their values here say nothing."""
        inner: Scope = ChainMap({_CONTRASTS: scope.get(_CONTRASTS, Value())})
        for statement in body:
            self.run(statement, inner, name)

    def _branches(self, call: Call, scope: Scope, name: str | None) -> Fit | Error | None:
        is_loop = call.function != "if"
        reason = f"it stands inside `{call.function}`"
        values = children(call)
        outcomes, fits = [], []
        for body in values[-1:] if is_loop else values[1:]:
            inner = scope.new_child()
            if is_loop:
                _forget_what_loops(call, inner)
            start = dict(inner.maps[0])
            fits.append(self.run(body, inner, name))
            outcomes.append((start, inner.maps[0]))
        for start, outcome in outcomes:
            for variable, value in outcome.items():
                before = start.get(variable) or scope.get(variable, Value())
                frame = value.frame and verbs.perhaps(before.frame, value.frame, reason, call.span)
                others = [each[variable].fit for _, each in outcomes if variable in each]
                fit = _only([*others, *([] if len(others) > 1 else [before.fit])])
                scope[variable] = Value(computed(Name(variable, span=_head(call))), frame, fit)
        return _only(fits)

    def _model(self, call: Call, scope: Scope, name: str | None) -> Fit | Error | None:
        fit: Fit | Error
        try:
            if call.function == "brm":
                fit = calls.brm(call, scope)
            elif call.function != "update":
                fit = calls.frequentist(call, scope)
            elif (updated := self._update(call, scope)) is None:
                return None
            else:
                fit = updated
        except Error as error:
            fit = Error(error.message, error.span or call.span, error.hint)
        return self._record(name, call.span, fit, scope)

    def _update(self, call: Call, scope: Scope) -> Fit | None:
        named = {argument.name: argument.value for argument in reversed(call.arguments)}
        subject = named.get("object") or named.get(None)
        old = subject and self.run(subject, scope)
        if isinstance(old, Fit):
            return update(call, old, scope)
        if isinstance(old, Error):
            reason = old.message.removeprefix(_UNPORTED)
            raise Error(_UNPORTED + reason, call.span, old.hint)
        if subject and named.keys() & {"newdata", "prior", "sample_prior", "iter", "chains"}:
            message = f"the script does not show how `{deparse(subject)[:60]}` was fitted"
            raise Error(message, subject.span, "write this model out with `brm()`")
        return None

    def _record(self, name: str | None, span: Span, fit: Fit | Error, scope: Scope) -> Fit | Error:
        if len(self.found) == MAX_MODELS:
            raise Error(f"a script may hold at most {MAX_MODELS} models", span, "split it")
        contrasts = scope.get(_CONTRASTS, Value()).node
        self.found.append(Found(name, span, fit, contrasts, tuple(self.notes)))
        return fit


def _head(call: Call) -> Span:
    return Span(call.span.source, call.span.start, call.span.start + len(call.function))


def _only(fits: list[Fit | Error | None]) -> Fit | Error | None:
    known = [fit for fit in fits if fit]
    return known[0] if known and all(fit is known[0] for fit in known) else None


def _as_assignment(node: Node) -> Node:
    """`d %<>% f() %>% g()` is `d <- d %>% f() %>% g()`."""
    match node:
        case Binary("%<>%", target):
            return Binary("<-", target, replace(node, operator="%>%"), span=node.span)
        case Binary("%>%" | "|>", left):
            if (first := _as_assignment(left)) is not left and isinstance(first, Binary):
                return replace(first, right=replace(node, left=first.right), span=node.span)
    return node


def _assigns_in_place(node: Node) -> bool:
    match node:
        case Binary(":=") | Call(":="):
            return True
    return False


def _forget_what_loops(loop: Call, scope: Scope) -> None:
    """On a second pass, whatever the body assigns to is no longer what it was."""
    counter = _root(children(loop)[0]) if loop.function == "for" else None
    for variable in _changed_in(loop) | ({counter} if counter else set()):
        before = scope.get(variable, Value())
        frame = None if variable == counter else before.frame
        scope[variable] = Value(computed(Name(variable, span=_head(loop))), frame)


def _options_call(scope: Scope, value: Node) -> Node | None:
    """`old <- options(...)` holds the earlier settings, and `options(old)` restores them."""
    if not (isinstance(value, Call) and value.function == "options"):
        return None
    earlier = scope.get(_CONTRASTS, Value()).node or Name("NULL", span=value.span)
    is_set = any(argument.name == "contrasts" for argument in value.arguments)
    return make_call("list", value.span, **({"contrasts": earlier} if is_set else {}))


def _set_options(call: Call, scope: Scope) -> None:
    for argument in call.arguments:
        value = resolve(argument.value, scope)
        if argument.name is None and isinstance(value, Call) and value.function == "list":
            settings = value.arguments
        else:
            settings = (replace(argument, value=value),)
        for setting in settings:
            if setting.name == "contrasts":
                is_reset = setting.value == Name("NULL", span=call.span)
                scope[_CONTRASTS] = Value(None if is_reset else setting.value)
