"""Running many replicates. Each has its own seed, so it does not matter where or when it runs."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sdtlang.api.sampling import Request, draw
from sdtlang.design import Design
from sdtlang.errors import Error, Note
from sdtlang.options import check_count
from sdtlang.posterior import Posterior
from sdtlang.runtime import Settings
from sdtlang.runtime.progress import is_watched
from sdtlang.studies.journal import FAILURE, Journal, Result
from sdtlang.studies.workers import Workers

MAX_REPLICATES = 100_000
_IN_FLIGHT = 1000
_HOPELESS = 5


@dataclass(frozen=True, eq=False)
class Replicate:
    work: Callable[[np.random.Generator], Result]
    seed: tuple[int, ...]

    @property
    def key(self) -> str:
        return "/".join(map(str, self.seed))

    def __call__(self) -> Result:
        try:
            return self.work(np.random.default_rng(self.seed))
        except Error as error:
            return {FAILURE: error.message}
        except (ArithmeticError, np.linalg.LinAlgError) as error:
            return {FAILURE: f"{type(error).__name__}: {error}"}


def check_options(replicates: int, seed: int, draws: int | None) -> None:
    check_count("replicates", replicates, 2)
    if replicates > MAX_REPLICATES:
        raise Error(f"`replicates` is {replicates:,}, and the limit is {MAX_REPLICATES:,}")
    Settings(seed=seed)
    if draws is not None:
        check_count("draws", draws, 100)
        Settings(draws=draws)


def one_chain(
    design: Design, rng: np.random.Generator, draws: int, *, careful: bool
) -> tuple[Posterior, int]:
    """A fit, and its number of divergences. Replicates run side by side, so chains need not."""
    sampler = design.model.sampler
    if careful:
        adapt_delta = max(sampler.adapt_delta or 0, 0.95)
        sampler = replace(sampler, warmup=max(sampler.warmup or 0, 300), adapt_delta=adapt_delta)
    seed = int(rng.integers(2**31))
    sampler = replace(sampler, chains=1, draws=draws, seed=seed, prior_only=False)
    parameters, chains, sampling = draw(design, Request(sampler), progress=False)
    return Posterior(design, parameters, chains, ()), sampling.diagnosis.divergences


def run(
    replicates: Sequence[Replicate], journal: Journal, workers: Workers, progress: bool
) -> list[Result]:
    """Every replicate's result, in order. Those in the journal are not run again."""
    from tqdm import tqdm

    left = [each for each in replicates if each.key not in journal.results]
    done, hidden = len(replicates) - len(left), not (progress and is_watched())
    if done and progress:
        print(f"note: {done:,} of {len(replicates):,} replicates were saved", file=sys.stderr)
    with (
        workers.started(len(left)) as executor,
        closing(_arrivals(left, executor)) as arrivals,
        tqdm(total=len(replicates), initial=done, unit="fit", leave=False, disable=hidden) as bar,
    ):
        for replicate, result in arrivals:
            journal.add(replicate.key, result)
            _check_hope([journal.results.get(each.key, {}) for each in replicates[:_HOPELESS]])
            bar.update()
    return [journal.results[each.key] for each in replicates]


def _arrivals(
    replicates: Sequence[Replicate], executor: Executor | None
) -> Generator[tuple[Replicate, Result], None, None]:
    if executor is None:
        yield from ((each, each()) for each in replicates)
        return
    queue = iter(replicates)
    pending: dict[Future[Result], Replicate] = {}
    try:
        while True:
            for each in islice(queue, _IN_FLIGHT - len(pending)):
                pending[executor.submit(Replicate.__call__, each)] = each
            if not pending:
                return
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
    except Exception as error:  # a pool and a cluster each have their own for a lost worker
        raise Error(
            f"the workers could not go on: {type(error).__name__}: {error}",
            hint="if the study has a file, run it again to resume; they may lack memory, or have "
            "another version of sdtlang",
        ) from error
    finally:
        for future in pending:
            future.cancel()


def _check_hope(first: Sequence[Result]) -> None:
    """A missing toolchain, say, would fail every fit in turn."""
    if all(FAILURE in result for result in first):
        raise Error(f"the first {len(first)} fits all failed: {first[0][FAILURE]}")


def failure_notes(results: Sequence[Result], consequence: str) -> Iterator[Note]:
    reasons = Counter(result[FAILURE].partition("\n")[0] for result in results if FAILURE in result)
    if reasons:
        message = f"{reasons.total():,} of {len(results):,} fits failed, {consequence}"
        commonest = (f"{count} × {reason}" for reason, count in reasons.most_common(3))
        yield Note(message, hint="; ".join(commonest), warning=True)
