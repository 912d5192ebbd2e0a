import pickle

import numpy as np
import pandas as pd
import pytest

from sdtlang.columns import Coding
from sdtlang.design import build
from sdtlang.errors import Error
from sdtlang.model import parse
from tests.design.cases import TRIALS, assert_same_rows, design

MODELS = [
    "y ~ f * scale(z) + poly(x, 2) + offset(m) + (g | id:item); contrasts(f) = contr.sum",
    "y ~ v + n; v = z - mean(z); n = as.numeric(factor(id)); filter(z < median(z)); z = -z",
    "y ~ j + mo(m); j = interaction(g, l); filter(id != 'p3')",
    "y ~ Phi(d * g - c); d + c ~ (1 |s| gr(id, by = site)); contrasts(g) = c(-1, 1)",
    "r | thres(gr = g) ~ old + o; o = ordered(o, c('low', 'mid', 'high')); family(cumulative)",
    "y | confidence(r) ~ sdt(old); mratio ~ factor(k, labels = c('a', 'b', 'c'))",
    "y ~ sdt(old, origin = noise); dprime ~ lag + (1 | id); lag = ifelse(old, z, NA)",
    "counts(hits, total - hits, m, k) ~ sdt(); criterion ~ scale(x)",
    "y ~ mafc(k + 1)",
]


@pytest.fixture(params=MODELS)
def built(request):
    return design(request.param, x=TRIALS.x.where(TRIALS.index != 5))


def test_a_design_is_rebuilt_from_its_data_and_coding(built):
    coding = Coding.from_json(built.coding.to_json())
    again = build(built.model, built.data, coding)
    assert again.ir.to_json() == built.ir.to_json()
    assert again.coding == coding == built.coding
    assert [note.message for note in again.notes] == [note.message for note in built.notes]


@pytest.mark.parametrize("chosen", [[9], [30, 2, 2, 11]])
def test_new_data_are_coded_as_the_fitted_data_were(built, chosen):
    sources = {
        *built.predictor_sources,
        *(s for each in built.group_sources.values() for s in each),
    }
    rows = built.rows(built.data.iloc[chosen][sorted(sources)])
    assert_same_rows(rows, built.ir.rows.take(np.array(chosen)))
    assert not rows.counts.any()


def test_a_design_can_be_pickled(built):
    assert_same_rows(pickle.loads(pickle.dumps(built)).rows(built.data), built.ir.rows)


def test_building_leaves_the_data_and_coding_alone():
    frame, coding = TRIALS.copy(), Coding()
    build(parse("counts(m, m, k, k) ~ sdt()\ndprime ~ f\nf = factor(f)"), frame, coding)
    pd.testing.assert_frame_equal(frame, TRIALS)
    assert coding == Coding()


def test_replay_makes_the_columns_that_it_can():
    built = design("y ~ s + t; s = old - 0.5; t = scale(z); u = t + s; filter(old >= 0)")
    assert built.replay(pd.DataFrame({"old": [-1]})).to_dict("list") == {"old": [-1], "s": [-1.5]}
    assert list(built.columns) == ["y", "z", "old", "s", "t", "u"]


def test_groups_that_are_left_out_need_no_column():
    built = design("y ~ x + (z | id) + (1 | item)")
    first, second = built.rows(pd.DataFrame({"x": [0], "item": [10]}), groups=["item"]).blocks
    assert (first.matrix.tolist(), second.level.tolist()) == ([[0, 0]], [2])


def test_new_participants_are_numbered_after_the_known_ones():
    built = design("y ~ (1 | id) + (1 | item); id = factor(id)")
    frame = pd.DataFrame({"id": ["new", "p10", "newer", "new"], "item": 1})
    rows, unseen = built.rows_with_new_levels(frame)
    assert (rows.blocks[0].level.tolist(), unseen) == ([6, 1, 7, 6], (("new", "newer"), ()))


def test_a_new_participant_joins_the_block_of_their_condition():
    frame = pd.DataFrame({"id": ["new"], "site": "north end"})
    rows, unseen = design("y ~ (1 | gr(id, by = site))").rows_with_new_levels(frame)
    assert unseen == ((), ("new",))
    assert [(b.level.item(), b.matrix.item()) for b in rows.blocks] == [(0, 0), (3, 1)]


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("y ~ g", {"g": "Maybe"}, "the level `Maybe`"),
        ("y ~ factor(k)", {"k": 3}, "the level `3`"),
        ("y ~ g; g = factor(g, levels = c('Yes', 'No'))", {"g": "Maybe"}, "`g` is `Maybe`"),
        ("y ~ g; contrasts(g) = contr.sum", {"g": "Maybe"}, "the level `Maybe`"),
        ("y ~ as.numeric(factor(g))", {"g": "Maybe"}, "is `Maybe`"),
        ("y ~ (1 | id)", {"id": "p9"}, "the level `p9`"),
        ("y ~ sdt(old)", {"old": 2}, "is `2`"),
        ("y ~ mo(m)", {"m": 4}, "from 0 to 3"),
        ("y ~ mafc(k + 1)", {"k": 5}, "is `6`"),
        ("y ~ x", {"x": np.nan}, "has no value in data row 1"),
        ("y ~ x", {"x": "high"}, "must be a number"),
        ("y ~ x", {"z": 1}, "no column is named `x`"),
    ],
)
def test_what_the_fit_never_saw_is_named(text, column, expected):
    with pytest.raises(Error) as caught:
        design(text).rows(pd.DataFrame(column, index=[0]))
    assert expected in str(caught.value)
