"""Mistakes and surprises that show only once a model has met its data."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.columns.collation import lookalikes
from sdtlang.columns.table import Table
from sdtlang.design.centring import redundant
from sdtlang.design.layout import FEWEST_RATINGS, Layout
from sdtlang.design.rows import Inputs
from sdtlang.design.signals import Signal
from sdtlang.design.unknowns import Setting, Unknowns, coefficient_name
from sdtlang.errors import Error, Note, quote_all
from sdtlang.expr import Apply, Expr, covariate, evaluate, nodes, refs
from sdtlang.families import Latent
from sdtlang.families.yes_no import is_probability
from sdtlang.model.spec import MEAN, LinearFormula, Model, YesNo
from sdtlang.syntax import deparse, names_in, quote_name


def check_parameter_names(table: Table, layout: Layout) -> None:
    """A built-in name such as `sigma` may be a column too, as long as no formula reads it."""
    mentioned = names_in(*(formula.body for formula in layout.model.nonlinear))
    for name, span in layout.parameters.items():
        if name in table and name in mentioned:
            message = f"`{name}` is both a column and a parameter"
            raise Error(message, span, "give the parameter another name, or the column")


def check_arithmetic(table: Table, layout: Layout, covariates: Mapping[str, Floats]) -> None:
    """A part of a nonlinear formula that reads only data, such as log(x), must be finite."""
    columns = {covariate(name): values for name, values in covariates.items()}
    for formula in layout.model.nonlinear:
        for part in _data_parts(layout.expressions[formula.name]):
            wrong = ~np.isfinite(evaluate(part, columns))
            if wrong.any():
                row = int(wrong.argmax())
                given = (f"`{ref.name}` is {columns[ref][row]:g}" for ref in refs(part))
                message = f"this formula is not finite in data row {table.rows[row] + 1}"
                hint = f"there {' and '.join(given)}: mend the data, or `filter()` such rows out"
                raise Error(message, formula.span, hint)


def check_link(layout: Layout) -> None:
    """`family(bernoulli)` is logit, which would squeeze `Phi(...)` between 0.5 and 0.73."""
    family = layout.model.family
    has_link = isinstance(family, YesNo) and family.link != "identity"
    if has_link and is_probability(layout.expressions[MEAN]):
        assert isinstance(family, YesNo)
        raise Error(
            f"this formula is a probability already, and the {family.link} link would transform "
            "it again",
            layout.parameters[MEAN],
            'give the family `link = "identity"`, or take out the `family()` line',
        )


def unequal_variance_notes(
    layout: Layout, latent: Latent, signal: Signal, covariates: Mapping[str, Floats]
) -> Iterator[Note]:
    """Quantities are read from the CDF's whole argument, so a σ written into it is not seen."""
    carriers = {
        covariate(name)
        for name, values in covariates.items()
        if np.intersect1d(values[signal.is_signal], values[~signal.is_signal]).size == 0
    }
    match latent.location:
        case Apply("/", (_, scale)) | Apply("negate", (Apply("/", (_, scale)),)):
            read = refs(scale)
        case _:
            return
    is_written_out = isinstance(layout.model.family, YesNo)
    if is_written_out and carriers & set(read) and any(ref.kind == "predictor" for ref in read):
        yield Note(
            "this formula gives signal trials their own SD, but its SDT quantities take σ as 1, "
            "so that d′ is z(H) − z(F)",
            layout.parameters[MEAN],
            f"for σ, and d′ in noise SDs, write sdt({deparse(signal.node)}) with sigma ~ 1",
            warning=True,
        )


def _data_parts(whole: Expr) -> list[Expr]:
    """The largest calculations that read no parameter."""
    uncertain: set[Expr] = {ref for ref in refs(whole) if ref.kind == "predictor"}
    parts: list[Expr] = []
    for part in nodes(whole):
        if isinstance(part, Apply) and not uncertain.isdisjoint(part.arguments):
            uncertain.add(part)
            parts += [a for a in part.arguments if isinstance(a, Apply) and a not in uncertain]
    return parts


def check_priors_given(unknowns: Unknowns, setting: Setting, inputs: Inputs) -> Iterator[Note]:
    bare: dict[str, LinearFormula] = {}
    for formula in setting.layout.formulas:
        for column in inputs.population[formula.name].columns:
            unknown = unknowns[coefficient_name(formula.name, column)]
            is_tame = setting.is_brms and (
                formula.name in ("dprime", "criterion") or not setting.is_built_in(formula.name)
            )
            if unknown.prior is None and not unknown.chosen and not is_tame:
                bare[unknown.name] = formula
    if not bare:
        return
    first, names = next(iter(bare.values())), quote_all(bare)
    line = f"prior(normal(0, 1), nlpar = {quote_name(first.name)})"
    hint = f"add priors that suit their scales, such as {line}"
    if not setting.is_brms:
        message = f"the model is not linear in its parameters, so {names} can have no default prior"
        raise Error(message, first.span, hint)
    message = f"`defaults(brms)` gives {names} a flat prior, on a scale that has no bounds"
    yield Note(message, first.span, hint, warning=True)


def check_rank(
    unknowns: Unknowns, layout: Layout, formula: LinearFormula, inputs: Inputs
) -> Iterator[Note]:
    """Redundant columns are an error, unless the user chose proper priors for them."""
    matrix = inputs.population[formula.name]
    coefficients = [unknowns[coefficient_name(formula.name, column)] for column in matrix.plain]
    free = [at for at, each in enumerate(coefficients) if each.constant is None]
    values = matrix.where_read(matrix.values)
    values = values if len(free) == values.shape[1] else values[:, free]
    fixed = any(u.kind == "threshold" and u.constant is not None for u in unknowns.records.values())
    if formula.name == MEAN and inputs.thresholds is not None and not fixed:
        values = np.column_stack(
            [np.ones(len(values)), inputs.thresholds.indicators[:, 1:], values]
        )
    extra = [free[at - values.shape[1]] for at in redundant(values)]
    if not extra:
        return
    names = quote_all(matrix.plain[at].name for at in extra)
    message = f"the data cannot tell {names} from the columns before: it is redundant"
    if len(extra) > 1:
        message = f"the data cannot tell {names} from the columns before: they are redundant"
    hint = "take out a term or the intercept (`0 +`), or look for a combination with no rows"
    if formula.name == MEAN and (groups := layout.threshold_groups) is not None:
        name = deparse(groups)
        hint = f"`thres(gr = {name})` already moves each level's thresholds: write x + x:{name}, "
        hint += f"not x * {name}; or take out another term"
    if not all(coefficients[at].chosen and coefficients[at].prior for at in extra):
        raise Error(message, formula.span, hint)
    yield Note(message + ", so only the priors separate them", formula.span, hint, warning=True)


def level_notes(table: Table, layout: Layout) -> Iterator[Note]:
    for node in dict.fromkeys(node for _, node in (*layout.reads(), *layout.group_reads())):
        column = table.column(node)
        for alike in lookalikes(column.vector.seen)[:3] if column.vector.has_levels else ():
            message = (
                f"the levels {quote_all(alike)} of `{column.name}` differ only in case or spacing, "
                "and are fitted apart"
            )
            hint = f"to join them, add {deparse(node)} = tolower(trimws({deparse(node)}))"
            yield Note(message, node.span, hint, warning=True)


def lone_level_notes(inputs: Inputs) -> Iterator[Note]:
    for group in inputs.groups:
        if sum(len(placement.levels) for placement in group.placements) < 2:
            name, span = group.grouping.name, group.grouping.members[0].term.span
            message = f"`{name}` has only one level, so the data say nothing of its variation"
            yield Note(message, span, "take this term out", warning=True)


def uncorrelated_notes(model: Model) -> Iterator[Note]:
    """Users take `(1 | id)` in two formulas to be correlated. With `||` they know better."""
    for grouping in Layout(model, categories=FEWEST_RATINGS).groupings:
        joinable = [member for member in grouping.members if member.term.correlated]
        apart = (
            member
            for first, member in product(joinable[:1], joinable)
            if member.bundle != first.bundle and member.formula.name != first.formula.name
        )
        if member := next(apart, None):
            yield Note(
                f"the effects of `{grouping.name}` in different formulas are not correlated",
                member.term.span,
                f"to correlate them, give each term the same label, as in (1 |s| {grouping.name})",
            )


def direction_notes(
    table: Table, layout: Layout, signal: Signal, covariates: Mapping[str, Floats]
) -> Iterator[Note]:
    """A factor's default coding follows the alphabet, which may put the signal first."""
    for name, node in layout.covariates.items():
        values, is_factor = covariates[name], table.column(node).vector.has_levels
        if is_factor and values[signal.is_signal].max() < values[~signal.is_signal].min():
            yield Note(
                f"`{name}` is coded lower on signal trials, so its multiplier is −d′",
                node.span,
                "reverse its levels or its `contrasts()`; the SDT table is right either way",
                warning=True,
            )
