import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cmdstanpy
import numpy as np
import pytest

import sdtlang
from sdtlang import runtime
from sdtlang.runtime.toolchain import toolchain
from tests.shared import EXAMPLES
from tests.stan.structures import MODELS, program, trials


def test_compiling_is_pure_silent_and_thread_safe(capsys):
    data = trials()

    def compiled(model):
        result = sdtlang.compile(model, data)
        return result.stan_code, result.ir.to_json()

    models = [*MODELS.values()] * 3
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(compiled, models)) == list(map(compiled, models))
    assert data.equals(trials())
    assert capsys.readouterr() == ("", "")


def test_the_ir_is_versioned_strict_json():
    ir = json.loads(program("lapses").ir.to_json(), parse_constant=pytest.fail)
    assert ir["version"] == 1
    lapse = next(u for u in ir["unknowns"] if u["name"] == "b_lapse_Intercept")
    assert (lapse["prior"], lapse["upper"]) == ({"distribution": "beta", "arguments": [2, 10]}, 1)
    location = ir["expressions"][ir["likelihood"]["latent"]["location"]]
    assert ir["expressions"][location["arguments"][1]] == {"predictor": "c"}


def test_draws_from_plain_cmdstan_come_back_as_named_quantities(tmp_path, lies_fit):
    fast = sdtlang.compile(EXAMPLES / "lies.sdt", EXAMPLES / "lies.csv").fast()
    fast.write(tmp_path)
    binary = runtime.binary((tmp_path / "model.stan").read_text())
    for chain in "12":
        arguments = f"sample save_warmup=1 data file=data.json output file={chain}.csv"
        command = [binary, *arguments.split(), "random", f"seed={chain}"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    adopted = fast.fit_from([tmp_path / "1.csv", tmp_path / "2.csv"])
    assert (adopted.chains, len(adopted.parameters)) == (2, 2000)
    found, expected = adopted.sdt(by="Training"), lies_fit.sdt(by="Training")
    assert ((found["mean"] - expected["mean"]).abs() < 0.2 * expected["sd"]).all()


def test_a_cmdstanpy_fit_comes_back_too(tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(toolchain().cmdstan))
    fast = sdtlang.compile("y ~ x + (1 | id)", trials()).fast()
    fast.write(tmp_path)
    model = cmdstanpy.CmdStanModel(exe_file=runtime.binary(fast.stan_code))
    sampled = model.sample(tmp_path / "data.json", chains=2, seed=1, output_dir=tmp_path)
    expected = fast.rendering.read(sampled.stan_variables())
    np.testing.assert_allclose(fast.fit_from(sampled).parameters.unknowns, expected.unknowns)


def test_arrays_of_the_readable_programs_variables_come_back_by_level():
    readable = sdtlang.compile("y ~ x + (x || id)", trials())
    random = np.random.default_rng(1)
    draws = {name: random.random((2, 500)) for name in readable.rendering.sizes}
    draws["r_id"] = random.normal(size=(2, 500, 6, 2))
    posterior = readable.fit_from(draws).to_arviz().posterior
    np.testing.assert_array_equal(posterior["r_id"], draws["r_id"])
    del draws["b_x"]
    with pytest.raises(sdtlang.Error, match="`b_x`"):
        readable.fit_from(draws)


def test_a_stan_file_of_the_users_own_is_not_overwritten(tmp_path):
    (tmp_path / "model.stan").write_text("// mine")
    with pytest.raises(sdtlang.Error, match="did not write it"):
        program("lapses").write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["// mine"]


def test_compiling_loads_neither_stan_nor_the_slow_libraries():
    script = """if True:
        import sys, sdtlang
        sdtlang.parse("y ~ x")
        assert "pandas" not in sys.modules
        sdtlang.compile(*sys.argv[1:]).fast()
        slow = {"cmdstanpy", "arviz", "xarray", "matplotlib", "scipy.stats"}
        print(sorted(slow & set(sys.modules)))
    """
    command = [sys.executable, "-c", script, EXAMPLES / "lies.sdt", EXAMPLES / "lies.csv"]
    environment = os.environ | {"SDTLANG_NO_INSTALL": "1"}
    assert subprocess.check_output(command, env=environment, text=True) == "[]\n"
