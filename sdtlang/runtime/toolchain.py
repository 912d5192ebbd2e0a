"""Finding a CmdStan, and the compiler that goes with it."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sdtlang.errors import Error
from sdtlang.runtime import conda

_OLDEST = (2, 37)
_CONDA_COMPILERS = {
    ("linux", "x86_64"): "x86_64-conda-linux-gnu-c++",
    ("linux", "aarch64"): "aarch64-conda-linux-gnu-c++",
    ("darwin", "x86_64"): "x86_64-apple-darwin13.4.0-clang++",
    ("darwin", "arm64"): "arm64-apple-darwin20.0.0-clang++",
}


@dataclass(frozen=True)
class Toolchain:
    """A CmdStan, either built from source or, with a `prefix`, installed as a conda package."""

    cmdstan: Path
    version: str
    prefix: Path | None
    compiler: Path

    @property
    def stanc(self) -> Path:
        return self.cmdstan / "bin/stanc"

    @property
    def math_libraries(self) -> Path:
        return self.cmdstan / "stan/lib/stan_math/lib"

    @property
    def tbb(self) -> Path:
        return self.prefix / "lib" if self.prefix else self.math_libraries / "tbb"


def toolchain(*, thorough: bool = False) -> Toolchain:
    """The user's CmdStan, or else ours, which is installed if it is absent or damaged."""
    return users_toolchain() or inspect(conda.ensure_installed(thorough=thorough) / "bin/cmdstan")


def users_toolchain() -> Toolchain | None:
    """$CMDSTAN, which must be usable, or the first usable one in the usual places."""
    conda_compiler_name()
    if chosen := os.environ.get("CMDSTAN"):
        try:
            return inspect(Path(chosen).expanduser())
        except Error as error:
            hint = f"{error.hint}; or unset CMDSTAN, and sdtlang installs its own"
            raise Error(f"CMDSTAN is set, but {error.message}", hint=hint) from None
    for folder in usual_places():
        with suppress(Error):
            return inspect(folder)
    return None


def usual_places() -> Iterator[Path]:
    yield from sorted(Path.home().glob(".cmdstan/cmdstan-*"), key=_numbers, reverse=True)
    for prefix in filter(None, dict.fromkeys([os.environ.get("CONDA_PREFIX"), sys.prefix])):
        yield from Path(prefix).glob("bin/cmdstan")


def inspect(folder: Path) -> Toolchain:
    """The toolchain at `folder`, or an error that says why it cannot be used."""
    folder = folder.resolve()
    version = _version(folder)
    if _numbers(version) < _OLDEST:
        needed = ".".join(map(str, _OLDEST))
        raise Error(f"`{folder}` is CmdStan {version}", hint=f"install {needed} or later")
    is_package = folder.parent.name == "bin" and (folder.parent.parent / "conda-meta").is_dir()
    prefix = folder.parent.parent if is_package else None
    found = Toolchain(folder, version, prefix, _compiler(prefix))
    if not (os.access(found.stanc, os.X_OK) and any(found.tbb.glob("libtbb.*"))):
        raise Error(f"the CmdStan in `{folder}` is not built", hint="run `make build` there")
    return found


def conda_compiler_name() -> str:
    try:
        return _CONDA_COMPILERS[sys.platform, platform.machine()]
    except KeyError:
        raise Error(
            f"fitting is not supported on {platform.system()} ({platform.machine()})",
            hint="use Linux or macOS, on x86-64 or Arm; on Windows, use WSL",
        ) from None


def _version(folder: Path) -> str:
    with suppress(OSError):
        makefile = (folder / "makefile").read_text(errors="replace")
        if found := re.search(r"^CMDSTAN_VERSION := (\S+)", makefile, re.MULTILINE):
            return found[1]
    raise Error(
        f"`{folder}` is not a CmdStan folder", hint="name the folder with CmdStan's `makefile`"
    )


def _compiler(prefix: Path | None) -> Path:
    name = str(prefix / "bin" / conda_compiler_name()) if prefix else os.environ.get("CXX") or "c++"
    if found := shutil.which(name):
        return Path(found).absolute()
    hint = "reinstall conda-forge's cmdstan there" if prefix else "install one, or name one in CXX"
    raise Error(f"there is no C++ compiler `{name}`", hint=hint)


def _numbers(version: str | Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", Path(version).name)))
