"""Our own copy of conda-forge's CmdStan and compiler, in the cache.

A conda prefix cannot be moved, so it cannot be published by a rename. A receipt, written last,
says that it is complete, and records the sizes of its files so that damage shows.
"""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sdtlang.errors import Error
from sdtlang.runtime.files import CACHE_HINT, cache_directory, disk_full, locked, replacing
from sdtlang.runtime.processes import workspace

VERSION = "2.39.0"
SIZE = "about 210 MB to download, 1 GB on disk"
ROOM_NEEDED = 1_300_000_000


def prefix() -> Path:
    return cache_directory() / f"cmdstan-{VERSION}"


def installation_allowed() -> bool:
    return os.environ.get("SDTLANG_NO_INSTALL", "") in ("", "0")


def is_intact(*, thorough: bool) -> bool:
    """Whether the files that programs need to run are as installed; if `thorough`, all files."""
    with suppress(OSError, ValueError):
        to_run, to_build = _receipt().read_text().splitlines()
        return to_run == _files_to_run() and (not thorough or to_build == _files_to_build())
    return False


def ensure_installed(*, thorough: bool) -> Path:
    if is_intact(thorough=thorough):
        return prefix()
    if not installation_allowed():
        raise Error(
            "there is no usable CmdStan, and SDTLANG_NO_INSTALL forbids installing one",
            hint=f"set CMDSTAN to one, or unset SDTLANG_NO_INSTALL ({SIZE})",
        )
    with locked(prefix().name):
        if not is_intact(thorough=thorough):
            _install()
    return prefix()


def _install() -> None:
    doing = "Repairing" if prefix().exists() else "Installing"
    print(
        f"{doing} CmdStan {VERSION} and a C++ compiler from conda-forge in {prefix()} ({SIZE}). "
        "SDTLANG_NO_INSTALL=1 forbids this.",
        file=sys.stderr,
        flush=True,
    )
    _receipt().unlink(missing_ok=True)
    shutil.rmtree(prefix(), ignore_errors=True)
    if shutil.disk_usage(cache_directory()).free < ROOM_NEEDED:
        raise disk_full(prefix(), CACHE_HINT)
    try:
        _download()
        with replacing(_receipt()) as receipt:
            receipt.write_text(f"{_files_to_run()}\n{_files_to_build()}\n")
    except BaseException:
        shutil.rmtree(prefix(), ignore_errors=True)
        raise


def _download() -> None:
    program = Path(__file__).with_name("download.py")
    # Installed files are hard links into the unpacked packages, so damage would reach a kept copy.
    with workspace(cache_directory(), CACHE_HINT) as scratch:
        command = [sys.executable, "-P", program, prefix(), scratch.folder, f"cmdstan =={VERSION}"]
        finished = scratch.run(command, {"PYTHONUTF8": "1"})
    if "No space left" in finished.output:
        raise disk_full(prefix(), CACHE_HINT)
    if finished.status:
        raise Error(
            f"CmdStan could not be installed from conda-forge: {finished.output.strip()}",
            hint="check the connection and run `sdtlang setup`, or set CMDSTAN to your own CmdStan",
        )


def _receipt() -> Path:
    return prefix() / "receipt"


def _files_to_run() -> str:
    stan = prefix() / "bin/cmdstan"
    compilers = prefix().glob("bin/*++")
    return _tally([stan / "makefile", stan / "bin/stanc", *compilers, *prefix().glob("lib/lib*")])


def _files_to_build() -> str:
    return _tally(
        os.path.join(folder, name)
        for folder, _, names in os.walk(prefix())
        if folder != str(prefix())
        for name in names
        # File browsers leave hidden files behind.
        if not name.startswith(".")
    )


def _tally(files: Iterable[str | Path]) -> str:
    sizes = [os.lstat(file).st_size for file in files]
    return f"{len(sizes)} files, {sum(sizes)} bytes"
