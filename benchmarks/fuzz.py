"""A long search for text that gives neither a result nor an `sdtlang.Error`, in both grammars.

python -m benchmarks.fuzz [--examples N] [--seed N]
"""

import argparse

from hypothesis import HealthCheck, given, seed, settings, strategies as st

from tests.model.generated import check_model, check_script, damaged, models, scripts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", type=int, default=50_000, help="for each grammar")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    limits = settings(
        max_examples=options.examples,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    for texts, check in ((models, check_model), (scripts, check_script)):
        seed(options.seed)(limits(given(st.one_of(texts, damaged(texts)))(check)))()
        print(f"{check.__name__}: no failure in {options.examples:,} examples")


if __name__ == "__main__":
    main()
