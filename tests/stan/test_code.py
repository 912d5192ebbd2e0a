import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import sdtlang
from sdtlang import runtime
from sdtlang.expr import FUNCTIONS
from sdtlang.syntax import quote_name
from tests.shared import EXAMPLES
from tests.stan.structures import MODELS, trials

TRIALS = trials()
GOLDEN = Path(__file__).parent / "golden"
BUILT_IN = [
    "y ~ x\nfamily(bernoulli(logit))",
    "y ~ x\nfamily(bernoulli(cloglog))",
    "rating ~ x\nfamily(cumulative(cloglog))",
    "rating ~ sdt(x, noise = logistic)\nsigma ~ 1",
    "rating ~ sdt(x, noise = gumbel_max)\nlapse ~ 1",
    "rating ~ sdt(x)\nrecollection ~ 1",
    "rating ~ sdt(x)\nattention ~ 1",
    "rating ~ sdt(x)\nmratio ~ 1",
    "y ~ mafc(4, link_dprime = log)",
]


def fast_code(model, data=TRIALS):
    return sdtlang.compile(model, data).fast().stan_code


def test_every_probit_glmm_runs_on_one_binary():
    models = [
        "y ~ 1",
        MODELS["glmm"],
        "y ~ Phi(d * x - c)\nd + c ~ age + (1 | id)",
        "y ~ 1 - Phi(k - 2 * d * x)\nd + k ~ 1",
        "y ~ 0.5 * (1 + erf((d * x - c) / sqrt(2)))\nd + c ~ 1",
        "y ~ sdt(x)\ndprime ~ site + (1 | id)",
        "dose | trials(4) ~ x",
        "y ~ mafc(2)",
    ]
    assert len({fast_code(model) for model in models}) == 1


def test_unequal_variance_runs_on_one_binary_however_it_is_spelled_and_however_long_the_scale():
    codes = {fast_code(MODELS["cumulative"]), fast_code(MODELS["ratings"])}
    codes.add(fast_code(MODELS["ratings"], TRIALS.assign(rating=TRIALS.rating + TRIALS.dose)))
    assert len(codes) == 1


def test_the_numbers_and_names_in_a_nonlinear_formula_need_no_new_binary():
    codes = {
        fast_code(f"y ~ {floor} + {1 - floor} * Phi({a} * age + b)\n{a} + b ~ 1")
        for floor, a in [(0.25, "a"), (0.375, "target")]
    }
    assert len(codes) == 1


@pytest.mark.parametrize("model", [*MODELS.values(), *BUILT_IN])
def test_stanc_accepts_both_programs_and_keeps_rows_as_structs_of_arrays(model):
    readable = sdtlang.compile(model, TRIALS)
    runtime.stanc(readable.stan_code)
    layouts = runtime.stanc(readable.fast().stan_code, "--O1", "--debug-mem-patterns")
    assert set(re.findall(r"vector\[n_rows\d+\] \w+: (\w+)", layouts)) == {"SoA"}


def test_stanc_accepts_every_function():
    calls = (f"{name}({', '.join(['a * age'] * f.arity)})" for name, f in FUNCTIONS.items())
    model = (
        f"y ~ Phi({' + '.join(calls)} + 1/2 + 1e-05 + 2^a)\na ~ 1\nprior(normal(0, 1), nlpar = a)"
    )
    readable = sdtlang.compile(model, TRIALS)
    for each in (readable, readable.fast()):
        assert "tanh(" in each.stan_code
        runtime.stanc(each.stan_code)


def test_the_readable_program_of_an_example_is_as_reviewed():
    code = sdtlang.compile(EXAMPLES / "recognition.sdt", EXAMPLES / "recognition.csv").stan_code
    assert code == (GOLDEN / "recognition.stan").read_text()


hostile = st.sampled_from(
    ["target", "mu", "N", "lp__", "*/", "//", "#include <x>", '"); print("', "\\", "é", "名", "a b"]
) | st.text(min_size=1, max_size=8)


@settings(max_examples=25)
@given(st.lists(hostile, min_size=6, max_size=6, unique=True))
def test_any_names_give_a_program_that_stanc_accepts_or_an_error(words):
    _, column, group, factor, *levels = words
    data = TRIALS.assign(site=TRIALS.site.map(dict(zip("ab", levels, strict=True))))
    data = data[["y", "x", "id", "site"]].set_axis(["y", column, group, factor], axis=1)
    try:
        p, x, g, f = map(quote_name, words[:4])
        code = sdtlang.compile(
            f"y ~ Phi({p} * {x} - c0)\n{p} + c0 ~ {f} + ({f} | {g})", data
        ).stan_code
    except sdtlang.Error:
        return
    assert code.isascii()
    runtime.stanc(code)
    plain = sdtlang.compile("y ~ Phi(d * x - c0)\nd + c0 ~ site + (site | id)", TRIALS).stan_code

    def skeleton(text):
        return re.sub(r"\w+", "w", re.sub(r" *//.*", "", text))

    assert skeleton(code) == skeleton(plain)
