"""Stan code to a binary, kept in the cache under a digest of all that went into it."""

import hashlib
import os
import platform
import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sdtlang.errors import Error
from sdtlang.files import disk_full, replacing
from sdtlang.runtime import compiler
from sdtlang.runtime.cache import CACHE_HINT, cache_directory, locked
from sdtlang.runtime.processes import Command, Workspace, workspace
from sdtlang.runtime.toolchain import Toolchain, toolchain

_STANC_FLAGS = ("--O1",)


def stanc(code: str, *flags: str) -> str:
    """What stanc prints for this program. No C++ is built."""
    tools = toolchain()
    with workspace() as scratch:
        return _translate(code, flags, tools, scratch)


def binary(code: str, *, optimise: bool = True) -> Path:
    """The program's executable, from the cache or built now."""
    return find_or_build(code, optimise=optimise)[0]


def find_or_build(
    code: str, *, optimise: bool, before_build: Callable[[], None] = lambda: None
) -> tuple[Path, bool]:
    """The program's executable, and whether this call built it."""
    path = _entry(code, toolchain(), optimise)
    if _is_intact(path):
        return path, False
    tools = toolchain(thorough=True)
    before_build()
    return path, _fill(path, lambda scratch: _build(code, tools, optimise, scratch))


def _entry(code: str, tools: Toolchain, optimise: bool) -> Path:
    flags = compiler.flags(tools, optimise=optimise)
    recipe = (code, tools.cmdstan, tools.version, _STANC_FLAGS, flags, platform.machine())
    return cache_directory() / "programs" / hashlib.sha256(repr(recipe).encode()).hexdigest()[:24]


def _fill(path: Path, make: Callable[[Workspace], Path]) -> bool:
    """Make an entry, unless someone else did while we waited for its lock."""
    with locked(path.name):
        if _is_intact(path):
            return False
        path.parent.mkdir(exist_ok=True)
        with workspace(path.parent, CACHE_HINT) as scratch:
            made = make(scratch)
            made.chmod(0o755)
            shutil.rmtree(path, ignore_errors=True)
            made.replace(path)
        with replacing(path.with_suffix(".sha256")) as checksum:
            checksum.write_bytes(_checksum(path))
        return True


def _is_intact(path: Path) -> bool:
    with suppress(OSError):
        recorded = path.with_suffix(".sha256").read_bytes()
        return os.access(path, os.X_OK) and recorded == _checksum(path)
    return False


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).hexdigest().encode()


def _translate(code: str, flags: tuple[str, ...], tools: Toolchain, scratch: Workspace) -> str:
    (scratch.folder / "program.stan").write_text(code, encoding="utf-8")
    finished = scratch.run([tools.stanc, *flags, "program.stan"])
    if finished.ran_out_of_space:
        raise disk_full(scratch.folder.parent)
    if finished.status:
        raise Error(f"Stan rejected the program:\n{finished.output.strip()}")
    return finished.output


def _build(code: str, tools: Toolchain, optimise: bool, scratch: Workspace) -> Path:
    _translate(code, (*_STANC_FLAGS, "--o=program.cpp"), tools, scratch)
    cpp = (scratch.folder / "program.cpp").read_text(encoding="utf-8")
    flags = (*compiler.flags(tools, optimise=optimise), *compiler.header_flags(tools, cpp))
    _run(compiler.compile_command(tools, "program.cpp", "program.o", *flags), tools, scratch)
    main = compiler.prebuilt_main(tools) or _own_main(tools)
    _run(compiler.link_command(tools, ["program.o", main], "program"), tools, scratch)
    return scratch.folder / "program"


def _own_main(tools: Toolchain) -> Path:
    source = tools.cmdstan / "src/cmdstan/main.cpp"

    def make(scratch: Workspace) -> Path:
        flags = compiler.flags(tools, optimise=True)
        _run(compiler.compile_command(tools, source, "main.o", *flags), tools, scratch)
        return scratch.folder / "main.o"

    path = _entry(str(source), tools, optimise=True).with_suffix(".o")
    _fill(path, make)
    return path


def _run(command: Command, tools: Toolchain, scratch: Workspace) -> None:
    finished = scratch.run(command, compiler.environment(tools))
    if not finished.status:
        return
    output = finished.output.strip()
    if finished.ran_out_of_space:
        raise disk_full(cache_directory(), CACHE_HINT)
    if finished.status == -signal.SIGKILL or "Killed" in output or "memory" in output[-200:]:
        raise Error(
            "the C++ compiler was stopped, most likely for lack of memory",
            hint="a build needs about 2 GB; close other programs and try again",
        )
    errors = [line[:300] for line in output.splitlines() if "error" in line]
    raise Error(
        "the C++ build failed:\n" + ("\n".join(errors[:5]) or output[-1000:]),
        hint="run `sdtlang doctor`",
    )
