import pytest

from sdtlang.model import parse
from sdtlang.syntax import deparse
from tests.syntax.marked import assert_refused


def labels(terms):
    written = [":".join(map(deparse, term.variables)) for term in terms.terms]
    return " ".join([str(int(terms.intercept)), *written])


def formula(right):
    return parse(f"y ~ {right}").linear[0]


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("1", "1"),
        ("a * b * c", "1 a b c a:b a:c b:c a:b:c"),
        ("(a + b) * c - a:c", "1 a b c b:c"),
        ("(a + b + c)^2", "1 a b c a:b a:c b:c"),
        ("(a + b)^1000000", "1 a b a:b"),
        ("(a + b) / c", "1 a b a:b:c"),
        ("a / b / c", "1 a a:b a:b:c"),
        ("0 + (a / b) %in% c", "0 a:c a:c:b"),
        ("b:a + a:b + a:a", "1 a a:b"),
        ("0 + g + 1", "1 g"),
        ("g - 1", "0 g"),
        ("-1 + g", "0 g"),
        ("g - 0", "1 g"),
        ("a - (b - 1)", "1 a"),
        ("a - a + a - z", "1 a"),
        ("(1 + a) * b", "1 a b a:b"),
        ("I(a + b) + I(a+b) + poly(x, 2):mo(k)", "1 I(a + b) poly(x, 2):mo(k)"),
        ("mo(k) * a", "1 mo(k) a mo(k):a"),
        ("+(1 | g)", "1"),
    ],
)
def test_population_terms(right, expected):
    assert labels(formula(right).population) == expected


def test_an_explicit_intercept_is_not_centred():
    explicit = formula("0 + Intercept + a")
    assert (labels(explicit.population), explicit.center) == ("1 a", False)


def test_offsets_are_set_apart():
    population = formula("a + offset(log(n))").population
    assert (labels(population), [deparse(x) for x in population.offsets]) == ("1 a", ["log(n)"])


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("(a * b | g)", [("1 a b a:b", "g", True, None, None)]),
        ("(0 + x || g)", [("0 x", "g", False, None, None)]),
        ("(x |s| a:b)", [("1 x", "a:b", True, "s", None)]),
        ("(x |1| g)", [("1 x", "g", True, "1", None)]),
        ("(1 | a/b)", [("1", "a", True, None, None), ("1", "a:b", True, None, None)]),
        ("(1 | g) + (1 | g) + (1 | h) - (1 | h)", [("1", "g", True, None, None)]),
        ("(x | gr(g, by = k, cor = F, id = 's'))", [("1 x", "g", False, "s", "k")]),
    ],
)
def test_group_terms(right, expected):
    def described(term):
        factors = ":".join(map(deparse, term.factors))
        return labels(term.terms), factors, term.correlated, term.label, term.by and term.by.text

    assert [described(term) for term in formula(right).groups] == expected


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("y ~ a + «.»", "`.` is not supported"),
        ("y ~ «2» * x", "number cannot be a term"),
        ("y ~ «'x'»", "backticks"),
        ("y ~ «x:1»", "no variables"),
        ("y ~ (a + b)^«1.5»", "whole number"),
        ("y ~ «x | g»", "parentheses"),
        ("y ~ x:(«1 | g»)", "interaction"),
        ("y ~ x:«offset(z)»", "interaction"),
        ("y ~ («0» | g)", "no effects"),
        ("y ~ (1 | «1»)", "grouping factor"),
        ("y ~ (1 | «factor(g)»)", "column statement"),
        ("y ~ («x | a» | b | g)", "too many bars"),
        ("y ~ («x + (1 | h)» | g)", "another group term"),
        ("y ~ (1 | gr(g, cov = «A»))", "gr(cov =)"),
        ("y ~ (1 | «mm(g, h)»)", "`mm()` is not supported"),
        ("y ~ «s(x)»", "`s()` is not supported"),
        ("y ~ «cs(x)»", "spacing"),
        ("y ~ «sdt(x)» + g", "whole right side"),
        ("y ~ «Phi(dprime * x - c)»", "dprime ~ 1"),
        ("y ~ x + «lf(disc ~ x)»", "cannot stand"),
    ],
)
def test_mistakes_are_located(marked, words):
    assert_refused(parse, marked, words)
