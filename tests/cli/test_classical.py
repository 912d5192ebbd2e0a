import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sdtlang import classical
from sdtlang.cli import main

MEASURES = "measures t.csv --response 'rating > 2' --signal old"
ROC = "roc t.csv --score rating --signal old --by task --replicates 100"


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = pd.MultiIndex.from_product(
        [range(10), ["a", "b"], [0, 1] * 10], names=["id", "task", "old"]
    )
    frame = cells.to_frame(index=False)
    frame["rating"] = np.digitize(np.random.default_rng(1).normal(frame["old"]), [-0.5, 0, 0.5, 1])
    frame.to_csv("t.csv", index=False)


def measures(**options):
    return classical.measures("t.csv", response="rating > 2", signal="old", **options)


def curves(**options):
    return classical.roc_curves(
        "t.csv", score="rating", signal="old", by="task", replicates=100, **options
    )


COMMANDS = {
    f"{MEASURES} --by task,id --correction loglinear": lambda: measures(
        by=["task", "id"], correction="loglinear"
    ),
    f"{MEASURES} --by task --across id --level 0.9": lambda: measures(
        by="task", across="id", level=0.9
    ),
    f"{MEASURES} --filter 'id > 4' --base-rate 0.1": lambda: measures(
        filter="id > 4", base_rate=0.1
    ),
    f"{MEASURES} --outcomes": lambda: classical.outcomes(
        "t.csv", response="rating > 2", signal="old"
    ),
    "measures t.csv --correct old --alternatives 3": lambda: classical.measures(
        "t.csv", correct="old", alternatives=3
    ),
    ROC: lambda: curves().auc(),
    f"{ROC} --partial 0.2 --smallest 0.6 --seed 0": lambda: curves(seed=0).auc(
        partial=0.2, smallest=0.6
    ),
    f"{ROC} --table points": lambda: curves().points(),
    f"{ROC} --table thresholds": lambda: curves().thresholds(),
    f"{ROC} --table band --at 0.1,0.5": lambda: curves().band(at=[0.1, 0.5]),
    f"{ROC} --table compare --participant id --power 0.9": lambda: curves(participant="id").compare(
        power=0.9
    ),
    f"{ROC} --table binormal --method proc": lambda: curves().binormal(method="proc"),
    f"{ROC} --table power --one-sided": lambda: curves().power(one_sided=True),
    "roc-power --auc 0.7 --power 0.8 --ratio 2": lambda: classical.roc_power(
        auc=0.7, power=0.8, ratio=2
    ),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_prints_pythons_table_alone(command, capsys):
    assert main([*shlex.split(command), "--format", "csv"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = COMMANDS[command]()
    pd.testing.assert_frame_equal(printed, expected, check_dtype=False, check_categorical=False)


def test_the_readable_table_is_short_unless_all_is_asked_for(capsys):
    for extra, shown in {"": False, "--all": True}.items():
        main(shlex.split(f"{MEASURES} {extra}"))
        out, err = capsys.readouterr()
        assert "dprime" in out and ("a_prime" in out) == shown
        assert "signal trials are those where `old` is `1`" in err


def test_figures_are_written_by_suffix():
    assert main(shlex.split(f"{ROC} --table points --partial 0.1 --plot a.png --zroc b.pdf")) == 0
    assert main(shlex.split(f"{MEASURES} --by task --across id --plot c.svg")) == 0
    starts = [Path(name).read_bytes()[:4] for name in ("a.png", "b.pdf", "c.svg")]
    assert starts == [b"\x89PNG", b"%PDF", b"<?xm"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("measures t.csv", "give either"),
        ("measures t.csv --counts id,old", "must name 4 columns"),
        ("measures t.csv --outcomes", "needs --response"),
        (f"{MEASURES} --colour task", "--colour has no effect"),
        (f"{ROC} --table points --smallest 0.6", "--smallest has no effect"),
        (f"{ROC} --zroc z.doc", "format"),
        ("roc t.csv --score ratng --signal old", "did you mean `rating`"),
        ("roc t.csv --score rating --signal 'old =='", "signal:1:"),
        ("roc t.csv --score rating --signal old --table compare", "only one curve"),
    ],
)
def test_mistakes_exit_with_2(command, message, capsys):
    assert main(shlex.split(command)) == 2
    out, err = capsys.readouterr()
    assert out == "" and message in err
