"""How long a power study of 40 participants × 100 trials takes, on two processes.

python -m benchmarks.power [--replicates N] [--workers N]
"""

import argparse
import time

import sdtlang
from sdtlang.api import prepare

MODEL = """
say_old ~ sdt(old)
dprime + criterion ~ group + (1 |p| person)
"""
VALUES = {
    "dprime": {"control": 1.0, "treated": 1.4},
    "c": 0.1,
    "sd(dprime)": 0.4,
    "sd(c)": 0.25,
    "cor(dprime, c)": 0.2,
}
SECONDS_FOR_200 = 180
LEAST_ESS = 400


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    prepare()  # the one C++ build is not part of a study
    started = time.perf_counter()
    study = sdtlang.power(
        MODEL,
        values=VALUES,
        participants=40,
        trials=100,
        between={"group": ["control", "treated"]},
        contrast="group",
        **vars(options),
    )
    seconds = time.perf_counter() - started
    row = study.table.iloc[0]
    print(row.to_string(), f"\n{seconds:.1f} s on {options.workers} workers")
    in_time = seconds < SECONDS_FOR_200 * options.replicates / 200
    return 0 if in_time and row.least_ess > LEAST_ESS and not row.failed else 1


if __name__ == "__main__":
    raise SystemExit(main())
