import pytest

from sdtlang.runtime.exchange import Output

LINES = [
    "# notes",
    "lp__,b.1,b.2,bb",
    "0,0,0,0",
    "# Adaptation terminated",
    "1,2,-inf,4",
    "",
    "5,6",
]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_warm_up_comments_and_a_cut_row_are_left_out(ending, tmp_path):
    (tmp_path / "draws.csv").write_bytes(ending.join(LINES).encode())
    output = Output.read(tmp_path / "draws.csv")
    assert (output.names, len(output.rows)) == (["lp__", "b", "bb"], 2)
    numbers = output.after_warmup().numbers(["bb", "b"])
    assert numbers["bb"].tolist() == [[4]]
    assert numbers["b"].tolist() == [[2, -float("inf")]]
