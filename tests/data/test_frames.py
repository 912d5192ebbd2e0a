import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sdtlang import Error
from sdtlang.data import read
from sdtlang.errors import Note

WORDS = pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))
LONG = 2**53 + 1


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        *[([1, 0], t, [1, 0]) for t in ("uint8", "Int32", "int64[pyarrow]", "Sparse[int]", object)],
        *[([1, None], t, [1, np.nan]) for t in ("Int64", "int8[pyarrow]", "Float64", object)],
        *[([0.1, None], t, [0.1, np.nan]) for t in ("float32", "Float32", "float[pyarrow]")],
        *[([True, False], t, [True, False]) for t in (bool, "boolean", "bool[pyarrow]", object)],
        *[([True, None], t, [1, np.nan]) for t in ("boolean", "bool[pyarrow]", object)],
        *[
            (["None", None, "", "1"], t, ["None", None, None, "1"])
            for t in ("str", "string", pd.ArrowDtype(pa.string()), object)
        ],
        (["1", "2"], object, ["1", "2"]),
        ([1, "2", 3.0], object, [1, 2, 3]),
        ([1, "b"], object, ["1", "b"]),
        ([b"a", b"b"], object, ["a", "b"]),
        ([[1], [2, 3]], object, ["[1]", "[2, 3]"]),
        ([Decimal("0.5"), None], object, [0.5, np.nan]),
        ([LONG, None], "Int64", [str(LONG), None]),
        (["2020-01-01", None], "datetime64[s]", ["2020-01-01 00:00:00", None]),
        ([500, None], "timedelta64[ms]", [0.5, np.nan]),
        (["b", "a"], WORDS, pd.Categorical(["b", "a"], ["b", "a"])),
        (
            ["a", "NA"],
            pd.CategoricalDtype(["b", "NA", "a"], True),
            pd.Categorical(["a", None], ["b", "a"], True),
        ),
        ([10, 2], "category", pd.Categorical([10, 2])),
    ],
)
def test_any_dtype(values, dtype, expected):
    frame = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
    pd.testing.assert_series_equal(
        read(frame)["x"], pd.Series(expected, name="x"), check_exact=True
    )


def test_the_users_frame_is_untouched_and_a_named_index_is_a_column():
    frame = pd.DataFrame({"g": ["NA", "a"], 1: [1, 2]}, index=pd.Index([5, 5], name="id"))
    before = frame.copy()
    result = read(frame)
    assert list(result.columns) == ["id", "g", "1"] and list(result.index) == [0, 1]
    result.loc[0, "1"] = 9
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {}


def test_polars():
    frame = pl.DataFrame(
        {
            "n": [1, None],
            "id": [LONG, None],
            "word": pl.Series(["b", "a"], dtype=pl.Categorical),
            "sure": pl.Series(["high", "low"], dtype=pl.Enum(["low", "high"])),
        }
    )
    expected = {
        "n": [1, np.nan],
        "id": [str(LONG), None],
        "word": ["b", "a"],
        "sure": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
    }
    pd.testing.assert_frame_equal(read(frame), pd.DataFrame(expected))


def test_contrasts_for_other_levels_are_not_applied():
    frame = pd.DataFrame({"g": pd.Categorical(list("abc"))})
    frame.attrs["contrasts"] = {"g": {"matrix": [[-1], [1]], "names": None}}
    attributes = read(frame).attrs
    assert attributes["contrasts"] == {} and attributes["notes"][0].warning


@pytest.mark.parametrize("source", [None, 3, np.zeros((2, 2)), [], pd.DataFrame({"x": []})])
def test_what_is_not_data(source):
    with pytest.raises(Error, match="data"):
        read(source)


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_an_accent_is_one_level_however_it_is_stored(dtype):
    column = read(pd.DataFrame({"g": ["é", "e\u0301", None, "e"]}, dtype=dtype))["g"]
    assert column.value_counts().to_dict() == {"é": 2, "e": 1}


def test_a_frame_with_notes_can_be_saved(tmp_path):
    frame = read(pd.DataFrame([[1, 2]], columns=["x", "x"]))
    frame.to_parquet(tmp_path / "frame.parquet")
    assert read(tmp_path / "frame.parquet").equals(frame)
    (note,) = pickle.loads(pickle.dumps(frame.copy())).attrs["notes"]
    assert note == Note("2 columns are named `x`; they are now `x...1` and `x...2`")
