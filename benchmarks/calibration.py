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
RATINGS = {"participants": 5, "trials": 40, "ratings": 4}
CONTRASTS = {"participants": 4, "trials": 60, "within": {"contrast": [0.5, 1, 2]}}

# Small designs are the harder test: their posteriors are far from the pilot's Gaussian.
CASES = {
    "recognition": (
        EXAMPLES / "recognition.sdt",
        {"participants": {"person": 8}, "stimuli": {"word": 12}},
    ),
    "bounded_lapse": (BOUNDED_LAPSE, {"participants": 6, "trials": 40, "within": {"x": [0, 1]}}),
    "unequal_variance": (EXAMPLES / "unequal_variance.sdt", RATINGS),
    "dual_process": (EXAMPLES / "dual_process.sdt", RATINGS),
    "mixture": (EXAMPLES / "mixture.sdt", RATINGS),
    "meta_dprime": (EXAMPLES / "meta_dprime.sdt", {**RATINGS, "ratings": 2}),
    "lapses": (EXAMPLES / "lapses.sdt", CONTRASTS),
    "forced_choice": (EXAMPLES / "forced_choice.sdt", CONTRASTS),
    "cumulative": (EXAMPLES / "cumulative.sdt", RATINGS),
    "lies": (
        EXAMPLES / "lies.sdt",
        {
            "participants": {"Participant": 9},
            "stimuli": {"Stimulus": 8},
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
            model, replicates=options.replicates, workers=options.workers, file=file, **design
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
