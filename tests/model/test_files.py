import subprocess
import sys

import pytest

from sdtlang.errors import Error
from sdtlang.model import parse, read

TEXT = "# d′ by group\nréponse ~ x +\n  (1 | id)\nfilter(g == 'é')\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_resaved_files_are_the_same_model(tmp_path, encoding, newline):
    path = tmp_path / "my model~1.sdt"
    path.write_text(TEXT, encoding=encoding, newline=newline)
    assert read(path) == read(str(path)) == parse(TEXT, str(path))


def test_text_and_models_pass_through():
    model = read("y ∼ x  # as in other.sdt")
    assert read(model) is model
    assert model.source.name == "<model>"


@pytest.mark.parametrize("name", ["absent.sdt", "absent", "a~b/absent.sdt"])
def test_a_missing_file_is_named(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Error, match=f"there is no file `{name}`"):
        read(name)


def test_what_is_not_a_text_file_is_refused(tmp_path):
    (tmp_path / "model.sdt").write_text(TEXT, encoding="utf-16")
    for model, words in [(tmp_path / "model.sdt", "UTF-8"), (tmp_path, "cannot read"), (3, "int")]:
        with pytest.raises(Error, match=words):
            read(model)


def test_parsing_does_not_import_pandas():
    code = "import sdtlang, sys; sdtlang.parse('y ~ Phi(d); d ~ 1'); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
