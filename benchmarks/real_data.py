"""The built-in models on public data, at default settings, through the command line.

`python -m benchmarks.real_data [WORD ...]` runs the cases whose names hold a word.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import sdtlang
from benchmarks.cases import BUILT_IN, Case
from benchmarks.measuring import command, files, show


def run(name: str, case: Case, folder: Path, options: argparse.Namespace) -> None:
    model, data = files(case, folder)
    saved = folder / f"{name}.nc"
    cost = command("fit", model, data, "-o", saved, "--refit", "--seed", 1, *options.fit_options)
    fit = sdtlang.load(saved)
    diagnosis, rates = fit.sampling.diagnosis, fit.check_rates()
    show(
        name,
        seconds=cost.seconds,
        megabytes=cost.megabytes,
        rhat=diagnosis.rhat[0],
        divergences=diagnosis.divergences,
        ess=diagnosis.ess[0],
        draws=len(fit.parameters),
        repeated=fit.sampling.repeated is not None,
        largest_misfit=float((rates["observed"] - rates["mean"]).abs().max()),
    )
    if options.rates:
        print(pd.DataFrame(rates).round(3).to_string(index=False), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--no-rates", dest="rates", action="store_false", help="the figures alone")
    parser.add_argument("--keep", help="a folder for the saved fits")
    parser.add_argument("--fit-options", nargs=argparse.REMAINDER, default=[])
    options = parser.parse_args()
    warnings.simplefilter("ignore", sdtlang.SdtWarning)
    with tempfile.TemporaryDirectory() as scratch:
        for name, case in BUILT_IN.items():
            if any(word in name for word in options.words):
                run(name, case, Path(options.keep or scratch), options)


if __name__ == "__main__":
    main()
