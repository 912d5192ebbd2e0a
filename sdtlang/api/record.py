"""A fit, with every question that can be put to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdtlang import posterior
from sdtlang.api.sampling import Sampling
from sdtlang.design import Design
from sdtlang.errors import Note
from sdtlang.ir import Parameters
from sdtlang.posterior.reading import Rope
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.request import By
from sdtlang.report.description import overview

if TYPE_CHECKING:
    from sdtlang.plots import Plots


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Posterior):
    """`notes` tell how the data were read. Those that are warnings are among the `cautions`."""

    notes: tuple[Note, ...]
    sampling: Sampling

    summary = posterior.summary
    sdt = posterior.sdt
    contrast = posterior.contrast
    hypothesis = posterior.hypothesis
    curve = posterior.curve
    variance = posterior.variance
    spread = posterior.spread
    reliability = posterior.reliability
    predict = posterior.predict
    predictive = posterior.predictive
    check_rates = posterior.check_rates
    loo = posterior.loo

    @classmethod
    def of(
        cls,
        design: Design,
        notes: tuple[Note, ...],
        parameters: Parameters,
        chains: int,
        sampling: Sampling,
    ) -> "Fit":
        cautions = (*(note for note in notes if note.warning), *sampling.cautions)
        return cls(design, parameters, chains, cautions, notes, sampling)

    @property
    def remarks(self) -> list[Note]:
        """What to know about this fit that is no cause for doubt."""
        remarks = [note for note in self.notes if not note.warning]
        if first := self.sampling.repeated:
            remarks.append(Note(f"a first run had {first}, so it was repeated with more care"))
        return remarks

    @property
    def verdict(self) -> str:
        """Whether the sampler can be trusted, in a sentence or two."""
        sampling = self.sampling
        if sampling.request and sampling.request.approximate:
            return "Approximate: no sampler ran, and these numbers are not for reporting."
        run = f"{self.chains} chains of {len(self.parameters) // self.chains:,} draws"
        run += f", seed {sampling.settings.seed}" if sampling.settings else ""
        trust = "CANNOT be trusted: see the warnings" if sampling.cautions else "can be trusted"
        return f"The sampler {trust}. {run}: {sampling.diagnosis}."

    def __repr__(self) -> str:
        return "\n".join([*overview(self.design), self.verdict])

    def _repr_html_(self) -> str:
        from sdtlang.report.markup import card

        return card(self, self.verdict)

    @property
    def plot(self) -> "Plots":
        """The figures, as in `fit.plot.roc(by="group")`."""
        from sdtlang.plots import Plots

        return Plots(self)

    def report(
        self, path: str | Path, *, by: By = None, rope: Rope = None, title: str | None = None
    ) -> None:
        """Write one HTML page. An earlier report there is replaced; any other file is an error.

        `by` names the factors to split by and to compare: by default the model's own, up to 12
        conditions. `rope` is as in `contrast`.
        """
        from sdtlang.report.methods import History
        from sdtlang.report.page import write

        sampling = self.sampling
        history = History(
            sampling.versions,
            sampling.settings,
            bool(sampling.request and sampling.request.approximate),
            sampling.repeated,
            str(sampling.diagnosis),
            self.verdict,
            tuple(self.remarks),
        )
        write(self, history, Path(path).expanduser(), by, rope, title)

    def to_arviz(self) -> Any:
        """An `InferenceData` under ArviZ 0.x, and a `DataTree` under 1.x."""
        from sdtlang.api.labelled import to_arviz

        return to_arviz(self)

    def save(self, path: str | Path) -> None:
        """Write a NetCDF file. An earlier fit there is replaced; any other file is an error."""
        from sdtlang.api.store import save

        save(self, Path(path))
