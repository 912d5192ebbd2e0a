from concurrent.futures import ThreadPoolExecutor

import pytest

from sdtlang.errors import Error, Source, Span
from sdtlang.syntax import deparse, names, parse_expression, parse_script, parse_statements, walk
from sdtlang.syntax.tree import Call, Number, Parenthesised, String, Sum, map_children
from tests.syntax.marked import assert_refused


def bare(node):
    node = map_children(node, bare)
    return node.inner if isinstance(node, Parenthesised) else node


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("-a^b", "-(a^b)"),
        ("a^b^c", "a^(b^c)"),
        ("a^-b*c", "(a^(-b))*c"),
        ("-a:b", "(-a):b"),
        ("a:b %in% c*d", "((a:b) %in% c)*d"),
        ("a/b*c", "(a/b)*c"),
        ("a+b*c-d", "a+(b*c)-d"),
        ("!a == b & c | d", "((!(a == b)) & c) | d"),
        ("a == !b + c", "a == (!(b + c))"),
        ("y | trials(n) ~ x + z", "(y | trials(n)) ~ (x + z)"),
        ("x |s| g", "(x | s) | g"),
        ("x<-1", "x <- 1"),
        ("x< -1", "x < (-1)"),
        ("a = b <- c ~ d", "a = (b <- (c ~ d))"),
        ("1 -> a", "a <- 1"),
        ("a**2", "a^2"),
        ("brms::bf(x,)", "bf(x)"),
        ("f('a' = 1, `b` = 2)", "f(a = 1, b = 2)"),
        ("y ~ a +  # why\n  b", "y ~ a + b"),
        ("f(a\n, b\n)", "f(a, b)"),
        ("\ufeffy ~\r\n x\r\n", "y ~ x"),
        ("y ∼ a − b ∗ cˆ2 + 1e−5", "y ~ a - b * c^2 + 1e-5"),
        ("y ˜ (1\u00a0∣ g) – 1", "y ~ (1 | g) - 1"),
        ("ﬁlter(a ≥ 1, b ≠ ‘x’, c == “18–25”)", 'filter(a >= 1, b != "x", c == "18–25")'),
        ("réponse ~ 条件 + d′ + स्थिति", "`réponse` ~ `条件` + `d′` + `स्थिति`"),
    ],
)
def test_reads_as_r_does(text, meaning):
    assert bare(parse_expression(text)) == bare(parse_expression(meaning))


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        (".5", Number, 0.5),
        ("1e-05", Number, 1e-5),
        ("3L", Number, 3),
        ("0x1F", Number, 31),
        (r'"a\"b\n\u00e9\x41\101"', String, 'a"b\néAA'),
        ("'it is # text'", String, "it is # text"),
        ('"“quoted”"', String, "“quoted”"),
        (r'r"-(a\b)")-"', String, 'a\\b)"'),
    ],
)
def test_literals(text, kind, value):
    node = parse_expression(text)
    assert (type(node), node.value) == (kind, value)


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("y ~ a «b»", "not expected"),
        ("y ~ 2«x»", "operator"),
        ("y ~ a «+»", "must follow"),
        ("y ~ «(»a + b", "never closed"),
        ("y ~ (a\n«f»(x)", "line 1 is open"),
        ("y ~ a«)»", "closes nothing"),
        ("y ~ (a«]»", "not expected"),
        ("y ~ a«,»\nb ~ 1", "no comma"),
        ('x = «"»a', "never closed"),
        ("x = a «%» b", "never closed"),
        ("a < b «<» c", "not expected"),
        ("f(a + b «=» 1)", "`==`"),
        ("x = «{»1}", "no meaning"),
        ('x = «"C:\\data"»', "backslash"),
        ('x = «"\\ud800"»', "not a character"),
        ("y«\0» ~ x", "UTF-8"),
    ],
)
def test_mistakes_are_located(marked, words):
    assert_refused(parse_statements, marked, words)


def test_statements_end_at_lines_and_semicolons():
    statements = parse_statements("\na = 1; b = 2\n\n# note\nc ~\n d\n")
    assert [each.span.text for each in statements] == ["a = 1", "b = 2", "c ~\n d"]


def test_long_sums_are_flat():
    node = parse_expression(" + ".join(f"x{i}" for i in range(3000)))
    assert isinstance(node, Sum)
    assert len(node.operands) == 3000


def test_names_are_those_used_as_values():
    assert [name.text for name in names(parse_expression("f(a, b = c) + a"))] == ["a", "c", "a"]


@pytest.mark.parametrize("text", ["", "a; b"])
def test_an_expression_is_exactly_one(text):
    with pytest.raises(Error):
        parse_expression(text)


def test_threads_do_not_mix_their_sources():
    def sources(number):
        node = parse_expression(f"y ~ x{number} + (1 | g)", str(number))
        return {each.span.source.name for each in walk(node)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sources, range(100))) == [{str(number)} for number in range(100)]


def script(text):
    return list(parse_script(Span(Source("script", text), 0, len(text))))


@pytest.mark.parametrize(
    "text",
    [
        "function(x, y = 2, ...)\n  x + y",
        "if (a)\n  b else c",
        "{\n  if (a) b\n  else c\n  d; e\n}",
        "for (i in 1:3)\n{\n}",
        "while (TRUE) repeat break",
        "(\\(x) x@slot[[y[1]]])(2i)",
        "switch(a, b = , c = 1)",
        "d[, x := 1]",
        "?brm",
    ],
)
def test_scripts_have_control_flow(text):
    (statement,) = script(text)
    assert isinstance(statement, Call)
    assert statement.span.text == text


def test_a_script_goes_on_after_a_mistake():
    first, (_, error), last = script("a <- 1\nb <- f(1 2,\n  3)\niffy <- 2\n")
    assert (deparse(first), error.span.text, deparse(last)) == ("a <- 1", "2", "iffy <- 2")
