"""What makes the data sets of a study: a design, and somewhere to draw parameters from."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sdtlang import data as data_files, model as model_files
from sdtlang.columns import Coding
from sdtlang.design import SIGNAL_COLUMN, Design, build
from sdtlang.errors import Error, Note, quote_all
from sdtlang.ir import Parameters, correlation_matrices, population_draws
from sdtlang.model import Model, ModelSource
from sdtlang.posterior import Posterior, prior_parameters, simulate_counts
from sdtlang.posterior.population import with_new_levels
from sdtlang.studies.experiment import Experiment, lay_out
from sdtlang.studies.recording import Scale, has_responses, response_scale, typed
from sdtlang.studies.solution import solve
from sdtlang.studies.values import PRIOR, Values, read_values

Origin: TypeAlias = ModelSource | Posterior


@dataclass(frozen=True, eq=False)
class Generator:
    """One design serves every replicate, so that the coding and the priors never change."""

    design: Design
    population: Parameters | None  # to choose from, with no levels yet; none for the prior

    def draw(self, rng: np.random.Generator) -> tuple[Parameters, Design]:
        """True values, with new participants and stimuli, and the design with their responses."""
        ir = self.design.ir
        if self.population is None:
            truth = prior_parameters(ir, 1, rng)
        else:
            chosen = self.population.take(rng.integers(len(self.population), size=1))
            truth = with_new_levels(ir, chosen, [len(block.levels) for block in ir.blocks], rng)
        counts = simulate_counts(ir, ir.rows, truth, self.design.trials, rng)[0]
        rows = replace(ir.rows, counts=counts.astype(float))
        return truth, replace(self.design, ir=replace(ir, rows=rows))


@dataclass(frozen=True, eq=False)
class Setup:
    """A model, with its true values and any data that stand for the design."""

    model: Model
    frame: pd.DataFrame | None
    values: Values | None
    earlier: Posterior | None

    @classmethod
    def of(cls, origin: Origin, data: data_files.Data | None, values: Values | None) -> "Setup":
        frame = None if data is None else data_files.read(data).reset_index(drop=True)
        if isinstance(origin, Posterior):
            return cls(origin.design.model, frame, values, origin)
        if isinstance(values, Posterior):
            raise Error("an earlier fit takes the place of the model, not of `values`")
        return cls(model_files.read(origin), frame, values, None)

    @property
    def uses_prior(self) -> bool:
        return isinstance(self.values, str) and self.values == PRIOR

    @property
    def cautions(self) -> list[Note]:
        earlier = self.earlier.cautions if self.earlier and self.values is None else ()
        return [replace(each, message=f"in the earlier fit, {each.message}") for each in earlier]

    def arrange(self, experiment: Experiment) -> tuple[Generator, pd.DataFrame, Scale]:
        """The generator, with the trials and the response scale that it was made for."""
        coding = _for_new_levels(self.earlier.design.coding) if self.earlier else None
        frame, observed = self._trials(experiment, coding), coding
        if coding is None and self.frame is not None and has_responses(self.model, frame):
            observed = build(self.model, frame).coding
        scale = response_scale(self.model, experiment, observed)
        design = build(self.model, frame, coding, categories=scale.categories)
        return Generator(design, self._population(design)), frame, scale

    def fingerprint(self, *others: object) -> str:
        """Equal for studies that give the same results. Comments in a model do not count."""
        earlier = self.earlier
        frames = [
            each
            for each in (self.frame, earlier.design.data if earlier else None)
            if each is not None
        ]
        parts: list[Any] = [
            {name: part for name, part in vars(self.model).items() if name != "source"},
            self.uses_prior or (self.values is not None and read_values(self.values)),
            earlier and earlier.parameters.unknowns.tobytes(),
            [(frame.to_csv(), list(frame.dtypes)) for frame in frames],
        ]
        return hashlib.sha256(repr([*parts, *others]).encode()).hexdigest()

    def _trials(self, experiment: Experiment, coding: Coding | None) -> pd.DataFrame:
        options = experiment.layout_options
        if self.frame is not None and options:
            message = f"the data already say what the trials are, so {quote_all(options)} cannot"
            raise Error(message, hint="give either data or a design")
        if self.frame is not None:
            return self.frame
        if self.earlier and not options:
            return _own_rows(self.earlier.design)
        signal = coding.levels.get("signal") if coding else None
        return lay_out(self.model, experiment, typed(signal.labels) if signal else [0, 1])

    def _population(self, design: Design) -> Parameters | None:
        if self.uses_prior:
            return None
        if self.values is not None:
            return solve(design, read_values(self.values))
        if self.earlier is None:
            raise Error(
                "there are no values to simulate from",
                hint="give some, as in --values 'dprime = 1; c = 0' or values={\"dprime\": 1, "
                '"c": 0}; or give `prior` as the values, or a fit in place of the model',
            )
        return _carried_over(self.earlier, design)


def _for_new_levels(coding: Coding) -> Coding:
    members = tuple(f"{group} by " for group in coding.groups)
    levels = {key: each for key, each in coding.levels.items() if not key.startswith(members)}
    return replace(coding, groups={}, levels=levels, notes=[])


def _own_rows(design: Design) -> pd.DataFrame:
    """`counts()` makes two rows of each."""
    doubled = SIGNAL_COLUMN in design.data
    rows = design.data.iloc[::2].drop(columns=SIGNAL_COLUMN) if doubled else design.data
    return rows.reset_index(drop=True)


def _carried_over(earlier: Posterior, design: Design) -> Parameters:
    ir, count = design.ir, len(earlier.parameters)
    named = population_draws(earlier.ir, earlier.parameters)
    wanted = [unknown.name for unknown in ir.unknowns]
    if odd := set(wanted) ^ {unknown.name for unknown in earlier.ir.unknowns}:
        message = f"the design and the earlier fit differ in {quote_all(sorted(odd))}"
        raise Error(message, hint="give the design the fit's conditions and response scale")
    return Parameters(
        np.column_stack([named[name] for name in wanted]),
        correlation_matrices(ir, named, count),
        tuple(np.empty((count, 0, len(block.effects))) for block in ir.blocks),
    )
