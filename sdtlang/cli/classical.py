"""`sdtlang measures`, `sdtlang roc` and `sdtlang roc-power`."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sdtlang.cli.output import add_by, add_data, add_format, comma_separated, print_table
from sdtlang.cli.questions import numbers
from sdtlang.errors import Error

if TYPE_CHECKING:
    from sdtlang.cli import Commands

_COUNTING = "response signal count counts correct alternatives correction base_rate level filter"
_READING = (
    "score signal count counts signal_counts noise_counts levels by participant pair filter "
    "interval level replicates seed"
)
# The options that each table of `roc` takes. `Curves` has a method of the same name.
_TABLES = {
    "auc": "partial smallest",
    "points": "",
    "thresholds": "",
    "band": "at",
    "compare": "between partial smallest power",
    "binormal": "method",
    "power": "smallest power one_sided",
}


def register(commands: "Commands") -> None:
    _register_measures(commands)
    _register_roc(commands)
    _register_power(commands)


def _register_measures(commands: "Commands") -> None:
    summary = "d′, c and other point measures, from trials or counts"
    parser = commands.add_parser("measures", help=summary, description=summary)
    _add_trials(parser)
    add = parser.add_argument
    add("--response", metavar="COL", help="the yes/no answer: a column, or a comparison")
    _add_names(
        parser, "--counts", "HIT,MISS,FA,CR", "columns of counts; in forced choice, RIGHT,WRONG"
    )
    add("--correct", metavar="COL", help="forced choice: whether the answer was correct")
    add("--alternatives", metavar="M", type=int, help="forced choice: the number of alternatives")
    add(
        "--correction",
        choices=("extreme", "loglinear", "none"),
        help="for z scores: move rates of 0 and 1 by 1/(2n) (default), or add 0.5 to all counts",
    )
    add("--base-rate", metavar="P", type=float, help="of signals, for the predictive values")
    _add_names(
        parser, "--across", "COL", "means and t-tests over this column, such as the participant"
    )
    add("--outcomes", action="store_true", help="print each trial with its outcome instead")
    add("--all", action="store_true", help="show every measure, as csv and json always do")
    add("--plot", metavar="FILE", help="draw the measures to a .png, .pdf or .svg file")
    _add_names(parser, "--panels", "A,B", "of dprime-c, dprime-accuracy, c-accuracy and accuracy")
    _add_names(parser, "--colour", "COL", "the --by column that tells the figure's series apart")
    parser.set_defaults(run=_measures)


def _register_roc(commands: "Commands") -> None:
    summary = "empirical ROC curves: areas, thresholds, comparisons and the binormal fit"
    parser = commands.add_parser("roc", help=summary, description=summary)
    _add_trials(parser)
    add = parser.add_argument
    add(
        "--score",
        metavar="COL",
        action="append",
        help="higher means signal; repeat it for paired curves",
    )
    _add_names(parser, "--levels", "A,B", "the score's labels, from noise to signal")
    _add_names(
        parser, "--counts", "A,B", "a column of counts for each rating, from noise to signal"
    )
    _add_names(parser, "--signal-counts", "A,B", "the same, for signal trials alone")
    _add_names(parser, "--noise-counts", "A,B", "the same, for noise trials alone")
    _add_names(parser, "--participant", "COL", "resample whole participants, not trials")
    _add_names(parser, "--pair", "A,B", "columns that mark the same trial in two curves")
    add("--table", choices=tuple(_TABLES), default="auc", help="what to print (default: auc)")
    add("--partial", metavar="F", type=float, help="the partial area, up to this false-alarm rate")
    add(
        "--interval",
        choices=("delong", "bootstrap"),
        help="default: delong, or with --participant bootstrap",
    )
    add("--replicates", metavar="N", type=int, help="of the bootstrap (default: 2000)")
    add("--seed", metavar="N", type=int, help="of the bootstrap (default: 1)")
    add("--between", metavar="COL", help="the --by column whose levels are compared")
    add("--at", metavar="F,F", type=numbers, help="the false-alarm rates of the band")
    add("--method", choices=("ml", "proc"), help="of the binormal fit (default: ml)")
    _add_planning(
        parser, "the smallest AUC of interest, or in a comparison the smallest difference"
    )
    add("--plot", metavar="FILE", help="draw the curves to a .png, .pdf or .svg file")
    add("--band", action=argparse.BooleanOptionalAction, help="default: for up to 4 curves")
    add("--zroc", metavar="FILE", help="draw the zROC")
    parser.set_defaults(run=_roc)


def _register_power(commands: "Commands") -> None:
    summary = "plan an ROC study: from two of AUC, sample size and power, the third"
    parser = commands.add_parser("roc-power", help=summary, description=summary)
    add = parser.add_argument
    add("--auc", metavar="A", type=float, help="the true AUC")
    add("--signal-trials", metavar="N", type=int, help="the number of signal trials")
    add("--ratio", metavar="R", type=float, help="noise trials for each signal trial (default: 1)")
    add("--alpha", metavar="P", type=float, help="the significance level (default: 0.05)")
    _add_planning(parser, "the AUC to test against (default: 0.5)")
    add_format(parser)
    parser.set_defaults(run=_power)


def _add_trials(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add = parser.add_argument
    add("--signal", metavar="COL", help="""a column, or a comparison such as 'status == "old"'""")
    add("--count", metavar="COL", help="how many trials each row stands for")
    add("--filter", metavar="CONDITION", help="the rows to keep, such as 'rt > 0.2'")
    add("--level", metavar="P", type=float, help="of intervals (default: 0.95)")
    add_by(parser)
    add_format(parser)


def _add_planning(parser: argparse.ArgumentParser, smallest: str) -> None:
    parser.add_argument("--smallest", metavar="A", type=float, help=smallest)
    parser.add_argument("--power", metavar="P", type=float, help="the power to plan for")
    parser.add_argument(
        "--one-sided", action="store_true", default=None, help="for a one-sided test"
    )


def _add_names(parser: argparse.ArgumentParser, flag: str, metavar: str, help: str) -> None:
    parser.add_argument(flag, metavar=metavar, type=comma_separated, help=help)


def _given(options: argparse.Namespace, names: str) -> dict[str, Any]:
    """Only what the user typed, so that each default is written once, in the library."""
    values = {name: getattr(options, name) for name in names.split()}
    return {name: value for name, value in values.items() if value is not None and value != []}


def _refuse(names: Iterable[str], reason: str) -> None:
    for name in names:
        raise Error(f"--{name.replace('_', '-')} has no effect {reason}")


def _measures(options: argparse.Namespace) -> None:
    from sdtlang import classical

    if options.outcomes:
        return _outcomes(options)
    counting = _given(options, _COUNTING)
    table = classical.measures(options.data, **counting, **_given(options, "by across"))
    if options.plot:
        from sdtlang.plots import classical as figures
        from sdtlang.plots.style import save

        rows, colour = table, options.colour
        if options.across:
            rows = classical.measures(options.data, **counting, by=options.by + options.across)
            colour = colour or options.by
        save(figures.measures_figure(rows, panels=options.panels, colour=colour), options.plot)
    else:
        _refuse(_given(options, "panels colour"), "without --plot")
    if options.format == "table" and not options.all and "balanced_accuracy" in table:
        shown = list(table.columns[: list(table.columns).index("balanced_accuracy")])
        table = table[shown + (list(table.columns[-2:]) if options.base_rate else [])]
    return print_table(table, options.format)


def _outcomes(options: argparse.Namespace) -> None:
    from sdtlang.classical import outcomes

    given = _given(options, f"{_COUNTING} by across plot panels colour")
    _refuse([n for n in given if n not in ("response", "signal", "filter")], "with --outcomes")
    if not given.keys() >= {"response", "signal"}:
        raise Error("--outcomes needs --response and --signal")
    print_table(outcomes(options.data, **given), options.format)


def _roc(options: argparse.Namespace) -> None:
    from sdtlang.classical import roc_curves

    asked = _given(options, _TABLES[options.table])
    drawn = {"partial", "method"} if options.plot else {"method"} if options.zroc else set()
    idle = [n for n in _given(options, " ".join(_TABLES.values())) if n not in {*asked, *drawn}]
    _refuse(idle, f"with --table {options.table}")
    curves = roc_curves(options.data, **_given(options, _READING))
    table = getattr(curves, options.table)(**asked)
    if options.plot or options.zroc:
        from sdtlang.plots import classical as figures
        from sdtlang.plots.style import save

        if options.plot:
            fit = options.method or ("ml" if options.table == "binormal" else None)
            save(
                figures.roc_figure(curves, band=options.band, partial=options.partial, fit=fit),
                options.plot,
            )
        if options.zroc:
            save(figures.zroc_figure(curves, fit=options.method or "ml"), options.zroc)
    if options.format == "table" and options.table == "auc" and options.partial is None:
        table = table.drop(columns="partial_auc")
    print_table(table, options.format)


def _power(options: argparse.Namespace) -> None:
    from sdtlang.classical import roc_power

    given = _given(options, "auc signal_trials power ratio smallest alpha one_sided")
    print_table(roc_power(**given), options.format)
