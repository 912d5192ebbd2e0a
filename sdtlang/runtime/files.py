"""Where the cache is, and writing that leaves either the whole file or the earlier one."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from sdtlang.errors import Error

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
CACHE_HINT = "set SDTLANG_CACHE to a folder that you can write to, on a disk with room"


def cache_directory() -> Path:
    """The folder for the installed toolchain and the built programs. It may not exist yet."""
    return (
        Path(os.environ.get("SDTLANG_CACHE") or user_cache_path("sdtlang")).expanduser().resolve()
    )


@contextmanager
def writing(place: str | os.PathLike[str], hint: str | None = None) -> Iterator[None]:
    """Report a failure to write at `place` as an `Error`."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise disk_full(place, hint) from error
        cause = os.strerror(error.errno).lower() if error.errno else error
        hint = hint or "choose a file name in a folder that exists and that you can write to"
        raise Error(f"cannot write `{place}`: {cause}", hint=hint) from error


def disk_full(place: str | os.PathLike[str], hint: str | None = None) -> Error:
    return Error(
        f"cannot write `{place}`: the disk is full, or a limit on its use is reached",
        hint=hint or "free some space, or write to another disk",
    )


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """An empty file beside `path`, with its suffix, that takes its place if the block succeeds."""
    target = Path(os.path.realpath(path))
    with writing(path), _draft(target) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now the error that `replacing` would raise after the work is done."""
    with writing(path), _draft(Path(os.path.realpath(path))):
        pass


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    # A rename would put a plain file in the place of a device, such as /dev/null.
    if target.exists() and not target.is_file():
        raise Error(f"cannot write `{target}`: it is a folder or a device", hint="name a file")
    draft = target.parent / f".partial-{os.urandom(6).hex()}{target.suffix}"
    try:
        draft.touch()
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Hold the cache's entry `name` against other threads and processes."""
    from filelock import FileLock

    locks = cache_directory() / "locks"
    with writing(cache_directory(), CACHE_HINT):
        locks.mkdir(parents=True, exist_ok=True)
        with FileLock(locks / name):
            yield
