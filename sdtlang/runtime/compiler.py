"""The C++ compiler's command lines.

CmdStan's makefiles are not used: they write into CmdStan's tree, and fail on paths with spaces.
"""

import os
import re
import sys
from pathlib import Path

from sdtlang.runtime.toolchain import Toolchain

_FLAGS = ("-std=c++17", "-pthread", "-pipe", "-w", "-D_REENTRANT", "-DBOOST_DISABLE_ASSERTS")
_OPTIMISED = ("-O2", "-DNDEBUG", "-fno-math-errno")


def flags(*, optimise: bool) -> tuple[str, ...]:
    return (*_FLAGS, *(_OPTIMISED if optimise else ["-O0"]))


def compile_command(tools: Toolchain, source: str | Path, output: str, optimise: bool) -> list[str]:
    libraries = tools.math_libraries
    folders = [
        tools.cmdstan / "src",
        tools.cmdstan / "stan/src",
        libraries.parent,
        *tools.cmdstan.glob("lib/CLI11*"),
        *tools.cmdstan.glob("stan/lib/rapidjson*"),
        *libraries.glob("eigen_*"),
        *libraries.glob("boost_*"),
        *libraries.glob("sundials_*/include"),
        *libraries.glob("sundials_*/src/sundials"),
        *([tools.prefix / "include"] if tools.prefix else libraries.glob("tbb_*/include")),
    ]
    return [
        str(tools.compiler),
        *flags(optimise=optimise),
        *(["-DTBB_INTERFACE_NEW"] if tools.prefix else []),
        *(f"-I{folder}" for folder in folders),
        *("-c", str(source), "-o", output),
    ]


def link_command(tools: Toolchain, objects: list[str | Path], output: str) -> list[str | Path]:
    return [
        tools.compiler,
        "-pthread",
        *objects,
        *sorted(tools.math_libraries.glob("sundials_*/lib/*.a")),
        min(tools.tbb.glob("libtbb.*")),
        *("-Xlinker", "-rpath", "-Xlinker", tools.tbb),
        # LD_LIBRARY_PATH must not swap in another TBB or C++ library.
        *(["-Wl,--disable-new-dtags"] if sys.platform == "linux" else []),
        *("-o", output),
    ]


def environment(tools: Toolchain) -> dict[str, str]:
    return {"PATH": f"{tools.compiler.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}


def prebuilt_main(tools: Toolchain) -> Path | None:
    """CmdStan's own sampler object, unless local settings may have made it unlike our code."""
    main = tools.cmdstan / "src/cmdstan/main.o"
    local = tools.cmdstan / "make/local"
    settings = local.read_text(errors="replace") if local.exists() and not tools.prefix else ""
    return main if main.exists() and not re.search(r"(?m)^\s*[^#\s]", settings) else None
