"""brms's compound calls, taken apart into the statements that they stand for.

`bf(y ~ x, center = FALSE) + lf(disc ~ x) + cumulative()` is two formulas and a `family()`.
"""

from dataclasses import dataclass, field, replace

from sdtlang.errors import Error
from sdtlang.model.likelihoods import FAMILIES
from sdtlang.model.literals import given, is_absent, quoted_code, switch, word
from sdtlang.model.priors import PRIOR_FUNCTIONS
from sdtlang.model.refusals import refusal
from sdtlang.model.sampler import CONTROLS
from sdtlang.syntax import match_arguments
from sdtlang.syntax.arguments import split_arguments
from sdtlang.syntax.pipes import unpipe
from sdtlang.syntax.tree import (
    Argument,
    Binary,
    Call,
    Located,
    Name,
    Node,
    Number,
    String,
    Sum,
    Unary,
    make_call,
)

# In brms's order, which settles positional and shortened arguments.
BRM_ARGUMENTS = (
    *("formula", "data", "family", "prior", "autocor", "data2", "cov_ranef", "sample_prior"),
    *("sparse", "knots", "drop_unused_levels", "stanvars", "stan_funs", "fit", "save_pars"),
    *("save_ranef", "save_mevars", "save_all_pars", "init", "inits", "chains", "iter", "warmup"),
    *("thin", "cores", "threads", "opencl", "normalize", "control", "algorithm", "backend"),
    *("future", "silent", "seed", "save_model", "stan_model_args", "file", "file_compress"),
    *("file_refit", "empty", "rename"),
)
SAMPLER_ARGUMENTS = ("chains", "iter", "warmup", "seed", "sample_prior")
BRMS_ITERATIONS = 2000

_STAN_ARGUMENTS = {
    *("refresh", "init_r", "open_progress", "verbose", "show_messages", "show_exceptions"),
    *("output_dir", "save_warmup", "parallel_chains", "sig_figs", "diagnostics", *CONTROLS),
}
_FORMULA_OPTIONS = ("flist", "family", "autocor", "nl", "loop", "center", "cmc", "sparse", "decomp")
_LOGICAL = ("==", "!=", "<", ">", "<=", ">=", "%in%", "&", "|", "!")
_FORMULA_FUNCTIONS = ("bf", "brmsformula", "lf", "nlf")
_FAMILY_FUNCTIONS = (*FAMILIES, "brmsfamily", "mixture", "custom_family", "gaussian")


@dataclass(frozen=True)
class Formula(Located):
    """A formula as written. An option is None unless the user set it."""

    left: Node
    right: Node
    nl: bool | None = None
    center: bool | None = None
    cmc: bool | None = None


Part = Formula | Node


def is_call(part: Part, *functions: str) -> bool:
    return isinstance(part, Call) and part.function in functions


@dataclass
class Splitter:
    """`named` holds what lines such as `priors <- c(...)` have set aside. Using one empties it."""

    named: dict[str, list[Part]] = field(default_factory=dict)

    def holds_parts(self, node: Node) -> bool:
        """Whether a value is some part of a model, as opposed to a column."""
        match node := unpipe(node):
            case Sum([first, *_]) | Call("c", [Argument(_, first), *_]):
                return self.holds_parts(first)
            case Name(name):
                return name in self.named
            case Binary("~"):
                return True
        return is_call(node, "brm", *_FORMULA_FUNCTIONS, *_FAMILY_FUNCTIONS, *PRIOR_FUNCTIONS)

    def split(self, node: Node) -> list[Part]:
        match node := unpipe(node):
            case Binary("~", left, right):
                return [Formula(left, right, span=node.span)]
            case Name(name) if name in self.named:
                parts = self.named[name].copy()
                self.named.pop(name).clear()
                return parts
            case Sum(operands, signs) if "-" not in signs and self.holds_parts(node):
                return [part for operand in operands for part in self.split(operand)]
            case Call("c", arguments) if self.holds_parts(node):
                values = [each.value for each in arguments if not is_absent(each.value)]
                return [part for value in values for part in self.split(value)]
            case Call("brm"):
                return self._brm(node)
            case Call(function) if function in _FORMULA_FUNCTIONS:
                return self._with_options(node)
            case Call(function) if function in _FAMILY_FUNCTIONS:
                return [make_call("family", node.span, node)]
        return [node]

    def formulas(self, node: Node) -> list[Part]:
        """The parts of a value that must begin with a formula."""
        match node:
            case String():
                return self.formulas(quoted_code(node))
            case Call("formula" | "as.formula", [Argument(_, inner)]):
                return self.formulas(inner)
        parts = self.split(node)
        if not parts or not isinstance(parts[0], Formula):
            raise Error("a formula is needed here", node.span, _defined_above(node))
        return parts

    def family(self, node: Node) -> list[Part]:
        if isinstance(node, Name) and node.text in self.named:
            return self.split(node)
        return [make_call("family", node.span, node)]

    def priors(self, node: Node) -> list[Part]:
        parts = self.split(node)
        for part in parts:
            if not is_call(part, *PRIOR_FUNCTIONS):
                raise Error("a prior is needed here", part.span, _defined_above(part))
        return parts

    def _with_options(self, call: Call) -> list[Part]:
        options, rest = split_arguments(call, ["...", *_FORMULA_OPTIONS, "dpar", "resp"])
        options = given(options)
        _refuse_options(options)
        if isinstance(listed := options.get("flist"), Call):
            rest += listed.arguments
        parts = [part for argument in rest for part in self._formula_argument(argument)]
        if not parts:
            raise Error(f"`{call.function}()` needs a formula", call.span)
        switches = {k: switch(options[k]) for k in ("nl", "center", "cmc") if k in options}
        if call.function == "nlf":
            switches["nl"] = True
        # The options of `bf()` belong to its first formula, and those of `lf()` to all of its own.
        for i in range(len(parts) if call.function == "lf" else 1):
            if isinstance(formula := parts[i], Formula):
                parts[i] = replace(formula, **switches)  # type: ignore[arg-type]
        if "family" in options:
            parts = [part for part in parts if not is_call(part, "family")]
            parts += self.family(options["family"])
        return parts

    def _formula_argument(self, argument: Argument) -> list[Part]:
        match argument:
            case Argument(None | "formula", value) | Argument(_, Binary("~") as value):
                return self.formulas(value)
            case Argument(str(name), Unary("~", right)):
                return [Formula(Name(name, span=argument.span), right, span=argument.span)]
            case Argument("disc", Number(1)):
                return []
            case Argument(name, Number()):
                hint = f"write `{name} ~ 1`, with a `constant()` prior"
                raise Error("a parameter cannot be fixed here", argument.span, hint)
        hint = "the options are `nl`, `center`, `cmc` and `family`"
        raise Error(f"a formula has no option `{argument.name}`", argument.span, hint)

    def _brm(self, call: Call) -> list[Part]:
        arguments = brm_arguments(call)
        if "formula" not in arguments:
            raise Error("`brm()` needs a formula", call.span)
        parts = self.formulas(arguments["formula"])
        family = self.family(arguments["family"]) if "family" in arguments else []
        if not any(is_call(part, "family") for part in parts):
            parts += family or [make_call("family", call.span, Name("gaussian", span=call.span))]
        if "prior" in arguments:
            parts += self.priors(arguments["prior"])
        if "data" in arguments:
            parts += _filters(arguments["data"])
        parts.append(make_call("defaults", call.span, Name("brms", span=call.span)))
        if settings := sampler_settings(arguments):
            parts.append(make_call("sampler", call.span, **settings))
        return parts


def _defined_above(part: Part) -> str | None:
    if isinstance(part, Name):
        return f"define `{part.text}` on an earlier line, or use `sdtlang port` on the script"
    return None


def _refuse_options(options: dict[str, Node]) -> None:
    for name, value in options.items():
        changes_model = name in ("autocor", "decomp", "resp") and word(value) != "none"
        is_unlisted = name == "flist" and not is_call(value, "list")
        if changes_model or is_unlisted or (name == "sparse" and switch(value)):
            raise refusal(name, value.span, f"{name} =")


def brm_arguments(call: Call, parameters: tuple[str, ...] = BRM_ARGUMENTS) -> dict[str, Node]:
    """The arguments by their full names. Those that ask for what we lack are refused."""
    arguments, others = split_arguments(call, parameters)
    for argument in others:
        if argument.name not in _STAN_ARGUMENTS:
            match_arguments(replace(call, arguments=(argument,)), parameters * bool(argument.name))
        arguments[argument.name or ""] = argument.value
    arguments = given(arguments)
    for name in ("autocor", "cov_ranef", "stanvars", "stan_funs", "knots", "fit"):
        if name in arguments:
            raise refusal(name, arguments[name].span)
    for name, usual in {"sparse": False, "drop_unused_levels": True}.items():
        if name in arguments and switch(arguments[name]) != usual:
            raise refusal(name, arguments[name].span, f"{name} = {word(arguments[name])}")
    return arguments


def sampler_settings(arguments: dict[str, Node]) -> dict[str, Node]:
    """The arguments of `sampler()` that those of `brm()` amount to."""
    settings = {k: arguments[k] for k in (*SAMPLER_ARGUMENTS, *CONTROLS) if k in arguments}
    match arguments.get("control"):
        case Call("list" | "c", controls):
            settings |= {each.name: each.value for each in controls if each.name in CONTROLS}
        case None:
            pass
        case other:
            raise Error("`control` must be a list", other.span, _defined_above(other))
    if "warmup" in settings:
        settings.setdefault("iter", Number(float(BRMS_ITERATIONS), span=settings["warmup"].span))
    return settings


def row_selection(node: Node) -> tuple[Node, list[Node]] | None:
    """The data and conditions of `filter(d, ...)`, `subset(d, ...)` or `d[..., ]`."""
    match node:
        case Call("filter", [data, *conditions]) if not any(each.name for each in conditions):
            return data.value, [each.value for each in conditions]
        case Call("subset", [data, Argument(None | "subset", condition)]):
            return data.value, [condition]
        case Call("[", [data, Argument(None, rows), Argument(None, Name(""))]):
            match unpipe(rows):
                case Call("which", [Argument(None, condition)]):
                    return data.value, [condition]
                case Binary(operator) | Unary(operator) if operator in _LOGICAL:
                    return data.value, [rows]
    return None


def conjunction(conditions: list[Node]) -> Node:
    """A filter's conditions all see the same rows. Joined by halves, many of them stay shallow."""
    if len(conditions) == 1:
        return conditions[0]
    half = (len(conditions) + 1) // 2
    left, right = conjunction(conditions[:half]), conjunction(conditions[half:])
    span = left.span.through(right.span) if left.span.start < right.span.end else left.span
    return Binary("&", left, right, span=span)


def _filters(data: Node) -> list[Part]:
    match data := unpipe(data):
        case Name() | Binary("$"):
            return []
        case Call("droplevels" | "as.data.frame" | "as_tibble", [inner]):
            return _filters(inner.value)
    if selection := row_selection(data):
        return [*_filters(selection[0]), make_call("filter", data.span, *selection[1])]
    hint = "write it as column statements, or use `sdtlang port` on the script"
    raise Error("this step in `data =` cannot be carried over", data.span, hint)
