"""Write a model as an R script in which brms fits the same posterior."""

import re
from dataclasses import dataclass
from functools import cached_property

from sdtlang.brms.exported_data import Preparation, packages, reading
from sdtlang.brms.exported_priors import FormulaPriors, correlation_priors
from sdtlang.brms.stan_arithmetic import body_text
from sdtlang.data import Data, read
from sdtlang.design import Design, build
from sdtlang.errors import Error
from sdtlang.expr import Expr, Ref
from sdtlang.model import ModelSource, read as read_model
from sdtlang.model.parts import BRMS_ITERATIONS
from sdtlang.model.spec import (
    MEAN,
    Cumulative,
    Detection,
    LinearFormula,
    OutcomeCounts,
    Sampler,
    YesNo,
)
from sdtlang.model.writer import comment, with_labels
from sdtlang.syntax import deparse, names, quote_name, quote_string
from sdtlang.syntax.tree import Name


def export(model: ModelSource, data: Data, to: str = "brms") -> str:
    """An R script that fits the model with brms, or an error if brms cannot express it."""
    if to != "brms":
        raise Error(f"cannot export to `{to}`", hint="the one choice is `brms`")
    design = build(read_model(model), read(data))
    _check_expressible(design)
    preparation = Preparation(design)
    call = _Call(design, preparation).text()
    paragraphs = [
        comment(f"Exported by sdtlang from {design.model.source.name}"),
        "\n".join(f"library({package})" for package in (*packages(design), "brms")),
        "\n".join([reading(data), *preparation.lines]),
        call,
        f"stopifnot(nrow(fit$data) == {len(design.ir.rows)})",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _check_expressible(design: Design) -> None:
    model, layout = design.model, design.layout
    if layout.gaps:
        hint = "write it with `family(cumulative(probit))` and `disc ~ 0 + signal`"
        raise Error("brms has no family for `sdt()` on ratings", model.span, hint)
    for formula in model.linear if isinstance(model.family, Cumulative) else ():
        if formula.name == MEAN and not formula.population.intercept:
            hint = "take out `0 +`; the thresholds already stand in for the intercept"
            raise Error("brms cannot remove the intercept of ratings", formula.span, hint)
    if len({each.constant is None for each in design.ir.unknowns if each.kind == "threshold"}) > 1:
        raise Error("brms cannot fix some thresholds and estimate others", model.span)
    nodes = [node for _, node in (*layout.reads(), *layout.group_reads())]
    used = [name for node in nodes for name in names(node)]
    for name in used:
        if quote_name(name.text) != name.text or re.search("__|_$", name.text):
            hint = "give it a plain name in a column statement, and use that"
            raise Error(f"brms cannot read a column named `{name.text}`", name.span, hint)
    lacks_levels = any(key.endswith(" on signal trials") for key in design.coding.levels)
    has_gaps = design.columns.filter([name.text for name in used]).isna().to_numpy().any()
    if layout.signal_only and (lacks_levels or has_gaps):
        hint = "give its predictors, on noise trials, any value that signal trials have"
        raise Error("brms cannot read a formula on signal trials alone", model.span, hint)


@dataclass(frozen=True)
class _Call:
    design: Design
    preparation: Preparation

    @cached_property
    def _names(self) -> dict[str, str]:
        """brms allows only letters and digits in a parameter's name, and keeps `mu` for itself."""
        renamed = {}
        for formula in self.design.model.linear:
            name = re.sub("[^A-Za-z0-9]", "", formula.name)
            if formula.name != MEAN and (name == "mu" or not name[:1].isalpha()):
                name = f"par{name}"
            renamed[formula.name] = name if name == formula.name else self.preparation.unused(name)
        return renamed

    @cached_property
    def _priors(self) -> list[FormulaPriors]:
        is_ordinal = isinstance(self.design.model.family, Cumulative)
        return [
            FormulaPriors(
                self.design,
                formula,
                self._names[formula.name],
                "dpar" if is_ordinal and formula.role != "nlpar" else "nlpar" * bool(formula.name),
            )
            for formula in self.design.model.linear
        ]

    def text(self) -> str:
        self.preparation.run_steps()
        left, signal = self._left_and_signal()
        self.preparation.code_factors()
        arguments = [" +\n    ".join(self._formulas(left, signal)), "data = d", self._family()]
        priors = [line for each in self._priors for line in each.lines()]
        if priors := priors + list(correlation_priors(self.design)):
            arguments.append("prior = c(\n    " + ",\n    ".join(priors) + "\n  )")
        arguments += _sampler_arguments(self.design.model.sampler)
        return "fit <- brm(\n  " + ",\n  ".join(arguments) + "\n)"

    def _left_and_signal(self) -> tuple[str, str]:
        model, signal = self.design.model, self.design.signal
        if isinstance(model.response, OutcomeCounts):
            return self.preparation.outcomes(model.response)
        left = self.preparation.left_side(model.response)
        if signal is None or not isinstance(model.family, Detection):
            return left, ""
        if any(node == signal.node for _, node in self.design.layout.reads()):
            # As a predictor the column may become a factor, with contrasts of its own.
            code = f"as.integer(({deparse(signal.node)}) == {quote_string(signal.signal_label)})"
            return left, self.preparation.new_column("signal", code)
        return left, self.preparation.indicator(signal.node, signal.signal_label, "signal")

    def _family(self) -> str:
        family = self.design.model.family
        link = family.link if isinstance(family, YesNo | Cumulative) else "identity"
        has_trials = getattr(self.design.model.response, "trials", True)
        name = "binomial" if has_trials else "bernoulli"
        return (
            f'family = {"cumulative" if isinstance(family, Cumulative) else name}(link = "{link}")'
        )

    def _formulas(self, left: str, signal: str) -> list[str]:
        model, layout = self.design.model, self.design.layout

        def body(expression: Expr) -> str:
            return body_text(expression, lambda ref: self._spelling(ref, signal), model.span)

        formulas = []
        if not isinstance(model.family, YesNo | Cumulative):
            chance = self.design.ir.likelihood.probabilities[1]
            formulas.append(f"bf({left} ~ {body(chance)}, nl = TRUE)")
        elif MEAN not in self._names:
            formulas.append(f"bf({left} ~ {body(layout.expressions[MEAN])}, nl = TRUE)")
        formulas += [_linear(each, left) for each in self._priors]
        if "disc" in layout.roots and "disc" not in self._names:
            formulas.append(f"nlf(disc ~ {body(layout.expressions['disc'])})")
        return formulas

    def _spelling(self, ref: Ref, signal: str) -> str:
        if ref.kind == "predictor":
            return self._names[ref.name]
        node = self.design.layout.covariates.get(ref.name)
        if node is None:
            return signal
        if not isinstance(node, Name):
            raise Error("brms needs a column here", node.span, "define it in a column statement")
        return node.text


def _linear(priors: FormulaPriors, response: str) -> str:
    formula: LinearFormula = priors.formula
    right = deparse(with_labels(formula.written)) if formula.written else "1"
    if formula.written and priors.is_explicit and names(formula.written)[0].text != "Intercept":
        right = f"Intercept + ({right})"  # priors refer to coefficients by position
    options = ""
    by_default = priors.role != "nlpar" and formula.population.intercept and not priors.is_explicit
    if priors.is_centred != by_default:
        options += f", center = {str(priors.is_centred).upper()}"
    if not formula.cmc:
        options += ", cmc = FALSE"
    if formula.name == MEAN:
        return f"bf({response} ~ {right}{options})"
    return f"lf({priors.name} ~ {right}{options})"


def _sampler_arguments(sampler: Sampler) -> list[str]:
    usual = BRMS_ITERATIONS // 2
    settings: dict[str, object] = {"chains": sampler.chains, "seed": sampler.seed}
    if sampler.draws is not None or sampler.warmup is not None:
        warmup = usual if sampler.warmup is None else sampler.warmup
        settings |= {"iter": warmup + (sampler.draws or usual), "warmup": warmup}
    controls = {"adapt_delta": sampler.adapt_delta, "max_treedepth": sampler.max_treedepth}
    if listed := ", ".join(f"{name} = {value}" for name, value in controls.items() if value):
        settings["control"] = f"list({listed})"
    if sampler.prior_only:
        settings["sample_prior"] = '"only"'
    return [f"{name} = {value}" for name, value in settings.items() if value is not None]
