"""Any text gives a model or an `Error`, and text past a limit is refused at little cost."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from sdtlang.model import parse
from tests.model.generated import check_model, check_script, damaged, models, scripts

seeded = settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@seeded
@given(st.one_of(models, damaged(models), st.text()))
def test_any_text_gives_a_model_or_an_error(text):
    check_model(text)


@seeded
@given(st.one_of(scripts, damaged(scripts), st.text()))
def test_any_script_gives_models_or_refusals(text):
    check_script(text)


def added(count, letter="x"):
    return "(" + " + ".join(f"{letter}{i}" for i in range(count)) + ")"


PAST_A_LIMIT = {
    "y ~ x\n" + "#" * 100_000: "longer than the limit",
    "y ~ " + "(" * 40_000 + "x" + ")" * 40_000: "nested",
    "y ~ " + "-" * 90_000 + "x": "nested",
    "y ~ x" + "*x" * 40_000: "nested",
    "y ~ x" + "^x" * 40_000: "nested",
    f"y ~ {added(30)}^30": "too many terms",
    f"y ~ {added(3000)}:{added(3000, 'z')}": "too many terms",
    "y ~ " + "*".join(f"x{i}" for i in range(60)): "too many terms",
    f"y ~ ({added(12)}^12 | {added(12, 'g')}^12)": "too many terms",
    f"y ~ {added(99, 'a')}\n{added(99, 'a')[1:-1]} ~ {added(13)}^13": "too many terms",
    f"y ~ {added(200, 'a')}\n{added(200, 'a')[1:-1]} ~ 1": "at most 100",
    "p <- prior('')\n" + "p <- c(p, p)\n" * 100 + "y ~ x": "not a statement",
}

CAPPED = """
import json, resource, sys
from sdtlang.errors import Error
from sdtlang.model import parse

parse("y ~ x")
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 100 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for text in json.load(sys.stdin):
    try:
        parse(text)
    except Error as error:
        print(error.message)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_text_past_a_limit_is_refused_under_a_memory_cap():
    texts = json.dumps(list(PAST_A_LIMIT))
    output = subprocess.check_output([sys.executable, "-c", CAPPED], input=texts, text=True)
    for message, words in zip(output.splitlines(), PAST_A_LIMIT.values(), strict=True):
        assert words in message


def test_the_deepest_text_within_the_limit_is_read():
    body = "exp(" * 97 + "a" + ")" * 97
    assert parse(f"y ~ {body}\na ~ 1") == parse(f"y ~ {body}\na ~ 1")
