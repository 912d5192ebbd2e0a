"""The folder that holds the installed toolchain and the built programs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from sdtlang.files import writing

CACHE_HINT = "set SDTLANG_CACHE to a folder that you can write to, on a disk with room"


def cache_directory() -> Path:
    """It may not exist yet."""
    return (
        Path(os.environ.get("SDTLANG_CACHE") or user_cache_path("sdtlang")).expanduser().resolve()
    )


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Hold the cache's entry `name` against other threads and processes."""
    from filelock import FileLock

    locks = cache_directory() / "locks"
    with writing(cache_directory(), CACHE_HINT):
        locks.mkdir(parents=True, exist_ok=True)
        with FileLock(locks / name):
            yield
