import pytest

from sdtlang import plots
from sdtlang.cli import main
from sdtlang.cli.figures import KINDS
from tests.plots.fits import fit_of


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("fits") / "fit.nc"
    fit_of("glmm").save(path)
    return str(path)


def test_every_figure_is_a_command():
    assert set(KINDS) == set(vars(fit_of("glmm").plot))


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
@pytest.mark.parametrize(
    ("words", "keywords"),
    [
        ("roc --by g --level 0.8", {"by": "g", "level": 0.8}),
        ("contrast g --rope 0.1 --kind reference", {"factor": "g", "rope": 0.1}),
        ("sdt --at g=a --quantities auc", {"at": {"g": "a"}, "quantities": "auc"}),
        ("caterpillar --group item --no-labels", {"group": "item", "labels": False}),
        ("traces --names sd_", {"names": "sd_"}),
    ],
)
def test_a_command_draws_what_the_call_does(saved, tmp_path, capsys, words, keywords):
    kind, *options = words.split()
    assert main(["plot", saved, kind, *options, "-o", str(tmp_path / "command.png")]) == 0
    plots.style.save(getattr(plots, kind)(fit_of("glmm"), **keywords), tmp_path / "call.png")
    assert (tmp_path / "command.png").read_bytes() == (tmp_path / "call.png").read_bytes()
    assert "warning: approximate" in capsys.readouterr().err


def test_evidence_needs_no_fit(tmp_path):
    path = tmp_path / "evidence.pdf"
    assert main(["plot", "evidence", "--dprime", "1.5", "--c", "-0.2", "-o", str(path)]) == 0
    assert path.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("plot FIT rock -o x.png", "did you mean `roc`"),
        ("plot roc -o x.png", "needs a fit"),
        ("plot FIT contrast -o x.png", "followed by a factor"),
        ("plot FIT roc g -o x.png", "--by"),
        ("plot FIT variance --by g -o x.png", "has no option --by"),
        ("plot FIT evidence --dprime 1 -o x.png", "either a fit or bare numbers"),
        ("plot FIT roc -o FIT", "format"),
        ("report FIT -o FIT", "not an earlier report"),
        ("report FIT -o no/report.html", "cannot write"),
        ("report FIT -o report.html --by h", "no predictor"),
    ],
)
def test_mistakes(saved, tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main([saved if word == "FIT" else word for word in words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
