import io
import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from sdtlang import api
from sdtlang.cli import main
from tests.shared import EXAMPLES

MODEL, DATA = str(EXAMPLES / "recognition.sdt"), str(EXAMPLES / "recognition.csv")


@pytest.fixture
def no_cmdstan(monkeypatch, tmp_path):
    monkeypatch.delenv("CMDSTAN", raising=False)
    monkeypatch.setenv("SDTLANG_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("SDTLANG_NO_INSTALL", "1")


def test_fit_prints_a_page_and_then_reuses_the_saved_fit(tmp_path, capsys):
    command = ["fit", MODEL, DATA, "-o", str(tmp_path / "fit.nc"), "--seed", "1"]
    assert main(command) == 0
    page = capsys.readouterr().out
    for words in ("1,800 trials", "dprime", "sd_word__dprime_Intercept", "sampler can be trusted"):
        assert words in page
    assert main([*command, "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    assert "is reused" in err
    columns = "parameter mean sd median lower upper pd rhat ess_bulk ess_tail"
    assert list(pd.read_csv(io.StringIO(out)).columns) == columns.split()


def test_without_a_signal_fit_shows_the_line_to_add(tmp_path, capsys):
    (tmp_path / "m.sdt").write_text("say_old ~ old")
    assert main(["fit", str(tmp_path / "m.sdt"), DATA, "--seed", "1"]) == 0
    assert "signal(old)" in capsys.readouterr().out


def test_check_and_stan_need_no_cmdstan(no_cmdstan, tmp_path, capsys):
    assert main(["check", MODEL, DATA]) == 0
    assert "student_t(3, 0, 2)" in capsys.readouterr().out
    assert main(["stan", MODEL, DATA, "-o", str(tmp_path / "out")]) == 0
    assert json.loads((tmp_path / "out/data.json").read_text())["N"] == 1800


def test_check_without_data_says_that_two_formulas_are_uncorrelated(tmp_path, capsys):
    (tmp_path / "m.sdt").write_text("y ~ sdt(x)\ndprime ~ (1 | id)\ncriterion ~ (1 | id)")
    assert main(["check", str(tmp_path / "m.sdt")]) == 0
    assert "(1 |s| id)" in capsys.readouterr().err


def test_a_mistake_is_located_for_people_and_for_editors(tmp_path, capsys):
    model = tmp_path / "m.sdt"
    model.write_text("# a typo\nsay_old ~ olld + (1 | person)")
    assert main(["fit", str(model), DATA]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert err.startswith(f"{model}:2:11: ")
    assert "^^^^ did you mean `old`?" in err
    assert main(["check", str(model), DATA, "--format", "json"]) == 2
    (found,) = json.loads(capsys.readouterr().out)
    assert [found[key] for key in ("severity", "line", "column", "end_column")] == [
        "error",
        2,
        11,
        15,
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fit", "absent.sdt", DATA], "no file"),
        (["fit", MODEL, "absent.csv"], "absent.csv"),
        (["fit", MODEL, DATA, "--chains", "0"], "chains"),
        (["fit", MODEL, DATA, "--without", "whitten"], "did you mean `whiten`"),
        (["fit", MODEL, DATA, "-o", DATA], "not a saved fit"),
        (["summary", MODEL], "not a saved fit"),
    ],
)
def test_bad_requests_exit_with_two(arguments, words, capsys):
    assert main(arguments) == 2
    assert words in capsys.readouterr().err


def test_examples_are_copied_without_replacing_edits(tmp_path):
    (tmp_path / "lies.sdt").write_text("edited")
    assert main(["examples", str(tmp_path)]) == 0
    assert (tmp_path / "lies.sdt").read_text() == "edited"
    assert (tmp_path / "lies.csv").read_bytes() == (EXAMPLES / "lies.csv").read_bytes()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_stopping_a_fit_leaves_the_earlier_one_and_no_process(stop, status, tmp_path, lies_fit):
    path = tmp_path / "fit.nc"
    lies_fit.save(path)
    before = path.read_bytes()
    command = [
        sys.executable,
        "-m",
        "sdtlang",
        "fit",
        MODEL,
        DATA,
        "-o",
        path,
        "--warmup",
        "9999999",
    ]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        chains = []
        while not chains and process.poll() is None:
            time.sleep(0.1)
            with suppress(psutil.Error):
                children = process.children(recursive=True)
                chains = children * any("method=sample" in p.cmdline() for p in children)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert not psutil.wait_procs(chains, timeout=10)[1]
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupt_while_a_class_is_made_is_still_an_interrupt(monkeypatch):
    class Interrupted:
        def __set_name__(self, *_):
            raise KeyboardInterrupt

    monkeypatch.setattr(api, "fit", lambda *_, **__: type("Made", (), {"field": Interrupted()}))
    assert main(["fit", "model.sdt", "data.csv"]) == 130
