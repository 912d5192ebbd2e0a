"""The commands that read numbers off a saved fit. Their options are the functions' keywords."""

import argparse
import warnings
from functools import partial
from typing import TYPE_CHECKING, Any

from sdtlang.cli.output import add_by, add_data, add_format, comma_separated, print_table
from sdtlang.errors import Error, SdtWarning

if TYPE_CHECKING:
    from sdtlang.cli import Commands


def register(commands: "Commands") -> None:
    add = partial(_command, commands)

    parser = add("summary", "the raw parameters of a fit", _interval)
    _flag(parser, "--effects", "add each participant's and stimulus's effects")

    add("sdt", "d′, the criterion and the other SDT quantities", _grid, _quantities, _interval)

    help = "differences in the SDT quantities between the levels of a factor"
    parser = add("contrast", help, _grid, _quantities, _interval)
    help = "the factor to compare; A,B gives differences of differences"
    parser.add_argument("factor", metavar="A", type=comma_separated, help=help)
    kinds = ("pairwise", "consecutive", "reference")
    parser.add_argument("--kind", choices=kinds, help="which levels to compare (all pairs)")
    parser.add_argument("--reference", metavar="LEVEL", help="compare each level with this one")
    help = "a contrast of your own, such as a=-1,b=0.5,c=0.5"
    parser.add_argument("--weights", metavar="LEVEL=W,...", type=_weights, help=help)

    parser = add("hypothesis", "the evidence for claims about parameters and quantities", _average)
    help = "such as 'groupb < 0' or 'dprime(group = \"b\") > 0'"
    parser.add_argument("hypotheses", metavar="HYPOTHESIS", nargs="+", help=help)
    parser.add_argument("--alpha", type=float, help="the share left out of intervals (0.05)")

    parser = add("curve", "the model's ROC, with its band", _grid, _interval)
    _flag(parser, "--z", "the zROC: estimates of z(H)")
    help = "the false-alarm rates to give it at"
    parser.add_argument("--false-alarm-rates", metavar="F,...", type=_numbers, help=help)

    add("variance", "variance shares of participants, stimuli and the residual", _interval)
    help = "the SDs and correlations of d′ and the criterion between people"
    add("spread", help, _group, _grid, _names, _interval)
    add("reliability", "how well each person's estimates are known", _group, add_by, _names)

    add("predict", "response probabilities for new or fitted data", _new_data, _seed, _interval)
    parser = add("predictive", "simulated responses", _new_data, _simulation, _seed)
    parser.add_argument("--trials", metavar="N", type=int, help="the number of trials in each row")
    help = "observed response rates beside the predicted ones"
    add("check-rates", help, add_by, _simulation, _seed, _interval)

    parser = add("loo", "leave-one-trial-out cross-validation")
    _flag(parser, "--pointwise", "the values for each data row")

    help = "fits of the same trials, ranked by LOO"
    parser = commands.add_parser("compare", help=help, description=help)
    parser.add_argument("fits", metavar="FIT", nargs="+", help="two or more saved fits")
    add_format(parser)
    parser.set_defaults(run=_compare)


def _command(commands: "Commands", name: str, help: str, *options: Any) -> argparse.ArgumentParser:
    # An option that is not given is left out, so that each default is stated only in its function.
    parser = commands.add_parser(
        name, help=help, description=help, argument_default=argparse.SUPPRESS
    )
    parser.add_argument("fit", metavar="FIT", help="a fit saved by `sdtlang fit -o`")
    for add_options in (*options, add_format):
        add_options(parser)
    parser.set_defaults(run=partial(_answer, name.replace("-", "_")))
    return parser


def _flag(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    parser.add_argument(name, action="store_true", help=help)


def _interval(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--level", type=float, help="the share inside each interval (0.95)")
    help = "equal-tailed (the default) or highest-density"
    parser.add_argument("--interval", choices=("eti", "hdi"), help=help)


def _grid(parser: argparse.ArgumentParser) -> None:
    add_by(parser, "factors to split by; a grouping factor gives each of its levels")
    help = "values of a covariate or levels of a factor, such as age=20,60; may be repeated"
    parser.add_argument("--at", metavar="A=X,Y", type=_setting, action="append", help=help)


def _names(parser: argparse.ArgumentParser) -> None:
    help = "only these, such as dprime,c"
    parser.add_argument("--quantities", metavar="Q,...", type=comma_separated, help=help)


def _average(parser: argparse.ArgumentParser) -> None:
    help = "group effects at zero (the default), or rates averaged over them"
    parser.add_argument("--average", choices=("typical", "population"), help=help)


def _quantities(parser: argparse.ArgumentParser) -> None:
    _names(parser)
    _average(parser)
    parser.add_argument("--slope", metavar="X", help="the change for one unit of this covariate")
    for option, help in {
        "--partial": "add the ROC's area up to this false-alarm rate",
        "--false-alarm-rate": "add the ROC's hit rate at this false-alarm rate",
        "--base-rate": "add predictive values for this share of signal trials",
    }.items():
        parser.add_argument(option, metavar="P", type=float, help=help)
    help = "add the share of d′, c and k within this distance of 0, or between LOW,HIGH"
    parser.add_argument("--rope", metavar="WIDTH", type=_numbers, help=help)


def _group(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--group", metavar="G", help="the grouping factor")


def _new_data(parser: argparse.ArgumentParser) -> None:
    add_data(parser, required=False)
    help = "the grouping factors that have effects (all that the data have); '' for none"
    parser.add_argument("--groups", metavar="G,...", type=comma_separated, help=help)
    _flag(parser, "--new-levels", "draw unseen participants and stimuli from the population")


def _simulation(parser: argparse.ArgumentParser) -> None:
    _flag(parser, "--prior", "draw from the prior instead of the posterior")
    parser.add_argument("--draws", metavar="N", type=int, help="how many data sets to simulate")


def _seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="N", type=int, help="for the random numbers (0)")


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number or a list of them") from None


def _setting(text: str) -> tuple[str, list[str]]:
    name, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} must look like age=20,60")
    return name.strip().strip("`"), comma_separated(values)


def _weights(text: str) -> dict[str, float] | list[float]:
    if "=" not in text:
        return _numbers(text)
    terms = (term.rpartition("=") for term in comma_separated(text))
    return {level.strip().strip("`"): _numbers(weight)[0] for level, _, weight in terms}


def _answer(function: str, options: argparse.Namespace) -> None:
    from sdtlang import api, posterior

    keywords = {k: v for k, v in vars(options).items() if k not in ("fit", "format", "run")}
    if "at" in keywords:
        keywords["at"] = {
            name: [x for other, values in options.at if other == name for x in values]
            for name, _ in options.at
        }
    if "data" in keywords:
        keywords["data"] = options.data or None
    # The table's own notes say the same, once.
    with warnings.catch_warnings(action="ignore", category=SdtWarning):
        table = getattr(posterior, function)(api.load(options.fit), **keywords)
    print_table(table, options.format)


def _compare(options: argparse.Namespace) -> None:
    from sdtlang import api, posterior

    if len(set(options.fits)) < 2:
        raise Error("`compare` needs two or more different fits")
    with warnings.catch_warnings(action="ignore", category=SdtWarning):
        table = posterior.compare({path: api.load(path) for path in options.fits})
    print_table(table, options.format)
