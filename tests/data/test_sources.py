import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from sdtlang import Error
from sdtlang.data import read
from tests.shared import SHARED, needs_shared

FIXTURES = Path(__file__).parent / "fixtures"
ROWS = [["id", "group", "rt"], ["007", "None", 0.5], [7, "Bogus", None], [8, "None", 2]]
TABLE = pd.DataFrame(
    {"id": ["007", "7", "8"], "group": ["None", "Bogus", "None"], "rt": [0.5, None, 2]}
)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**files):
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": ROWS},
        {"data": [["Study 1"], [], *([None, *row] for row in ROWS)]},
        {"notes": [["About"], ["Made up"]], "data": ROWS},
        {"data": [*ROWS[:3], [], ["8 ", "None", "2"]]},
    ],
)
def test_workbooks(sheets):
    pd.testing.assert_frame_equal(read(workbook(**sheets)), TABLE)


def test_a_cell_merged_downwards_holds_for_each_row():
    book = openpyxl.load_workbook(workbook(data=[["Title"], ["id", "x"], ["a", 1], [None, 2]]))
    book["data"].merge_cells("A1:B1")
    book["data"].merge_cells("A3:A4")
    book.save("book.xlsx")
    assert read("book.xlsx").to_dict("list") == {"id": ["a", "a"], "x": [1, 2]}


def test_a_choice_of_sheets_is_left_to_the_user():
    path = workbook(first=ROWS, second=ROWS[:2])
    with pytest.raises(Error, match=r"(?s)several sheets.*book.xlsx#first"):
        read(path)
    with pytest.raises(Error, match="did you mean `second`"):
        read(f"{path}#secnd")
    assert len(read(f"{path}#second")) == 1
    assert read([f"{path}#first", f"{path}#second"])["file"].nunique() == 2


def test_spss_labels_keep_the_order_of_their_codes():
    frame = pd.DataFrame({"group": [3, 1, 2, 9], "sure": [1, 2, 2, 1], "rating": [1, 3, 6, 2]})
    pyreadstat.write_sav(
        frame,
        "a.sav",
        variable_value_labels={
            "group": {2: "Bogus", 1: "None", 3: "Emotion"},
            "sure": {1: "low", 2: "high"},
            "rating": {1: "sure new", 6: "sure old"},
        },
        variable_measure={"sure": "ordinal"},
        missing_ranges={"group": [9]},
    )
    expected = {
        "group": pd.Categorical(["Emotion", "None", "Bogus", None], ["None", "Bogus", "Emotion"]),
        "sure": pd.Categorical(["low", "high", "high", "low"], ["low", "high"], ordered=True),
        "rating": [1.0, 3, 6, 2],
    }
    pd.testing.assert_frame_equal(read("a.sav"), pd.DataFrame(expected))


def test_r_data_frames_keep_their_types_and_contrasts():
    frame = read(FIXTURES / "trials.rds")
    expected = {
        "id": ["007", "7", "José", None],
        "group": pd.Categorical(["None", "Bogus", None, "Emotion"], ["None", "Bogus", "Emotion"]),
        "sure": pd.Categorical(["low", "high"] * 2, ["low", "high"], ordered=True),
        "n": [1, np.nan, 3, 4],
        "right": [1, 0, np.nan, 1],
        "z": [-2.0, -1, 0, 3],
    }
    pd.testing.assert_frame_equal(frame[list(expected)], pd.DataFrame(expected))
    assert frame.attrs["contrasts"] == {
        "group": {"matrix": [[-2, 0], [1, -1], [1, 1]], "names": ["trained", "kind"]},
        "old": {"matrix": [[-0.5], [0.5]], "names": None},
        "block": {"function": "contr.sum"},
    }
    assert "`keys`" in frame.attrs["notes"][0].message
    assert read(frame).attrs == frame.attrs


def test_r_workspaces():
    assert read(FIXTURES / "one.rda")["age"].tolist() == [21.5, 40]
    assert len(read(f"{FIXTURES / 'two.rda'}#trials")) == 4
    with pytest.raises(Error, match="several data frames: `trials`, `people`"):
        read(FIXTURES / "two.rda")
    with pytest.raises(Error, match="holds no data frame"):
        read(FIXTURES / "vector.rds")


def test_parquet_files_stack_with_their_factors():
    for name, levels in {"a": ["z"], "b": ["z", "y"]}.items():
        pd.DataFrame({"g": pd.Categorical(levels, levels), "n": 1}).to_parquet(f"{name}.parquet")
    frame = read("*.parquet")
    assert list(frame["g"].cat.categories) == ["z", "y"]
    assert frame.to_dict("list") == {"g": ["z", "z", "y"], "n": [1] * 3, "file": ["a", "b", "b"]}


@pytest.mark.parametrize("source", ["p*.csv", ["p1.csv", Path("p2.csv")]])
def test_files_are_stacked_by_name_and_typed_together(source):
    write(p1="id,rt,extra\n007,0.5,x\n007,1,y\n", p2="rt;id\n1,5;7\n")
    frame = read(source)
    expected = {"id": ["007", "007", "7"], "rt": [0.5, 1, 1.5], "file": ["p1", "p1", "p2"]}
    assert frame[list(expected)].to_dict("list") == expected
    assert "no `extra` in `p2.csv`" in frame.attrs["notes"][0].message


def test_files_of_one_name_are_told_apart_by_folder():
    for folder in "ab":
        Path(folder).mkdir()
        write(**{f"{folder}/data": "file,x\nmine,1\n"})
    frame = read("*/data.csv")
    assert frame["source_file"].tolist() == ["a/data", "b/data"] and set(frame["file"]) == {"mine"}


def test_a_name_with_brackets_is_not_a_glob():
    write(**{"é [1]": "x,y\n1,2\n"})
    assert list(read("é [1].csv").columns) == ["x", "y"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("trails.csv", "did you mean `trials.csv`"),
        ("*.tsv", "no data file matches"),
        (".", "is a folder"),
        (["trials.csv", "t*.csv"], "given twice"),
        (["trials.csv", "other.csv"], "no column in common"),
    ],
)
def test_mistaken_paths(source, message):
    write(trials="x,y\n1,2\n", other="a,b\n1,2\n")
    with pytest.raises(Error, match=message):
        read(source)


@pytest.mark.parametrize("suffix", ["xlsx", "sav", "rds", "parquet"])
def test_a_damaged_file(suffix):
    Path(f"a.{suffix}").write_text("x,y\n1,2\n")
    with pytest.raises(Error, match=f"cannot read a.{suffix}"):
        read(f"a.{suffix}")


def test_a_csv_imports_no_other_reader():
    write(a="x,y\n1,2\n")
    code = "import sys, sdtlang.data; sdtlang.data.read('a.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"rdata", "pyreadstat", "python_calamine", "xarray", "scipy"} & set(loaded)


@needs_shared
def test_real_files():
    deception = read(SHARED / "data/deception.csv")
    assert (deception["Training"] == "None").sum() == 1160
    from_r = read(SHARED / "data/deception.rds")
    pd.testing.assert_frame_equal(from_r.astype("str"), deception.astype("str"))
    assert from_r.attrs["contrasts"] == {"isLie": {"matrix": [[-0.5], [0.5]], "names": None}}
    dots = read(SHARED / "data/raw/psychopy_dots.csv")
    assert dots.columns[0] == "cue"
    assert set(dots["dots_keyboard_response.keys"].dropna()) == {"f", "j", "None"}


def test_files_saved_in_different_ways_stack_as_one(tmp_path):
    (tmp_path / "Jose\u0301.csv").write_text("old\trt\nTRUE\t0,5\nFALSE\t1\n", "utf-16")
    (tmp_path / "Kim.csv").write_text("rt,old\n0.25,0\n")
    (tmp_path / "~$Kim.xlsx").write_bytes(b"\x03Kim")
    assert read(tmp_path / "*").to_dict("list") == {
        "old": [True, False, False],
        "rt": [0.5, 1, 0.25],
        "file": ["José", "José", "Kim"],
    }


def test_a_heading_retyped_in_one_file_is_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text("old,say\n1,0\n")
    (tmp_path / "b.csv").write_text("old,Say\n1,0\n")
    (warning,) = (note for note in read(tmp_path / "*").attrs["notes"] if note.warning)
    assert "`Say` in" in warning.message
