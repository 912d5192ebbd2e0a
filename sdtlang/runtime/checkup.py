"""Whether this machine can fit a model, found out without installing or building anything."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

from sdtlang.errors import Error, Note
from sdtlang.files import disk_full, writing
from sdtlang.runtime import compiler, conda
from sdtlang.runtime.cache import CACHE_HINT, cache_directory
from sdtlang.runtime.processes import TEMPORARY_HINT, Command, workspace
from sdtlang.runtime.toolchain import Toolchain, inspect, users_toolchain, usual_places

_ROOM_TO_WORK = 100_000_000


def checkup() -> Iterator[Note]:
    """One note for each part; a `warning` is something wrong, and its hint says how to mend it."""
    yield _check(_cache)
    yield _check(_temporary_files)
    yield from _passed_over()
    try:
        tools = users_toolchain() or _our_toolchain()
    except Error as error:
        yield _problem(error)
        return
    yield Note(f"CmdStan {tools.version}: {tools.cmdstan}")
    yield _check(partial(_stanc, tools))
    yield _check(partial(_compiler, tools))


def _check(part: Callable[[], str]) -> Note:
    try:
        return Note(part())
    except Error as error:
        return _problem(error)


def _problem(error: Error) -> Note:
    return Note(error.message, hint=error.hint, warning=True)


def _cache() -> str:
    folder = cache_directory()
    with writing(folder, CACHE_HINT):
        folder.mkdir(parents=True, exist_ok=True)
    with workspace(folder, CACHE_HINT):
        if shutil.disk_usage(folder).free < _ROOM_TO_WORK:
            raise disk_full(folder, CACHE_HINT)
    return f"cache: {folder} (programs built: {len(list(folder.glob('programs/*.sha256')))})"


def _temporary_files() -> str:
    with workspace() as scratch:
        if shutil.disk_usage(scratch.folder).free < _ROOM_TO_WORK:
            raise disk_full(scratch.folder.parent, TEMPORARY_HINT)
        return f"temporary files: {scratch.folder.parent}"


def _passed_over() -> Iterator[Note]:
    for folder in usual_places():
        try:
            inspect(folder)
        except Error as error:
            yield Note(f"not used: {error.message}", hint=error.hint)


def _our_toolchain() -> Toolchain:
    if conda.is_intact(thorough=True):
        return inspect(conda.prefix() / "bin/cmdstan")
    first = "" if conda.installation_allowed() else "unset SDTLANG_NO_INSTALL and "
    state = f"in `{conda.prefix()}` is damaged" if conda.prefix().exists() else "is not installed"
    hint = f"{first}run `sdtlang setup` ({conda.SIZE}), or set CMDSTAN to your own CmdStan"
    raise Error(f"CmdStan {state}", hint=hint)


def _stanc(tools: Toolchain) -> str:
    version = _try([tools.stanc, "--version"], tools, "reinstall this CmdStan, or unset CMDSTAN")
    return f"Stan compiler: {version}"


def _compiler(tools: Toolchain) -> str:
    flags = (*compiler.flags(tools, optimise=True), "-include", "tbb/task_arena.h", "-x", "c++")
    hint = "install a C++17 compiler; on macOS, run `xcode-select --install`"
    _try(compiler.compile_command(tools, "/dev/null", "empty.o", *flags), tools, hint)
    return f"C++ compiler: {tools.compiler}{' (with AVX2)' if compiler.uses_avx2(tools) else ''}"


def _try(command: Command, tools: Toolchain, hint: str) -> str:
    with workspace() as scratch:
        try:
            finished = scratch.run(command, compiler.environment(tools))
        except Error as error:
            raise Error(error.message, hint=hint) from None
    if finished.status:
        raise Error(f"`{command[0]}` does not work: {finished.output.strip()[:500]}", hint=hint)
    return finished.output.strip()
