"""Where replicates run: here, in local processes, on a Dask cluster or on the user's executor."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

from sdtlang.cores import usable_cores
from sdtlang.errors import Error, quote_all
from sdtlang.options import check_count


@dataclass(frozen=True)
class Workers:
    workers: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        given = [name for name, value in vars(self).items() if value is not None]
        if len(given) > 1:
            raise Error(f"give only one of {quote_all(given)}")
        if self.workers is not None:
            check_count("workers", self.workers)
        if self.executor is not None and not isinstance(self.executor, Executor):
            hint = "a Dask client gives one with client.get_executor()"
            raise Error("`executor` must be a concurrent.futures.Executor", hint=hint)

    @contextmanager
    def started(self, tasks: int) -> Iterator[Executor | None]:
        """None stands for this process, where one worker is enough."""
        count = min(self.workers or usable_cores(), tasks)
        if self.scheduler is not None and tasks:
            with _cluster(self.scheduler) as executor:
                yield executor
        elif self.executor is None and count > 1:
            with _processes(count) as executor:
                yield executor
        else:
            yield self.executor


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        # A new process runs the main script again, unless it starts while there is none.
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            for _ in range(count):
                pool.submit(int)
        finally:
            sys.modules["__main__"] = script
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however that comes about."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        hint = "install it with: pip install 'sdtlang[cluster]'"
        raise Error("a scheduler needs Dask", hint=hint) from None
    try:
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        hint = "give the address that `dask scheduler` prints, such as tcp://HOST:8786"
        raise Error(f"cannot reach a Dask scheduler at `{address}`: {error}", hint=hint) from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
