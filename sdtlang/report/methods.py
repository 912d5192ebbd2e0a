"""A methods paragraph, which says only what was run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sdtlang.columns.coding import Contrast
from sdtlang.design import SIGNAL_COLUMN, Design
from sdtlang.errors import Note
from sdtlang.model.spec import Cumulative, Detection, Filter, ForcedChoice, YesNo
from sdtlang.posterior import Posterior
from sdtlang.report.description import prior_table, sizes
from sdtlang.runtime import Settings
from sdtlang.syntax import deparse, parse_statements, walk
from sdtlang.syntax.tree import Binary, Node

_MOST_NAMED = 5


@dataclass(frozen=True)
class History:
    """How a fit came about. Draws that were sampled elsewhere have no `settings`."""

    versions: Mapping[str, str]
    settings: Settings | None
    approximate: bool
    repeated: str | None
    diagnosis: str
    verdict: str
    remarks: tuple[Note, ...]


def methods(posterior: Posterior, history: History, estimates: Sequence[Note] | None) -> str:
    """`estimates` are the notes on the SDT quantities, if the model has any."""
    design = posterior.design
    sentences = [*_model(design), *_priors(design), *_sampling(posterior, history)]
    sentences.append("We report posterior means with 95% equal-tailed credible intervals.")
    if estimates is not None and design.ir.likelihood.latent.thresholds:
        sentences.append(
            "The criterion c is measured from the midpoint between the noise and signal "
            "distributions, so that positive values are conservative."
        )
    said = {note.message for note in design.notes}
    said |= {design.signal.note.message} if design.signal else set()
    for note in estimates or ():
        if not note.warning and note.message not in said:
            subject = "Estimates are " * note.message.startswith(("for a ", "averaged "))
            sentences.append(_sentence(subject + note.message))
    return " ".join([*sentences, *(f"[Warning: {note.message}.]" for note in posterior.cautions)])


def _sentence(text: str) -> str:
    is_symbol = text.startswith(("d′", "k,", "meta-"))
    return f"{text if is_symbol else text[:1].upper() + text[1:]}."


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _model(design: Design) -> Iterator[str]:
    match design.model.family:
        case YesNo():
            kind = "nonlinear model" if design.model.nonlinear else "generalised linear model"
        case Cumulative():
            kind = "ordinal regression model"
        case Detection() | ForcedChoice():
            kind = "signal detection model"
    trials, *groups = sizes(design)
    source = f" ({_joined(groups)})" if groups else ""
    details = design.ir.likelihood.description.removeprefix("signal detection on ")
    yield (
        f"We analysed {trials}{source} with a Bayesian {'multilevel ' * bool(groups)}{kind} "
        f"({details})."
    )
    for step in design.model.steps:
        if isinstance(step, Filter):
            yield f"We kept the rows where {_code(step.condition)}."
    told = [note for note in design.notes if not (note.warning or note.hint)]
    told += [design.signal.note] if design.signal else []
    # The column that tells apart the rows of `counts()` is ours, not the user's.
    yield from dict.fromkeys(_sentence(n.message) for n in told if SIGNAL_COLUMN not in n.message)
    parts = (part for each in parse_statements(design.model.source.text) for part in walk(each))
    formulas = [_code(part) for part in parts if isinstance(part, Binary) and part.operator == "~"]
    yield f"The model was {_joined(formulas)}."
    if codings := [f"`{name}` {_coding(c)}" for name, c in design.coding.contrasts.items()]:
        yield f"We coded {'; '.join(codings)}."


def _code(node: Node) -> str:
    """Backticks mark code in the paragraph, so those that quote a name give way."""
    return "`" + deparse(node).replace("`", "'") + "`"


def _coding(contrast: Contrast) -> str:
    levels, matrix = contrast.levels, contrast.matrix
    if matrix.shape == (2, 1):
        values = zip(levels, matrix[:, 0], strict=True)
        return "as " + _joined([f"{x + 0:.3g} for `{level}`" for level, x in values])
    base = int(matrix.any(axis=1).argmin())
    if np.array_equal(matrix, np.delete(np.eye(len(levels)), base, axis=1)):
        return f"against the reference level `{levels[base]}`"
    return "with the contrasts in the table of codings"


def _priors(design: Design) -> Iterator[str]:
    table = prior_table(design)
    kinds = {"b": "coefficients", "sd": "group-level SDs", "threshold": "thresholds"}
    # The table has a row for each unknown, and then one for each correlation.
    classes = [kinds.get(unknown.kind, "simplex shares") for unknown in design.ir.unknowns]
    table["kind"] = classes + ["correlations"] * (len(table) - len(classes))
    clauses = []
    for (kind, prior), rows in table.groupby(["kind", "prior"], sort=False):
        names = [f"`{name}`" for name in rows["parameter"]]
        if len(names) > _MOST_NAMED:
            names = [f"{len(names)} {kind} (see the table of priors)"]
        if len(rows) == (table["kind"] == kind).sum() > 1:
            names = [f"all {kind}"]
        distribution, comma, rest = str(prior).partition("), ")
        clauses.append(f"{distribution}{f') ({rest})' * bool(comma)} for {_joined(names)}")
    yield f"The priors were {'; '.join(clauses)}."


def _software(history: History, name: str) -> str:
    return f"{name} {history.versions.get(name, '[version]')}"


def _sampling(posterior: Posterior, history: History) -> Iterator[str]:
    ours, settings = _software(history, "sdtlang"), history.settings
    draws = len(posterior.parameters)
    if posterior.design.model.sampler.prior_only:
        yield "The responses were not used: all draws are from the prior."
    if history.approximate:
        yield (
            f"No sampler was run: {ours} took {draws:,} draws from a Gaussian approximation to "
            "the posterior."
        )
        return
    chains = f"{posterior.chains} chain{'s' * (posterior.chains > 1)}"
    if settings is None:
        yield (
            f"The Stan program was generated by {ours} and sampled with [interface, version and "
            f"warm-up], giving {chains} of {draws // posterior.chains:,} draws."
        )
    else:
        yield (
            f"The model was fitted with {ours} and the No-U-Turn sampler of "
            f"{_software(history, 'Stan')}, in {chains} of {settings.draws:,} draws after "
            f"{settings.warmup:,} warm-up iterations (seed {settings.seed}, target acceptance rate "
            f"{settings.adapt_delta:g} in warm-up, maximum tree depth {settings.max_treedepth})."
        )
    if settings and settings.metric == "unit_e":
        yield (
            "The parameters were first rescaled by a Gaussian approximation, which leaves the "
            "posterior unchanged, so warm-up had only the step size to tune; the chains then ran "
            f"with a step size of {settings.step_size:.2g}."
        )
    if history.repeated:
        yield f"This was a second run: a first had {history.repeated}, and was discarded."
    yield f"Over coefficients, SDs and correlations, the run had {history.diagnosis}."
