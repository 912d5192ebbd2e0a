"""The commands that read numbers off a saved fit. Their options are the functions' keywords."""

import argparse
from functools import partial
from typing import TYPE_CHECKING, Any

from sdtlang.cli.output import add_by, add_format, comma_separated, print_table
from sdtlang.cli.questions import (
    add_average,
    add_comparisons,
    add_flag,
    add_grid,
    add_group,
    add_interval,
    add_names,
    add_new_data,
    add_quantities,
    add_seed,
    add_simulation,
    numbers,
)
from sdtlang.errors import Error

if TYPE_CHECKING:
    from sdtlang.cli import Commands


def register(commands: "Commands") -> None:
    add = partial(_command, commands)

    parser = add("summary", "the raw parameters of a fit", add_interval)
    add_flag(parser, "--effects", "add each participant's and stimulus's effects")

    add(
        "sdt",
        "d′, the criterion and the other SDT quantities",
        add_grid,
        add_quantities,
        add_interval,
    )

    help = "differences in the SDT quantities between the levels of a factor"
    parser = add("contrast", help, add_grid, add_quantities, add_interval)
    help = "the factor to compare; A,B gives differences of differences"
    parser.add_argument("factor", metavar="A", type=comma_separated, help=help)
    add_comparisons(parser)

    parser = add(
        "hypothesis", "the evidence for claims about parameters and quantities", add_average
    )
    help = "such as 'groupb < 0' or 'dprime(group = \"b\") > 0'"
    parser.add_argument("hypotheses", metavar="HYPOTHESIS", nargs="+", help=help)
    parser.add_argument("--alpha", type=float, help="the share left out of intervals (0.05)")

    parser = add("curve", "the model's ROC, with its band", add_grid, add_interval)
    add_flag(parser, "--z", "the zROC: estimates of z(H)")
    help = "the false-alarm rates to give it at"
    parser.add_argument("--false-alarm-rates", metavar="F,...", type=numbers, help=help)

    add("variance", "variance shares of participants, stimuli and the residual", add_interval)
    help = "the SDs and correlations of d′ and the criterion between people"
    add("spread", help, add_group, add_grid, add_names, add_interval)
    add("reliability", "how well each person's estimates are known", add_group, add_by, add_names)

    add(
        "predict",
        "response probabilities for new or fitted data",
        add_new_data,
        add_seed,
        add_interval,
    )
    parser = add("predictive", "simulated responses", add_new_data, add_simulation, add_seed)
    parser.add_argument("--trials", metavar="N", type=int, help="the number of trials in each row")
    help = "observed response rates beside the predicted ones"
    add("check-rates", help, add_by, add_simulation, add_seed, add_interval)

    parser = add("loo", "leave-one-trial-out cross-validation")
    add_flag(parser, "--pointwise", "the values for each data row")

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


def _answer(function: str, options: argparse.Namespace) -> None:
    from sdtlang import api, posterior

    keywords = {k: v for k, v in vars(options).items() if k not in ("fit", "format", "run")}
    if "data" in keywords:
        keywords["data"] = options.data or None
    print_table(getattr(posterior, function)(api.load(options.fit), **keywords), options.format)


def _compare(options: argparse.Namespace) -> None:
    from sdtlang import api, posterior

    if len(set(options.fits)) < 2:
        raise Error("`compare` needs two or more different fits")
    table = posterior.compare({path: api.load(path) for path in options.fits})
    print_table(table, options.format)
