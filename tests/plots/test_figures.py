"""Figures are checked by what they draw, against SciPy, pandas and the tables."""

import numpy as np
import pytest
from matplotlib.contour import ContourSet
from scipy import stats

from sdtlang import Error, plots
from tests.plots.fits import HOSTILE, MODELS, approximate, fit_of, trials

pytestmark = pytest.mark.filterwarnings("error", "ignore::sdtlang.SdtWarning")

NEEDS_SIGNAL = {"evidence", "joint", "sdt", "roc", "zroc"}
NEEDS_GROUPS = {"caterpillar", "shrinkage", "variance"}
NEEDS_CRITERION = {"joint", "roc", "zroc", "variance"}


def line(panel, label):
    (found,) = [each for each in panel.lines if each.get_label() == label]
    return np.array(found.get_data(), dtype=float)


def marked(panel):
    return [np.array(each.get_data(), float) for each in panel.lines if each.get_ls() == "None"]


def area(panel, label):
    (shade,) = [each for each in panel.collections if each.get_label() == label]
    x, y = shade.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def row_names(panel):
    return [text.get_text() for text in panel.get_yticklabels()]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_has_each_figure_that_applies_and_it_is_marked_approximate(name):
    fit = fit_of(name)
    is_forced = name == "forced choice"
    lacking = NEEDS_CRITERION if is_forced else set() if fit.design.signal else NEEDS_SIGNAL
    lacking = lacking | (set() if fit.design.group_sources else NEEDS_GROUPS)
    for kind in vars(fit.plot).keys() - {"contrast"}:
        if kind in lacking:
            with pytest.raises(Error):
                getattr(fit.plot, kind)()
        else:
            page = getattr(fit.plot, kind)()
            assert "approximate" in page.get_suptitle(), kind
            assert page.get_label() and all(panel.has_data() for panel in page.axes), kind


@pytest.mark.parametrize(
    "numbers",
    [
        {"dprime": 1.5, "c": 0.25, "sigma": 1.25},
        {"dprime": 1.5, "k": 1.0, "sigma": 1.25},
        {
            "hit_rate": stats.norm.sf(1, 1.5, 1.25),
            "false_alarm_rate": stats.norm.sf(1),
            "sigma": 1.25,
        },
    ],
)
def test_evidence_from_bare_numbers(numbers):
    page = plots.evidence(**numbers)
    (panel,) = page.axes
    x, density = line(panel, "Signal")
    assert density == pytest.approx(stats.norm.pdf(x, 1.5, 1.25), abs=1e-4)
    assert line(panel, "Criterion")[0] == pytest.approx([1, 1])
    assert area(panel, "Hits") == pytest.approx(stats.norm.sf(1, 1.5, 1.25), abs=2e-3)
    assert area(panel, "False alarms") == pytest.approx(stats.norm.sf(1), abs=2e-3)
    assert "c = 0.25" in panel.get_title() and "H = 0.66,  F = 0.16" in panel.get_title()
    assert not page.get_suptitle()


@pytest.mark.parametrize("name", ["glmm", "logit", "gumbel", "cumulative", "unequal variance"])
def test_the_shaded_areas_are_the_models_rates(name):
    fit = fit_of(name)
    rates = fit.sdt().set_index("quantity")["mean"]
    (panel,) = fit.plot.evidence().axes
    assert area(panel, "Hits") == pytest.approx(rates["hit_rate"], abs=0.01)
    assert area(panel, "False alarms") == pytest.approx(rates["false_alarm_rate"], abs=0.01)


def test_recollected_signals_are_left_out_of_the_distribution():
    fit = fit_of("dual process")
    x, density = line(fit.plot.evidence().axes[0], "Signal, not recollected")
    recollection = fit.sdt(quantities="recollection")["mean"].item()
    assert np.trapezoid(density, x) == pytest.approx(1 - recollection, abs=0.005)


@pytest.mark.parametrize("criterion", ["c", "k"])
def test_joint_regions_hold_their_share_of_the_draws(lies_fit, criterion):
    (panel,) = lies_fit.plot.joint(criterion=criterion, level=0.9).axes
    draws = lies_fit.sdt(quantities=[criterion, "dprime"]).draws.T
    regions = [each.get_paths()[0] for each in panel.collections if isinstance(each, ContourSet)]
    shares = [region.contains_points(draws).mean() for region in regions]
    assert shares == pytest.approx([0.5, 0.9], abs=0.01)


def test_half_eyes_show_the_tables_numbers_beside_their_names(lies_fit):
    asked = {"by": "LieType", "rope": 0.1, "level": 0.8, "interval": "hdi"}
    page = lies_fit.plot.contrast("Training", **asked)
    for panel, quantity in zip(page.axes, ["dprime", "c"], strict=True):
        table = lies_fit.contrast("Training", quantities=quantity, **asked)
        assert np.hstack(marked(panel)) == pytest.approx(np.array([table["mean"], -table.index]))
        bars = [each.get_xdata() for each in panel.lines if each.get_linewidth() == 1.6]
        assert np.array(bars) == pytest.approx(table[["lower", "upper"]].to_numpy())
        shown = [float(text.get_text().strip("<>%")) for text in panel.texts[:-1]]
        assert shown == pytest.approx(100 * table["in_rope"].to_numpy(), abs=1)
        (rope,) = panel.patches
        assert (rope.get_x(), rope.get_width()) == pytest.approx((-0.1, 0.2))
    names = table["contrast"].str.replace("-", "−") + ", " + table["LieType"]
    assert row_names(page.axes[0]) == list(names)
    assert "80% highest-density" in page.get_label() and not page.get_suptitle()


def test_any_table_can_be_drawn_with_its_warnings():
    table = fit_of("glmm").spread("id")
    page = plots.half_eye(table[table["quantity"] != "sd(k)"])
    assert [panel.get_xlabel() for panel in page.axes[:2]] == ["SD(d′)", "SD(c)"]
    assert "approximate" in page.get_suptitle()


def test_a_caterpillar_keeps_each_name_with_its_estimates_and_each_level_with_its_look():
    fit = fit_of("glmm")
    page = fit.plot.caterpillar("id", "g")
    table = fit.sdt(["id", "g"]).set_index(["quantity", "id"])
    names = row_names(page.axes[0])
    assert names == list(table.loc["dprime"].sort_values("mean", ascending=False).index)
    assert [text.get_text() for text in page.legends[0].get_texts()] == ["a", "b"]
    for panel, quantity in zip(page.axes, ["dprime", "c"], strict=True):
        for level, (means, rows) in zip("ab", marked(panel)[::2], strict=True):
            own = table.loc[quantity].loc[[names[-int(row)] for row in rows]]
            assert means == pytest.approx(own["mean"].to_numpy()) and set(own["g"]) == {level}


@pytest.mark.parametrize(
    ("name", "group", "panels"),
    [
        ("glmm", "item", ["Criterion c"]),
        ("meta", "id", ["M-ratio"]),
        ("logit", "id:g", ["Criterion c (logit scale)"]),
        ("no signal", "id", ["Intercept (deviation)"]),
    ],
)
def test_a_caterpillar_shows_what_varies(name, group, panels):
    assert [p.get_xlabel() for p in fit_of(name).plot.caterpillar(group).axes] == panels


def test_a_hundred_participants_are_named_only_on_request():
    fit = fit_of("glmm", people=100)
    assert not row_names(fit.plot.caterpillar().axes[0])
    page = fit.plot.caterpillar(labels=True)
    page.draw_without_rendering()
    boxes = [text.get_window_extent() for text in page.axes[0].get_yticklabels()]
    assert len(boxes) == 100 and not any(map(type(boxes[0]).overlaps, boxes, boxes[1:]))
    assert len(fit.plot.roc("id").axes[0].lines) == 102


def test_shrinkage_runs_from_each_persons_own_rates_to_the_model():
    fit = fit_of("glmm")
    rates = trials().groupby(["id", "old"])["y"].mean().clip(1 / 48, 47 / 48).unstack()
    z_f, z_h = stats.norm.ppf(rates).T
    (panel,) = fit.plot.shrinkage("id").axes
    assert line(panel, "Point estimate") == pytest.approx(np.array([-(z_h + z_f) / 2, z_h - z_f]))
    means = fit.sdt("id", quantities=["c", "dprime"])["mean"].to_numpy().reshape(2, -1)
    assert line(panel, "Model estimate") == pytest.approx(means)


def test_shrinkage_compares_like_with_like_on_the_logit_scale():
    fit = fit_of("logit")
    (panel,) = fit.plot.shrinkage().axes
    own, model = (line(panel, name)[1].mean() for name in ("Point estimate", "Model estimate"))
    assert model == pytest.approx(own, abs=0.15)
    assert fit.sdt(quantities="dprime")["mean"].item() > own + 0.5


def test_items_that_are_always_signal_or_noise_shrink_in_their_rates():
    (panel,) = fit_of("glmm").plot.shrinkage("item").axes
    rates = trials().groupby("item")["y"].mean()
    assert sorted(line(panel, "Point estimate")[1]) == pytest.approx(sorted(rates))


@pytest.mark.parametrize("kind", ["roc", "zroc"])
def test_an_roc_has_the_observed_points_of_each_condition(kind):
    (panel,) = getattr(fit_of("unequal variance").plot, kind)("g").axes
    scale = stats.norm.ppf if kind == "zroc" else np.asarray
    for (_, rows), points in zip(trials().groupby("g"), marked(panel), strict=True):
        above = [(rows["six"] > cut).groupby(rows["old"]).mean() for cut in range(1, 6)]
        assert points == pytest.approx(scale(np.transpose(above)))


def test_the_zroc_has_the_models_intercept_and_slope():
    fit = fit_of("unequal variance")
    (panel,) = fit.plot.zroc().axes
    dprime, sigma = fit.sdt(quantities=["dprime", "sigma"]).draws
    x, y = panel.lines[0].get_data()
    assert y == pytest.approx(np.mean(dprime / sigma) + x * np.mean(1 / sigma), abs=1e-6)


def test_kinds_of_signal_share_their_noise_trials():
    rates = trials().groupby("kind")["y"].mean()
    expected = [[rates["new"], rates[kind]] for kind in ("strong", "weak")]
    assert np.squeeze(marked(fit_of("kinds").plot.roc().axes[0])) == pytest.approx(
        np.array(expected)
    )


def test_conditions_that_move_only_the_criterion_share_one_curve():
    (panel,) = fit_of("gumbel").plot.roc("g").axes
    assert [name[:5] for name in panel.get_legend_handles_labels()[1]] == ["Model", "a", "b"]


@pytest.mark.parametrize("by", ["g", ["old", "g"]])
def test_a_check_has_the_observed_rates_on_each_side(by):
    page = fit_of("glmm").plot.check(by)
    rates = trials().groupby(["old", "g"])["y"].mean()
    assert [panel.get_title() for panel in page.axes] == ["Noise trials", "Signal trials"]
    for old, panel in enumerate(page.axes):
        assert line(panel, "Observed")[0] == pytest.approx(rates[old].to_numpy())


def test_a_check_of_ratings_has_each_ratings_share():
    page = fit_of("unequal variance").plot.check("g", prior=True)
    shares = trials().groupby(["g", "old"])["six"].value_counts(normalize=True).sort_index()
    observed = np.concatenate([line(panel, "Observed")[1] for panel in page.axes])
    assert observed == pytest.approx(shares.to_numpy())
    assert page.get_label().startswith("Prior predictive")


def test_traces_keep_the_chains_apart_and_include_the_worst_parameter(lies_fit):
    name = "sd_Stimulus__criterion_Intercept"
    (panel,) = lies_fit.plot.traces(name).axes
    table = lies_fit.summary()
    chains = table[table["parameter"] == name].draws.reshape(4, -1)
    assert np.array_equal([each.get_ydata() for each in panel.lines[:4]], chains)
    titles = [panel.get_title().replace("\n", "") for panel in lies_fit.plot.traces().axes]
    worst = table["parameter"][table["rhat"].idxmax()]
    assert len(titles) == 12 and any(title.startswith(worst) for title in titles)


@pytest.mark.parametrize("kind", ["evidence", "joint", "sdt", "contrast", "roc", "check"])
def test_long_and_hostile_labels_are_drawn_whole_and_inside_the_page(kind):
    page = getattr(fit_of("hostile").plot, kind)("<i>$x$</i>")
    page.draw_without_rendering()
    texts = [text for box in page.legends for text in box.get_texts()] + page.texts
    texts += [text for panel in page.axes for text in (panel.title, *panel.get_yticklabels())]
    texts = [t for t in texts if any(map(str.isalpha, t.get_text()))]
    written = "".join("".join(text.get_text() for text in texts).split()).replace(r"\$", "$")
    assert all("".join(label.split()) in written for label in HOSTILE)
    for box in (text.get_window_extent() for text in texts):
        assert page.bbox.padded(1).contains(*box.min) and page.bbox.padded(1).contains(*box.max)
    assert all(panel.get_window_extent().width > 2 * page.dpi for panel in page.axes)


def test_draws_from_the_prior_alone_say_so():
    fit = approximate('y ~ sdt(old)\nsampler(sample_prior = "only")', trials())
    assert "prior" in fit.plot.roc().get_suptitle()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda _: plots.evidence(dprime=1), "one of `c` and `k`"),
        (lambda _: plots.evidence(dprime=1, c=0, k=0), "one of `c` and `k`"),
        (lambda _: plots.evidence(dprime=float("nan"), c=0), "must be a number"),
        (lambda _: plots.evidence(dprime=1, c=0, sigma=0), "at least"),
        (lambda _: plots.evidence(hit_rate=1, false_alarm_rate=0.2), "between 0 and 1"),
        (lambda _: plots.evidence(1.5, 0.2), "go by name"),
        (lambda fit: fit.plot.evidence(dprime=1), "either a fit or bare numbers"),
        (lambda fit: fit.plot.evidence("id"), "has room for 12"),
        (lambda fit: fit.plot.evidence("item"), "only one distribution"),
        (lambda fit: fit.plot.sdt("id"), "caterpillar"),
        (lambda fit: fit.plot.joint(criterion="beta"), "cannot be `beta`"),
        (lambda fit: fit.plot.caterpillar("iid"), "did you mean `id`"),
        (lambda fit: fit.plot.traces("bb"), "no parameter's name"),
        (lambda fit: fit.plot.traces("r_id"), "room for 48"),
        (lambda fit: plots.half_eye(fit.reliability("id")), "table of estimates"),
    ],
)
def test_mistakes(draw, message):
    with pytest.raises(Error, match=message):
        draw(fit_of("glmm", people=100))
