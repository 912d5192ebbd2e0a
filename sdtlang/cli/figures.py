"""`plot` and `report`."""

import argparse
from inspect import signature
from typing import TYPE_CHECKING, Any

from sdtlang.cli import questions
from sdtlang.cli.output import add_by, comma_separated, print_notes
from sdtlang.errors import Error, Note, suggest

if TYPE_CHECKING:
    from sdtlang.cli import Commands

KINDS = {
    "evidence": "the evidence distributions, with the criterion, hits and false alarms",
    "joint": "the joint posterior of d′ and the criterion",
    "sdt": "half-eye plots of the SDT quantities",
    "contrast": "half-eye plots of the differences between the levels of A",
    "parameters": "half-eye plots of the raw parameters",
    "caterpillar": "each participant's or stimulus's estimates",
    "shrinkage": "from point estimates to the model's",
    "roc": "the model's ROC, with the observed points",
    "zroc": "the same in z scores",
    "check": "observed response rates beside the predicted ones",
    "traces": "the sampler's chains",
    "variance": "variance shares",
}
_BARE_NUMBERS = {
    "--dprime": "d′, with one of --c and --k",
    "--c": "the criterion from the midpoint",
    "--k": "the criterion from the noise mean",
    "--sigma": "the signal's SD (1)",
    "--hit-rate": "with --false-alarm-rate, in place of d′ and the criterion",
}


def register(commands: "Commands") -> None:
    plot = commands.add_parser(
        "plot",
        help="draw a figure of a fit",
        usage="%(prog)s FIT KIND [A] -o FILE [options]\n"
        "       %(prog)s evidence --dprime X --c X -o FILE",
        description="kinds:\n" + "\n".join(f"  {kind:12} {text}" for kind, text in KINDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    plot.add_argument("fit", metavar="FIT", help="a fit saved by `sdtlang fit -o`")
    plot.add_argument("kind", metavar="KIND", nargs="?", default=None, help="one of those above")
    plot.add_argument("factor", metavar="A", nargs="?", default=None, help="the factor to compare")
    help = "ending in .png, .pdf, .svg, .eps, .jpg or .tif"
    plot.add_argument("-o", "--output", metavar="FILE", required=True, help=help)
    _add_figure_options(plot)
    bare = plot.add_argument_group("evidence, with no fit")
    for option, help in _BARE_NUMBERS.items():
        bare.add_argument(option, metavar="X", type=float, help=help)
    plot.set_defaults(run=_plot)

    help = "write one HTML page with a fit's model, tables, figures and methods"
    report = commands.add_parser("report", help=help, description=help)
    report.add_argument("fit", metavar="FIT", help="a fit saved by `sdtlang fit -o`")
    help = "only an earlier report is replaced"
    report.add_argument("-o", "--output", metavar="FILE", required=True, help=help)
    add_by(report, "the factors to split by and to compare (the model's, up to 12 conditions)")
    help = "the region of practical equivalence: a half-width, or LOW,HIGH"
    report.add_argument("--rope", metavar="WIDTH", type=questions.numbers, help=help)
    report.add_argument("--title", help="the page's heading")
    report.set_defaults(run=_report)


def _add_figure_options(plot: argparse.ArgumentParser) -> None:
    for add in (
        questions.add_grid,
        questions.add_quantities,
        questions.add_interval,
        questions.add_group,
    ):
        add(plot)
    questions.add_simulation(plot)
    questions.add_seed(plot)
    questions.add_comparisons(plot, kind="pairs")
    plot.add_argument("--criterion", choices=("c", "k"), help="the one that `joint` shows (c)")
    help = "the parameters whose names start with any of these"
    plot.add_argument("--names", metavar="START,...", type=comma_separated, help=help)
    help = "whether `caterpillar` names the levels (yes, up to 60)"
    plot.add_argument("--labels", action=argparse.BooleanOptionalAction, help=help)


def _plot(options: argparse.Namespace) -> None:
    from sdtlang import api, plots
    from sdtlang.plots.style import save

    kind = options.kind or options.fit
    if options.kind is None and kind != "evidence":
        hint = "as in `sdtlang plot FIT roc -o roc.png`; only `evidence` can do without a fit"
        raise Error("`plot` needs a fit, and then the kind of figure", hint=hint)
    if kind not in KINDS:
        raise Error(f"there is no figure named `{kind}`", hint=suggest(kind, KINDS))
    keywords = _keywords(options, kind)
    fit = api.load(options.fit) if options.kind else None
    page = getattr(plots, kind)(fit, **keywords)
    save(page, options.output)
    print_notes([Note(page.get_label()), *(fit.cautions if fit else ())])


def _keywords(options: argparse.Namespace, kind: str) -> dict[str, Any]:
    """The options that were given, under the names of the figure's arguments."""
    from sdtlang import plots, posterior

    if (options.factor is None) == (kind == "contrast"):
        hint = "as in `sdtlang plot FIT contrast A`; split any figure with --by"
        raise Error("`contrast`, and no other figure, is followed by a factor", hint=hint)
    own = ("fit", "kind", "factor", "output", "run")
    given = {name: x for name, x in vars(options).items() if name not in own and x != []}
    keywords = {"kind" if name == "pairs" else name: x for name, x in given.items()}
    known = signature(getattr(posterior if kind in ("sdt", "contrast") else plots, kind)).parameters
    for name in keywords:
        if name not in known:
            flags = [f"--{n.replace('_', '-')}" for n in known if n not in ("posterior", "factor")]
            message = f"the `{kind}` figure has no option --{name.replace('_', '-')}"
            raise Error(message, hint=f"it takes {', '.join(flags)}")
    return keywords | ({"factor": comma_separated(options.factor)} if options.factor else {})


def _report(options: argparse.Namespace) -> None:
    from sdtlang import api

    fit = api.load(options.fit)
    fit.report(options.output, by=options.by or None, rope=options.rope, title=options.title)
    print_notes([Note(f"wrote `{options.output}`"), *fit.cautions])
