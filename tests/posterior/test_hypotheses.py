import numpy as np
import pytest
from scipy import stats

from sdtlang import Error, SdtWarning
from sdtlang.posterior import contrast, hypothesis, sdt
from tests.posterior.made import FROM_R, as_in_r, crossed, made

SCORES = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)


@pytest.fixture(scope="module")
def fit():
    return as_in_r("full")


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
@pytest.mark.parametrize("expected", FROM_R["hypothesis"], ids=lambda row: row["claim"])
def test_agrees_with_brms(fit, expected):
    table = hypothesis(fit, expected["claim"])
    assert list(table) == ["hypothesis", *list(expected)[1:]]
    numbers = np.array(list(expected.values())[1:], dtype=float)
    assert table.iloc[0, 1:].to_numpy(float) == pytest.approx(numbers, nan_ok=True)


def test_quantities_are_those_of_the_tables(fit):
    claims = [
        "c() > 0",
        "dprime(group = 'b') > dprime(group = a)",
        "partial_auc(0.1, age = 30) < 0",
    ]
    expected = [
        sdt(fit, quantities="c"),
        contrast(fit, "group", quantities="dprime"),
        sdt(fit, at={"age": 30}, partial=0.1, quantities="partial_auc"),
    ]
    assert hypothesis(fit, claims).draws == pytest.approx(np.array([t.draws[0] for t in expected]))


def test_names_with_colons_and_brackets():
    values = {
        "x:gb": np.arange(8),
        "Intercept[2]": 2,
        "r_id[q,Intercept]": 5,
        "sd_id__Intercept": 1,
    }
    model = "y ~ x * g + (1 | id)\nfamily(cumulative(probit))\nsignal(x)"
    fit = made(model, crossed(x=[0, 1], g="ab", id="pq", y=[1, 2, 3]), values)
    claim = "-x:gb * 2 + Intercept[2] * threshold(2) > r_id[q, Intercept] - sd_id__Intercept + b_x"
    assert list(hypothesis(fit, claim).draws[0]) == list(-2 * np.arange(8))


@pytest.mark.parametrize(
    ("priors", "claim", "prior_density", "tolerance"),
    [
        ("prior(normal(0, 2), class = b)", "x = 0", stats.norm.pdf(0, 0, 2), 0.02),
        ("prior(cauchy(0, 1), class = b)", "2 * x = 0.5", stats.cauchy.pdf(0.25), 0.02),
        ("prior(normal(0, 2), class = b)", "dprime() = 0", stats.norm.pdf(0, 0, 5**0.5), 0.04),
    ],
)
def test_savage_dickey_for_normal_posteriors(priors, claim, prior_density, tolerance):
    model = f"y ~ x * g\nsignal(x)\ndefaults(brms)\n{priors}"
    fit = made(model, crossed(x=[0, 1], g="ab"), {"x": 0.3 + 0.3 * SCORES})
    expected = stats.norm.pdf(0.25 * ("0.5" in claim), 0.3, 0.3) / prior_density
    row = hypothesis(fit, claim).iloc[0]
    assert row.evidence_ratio == pytest.approx(expected, rel=tolerance)
    assert row.probability == pytest.approx(row.evidence_ratio / (1 + row.evidence_ratio))


def test_savage_dickey_at_the_edge_of_the_support():
    model = "y ~ x + (1 | id)\nprior(normal(0, 1), class = sd)"
    fit = made(model, crossed(x=[0, 1], id="pq"), {"sd_id__Intercept": 0.25 * np.abs(SCORES)})
    assert hypothesis(fit, "sd_id__Intercept = 0").evidence_ratio[0] == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize(
    ("lines", "claim", "lacking"),
    [
        ("", "x = 0", "b_x"),
        ("defaults(brms)", "dprime() = 0", "b_x"),
        ("prior(normal(0, 1), class = Intercept)", "Intercept = 0", "b_x"),
        ("prior(normal(0, 1), class = b)", "dprime(id = 'p') = 0", "sd_id__x"),
        ("", "cor_id__Intercept__x = 0", "cor_id__Intercept__x"),
    ],
)
def test_no_bayes_factor_without_the_users_priors(lines, claim, lacking):
    values = {"x": SCORES, "Intercept": SCORES, "cor_id__Intercept__x": np.tanh(SCORES)}
    fit = made(f"y ~ x + (x | id)\nsignal(x)\n{lines}", crossed(x=[0, 1], id="pq"), values)
    with pytest.warns(SdtWarning, match=f"priors of your own for `{lacking}`"):
        assert np.isnan(hypothesis(fit, claim).evidence_ratio[0])


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("old", "compares two things"),
        ("old<-1", "put a space"),
        ("1 > 0", "names no parameter"),
        ("dprime > 0", r"as in dprime\(\)"),
        ("gropb > 0", "did you mean `groupb`"),
        ("dprime(group = 'z') > 0", "no level `z`"),
        ("dprime('a') > 0", "name of its column"),
        ("dprime(group = c('a', 'b')) > 0", "one level or number"),
        ("mratio() > 1", "no quantity named"),
        ("threshold() > 1", "needs one number"),
        ("system('ls') > 0", "no function `system`"),
        ("log(-abs(old)) > 0", "not a finite number"),
    ],
)
def test_mistakes(fit, claim, message):
    with pytest.raises(Error, match=message):
        hypothesis(fit, claim)
