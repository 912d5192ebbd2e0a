from string import Template

import pytest

import sdtlang
from benchmarks.calibration import CASES, DRAWS
from sdtlang.stan import fast


def calibrate(name, replicates):
    model, design = CASES[name]
    return sdtlang.calibrate(
        model, replicates=replicates, draws=DRAWS, workers=1, progress=False, **design
    )


def test_a_crossed_model_is_calibrated():
    result = calibrate("recognition", 40)
    assert result.passed, result
    assert result.ranks.shape == (40, 13)
    assert (result.ranks.min().min(), result.ranks.max().max()) == (0, 19)
    assert {"sd_word__dprime_Intercept", "log likelihood"} < set(result.table.parameter)
    assert "passed: 40 replicates, 0 failed" in repr(result)
    assert [panel.get_title() for panel in result.plot("log likelihood").axes] == ["log likelihood"]
    assert len(result.plot().axes) == 13


@pytest.mark.full
@pytest.mark.parametrize("name", [name for name in CASES if name != "recognition"])
def test_each_kind_of_model_is_calibrated(name):
    result = calibrate(name, 40)
    assert result.passed, result


@pytest.mark.full
def test_the_check_fails_without_the_whitenings_jacobian(monkeypatch):
    lines = fast.template("fast").template.splitlines()
    kept = [line for line in lines if not line.endswith("// the whitening's Jacobian")]
    assert len(kept) == len(lines) - 1
    monkeypatch.setattr(fast, "template", lambda _: Template("\n".join(kept)))
    result = calibrate("recognition", 40)
    assert not result.failed
    assert not result.passed
    assert result.table.p_adjusted.min() < 1e-6


def test_a_flat_prior_is_refused():
    with pytest.raises(sdtlang.Error, match="flat prior"):
        sdtlang.calibrate("y ~ x\nsignal(x)\ndefaults(brms)", trials=20)
