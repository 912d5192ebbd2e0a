"""The reference grid, on designs where a careless one gives wrong answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from sdtlang import Error
from sdtlang.posterior import contrast, sdt
from tests.posterior.made import crossed, made, means, some

OLD = crossed(old=[0, 1])
CELLS = crossed(old=[0, 1], g=[0, 1])
KINDS = crossed(cond=["new", "strong", "weak"], g="ab")
AGES = crossed(old=[0, 1], age=[20, 30, 70])
LAGS = pd.concat(
    [crossed(old=[0], lag=[0, 0, 0, 0]), crossed(old=[1], lag=[1, 2, 6])], ignore_index=True
)
SIGNED = crossed(old=[0, 1], size=[1, 2, 3]).eval("signed = (2 * old - 1) * size")
WORDS = pd.concat([crossed(old=[0], word="st"), crossed(old=[1], word="uv")], ignore_index=True)
NONLINEAR = "y ~ Phi(d * x - b)\nd + b ~ 1\n"


@pytest.mark.parametrize(
    ("model", "frame", "values"),
    [
        ("y ~ old\nsignal(old)", OLD, {"Intercept": -0.66, "old": 1.06}),
        ("y ~ x\nx = old - 0.5\nsignal(old)", OLD, {"Intercept": -0.13, "x": 1.06}),
        ("y ~ x\nsignal(old)", OLD.eval("x = 2 * old - 1"), {"Intercept": -0.13, "x": 0.53}),
        ("y ~ x\nsignal(old)", OLD.eval("x = 1 - old"), {"Intercept": 0.4, "x": -1.06}),
        ("y ~ 0 + factor(old)\nsignal(old)", OLD, {"factorold0": -0.66, "factorold1": 0.4}),
        (
            "y ~ old\nsignal(old)\ncontrasts(old) = contr.sum",
            OLD,
            {"Intercept": -0.13, "old1": -0.53},
        ),
        (NONLINEAR, crossed(x=[0, 1]), {"d_Intercept": 1.06, "b_Intercept": 0.66}),
        (NONLINEAR, crossed(x=[-0.5, 0.5]), {"d_Intercept": 1.06, "b_Intercept": 0.13}),
        (NONLINEAR, crossed(x=[-1, 1]), {"d_Intercept": 0.53, "b_Intercept": 0.13}),
        ("y ~ 1 - Phi(b - d * old)\nd + b ~ 1", OLD, {"d_Intercept": 1.06, "b_Intercept": 0.66}),
        ("y ~ sdt(old)", OLD, {"dprime_Intercept": 1.06, "criterion_Intercept": 0.13}),
        (
            "y ~ sdt(old, origin = noise)",
            OLD,
            {"dprime_Intercept": 1.06, "criterion_Intercept": 0.66},
        ),
        (
            "counts(hits = h, misses = m, false_alarms = m, correct_rejections = h) ~ sdt()",
            pd.DataFrame({"h": [9], "m": [3]}),
            {"dprime_Intercept": 1.06, "criterion_Intercept": 0.13},
        ),
    ],
)
def test_every_coding_gives_the_same_quantities(model, frame, values):
    expected = {"dprime": 1.06, "c": 0.13, "k": 0.66, "hit_rate": norm.cdf(0.4)}
    expected |= {"false_alarm_rate": norm.cdf(-0.66), "auc": norm.cdf(1.06 / 2**0.5)}
    assert means(sdt(made(model, frame, values))) == pytest.approx(expected)


# Each is a model, its data, its parameters, the request, and some of the answers.
DESIGNS = {
    "a signed strength in the data keeps its sign": (
        "y ~ signed\nsignal(old)",
        SIGNED,
        {"signed": 0.5},
        {},
        {"dprime": 2, "c": 0},
    ),
    "each signed strength is set against its opposite": (
        "y ~ signed\nsignal(signed > 0)",
        SIGNED,
        {"signed": 0.5},
        {"by": "signed"},
        {"dprime 1": 1, "dprime 3": 3, "c 1": 0, "c 3": 0},
    ),
    "`at` picks a kind of noise": (
        "y ~ 0 + cond\nsignal(cond %in% c('strong', 'weak'))",
        crossed(cond=["lure", "new", "strong", "weak"]),
        {"condlure": 0.5, "condnew": -1, "condweak": 1},
        {"at": {"cond": ["new", "weak"]}},
        {"dprime weak": 2, "k weak": 1},
    ),
    "a factor made from two numbers": (
        "y ~ old * total\ntotal = a + b\nsignal(old)",
        crossed(old=[0, 1], a=[0, 2, 4], b=[0, 2, 4]),
        {"old:total": 0.25},
        {"by": "total"},
        {"dprime 2": 0.5, "dprime 8": 2},
    ),
    "a studied word has a d′ in a GLMM": (
        "y ~ old + (0 + old | word)\nsignal(old)",
        WORDS,
        {"old": 1, "r_word[u,old]": 0.5},
        {"by": "word"},
        {"dprime u": 1.5, "dprime v": 1},
    ),
    "and in a nonlinear formula": (
        "y ~ Phi(d * old - b)\nd ~ (1 | word)\nb ~ 1",
        WORDS,
        {"d_Intercept": 1, "r_word__d[u,Intercept]": 0.5},
        {"by": "word"},
        {"dprime u": 1.5, "dprime v": 1},
    ),
    "a product in the data follows its factors": (
        "y ~ old + g + both\nsignal(old)",
        CELLS.eval("both = old * g"),
        {"old": 1, "g": 0.4, "both": 2},
        {"by": "g"},
        {"dprime 0": 1, "dprime 1": 3, "k 0": 0, "k 1": -0.4},
    ),
    "so does a product of centred factors": (
        "y ~ old + g + both\nsignal(old)",
        CELLS.eval("both = (old - 0.5) * (g - 0.5)"),
        {"old": 1, "g": 0.4, "both": 2},
        {"by": "g"},
        {"dprime 0": 0, "dprime 1": 2},
    ),
    "and a product with three values": (
        "y ~ old + g + both\nsignal(old)",
        CELLS.eval("both = (old - 0.5) * g"),
        {"old": 1, "both": 2},
        {"by": "g"},
        {"dprime 0": 1, "dprime 1": 3},
    ),
    "a product with a covariate is replayed": (
        "y ~ old + age + both\nboth = old * age\nsignal(old)",
        AGES,
        {"old": 1, "both": 0.1},
        {},
        {"dprime": 5},
    ),
    "a square is of the mean": (
        "y ~ old + age + square\nsquare = age^2\nsignal(old)",
        AGES,
        {"square": 0.001},
        {},
        {"k": -1.6},
    ),
    "the mean counts trials": (
        "y | weights(n) ~ old * age\nsignal(old)",
        AGES.eval("n = 1 + 7 * (age == 20)"),
        {"old:age": 0.1},
        {},
        {"dprime": 2.6},
    ),
    "a split covariate is a factor": (
        "y ~ old * elder\nelder = age > 50\nsignal(old)",
        AGES,
        {"old:elderTRUE": 1},
        {},
        {"dprime": 0.5},
    ),
    "a derived factor can split the table": (
        "y ~ old * age\nelder = age > 50\nsignal(old)",
        AGES,
        {"old:age": 0.1},
        {"by": "elder"},
        {"dprime FALSE": 2.5, "dprime TRUE": 7},
    ),
    "merged levels count once": (
        "y ~ old * treated\ntreated = g != 'a'\nsignal(old)",
        crossed(old=[0, 1], g="abc"),
        {"old:treatedTRUE": 1},
        {},
        {"dprime": 0.5},
    ),
    "relabelled levels are asked for by their labels": (
        "y ~ old * g\ng = factor(g, labels = c('low', 'high'))\nsignal(old)",
        CELLS,
        {"old:ghigh": 1},
        {"at": {"g": "high"}},
        {"dprime high": 1},
    ),
    "a number with few values can split the table": (
        "y ~ old * age\nsignal(old)",
        AGES,
        {"old:age": 0.1},
        {"by": "age"},
        {"dprime 20": 2, "dprime 30": 3, "dprime 70": 7},
    ),
    "a number made a factor has equal weights": (
        "y ~ old * factor(age)\nsignal(old)",
        AGES,
        {"old:factorage70": 3},
        {},
        {"dprime": 1},
    ),
    "so has a monotonic one": (
        "y ~ sdt(old)\ndprime ~ mo(dose)",
        crossed(old=[0, 1], dose=[0, 1, 2, 2]),
        {"bsp_dprime_modose": 1.5, "simo_dprime_modose1[1]": 1},
        {},
        {"dprime": 2},
    ),
    "a derived number can be given": (
        "y ~ old * z\nz = scale(age)\nsignal(old)",
        AGES,
        {"old": 1, "old:z": 0.5},
        {"at": {"z": [-1, 2]}},
        {"dprime -1": 0.5, "dprime 2": 2},
    ),
    "or have a slope": (
        "y ~ old * z\nz = log(age)\nsignal(old)",
        AGES,
        {"old:z": 0.5},
        {"slope": "z"},
        {"dprime": 0.5},
    ),
    "a rescaled column is given in the data's units": (
        "y ~ old * age\nage = age / 10\nsignal(old)",
        AGES,
        {"old:age": 1},
        {"at": {"age": 25}},
        {"dprime 25": 2.5},
    ),
    "a two-valued number can be set between its values": (
        "y ~ old * g\nsignal(old)",
        CELLS,
        {"old:g": 1},
        {"at": {"g": 0.25}},
        {"dprime 0.25": 0.25},
    ),
    "polynomials are replayed": (
        "y ~ old + poly(age, 2)\nsignal(old)",
        AGES,
        {"old": 1, "polyage21": 1},
        {},
        {"dprime": 1, "k": 0},
    ),
    "each kind of signal has its own d′": (
        "y ~ cond * g\nsignal(cond != 'new')",
        KINDS,
        {"Intercept": -1, "condstrong": 2, "condweak": 1, "gb": 0.5, "condweak:gb": 0.4},
        {"by": "g"},
        {"dprime a strong": 2, "dprime a weak": 1, "dprime b weak": 1.4, "k b strong": 0.5},
    ),
    "also when the signal is a column of its own": (
        "y ~ cond\nsignal(old)",
        KINDS.assign(old=KINDS.cond != "new"),
        {"condstrong": 2, "condweak": 1},
        {"by": "cond"},
        {"dprime strong": 2, "dprime weak": 1},
    ),
    "each kind of noise has its own d′": (
        "y ~ cond\nsignal(cond == 'strong')",
        KINDS,
        {"condstrong": 2, "condweak": 0.5},
        {"by": "cond"},
        {"dprime new": 2, "dprime weak": 1.5},
    ),
    "cells named by one factor": (
        "y ~ 0 + cell\ncell = paste0(g, old)\nsignal(old)",
        crossed(old=[0, 1], g="ab"),
        {"cella0": -1, "cella1": 1, "cellb0": 0.25, "cellb1": 0.75},
        {"by": "g"},
        {"dprime a": 2, "dprime b": 0.5},
    ),
    "a lag that is zero on noise trials stays zero": (
        "y ~ old + lag\nsignal(old)",
        LAGS,
        {"Intercept": -1, "old": 2, "lag": -0.1},
        {},
        {"dprime": 1.7, "k": 1},
    ),
    "also when it is given": (
        "y ~ old + lag\nsignal(old)",
        LAGS,
        {"Intercept": -1, "old": 2, "lag": -0.1},
        {"at": {"lag": 10}},
        {"dprime 10": 1, "k 10": 1},
    ),
    "and when it has two values": (
        "y ~ old + lag\nsignal(old)",
        pd.concat([crossed(old=[1], lag=[1, 0]), crossed(old=[0], lag=[0])]),
        {"Intercept": -1, "old": 2, "lag": -1},
        {"at": {"lag": 0.5}},
        {"dprime 0.5": 1.5, "k 0.5": 1},
    ),
    "a lag that is missing on noise trials": (
        "y ~ sdt(old, origin = noise)\ndprime ~ lag",
        LAGS.replace({"lag": {0: np.nan}}),
        {"dprime_Intercept": 2, "dprime_lag": -0.1, "criterion_Intercept": 1},
        {},
        {"dprime": 1.7, "k": 1},
    ),
    "a factor that is missing on noise trials": (
        "y ~ sdt(old, origin = noise)\ndprime ~ lag",
        LAGS.assign(lag=LAGS.lag.map({1: "near", 2: "near", 6: "far"})),
        {"dprime_Intercept": 1, "dprime_lagnear": 1},
        {"by": "lag"},
        {"dprime far": 1, "dprime near": 2},
    ),
    "a strength that is the signal": (
        "y ~ lag\nsignal(lag > 0)",
        LAGS,
        {"Intercept": -1, "lag": 0.5},
        {},
        {"dprime": 1.5, "k": 1},
    ),
    "counterbalanced lists": (
        "y ~ old + list + set\nsignal(old)",
        crossed(list="ab", set="ab").eval("old = list == set"),
        {"oldTRUE": 1, "listb": 0.6, "setb": 0.2},
        {"by": "list"},
        {"dprime a": 1, "dprime b": 1},
    ),
    "an empty cell is predicted": (
        "y ~ old * (g + h)\nsignal(old)",
        crossed(old=[0, 1], g="ab", h="uv").query("g != 'b' or h != 'v'"),
        {"old:gb": 1, "old:hv": 2},
        {},
        {"dprime": 1.5},
    ),
    "a nested factor follows": (
        "y ~ old * site\nsignal(old)\nnorth = site != 'c'",
        crossed(old=[0, 1], site="abc"),
        {"old:siteb": 1, "old:sitec": 3},
        {"by": "north"},
        {"dprime FALSE": 3, "dprime TRUE": 0.5},
    ),
}


@pytest.mark.parametrize(
    ("model", "frame", "values", "options", "expected"), DESIGNS.values(), ids=DESIGNS
)
def test_designs(model, frame, values, options, expected):
    assert some(sdt(made(model, frame, values), **options), expected) == pytest.approx(expected)


@pytest.fixture(scope="module")
def study():
    frame = crossed(id=["p 1", "p2", "p3", "p4"], word=[1, 2, 3, 4], task="uv")
    frame = frame.query("id != 'p4' or task == 'v'").assign(
        old=lambda f: f.word % 2,
        g=lambda f: np.where(f.id < "p3", "a", "b"),
        age=lambda f: f.id.map({"p 1": 20, "p2": 30, "p3": 45, "p4": 50}),
    )
    model = (
        "y ~ old * (g + task + age) + (old | id) + (1 | word) + (0 + old | id:task)\nsignal(old)"
    )
    values = {"old": 1, "old:gb": 0.5, "old:taskv": 0.2, "old:age": 0.01, "r_id[p.1,old]": 0.3}
    values |= {"r_word[3,Intercept]": 0.25, "r_id:task[p2_v,old]": 0.08}
    return made(model, frame, values)


def test_each_person_is_in_their_own_conditions(study):
    expected = {"dprime p 1": 1.6, "dprime p2": 1.44, "dprime p3": 2.05, "dprime p4": 2.2}
    assert means(sdt(study, "id", quantities="dprime")) == pytest.approx(expected)
    assert (
        len(sdt(study, ["id", "task"], quantities="c"))
        == len(sdt(study, "id:task", quantities="c"))
        == 7
    )


def test_a_stimulus_nested_in_the_signal_has_only_a_criterion(study):
    table = sdt(study, "word")
    assert set(table.quantity) == {"c", "k"}
    assert some(table, ["k 2", "k 3"]) == pytest.approx({"k 2": 0, "k 3": -0.25})
    with pytest.raises(Error, match="has only a criterion"):
        sdt(study, "word", quantities="dprime")


def test_a_stimulus_named_after_the_signal():
    model = "y ~ old + (1 | item)\nitem = paste0(word, old)\nsignal(old)"
    fit = made(model, crossed(old=[0, 1], word="uv"), {"r_item[u1,Intercept]": 1})
    assert list(sdt(fit, "item", quantities="c")["mean"]) == [0, -1, 0, 0]


def test_a_stimulus_that_matters_on_signal_trials_only_has_a_dprime():
    model = "y ~ sdt(old, origin = noise)\ndprime ~ (1 | word)"
    frame = crossed(word=range(4)).eval("old = word % 2")
    fit = made(model, frame, {"dprime_Intercept": 1, "r_word__dprime[3,Intercept]": 0.5})
    assert means(sdt(fit, "word", quantities="dprime")) == {"dprime 1": 1, "dprime 3": 1.5}


def test_a_persons_effects_for_each_side_give_a_dprime():
    model = "y ~ old + (1 | id) + (1 | id:old)\nsignal(old)"
    fit = made(model, crossed(old=[0, 1], id="pq"), {"r_id:old[q_1,Intercept]": 0.5})
    assert list(sdt(fit, "id", quantities="dprime")["mean"]) == [0, 0.5]


def test_a_person_meets_only_their_own_kind_of_signal():
    frame = pd.concat(
        [crossed(id="p", cond=["new", "weak"]), crossed(id="q", cond=["new", "strong"])]
    )
    fit = made(
        "y ~ cond + (1 | id)\nsignal(cond != 'new')", frame, {"condweak": 1, "condstrong": 2}
    )
    assert means(sdt(fit, "id", quantities="dprime")) == {"dprime p weak": 1, "dprime q strong": 2}


def test_a_person_has_their_schools_effect():
    frame = crossed(old=[0, 1], id=range(4)).eval("school = id // 2")
    values = {"r_school[1,Intercept]": 1, "r_id[3,Intercept]": 0.5}
    fit = made("y ~ old + (1 | school) + (1 | id)\nsignal(old)", frame, values)
    assert list(sdt(fit, "id", quantities="k")["mean"]) == [0, 0, -1, -1.5]
    assert list(sdt(fit, "school", quantities="k")["mean"]) == [0, -1]


def test_notes_say_what_was_averaged_held_and_fixed(study):
    notes = " | ".join(note.message for note in sdt(study, "g").notes)
    for part in ("`old` is `1`", "`y` is `1`", "over `task`", "`age` is held", "typical level"):
        assert part in notes
    fixed = sdt(made("y ~ 0 + old\nsignal(old)", OLD, {"old": np.arange(8)}))
    assert [n.message for n in fixed.notes if "fixes" in n.message] == [
        "the formula fixes `k` at 0: it is not estimated"
    ]


def test_a_between_person_factor_cannot_be_compared_within_people(study):
    with pytest.raises(Error, match="do not all occur together within one level of `id`"):
        contrast(study, "g", by="id")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "tsak"}, "did you mean `task`"),
        ({"by": "y"}, "no predictor or grouping factor"),
        ({"by": "old"}, "tells signal from noise"),
        ({"at": {"old": 0.5}}, "old"),
        ({"at": {"g": "c"}}, "no level `c`"),
        ({"at": {"age": "young"}}, "is numeric"),
        ({"at": {"age": []}}, "no value"),
        ({"at": "age"}, "must map"),
        ({"at": {"id": "p4", "task": "u"}}, "no condition"),
        ({"at": {"age": range(20_000)}}, "limit is 50,000"),
        ({"quantities": "dprim"}, "did you mean `dprime`"),
        ({"quantities": "ppv"}, "needs a value for `base_rate`"),
        ({"partial": 2}, "between 0 and 1"),
        ({"quantities": "auc", "average": "population"}, "does not follow"),
    ],
)
def test_mistakes(study, options, message):
    with pytest.raises(Error, match=message):
        sdt(study, **options)


def test_a_number_with_many_values_needs_some_chosen():
    fit = made("y ~ old * age\nsignal(old)", crossed(old=[0, 1], age=range(60)), {})
    with pytest.raises(Error, match="--at age=15,45"):
        sdt(fit, "age")


def test_a_mean_that_changes_a_factor_is_refused():
    model = "y ~ old * far + x\nfar = abs(x) > 1\nsignal(old)"
    fit = made(model, crossed(old=[0, 1], x=[-2, 0, 2]), {"old:farTRUE": 1})
    with pytest.raises(Error, match="`x` has no mean that fits each level of `far`"):
        sdt(fit)
    assert list(sdt(fit, at={"x": [0, 2]}, quantities="dprime")["mean"]) == [0, 1]


def test_without_a_signal_the_line_to_add_is_shown():
    with pytest.raises(Error, match=r"signal\(old\)"):
        sdt(made("y ~ old", OLD, {}))


@pytest.mark.parametrize("options", [{"at": {"signed": 2}}, {"slope": "signed"}])
def test_a_signed_strength_cannot_have_one_value_on_both_sides(options):
    with pytest.raises(Error, match="tied to the signal"):
        sdt(made("y ~ signed\nsignal(old)", SIGNED, {}), **options)


@pytest.mark.parametrize("definition", ["age * old", "age ** 2"])
def test_a_covariate_cannot_move_without_one_that_was_made_from_it(definition):
    frame = crossed(old=[0, 1], age=[1, 2, 4, 5, 9]).eval(f"made = {definition}")
    fit = made("y ~ old + age + made\nsignal(old)", frame, {"old": 1})
    for options in ({"at": {"age": 3}}, {"slope": "age"}):
        with pytest.raises(Error, match="`made` follows from `age`"):
            sdt(fit, **options)
    assert sdt(fit, at={"age": 3, "made": 9}, quantities="dprime")["mean"].item() == 1
