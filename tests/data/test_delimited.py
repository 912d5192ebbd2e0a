import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from sdtlang import Error
from sdtlang.data import read

CLEAN = "person,group,old,rt\nJosé,None,1,0.5\nJosé,Bogus,0,1.25\np2,None,1,NA\np2,Bogus,0,2\n"
EXPECTED = pd.DataFrame(
    {
        "person": ["José", "José", "p2", "p2"],
        "group": ["None", "Bogus", "None", "Bogus"],
        "old": [1, 0, 1, 0],
        "rt": [0.5, 1.25, None, 2],
    }
)
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def quoted(line, separator=","):
    return separator.join(f'"{cell}"' for cell in line.split(","))


def with_row_names(separator):
    rows = (quoted(f"{n + 1},{line}", separator) for n, line in enumerate(BODY.splitlines()))
    return "\n".join([quoted(HEADER, separator), *rows])


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": each_line(quoted).replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "Excel's blank rows": CLEAN.replace("\n", "\n,,,\n"),
    "title": "Study 1\n\n" + CLEAN,
    "Excel's title": "Study 1,,,\nDate:,2020,,\n,,,\n" + CLEAN,
    "titles with commas": "Study 1, part 2\nMay 1, 2020\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "spaces": each_line(lambda line: f" {line.replace(',', ' , ')}\xa0"),
    "spaces before quotes": each_line(lambda line: quoted(line, ", ")),
    "trailing comma": each_line(lambda line: line + ","),
    "trailing comma on rows": HEADER + "\n" + each_line(lambda line: line + ",", BODY),
    "trailing comma on the header": HEADER + ",\n" + BODY,
    "empty first column": each_line(lambda line: "," + line),
    "write.table": with_row_names(" "),
    "write.table with tabs": with_row_names("\t"),
    "repeated header": CLEAN.replace("p2,None", f"\ufeff{HEADER}\np2,None"),
    "units": f"{HEADER}\n,,0/1,s\n{BODY}",
    "footer": CLEAN + "\nExported in May\n",
    "total": CLEAN + "Total,,2,3.75\n",
    "SPSS's blank": CLEAN.replace("NA", " "),
    "NumPy's nan": CLEAN.replace("NA", "nan"),
    "accents stored apart": CLEAN.replace("é", "e\u0301", 1),
    "Notepad's big-endian Unicode": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "whole floats": CLEAN.replace(",1,", ",1.0,"),
}


@pytest.fixture
def from_text(tmp_path):
    def from_text(content):
        path = tmp_path / "trials.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path)

    return from_text


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_file_reads_as_the_clean_one(from_text, form):
    pd.testing.assert_frame_equal(from_text(FORMS[form])[EXPECTED.columns], EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (HEADER, "no rows"),
        (CLEAN.encode("cp1252"), "line 2 of .* is not in the UTF-8 encoding"),
        (CLEAN + "p3,None,1,0,5\n", "line 6 of .* has 5 cells, but the header has 4"),
        (CLEAN + "p3,1,0.5\n", "line 6 of .* has 3 cells"),
        ("trial,old,rt\n1,0,0,53\n2,1,0,61\n3,1,1,2\n", "line 2 of .* has 4 cells"),
        (CLEAN.replace("1.25", '"1.25'), "quotation mark on line 3 of .* is never closed"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(from_text, content, message):
    with pytest.raises(Error, match=message):
        from_text(content)


@pytest.mark.parametrize(
    ("top", "rows"),
    [
        ("Who?,Which key?,How fast?\n{id:1},{id:2},{id:3}", 4),
        ("p1,j,n/a", 5),
        ("p0,none,NA", 5),
        ("p0,none,1\n,,ms", 6),
    ],
)
def test_subheadings_are_left_out_but_no_trial_is(from_text, top, rows):
    frame = from_text(f"id,key,rt\n{top}\n" + "p1,j,0.5\n" * 4)
    assert len(frame) == rows
    assert bool(frame.attrs["notes"]) == (rows == 4)


def test_jspsych_cells_may_hold_pages(from_text):
    page = '<p style="a: 1; b: 2">one,\ntwo</p>' * 6000 + '<img src="x">'
    cell = page.replace('"', '""')
    frame = from_text(f'"stimulus","response"\n"{cell}","j"\n"<b>+</b>","null"\n')
    assert frame.to_dict("list") == {"stimulus": [page, "<b>+</b>"], "response": ["j", "null"]}


def test_semicolons_in_every_row_do_not_make_them_the_separator(from_text):
    assert from_text("keys,old\nf;j,1\nj;j,0\n")["keys"].tolist() == ["f;j", "j;j"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (",a,b\n0,x,1\n1,y,2\n", ["...1", "a", "b"]),
        ("a,b,\nx,1,u\ny,2,v\n", ["a", "b", "...3"]),
        ("a,b,a\n1,2,1\n3,4,3\n", ["a", "b"]),
        ("a,b,a\n1,2,0\n3,4,0\n", ["a...1", "a...3", "b"]),
        ("Counts\nold,1,2,3\n0,9,5,1\n1,2,4,9\n", ["old", "1", "2", "3"]),
        ("only\n1\n2\n", ["only"]),
    ],
)
def test_names(from_text, content, names):
    frame = from_text(content)
    assert (list(frame.columns), len(frame)) == (names, 2)


def test_what_is_left_out_is_said(from_text):
    (note,) = from_text(FORMS["total"]).attrs["notes"]
    assert "left out `Total" in note.message


@settings(max_examples=150)
@given(st.text('ab10,;\t "\n\r.-', max_size=40))
def test_any_text_gives_a_table_or_a_reason(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode())
    try:
        assert len(read(path)) > 0
    except Error as error:
        assert "damaged" not in str(error)
