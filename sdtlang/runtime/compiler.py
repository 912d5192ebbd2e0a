"""The C++ compiler's command lines.

CmdStan's makefiles are not used: they write into CmdStan's tree, and fail on paths with spaces.
"""

import os
import platform
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from sdtlang.runtime import conda
from sdtlang.runtime.toolchain import Toolchain

_ALWAYS = ("-std=c++17", "-pthread", "-pipe", "-w", "-D_REENTRANT", "-DBOOST_DISABLE_ASSERTS")
_OPTIMISED = ("-O2", "-DNDEBUG", "-DSTAN_NO_RANGE_CHECKS", "-fno-math-errno")

# CmdStan's prebuilt sampler holds a copy of Eigen that aligns and allocates for SSE. Renaming ours
# stops the linker from mixing the two. NUTS and log_prob never free each other's Eigen memory;
# Pathfinder and Laplace do, and must not be run on such a binary.
_AVX2 = ("-mavx2", "-mfma", "-DEigen=EigenAvx2")

# Defining a header's include guard leaves it out, and these take a third of the time spent on
# headers. They hold only solvers and distributions, so a wrong omission cannot compile.
_OMITTED = (
    *("PRIM_PROB", "REV_PROB", "PRIM_FUNCTOR_HCUBATURE", "PRIM_FUNCTOR_INTEGRATE_1D"),
    *(f"PRIM_FUNCTOR_{name}" for name in ("INTEGRATE_ODE_RK45", "ODE_CKRK", "ODE_RK45")),
    *(f"REV_FUNCTOR_{name}" for name in ("integrate_1d", "SOLVE_POWELL", "SOLVE_NEWTON", "DAE")),
    *(f"REV_FUNCTOR_{name}" for name in ("FP_SOLVER", "KINSOL_SOLVE", "ODE_ADJOINT")),
    *(f"REV_FUNCTOR_INTEGRATE_ODE_{name}" for name in ("CVODES", "ADAMS", "BDF")),
    *(f"REV_FUNCTOR_ODE_{name}" for name in ("ADAMS", "BDF")),
)
_NEEDS_ALL_HEADERS = re.compile("^(ode_|dae|solve_|algebra_|integrate_|wiener_|laplace_)|_qf$")
_DISTRIBUTION = re.compile("_(lpdf|lpmf|cdf|lcdf|lccdf|rng)$")


def flags(tools: Toolchain, *, optimise: bool) -> tuple[str, ...]:
    return (
        *_ALWAYS,
        *(["-DTBB_INTERFACE_NEW"] if tools.prefix else []),
        *(["-D_LIBCPP_DISABLE_AVAILABILITY"] if tools.prefix and sys.platform == "darwin" else []),
        *(_OPTIMISED if optimise else ["-O0"]),
        *(_AVX2 if optimise and uses_avx2(tools) else []),
    )


def uses_avx2(tools: Toolchain) -> bool:
    return _is_pinned(tools) and _has_avx2()


def header_flags(tools: Toolchain, cpp: str) -> list[str]:
    """Flags that spare the compiler the parts of Stan's library that `cpp` does not call."""
    folder = tools.math_libraries.parent / "stan/math/prim/prob"
    called = sorted(set(re.findall(r"stan::math::(\w+)", cpp)))
    needed = [name for name in called if (folder / f"{name}.hpp").exists()]
    unplaced = any(_DISTRIBUTION.search(name) and name not in needed for name in called)
    if not _is_pinned(tools) or unplaced or any(map(_NEEDS_ALL_HEADERS.search, called)):
        return []
    headers = ["stan/model/model_header.hpp", *(f"stan/math/prim/prob/{n}.hpp" for n in needed)]
    return [
        *(f"-DSTAN_MATH_{guard}_HPP" for guard in _OMITTED),
        *(word for header in headers for word in ("-include", header)),
    ]


def compile_command(tools: Toolchain, source: str | Path, output: str, *flags: str) -> list[str]:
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
    includes = [f"-I{folder}" for folder in folders]
    return [str(tools.compiler), *flags, *includes, "-c", str(source), "-o", output]


def link_command(tools: Toolchain, objects: list[str | Path], output: str) -> list[str | Path]:
    # The order of an AVX sum depends on its address modulo 32. TBB's allocator fixes that for
    # Stan's memory pool, where malloc would let the same seed give other draws.
    allocator = ["-Wl,--no-as-needed", "-ltbbmalloc_proxy"]
    # conda's gcc names its own folder, unquoted, in the specs that these replace.
    specs = tools.prefix.glob("lib/gcc/*/*/builtin.specs") if tools.prefix else []
    return [
        tools.compiler,
        *(f"-specs={file}" for file in specs),
        "-pthread",
        *objects,
        *sorted(tools.math_libraries.glob("sundials_*/lib/*.a")),
        *(f"-L{tools.tbb}", "-ltbb"),
        *(allocator if uses_avx2(tools) else []),
        *("-Xlinker", "-rpath", "-Xlinker", tools.tbb),
        # LD_LIBRARY_PATH must not swap in another TBB or C++ library.
        *(["-Wl,--disable-new-dtags"] if sys.platform == "linux" else []),
        *("-o", output),
    ]


def environment(tools: Toolchain) -> dict[str, str]:
    added = {"PATH": f"{tools.compiler.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    if sys.platform == "darwin" and not os.environ.get("SDKROOT"):
        # conda's clang comes without the system's headers.
        sdk = subprocess.run(["/usr/bin/xcrun", "--show-sdk-path"], capture_output=True, text=True)
        added["SDKROOT"] = sdk.stdout.strip()
    return added


def prebuilt_main(tools: Toolchain) -> Path | None:
    """CmdStan's own sampler object, unless local settings may have made it unlike our code."""
    main = tools.cmdstan / "src/cmdstan/main.o"
    local = tools.cmdstan / "make/local"
    settings = local.read_text(errors="replace") if local.exists() and not tools.prefix else ""
    return main if main.exists() and not re.search(r"(?m)^\s*[^#\s]", settings) else None


def _is_pinned(tools: Toolchain) -> bool:
    """Whether this is the package on which the shortcuts above were checked."""
    return tools.prefix is not None and tools.version == conda.VERSION


@cache
def _has_avx2() -> bool:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return False
    with open("/proc/cpuinfo") as lines:
        features = next((line for line in lines if line.startswith("flags")), "")
    return {"avx2", "fma"} <= set(features.split())
