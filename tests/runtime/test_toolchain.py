import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from sdtlang.cli import main
from sdtlang.errors import Error
from sdtlang.runtime import conda
from sdtlang.runtime.toolchain import conda_compiler_name, toolchain
from tests.runtime.children import python
from tests.runtime.conftest import script


def test_the_order_of_search(mock, make_cmdstan, tmp_path, monkeypatch):
    home, prefix = tmp_path / "home/.cmdstan", tmp_path / "environment"
    for version in ("2.9.0", "2.37.0", "2.100.0", "2.101.0"):
        make_cmdstan(home / f"cmdstan-{version}", version)
    (home / "cmdstan-2.101.0/bin/stanc").unlink()
    make_cmdstan(prefix / "bin/cmdstan")
    (prefix / "conda-meta").mkdir()
    for file in ("lib/libtbb.so", f"bin/{conda_compiler_name()}"):
        script(prefix / file, ":")
    monkeypatch.setenv("CONDA_PREFIX", str(prefix))
    assert toolchain().cmdstan == mock.cmdstan
    monkeypatch.delenv("CMDSTAN")
    assert toolchain().version == "2.100.0"
    shutil.rmtree(home)
    assert toolchain().compiler == prefix / "bin" / conda_compiler_name()


FAULTS = {
    "not a CmdStan folder": lambda mock: shutil.rmtree(mock.cmdstan),
    "2.37 or later": lambda mock: (mock.cmdstan / "makefile").write_text(
        "CMDSTAN_VERSION := 2.9.0"
    ),
    "make build": lambda mock: (mock.cmdstan / "bin/stanc").unlink(),
    "no C++ compiler": lambda mock: mock.compiler.unlink(),
}


@pytest.mark.parametrize("words", FAULTS)
def test_an_unusable_cmdstan_is_explained(words, mock, capsys):
    FAULTS[words](mock)
    with pytest.raises(Error) as raised:
        toolchain()
    assert words in str(raised.value)
    assert main(["doctor"]) == 1
    assert words in capsys.readouterr().out


def test_an_unsupported_system(bare, monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(Error, match="WSL"):
        toolchain()


def test_installing_can_be_forbidden(bare, capsys):
    assert main(["setup"]) == 2
    assert "SDTLANG_NO_INSTALL forbids" in capsys.readouterr().err
    assert not bare.exists()


def test_installing_says_what_it_does_and_happens_once(channel, capsys):
    assert toolchain().prefix == conda.prefix()
    said = capsys.readouterr().err
    assert all(words in said for words in ("Installing CmdStan", "210 MB", str(conda.prefix())))
    channel.unlink()
    assert toolchain(thorough=True).prefix == conda.prefix()
    assert capsys.readouterr().err == ""


def test_several_processes_share_one_installation(channel):
    program = "from sdtlang.runtime.toolchain import toolchain; print(toolchain().version)"
    with ExitStack() as stack:
        processes = [stack.enter_context(python(program)) for _ in range(3)]
        printed, said = zip(*(process.communicate() for process in processes), strict=True)
    assert printed == (f"{conda.VERSION}\n",) * 3
    assert "".join(said).count("CmdStan") == 1


@pytest.mark.parametrize(
    ("file", "thorough"),
    [("receipt.jsonl", False), ("lib/libtbb.so", False), ("bin/cmdstan/src/cmdstan/main.o", True)],
)
def test_a_damaged_installation_is_reported_and_mends_itself(file, thorough, channel, capsys):
    path = toolchain().prefix / file
    original = path.read_text()
    path.write_text("x")
    assert main(["doctor"]) == 1
    assert "is damaged" in capsys.readouterr().out
    toolchain(thorough=thorough)
    assert sorted(path.read_text()) == sorted(original)


def test_a_failed_download_leaves_nothing(channel):
    channel.unlink()
    with pytest.raises(Error, match=r"could not be installed(?s:.*)set CMDSTAN"):
        toolchain()
    assert not conda.prefix().exists()


def test_no_room_to_install(channel, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=500_000_000))
    with pytest.raises(Error, match="the disk is full"):
        toolchain()


def test_doctor_installs_nothing(channel, capsys):
    assert main(["doctor"]) == 1
    assert "run `sdtlang setup`" in capsys.readouterr().out
    assert not conda.prefix().exists()


def test_doctor_tries_the_compiler(mock, capsys):
    mock.compile_with("echo 'unknown option'; exit 1")
    assert main(["doctor"]) == 1
    assert "does not work: unknown option" in capsys.readouterr().out


def test_doctor_passes_the_real_toolchain(real, capsys):
    assert main(["doctor"]) == 0
    assert f"CmdStan {real[0].version}" in capsys.readouterr().out


def test_setup_builds_once(mock, capsys):
    assert (main(["setup"]), main(["setup"]), mock.made()) == (0, 0, 1)
    assert "Ready" in capsys.readouterr().out
