"""The left side of the first formula."""

from sdtlang.errors import Error
from sdtlang.model.literals import choice, given, switch, whole_number
from sdtlang.model.refusals import refusal, refuse_known
from sdtlang.model.spec import OutcomeCounts, Response
from sdtlang.syntax import deparse, match_arguments, names, unwrap
from sdtlang.syntax.tree import Binary, Call, Name, Node, String, Sum

_OUTCOMES = ("hits", "misses", "false_alarms", "correct_rejections")
_ADDITIONS = {
    "trials": ("x",),
    "weights": ("x", "scale"),
    "confidence": ("x",),
    "thres": ("x", "gr"),
}
_MAX_THRESHOLDS = 1000


def response(left: Node) -> Response | OutcomeCounts:
    value, additions = left, {}
    match left:
        case Call("counts"):
            return OutcomeCounts(**match_arguments(left, _OUTCOMES, required=4), span=left.span)
        case Binary("|", value, right):
            additions = _additions(right)
    _check_value(value)
    weights, thres = additions.get("weights", {}), additions.get("thres", {})
    if "scale" in weights and switch(weights["scale"]):
        hint = "add the line `w = w / mean(w)`"
        raise Error("`weights(scale = TRUE)` is not supported", weights["scale"].span, hint)
    return Response(
        value,
        trials=additions.get("trials", {}).get("x"),
        weights=weights.get("x"),
        confidence=additions.get("confidence", {}).get("x"),
        threshold_count=whole_number(thres["x"], 1, _MAX_THRESHOLDS) if "x" in thres else None,
        threshold_groups=thres.get("gr"),
        span=left.span,
    )


def _check_value(value: Node) -> None:
    match unwrap(value):
        case Call("cbind", [yes, no]):
            hit, miss = deparse(yes.value), deparse(no.value)
            hint = f"write `{hit} | trials({hit} + {miss})`"
            raise Error("`cbind()` is not supported as a response", value.span, hint)
        case Call("counts"):
            raise Error("`counts()` must be the whole left side of the formula", value.span)
        case Call(function):
            refuse_known(function, value.span)
        case Binary("~" | "|" | "||" as operator) if unwrap(value) is value:
            hint = "write `y | trials(n) + weights(w) ~ x`"
            raise Error(f"this left side has one `{operator}` too many", value.span, hint)
        case Name("."):
            raise refusal(".", value.span)
        case String():
            raise Error("text cannot be the response", value.span, "quote a name with backticks")
    if not names(value):
        raise Error("the response must come from a column", value.span)


def _additions(node: Node) -> dict[str, dict[str, Node]]:
    additions = {}
    is_list = isinstance(node, Sum) and "-" not in node.operators
    for call in node.operands if isinstance(node, Sum) and is_list else [node]:
        if not isinstance(call, Call):
            hint = "such as `trials(n)` or `weights(n)`"
            raise Error("a call must stand after the response's bar", call.span, hint)
        kind = call.function.removeprefix("resp_")
        refuse_known(kind, call.span)
        choice(Name(kind, span=call.span), "response term", _ADDITIONS)
        if kind in additions:
            raise Error(f"`{kind}()` is given twice", call.span)
        arguments = match_arguments(call, _ADDITIONS[kind], required=kind != "thres")
        additions[kind] = given(arguments) if kind == "thres" else arguments
    return additions
