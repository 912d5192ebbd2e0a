"""A script's model calls: `brm()`, and `glmer()` or `glm()`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sdtlang.brms.columns import Columns
from sdtlang.brms.history import Frame
from sdtlang.brms.values import Fit, Scope, require_known, resolve
from sdtlang.brms.verbs import frame_of
from sdtlang.errors import Error
from sdtlang.model.likelihoods import family_and_link
from sdtlang.model.literals import given, is_absent
from sdtlang.model.parts import Formula, Splitter, brm_arguments
from sdtlang.model.priors import check_distinct, prior_statements
from sdtlang.model.refusals import refusal
from sdtlang.model.spec import Contrasts, PriorStatement
from sdtlang.syntax import deparse, walk
from sdtlang.syntax.arguments import split_arguments
from sdtlang.syntax.tree import Binary, Call, Name, Node, Sum, make_call

_MODEL_ARGUMENTS = ("formula", "formula.", "family", "prior", "data", "newdata", "object")
_FREQUENTIST_ARGUMENTS = {
    "glmer": ("formula", "data", "family", "control", "start", "verbose", "nAGQ", "subset"),
    "glm": ("formula", "family", "data", "weights", "subset", "na.action", "start"),
}
SHARED_ARGUMENTS = ("subset", "weights", "offset", "contrasts")


@contextmanager
def _blaming_unknowns(*nodes: Node) -> Iterator[None]:
    """Where a failure is at a value that could not be resolved, that is its real cause."""
    try:
        yield
    except Error as error:
        parts = (part for node in nodes for part in walk(node))
        require_known(*(part for part in parts if part.span == error.span and _is_leaf(part)))
        raise
    require_known(*nodes)


def _is_leaf(node: Node) -> bool:
    return isinstance(node, Call) and not node.arguments


def formulas_and_family(node: Node, scope: Scope) -> tuple[list[Formula], Call | None]:
    with _blaming_unknowns(node := resolve(node, scope)):
        parts = Splitter().formulas(node)
        family = None
        for part in parts:
            if isinstance(part, Call) and part.function == "family":
                family = _family(part)
            elif not isinstance(part, Formula):
                name = part.function if isinstance(part, Call) else deparse(part)
                raise refusal(name, part.span)
    return [part for part in parts if isinstance(part, Formula)], family


def _family(statement: Call) -> Call:
    name, link = family_and_link(statement)
    constructor = make_call(name, statement.span, Name(link, span=statement.span))
    return make_call("family", statement.span, constructor)


def family_argument(node: Node, scope: Scope) -> Call:
    if not isinstance(node, Name) or node.text in scope:
        node = resolve(node, scope)
    with _blaming_unknowns(node):
        return _family(make_call("family", node.span, node))


def priors_of(node: Node | None, scope: Scope) -> list[PriorStatement]:
    if node is None or is_absent(node := resolve(node, scope)):
        return []
    with _blaming_unknowns(node):
        calls = [call for call in Splitter().priors(node) if isinstance(call, Call)]
        priors = [prior for call in calls for prior in prior_statements(call)]
    check_distinct(priors)
    return priors


def other_arguments(arguments: dict[str, Node], scope: Scope) -> dict[str, Node]:
    return {k: resolve(value, scope) for k, value in arguments.items() if k not in _MODEL_ARGUMENTS}


def _required(call: Call, arguments: dict[str, Node], name: str) -> Node:
    if name not in arguments:
        raise Error(f"`{call.function}()` has no `{name}` here", call.span)
    return arguments[name]


def brm(call: Call, scope: Scope) -> Fit:
    arguments = brm_arguments(call)
    formulas, family = formulas_and_family(_required(call, arguments, "formula"), scope)
    default = Name("gaussian", span=call.span)
    return Fit(
        call.span,
        tuple(formulas),
        family or family_argument(arguments.get("family", default), scope),
        frame_of(_required(call, arguments, "data"), scope),
        tuple(priors_of(arguments.get("prior"), scope)),
        other_arguments(arguments, scope),
    )


def frequentist(call: Call, scope: Scope) -> Fit:
    """`glmer()` or `glm()`, as the same likelihood."""
    positional = _FREQUENTIST_ARGUMENTS[call.function]
    parameters = tuple(dict.fromkeys((*positional, "...", *SHARED_ARGUMENTS)))
    arguments = given(split_arguments(call, parameters)[0])
    (formula, *_), _ = formulas_and_family(_required(call, arguments, "formula"), scope)
    family = family_argument(arguments.get("family", Name("gaussian", span=call.span)), scope)
    left = _successes(formula.left, arguments.get("weights"))
    right = formula.right
    if offset := arguments.get("offset"):
        right = Sum((right, make_call("offset", offset.span, offset)), ("+",), span=right.span)
    link = Name(family_and_link(family)[1], span=family.span)
    name = "bernoulli" if left is formula.left else "binomial"
    return Fit(
        call.span,
        (replace(formula, left=left, right=right),),
        make_call("family", family.span, make_call(name, family.span, link)),
        _frequentist_frame(call, arguments, scope),
        is_brms=False,
    )


def _successes(left: Node, weights: Node | None) -> Node:
    """In R's `binomial`, the response is successes and failures, or a share of `weights` trials."""
    span = left.span
    match left:
        case Call("cbind", [yes, no]):
            added: Node = make_call("trials", span, Sum((yes.value, no.value), ("+",), span=span))
            if weights:
                added = Sum((added, make_call("weights", span, weights)), ("+",), span=span)
            return Binary("|", yes.value, added, span=span)
    if weights is None:
        return left
    count = make_call("round", span, Binary("*", left, weights, span=span))
    return Binary("|", count, make_call("trials", span, weights), span=span)


def _frequentist_frame(call: Call, arguments: dict[str, Node], scope: Scope) -> Frame:
    data = _required(call, arguments, "data")
    if "subset" in arguments:
        data = make_call("subset", call.span, data, arguments["subset"])
    frame = frame_of(data, scope)
    if "contrasts" not in arguments:
        return frame
    listed = resolve(arguments["contrasts"], scope)
    if not (isinstance(listed, Call) and listed.function == "list"):
        raise Error("`contrasts` must be a list, written out", arguments["contrasts"].span)
    columns = Columns(frame, scope, (), masking=False)
    codings = [
        Contrasts(each.name, columns.translate(each.value, as_contrasts=True), span=each.span)
        for each in listed.arguments
        if each.name
    ]
    return frame.then(call.span, *codings)
