"""Times ROC intervals beside pROC's, on the same data: `python -m benchmarks.roc`.

Both start from trials in memory and end with the interval. R needs the packages pROC and jsonlite.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

import sdtlang
from benchmarks.cases import SHARED


def tims_trials() -> pd.DataFrame:
    counts = pd.read_csv(SHARED / "reference/tim_john.csv").query("person == 'Tim'")
    trials = counts.loc[counts.index.repeat(counts["n"])]
    return pd.DataFrame({"old": trials["old"], "score": trials["confidence"]})


def continuous_scores(size: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    old = random.integers(2, size=size)
    return pd.DataFrame({"old": old, "score": random.normal(old)})


def race(trials: pd.DataFrame, method: str, options: argparse.Namespace) -> dict[str, object]:
    def interval() -> list[float]:
        table = sdtlang.roc(
            trials, score="score", signal="old", interval=method, replicates=options.replicates
        )
        return [float(table[name][0]) for name in ("lower", "upper")]

    ours = interval()
    seconds = statistics.median(timeit.repeat(interval, number=1, repeat=options.repeats))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.csv")
        trials.to_csv(path, index=False)
        arguments = [
            Path(__file__).with_suffix(".R"),
            path,
            method,
            options.replicates,
            options.repeats,
        ]
        proc = json.loads(
            subprocess.check_output([*shlex.split(options.rscript), *map(str, arguments)])
        )
    return {
        "interval": method,
        "trials": len(trials),
        "sdtlang_seconds": seconds,
        "proc_seconds": proc["seconds"],
        "times_as_fast": proc["seconds"] / seconds,
        "largest_difference": np.abs(np.subtract(ours, proc["interval"])).max(),
        "proc_version": proc["version"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="the command that runs an R script")
    parser.add_argument("--scores", type=int, default=1_000_000)
    parser.add_argument("--replicates", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5, help="the median of these is reported")
    options = parser.parse_args()
    rows = [
        race(tims_trials(), "bootstrap", options),
        race(continuous_scores(options.scores), "delong", options),
    ]
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
