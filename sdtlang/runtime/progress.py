"""One progress bar for all chains, where there is someone to see it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sdtlang.runtime.processes import Listener

_ITERATION = re.compile(rb"Iteration: +(\d+) /")


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def announce_build() -> None:
    print("Building this kind of model, once; later fits reuse it.", file=sys.stderr, flush=True)


@contextmanager
def progress_bar(chains: int, iterations: int) -> Iterator[Listener]:
    """A listener for the chains' console output."""
    from tqdm import tqdm

    reached = [0] * chains
    layout = "Sampling {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with tqdm(total=chains * iterations, file=sys.stderr, leave=False, bar_format=layout) as bar:

        def listen(chain: int, text: bytes) -> None:
            reached[chain] = max([reached[chain], *map(int, _ITERATION.findall(text))])
            bar.update(sum(reached) - bar.n)

        yield listen
