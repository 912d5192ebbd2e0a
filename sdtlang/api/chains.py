"""How the chains run: their warm-up, and the step size that it leads to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

import numpy as np

from sdtlang import runtime
from sdtlang.optimize import Plan
from sdtlang.optimize.starts import starting_points
from sdtlang.runtime import Run, Settings
from sdtlang.runtime.exchange import Values
from sdtlang.stan import Rendering

_SHORT_WARMUP, _CAREFUL_WARMUP, _METRIC_WARMUP = 75, 150, 500
_HALF_TURN = 3.55  # π, and enough more that nearly every trajectory is seen to have turned
_NEARLY_NORMAL = 0.75  # of the step size that a standard normal would get
_MOST_LENGTHENED = 1.4  # acceptance then falls to about 0.7


@dataclass(frozen=True, eq=False)
class Chains:
    """Each way to run gives the settings that it came to, and the draws."""

    plan: Plan
    rendering: Rendering
    progress: bool

    def first(self, asked: Settings, chosen: Collection[str]) -> tuple[Settings, Run]:
        """A whitened posterior is nearly standard normal, so only the step size needs tuning.

        `chosen` names the settings that are the user's own.
        """
        if not self.plan.warm:
            return self._adapted(asked)
        # Whoever sets `adapt_delta` expects trouble, and gets a warm-up that adapts the metric too.
        usual = _METRIC_WARMUP if "adapt_delta" in chosen else _SHORT_WARMUP
        warmup = asked.warmup if "warmup" in chosen else usual
        settings = replace(asked, warmup=warmup, step_size=self._normal_step)
        if warmup >= _METRIC_WARMUP:
            return self._adapted(settings)
        return self._with_one_step_size(settings, lengthen="adapt_delta" not in chosen)

    def doubled(self, settings: Settings, run: Run) -> tuple[Settings, Run]:
        """A run at one step size, with as many draws again."""
        more = self._continued(settings, run, stage=2)
        variables, stats = (
            {name: np.concatenate([early[name], late[name]], axis=1) for name in early}
            for early, late in ((run.variables, more.variables), (run.stats, more.stats))
        )
        longer = replace(settings, draws=2 * settings.draws)
        return longer, replace(more, variables=variables, stats=stats)

    def careful(self, asked: Settings, rewhitened: bool) -> tuple[Settings, Run]:
        """There is only one more try, so it errs on the side of too much."""
        settings = replace(asked, draws=2 * asked.draws, adapt_delta=0.99)
        if not rewhitened:
            return self._adapted(settings)
        settings = replace(settings, warmup=_CAREFUL_WARMUP, step_size=self._normal_step)
        return self._with_one_step_size(settings, lengthen=False)

    @property
    def _normal_step(self) -> float:
        """What warm-up would find for a standard normal of this size."""
        return float(1.5 / sum(self.plan.whitening.sizes) ** 0.25)

    def _adapted(self, settings: Settings) -> tuple[Settings, Run]:
        starts = starting_points(self.plan, settings.chains, settings.seed)
        return settings, self._sample(settings, starts)

    def _with_one_step_size(self, settings: Settings, lengthen: bool) -> tuple[Settings, Run]:
        """A short warm-up gives each chain a rough step size, so they go on with their mean."""
        settings = replace(settings, metric="unit_e")
        if not settings.warmup:
            return self._adapted(settings)
        _, warm = self._adapted(replace(settings, draws=1))
        step = geometric_mean(warm.stats["step_size"][:, 0])
        if lengthen and step > _NEARLY_NORMAL * self._normal_step:
            step = lengthened(step)
        settings = replace(settings, step_size=step)
        return settings, self._continued(settings, warm, stage=1)

    def _continued(self, settings: Settings, run: Run, stage: int) -> Run:
        """The draws that follow a run's, with the cost of both."""
        ends = [
            {n: x[chain, -1] for n, x in run.variables.items()} for chain in range(settings.chains)
        ]
        # Each stage has its own seed, or the chains would use the same random numbers again.
        more = self._sample(replace(settings, warmup=0, seed=settings.seed ^ (stage << 30)), ends)
        return replace(more, cpu_seconds=run.cpu_seconds + more.cpu_seconds, built=run.built)

    def _sample(self, settings: Settings, starts: Sequence[Values]) -> Run:
        code, data, names = self.rendering.code, self.rendering.data, list(self.rendering.sizes)
        return runtime.sample(code, data, settings, starts, variables=names, progress=self.progress)


def lengthened(step: float) -> float:
    """A slightly longer step, if that halves the work.

    NUTS takes 7, 15, 31... steps, until it has made half a turn. Where 7 steps fall just short it
    takes 15, and most of those only bring it back.
    """
    turning = (_HALF_TURN / (2**depth - 1) for depth in range(3, 11))
    return next((each for each in turning if step < each <= _MOST_LENGTHENED * step), step)
