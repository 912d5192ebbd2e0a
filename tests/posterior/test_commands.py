"""Each command gives its function's table, from a saved fit."""

import io
from dataclasses import replace

import pandas as pd
import pytest

import sdtlang
from sdtlang import posterior
from sdtlang.cli import main
from sdtlang.errors import Note
from tests.shared import EXAMPLES, SHARED, needs_shared


@pytest.fixture(scope="module")
def path(lies_fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("answers") / "lies.nc"
    lies_fit.save(path)
    return str(path)


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("summary --effects --level 0.9", {"effects": True, "level": 0.9}),
        ("sdt --by Training,LieType --rope 0.1", {"by": ["Training", "LieType"], "rope": 0.1}),
        (
            "sdt --at Training=None --at Training=Bogus "
            "--partial 0.1 --base-rate 0.2 --interval hdi",
            {
                "at": {"Training": ["None", "Bogus"]},
                "partial": 0.1,
                "base_rate": 0.2,
                "interval": "hdi",
            },
        ),
        (
            "sdt --average population --quantities c,k",
            {"average": "population", "quantities": ["c", "k"]},
        ),
        (
            "contrast Training --by LieType --rope=-0.1,0.2",
            {"factor": "Training", "by": "LieType", "rope": (-0.1, 0.2)},
        ),
        ("contrast Training,LieType", {"factor": ["Training", "LieType"]}),
        ("contrast Training --reference Bogus", {"factor": "Training", "reference": "Bogus"}),
        (
            "contrast Training --weights None=-2,Bogus=1,Emotion=1",
            {"factor": "Training", "weights": [-2, 1, 1]},
        ),
        (
            "hypothesis c()>0 dprime()>0 --alpha 0.1",
            {"hypotheses": ["c()>0", "dprime()>0"], "alpha": 0.1},
        ),
        ("curve --z --false-alarm-rates 0.1,0.5", {"z": True, "false_alarm_rates": [0.1, 0.5]}),
        ("variance", {}),
        ("spread --group Participant", {"group": "Participant"}),
        ("reliability --group Stimulus", {"group": "Stimulus"}),
        ("predict --groups Participant", {"groups": "Participant"}),
        ("predictive --prior --draws 2 --seed 3", {"prior": True, "draws": 2, "seed": 3}),
        ("check-rates --by Training", {"by": "Training"}),
        ("loo", {}),
    ],
)
def test_commands(path, capsys, arguments, options):
    command, *rest = arguments.split()
    assert main([command, path, *rest, "--format", "csv"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = getattr(posterior, command.replace("-", "_"))(sdtlang.load(path), **options)
    numbers = expected.select_dtypes("number")
    assert list(printed) == list(expected)
    assert printed[list(numbers)].to_numpy(float) == pytest.approx(
        numbers.to_numpy(float), nan_ok=True
    )


def test_new_data_from_a_file(path, tmp_path, capsys):
    trials = pd.read_csv(EXAMPLES / "lies.csv", keep_default_na=False)[:3]
    trials.assign(Participant="visitor").to_csv(tmp_path / "new.csv", index=False)
    arguments = ["predict", path, str(tmp_path / "new.csv"), "--format", "csv"]
    assert main(arguments) == 2
    assert "--new-levels" in capsys.readouterr().err
    assert main([*arguments, "--new-levels"]) == 0
    assert len(pd.read_csv(io.StringIO(capsys.readouterr().out))) == 3


def test_compare(lies_fit, path, tmp_path, capsys):
    lies_fit.save(tmp_path / "again.nc")
    assert main(["compare", path, str(tmp_path / "again.nc"), "--format", "csv"]) == 0
    assert list(pd.read_csv(io.StringIO(capsys.readouterr().out)).elpd_diff) == [0, 0]


@pytest.mark.filterwarnings("error::sdtlang.SdtWarning")
def test_a_caution_is_printed_once(lies_fit, tmp_path, capsys):
    caution = Note("something is amiss", warning=True)
    replace(lies_fit, notes=(caution,)).save(tmp_path / "doubtful.nc")
    assert main(["sdt", str(tmp_path / "doubtful.nc")]) == 0
    assert capsys.readouterr().err.count("warning: something is amiss") == 1


@needs_shared
def test_the_published_hypothesis_test():
    model, data = SHARED / "reference/lies_training.sdt", SHARED / "data/deception.csv"
    fit = sdtlang.fit(model, data, seed=1, progress=False)
    row = posterior.hypothesis(fit, "TrainingEmotion < 0").iloc[0]
    # The published figures have two decimals, and Monte Carlo error of their own.
    assert [row["mean"], row.lower, row.upper] == pytest.approx([-0.05, -0.16, 0.05], abs=0.015)
    assert row.probability == pytest.approx(0.80, abs=0.03)
