import pytest

from sdtlang.model import parse
from sdtlang.model.writer import prior_text
from tests.syntax.marked import assert_refused


def priors(text):
    return parse(f"y ~ x\n{text}").priors


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("prior(normal(-.5, 1/2))", ["normal(-0.5, 0.5), class = b"]),
        ("prior(std_normal(), Intercept)", ["normal(0, 1), class = Intercept"]),
        ("prior(chi_square(4), sd, group = a:b)", ['gamma(2, 0.5), class = sd, group = "a:b"']),
        ("prior(lkj_corr_cholesky(2), class = L)", ["lkj(2), class = cor"]),
        ("prior(constant(log(1)), dpar = 'disc')", ["constant(0), class = b, nlpar = disc"]),
        ("prior('', lb = '-1', ub = Inf, coef = '')", ['"", class = b, lb = -1, ub = Inf']),
        ("prior(dirichlet(rep(2, 3)), simo)", ["dirichlet(c(2, 2, 2)), class = simo"]),
        ("prior_(~cauchy(0, 1), class = ~sd)", ["cauchy(0, 1), class = sd"]),
        ("prior_string('normal(0, sqrt(4))', ub = NA)", ["normal(0, 2), class = b"]),
        (
            "set_prior('normal(0, 1)', coef = c('a', 'b'))",
            ["normal(0, 1), class = b, coef = a", "normal(0, 1), class = b, coef = b"],
        ),
        (
            "c(prior(normal(0, 1)) + prior(exponential(1), sd), NULL)",
            ["normal(0, 1), class = b", "exponential(1), class = sd"],
        ),
    ],
)
def test_spellings(text, expected):
    written = [prior_text(prior, "nlpar") for prior in priors(text)]
    assert written == [f"prior({each})" for each in expected]
    assert priors("\n".join(written)) == priors(text)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("prior(«nromal(0, 1)»)", "did you mean `normal`"),
        ("prior(«horseshoe(1)»)", "not supported"),
        ("prior(«normal»)", "distribution is needed"),
        ("prior(«student_t(0, 1)»)", "student_t(nu, mu, sigma)"),
        ("prior(normal(0, «-1»))", "above zero"),
        ("prior(normal(0, «s»))", "number is needed"),
        ("prior(normal(«log(0)», 1))", "finite"),
        ("prior(«uniform(1, 0)»)", "lower end first"),
        ("set_prior(«'normal(0, 1); quit()'»)", "one expression"),
        ("set_prior(«'normal(0, 0)'»)", "above zero"),
        ("prior(normal(0, 1), class = «intercept»)", "did you mean `Intercept`"),
        ("«prior(lkj(2))»", "class = cor"),
        ("«prior(normal(0, 1), class = cor)»", "lkj"),
        ("«prior(normal(0, 1), lb = 1, ub = 1)»", "below"),
        ("«prior(beta(1, 1), lb = 2)»", "no mass"),
        ("«prior(constant(-1), class = sd)»", "outside"),
        ("«prior(normal(0, 1), nlpar = a, dpar = b)»", "not both"),
        ("prior(normal(0, 1), resp = «y»)", "not supported"),
        ("prior(normal(0, 1))\n«prior(normal(0, 2), class = b)»", "already have a prior"),
        ("set_prior(«c('', '')», coef = c('a', 'b', 'c'))", "2 values"),
    ],
)
def test_mistakes_are_located(marked, words):
    assert_refused(parse, f"y ~ x\n{marked}", words)
