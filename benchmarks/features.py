"""Every step, through Python and the command line: `python -m benchmarks.features [PART ...]`."""

import argparse
import os
import tempfile
import timeit
import warnings
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd

import sdtlang
from benchmarks.cases import CASES, CROSSED, SLOPES, Case, glmm
from benchmarks.measuring import command, files, largest_gap, quiet_fit, show
from sdtlang.runtime.toolchain import toolchain


def seconds(call, repeats=5):
    call()
    return median(timeit.repeat(call, number=1, repeat=repeats))


def compiler(folder: Path) -> None:
    case = CASES["lies_factorial"]
    text, frame = case.model.read_text(), case.data()
    show("--help", seconds=median(command("--help").seconds for _ in range(5)))
    show("parse", seconds=seconds(partial(sdtlang.parse, text)))
    show("compile", seconds=seconds(partial(sdtlang.compile, text, frame)))
    model, data = files(case, folder)
    show("sdtlang check", **vars(command("check", model, data)))
    for people in (1_000, 10_000):
        large = glmm(CROSSED, people=people, trials=100, groups=500)
        inside = seconds(partial(sdtlang.compile, large.model, large.data()), repeats=3)
        outside = command("check", *files(large, folder))
        show(f"compile {100 * people:,} trials", python=inside, **vars(outside))


def answers(folder: Path, case: Case, by: str, group: str, saved: str | None = None) -> None:
    path = Path(saved or folder / "fit.nc")
    if not saved:
        quiet_fit(case, seed=1, file=path)
    fit = sdtlang.load(path)
    calls = {
        "summary": (fit.summary,),
        "sdt": (partial(fit.sdt, by=by), "--by", by),
        "sdt of each person": (partial(fit.sdt, by=group), "--by", group),
        "contrast": (partial(fit.contrast, by), by),
        "hypothesis": (partial(fit.hypothesis, "dprime() > 0"), "dprime() > 0"),
        "curve": (fit.curve,),
        "variance": (fit.variance,),
        "spread": (partial(fit.spread, group), "--group", group),
        "reliability": (partial(fit.reliability, group), "--group", group),
        "check-rates": (fit.check_rates,),
        "predict": (fit.predict,),
        "loo": (fit.loo,),
        "report": (partial(fit.report, folder / "report.html"), "-o", folder / "report.html"),
    }
    for name, (call, *options) in calls.items():
        cost = command(name.split()[0], path, *options)
        inside = {} if saved else {"python": timeit.timeit(call, number=1)}
        show(f"  {name}", **inside, **vars(cost))


def tables(folder: Path) -> None:
    print("lies_factorial")
    answers(folder, CASES["lies_factorial"], "Training", "Participant")


def large_tables(folder: Path) -> None:
    """`SAVED_FIT` may name the fit that `benchmarks.real_data --keep` left."""
    print("debi3_yesno")
    answers(folder, CASES["people_and_items"], "committee", "id", os.environ.get("SAVED_FIT"))


def scaling(folder: Path) -> None:
    for people in (100, 1_000):
        case = glmm(SLOPES, people=people, trials=60)
        show(f"fit {people} people", **vars(command("fit", *files(case, folder), "--seed", 1)))


def approximation(folder: Path) -> None:
    for name in ("memory_hierarchical", "lies_factorial", "ratings_unequal_variance", "six_trials"):
        rough, exact = (quiet_fit(CASES[name], seed=1, approximate=a) for a in (True, False))
        figures = {}
        for table in ("sdt", "summary"):
            ours, truth = (pd.DataFrame(getattr(fit, table)()) for fit in (rough, exact))
            ratios = ours["sd"] / truth["sd"]
            figures[f"{table}_gap"] = largest_gap(ours, truth)
            figures[f"{table}_sd_ratios"] = f"{ratios.min():.2f}..{ratios.max():.2f}"
        show(f"approximate {name}", **figures)
    cost = command("fit", *files(CASES["people_and_items"], folder), "--approximate")
    show("approximate debi3_yesno", **vars(cost))


def first_fit(folder: Path) -> None:
    """An empty cache of binaries, with the toolchain already downloaded."""
    environment = {"SDTLANG_CACHE": str(folder / "cache"), "CMDSTAN": str(toolchain().cmdstan)}
    cost = command("fit", *files(CASES["lies_baseline"], folder), environment=environment)
    show("first fit of lies_baseline", **vars(cost))


PARTS = {f.__name__: f for f in (compiler, tables, large_tables, scaling, approximation, first_fit)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    warnings.simplefilter("ignore", sdtlang.SdtWarning)
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
