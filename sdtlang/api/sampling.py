"""From a design to draws: the sampler's settings, and a second, careful run where one is needed."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdtlang import runtime
from sdtlang.api.diagnosis import SMALLEST_ESS, Diagnosis, diagnose
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.ir import IR, Parameters
from sdtlang.model.spec import Sampler
from sdtlang.optimize import Passes, Plan, plan
from sdtlang.optimize.collapse import collapse
from sdtlang.optimize.pilot import PilotFailed, run_pilot
from sdtlang.optimize.scoring import Scoring
from sdtlang.optimize.starts import starting_points
from sdtlang.optimize.whitening import whiten
from sdtlang.runtime import Metric, Settings
from sdtlang.stan import Rendering, render_fast

MAX_VALUES = 1_000_000_000
_SHORT_WARMUP, _ADAPTIVE_WARMUP = 75, 500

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
    rendering = render_fast(planned)
    preparation = process_time() - started
    settings = _first_settings(planned, asked, request.settings)
    parameters, first = _run(planned, rendering, request, settings, progress)
    first = replace(first, cpu_seconds=first.cpu_seconds + preparation)
    if not first.cautions or request.settings.keys() - {"seed"}:
        return parameters, settings.chains, first

    parameters, second = _run(
        planned, rendering, request, _careful(asked, first.diagnosis), progress
    )
    cpu_seconds = first.cpu_seconds + second.cpu_seconds
    kept = replace(
        second, cpu_seconds=cpu_seconds, built=first.built, repeated=str(first.diagnosis)
    )
    return parameters, settings.chains, kept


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


def _first_settings(planned: Plan, asked: Settings, chosen: Mapping[str, Any]) -> Settings:
    """After a pilot the posterior is nearly standard normal, so only the step size needs tuning."""
    if not planned.warm:
        return asked
    step_size = 1.5 / sum(planned.whitening.sizes) ** 0.25
    # Whoever sets `adapt_delta` expects trouble, and gets a warm-up that adapts the metric too.
    warmup = chosen.get("warmup", _ADAPTIVE_WARMUP if "adapt_delta" in chosen else _SHORT_WARMUP)
    metric: Metric = "diag_e" if warmup >= _ADAPTIVE_WARMUP else "unit_e"
    return replace(asked, warmup=warmup, metric=metric, step_size=step_size)


def _careful(asked: Settings, first: Diagnosis) -> Settings:
    """There is only one more try, so it errs on the side of too much."""
    draws = 4000 if first.ess[0] < SMALLEST_ESS / 2 else 2000
    return replace(
        asked, warmup=_ADAPTIVE_WARMUP, draws=draws, adapt_delta=0.99 if first.divergences else 0.95
    )


def _run(
    planned: Plan, rendering: Rendering, request: Request, settings: Settings, progress: bool
) -> tuple[Parameters, Sampling]:
    run = runtime.sample(
        rendering.code,
        rendering.data,
        settings,
        starting_points(planned, settings.chains, settings.seed),
        variables=list(rendering.sizes),
        progress=progress,
    )
    count = settings.chains * settings.draws
    parameters = rendering.read({n: x.reshape(count, x.shape[2]) for n, x in run.variables.items()})
    diagnosis = diagnose(planned.ir, parameters, settings.chains, int(run.stats["diverging"].sum()))
    sampling = Sampling(request, settings, run.stats, diagnosis, run.cpu_seconds, run.built)
    return parameters, replace(sampling, versions={**sampling.versions, "Stan": run.version})


def _without_data(design: Design) -> IR:
    ir = design.ir
    for unknown in ir.unknowns:
        bounded = np.isfinite([unknown.lower, unknown.upper]).all() or unknown.kind == "simplex"
        if unknown.prior is None and unknown.constant is None and not bounded:
            message = f"the prior cannot be sampled, because that of `{unknown.name}` is flat"
            raise Error(message, design.model.span, "give it a prior, or drop `defaults(brms)`")
    return replace(ir, rows=replace(ir.rows, counts=np.zeros_like(ir.rows.counts)))


def _approximate(design: Design, ir: IR, settings: Settings) -> Parameters:
    try:
        pilot = run_pilot(Scoring(collapse(ir)))
    except PilotFailed:
        message = "no approximation was found for this model"
        raise Error(message, design.model.span, "fit it without `approximate`") from None
    random = np.random.default_rng(settings.seed)
    return whiten(pilot).approximate(settings.chains * settings.draws, random)
