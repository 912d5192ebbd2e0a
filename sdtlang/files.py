"""Writing that leaves either the whole file or the earlier one."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from sdtlang.errors import Error

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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


def save_texts(files: Mapping[Path, str], force: bool) -> None:
    """Users go on to edit these, so a file with other contents is replaced only with `force`."""
    for path, text in files.items():
        with writing(path):
            if not force and path.is_file() and path.read_bytes() not in (b"", text.encode()):
                hint = "write elsewhere, or replace it with `--force` (`force=True`)"
                raise Error(f"`{path}` exists and differs, so nothing was written", hint=hint)
    for path, text in files.items():
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(text.encode())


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
