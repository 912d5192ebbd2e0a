import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from sdtlang.cli.output import comma_separated, format_table, print_table
from sdtlang.errors import Note


def as_csv(frame, capsys):
    print_table(frame, "csv")
    return list(csv.reader(io.StringIO(capsys.readouterr().out)))


@pytest.mark.parametrize(
    "text", ["-1", "-0.5", "+1e-05", "-", "Bogus - None", 'a,"b"', "a=b", "1 - -1"]
)
def test_numbers_and_labels_stay_as_they_are(text, capsys):
    assert as_csv(pd.DataFrame({text: [text]}), capsys) == [[text], [text]]


@pytest.mark.parametrize("text", ["=A1", "+A1", "-2+3", "@SUM(A1)", " =A1", "-1+SUM(A1)"])
def test_text_cannot_become_a_formula(text, capsys):
    assert as_csv(pd.DataFrame({text: [text]}), capsys) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize("separator", ";\t\n")
def test_nor_can_text_after_another_separator(separator, capsys):
    assert as_csv(pd.DataFrame({"x": [f"a{separator}=A1"]}), capsys)[1] == [f"a{separator}'=A1"]


def test_csv_has_full_precision(capsys):
    frame = pd.DataFrame({"x": [-1 / 3, np.nan], "n": [1, 2]})
    assert as_csv(frame, capsys) == [["x", "n"], [repr(-1 / 3), "1"], ["", "2"]]


def test_json_is_strict_and_notes_go_to_standard_error(capsys):
    frame = pd.DataFrame(
        {"x": [1 / 3, np.nan, -np.inf], "g": pd.Categorical(["a", None, "a"]), "n": 1}
    )
    frame.attrs["notes"] = [Note("mind this", warning=True)]
    print_table(frame, "json")
    out, err = capsys.readouterr()
    assert json.loads(out, parse_constant=pytest.fail) == [
        {"x": 1 / 3, "g": "a", "n": 1},
        {"x": None, "g": None, "n": 1},
        {"x": "-Infinity", "g": "a", "n": 1},
    ]
    assert err == "warning: mind this\n"


def test_the_readable_table():
    frame = pd.DataFrame(
        {
            "name": ["a\x1b", "漢字", None],
            "x": [1.23456, -2e-7, -0.0],
            "se": [0.00708, 0.05, np.nan],
            "ess_bulk": 812.6,
        }
    )
    assert format_table(frame).splitlines() == [
        "name         x      se  ess_bulk",
        "a�       1.235  0.0071       813",
        "漢字  -2.0e-07  0.0500       813",
        "NA       0.000      NA       813",
    ]


def test_comma_separated():
    assert comma_separated("a, b c,`d,e`,") == ["a", "b c", "d,e"]


def test_commands_are_registered_without_pandas():
    code = "import sys, sdtlang.cli.output, sdtlang.cli.classical; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numpy"} & set(loaded)
