"""From an IR to a plan for sampling it quickly. No pass changes the posterior."""

from contextlib import suppress
from dataclasses import dataclass

from sdtlang.ir import IR
from sdtlang.optimize.collapse import collapse
from sdtlang.optimize.linearise import linearise
from sdtlang.optimize.pilot import PilotFailed, run_pilot
from sdtlang.optimize.scoring import Scoring
from sdtlang.optimize.sums import Sums, share_sums
from sdtlang.optimize.whitening import Whitening, identity, whiten


@dataclass(frozen=True)
class Passes:
    collapse: bool = True
    linearise: bool = True
    whiten: bool = True
    warm_start: bool = True
    share_sums: bool = True


@dataclass(frozen=True, eq=False)
class Plan:
    ir: IR
    whitening: Whitening
    sums: Sums
    warm: bool  # the sampler may start near zero, with a unit metric and a short warm-up


def plan(ir: IR, passes: Passes) -> Plan:
    ir = collapse(ir) if passes.collapse else ir
    scoring = Scoring(ir)
    whitening, fitted = identity(scoring), None
    if passes.whiten:
        with suppress(PilotFailed):
            pilot = run_pilot(scoring)
            whitening, fitted = whiten(pilot), pilot.log_probabilities
    sums = share_sums(ir, linearise(ir, passes.linearise), fitted, passes.share_sums)
    return Plan(ir, whitening, sums, passes.warm_start and fitted is not None)
