"""One model of a script as a formula file, with the notes that its user should read."""

from collections.abc import Iterable, Iterator

from sdtlang.brms.departures import departures, rotated_contrasts, second_level_is_yes
from sdtlang.brms.history import Replay, replay
from sdtlang.brms.script import Found
from sdtlang.brms.values import Fit, brief, require_known
from sdtlang.errors import Error, Note, Span
from sdtlang.model.likelihoods import parameters
from sdtlang.model.literals import word
from sdtlang.model.parts import SAMPLER_ARGUMENTS, sampler_settings
from sdtlang.model.sampler import CONTROLS, sampler
from sdtlang.model.spec import Model, Step
from sdtlang.model.statements import default_contrasts
from sdtlang.model.writer import comment, formula_text, prior_text, step_text
from sdtlang.syntax import deparse
from sdtlang.syntax.tree import Call, Node, make_call

# These bear on how draws are made, but not on what they are drawn from.
_NOT_CARRIED = ("thin", "init", "inits", "init_r", "algorithm", "file")
_SIGNAL_HINT = "# For d′ and the criterion, say which trials carry the signal: signal(column)"


def translate(found: Found, fit: Fit, script: str) -> tuple[str, str, list[Note]]:
    """The file's text, a line on what it carries, and notes."""
    model = fit.model
    history = replay(fit.frame, fit.columns)
    steps = [*history.steps, *filter(None, [second_level_is_yes(model, history.steps)])]
    coding = _default_coding(found.default_contrasts)
    settings, sampler_notes = _sampler(fit)
    notes = [
        *found.notes,
        *_data_notes(fit, history),
        *departures(fit, model, history.steps),
        *rotated_contrasts(found.default_contrasts, history.steps),
        *sampler_notes,
    ]
    header = [f"Ported from {script}, line {found.span.line}."]
    header += [f"{'Warning' if note.warning else 'Note'}: {one_line(note)}" for note in notes]
    paragraphs = [
        [formula_text(formula, at == 0) for at, formula in enumerate(fit.formulas)],
        [*coding, *map(step_text, steps)],
        [deparse(fit.family), *([] if model.nonlinear else [_SIGNAL_HINT])],
        [*["defaults(brms)"] * fit.is_brms, *_priors(fit, model)],
        settings,
    ]
    body = "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
    if "\ufffd" in body:
        raise Error("this model has text that is not UTF-8", fit.span, "save the script as UTF-8")
    text = "\n".join([*map(comment, header), "", body, ""])
    return text, _carried(fit, history.steps, bool(coding), bool(settings)), notes


def one_line(note: Note | Error) -> str:
    place = f"line {note.span.line}: " if note.span else ""
    return place + note.message + (f"; {note.hint}" if note.hint else "")


def _lines(spans: Iterable[Span]) -> str:
    numbers = sorted({span.line for span in spans})
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _carried(fit: Fit, steps: tuple[Step, ...], has_coding: bool, has_settings: bool) -> str:
    def count(things: tuple[object, ...], noun: str) -> str:
        return f"{len(things)} {noun}{'s' * (len(things) != 1)}"

    parts = [count(fit.formulas, "formula"), "the family", count(fit.priors, "prior")]
    if steps:
        parts.append(f"{count(steps, 'data step')} ({_lines(step.span for step in steps)})")
    parts += ["the default contrasts"] * has_coding + ["sampler settings"] * has_settings
    return ", ".join(parts)


def _priors(fit: Fit, model: Model) -> Iterator[str]:
    for prior in fit.priors:
        is_dpar = prior.parameter in parameters(model.family)
        yield prior_text(prior, "dpar" if is_dpar else "nlpar")


def _default_coding(codings: Node | None) -> list[str]:
    if codings is None:
        return []
    options = make_call("options", codings.span, contrasts=codings)
    try:
        require_known(codings)
    except Error as error:
        message = "the value of `options(contrasts =)` cannot be told without running R"
        raise Error(message, error.span, error.hint) from None
    is_usual = tuple(map(word, default_contrasts(options))) == ("contr.treatment", "contr.poly")
    return [] if is_usual else [deparse(options)]


def _data_notes(fit: Fit, history: Replay) -> Iterator[Note]:
    for missed in history.missed:
        message = f"`{brief(missed.span)}` is left out: {missed.reason}"
        yield Note(message, missed.span, warning=True)
    saving = "`saveRDS()` keeps their level order and contrasts"
    if history.barrier is None:
        origin = fit.frame.origin
        yield Note(f"fit this file to the data as `{brief(origin)}` gives them", origin, saving)
    else:
        message = f"fit this file to the data as they stand in R after `{brief(history.barrier)}`"
        yield Note(message, history.barrier, saving, warning=True)
    if history.applied:
        lines = _lines(step.span for step in history.applied)
        yield Note(f"those data have been through the steps on {lines}, so these are not repeated")
    for missed in history.unread:
        message = f"`{missed.column}` is left out, and this model does not read it"
        yield Note(message, missed.span)
    yield from history.remarks


def _sampler(fit: Fit) -> tuple[list[str], list[Note]]:
    """A setting that cannot be read is left out, unless it decides what is sampled."""
    notes = []
    arguments = dict(fit.arguments)
    for name in (*SAMPLER_ARGUMENTS, *CONTROLS, "control"):
        if name in arguments and (error := _setting_error(name, arguments[name])):
            if name == "sample_prior":
                raise error
            notes.append(Note(f"`{name}` is left out: {error.message}", arguments.pop(name).span))
    control = arguments.get("control")
    controls = [each.name for each in control.arguments] if isinstance(control, Call) else []
    others = [name for name in _NOT_CARRIED if name in arguments]
    others += [name for name in controls if name and name not in CONTROLS]
    if others:
        listed = ", ".join(f"`{name}`" for name in others)
        notes.append(Note(f"left out, with no effect on the posterior: {listed}", fit.span))
    settings = sampler_settings(arguments)
    if not sampler(make_call("sampler", fit.span, **settings)).prior_only:
        settings.pop("sample_prior", None)  # draws from the prior are always at hand
    call = make_call("sampler", fit.span, **settings)
    return [deparse(call)] if call.arguments else [], notes


def _setting_error(name: str, value: Node) -> Error | None:
    try:
        require_known(value)
        settings = sampler_settings({name: value}) if name == "control" else {name: value}
        sampler(make_call("sampler", value.span, **settings))
    except Error as error:
        return error
    return None
