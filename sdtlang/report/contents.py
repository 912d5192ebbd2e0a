"""Which tables and figures a fit's report has."""

import base64
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from sdtlang import plots, posterior as answers
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.plots.individuals import has_quantities
from sdtlang.plots.lettering import MOST_PANELS
from sdtlang.plots.style import Figure
from sdtlang.posterior import Posterior
from sdtlang.posterior.reading import Rope
from sdtlang.posterior.variables import Variables
from sdtlang.report.markup import Grid, grid

_DOTS_PER_INCH = 144
_PIXELS_PER_INCH = 96
_MOST_LEVELS_IN_PAIRS = 5


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    png: str  # in base 64
    width: int


@dataclass(frozen=True)
class Section:
    """`gaps` say what this fit cannot show, and why."""

    title: str
    items: list[Grid | Picture] = field(default_factory=list)
    gaps: list[Note] = field(default_factory=list)

    def add(self, title: str, make: Callable[[], pd.DataFrame | Figure]) -> None:
        try:
            made = make()
        except Error as error:
            self.gaps.append(Note(f"{title}: {error.message}", hint=error.hint))
        else:
            self.items.append(
                _picture(title, made) if isinstance(made, Figure) else grid(title, made)
            )


def _picture(title: str, page: Figure) -> Picture:
    image = io.BytesIO()
    page.savefig(image, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    width = round(_PIXELS_PER_INCH * page.get_figwidth())
    return Picture(title, str(page.get_label()), base64.b64encode(image.getvalue()).decode(), width)


def usual_factors(design: Design) -> list[str]:
    """The model's factors and few-valued covariates, for as long as their conditions fit a page."""
    variables = Variables(design)
    taken, chosen, cells = set(design.signal.sources if design.signal else ()), [], 1
    for name in [*variables.factors, *variables.covariates]:
        if name not in design.columns or variables.is_grouping(name):
            continue
        axis = variables.axis(name)
        if not axis.sources & taken and 1 < len(axis.labels) <= MOST_PANELS // cells:
            taken |= axis.sources
            chosen.append(name)
            cells *= len(axis.labels)
    return chosen


def sections(posterior: Posterior, by: list[str], rope: Rope, traces: bool) -> Iterator[Section]:
    if has_quantities(posterior.design):
        yield _quantities(posterior, by, rope)
        if by:
            yield _contrasts(posterior, by, rope)
    if posterior.design.group_sources:
        yield _individuals(posterior)
    yield (checks := Section("Predictive check"))
    checks.add("Observed and predicted responses", partial(plots.check, posterior, by))
    yield (raw := Section("Parameters"))
    raw.add("Raw parameters", partial(answers.summary, posterior))
    if traces:
        raw.add("Traces", partial(plots.traces, posterior))


def _quantities(posterior: Posterior, by: list[str], rope: Rope) -> Section:
    section = Section("SDT quantities")
    section.add("Overall", partial(answers.sdt, posterior, rope=rope))
    if by:
        title = f"By {' and '.join(by)}"
        section.add(title, partial(plots.sdt, posterior, by))
        section.add(title, partial(answers.sdt, posterior, by, rope=rope))
    section.add("Evidence distributions", partial(plots.evidence, posterior, by))
    if posterior.ir.likelihood.latent.thresholds:
        section.add("d′ and the criterion", partial(plots.joint, posterior, by[:1]))
        section.add("ROC", partial(plots.roc, posterior, by))
        if len(posterior.ir.categories) > 2:
            section.add("zROC", partial(plots.zroc, posterior, by))
    return section


def _contrasts(posterior: Posterior, by: list[str], rope: Rope) -> Section:
    section, variables = Section("Contrasts"), Variables(posterior.design)
    for name in by:
        is_few = len(variables.axis(name).labels) <= _MOST_LEVELS_IN_PAIRS
        asked = {"kind": "pairwise" if is_few else "consecutive", "rope": rope}
        for make in (plots.contrast, answers.contrast):
            section.add(f"Differences by {name}", partial(make, posterior, name, **asked))  # type: ignore[arg-type]
    return section


def _individuals(posterior: Posterior) -> Section:
    section = Section("Participants and stimuli")
    if posterior.ir.likelihood.latent.thresholds:
        section.add("Variance shares", partial(plots.variance, posterior))
    if has_quantities(posterior.design):
        section.add("SDs and correlations", partial(answers.spread, posterior))
    for group in posterior.design.group_sources:
        section.add(f"Each level of {group}", partial(plots.caterpillar, posterior, group))
        section.add(f"Shrinkage by {group}", partial(plots.shrinkage, posterior, group))
    return section
