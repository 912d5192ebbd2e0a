"""Simulation-based calibration of the fast path, for each kind of built-in model.

python -m benchmarks.calibration [NAME ...] [--replicates N] [--workers N] [--folder DIR]
"""

import argparse
from pathlib import Path

import sdtlang

EXAMPLES = Path(__file__).parent.parent / "examples"
BOUNDED_LAPSE = """
y ~ lapse / 2 + (1 - lapse) * Phi(dprime * x - c)
dprime + c ~ 1 + (1 | id)
lapse ~ 1
prior(beta(2, 10), nlpar = lapse, lb = 0, ub = 1)
"""
RATINGS = {"participants": 6, "trials": 60, "ratings": 4}
CONTRASTS = {"participants": 5, "trials": 60, "within": {"contrast": [0.5, 1, 2]}}
DRAWS = 250

# The default priors have tails in which observers never err. Chains there must run far longer, so
# these keep to what experiments find.
SPREAD = "prior(normal(0, 0.4), class = sd, {})\n"
BUILT_IN = """
prior(normal({}), class = Intercept, dpar = dprime)
prior(normal(0, 0.5), class = Intercept, dpar = criterion)
"""
LINEAR, ON_LOG_SCALE = BUILT_IN.format("1, 0.5"), BUILT_IN.format("0, 0.4")
SLOPE = "prior(normal(1, 0.3), class = b, dpar = dprime)\n"
NONLINEAR = "prior(normal(0.5, 0.5), nlpar = dprime)\nprior(normal(0, 0.5), nlpar = {})\n"


def example(name, priors, *varying, kind="dpar"):
    return (EXAMPLES / f"{name}.sdt").read_text(encoding="utf-8") + priors + spreads(kind, varying)


def spreads(kind, names):
    return "".join(SPREAD.format(f"{kind} = {name}") for name in names)


BOTH = "dprime", "criterion"
CASES = {
    "recognition": (
        example("recognition", LINEAR, *BOTH),
        {"participants": {"person": 10}, "stimuli": {"word": 12}},
    ),
    "bounded_lapse": (
        BOUNDED_LAPSE + NONLINEAR.format("c") + spreads("nlpar", ["dprime", "c"]),
        {"participants": 6, "trials": 60, "within": {"x": [0, 1]}},
    ),
    "unequal_variance": (example("unequal_variance", LINEAR, *BOTH, "sigma", "spacing"), RATINGS),
    "dual_process": (example("dual_process", LINEAR, *BOTH, "recollection"), RATINGS),
    "mixture": (example("mixture", LINEAR, *BOTH, "attention"), RATINGS),
    "meta_dprime": (example("meta_dprime", LINEAR, *BOTH, "mratio"), {**RATINGS, "ratings": 2}),
    "lapses": (example("lapses", ON_LOG_SCALE + SLOPE, *BOTH), CONTRASTS),
    "forced_choice": (
        example(
            "forced_choice",
            "prior(normal(0, 0.4), class = Intercept, dpar = dprime)\n" + SLOPE,
            "dprime",
        ),
        CONTRASTS,
    ),
    "cumulative": (
        example(
            "cumulative",
            "prior(normal(1, 0.5), class = b)\nprior(normal(0, 1), class = Intercept)\n"
            "prior(normal(0, 0.4), class = sd)\n",
        ),
        RATINGS,
    ),
    "lies": (
        example("lies", NONLINEAR.format("criterion"), *BOTH, kind="nlpar"),
        {
            "participants": {"Participant": 12},
            "stimuli": {"Stimulus": 12},
            "between": {"Training": ["None", "Bogus", "Emotion"]},
            "between_stimuli": {"LieType": ["Affective", "Experiential"], "isLie": ["No", "Yes"]},
        },
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--folder", type=Path, help="keep results here, to resume from")
    options = parser.parse_args()
    if options.folder:
        options.folder.mkdir(parents=True, exist_ok=True)

    print("| Model | Quantities | Replicates | Failed | Doubtful | Least adjusted p | Passed |")
    print("|---|--:|--:|--:|--:|--:|---|")
    passed = True
    for name in options.names or CASES:
        model, design = CASES[name]
        file = options.folder and options.folder / f"{name}.jsonl"
        result = sdtlang.calibrate(
            model,
            draws=DRAWS,
            replicates=options.replicates,
            workers=options.workers,
            file=file,
            **design,
        )
        counts = len(result.table), options.replicates, result.failed, result.doubtful
        cells = f"`{name}`", *counts, f"{result.table.p_adjusted.min():.2g}"
        print(
            "|", *(f"{cell} |" for cell in cells), "yes |" if result.passed else "NO |", flush=True
        )
        passed &= result.passed
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
