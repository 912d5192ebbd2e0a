"""From a model and its data to a design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlang.columns import steps
from sdtlang.columns.coding import Coding
from sdtlang.columns.limits import check_cells
from sdtlang.columns.missing import drop_missing
from sdtlang.columns.table import Table
from sdtlang.design import checks, defaults, responses, signals
from sdtlang.design.blocks import blocks
from sdtlang.design.design import Design
from sdtlang.design.layout import FEWEST_RATINGS, Layout
from sdtlang.design.likelihoods import likelihood
from sdtlang.design.priors import PriorBook
from sdtlang.design.responses import Responses
from sdtlang.design.rows import Inputs, read_inputs
from sdtlang.design.signals import SIGNAL_COLUMN, Signal
from sdtlang.design.unknowns import Setting, Unknowns, place_coefficients, population
from sdtlang.errors import Error, Note
from sdtlang.families import Likelihood
from sdtlang.ir.types import IR
from sdtlang.model.spec import MEAN, Detection, Model, OutcomeCounts, YesNo
from sdtlang.syntax.tree import Name, Node


def build(
    model: Model,
    frame: pd.DataFrame,
    coding: Coding | None = None,
    *,
    categories: Sequence[str] | None = None,
) -> Design:
    """`coding` is an earlier design's, to be followed rather than learnt afresh.

    `categories` labels the responses of data that have none yet, from "no" or the lowest rating
    upwards. All counts are then zero, and `Design.trials` says how many to simulate.
    """
    if not len(frame):
        raise Error("the data have no rows")
    table = Table(frame, coding.copy() if coding else Coding(), learning=coding is None)
    table.default_contrasts = model.default_contrasts or table.default_contrasts
    layout = _select_rows(table, model, observed=categories is None)
    signal = _signal(table, layout)
    answers = _responses(table, model, signal, categories)
    layout = replace(layout, categories=len(answers.categories))
    inputs = read_inputs(table, layout, signal.is_signal if signal else None)
    checks.check_arithmetic(table, layout, inputs.covariates)
    checks.check_link(layout)
    ir, prior_notes = _ir(table, layout, inputs, answers, signal)

    notes = [*_data_notes(table), *answers.notes]
    if signal is not None and not isinstance(model.response, OutcomeCounts):
        notes += [signal.note, *checks.direction_notes(table, layout, signal, inputs.covariates)]
        latent = ir.likelihood.latent
        notes += checks.unequal_variance_notes(layout, latent, signal, inputs.covariates)
    notes += [*checks.level_notes(table, layout), *checks.lone_level_notes(inputs)]
    notes += [*checks.uncorrelated_notes(model), *prior_notes]
    predictors = [node for _, node in layout.reads()] + ([signal.node] if signal else [])
    return Design(
        model,
        ir,
        table.coding,
        table.data(),
        answers.trials,
        tuple(dict.fromkeys(notes)),
        signal,
        table.sources(*predictors),
        {each.name: table.sources(*each.factors) for each in layout.groupings},
        layout,
    )


def _select_rows(table: Table, model: Model, observed: bool) -> Layout:
    """Run the statements, and drop the rows that lack a value."""
    layout = Layout(model, categories=FEWEST_RATINGS)
    first = responses.response_nodes(model.response, observed)
    first += (
        [model.signal] if model.signal and not isinstance(model.response, OutcomeCounts) else []
    )
    every = range(len(model.steps))
    read = [*first, *(node for node, _ in layout.needs(None))]
    check_cells(len(table), len(every) + len(set(read)), model.span)
    steps.run(table, model.steps, every if observed else steps.needed_for(model.steps, read), every)
    table.parameters = [name for name in layout.parameters if name != MEAN]
    checks.check_parameter_names(table, layout)

    if not isinstance(model.family, Detection) or isinstance(model.response, OutcomeCounts):
        if not isinstance(model.response, OutcomeCounts) and (named := _signal_node(table, layout)):
            signals.check_survives(table, named, [node for node, _ in layout.needs(None)])
        drop_missing(table, [(node, None) for node in read])
        return layout
    assert model.signal is not None
    drop_missing(table, [(node, None) for node in first])
    signal = signals.read_signal(table, model.signal)
    signals.check_both_kinds(table, signal)
    if model.family.origin == "midpoint":
        feeding = layout.feeding(["dprime"])
        reads = (*layout.reads(), *layout.group_reads())
        signals.check_midpoint(table, signal, [node for name, node in reads if name in feeding])
    drop_missing(table, layout.needs(signal.is_signal))
    return layout


def _signal_node(table: Table, layout: Layout) -> Node | None:
    model = layout.model
    if model.signal is None and MEAN in (formula.name for formula in model.nonlinear):
        feeding = layout.feeding([MEAN])
        covariates = (node for name, node in layout.covariates.items() if name in feeding)
        return signals.implied_signal(table, covariates)
    return model.signal


def _signal(table: Table, layout: Layout) -> Signal | None:
    model = layout.model
    node: Node | None
    if isinstance(model.response, OutcomeCounts):
        node = Name(SIGNAL_COLUMN, span=model.response.span)
        if SIGNAL_COLUMN not in table:
            table.double(SIGNAL_COLUMN)
    else:
        node = _signal_node(table, layout)
    if node is None:
        return None
    signal = signals.read_signal(table, node)
    signals.check_both_kinds(table, signal)
    return signal


def _responses(
    table: Table, model: Model, signal: Signal | None, categories: Sequence[str] | None
) -> Responses:
    if isinstance(model.response, OutcomeCounts):
        assert signal is not None
        answers = responses.outcome_counts(table, model.response, signal.is_signal)
    elif categories is None:
        answers = responses.observed(table, model, model.response)
    else:
        answers = responses.unobserved(table, model.response, tuple(categories))
    if not answers.trials.any():
        raise Error("no trials are left: every count or weight is zero", model.span)
    return answers if categories is None else replace(answers, counts=0 * answers.counts)


def _ir(
    table: Table, layout: Layout, inputs: Inputs, answers: Responses, signal: Signal | None
) -> tuple[IR, list[Note]]:
    chances = likelihood(table, layout, inputs)
    setting = _setting(table, layout, inputs, answers, signal, chances)
    unknowns = Unknowns()
    place_coefficients(unknowns, setting, inputs)
    group_effects = blocks(unknowns, setting, inputs.groups)
    predictors, simplexes = population(unknowns, setting, inputs)
    setting.book.check_all_match()
    notes = list(checks.check_priors_given(unknowns, setting, inputs))
    for formula in layout.formulas:
        notes += checks.check_rank(unknowns, layout, formula, inputs)
    block_rows = [rows for group in inputs.groups for rows in group.block_rows()]
    ir = IR(
        unknowns.in_order(),
        tuple(simplexes),
        tuple(predictors),
        tuple(group_effects),
        chances,
        answers.categories,
        inputs.rows(block_rows, answers.counts, chances),
    )
    return ir, notes


def _setting(
    table: Table,
    layout: Layout,
    inputs: Inputs,
    answers: Responses,
    signal: Signal | None,
    chances: Likelihood,
) -> Setting:
    carriers = None
    if signal is not None:
        matrices = inputs.population.values()
        nodes = {part.node for matrix in matrices for c in matrix.columns for part in c.parts}
        carriers = {node for node in nodes if set(table.sources(node)) & set(signal.sources)}
    location, scale = 0.0, 2.5
    if layout.model.family == YesNo("identity"):
        # Under an identity link, brms centres and widens its defaults on the response.
        median = float(np.median(answers.successes))
        scale = max(scale, round(1.4826 * float(np.median(np.abs(answers.successes - median))), 1))
        location = round(median, 1) - float(np.mean(inputs.offsets.get(MEAN, 0.0)))
    return Setting(
        layout,
        PriorBook(layout.model.priors),
        defaults.guides(layout, chances, inputs.covariates),
        carriers,
        defaults.student_t(location, scale),
        defaults.student_t(0, scale),
    )


def _data_notes(table: Table) -> list[Note]:
    """A design rebuilt from its own rows repeats what was noticed in the original data."""
    notes = [*table.frame.attrs.get("notes", ()), *table.notes]
    if table.learning:
        table.coding.constants["rows"] = (float(len(table)),)
        table.coding.notes.extend(replace(note, span=None) for note in notes)
    elif table.coding.constants.get("rows") == (len(table),) == (len(table.frame),):
        return table.coding.notes
    return notes
