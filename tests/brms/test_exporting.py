"""benchmarks/brms_density.py runs exported scripts in brms. These tests need no R."""

from pathlib import Path

import pandas as pd
import pytest

from sdtlang.brms import export
from sdtlang.cli import main
from sdtlang.errors import Error

TRIALS = Path(__file__).parent / "fixtures" / "trials.csv"


@pytest.mark.parametrize(
    ("model", "pieces"),
    [
        (
            "answer ~ sdt(status)",
            ['as.integer((answer) == "yes")', "nl = TRUE", 'bernoulli(link = "identity")'],
        ),
        ("say_old ~ old * rt\nsignal(old)", ["* b[3], 2), class = b, coef = old)"]),
        (
            "say_old ~ old\nprior(constant(0), class = Intercept)",
            ["center = FALSE", "prior(constant(0), class = b, coef = Intercept)"],
        ),
        ("say_old ~ pnorm(d_1 * (old / 2))\nd_1 ~ 1", ["Phi(d1 * (old * inv(2)))", "nlpar = d1"]),
        ("counts(hits, n - hits, lag, n) ~ sdt()", ["d <- rbind(", "yes | trials(total) ~"]),
        ("rating = rating - 3\nrating ~ old\nfamily(cumulative)", ['levels = c("-2", "-1", "0"']),
        ("say_old ~ Phi(a / 1e5 + 2e-7)\na ~ 1", ["a/(1 * 10^5) + 2 * 10^-7"]),
        (
            "say_old ~ old + rt\nprior(gamma(2, 1), coef = old)",
            ["prior(gamma(2, 1), class = b, coef = old)"],
        ),
        ("rating | thres(6) ~ old\nfamily(cumulative)", ["rating | thres(6) ~ old"]),
        ("say_old ~ group\ngroup = fct_rev(group)", ["library(forcats)"]),
    ],
)
def test_brms_is_told_what_it_would_not_assume(model, pieces):
    script = export(model, TRIALS)
    assert [piece for piece in pieces if piece not in script] == []


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("rating ~ sdt(old)", "no family"),
        ("rating ~ 0 + old\nfamily(cumulative)", "remove the intercept"),
        ("rating ~ old\nfamily(cumulative)\nprior(constant(0), Intercept, 1)", "some thresholds"),
        ("`a b` = rt\nsay_old ~ `a b`", "cannot read a column"),
        ("say_old ~ old + rt\nprior(normal(0, 1), coef = old, lb = 0)", "different bounds"),
        (
            "lag = ifelse(old, lag, NA)\nsay_old ~ sdt(old, origin = noise)\ndprime ~ lag",
            "signal trials alone",
        ),
    ],
)
def test_what_brms_cannot_express_is_refused(model, words):
    with pytest.raises(Error, match=words):
        export(model, TRIALS)


def test_levels_stay_text():
    frame = pd.DataFrame({"y": [0, 1, 1, 0], "g": ['a")\nquit("', "b"] * 2})
    assert r'levels = c("a\")\nquit(\"", "b")' in export("y ~ g", frame)


def test_the_command_prints_or_writes(tmp_path, capsys):
    model, script = tmp_path / "model.sdt", tmp_path / "model.R"
    model.write_text("say_old ~ old")
    arguments = ["export", str(model), str(TRIALS), "--to", "brms"]
    assert main(arguments) == main([*arguments, "-o", str(script)]) == 0
    assert capsys.readouterr().out == script.read_text() == export(model, TRIALS)
    assert main([*arguments, "-o", str(model)]) == 2
    assert model.read_text() == "say_old ~ old"
