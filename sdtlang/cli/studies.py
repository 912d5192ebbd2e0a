"""`simulate`, `power` and `calibrate`. Their options are the functions' keywords."""

import argparse
import io
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sdtlang.cli import questions
from sdtlang.cli.output import add_data, add_format, comma_separated, print_table
from sdtlang.errors import Error, printable

if TYPE_CHECKING:
    from sdtlang.cli import Commands
    from sdtlang.studies import Calibration, Power

_CONDITIONS = {
    "between": "a condition that each participant is in one level of",
    "within": "a condition that each participant meets every level of",
    "between_stimuli": "a condition that each stimulus is in one level of",
}
_NOT_KEYWORDS = ("model", "run", "format", "plot", "output", "force")
_FIT_SIGNATURE = b"\x89HDF"


def register(commands: "Commands") -> None:
    simulate = _command(commands, "simulate", "simulate data from a model, as CSV", "N")
    _add_values(simulate)
    simulate.add_argument("-o", "--output", metavar="CSV", default=None, help="write it here")
    simulate.add_argument("--force", action="store_true", default=False, help="replace that file")
    simulate.set_defaults(run=_simulate)

    help = "how often studies of each size would find an effect"
    power = _command(commands, "power", help, "N,...")
    _add_values(power)
    add = power.add_argument
    help = "the factor to compare; without it, the quantities themselves are tested"
    add("--contrast", metavar="A", type=comma_separated, help=help)
    questions.add_weights(power)
    questions.add_grid(power)
    add("--quantities", metavar="Q,...", type=comma_separated, help="what to test (dprime)")
    add("--slope", metavar="X", help="test the change for one unit of this covariate")
    help = "add decisions about the region within this distance of 0, or between LOW,HIGH"
    add("--rope", metavar="WIDTH", type=questions.numbers, help=help)
    add("--level", type=float, help="the share inside each interval (0.95)")
    _add_running(power)
    power.set_defaults(run=_power)

    help = "check the sampler on data simulated from the prior; exits with 1 if it fails"
    calibrate = _command(commands, "calibrate", help, "N")
    help = "the chance that a sampler that is right fails (0.01)"
    calibrate.add_argument("--alpha", metavar="P", type=float, help=help)
    _add_running(calibrate)
    calibrate.set_defaults(run=_calibrate)


def _command(commands: "Commands", name: str, help: str, count: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name, help=help, description=help, argument_default=argparse.SUPPRESS
    )
    parser.add_argument("model", metavar="MODEL", help="a formula file, or a saved fit")
    add_data(parser, required=False)
    parser.add_argument("--seed", metavar="N", type=int, help="the same seed gives the same result")
    add = parser.add_argument_group("the design, if there is no DATA").add_argument
    for units in ("participants", "stimuli"):
        add(f"--{units}", metavar=f"[COLUMN=]{count}", type=_size, help=f"how many {units}")
    add("--trials", metavar=count, type=_counts, help="for each participant")
    for option, meaning in _CONDITIONS.items():
        flag, help = f"--{option.replace('_', '-')}", f"{meaning}; may be repeated"
        add(flag, metavar="COLUMN=A,B", type=questions.column_values, action="append", help=help)
    add("--ratings", metavar="N|A,B,...", type=comma_separated, help="the scale, or its length")
    add("--answers", metavar="NO,YES", type=comma_separated, help="the two responses (0,1)")
    return parser


def _add_values(parser: argparse.ArgumentParser) -> None:
    help = "true values, such as 'dprime = 1; c = 0; sd(dprime) = 0.4; sd(c) = 0.2', or prior"
    parser.add_argument("--values", metavar="TEXT", action="append", help=help)


def _add_running(parser: argparse.ArgumentParser) -> None:
    add_format(parser)
    add = parser.add_argument
    add("--plot", metavar="FILE", default=None, help="draw a figure to a .png, .pdf or .svg file")
    add = parser.add_argument_group("running").add_argument
    add("--replicates", metavar="N", type=int, help="how many data sets of each size (200)")
    add("--draws", metavar="N", type=int, help="in each fit's one chain")
    help = "keep results here as they arrive, and resume from those already there"
    add("-o", "--output", dest="file", metavar="STUDY", help=help)
    add("--workers", metavar="N", type=int, help="local processes (one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")


def _counts(text: str) -> int | list[int]:
    try:
        counts = [int(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number") from None
    return counts if counts[1:] else counts[0]


def _size(text: str) -> object:
    column, _, counts = text.rpartition("=")
    return {column.strip().strip("`"): _counts(counts)} if column else _counts(counts)


def _keywords(options: argparse.Namespace) -> dict[str, Any]:
    from sdtlang.studies.recording import typed

    given = {name: x for name, x in vars(options).items() if name not in _NOT_KEYWORDS}
    given["data"] = given.get("data") or None
    for name in given.keys() & _CONDITIONS:
        if len(dict(given[name])) < len(given[name]):
            raise Error(f"--{name.replace('_', '-')} names a column twice")
        given[name] = {column: typed(levels) for column, levels in given[name]}
    for name in given.keys() & {"ratings", "answers"}:
        values = typed(given[name])
        given[name] = values[0] if len(values) == 1 else values
    if "values" in given:
        given["values"] = "\n".join(given["values"])
    return given | {"model": _model_or_fit(options.model)}


def _model_or_fit(path: str) -> object:
    from sdtlang import api

    with suppress(OSError, ValueError), open(path, "rb") as file:
        if file.seekable() and file.read(len(_FIT_SIGNATURE)) == _FIT_SIGNATURE:
            return api.load(path)
    return path


def _simulate(options: argparse.Namespace) -> None:
    from sdtlang.files import check_writable, save_texts
    from sdtlang.studies import simulate

    trials = simulate(**_keywords(options))
    if options.output is None:
        print_table(trials, "csv")
        return
    with redirect_stdout(io.StringIO()) as text:
        print_table(trials, "csv")
    check_writable(options.output)
    save_texts({Path(options.output): text.getvalue()}, options.force)


def _power(options: argparse.Namespace) -> None:
    from sdtlang.studies import power

    _check_plot(options.plot)
    _show(power(**_keywords(options)), options)


def _calibrate(options: argparse.Namespace) -> int:
    from sdtlang.studies import calibrate

    _check_plot(options.plot)
    result = calibrate(**_keywords(options))
    _show(result, options)
    print(printable(result.verdict), file=sys.stdout if options.format == "table" else sys.stderr)
    return 0 if result.passed else 1


def _check_plot(path: str | None) -> None:
    """Before the fits, which may take hours."""
    if path is not None:
        from sdtlang.files import check_writable
        from sdtlang.options import check_choice
        from sdtlang.plots.style import FORMATS

        check_choice("the ending of --plot", Path(path).suffix.lower().lstrip("."), FORMATS)
        check_writable(path)


def _show(result: "Power | Calibration", options: argparse.Namespace) -> None:
    print_table(result.table, options.format)
    if options.plot:
        from sdtlang.plots.style import save

        save(result.plot(), options.plot)
