from dataclasses import replace

import pytest

from sdtlang.errors import Error
from sdtlang.model import parse
from sdtlang.model.builder import assign, build, call, formula, group, infix, name


def test_a_built_model_is_the_one_that_its_text_gives():
    d, x, g = map(name, "dxg")
    built = build(
        formula(name("y"), call("Phi", d * x - 1 / 2)),
        formula(d, 0 + g + group(1, name("id"), label="s")),
        assign(g, call("factor", g, levels=["b", "a"], ordered=False)),
        call("filter", infix(x, "!=", -1)),
        call("prior", call("normal", 0, 1), class_="b", nlpar=d),
    )
    written = parse(
        "y ~ Phi(d * x - 0.5); d ~ 0 + g + (1 |s| id)\n"
        "g = factor(g, levels = c('b', 'a'), ordered = FALSE); filter(x != -1)\n"
        "prior(normal(0, 1), nlpar = d)"
    )
    assert replace(built, source=None) == replace(written, source=None)


def test_python_grouping_is_kept():
    a, b, c = map(name, "abc")
    assert str((a + b) * c - (a - b) + (-a) ** (b / c)) == "(a + b) * c - (a - b) + (-a)^(b/c)"


@pytest.mark.parametrize("text", ["a`\nfilter(FALSE) #", 'b") + s(x', "\\", "ﬁ–“x”\r"])
def test_names_and_text_cannot_become_code(text):
    model = build(formula(name("y"), name(text)), assign(name("z"), text))
    assert model.linear[0].population.terms[0].variables[0].text == text
    assert [step.value.value for step in model.steps] == [text]


def test_what_has_no_spelling_is_refused():
    with pytest.raises(Error, match="dict"):
        call("c", {})
    with pytest.raises(Error, match="no operator"):
        infix(1, "; x", 2)
