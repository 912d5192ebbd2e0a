"""Efficiency and time to answer, beside real brms: `python -m benchmarks.against_brms [CASE ...]`.

R needs brms, cmdstanr and jsonlite, and the same CmdStan version as sdtlang.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
import warnings
from pathlib import Path
from statistics import geometric_mean, median

import pandas as pd

from benchmarks.cases import BEYOND_PROBIT, CASES, HARD, PUBLISHED
from benchmarks.measuring import command, files, largest_gap, quiet_fit, show
from sdtlang import SdtWarning


def baseline(name: str, data: Path, options: argparse.Namespace) -> list[dict]:
    output = Path(options.keep, f"{name}.json").resolve()
    if not output.exists():
        formula = [CASES[name].model.partition("\n")[0]] if name in HARD else []
        arguments = [
            Path(__file__).with_name("brms.R"),
            name,
            data,
            options.seeds,
            output,
            *formula,
        ]
        with output.with_suffix(".log").open("w") as log:
            words = [*shlex.split(options.rscript), *map(str, arguments)]
            subprocess.run(words, check=True, stdout=log, stderr=log)
    return json.loads(output.read_text())


def race(name: str, options: argparse.Namespace) -> float:
    model, data = files(CASES[name], Path(options.keep))
    theirs = baseline(name, data, options)
    seeds = (1, 2, 3)
    ours = [quiet_fit(CASES[name], seed=seed) for seed in seeds]
    their_tables = [pd.DataFrame(run["summary"]).set_index("variable") for run in theirs]
    our_tables = [pd.DataFrame(fit.summary()).set_index("parameter") for fit in ours]
    our_rate = median(fit.sampling.diagnosis.ess_bulk[0] / fit.sampling.cpu_seconds for fit in ours)
    their_rate = median(
        table["ess_bulk"].min() / run["cpu_seconds"]
        for table, run in zip(their_tables, theirs, strict=True)
    )
    our_wait = median(command("fit", model, data, "--seed", seed).seconds for seed in seeds)
    their_wait = median(run["wall_seconds"] for run in theirs)
    pooled = [
        pd.concat(t)[["mean", "sd"]].groupby(level=0).mean() for t in (our_tables, their_tables)
    ]
    show(
        name,
        efficiency=our_rate,
        brms=their_rate,
        ratio=our_rate / their_rate,
        seconds=our_wait,
        brms_seconds=their_wait,
        sooner=their_wait / our_wait,
        divergences=[fit.sampling.diagnosis.divergences for fit in ours],
        brms_divergences=[run["divergences"] for run in theirs],
        rhat=max(fit.sampling.diagnosis.rhat[0] for fit in ours),
        brms_rhat=float(max(table["rhat"].max() for table in their_tables)),
        repeated=sum(fit.sampling.repeated is not None for fit in ours),
        largest_gap=largest_gap(*pooled),
    )
    return our_rate / their_rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*PUBLISHED, *BEYOND_PROBIT, *HARD])
    parser.add_argument("--rscript", default="Rscript", help="the command that runs an R script")
    parser.add_argument("--seeds", type=int, default=3, help="for brms; sdtlang always runs 3")
    parser.add_argument("--keep", help="a folder for brms's results, from which a run resumes")
    options = parser.parse_args()
    warnings.simplefilter("ignore", SdtWarning)
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or scratch
        Path(options.keep).mkdir(parents=True, exist_ok=True)
        ratios = {name: race(name, options) for name in options.cases}
    if ratios.keys() >= PUBLISHED.keys():
        show("published models", geometric_mean=geometric_mean(ratios[name] for name in PUBLISHED))


if __name__ == "__main__":
    main()
