"""A model's family as a likelihood, once the response scale is known."""

import numpy as np

from sdtlang import families
from sdtlang.columns.coding import recall
from sdtlang.columns.table import Table
from sdtlang.design.layout import SPACING, Layout
from sdtlang.design.rows import Inputs
from sdtlang.errors import Error
from sdtlang.expr import ZERO, Const, covariate, predictor
from sdtlang.families import MAX_ALTERNATIVES, Likelihood
from sdtlang.model.spec import MEAN, Cumulative, Detection, ForcedChoice, YesNo


def likelihood(table: Table, layout: Layout, inputs: Inputs) -> Likelihood:
    expressions = layout.expressions
    match family := layout.model.family:
        case YesNo(link):
            return families.yes_no(expressions[MEAN], link)
        case Cumulative(link):
            assert inputs.thresholds is not None
            thresholds = [predictor(name) for name in inputs.thresholds.names]
            disc = expressions.get("disc", ZERO)
            return families.cumulative(expressions[MEAN], disc, thresholds, link)
        case ForcedChoice():
            return _forced_choice(table, layout, family)
    return _detection(layout, family)


def _detection(layout: Layout, family: Detection) -> Likelihood:
    spans, count = layout.parameters, layout.categories
    if SPACING in (formula.name for formula in layout.model.nonlinear):
        raise Error("`spacing` must have a linear formula", spans[SPACING])
    if SPACING in spans and not layout.gaps:
        message = "`spacing` is for ratings, but the response has two values"
        raise Error(message, spans[SPACING], "take this line out, or fit ratings")
    for name in set(layout.gaps) & set(spans):
        raise Error(f"`{name}` is the name of a gap between thresholds", spans[name])
    if "mratio" in spans and (count < 4 or count % 2):
        raise Error(
            f"`mratio` needs an even scale of four responses or more, but this has {count}",
            spans["mratio"],
            "give the answer and its confidence: yes | confidence(rating) ~ sdt(x)",
        )
    return families.detection(
        {name: layout.expressions[name] for name in layout.roots if name != SPACING},
        layout.gaps,
        covariate(layout.signal_covariate),
        noise=family.noise,
        origin=family.origin,
        link_dprime=family.link_dprime,
        meta_criterion=family.meta_criterion,
    )


def alternatives(table: Table, family: ForcedChoice) -> list[int]:
    """The numbers of alternatives that the likelihood is built for."""
    column = table.column(family.alternatives)
    values = column.whole_numbers(least=2)
    column.refuse(values > MAX_ALTERNATIVES, f"be at most {MAX_ALTERNATIVES}")
    sizes = recall(
        table.coding.constants, "alternatives", lambda: tuple(np.unique(values).tolist())
    )
    column.refuse(~np.isin(values, sizes), "be a number of alternatives that the fitted data had")
    return [int(size) for size in sizes]


def _forced_choice(table: Table, layout: Layout, family: ForcedChoice) -> Likelihood:
    sizes = alternatives(table, family)
    name = table.column(family.alternatives).name
    return families.forced_choice(
        {name: layout.expressions[name] for name in layout.roots},
        Const(float(sizes[0])) if len(sizes) == 1 else covariate(name),
        sizes,
        link_dprime=family.link_dprime,
    )
