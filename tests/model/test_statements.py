from dataclasses import replace

import pytest

from sdtlang.model import parse
from sdtlang.model.spec import Cumulative, Detection, Sampler, YesNo
from sdtlang.model.writer import step_text
from tests.syntax.marked import assert_refused


def meaning(text):
    return replace(parse(text), source=None)


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("y ~ x", YesNo("probit")),
        ("y | trials(n) ~ x", YesNo("probit")),
        ("y ~ Phi(d * x)\nd ~ 1", YesNo("identity")),
        ("y ~ x\nfamily(bernoulli)", YesNo("logit")),
        ("y ~ d * x\nd ~ 1\nfamily(bernoulli(probit))", YesNo("probit")),
        ("y | trials(n) ~ x\nfamily('binomial', link = cloglog)", YesNo("cloglog")),
        ("y ~ x\nfamily(cumulative('probit', 'log', 'flexible'))", Cumulative("probit")),
        ("y ~ x\nfamily = brmsfamily('cumulative')", Cumulative("logit")),
        ("y ~ sdt(x)", Detection()),
        (
            "y ~ sdt(x, origin = noise, noise = 'logistic', link_dprime = log)",
            Detection("noise", "logistic", "log"),
        ),
        ("y | confidence(r) ~ sdt(x, meta = relative)", Detection(meta_criterion="relative")),
        ("counts(h, m, f, correct_rejections = r) ~ sdt()", Detection()),
    ],
)
def test_families(text, family):
    assert parse(text).family == family


@pytest.mark.parametrize(
    ("text", "linear", "nonlinear"),
    [
        ("y ~ x", [("", "mean", True)], []),
        ("bf(y ~ x, center = FALSE)", [("", "mean", False)], []),
        ("y ~ mu * x - c\nmu + c ~ 1", [("mu", "nlpar", False), ("c", "nlpar", False)], [""]),
        ("y ~ a * x\nlf(a ~ g, center = TRUE)", [("a", "nlpar", True)], [""]),
        ("y ~ disc * x\ndisc ~ 1", [("disc", "nlpar", False)], [""]),
        ("y ~ s * x\ns ~ (1 |s| g)", [("s", "nlpar", False)], [""]),
        (
            "bf(y ~ x, disc ~ x, center = FALSE) + cumulative()",
            [("", "mean", False), ("disc", "dpar", True)],
            [],
        ),
        (
            "y ~ sdt(x)\nsigma ~ 1",
            [("dprime", "dpar", True), ("criterion", "dpar", True), ("sigma", "dpar", True)],
            [],
        ),
        ("y ~ mafc(4)", [("dprime", "dpar", True)], []),
        ("y ~ mafc(m)\nnlf(dprime ~ x^b)\nb ~ 1", [("b", "nlpar", False)], ["dprime"]),
    ],
)
def test_roles_of_formulas(text, linear, nonlinear):
    model = parse(text)
    assert [(each.name, each.role, each.center) for each in model.linear] == linear
    assert [each.name for each in model.nonlinear] == nonlinear


def test_an_option_affects_only_its_own_formula():
    model = parse("bf(y ~ 0 + f) + lf(disc ~ 0 + f, cmc = FALSE) + cumulative()")
    assert [each.cmc for each in model.linear] == [True, False]


def test_response_terms():
    response = parse("y | weights(w) + thres(5, gr = g) ~ x\nfamily(cumulative)").response
    assert (response.weights.text, response.threshold_count) == ("w", 5)
    assert response.threshold_groups.text == "g"


def test_steps_keep_their_order():
    text = "d$x <- log(d$z)\nfilter(x > 0, g != 'a')\ny ~ x\ncontrasts(d$g) <- contr.sum\nprior = 1"
    assert [step_text(step) for step in parse(text).steps] == [
        "x = log(z)",
        'filter(x > 0 & g != "a")',
        "contrasts(g) = contr.sum",
        "prior = 1",
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("chains = 2, draws = 500, seed = 0", Sampler(chains=2, draws=500, seed=0)),
        ("iter = 3001", Sampler(draws=1501, warmup=1500)),
        ("iter = 3e3, warmup = 500", Sampler(draws=2500, warmup=500)),
        ("control = list(adapt_delta = .99)", Sampler(adapt_delta=0.99)),
        ("sample_prior = 'only'", Sampler(prior_only=True)),
        ("sample_prior = TRUE, max_treedepth = 12", Sampler(max_treedepth=12)),
    ],
)
def test_sampler(arguments, expected):
    assert parse(f"y ~ x\nsampler({arguments})").sampler == expected


@pytest.mark.parametrize(
    ("pasted", "written"),
    [
        ("library(brms)\nbrm(y ~ x, d, bernoulli)", "y ~ x; family(bernoulli(logit))"),
        (
            "m <- brms::brm('y ~ x', filter(d, id == 1), fam = bernoulli('probit'), cores = 4)",
            "y ~ x; filter(id == 1)",
        ),
        (
            "d %>% subset(a > 1) %>% brm(y ~ x, ., bernoulli(probit), warmup = 500, refresh = 0)",
            "y ~ x; filter(a > 1); sampler(warmup = 500, draws = 1500)",
        ),
        (
            "f <- bf(y ~ a * x, a ~ 1, nl = TRUE, family = bernoulli('identity'))\n"
            "p <- prior(normal(0, 1), nlpar = a)\np <- c(p, prior(lkj(2), class = cor))\n"
            "brm(f, d[d$k == 2, ], cumulative(), prior = p)",
            "y ~ a * x; a ~ 1; filter(k == 2)\n"
            "prior(normal(0, 1), nlpar = a); prior(lkj(2), class = cor)",
        ),
    ],
)
def test_a_pasted_call_means_what_it_did_in_brms(pasted, written):
    assert meaning(pasted) == meaning(f"{written}\ndefaults(brms)")


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("«»", "no formula"),
        ("«signal(x)»", "no formula"),
        ("y ~ a\n«+ b»", "continue a line"),
        ("«~ x»", "no left side"),
        ("y ~ x\n«piror(normal(0, 1))»", "did you mean `prior`"),
        ("y ~ x\n«levels(x)» = 1", "cannot be assigned"),
        ("y ~ x\nfilter(«id = 3»)", "id == 3"),
        ("y ~ x\nx = c(1,«,»2)", "missing"),
        ("y ~ x\nx = a$u + «b$v»", "one data set"),
        ("y ~ x\nsignal(x)\n«signal(z)»", "already set, on line 2"),
        ("y ~ sdt(x)\n«signal(z)»", "another signal"),
        ("y ~ x\ndefaults(«lme4»)", "brms"),
        ("y ~ x\n«options(contrasts = 'contr.sum')»", "two codings"),
        ("y ~ x\n«z» ~ x", "nothing uses `z`"),
        ("y ~ x\n«disc» ~ x", "cumulative"),
        ("y ~ sdt(x)\n«c» ~ 1", "criterion"),
        ("y ~ sdt(x)\n«dprim» ~ 1", "did you mean `dprime`"),
        ("y ~ mafc(2)\n«sigma» ~ 1", "nothing uses"),
        ("y ~ a\na ~ 1\n«a» ~ x", "already has a formula"),
        ("y ~ a\n«log(a)» ~ 1", "parameter's name"),
        ("y ~ a\na ~ «b» * x\nb ~ 1", "nlf("),
        ("y ~ a\nnlf(«a ~ 2 * a»)", "depends on itself"),
        ("bf(y ~ «x», nl = TRUE)", "uses no parameter"),
        ("y ~ «disc»\ndisc ~ x\nfamily(cumulative)", "cannot stand here"),
        ("y ~ a + («1 | g»)\na ~ 1", "group term"),
        ("y ~ «phi(a)»\na ~ 1", "did you mean `Phi`"),
        ("y ~ a * (g == «'b'»)\na ~ 1", "column statement"),
        ("y ~ a * («1/0»)\na ~ 1", "not a finite number"),
        ("bf(y ~ x, «centre = FALSE»)", "no option"),
        ("bf(y ~ x, decomp = «'QR'»)", "not supported"),
        ("bf(y ~ a * x, «a = 2»)", "constant()"),
        ("y ~ x\nfamily(«gaussian»)", "`gaussian` is not supported"),
        ("y ~ x\nfamily(«mixture(bernoulli, bernoulli)»)", "attention"),
        ("y ~ x\nfamily(bernoulli(«cauchit»))", "link"),
        ("y ~ x\nfamily(cumulative(threshold = «'equidistant'»))", "not supported"),
        ("«y» ~ x\nfamily(binomial)", "trials"),
        ("y | trials(«n») ~ x\nfamily(bernoulli)", "binomial"),
        ("y ~ sdt(x)\n«family(bernoulli)»", "takes no family"),
        ("y ~ sdt(x, noise = «gumbel»)", "gumbel_m"),
        ("«y» ~ sdt()", "signal"),
        ("y ~ mafc(«1»)", "whole number from 2"),
        ("«counts(h, m, f, r)» ~ x", "goes with `sdt()`"),
        ("«counts(h, m, f)» ~ sdt()", "correct_rejections"),
        ("counts(h, m, f, r) ~ sdt(«x»)", "already says"),
        ("«cbind(h, m)» ~ x", "h | trials(h + m)"),
        ("y | «trails(n)» ~ x", "did you mean `trials`"),
        ("y | «cens(k)» ~ x", "not supported"),
        ("y | trials(n) + «trials(m)» ~ x", "twice"),
        ("y | confidence(«r») ~ x", "sdt"),
        ("«y | thres(gr = g)» ~ x", "cumulative"),
        ("y ~ x\nsampler(iter = «100», warmup = 100)", "exceed"),
        ("y ~ x\nsampler(adapt_delta = «1»)", "between 0.1 and 1"),
        ("y ~ x\nsampler(«chain = 2»)", "did you mean `chains`"),
        ("«brm(y ~ x, d)»", "`gaussian` is not supported"),
        ("brm(y ~ x, d, bernoulli, prior = «p»)", "define `p`"),
        ("brm(y ~ x, d, bernoulli, stanvars = «s»)", "`stanvars` is not supported"),
        ("brm(y ~ x, d, bernoulli, «priors = p»)", "did you mean `prior`"),
        ("brm(y ~ x, «na.omit(d)», bernoulli)", "cannot be carried over"),
        ("p <- «prior(normal(0, 1))»\nbrm(y ~ x, d, bernoulli)", "does not use `p`"),
        ("brm(y ~ x, d, bernoulli)\n«brm(y ~ z, d, bernoulli)»", "one model"),
    ],
)
def test_mistakes_are_located(marked, words):
    assert_refused(parse, marked, words)
