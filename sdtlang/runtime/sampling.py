"""Running chains.

CmdStanPy checks the arguments and writes each chain's command. We start the processes, because
`CmdStanModel.sample` cannot stop its own: they outlive SIGTERM, and queued ones start after Ctrl-C.
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdtlang.arrays import Floats
from sdtlang.cores import usable_cores
from sdtlang.files import disk_full
from sdtlang.runtime.build import find_or_build
from sdtlang.runtime.exchange import Output, Values, write_values
from sdtlang.runtime.failures import failure
from sdtlang.runtime.processes import TEMPORARY_HINT, workspace
from sdtlang.runtime.progress import announce_build, is_watched, progress_bar
from sdtlang.runtime.settings import Settings
from sdtlang.runtime.toolchain import toolchain

_STATS: dict[str, tuple[str, type]] = {
    "lp": ("lp__", np.float64),
    "diverging": ("divergent__", np.bool_),
    "tree_depth": ("treedepth__", np.int64),
    "n_steps": ("n_leapfrog__", np.int64),
    "step_size": ("stepsize__", np.float64),
    "energy": ("energy__", np.float64),
    "acceptance_rate": ("accept_stat__", np.float64),
}
_DIGITS = 9


@dataclass(frozen=True)
class Run:
    """Draws after warm-up.

    `variables` are (chain, draw, element), with a matrix's elements column by column; `stats` are
    (chain, draw). `cpu_seconds` covers all chains with their warm-up, and `built` says whether the
    call that made this run had to build C++.
    """

    variables: Mapping[str, Floats]
    stats: Mapping[str, NDArray[Any]]
    cpu_seconds: float
    built: bool
    version: str

    @property
    def pooled(self) -> dict[str, Floats]:
        """Each variable as (draw, element), chain after chain."""
        return {name: np.concatenate(x) for name, x in self.variables.items()}


def sample(
    code: str,
    data: Values,
    settings: Settings,
    inits: Sequence[Values],
    *,
    variables: Sequence[str],
    progress: bool,
    optimise: bool = True,
) -> Run:
    """Sample a program. `inits` holds each chain's starting values, or is empty for random ones."""
    shown = progress and is_watched()
    program, built = find_or_build(
        code, optimise=optimise, before_build=announce_build if progress else lambda: None
    )
    iterations = settings.warmup + settings.draws
    bar = progress_bar(settings.chains, iterations) if shown else nullcontext()
    with workspace() as scratch, bar as listener:
        refresh = max(1, iterations // 50) if shown else iterations
        commands = _commands(program, data, settings, inits, refresh, scratch.folder)
        parallel = settings.parallel_chains or usable_cores()
        finished = scratch.run_all(commands, parallel=parallel, listener=listener)
        for chain, ending in finished.items():
            if ending.status:
                raise failure(f"chain {chain + 1}", ending, scratch.folder)
        names = [*variables, *(column for column, _ in _STATS.values())]
        chains = [_read(scratch.folder, chain, settings, names) for chain in sorted(finished)]
    draws = {name: np.stack([chain[name] for chain in chains]) for name in names}
    return Run(
        variables={name: draws[name] for name in variables},
        stats={name: draws[column][..., 0].astype(kind) for name, (column, kind) in _STATS.items()},
        cpu_seconds=sum(ending.cpu_seconds for ending in finished.values()),
        built=built,
        version=toolchain().version,
    )


def _commands(
    program: Path,
    data: Values,
    settings: Settings,
    inits: Sequence[Values],
    refresh: int,
    folder: Path,
) -> list[list[str]]:
    from cmdstanpy.cmdstan_args import CmdStanArgs, SamplerArgs

    sampler = SamplerArgs(
        iter_warmup=settings.warmup,
        iter_sampling=settings.draws,
        max_treedepth=settings.max_treedepth,
        metric_type=settings.metric,
        step_size=settings.step_size,
        adapt_engaged=settings.warmup > 0,
        adapt_delta=settings.adapt_delta if settings.warmup else None,
    )
    arguments = CmdStanArgs(
        model_name="program",
        model_exe=str(program),
        chain_ids=list(range(1, settings.chains + 1)),
        method_args=sampler,
        data=write_values(folder / "data.json", data),
        seed=settings.seed,
        inits=[write_values(folder / f"init{i}.json", init) for i, init in enumerate(inits)]
        or None,
        sig_figs=_DIGITS,
        refresh=refresh,
    )
    # Chains run in `folder`. Leaving it out of their arguments keeps its commas from CmdStan, which
    # would split the path there.
    return [
        [word.replace(f"={folder}/", "=") for word in arguments.compose_command(i, f"draws{i}.csv")]
        for i in range(settings.chains)
    ]


def _read(folder: Path, chain: int, settings: Settings, names: Sequence[str]) -> dict[str, Floats]:
    output = Output.read(folder / f"draws{chain}.csv")
    if len(output.rows) != settings.draws:
        raise disk_full(folder.parent, TEMPORARY_HINT)
    return output.numbers(names)
