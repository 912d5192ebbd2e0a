import base64
import html
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from importlib.metadata import version

import pytest

import sdtlang
from sdtlang.errors import Note
from sdtlang.report import page
from tests.plots.fits import HOSTILE, MODELS, fit_of

pytestmark = pytest.mark.filterwarnings("error")

# Nothing that the hostile labels would make is among these.
OUR_TAGS = """
    html head meta title style body header h1 h2 h3 nav a main section ul li pre div p code wbr br
    strong table thead tbody tr th td details summary figure img figcaption blockquote footer
    math mrow mi mo mn mtext msub msup mfrac
"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def images(self):
        return [attributes for tag, attributes in self.tags if tag == "img"]

    def check_inert(self):
        assert {tag for tag, _ in self.tags} <= set(OUR_TAGS.split())
        for _, attributes in self.tags:
            assert not any(name.startswith("on") for name in attributes)
            assert attributes.get("href", "#").startswith("#")
        for image in self.images:
            data = image["src"].removeprefix("data:image/png;base64,")
            assert base64.b64decode(data, validate=True).startswith(b"\x89PNG")


def report(fit, folder, **options):
    fit.report(folder / "report.html", **options)
    return Page((folder / "report.html").read_text(encoding="utf-8"))


@pytest.fixture
def without_figures(monkeypatch):
    monkeypatch.setattr(page, "sections", lambda *_, **__: [])


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    fit_of("hostile").report(path, title=HOSTILE[0])
    return path


def test_a_saved_fit_gives_the_whole_report(lies_fit, tmp_path):
    lies_fit.save(tmp_path / "lies.nc")
    found = report(sdtlang.load(tmp_path / "lies.nc"), tmp_path, rope=0.1)
    found.check_inert()
    shown = {image["alt"] for image in found.images}
    assert {"ROC", "Traces", "Variance shares", "Differences by LieType"} <= shown
    assert "Not shown" not in found.text and "Warning" not in found.text
    row = lies_fit.contrast("Training").iloc[1]
    assert f"dprimeEmotion - None{row['mean']:.2f}{row['sd']:.2f}" in found.text
    for words in (
        "1,920 trials (60 levels of Participant and 32 levels of Stimulus)",
        'The response is "yes" where sayLie is 1.',
        "Signal trials are those where isLie is Yes.",
        "Training against the reference level None",
        "isLie as -0.5 for No and 0.5 for Yes",
        "student_t(3, 0, 1) (above 0) for all group-level SDs",
        f"sdtlang {version('sdtlang')} and the No-U-Turn sampler of Stan 2.",
        f"4 chains of 1,000 draws after {lies_fit.sampling.settings.warmup} warm-up iterations",
        "criterion is c, the criterion measured from the midpoint",
    ):
        assert words in found.text


@pytest.mark.parametrize(
    ("changes", "present", "absent"),
    [
        ({"repeated": "3 divergences"}, "a first had 3 divergences", "[version]"),
        ({"versions": {"sdtlang": "0.0.7", "Stan": "2.1"}}, "sdtlang 0.0.7 and", "second run"),
        ({"settings": None, "request": None}, "[interface, version and warm-up]", "No-U-Turn"),
    ],
)
@pytest.mark.usefixtures("without_figures")
def test_the_methods_follow_what_was_run(lies_fit, tmp_path, changes, present, absent):
    text = report(replace(lies_fit, sampling=replace(lies_fit.sampling, **changes)), tmp_path).text
    assert present in text and absent not in text


@pytest.mark.usefixtures("without_figures")
def test_a_caution_is_at_the_top_in_the_methods_and_on_figures(lies_fit, tmp_path):
    fit = replace(lies_fit, cautions=(Note("9 draws diverged", warning=True),))
    text = report(fit, tmp_path).text
    assert text.index("Warning: 9 draws diverged") < text.index("1,920 trials")
    assert "[Warning: 9 draws diverged.]" in text
    with pytest.warns(sdtlang.SdtWarning):
        assert fit.plot.variance().get_suptitle() == "Warning: 9 draws diverged"


FORMULAS = {
    "mixture": "six ~ sdt(old), attention ~ 1 and lapse ~ 1.",
    "forced choice": "correct ~ mafc(4) and dprime ~ level + (1 | id).",
}
EQUATIONS = {
    "glmm": ["P(yes)=Φ(η)", "η=β0+β1·old+β2·gb+β3·old:gb+u1,id+u2,id·old+u3,item"],
    "logit": ["P(yes)=logistic(η)"],
    "nonlinear": ["P(yes)=0.02+0.96·Φ(d·old−k21)", "k=β1+β2·gb"],
    "cumulative": ["P(rating≤j)=Φ(disc·(τj−η))", "log(disc)=β1·old", "u1,id∼Normal(0,sd1)"],
    "unequal variance": ["Q(t)=1−Φ(t−s·d′σs)", "k=c+d′/2", "log(σ)=", "log(g4)="],
    "dual process": ["Q(t)=s·R+(1−s·R)·[1−Φ(t−s·d′)]", "logit(R)="],
    "mixture": ["+(1−λ)·[1−Φ(t)]", "P(rating>j)=(1−ε)·Q(tj)+ε·(1−j/6)"],
    "meta": ["P(yes)=Q(k)", "meta-d′=M·d′", "log(M)="],
    "psychometric": ["P(yes)=(1−ε)·Q(k)+ε/2", "log(d′)=β0+β1·loglevel", "k=β2"],
    "forced choice": ["P(correct)=∫φ(x−d′)·Φ(x)m−1·dx"],
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.usefixtures("without_figures")
def test_every_model_in_words_and_maths(name, tmp_path):
    found = report(fit_of(name), tmp_path)
    found.check_inert()
    assert all(equation in found.text for equation in EQUATIONS.get(name, []))
    assert f"The model was {FORMULAS.get(name, '')}" in found.text
    assert "No sampler was run" in found.text and "No-U-Turn" not in found.text


QUICK = ("no signal", "forced choice")


@pytest.mark.parametrize(
    "name", [n if n in QUICK else pytest.param(n, marks=pytest.mark.full) for n in MODELS]
)
def test_every_model_has_a_report_with_no_gaps(name, tmp_path):
    found = report(fit_of(name), tmp_path)
    assert len(found.images) >= 4 and "Not shown" not in found.text


def test_labels_stay_text(hostile):
    found = Page(hostile.read_text(encoding="utf-8"))
    found.check_inert()
    assert all(label in found.text for label in (*HOSTILE, "<i>$x$</i>", "</pre><hr>"))


@pytest.mark.parametrize("name", ["hostile", "no signal"])
def test_a_fit_in_a_notebook(name):
    found = Page(fit_of(name)._repr_html_())
    found.check_inert()
    assert "Warning: approximate" in found.text
    assert ("false_alarm_rate" if name == "hostile" else "carry the signal") in found.text


@pytest.mark.parametrize("name", ["trials.csv", "model.sdt", "fit.nc", "thesis.html"])
def test_no_other_file_is_overwritten(name, tmp_path):
    (tmp_path / name).write_text("<!doctype html>\nprecious")
    (tmp_path / "link.html").symlink_to(tmp_path / name)
    for path in (name, "link.html"):
        with pytest.raises(sdtlang.Error, match="not an earlier report"):
            fit_of("no groups").report(tmp_path / path)
    assert (tmp_path / name).read_text() == "<!doctype html>\nprecious"


@pytest.mark.usefixtures("without_figures")
def test_an_earlier_report_is_replaced_only_by_a_whole_one(tmp_path):
    fit = fit_of("glmm")
    report(fit, tmp_path, title="First")
    assert "Second" in report(fit, tmp_path, title="Second").text
    for mistake in ({"by": "gg"}, {"rope": -1}):
        with pytest.raises(sdtlang.Error):
            report(fit, tmp_path, **mistake)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert "Second" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_fitting_does_not_wait_for_the_drawing_libraries():
    code = "import sys, sdtlang.api, sdtlang.report.description, sdtlang.cli.figures\n"
    code += "assert not {'matplotlib', 'jinja2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


# The report forbids scripts, so a second page opens it in a frame and says what the browser made.
INSPECTOR = """<!doctype html><pre id="found"></pre>
<iframe src="report.html" width="1000" onload="
  const page = this.contentDocument, images = [...page.images];
  found.textContent = [
    'images=' + images.filter(image => image.complete && image.naturalWidth > 0).length,
    'of=' + images.length,
    'planted=' + page.querySelectorAll('script, b, i, u, hr, [onerror]').length,
    'maths=' + (page.querySelector('math') instanceof this.contentWindow.MathMLElement),
    'overflow=' + (page.documentElement.scrollWidth > page.documentElement.clientWidth),
    page.body.innerText,
  ].join(' ');
"></iframe>"""


@pytest.mark.full
@pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("CI"), reason="chromium is not on PATH"
)
def test_the_report_in_a_browser(hostile, tmp_path):
    inspector = hostile.with_name("inspector.html")
    inspector.write_text(INSPECTOR)
    command = [
        *("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
        *(f"--user-data-dir={tmp_path}", "--allow-file-access-from-files"),
        *("--dump-dom", inspector.as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
    found = html.unescape(re.search(r'id="found">(.*?)</pre>', dom.stdout, re.DOTALL)[1])
    count = len(Page(hostile.read_text(encoding="utf-8")).images)
    assert count >= 8
    assert found.startswith(f"images={count} of={count} planted=0 maths=true overflow=false ")
    assert all(label in found for label in HOSTILE)
