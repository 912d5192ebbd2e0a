import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, stats

import sdtlang
from sdtlang import Error, SdtWarning
from sdtlang.classical import outcomes
from tests.shared import SHARED, needs_shared

z = stats.norm.ppf
TRIALS = pd.DataFrame({"old": [1, 1, 0, 0], "say": [1, 0, 1, 0], "n": [40, 10, 15, 60]})
ANSWERS = {"response": "say", "signal": "old", "count": "n"}


def of_counts(*rows, **options):
    frame = pd.DataFrame(rows, columns=list("hmfr")).reset_index()
    return sdtlang.measures(frame, counts="h,m,f,r", by="index", **options)


def test_every_measure_of_a_worked_example():
    row = sdtlang.measures(TRIALS, **ANSWERS).iloc[0].to_dict()
    se = np.sqrt((0.16 / 50 + 0.16 / 75) / stats.norm.pdf(z(0.8)) ** 2)
    assert row == approx(
        {
            "hits": 40,
            "misses": 10,
            "false_alarms": 15,
            "correct_rejections": 60,
            "hit_rate": 0.8,
            "false_alarm_rate": 0.2,
            "specificity": 0.8,
            "corrected": False,
            "dprime": 1.6832425,
            "c": 0,
            "k": 0.8416212,
            "dprime_se": se,
            "c_se": se / 2,
            "accuracy": 0.8,
            "balanced_accuracy": 0.8,
            "beta": 1,
            "log_beta": 0,
            "z_hit_rate": 0.8416212,
            "z_false_alarm_rate": -0.8416212,
            "a_prime": 0.875,
            "b_double_prime": 0,
            "diagnosticity": 4,
            "positive_likelihood_ratio": 4,
            "negative_likelihood_ratio": 0.25,
            "positive_predictive_value": 40 / 55,
            "negative_predictive_value": 60 / 70,
        }
    )


def test_bias_has_one_sign_above_and_below_chance():
    above, below, level = of_counts([6, 4, 1, 9], [1, 9, 6, 4], [3, 7, 3, 7]).to_dict("records")
    assert above["beta"] == approx(stats.norm.pdf(z(0.6)) / stats.norm.pdf(z(0.1)))
    assert above["c"] == below["c"] == approx(0.5141022)
    assert above["b_double_prime"] == below["b_double_prime"] == approx(0.15 / 0.33)
    assert above["a_prime"] == approx(1 - below["a_prime"]) == approx(0.5 + 0.75 / 2.16)
    assert level["a_prime"] == 0.5


def test_predictive_values_at_a_base_rate():
    row = of_counts([9, 1, 2, 8], base_rate=0.01).iloc[0]
    assert row["positive_predictive_value"] == approx(0.009 / (0.009 + 0.198))
    assert row["negative_predictive_value"] == approx(0.792 / (0.792 + 0.001))


@pytest.mark.parametrize(
    ("correction", "dprimes", "flags"),
    [
        ("extreme", [z(0.95) - z(1 / 40), z(0.7) - z(0.25)], [True, False]),
        ("loglinear", [z(10.5 / 11) - z(0.5 / 21), z(7.5 / 11) - z(5.5 / 21)], [True, True]),
        ("none", [np.inf, z(0.7) - z(0.25)], [False, False]),
    ],
)
def test_corrections_touch_only_z_scores(correction, dprimes, flags):
    table = of_counts([10, 0, 0, 20], [7, 3, 5, 15], correction=correction)
    assert table["dprime"].tolist() == approx(dprimes)
    assert table["corrected"].tolist() == flags
    assert table["hit_rate"].tolist() == [1, 0.7]


@pytest.mark.parametrize("correction", ["extreme", "loglinear", "none"])
def test_no_signal_trials_give_no_dprime(correction):
    with pytest.warns(SdtWarning, match="undefined for `0`"):
        table = of_counts([0, 0, 2, 8], [5, 5, 2, 8], correction=correction)
    assert table["dprime"].isna().tolist() == [True, False]


def test_standard_errors_match_the_spread_of_simulated_people():
    random = np.random.default_rng(1)
    hits, alarms = random.binomial(400, 0.85, 4000), random.binomial(200, 0.3, 4000)
    table = of_counts(*np.column_stack([hits, 400 - hits, alarms, 200 - alarms]))
    for name in ("dprime", "c"):
        assert table[f"{name}_se"].mean() == approx(table[name].std(), rel=0.04)


@pytest.mark.parametrize("alternatives", [2, 3, 4, 8, 20])
def test_forced_choice_inverts_the_integral(alternatives):
    def accuracy(dprime):
        def integrand(x):
            return stats.norm.pdf(x - dprime) * stats.norm.cdf(x) ** (alternatives - 1)

        return integrate.quad(integrand, -10, 15)[0]

    frame = pd.DataFrame({"id": [1, 2, 3], "right": [3, 70, 100], "wrong": [97, 30, 0]})
    table = sdtlang.measures(frame, counts="right,wrong", alternatives=alternatives, by="id")
    assert [accuracy(d) for d in table["dprime"]] == approx([0.03, 0.7, 0.995], abs=1e-6)


def test_two_alternatives_from_trials():
    row = sdtlang.measures(TRIALS, correct="say == old", count="n", alternatives=2).iloc[0]
    assert row["dprime"] == approx(np.sqrt(2) * z(0.8))
    assert row["dprime_se"] == approx(np.sqrt(2 * 0.16 / 125) / stats.norm.pdf(z(0.8)))


def test_summaries_are_t_tests_within_each_group():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.integers(1, 20, (12, 4)), columns=list("hmfr"))
    frame = frame.assign(id=range(12), group=list("ba") * 6)
    people = sdtlang.measures(frame, counts="h,m,f,r", by=["group", "id"])
    table = sdtlang.measures(frame, counts="h,m,f,r", by="group", across="id", level=0.9)
    row = table.set_index(["group", "measure"]).loc["b", "accuracy"]
    test = stats.ttest_1samp(people.query("group == 'b'")["accuracy"], 0.5)
    expected = [6, test.statistic, test.pvalue, *test.confidence_interval(0.9)]
    assert row[["n", "t", "p", "lower", "upper"]].tolist() == approx(expected)


def test_outcomes_label_every_row_that_has_one():
    frame = pd.DataFrame({"old": [1, 1, 0, 0, 1], "say": ["yes", "no", "yes", "no", None]})
    labels = outcomes(frame, response="say", signal="old")["outcome"]
    assert labels[:4].tolist() == ["hit", "miss", "false_alarm", "correct_rejection"]
    assert pd.isna(labels[4])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["B", "a", "b c", "10"], ["10", "a", "B", "b c"]),
        ([10.0, 9.0, -1.0, 2.0], [-1, 2, 9, 10]),
        (pd.Categorical(list("xyzx"), list("zwyx")), ["z", "y", "x"]),
    ],
)
def test_groups_are_in_a_models_order(values, expected):
    frame = TRIALS.merge(pd.DataFrame({"g": values}), how="cross")
    assert sdtlang.measures(frame, **ANSWERS, by="g")["g"].tolist() == expected


def test_levels_that_look_alike_are_pointed_out():
    frame = pd.concat([TRIALS.assign(c="Bogus"), TRIALS.assign(c="bogus ")])
    with pytest.warns(SdtWarning, match="differ only in case or spacing"):
        table = sdtlang.measures(frame, **ANSWERS, by="c")
    assert table["by_c"].tolist() == ["Bogus", "bogus "]


def test_only_the_columns_in_use_drop_rows():
    frame = pd.concat([TRIALS, TRIALS.assign(say=np.nan)]).assign(rt=np.nan)
    table = sdtlang.measures(frame, **ANSWERS)
    assert table["hits"][0] == 40
    assert "dropped 4 of 8 rows: `say`" in table.attrs["notes"][0].message


def test_time_outs_are_not_answers():
    frame = pd.DataFrame({"is old": [1, 1, 0, 0, 1], "key": ["j", "f", "j", "f", "None"]})
    options = {"response": 'key == "j"', "signal": "is old"}
    with pytest.raises(Error, match="time-outs"):
        sdtlang.measures(frame, **options)
    assert sdtlang.measures(frame, **options, filter='key != "None"')["misses"][0] == 1


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"say": ["lie", "truth"] * 2}, {}, """'say == "lie"'"""),
        ({"say": [0, 1, 2, 1]}, {}, "must have two values"),
        ({"say": [1, 2, 3, 4]}, {}, "'say >= 3'"),
        ({"say": ["0", "1", ".", "1"]}, {}, "data row 3 has `.`"),
        ({"old": 1}, {}, "no noise trials"),
        ({"n": [1, 2, -1, 4]}, {}, "whole number.*data row 3"),
        ({"n": [1, 0.5, 1, 4]}, {}, "whole number.*data row 2"),
        ({}, {"by": "olde"}, "did you mean `old`"),
        ({}, {"signal": None}, "give either"),
        ({}, {"counts": "n,n,n,n"}, "give either"),
        ({}, {"alternatives": 4}, "forced choice takes"),
        ({}, {"correction": "log-linear"}, "did you mean `loglinear`"),
        ({}, {"level": 95}, "between 0 and 1"),
    ],
)
def test_mistakes(columns, options, message):
    with pytest.raises(Error, match=message):
        sdtlang.measures(TRIALS.assign(**columns), **{**ANSWERS, **options})


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ("hits,fa,misses,cr", {}, "`fa` in the place of misses"),
        ("n_Hit,n_Miss,n_CR,n_FA", {}, "`n_CR` in the place of false alarms"),
        ("TP,FP,TN,FN", {}, "`FP` in the place of misses"),
        ("wrong,right", {"alternatives": 2}, "`wrong` in the place of correct answers"),
    ],
)
def test_counts_out_of_order_are_refused(names, options, message):
    frame = pd.DataFrame({name: [5] for name in names.split(",")})
    with pytest.raises(Error, match=message):
        sdtlang.measures(frame, counts=names, **options)


def test_a_table_with_notes_can_be_saved(tmp_path):
    table = sdtlang.measures(TRIALS, **ANSWERS)
    table.to_parquet(tmp_path / "table.parquet")
    again = pd.read_parquet(tmp_path / "table.parquet")
    assert again.equals(table)
    assert again.attrs["notes"] == [str(note) for note in table.attrs["notes"]] != []


@needs_shared
@pytest.mark.parametrize("file", ["deception.csv", "deception.rds"])
def test_the_published_deception_figures(file):
    def measures(**options):
        return sdtlang.measures(
            SHARED / "data" / file, response="sayLie", signal="isLie", **options
        )

    assert measures().iloc[0, :4].tolist() == [862, 1258, 866, 1254]
    people = measures(by="Participant").set_index("Participant")[["dprime", "c"]].round(3)
    assert people.loc[["p001", "p004"]].to_numpy().tolist() == [[-0.128, -0.190], [1.156, 0.704]]
    means = (
        measures(across="Participant")
        .set_index("measure")[["mean", "lower", "upper", "t"]]
        .round(3)
    )
    assert means.loc["accuracy"].tolist() == [0.499, 0.482, 0.516, -0.111]
    assert means.loc["dprime"].tolist() == [0.007, -0.085, 0.100, 0.157]
    assert means.loc["c"].tolist()[:3] == [0.247, 0.206, 0.288]
