import numpy as np
import pandas as pd
import pytest

from sdtlang import Error
from sdtlang.posterior import contrast, sdt
from tests.posterior.made import FROM_R, as_in_r, crossed, made, means

NUMBERS = ["mean", "sd", "lower", "upper"]


@pytest.fixture(scope="module")
def fit():
    return as_in_r("full")


@pytest.mark.parametrize(
    ("name", "answer", "options"),
    [
        ("overall", sdt, {}),
        ("by_group", sdt, {"by": "group"}),
        ("cells", sdt, {"by": ["group", "task"]}),
        ("at_ages", sdt, {"by": "task", "at": {"age": [25, 50]}}),
        ("slope", sdt, {"slope": "age"}),
        ("pairwise", contrast, {"factor": "group", "by": "task"}),
        ("consecutive", contrast, {"factor": "group", "kind": "consecutive"}),
        ("reference", contrast, {"factor": "group", "reference": "b"}),
        ("custom", contrast, {"factor": "group", "weights": {"treated": [-1, 0.5, 0.5]}}),
        ("interaction", contrast, {"factor": ["group", "task"]}),
    ],
)
def test_agrees_with_emmeans_on_an_unbalanced_design(fit, name, answer, options):
    found = answer(fit, **options, quantities=["dprime", "c", "k"])
    expected = pd.DataFrame(FROM_R["emmeans"][name])
    if name == "interaction":
        expected["contrast"] = "(" + expected.group_revpairwise + ") × (hard - easy)"
    labels = list(found.columns[: list(found.columns).index("mean")])
    found, expected = (
        t.astype(dict.fromkeys(labels, str)).set_index(labels) for t in (found, expected)
    )
    assert sorted(found.index) == sorted(expected.index)
    assert found[NUMBERS].to_numpy() == pytest.approx(
        expected.loc[found.index, NUMBERS].to_numpy(), abs=1e-8
    )


def test_the_rope_applies_to_the_evidence_axis_only(fit):
    table = contrast(fit, "task", rope=0.2)
    inside = (np.abs(table.draws) <= 0.2).mean(axis=1)
    assert list(table.in_rope[:3]) == list(inside[:3])
    assert table.in_rope[3:].isna().all()
    assert sdt(fit, rope=(0, 100)).in_rope[0] == sdt(fit).pd[0]


def test_weights_by_level_name_themselves(fit):
    table = contrast(fit, "group", weights={"a": -1, "c": 0.5, "b": 0.5}, quantities="c")
    assert list(table.contrast) == ["0.5 c + 0.5 b - a"]


def test_a_difference_that_the_formula_fixes_is_exactly_zero():
    values = {"x": np.linspace(0.1, 1.7, 8), "gb": np.linspace(-0.3, 0.9, 8), "Intercept": 0.1}
    table = contrast(made("y ~ x + g\nsignal(x)", crossed(x=[0, 1], g="ab"), values), "g")
    assert not table.draws[0].any()
    assert np.isnan(table.pd[0])
    assert any("`dprime` is exactly 0" in note.message for note in table.notes)


def test_levels_keep_their_order_and_are_compared_where_they_occur():
    frame = crossed(x=[0, 1], g=["z", "a", "m"], site=[1, 2]).query("site == 2 or g != 'z'")
    frame["site"] = frame.site.where(frame.g != "z", 1).where(frame.g != "m", 2)
    model = "y ~ x * g + (1 | site)\nsignal(x)\ng = factor(g, levels = c('z', 'm', 'a'))"
    table = contrast(made(model, frame, {"x:ga": 2, "x:gm": 0.5}), "g", "site", quantities="dprime")
    assert means(table) == {"dprime a - z 1": 2, "dprime a - m 2": 1.5}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factor": "old"}, "tells signal from noise"),
        ({"factor": "gruop"}, "did you mean `group`"),
        ({"factor": "group", "by": "group"}, "both compared and in `by`"),
        ({"factor": "group", "reference": "d"}, "has no level `d`"),
        ({"factor": "group", "weights": [1, -1]}, "needs 3 numbers"),
        ({"factor": "group", "weights": [0, 0, 0]}, "not all zero"),
        ({"factor": "group", "weights": {}}, "not all zero"),
        ({"factor": "group", "kind": "all"}, "`kind` cannot be"),
        ({"factor": "group", "at": {"group": "a"}}, "nothing to compare"),
        ({"factor": "group", "rope": -1}, "`rope` must be"),
        ({"factor": "group", "level": 95}, "between 0 and 1"),
        ({"factor": "group", "slope": "task"}, "no slope"),
        ({"factor": []}, "needs a factor"),
    ],
)
def test_mistakes(fit, options, message):
    with pytest.raises(Error, match=message):
        contrast(fit, **options)
