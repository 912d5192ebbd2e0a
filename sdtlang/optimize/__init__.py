"""From an IR to a plan for sampling it quickly. No pass changes the posterior."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.ir import IR, Parameters
from sdtlang.optimize.collapse import collapse
from sdtlang.optimize.linearise import linearise
from sdtlang.optimize.marginalise import Marginal, marginalise
from sdtlang.optimize.pilot import PilotFailed, run_pilot
from sdtlang.optimize.scoring import Scoring
from sdtlang.optimize.sums import Sums, share_sums
from sdtlang.optimize.whitening import STRIDE, Whitening, identity, whiten


@dataclass(frozen=True)
class Passes:
    collapse: bool = True
    linearise: bool = True
    marginalise: bool = True
    whiten: bool = True
    warm_start: bool = True
    share_sums: bool = True


@dataclass(frozen=True, eq=False)
class Plan:
    scoring: Scoring
    passes: Passes
    marginal: Marginal | None
    whitening: Whitening
    fitted: Floats | None  # the pilot's log probabilities, unless it failed or is switched off

    @property
    def ir(self) -> IR:
        """As Stan sees it."""
        return self.scoring.ir

    @property
    def warm(self) -> bool:
        """Whether the sampler may start near zero, with a unit metric and a short warm-up."""
        return self.passes.warm_start and self.fitted is not None

    @cached_property
    def sums(self) -> Sums:
        shapes = linearise(self.ir, self.passes.linearise)
        return share_sums(self.ir, shapes, self.fitted, self.passes.share_sums)

    def parameters(self, x: Floats, z: Floats) -> Parameters:
        """Those of the IR that was planned, from draws of Stan's variables."""
        parameters = self.whitening.apply(x, z)
        return self.marginal.restore(parameters) if self.marginal else parameters

    def approximate(self, count: int, random: np.random.Generator) -> Parameters:
        """Draws from the pilot's own Gaussian, with no correction by the sampler."""
        x, z = (random.standard_normal((count, size)) for size in self.whitening.sizes)
        return self.parameters(x / STRIDE, z)


def plan(ir: IR, passes: Passes) -> Plan:
    # Only a linearised likelihood has its constants among the terms, where the noise scales them.
    marginal = marginalise(ir) if passes.marginalise and passes.linearise else None
    ir, folded = (marginal.ir, marginal.folded) if marginal else (ir, None)
    scoring = Scoring(collapse(ir) if passes.collapse else ir, folded)
    if passes.whiten:
        with suppress(PilotFailed):
            pilot = run_pilot(scoring)
            return Plan(scoring, passes, marginal, whiten(pilot), pilot.log_probabilities)
    return Plan(scoring, passes, marginal, identity(scoring), None)
