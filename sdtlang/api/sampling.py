"""From a design to draws: a first run, lengthened or repeated with care where that is needed."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdtlang.api.chains import Chains
from sdtlang.api.diagnosis import Diagnosis, diagnose
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.ir import IR, Parameters
from sdtlang.model.spec import Sampler
from sdtlang.optimize import Passes, plan
from sdtlang.optimize.rewhiten import rewhiten
from sdtlang.runtime import Run, Settings
from sdtlang.stan import render_fast

MAX_VALUES = 1_000_000_000

APPROXIMATE = Note(
    "approximate: these draws come from a Gaussian approximation, not from the posterior",
    hint="fit again without `approximate` before you report them",
    warning=True,
)


@dataclass(frozen=True)
class Request:
    """All that the user asked of the sampler. A saved fit is reused only for an equal request."""

    sampler: Sampler = field(default_factory=Sampler)
    passes: Passes = field(default_factory=Passes)
    approximate: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """The choices that `Settings` has too."""
        chosen = asdict(self.sampler).items()
        return {name: value for name, value in chosen if value is not None and name != "prior_only"}


@dataclass(frozen=True, eq=False)
class Sampling:
    """How draws came about. `cpu_seconds` counts the pilot, warm-up and any first run."""

    request: Request | None  # none for draws made elsewhere
    settings: Settings | None  # of the run that was kept; none if no chains ran here
    stats: Mapping[str, NDArray[Any]] = field(repr=False)
    diagnosis: Diagnosis
    cpu_seconds: float = 0.0
    built: bool = False
    repeated: str | None = None  # what was wrong with a first run
    versions: Mapping[str, str] = field(default_factory=lambda: {"sdtlang": version("sdtlang")})

    @property
    def cautions(self) -> list[Note]:
        """About the sampler."""
        if self.request and self.request.approximate:
            return [APPROXIMATE]
        return self.diagnosis.cautions(self.settings or Settings())


def draw(design: Design, request: Request, progress: bool) -> tuple[Parameters, int, Sampling]:
    """The draws, their number of chains, and how they came about."""
    asked = Settings(**{"seed": secrets.randbelow(2**31), **request.settings})
    ir = design.ir
    if request.sampler.prior_only:
        ir = _without_data(design)
    _check_size(design, asked)
    started = process_time()
    if request.approximate:
        parameters = _approximate(design, ir, asked)
        diagnosis = diagnose(ir, parameters, asked.chains, 0)
        return (
            parameters,
            asked.chains,
            Sampling(request, None, {}, diagnosis, process_time() - started),
        )

    planned = plan(ir, request.passes)
    if not sum(planned.whitening.sizes):
        raise Error("every parameter is a constant, so there is nothing to fit", design.model.span)
    chains = Chains(planned, render_fast(planned), progress)
    preparation = process_time() - started
    settings, run = chains.first(asked, request.settings.keys())
    parameters, first = _read(ir, chains, request, settings, run, preparation)
    is_ours = not request.settings.keys() - {"seed"}
    if is_ours and first.cautions and first.diagnosis.is_nearly_enough and planned.warm:
        settings, run = chains.doubled(settings, run)
        parameters, first = _read(ir, chains, request, settings, run, preparation)
    if not (is_ours and first.cautions):
        return parameters, asked.chains, first

    started = process_time()
    better = rewhiten(planned, **run.pooled) if planned.warm else None
    chains = Chains(better, render_fast(better), progress) if better else chains
    spent = first.cpu_seconds + process_time() - started
    settings, run = chains.careful(asked, rewhitened=better is not None)
    parameters, second = _read(ir, chains, request, settings, run, spent)
    return (
        parameters,
        asked.chains,
        replace(second, built=first.built, repeated=str(first.diagnosis)),
    )


def _read(
    ir: IR, chains: Chains, request: Request, settings: Settings, run: Run, spent: float
) -> tuple[Parameters, Sampling]:
    """`spent` is the CPU time that went before this run."""
    parameters = chains.rendering.read(run.pooled)
    diagnosis = diagnose(ir, parameters, settings.chains, int(run.stats["diverging"].sum()))
    sampling = Sampling(request, settings, run.stats, diagnosis, spent + run.cpu_seconds, run.built)
    return parameters, replace(sampling, versions={**sampling.versions, "Stan": run.version})


def _check_size(design: Design, settings: Settings) -> None:
    ir = design.ir
    size = len(ir.unknowns) + sum(
        len(b.effects) * (len(b.levels) + len(b.effects)) for b in ir.blocks
    )
    if settings.chains * settings.draws * size > MAX_VALUES:
        raise Error(
            f"{settings.chains * settings.draws:,} draws of {size:,} parameters are past the limit "
            f"of {MAX_VALUES:,} values",
            design.model.span,
            "ask for fewer draws, or drop a group effect",
        )


def _without_data(design: Design) -> IR:
    ir = design.ir
    for unknown in ir.unknowns:
        bounded = np.isfinite([unknown.lower, unknown.upper]).all() or unknown.kind == "simplex"
        if unknown.prior is None and unknown.constant is None and not bounded:
            message = f"the prior cannot be sampled, because that of `{unknown.name}` is flat"
            raise Error(message, design.model.span, "give it a prior, or drop `defaults(brms)`")
    return replace(ir, rows=replace(ir.rows, counts=np.zeros_like(ir.rows.counts)))


def _approximate(design: Design, ir: IR, settings: Settings) -> Parameters:
    planned = plan(ir, Passes())
    if planned.fitted is None:
        message = "no approximation was found for this model"
        raise Error(message, design.model.span, "fit it without `approximate`")
    return planned.approximate(
        settings.chains * settings.draws, np.random.default_rng(settings.seed)
    )
