import numpy as np
import pytest

from tests.design.cases import TRIALS, design, mistake, notes


def correlated(built):
    (block,) = built.ir.blocks
    return [[block.effects[at].predictor for at in each.effects] for each in block.correlations]


def test_two_formulas_are_correlated_only_under_a_label():
    apart = design("y ~ sdt(old); dprime + criterion ~ (1 | id)")
    assert correlated(apart) == [] and "(1 |s| id)" in notes(apart)
    joined = design("y ~ sdt(old); dprime + criterion ~ (1 |s| id)")
    assert correlated(joined) == [["dprime", "criterion"]] and "|s|" not in notes(joined)


def test_each_gap_has_effects_of_its_own():
    apart = design("r ~ sdt(old); spacing ~ (x | id)")
    assert correlated(apart) == [["spacing1"] * 2, ["spacing2"] * 2]
    assert correlated(design("r ~ sdt(old); spacing ~ (1 |s| id)")) == [["spacing1", "spacing2"]]


@pytest.mark.parametrize(
    ("group", "expected"),
    [("item", TRIALS.item.astype(str)), ("g:item", TRIALS.g + "_" + TRIALS.item.astype(str))],
)
def test_each_row_points_at_its_level(group, expected):
    ir = design(f"y ~ (1 | {group})").ir
    assert np.array(ir.blocks[0].levels)[ir.rows.blocks[0].level].tolist() == expected.tolist()


def test_by_gives_a_block_for_each_level():
    ir = design("y ~ (1 | gr(id, by = site))").ir
    assert [block.levels for block in ir.blocks] == [("p10", "P2", "p4"), ("p.1", "p3", "p5")]
    assert ir.rows.blocks[0].matrix[:, 0].tolist() == (TRIALS.site == "east").tolist()


def test_a_group_of_one_is_a_warning():
    assert "only one level" in notes(design("y ~ (1 | total)"), warning=True)


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("y ~ (1 | id) + (x | id)", {}, "`Intercept` varies by `id` twice"),
        ("y ~ (1 |s| id) + (1 |s| item)", {}, "different grouping factors"),
        ("y ~ (1 | gr(id, by = g))", {}, "more than one level of `g`"),
        ("y ~ (1 | id)", {"id": ["a b", "a.b"]}, "both be called `a.b`"),
        ("y ~ (1 | a:b)", {"a": ["u_v", "u"], "b": ["w", "v_w"]}, "the same name"),
    ],
)
def test_mistakes(text, columns, expected):
    assert expected in mistake(text, **columns)
