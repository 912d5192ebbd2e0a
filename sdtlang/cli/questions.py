"""The options that say what to read off a fit, for the commands that print it or draw it."""

import argparse
from typing import Any

from sdtlang.cli.output import add_by, add_data, comma_separated


class _Gather(argparse.Action):
    """Repeats of `--at` make one dictionary."""

    def __call__(
        self,
        parser: object,
        namespace: argparse.Namespace,
        values: Any,
        option_string: object = None,
    ) -> None:
        given, (name, more) = getattr(namespace, self.dest, None) or {}, values
        setattr(namespace, self.dest, given | {name: given.get(name, []) + more})


def add_flag(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    parser.add_argument(name, action="store_true", help=help)


def add_interval(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--level", type=float, help="the share inside each interval (0.95)")
    help = "equal-tailed (the default) or highest-density"
    parser.add_argument("--interval", choices=("eti", "hdi"), help=help)


def add_grid(parser: argparse.ArgumentParser) -> None:
    add_by(parser, "factors to split by; a grouping factor gives each of its levels")
    help = "values of a covariate or levels of a factor, such as age=20,60; may be repeated"
    parser.add_argument("--at", metavar="A=X,Y", type=column_values, action=_Gather, help=help)


def add_names(parser: argparse.ArgumentParser) -> None:
    help = "only these, such as dprime,c"
    parser.add_argument("--quantities", metavar="Q,...", type=comma_separated, help=help)


def add_average(parser: argparse.ArgumentParser) -> None:
    help = "group effects at zero (the default), or rates averaged over them"
    parser.add_argument("--average", choices=("typical", "population"), help=help)


def add_quantities(parser: argparse.ArgumentParser) -> None:
    add_names(parser)
    add_average(parser)
    parser.add_argument("--slope", metavar="X", help="the change for one unit of this covariate")
    for option, help in {
        "--partial": "add the ROC's area up to this false-alarm rate",
        "--false-alarm-rate": "add the ROC's hit rate at this false-alarm rate",
        "--base-rate": "add predictive values for this share of signal trials",
    }.items():
        parser.add_argument(option, metavar="P", type=float, help=help)
    help = "add the share of d′, c and k within this distance of 0, or between LOW,HIGH"
    parser.add_argument("--rope", metavar="WIDTH", type=numbers, help=help)


def add_comparisons(parser: argparse.ArgumentParser, kind: str = "kind") -> None:
    """`kind` is where the value of --kind goes."""
    kinds, help = ("pairwise", "consecutive", "reference"), "which levels to compare (all pairs)"
    parser.add_argument("--kind", dest=kind, choices=kinds, help=help)
    parser.add_argument("--reference", metavar="LEVEL", help="compare each level with this one")
    add_weights(parser)


def add_weights(parser: argparse.ArgumentParser) -> None:
    help = "a contrast of your own, such as a=-1,b=0.5,c=0.5"
    parser.add_argument("--weights", metavar="LEVEL=W,...", type=_weights, help=help)


def add_group(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--group", metavar="G", help="the grouping factor")


def add_new_data(parser: argparse.ArgumentParser) -> None:
    add_data(parser, required=False)
    help = "the grouping factors that have effects (all that the data have); '' for none"
    parser.add_argument("--groups", metavar="G,...", type=comma_separated, help=help)
    add_flag(parser, "--new-levels", "draw unseen participants and stimuli from the population")


def add_simulation(parser: argparse.ArgumentParser) -> None:
    add_flag(parser, "--prior", "draw from the prior instead of the posterior")
    parser.add_argument("--draws", metavar="N", type=int, help="how many data sets to simulate")


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="N", type=int, help="for the random numbers (0)")


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number or a list of them") from None


def column_values(text: str) -> tuple[str, list[str]]:
    name, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} must look like age=20,60 or group=a,b")
    return name.strip().strip("`"), comma_separated(values)


def _weights(text: str) -> dict[str, float] | list[float]:
    if "=" not in text:
        return numbers(text)
    terms = (term.rpartition("=") for term in comma_separated(text))
    return {level.strip().strip("`"): numbers(weight)[0] for level, _, weight in terms}
