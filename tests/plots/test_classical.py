import numpy as np
import pandas as pd
import pytest
from pytest import approx

from sdtlang import Error
from sdtlang.classical import measures, roc_curves
from sdtlang.plots.classical import measures_figure, roc_figure, zroc_figure


@pytest.fixture(scope="module")
def trials():
    cells = pd.MultiIndex.from_product([range(14), [0, 1] * 20], names=["id", "old"])
    frame = cells.to_frame(index=False)
    rating = np.digitize(np.random.default_rng(1).normal(frame["old"]), [-0.5, 0, 0.5, 1])
    return frame.assign(rating=rating, group=np.where(frame["id"] % 2, r"$\a$", "b"))


def curves(trials, by=None):
    return roc_curves(trials, score="rating", signal="old", by=by, replicates=100)


def drawn(panel, x, y):
    wanted = np.column_stack([x, y])
    lines = (line.get_xydata() for line in panel.lines)
    return any(xy.shape == wanted.shape and np.allclose(xy, wanted) for xy in lines)


def test_the_shaded_area_is_the_partial_auc(trials):
    one = curves(trials)
    (panel,) = roc_figure(one, band=False, partial=0.3).axes
    x, y = panel.collections[0].get_paths()[0].vertices.T
    assert abs(np.trapezoid(y, x)) == approx(one.auc(partial=0.3)["partial_auc"][0])
    assert drawn(panel, one.points()["false_alarm_rate"], one.points()["hit_rate"])


@pytest.mark.parametrize(("by", "bands", "entries"), [("group", 2, 2), ("id", 0, 0)])
def test_a_crowd_of_curves_has_no_bands_or_legend(trials, by, bands, entries):
    page = roc_figure(curves(trials, by), fit="ml")
    page.draw_without_rendering()
    assert len(page.axes[0].collections) == bands
    assert sum(len(legend.get_texts()) for legend in page.legends) == entries


def test_the_zroc_has_the_inner_points_and_the_slope(trials):
    one = curves(trials)
    page, inner = zroc_figure(one), one.points()[1:-1]
    assert drawn(page.axes[0], inner["z_false_alarm_rate"], inner["z_hit_rate"])
    assert (
        page.legends[0].get_texts()[0].get_text() == f"slope {one.binormal()['zroc_slope'][0]:.2f}"
    )


def test_measures(trials):
    table = measures(trials, response="rating > 2", signal="old", by="group,id")
    page = measures_figure(table, colour="group")
    page.draw_without_rendering()
    rows = table[table["group"] == "b"]
    for panel, (x, y) in zip(
        page.axes, [("c", "dprime"), ("accuracy", "dprime"), ("accuracy", "c")], strict=False
    ):
        assert drawn(panel, rows[x], rows[y])
    assert sum(bar.get_height() for bar in page.axes[3].patches) == 14
    with pytest.raises(Error, match="14 levels"):
        measures_figure(table, colour="id")


def test_forced_choice_has_no_criterion(trials):
    table = measures(trials, correct="rating > 1", alternatives=2, by="id")
    assert len(measures_figure(table).axes) == 2
    with pytest.raises(Error, match="cannot be `dprime-c`"):
        measures_figure(table, panels="dprime-c")
