"""A model in words, as far as that can be said without its data."""

from sdtlang.design import uncorrelated_notes
from sdtlang.errors import Note
from sdtlang.model.spec import Cumulative, Detection, ForcedChoice, Model, Terms, YesNo
from sdtlang.syntax import deparse


def outline(model: Model) -> tuple[list[str], list[Note]]:
    lines = [f"Model: {_family(model)}.", f"Response: {_written(model.response.span.text)}."]
    if model.signal is not None:
        lines.append(f"Signal: {deparse(model.signal)}.")
    lines += [f"{f.name or 'The mean'} is {deparse(f.body)}." for f in model.nonlinear]
    for formula in model.linear:
        clauses = [f"has {_terms(formula.population)}"]
        for group in formula.groups:
            how = "" if group.correlated else ", uncorrelated"
            how += f", correlated with all under |{group.label}|" if group.label else ""
            factor = ":".join(map(deparse, group.factors))
            clauses.append(f"by {factor}, it varies in {_terms(group.terms)}{how}")
        lines.append(f"{formula.name or 'The linear predictor'} {'; '.join(clauses)}.")
    steps = dict.fromkeys(_written(step.span.text) for step in model.steps)
    lines += [f"Data step: {step}" for step in steps]
    lines += [f"Prior: {p}" for p in dict.fromkeys(_written(p.span.text) for p in model.priors)]
    whose = "brms's" if model.brms_defaults else "sdtlang's"
    lines.append(f"Parameters with no prior get {whose} defaults.")
    notes = [*uncorrelated_notes(model), Note("give DATA too, to see the coding and every prior")]
    return lines, notes


def _written(text: str) -> str:
    return " ".join(text.split())


def _family(model: Model) -> str:
    match model.family:
        case YesNo(link):
            return f"yes/no responses, {link} link"
        case Cumulative(link):
            return f"ratings, cumulative {link} link"
        case Detection(origin, noise):
            criterion = "c, from the midpoint" if origin == "midpoint" else "k, from the noise mean"
            return f"signal detection, {noise} noise; the criterion is {criterion}"
        case ForcedChoice(alternatives):
            return f"forced choice among {deparse(alternatives)} alternatives"


def _terms(terms: Terms) -> str:
    parts = ["an intercept"] * terms.intercept
    parts += [":".join(map(deparse, term.variables)) for term in terms.terms]
    return ", ".join([*parts, *(f"the offset {deparse(o)}" for o in terms.offsets)]) or "no terms"
