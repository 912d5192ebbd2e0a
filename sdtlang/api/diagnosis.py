"""Whether a run can be trusted, and if not, what to try."""

from dataclasses import dataclass

import numpy as np

from sdtlang.errors import Note
from sdtlang.ir import IR, Parameters, population_draws
from sdtlang.posterior.convergence import convergence
from sdtlang.runtime import Settings

LARGEST_RHAT = 1.01
SMALLEST_ESS = 400


@dataclass(frozen=True)
class Diagnosis:
    """The worst figures over coefficients, SDs and correlations, each with its parameter."""

    draws: int
    divergences: int
    rhat: tuple[float, str]
    ess_bulk: tuple[float, str]
    ess_tail: tuple[float, str]

    @property
    def ess(self) -> tuple[float, str]:
        return min(self.ess_bulk, self.ess_tail)

    @property
    def is_nearly_enough(self) -> bool:
        """Whether chains twice as long, and otherwise the same, would probably do."""
        is_close = self.rhat[0] - 1 < 2 * (LARGEST_RHAT - 1) and 2 * self.ess[0] > SMALLEST_ESS
        return is_close and not self.divergences

    def cautions(self, settings: Settings) -> list[Note]:
        """Each hint builds on the settings that ran."""
        draws, adapt_delta = max(2000, 2 * settings.draws), max(0.95, settings.adapt_delta)
        longer = f"run longer chains, with `sampler({draws = }, {adapt_delta = })` in the model"
        simpler = "narrow the priors, or drop group effects that the data say little about"
        found = []
        if self.divergences:
            careful = "try `sampler(adapt_delta = 0.99)`; if they stay, " * (
                settings.adapt_delta < 0.99
            )
            message = (
                f"{self.divergences} of {self.draws:,} draws diverged, so the sampler may have "
                "missed part of the posterior"
            )
            found.append((message, careful + simpler))
        if self.rhat[0] > LARGEST_RHAT:
            message = (
                f"the chains disagree about `{self.rhat[1]}` (R-hat {self.rhat[0]:.3f}, where "
                f"{LARGEST_RHAT} is the limit), so the estimates may be wrong"
            )
            is_long = self.draws >= 4000
            found.append((message, simpler if self.rhat[0] > 1.05 and is_long else longer))
        if self.ess[0] < SMALLEST_ESS:
            message = (
                f"`{self.ess[1]}` has {self.ess[0]:.0f} effective draws, where {SMALLEST_ESS} "
                "are needed, so its mean and interval are imprecise"
            )
            found.append((message, longer))
        return [Note(message, hint=hint, warning=True) for message, hint in found]

    def __str__(self) -> str:
        return (
            f"{self.divergences} divergences, largest R-hat {self.rhat[0]:.3f}, "
            f"smallest ESS {self.ess_bulk[0]:,.0f} (bulk) and {self.ess_tail[0]:,.0f} (tail)"
        )


def diagnose(ir: IR, parameters: Parameters, chains: int, divergences: int) -> Diagnosis:
    fixed = {unknown.name for unknown in ir.unknowns if unknown.constant is not None}
    fixed |= {ir.unknowns[s.shares[0]].name for s in ir.simplexes if len(s.shares) == 1}
    named = {n: x for n, x in population_draws(ir, parameters).items() if n not in fixed}
    names, draws = list(named), len(parameters)
    if not names:
        return Diagnosis(draws, divergences, (1.0, ""), (draws, ""), (draws, ""))
    rhat, bulk, tail = convergence(np.array(list(named.values())).reshape(len(names), chains, -1))
    # A figure that cannot be computed means too few draws, or chains that never moved.
    rhat, bulk, tail = np.nan_to_num(rhat, nan=np.inf), np.nan_to_num(bulk), np.nan_to_num(tail)
    return Diagnosis(
        draws,
        divergences,
        (float(rhat.max()), names[rhat.argmax()]),
        (float(bulk.min()), names[bulk.argmin()]),
        (float(tail.min()), names[tail.argmin()]),
    )
