import socket

import pytest

from sdtlang import runtime
from sdtlang.runtime import conda
from sdtlang.runtime.processes import workspace
from sdtlang.runtime.toolchain import toolchain
from tests.runtime.children import PRELUDE, python, running, stop, wait_until
from tests.runtime.tiny import CODE

ENDLESS = "fit, warmup=10**9, parallel_chains=2"
CALLERS = {
    "main": f"from functools import partial; partial({ENDLESS})()",
    "thread": f"with futures.ThreadPoolExecutor() as pool: pool.submit({ENDLESS}).result()",
    "process": "import multiprocessing; fork = multiprocessing.get_context('fork')\n"
    f"with futures.ProcessPoolExecutor(1, fork) as pool: pool.submit({ENDLESS}).result()",
}


@pytest.mark.parametrize(
    ("caller", "how"),
    [
        *[("main", "ctrl-c"), ("main", "sigint"), ("main", "sigterm"), ("main", "sigkill")],
        *[("thread", "ctrl-c"), ("thread", "sigterm"), ("process", "ctrl-c")],
    ],
)
def test_stopping_a_fit_stops_running_and_queued_chains(caller, how, real, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with python(f"{PRELUDE}\nfrom concurrent import futures\n{CALLERS[caller]}") as process:
        wait_until(lambda: running(process, "method=sample") == 2)
        stop(process, how)
        assert "Error" not in process.communicate()[1]
    assert not list(tmp_path.glob("sdtlang-*"))


@pytest.mark.parametrize("how", ["ctrl-c", "sigterm"])
def test_stopping_a_build_leaves_a_usable_cache(how, mock, bare):
    mock.compile_with("echo half > program.o; sleep 600")
    with python(f"{PRELUDE}\nruntime.binary(CODE)") as process:
        wait_until(lambda: running(process, "sleep"))
        stop(process, how)
    assert not list((bare / "programs").iterdir())
    mock.compile_with()
    assert runtime.binary(CODE).read_bytes() == mock.program.read_bytes()


@pytest.mark.parametrize("how", ["ctrl-c", "sigterm"])
def test_stopping_an_installation_leaves_a_usable_cache(how, channel, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        silent.settimeout(60)
        patch.setenv("SDTLANG_CHANNEL", f"http://127.0.0.1:{silent.getsockname()[1]}/channel")
        patch.setenv("NO_PROXY", "127.0.0.1")
        with python(f"{PRELUDE}\nruntime.stanc(CODE)") as process, silent.accept()[0]:
            stop(process, how)
    assert not conda.is_intact(thorough=False)
    assert toolchain().prefix == conda.prefix()


def test_a_failure_ends_the_rest():
    with workspace() as scratch:
        commands = [["sleep", "600"], ["sh", "-c", "exit 3"], ["touch", "queued"]]
        finished = scratch.run_all(commands, parallel=2)
        assert {index: ending.status for index, ending in finished.items()} == {1: 3}
        assert not (scratch.folder / "queued").exists()


def test_a_child_killed_from_outside_is_no_interrupt():
    with workspace() as scratch:
        assert scratch.run(["sh", "-c", "kill -9 $$"]).status == -9
