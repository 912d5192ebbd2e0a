"""Our own copy of conda-forge's CmdStan and compiler, in the cache.

A conda prefix cannot be moved, so it cannot be published by a rename. A receipt, written last,
says that it is complete, and records the sizes of its files so that damage shows.
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from sdtlang.errors import Error
from sdtlang.files import disk_full, replacing
from sdtlang.runtime.cache import CACHE_HINT, cache_directory, locked
from sdtlang.runtime.processes import Command, workspace

VERSION = "2.39.0"
SIZE = "about 210 MB to download, 1 GB on disk"
ROOM_NEEDED = 1_300_000_000


def prefix() -> Path:
    return cache_directory() / f"cmdstan-{VERSION}"


def installation_allowed() -> bool:
    return os.environ.get("SDTLANG_NO_INSTALL", "") in ("", "0")


def is_intact(*, thorough: bool) -> bool:
    """Whether the files that programs need to run are as installed; if `thorough`, all files."""
    with suppress(OSError, ValueError, AttributeError), _receipt().open() as receipt:
        if thorough:
            receipt.readline()
        sizes = json.loads(receipt.readline()).items()
        # The receipt holds whole paths, so a moved or copied prefix counts as damaged.
        here = f"{prefix()}/"
        return all(file.startswith(here) and os.stat(file).st_size == size for file, size in sizes)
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
    channel = os.environ.get("SDTLANG_CHANNEL") or "conda-forge"
    doing = "Repairing" if prefix().exists() else "Installing"
    print(
        f"{doing} CmdStan {VERSION} and a C++ compiler from {channel} in {prefix()} ({SIZE}). "
        "SDTLANG_NO_INSTALL=1 forbids this.",
        file=sys.stderr,
        flush=True,
    )
    _receipt().unlink(missing_ok=True)
    shutil.rmtree(prefix(), ignore_errors=True)
    if shutil.disk_usage(cache_directory()).free < ROOM_NEEDED:
        raise disk_full(prefix(), CACHE_HINT)
    try:
        prefix().mkdir(exist_ok=True)
        _download(channel)
        _write_receipt()
    except BaseException:
        shutil.rmtree(prefix(), ignore_errors=True)
        raise


def _download(channel: str) -> None:
    program = Path(__file__).with_name("download.py")
    # Installed files are hard links into the unpacked packages, so damage would reach a kept copy.
    with workspace(prefix(), CACHE_HINT) as scratch:
        arguments: Command = [prefix(), scratch.folder, channel, f"cmdstan =={VERSION}"]
        finished = scratch.run([sys.executable, "-P", program, *arguments], {"PYTHONUTF8": "1"})
    if finished.ran_out_of_space:
        raise disk_full(prefix(), CACHE_HINT)
    if finished.status:
        raise Error(
            f"CmdStan could not be installed from {channel}: {finished.output.strip()}",
            hint="check the connection and run `sdtlang setup`, or set CMDSTAN to your own CmdStan",
        )


def _receipt() -> Path:
    return prefix() / "receipt.jsonl"


def _write_receipt() -> None:
    """Two lines of sizes: of the files that finding and running programs needs, and of all."""
    to_run = ("bin/*++", "bin/cmdstan/makefile", "bin/cmdstan/bin/stanc", "lib/lib*")
    with replacing(_receipt()) as draft, draft.open("w") as receipt:
        for patterns in (to_run, ["*/**/*"]):
            files = [file for pattern in patterns for file in prefix().glob(pattern)]
            sizes = {str(file): file.stat().st_size for file in files if file.is_file()}
            print(json.dumps(sizes), file=receipt)
