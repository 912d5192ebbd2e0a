import os
import shutil
from contextlib import ExitStack

import numpy as np
import pytest
from scipy import special

from sdtlang import runtime
from sdtlang.errors import Error
from sdtlang.runtime import Settings, compiler, conda
from sdtlang.runtime.build import find_or_build
from tests.runtime import density
from tests.runtime.children import PRELUDE, python
from tests.runtime.tiny import CODE


def snapshot(folder):
    return {file: file.lstat().st_mtime_ns for file in [folder, *folder.rglob("*")]}


def test_stanc_reports_and_rejects():
    assert "vector[N] x: SoA" in runtime.stanc(CODE, "--O1", "--debug-mem-patterns")
    with pytest.raises(Error, match=r"Stan rejected the program(?s:.*)nowhere"):
        runtime.stanc("model { target += nowhere; }")


def test_a_program_is_built_once_for_its_code_flags_and_version(mock):
    path, built = find_or_build(CODE, optimise=True)
    assert built
    assert find_or_build(CODE, optimise=True) == (path, False)
    others = [runtime.binary(CODE + "// more"), runtime.binary(CODE, optimise=False)]
    (mock.cmdstan / "makefile").write_text("CMDSTAN_VERSION := 2.38.1")
    assert len({path, *others, runtime.binary(CODE)}) == mock.made() == 4


def test_several_processes_share_one_build_on_a_cold_cache(mock):
    mock.compile_with("sleep 1")
    program = (
        f"{PRELUDE}\nrun = fit(draws=5, warmup=20); print(run.built, run.variables['x'].sum())"
    )
    with ExitStack() as stack:
        processes = [stack.enter_context(python(program)) for _ in range(3)]
        built, sums = zip(*(process.communicate()[0].split() for process in processes), strict=True)
    assert (sorted(built), len(set(sums)), mock.made()) == (["False", "False", "True"], 1, 1)


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[::-1]),
    "deleted": lambda path: path.unlink(),
    "not executable": lambda path: path.chmod(0o644),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
    "no checksum": lambda path: path.with_suffix(".sha256").unlink(),
    "no cache": lambda path: shutil.rmtree(runtime.cache_directory()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_mends_itself(damage, mock):
    DAMAGE[damage](runtime.binary(CODE))
    path = runtime.binary(CODE)
    assert path.read_bytes() == mock.program.read_bytes()
    assert os.access(path, os.X_OK)
    assert mock.made() == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (
            "echo 'cannot write: No space left on device'; exit 1",
            "disk is full(?s:.*)SDTLANG_CACHE",
        ),
        ("echo 'fatal error: Killed signal terminated program cc1plus'; exit 1", "lack of memory"),
        ("echo 'In file'; echo 'a.hpp: error: too old'; exit 1", "failed:\na.hpp: error: too old"),
    ],
)
def test_a_failed_build_gives_its_cause_and_leaves_nothing(fault, words, mock, bare):
    mock.compile_with(f"echo half > program.o; {fault}")
    with pytest.raises(Error, match=words):
        runtime.binary(CODE)
    assert not list((bare / "programs").iterdir())


def test_a_cache_that_cannot_be_written(mock, bare):
    bare.write_text("a file")
    with pytest.raises(Error, match=r"cannot write(?s:.*)SDTLANG_CACHE"):
        runtime.binary(CODE)


@pytest.mark.parametrize(("settings", "builds"), [("# a comment", 0), ("STAN_THREADS=true", 1)])
def test_cmdstans_sampler_is_rebuilt_outside_its_tree_if_it_was_customised(settings, builds, mock):
    (mock.cmdstan / "make").mkdir()
    (mock.cmdstan / "make/local").write_text(settings)
    before = snapshot(mock.cmdstan)
    runtime.binary(CODE)
    runtime.binary(CODE, optimise=False)
    assert mock.made("main.o") == builds
    assert snapshot(mock.cmdstan) == before


@pytest.mark.parametrize(
    ("function", "lean"),
    [("gamma_lpdf", True), ("ode_rk45", False), ("wiener_lpdf", False), ("unheard_of_rng", False)],
)
def test_headers_are_left_out_only_when_unused(function, lean, real):
    pinned = real[0].prefix is not None and real[0].version == conda.VERSION
    flags = compiler.header_flags(real[0], f"stan::math::{function}(x)")
    assert bool(flags) == (lean and pinned)


WIDE = """
data { int N; matrix[N, N] A; }
parameters { vector[N] z; }
model {
  z ~ std_normal();
  target += sum(log(erfc(A * z))) + sum(A * diag_pre_multiply(z, A));
}
generated quantities { real total = sum(exp(z)); }
"""


@pytest.mark.full
def test_an_optimised_build_is_right_and_repeatable(real, tmp_path, monkeypatch):
    tools = real[0]
    before = snapshot(tools.cmdstan)
    monkeypatch.setenv("CMDSTAN", str(tools.cmdstan))
    monkeypatch.setenv("SDTLANG_CACHE", str(tmp_path / "my cäche, 2"))
    # Large enough for Eigen's blocked products, and for Stan's memory pool to grow.
    rng = np.random.default_rng(1)
    matrix, z = rng.normal(size=(151, 151)) / 50, rng.normal(size=151)
    data = {"N": 151, "A": matrix}
    expected = -z @ z / 2 + np.log(special.erfc(matrix @ z)).sum() + (matrix * z @ matrix).sum()
    assert density.log_density(WIDE, data, z)[0] == pytest.approx(expected, rel=1e-13)
    totals = []
    for parallel in (1, 2, 3):
        monkeypatch.setenv("PADDING", "x" * 16 * parallel)
        settings = Settings(draws=20, warmup=100, max_treedepth=4, parallel_chains=parallel)
        run = runtime.sample(WIDE, data, settings, [], variables=["total"], progress=False)
        totals.append(run.variables["total"].tolist())
    assert totals[0] == totals[1] == totals[2]
    assert snapshot(tools.cmdstan) == before
