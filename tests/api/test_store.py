import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import sdtlang
from sdtlang.design import defaults
from tests.shared import EXAMPLES
from tests.stan.structures import MODELS, trials

MODEL = "say_old ~ old * half + (1 | person)\nsignal(old)\n"
DATA = pd.read_csv(EXAMPLES / "recognition.csv").assign(
    half=lambda d: np.where(d.word < "w31", "a", "b")
)
RELEASED = Path(__file__).parent / "saved"


def fit(path, model=MODEL, data=DATA, **options):
    return sdtlang.fit(model, data, file=path, **{"seed": 1} | options)


@pytest.fixture(scope="module")
def saved_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "fit.nc"
    fit(path)
    return path.read_bytes()


@pytest.fixture
def saved(saved_bytes, tmp_path):
    path = tmp_path / "é fit.nc"
    path.write_bytes(saved_bytes)
    return path


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
@pytest.mark.parametrize("name", MODELS)
def test_every_structure_opens_whole(name, tmp_path):
    data = trials().assign(
        id=lambda d: d.id.map("p/{} é".format), site=lambda d: d.site.astype("category")
    )
    original = fit(tmp_path / "fit.nc", MODELS[name], data, approximate=True, draws=50)
    for opened in sdtlang.load(tmp_path / "fit.nc"), pickle.loads(pickle.dumps(original)):
        assert opened.ir.to_json() == original.ir.to_json()
        assert list(map(str, opened.notes)) == list(map(str, original.notes))
        assert opened.cautions == original.cautions
        pd.testing.assert_frame_equal(opened.sdt(by="id"), original.sdt(by="id"))
        pd.testing.assert_frame_equal(opened.summary(), original.summary())


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.nc")), ids=lambda path: path.name)
def test_a_fit_of_each_format_still_gives_its_numbers(path):
    opened = sdtlang.load(path)
    found = [*opened.summary()["mean"], *opened.sdt(by="id")["mean"]]
    assert found == pytest.approx(json.loads(path.with_suffix(".json").read_text()), rel=1e-9)


def test_a_fit_keeps_its_priors_when_the_defaults_change(saved, monkeypatch):
    before = sdtlang.load(saved).ir.unknowns
    monkeypatch.setattr(defaults, "DPRIME", defaults.student_t(0, 9))
    assert sdtlang.compile(MODEL, DATA).ir.unknowns != before
    assert sdtlang.load(saved).ir.unknowns == before


def test_arviz_opens_the_file(saved):
    import arviz

    assert arviz.from_netcdf(saved).posterior["r_person"].shape == (4, 1000, 30, 1)


def test_a_new_process_with_no_cmdstan_answers_from_the_file(saved, tmp_path):
    environment = os.environ | {"SDTLANG_CACHE": str(tmp_path / "none"), "SDTLANG_NO_INSTALL": "1"}
    command = [sys.executable, "-m", "sdtlang", "contrast", saved, "half", "--format", "json"]
    found = json.loads(subprocess.check_output(command, env=environment))
    assert [row["mean"] for row in found] == list(sdtlang.load(saved).contrast("half")["mean"])
    assert not (tmp_path / "none").exists()


def test_comments_layout_and_unused_columns_do_not_cause_a_refit(tmp_path, capsys):
    model, path = MODEL + "half = factor(half)\nold = scale(old + 1)", tmp_path / "fit.nc"
    fit(path, model)
    before = path.read_bytes()
    fit(path, "# again\n" + model.replace(" + ", "+"), DATA.assign(unused=1))
    assert "is reused" in capsys.readouterr().err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model": MODEL.replace("*", "+")}, "the model"),
        ({"model": MODEL + "contrasts(half) = contr.sum"}, "the model"),
        ({"model": MODEL + "prior(normal(0, 1), class = b)"}, "the priors"),
        ({"data": DATA.assign(say_old=np.roll(DATA.say_old, 2))}, "the data"),
        ({"data": DATA.iloc[1:]}, "the data"),
        ({"data": DATA.replace({"b": "c"})}, "the level names"),
        ({"data": DATA.replace({"p01": "p00"})}, "the level names"),
        ({"seed": 2}, "`seed`"),
        ({"adapt_delta": 0.9}, "`adapt_delta`"),
        ({"model": MODEL + "sampler(chains = 2)"}, "`chains`"),
    ],
)
def test_any_change_causes_a_refit_and_is_named(saved, saved_bytes, capsys, change, reason):
    fit(saved, **change)
    assert f"because {reason} changed" in capsys.readouterr().err
    assert saved.read_bytes() != saved_bytes


@pytest.mark.parametrize("content", ["text", "hdf5", "later", "cut short"])
def test_a_file_that_is_not_a_fit_of_ours_is_never_overwritten(saved, content, lies_fit):
    if content in ("hdf5", "later"):
        with h5py.File(saved, "w") as file:
            file.attrs["sdtlang_format" if content == "later" else "other"] = 99
    else:
        saved.write_bytes(b"a,b\n1,2\n" if content == "text" else saved.read_bytes()[:5000])
    before = saved.read_bytes()
    for attempt in (
        lambda: fit(saved, refit=True),
        lambda: lies_fit.save(saved),
        lambda: sdtlang.load(saved),
    ):
        with pytest.raises(sdtlang.Error, match=r"not a saved fit|later sdtlang"):
            attempt()
    assert saved.read_bytes() == before


@pytest.mark.parametrize("manifest", ["{", "{}", '{"model": {"name": "m", "text": "system(1)"}}'])
def test_a_damaged_fit_is_an_error(saved, manifest):
    with h5py.File(saved, "r+") as file:
        file.attrs["sdtlang"] = manifest
    with pytest.raises(sdtlang.Error, match="damaged"):
        sdtlang.load(saved)


def test_a_damaged_number_is_an_error(saved):
    with h5py.File(saved) as file:
        place = file["posterior/b_old"].id.get_chunk_info(0).byte_offset + 6
    content = bytearray(saved.read_bytes())
    content[place] ^= 1
    saved.write_bytes(content)
    with pytest.raises(sdtlang.Error, match="damaged"):
        sdtlang.load(saved)


def test_a_full_disk_leaves_the_earlier_fit_and_nothing_else(saved, saved_bytes):
    script = """if True:
        import resource, signal, sys, sdtlang
        fit = sdtlang.load(sys.argv[1])
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        fit.save(sys.argv[1])
    """
    result = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    assert "the disk is full" in result.stderr
    assert saved.read_bytes() == saved_bytes
    assert list(saved.parent.iterdir()) == [saved]


def test_a_missing_folder_is_reported_before_sampling(tmp_path, monkeypatch):
    monkeypatch.delattr("sdtlang.runtime.sample")
    with pytest.raises(sdtlang.Error, match="cannot write"):
        fit(tmp_path / "missing" / "fit.nc")
