import io
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from sdtlang import runtime
from sdtlang.errors import Error
from sdtlang.runtime import Settings
from tests.runtime.children import PRELUDE, python
from tests.runtime.tiny import CODE, DATA

pytestmark = pytest.mark.usefixtures("real")
SHORT = Settings(chains=3, draws=30, warmup=30, seed=5)


def fit(settings=SHORT, inits=(), variables=("x",), progress=False, **data):
    return runtime.sample(
        CODE, DATA | data, settings, inits, variables=variables, progress=progress, optimise=False
    )


def test_draws_follow_the_posterior():
    run = fit(Settings(draws=1000, warmup=200), variables=["x", "scale"])
    x, scale = run.variables["x"][:, ::5], run.variables["scale"][:, ::5]
    assert stats.kstest((x - DATA["centre"]).ravel(), "norm").pvalue > 0.001
    assert stats.kstest(scale.ravel(), "expon").pvalue > 0.001
    assert run.cpu_seconds > 0
    assert not run.built


def test_shapes_and_order():
    run = fit(variables=["square", "x", "scale"], N=0, centre=[])
    assert {name: draws.shape for name, draws in run.variables.items()} == {
        "square": (3, 30, 4),
        "x": (3, 30, 0),
        "scale": (3, 30, 1),
    }
    scale = run.variables["scale"][..., 0]
    assert (run.variables["square"][..., :3] == [1, 3, 2]).all()
    assert (run.variables["square"][..., 3] == scale).all()
    np.testing.assert_allclose(run.stats["lp"], np.log(scale) - scale, atol=1e-7)
    assert {name: values.dtype.kind for name, values in run.stats.items()} == {
        **dict.fromkeys(["lp", "step_size", "energy", "acceptance_rate"], "f"),
        "diverging": "b",
        "tree_depth": "i",
        "n_steps": "i",
    }
    assert {values.shape for values in run.stats.values()} == {(3, 30)}


def test_each_chain_starts_where_it_is_told():
    settings = replace(SHORT, warmup=0, draws=1, step_size=1e-6, max_treedepth=2)
    run = fit(settings, [{"x": np.array([i, -i]), "scale": 1} for i in range(3)])
    np.testing.assert_allclose(run.variables["x"][:, 0], [[0, 0], [1, -1], [2, -2]], atol=1e-4)
    assert (run.stats["step_size"] == 1e-6).all()
    assert run.stats["tree_depth"].max() <= 2


def test_the_seed_alone_fixes_the_draws():
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda n: fit(replace(SHORT, parallel_chains=n)), [1, 2, 8]))
    first = runs[0].variables["x"]
    assert all(np.array_equal(first, run.variables["x"]) for run in runs)
    assert not np.array_equal(first[0], first[1])


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2**32 - 1},
        {"adapt_delta": 0.99},
        {"metric": "unit_e"},
    ],
)
def test_every_setting_reaches_the_sampler(change):
    settings = Settings(chains=1, draws=5, warmup=200)
    changed = fit(replace(settings, **change))
    assert not np.array_equal(fit(settings).variables["x"], changed.variables["x"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("chains", 0), ("draws", 2.5), ("draws", True), ("warmup", -1), ("seed", 2**32)],
        *[("adapt_delta", 1), ("adapt_delta", np.nan), ("step_size", "1"), ("metric", "diag")],
        *[("parallel_chains", 0), ("max_treedepth", None)],
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(Error, match=name):
        Settings(**{name: value})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"wall": 1}, r"chain \d could not start: the wall was hit\n"),
        ({"wall": 2}, "could not start: the data are impossible"),
        ({"wall": 3}, "could not start: the model has no finite slope"),
        ({"N": 3}, r"chain \d failed: mismatch in dimension.*centre"),
    ],
)
def test_a_failed_chain_gives_its_cause(data, cause):
    with pytest.raises(Error, match=cause):
        fit(**data)


def test_quiet_without_a_terminal(capfd, caplog):
    fit(progress=True)
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


@pytest.mark.parametrize("progress", [True, False])
def test_a_bar_on_a_terminal_if_asked(progress, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", screen := Terminal())
    fit(progress=progress)
    assert ("Sampling" in screen.getvalue()) == progress


def test_odd_folders_are_used_and_left_as_they_were(tmp_path, monkeypatch):
    expected = fit().variables["x"]
    temporary, here = tmp_path / "tém p, 'x'=1", tmp_path / "hère ici"
    temporary.mkdir()
    here.mkdir(mode=0o555)
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    monkeypatch.chdir(here)
    before = dict(os.environ), os.getcwd(), here.stat().st_mtime_ns
    assert np.array_equal(fit().variables["x"], expected)
    assert (dict(os.environ), os.getcwd(), here.stat().st_mtime_ns) == before
    assert not list(temporary.iterdir())


def test_no_room_for_the_draws():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    with python(f"{PRELUDE}\n{limit}\nfit(warmup=20)") as process:
        assert "the disk is full" in process.communicate()[1].splitlines()[-2]
