import pytest

from sdtlang.brms import port
from sdtlang.cli import main
from sdtlang.errors import Error
from sdtlang.model import read
from sdtlang.model.spec import Sampler
from sdtlang.model.writer import step_text

READ = 'd <- read.csv("d.csv")\n'
FIT = "fit <- brm(y ~ x + g, d, bernoulli)"


def ported(lines, call=FIT):
    return port(f"{READ}{lines}\n{call}")["fit"]


def steps(model):
    return [step_text(step) for step in model.model.steps]


@pytest.mark.parametrize(
    ("lines", "kept", "warning"),
    [
        ("d$z <- cumsum(d$u)", [], None),
        ("d$x <- d$x - 1\nd$x <- cumsum(d$x)", [], "line 3: `d$x <- cumsum(d$x)` is left out"),
        (
            "d <- d %>% mutate(x = x - 1) %>% left_join(e) %>% mutate(x = x * 2)",
            ["x = x * 2"],
            "after `left_join(e)`",
        ),
        (
            "d <- d %>% filter(rt > 1) %>% mutate(x = log(u)) %>% slice(1:9)",
            ["filter(rt > 1)", "x = log(u)"],
            "`slice()` is not carried over",
        ),
        (
            "d$g <- factor(d$k, 1:2, c('b', 'a'))\ncontrasts(d$g) <- c(-1, 1)\n"
            "d <- d %>% filter(rt > 1) %>% group_by(g, x) %>% summarise(y = max(y))",
            ['g = factor(g, levels = c("b", "a"))', "contrasts(g) = c(-1, 1)"],
            "steps on line 4",
        ),
        ("d$g <- relevel(d$g, 'b')\nd$g <- fct_infreq(d$g)", [], "`fct_infreq()`"),
        ("d$g <- relevel(d$g, 'b')\nd <- mutate_at(d, 'g', fct_rev)", [], "`mutate_at()`"),
        ("d <- mutate(d, g = fct_relevel(g, 'b', after = 1))", [], "no argument `after`"),
        ("d <- mutate(d, x = f(u), y = 1 - y)", [], "after `mutate("),
        ("d <- d %>% group_by(id) %>% mutate(x = x - mean(x))", [], "within groups"),
        ("d <- mutate(d, x = x - mean(x), .by = id)", [], "within groups"),
        ("d <- transform(d, x = g, g = x)", [], "`transform()`"),
        ("bad <- outliers(d)\nd <- filter(d, !id %in% bad)", [], "`outliers()`"),
        ("d$g <- factor(d$g, c('b', 'a'))\nd <- rbind(d, e)", [], "`rbind()`"),
        ("d$x <- other$x", [], "`other$x` cannot be told"),
        ("scale <- function(x) x\nd$x <- scale(d$x)", [], "its own `scale()`"),
        ("d$x[d$x > 2] <- NA", [], "assigning to"),
        ("names(d) <- tolower(names(d))", [], "assigning to `names(d)`"),
        ("d[, x := x / 2]", [], "in place"),
        ("contrasts(d$g) <- ginv(h)", [], "line 2"),
        ("if (flip) d$x <- -d$x", [], "inside `if`"),
        ("if (flip) d$z <- -d$z", [], None),
        ("for (i in 1:3) d <- subset(d, id != i)", [], "line 2"),
        ("tidy <- function(d) { d$x <- 0; d }", [], None),
        ("d$x <- f(1 2)", [], "could not be read"),
        ("source('setup.R')", [], "sourced file"),
        (
            "contrasts(d$g) <- contr.sum\nd <- subset(d, g != 'c')",
            ["contrasts(g) = contr.sum", 'filter(g != "c")'],
            "R also drops its contrasts",
        ),
        (
            "contrasts(d$k) <- contr.sum\nd <- rename(d, g = k)",
            ["contrasts(k) = contr.sum", "g = k", "contrasts(g) = contr.sum"],
            None,
        ),
        ("d <- subset(d, k == 0, select = c(y, x, g))", ["filter(k == 0)"], None),
        ("d <- d %>% subset(select = -k)", [], None),
        ("d <- subset(d, f(k), select = y:g)", [], "`f()`"),
        ("d <- d %T>% print() %>% filter(x > 0)", ["filter(x > 0)"], None),
    ],
)
def test_a_data_step_is_carried_or_reported(lines, kept, warning):
    model = ported(lines)
    assert steps(model) == kept
    assert any(note.warning for note in model.notes) == bool(warning)
    assert (warning or "") in model.report
    assert (warning or "") in model.text


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("brm(y ~ a * (1/2), d, bernoulli)", "number cannot be a term"),
        ("brm(y ~ s(x), d, bernoulli)", "`s()` is not supported"),
        ("brm(y ~ x, d, mixture(bernoulli, bernoulli))", "`mixture()` is not supported; for mix"),
        ("brm(y ~ x, d, custom_family('uvsd', dpars = 'mu'))", "`custom_family()` is not"),
        ("brm(y ~ x, d, bernoulli, stanvars = stanvar(1, 's'))", "`stanvars` is not supported"),
        ("brm(y ~ x, d)", "`gaussian`"),
        ("brm(y ~ x, d, bernoulli, fit = old)", "`fit` is not supported"),
        ("brm(y ~ x, d, bernoulli, drop_unused_levels = FALSE)", "drop_unused_levels"),
        ("brm(bf(y ~ x) + bf(z ~ x) + set_rescor(FALSE), d, bernoulli)", "set_rescor"),
        ("brm(f, d, bernoulli)", "the value of `f`"),
        ("brm(y ~ x, d, bernoulli, prior = p)", "the value of `p`"),
        ("brm(y ~ x, d, bernoulli, set_prior('normal(0, 1)', coef = k))", "the value of `k`"),
        ("brm(y ~ x, d, bernoulli, sample_prior = mode)", "the value of `mode`"),
        ("brm(y ~ x, d, bernoulli,, 1 2)", "`2` is not expected"),
        ("update(readRDS('old.rds'), newdata = d)", "does not show how"),
        ("do.call(brm, arguments)", "through another function"),
        ("stan_glmer(y ~ x + (1 | g), d, binomial)", "`stan_glmer()` is not supported"),
        ("glmer(y ~ x + (1 | g), d, poisson)", "`poisson`"),
    ],
)
def test_a_refusal_is_by_name_and_stops_no_other_model(call, words):
    refused, other = port(f"{READ}bad <- {call}\n{FIT}").values()
    assert words in refused.report
    assert (refused.model, refused.refusal.span.line) == (None, 2)
    assert other.model is not None


@pytest.mark.parametrize(
    "lines",
    [
        "p <- get_prior(y ~ x, d)\np$prior[1] <- 'normal(0, 1)'",
        "p <- prior(normal(0, 1))\nif (wide) p <- prior(normal(0, 9))",
        "p <- prior(normal(0, 1))\nfor (i in 1:2) p <- widen(p)",
        "p <- prior(normal(0, 1))\np <- prior(normal(0 9))",
        "p <- prior(normal(0, 1))\n" + "p <- c(p, p)\n" * 60,
    ],
)
def test_a_value_that_may_have_changed_is_not_guessed(lines):
    model = ported(lines, "fit <- brm(y ~ x, d, bernoulli, p)")
    assert "the value of `p`" in model.refusal.message


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("brm(y ~ x, d, bernoulli, prior(constant(0), Intercept))", "predictors' means"),
        ("brm(bf(y ~ 1/2 + a, a ~ 1, nl = TRUE), d, bernoulli)", "rounds down"),
        ("brm(y ~ x, d, bernoulli, prior(normal(1/2, 1)))", "rounds down"),
        ("brm(bf(y ~ x, disc ~ x), d, cumulative)", "intercept of `disc`"),
        ("brm(y ~ x, d, cumulative)", "nobody chose"),
        ("brm(y ~ x, d, bernoulli)", "R takes the second level"),
        ("brm(y ~ x, d, bernoulli, thin = 2, algorithm = 'meanfield')", "`thin`, `algorithm`"),
        ("brm(y ~ x, d, bernoulli, seed = sample(9, 1))", "`seed` is left out"),
        ("brm(y ~ x, filter(d, x > limit), bernoulli)", "`limit` is read as the script's variable"),
        ("glm(y ~ g, binomial, d, contrasts = list(g = contr.equalprior))", "rotation"),
        ("glmer(y ~ x + (g || id), d, binomial)", "lme4 correlates"),
    ],
)
def test_departures_are_reported(call, words):
    assert words in ported("limit <- 2", f"fit <- {call}").report


@pytest.mark.parametrize(
    ("call", "lines"),
    [
        ("glmer(y ~ x + (1 | g), d, binomial('probit'))", ["family(bernoulli(probit))"]),
        ("glm(cbind(h, m) ~ x, binomial, d)", ["h | trials(h + m) ~ x", "family(binomial(logit))"]),
        ("glm(p ~ x, binomial, d, weights = n)", ["round(p * n) | trials(n) ~ x"]),
        (
            "lme4::glmer(y ~ g, d, binomial, subset = x > 0, offset = o, "
            "contrasts = list(g = 'contr.sum'))",
            ["y ~ g + offset(o)", "filter(x > 0)", 'contrasts(g) = "contr.sum"'],
        ),
    ],
)
def test_frequentist_calls_keep_their_likelihood(call, lines):
    model = ported("", f"fit <- {call}")
    assert set(lines) <= set(model.text.splitlines())
    assert not model.model.brms_defaults


def test_sampler_settings_follow_updates():
    models = port(
        "n <- 4000\na <- brm(y ~ x, d, bernoulli, iter = n, warmup = n / 4, seed = 3, chains = 2,\n"
        "  control = list(adapt_delta = 0.9), sample_prior = 'only')\n"
        "b <- update(a, iter = 1000, sample_prior = 'no', control = list(max_treedepth = 11))"
    )
    assert models["a"].model.sampler == Sampler(2, 3000, 1000, 3, 0.9, None, True)
    assert models["b"].model.sampler == Sampler(2, 500, 500, None, 0.9, 11, False)


def test_every_model_gets_a_safe_name_of_its_own():
    call = "brm(y ~ x, d, bernoulli)"
    targets = ["m <-", "m <-", "M <-", "m_2 <-", "`../up` <-", "fits$a <-", "f <- function(d)", ""]
    names = port("\n".join(f"{target} {call}" for target in targets))
    assert list(names) == ["m", "m_3", "M_4", "m_2", "_up", "a", "f", "model_8"]


def test_script_text_stays_in_comments():
    model = ported('d$x <- f("\rfilter(FALSE)\n\x1b[2J")')
    assert model.model.steps == ()
    assert "\x1b" not in model.text + model.report


def test_the_command_writes_files_and_keeps_edits(tmp_path, capsys):
    script, folder = tmp_path / "analysis.R", tmp_path / "new folder"
    script.write_text(f"{READ}smooth <- brm(y ~ s(x), d, bernoulli)\n{FIT}", newline="\r\n")
    arguments = ["port", str(script), "-o", str(folder)]
    assert main(arguments) == main(arguments) == 0
    assert "1 of 2 models ported" in capsys.readouterr().out
    (written,) = folder.iterdir()
    assert (written.name, read(written).brms_defaults) == ("fit.sdt", True)

    written.write_text("y ~ edited")
    assert (main(arguments), written.read_text()) == (2, "y ~ edited")
    assert main([*arguments, "--force"]) == 0
    assert read(written).brms_defaults


@pytest.mark.parametrize("text", ["plot(1)", "brm(y ~ s(x), d, bernoulli)"])
def test_the_command_fails_if_nothing_is_ported(tmp_path, text):
    (tmp_path / "a.R").write_text(text)
    assert main(["port", str(tmp_path / "a.R"), "-o", str(tmp_path / "out")]) == 2


def test_a_default_coding_that_may_have_changed_is_not_guessed():
    model = ported("if (anova) options(contrasts = c('contr.sum', 'contr.poly'))")
    assert "`options(contrasts =)` cannot be told" in model.report


def test_another_encoding_stops_only_the_models_that_hold_it(tmp_path):
    text = f"# données\n{FIT}\nsome <- brm(y ~ x, subset(d, g != 'été'), bernoulli)"
    (tmp_path / "a.R").write_text(text, encoding="latin-1")
    fit, some = port(tmp_path / "a.R").values()
    assert fit.refusal is None
    assert "UTF-8" in some.report


@pytest.mark.parametrize(
    ("text", "words"),
    [("#" * 1_000_000, "longer than"), ("a b\n" * 200, "not R"), ("brm()\n" * 501, "at most 500")],
    ids=["size", "mistakes", "models"],
)
def test_a_script_past_a_limit_is_refused(text, words):
    with pytest.raises(Error, match=words):
        port(f"{text}\n{FIT}")


def test_a_missing_script_is_named(tmp_path):
    with pytest.raises(Error, match="there is no file"):
        port(tmp_path / "absent.R")
