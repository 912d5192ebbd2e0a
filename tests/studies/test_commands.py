import io
import shlex

import pandas as pd
import pytest

import sdtlang
from sdtlang.cli import main
from tests.studies.cases import BUILT_IN, GROUPS, VALUES

DESIGN = "m.sdt --participants id=8 --trials 40 --between group=b,a --seed 1"
GIVEN = "--values 'dprime(b) = 1; dprime(a) = 1.6; c = 0.2' "
GIVEN += "--values 'sd(dprime) = 0.4; sd(c) = 0.25; cor(dprime, c) = 0.5'"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.sdt").write_text(BUILT_IN)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


def test_simulate_prints_what_python_returns(run):
    data = sdtlang.simulate(BUILT_IN, values=VALUES, participants=8, trials=40, seed=1, **GROUPS)
    assert run(f"simulate {DESIGN} {GIVEN}") == (0, data.to_csv(index=False), "")


def test_simulate_replaces_a_file_only_when_told_to(run, tmp_path):
    (path := tmp_path / "data.csv").write_text("real data")
    line = f"simulate {DESIGN} --values prior -o data.csv"
    status, _, said = run(line)
    assert (status, path.read_text()) == (2, "real data")
    assert "--force" in said
    assert run(f"{line} --force")[0] == run(line)[0] == 0
    assert len(pd.read_csv(path)) == 320


def test_simulate_takes_a_saved_fit(run, lies_fit):
    lies_fit.save("lies.nc")
    status, printed, _ = run("simulate lies.nc")
    assert (status, len(printed.splitlines())) == (0, 1921)


def test_power_prints_a_table_and_draws_it(run, tmp_path):
    options = "--contrast group --quantities dprime,c --rope 0.1 --replicates 2 --workers 1"
    status, printed, _ = run(f"power {DESIGN} {GIVEN} {options} --format csv --plot p.svg")
    table = pd.read_csv(io.StringIO(printed))
    assert status == 0
    assert dict(zip(table.quantity, table.truth, strict=True)) == pytest.approx(
        {"dprime": 0.6, "c": 0}
    )
    assert {"power", "outside_rope", "inside_rope", "width", "bias", "coverage"} < set(table)
    assert (tmp_path / "p.svg").stat().st_size


def test_calibrate_gives_its_verdict_as_its_status(run, tmp_path):
    (tmp_path / "one.sdt").write_text("y ~ sdt(x)")
    line = "calibrate one.sdt --trials 40 --replicates 12 --workers 1 -o ranks.jsonl"
    status, printed, _ = run(line)
    assert (status, "Calibration passed" in printed) == (0, True)
    heading = (tmp_path / "ranks.jsonl").read_text().splitlines()[0]
    lowest = (f'["1/{n}", {{"ranks": [0, 0, 0], "doubtful": false}}]' for n in range(12))
    (tmp_path / "ranks.jsonl").write_text("\n".join([heading, *lowest]))
    status, printed, _ = run(line)
    assert (status, "Calibration FAILED" in printed) == (1, True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"simulate {DESIGN}", "no values"),
        (f"simulate {DESIGN} --values 'c = ('", "the values:1"),
        (f"simulate {DESIGN} --values prior --between group=c,d", "twice"),
        (f"simulate {DESIGN} --values prior --trials 2,4", "whole number"),
        (f"simulate {DESIGN} --values prior -o nowhere/a.csv", "cannot write"),
        ("simulate absent.sdt --values prior", "no file"),
        (f"power {DESIGN} {GIVEN} --plot p.doc", "cannot be `doc`"),
        (f"power {DESIGN} {GIVEN} -o .", "cannot write"),
    ],
)
def test_mistakes(run, line, words):
    status, printed, said = run(line)
    assert (status, printed) == (2, "")
    assert words in said
