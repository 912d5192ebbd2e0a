"""The tutorial's code runs with the other pages' in tests/test_docs.py."""

import re

from tests.shared import ROOT


def test_it_takes_under_30_lines():
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"```(?:python|sh)\n(.*?)```", text, re.DOTALL))
    assert 10 < len(code.splitlines()) < 30


def test_what_it_says_of_the_results_is_so(lies_fit):
    table = lies_fit.contrast("Training", quantities="dprime").set_index("contrast")
    emotion, bogus = table.loc["Emotion - None"], table.loc["Bogus - None"]
    assert abs(emotion["mean"] - 0.5) < 0.1 and emotion["lower"] > 0
    assert bogus["lower"] < 0 < bogus["upper"]
