import json
import shlex
import tarfile
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pytest

from sdtlang import runtime
from sdtlang.runtime import conda
from sdtlang.runtime.toolchain import conda_compiler_name, toolchain
from tests.runtime.tiny import CODE


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@dataclass
class Mock:
    """A CmdStan with the real stanc, whose compiler hands over the tiny binary at once."""

    cmdstan: Path
    compiler: Path
    log: Path
    program: Path

    def compile_with(self, first=":"):
        script(
            self.compiler,
            f'{first}\nfor last; do :; done\necho "$last" >> {shlex.quote(str(self.log))}\n'
            f'cp {shlex.quote(str(self.program))} "$last"',
        )

    def made(self, output="program"):
        return self.log.read_text().split().count(output) if self.log.exists() else 0


@pytest.fixture(scope="session")
def real():
    """The real toolchain and the tiny binary, found before any test moves the cache."""
    return toolchain(), runtime.binary(CODE, optimise=False)


@pytest.fixture
def bare(real, tmp_path, monkeypatch):
    """A machine with no CmdStan and a cold cache, where nothing may be installed."""
    for name in ("CMDSTAN", "CONDA_PREFIX", "CXX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SDTLANG_CACHE", str(tmp_path / "my cäche, 2"))
    monkeypatch.setenv("SDTLANG_NO_INSTALL", "1")
    return runtime.cache_directory()


@pytest.fixture
def make_cmdstan(real):
    def make(folder, version="2.38.0"):
        script(folder / "bin/stanc", f'exec {shlex.quote(str(real[0].stanc))} "$@"')
        (folder / "makefile").write_text(f"CMDSTAN_VERSION := {version}\n")
        for file in ("stan/lib/stan_math/lib/tbb/libtbb.so", "src/cmdstan/main.o"):
            (folder / file).parent.mkdir(parents=True)
            (folder / file).write_text("mock")
        return folder

    return make


@pytest.fixture
def mock(real, bare, make_cmdstan, tmp_path, monkeypatch):
    made = Mock(make_cmdstan(tmp_path / "cmdstan"), tmp_path / "c++", tmp_path / "log", real[1])
    made.compile_with()
    monkeypatch.setenv("CMDSTAN", str(made.cmdstan))
    monkeypatch.setenv("CXX", str(made.compiler))
    return made


@pytest.fixture
def channel(bare, make_cmdstan, tmp_path, monkeypatch):
    """A conda channel on disk, with a mock cmdstan package, from which we may install."""
    package, folder = tmp_path / "package", tmp_path / "channel/noarch"
    make_cmdstan(package / "bin/cmdstan", conda.VERSION)
    script(package / "bin" / conda_compiler_name(), ":")
    script(package / "lib/libtbb.so", ":")
    files = [str(file.relative_to(package)) for file in package.rglob("*") if file.is_file()]
    record = {"name": "cmdstan", "version": conda.VERSION, "build": "0", "build_number": 0}
    record |= {"depends": [], "subdir": "noarch", "noarch": "generic"}
    (package / "info").mkdir()
    (package / "info/index.json").write_text(json.dumps(record))
    (package / "info/files").write_text("\n".join(files))
    folder.mkdir(parents=True)
    archive = folder / f"cmdstan-{conda.VERSION}-0.tar.bz2"
    with tarfile.open(archive, "w:bz2") as tar:
        for part in package.iterdir():
            tar.add(part, part.name)
    record["sha256"] = sha256(archive.read_bytes()).hexdigest()
    (folder / "repodata.json").write_text(json.dumps({"packages": {archive.name: record}}))
    monkeypatch.setenv("SDTLANG_CHANNEL", folder.parent.as_uri())
    monkeypatch.delenv("SDTLANG_NO_INSTALL")
    return archive
