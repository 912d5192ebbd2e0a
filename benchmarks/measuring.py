"""What the benchmarks share: a quiet fit, a timed command, and their output."""

import os
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import sdtlang
from benchmarks.cases import Case

# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def quiet_fit(case: Case, **options: object) -> "sdtlang.Fit":
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sdtlang.SdtWarning)
        return sdtlang.fit(case.model, case.data(), progress=False, **options)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process


def command(*arguments: object, environment: dict[str, str] | None = None) -> Cost:
    """Run `sdtlang ...` as a user would."""
    words = [sys.executable, "-c", _METER, sys.executable, "-m", "sdtlang", *map(str, arguments)]
    output = subprocess.check_output(words, env=os.environ | (environment or {}))
    return Cost(*map(float, output.split()))


def files(case: Case, folder: Path) -> tuple[Path, Path]:
    model, data = folder / "model.sdt", folder / "data.csv"
    model.write_text(case.model.read_text() if isinstance(case.model, Path) else case.model)
    case.data().to_csv(data, index=False)
    return model, data


def show(name: str, **figures: object) -> None:
    """One line at a time, since a run can take an hour."""
    rounded = (f"{key}={f'{x:.4g}' if isinstance(x, float) else x}" for key, x in figures.items())
    print(f"{name}:", *rounded, flush=True)


def largest_gap(ours: pd.DataFrame, theirs: pd.DataFrame) -> float:
    """The largest difference between two summaries' means, in the second's posterior SDs."""
    return float(((ours["mean"] - theirs["mean"]).abs() / theirs["sd"]).max(skipna=False))
