import errno
import os

import pytest

from sdtlang.errors import Error
from sdtlang.files import check_writable, replacing
from tests.runtime.children import python


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "fit.nc").write_text("earlier")
    return tmp_path / "fit.nc"


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_the_file_changes_only_at_the_end_and_keeps_its_links_and_mode(earlier, tmp_path):
    earlier.chmod(0o600)
    (tmp_path / "link.nc").symlink_to(earlier)
    with replacing(tmp_path / "link.nc") as draft:
        draft.write_text("later")
        assert (draft.suffix, earlier.read_text()) == (".nc", "earlier")
    assert contents(tmp_path) == {"fit.nc": "later", "link.nc": "later"}
    assert earlier.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("fault", "raised", "words"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (OSError(errno.ENOSPC, ""), Error, "fit.nc`: the disk is full"),
        (OSError(errno.EACCES, ""), Error, "fit.nc`: permission denied"),
    ],
)
def test_the_earlier_file_survives(fault, raised, words, earlier):
    with pytest.raises(raised, match=words), replacing(earlier) as draft:
        draft.write_text("half")
        raise fault
    assert contents(earlier.parent) == {"fit.nc": "earlier"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("absent/x", "no such file"),
        ("fit.nc/x", "not a directory"),
        (".", "folder"),
        ("pipe", "device"),
    ],
)
def test_places_that_cannot_be_written(name, words, earlier, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Error, match=words):
        check_writable(tmp_path / name)
    with pytest.raises(Error, match=words), replacing(tmp_path / name):
        pass


def test_checking_changes_nothing(earlier):
    check_writable(earlier)
    check_writable(earlier.with_name("other.nc"))
    assert contents(earlier.parent) == {"fit.nc": "earlier"}


def test_importing_is_light():
    with python("import sys, sdtlang.files; print(*sys.modules)") as process:
        modules = set(process.communicate()[0].split())
    assert "sdtlang.files" in modules
    assert not modules & {"cmdstanpy", "rattler", "filelock", "tqdm"}
