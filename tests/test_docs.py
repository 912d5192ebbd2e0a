"""Every example in the docs runs, in a folder that holds a copy of the examples."""

import re
import shlex
import shutil
from contextlib import redirect_stdout

import pytest

import sdtlang
from sdtlang.cli import main
from tests.shared import EXAMPLES, ROOT

BLOCK = re.compile(r"^```(python|sh|sdt)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These fit likelihoods beyond the quick suite's binaries, or run whole studies.
SLOW = {"models.md", "studies.md", "brms.md", "embedding.md", "figures.md"}


@pytest.mark.filterwarnings("ignore::sdtlang.SdtWarning")
@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.full] * (page.name in SLOW))
        for page in PAGES
        if BLOCK.search(page.read_text("utf-8"))
    ],
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "sdt":
            sdtlang.parse(text)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                if line.startswith("sdtlang "):
                    assert run(line) == 0, line


def run(line):
    words = shlex.split(line, comments=True)[1:]
    if words[-2:-1] != [">"]:
        return main(words)
    with open(words[-1], "w", encoding="utf-8") as file, redirect_stdout(file):
        return main(words[:-2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
