"""`fit`, `stan` and `examples`."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sdtlang.cli.output import (
    add_data,
    add_format,
    comma_separated,
    format_table,
    print_notes,
    print_table,
)
from sdtlang.errors import Error, Note, printable, suggest

if TYPE_CHECKING:
    from sdtlang.api import Fit
    from sdtlang.cli import Commands
    from sdtlang.optimize import Passes


def register(commands: "Commands") -> None:
    fit = commands.add_parser("fit", help="fit a model, and print d′, the criterion and more")
    _add_inputs(fit)
    fit.add_argument("-o", "--output", metavar="FIT", help="save the fit, or reuse the one there")
    fit.add_argument("--refit", action="store_true", help="fit even if nothing has changed")
    fit.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same draws")
    fit.add_argument("--chains", type=int, metavar="N", help="4 by default")
    fit.add_argument("--draws", type=int, metavar="N", help="from each chain; 1000 by default")
    fit.add_argument("--warmup", type=int, metavar="N", help="iterations before the draws")
    fit.add_argument("--adapt-delta", type=float, metavar="P", help="target acceptance rate")
    fit.add_argument("--max-treedepth", type=int, metavar="N", help="limit on NUTS's doublings")
    fit.add_argument("--approximate", action="store_true", help="a first look, with no sampler")
    _add_passes(fit)
    add_format(fit)
    fit.set_defaults(run=_fit)

    stan = commands.add_parser(
        "stan", help="write model.stan and data.json, for any Stan interface"
    )
    _add_inputs(stan)
    stan.add_argument("-o", "--output", metavar="DIR", required=True)
    stan.add_argument("--fast", action="store_true", help="the program that `fit` runs")
    _add_passes(stan)
    stan.set_defaults(run=_stan)

    examples = commands.add_parser("examples", help="copy the example models and their data")
    examples.add_argument("folder", metavar="DIR", nargs="?", default="examples")
    examples.set_defaults(run=_examples)


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a formula file")
    add_data(parser)


def _add_passes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--without",
        metavar="PASS,PASS",
        type=comma_separated,
        default=[],
        help="switch off passes: collapse, linearise, marginalise, whiten, warm_start, share_sums",
    )


def _passes(off: list[str]) -> "Passes":
    from sdtlang.optimize import Passes

    for name in off:
        if name not in vars(Passes()):
            raise Error(f"there is no pass `{name}`", hint=suggest(name, vars(Passes())))
    return Passes(**dict.fromkeys(off, False))


def _fit(options: argparse.Namespace) -> None:
    from sdtlang import api

    fit = api.fit(
        options.model,
        options.data,
        seed=options.seed,
        chains=options.chains,
        draws=options.draws,
        warmup=options.warmup,
        adapt_delta=options.adapt_delta,
        max_treedepth=options.max_treedepth,
        file=options.output,
        refit=options.refit,
        approximate=options.approximate,
        passes=_passes(options.without),
    )
    if options.format == "table":
        _print_page(fit)
    else:
        print_table(fit.summary(), options.format)


def _print_page(fit: "Fit") -> None:
    from sdtlang.posterior import criterion_meaning
    from sdtlang.report.description import overview

    sections = ["\n".join(overview(fit.design))]
    try:
        quantities = fit.sdt()
    except Error as error:
        sections.append(f"No SDT quantities: {error.message}\n  {error.hint or ''}")
    else:
        notes = [*quantities.attrs["notes"], *criterion_meaning(fit)]
        said = dict.fromkeys(note.message for note in notes if note not in fit.cautions)
        sections.append("\n".join([format_table(quantities), *(f"- {line}" for line in said)]))
    sections += [format_table(fit.summary()), fit.verdict]
    print(printable("\n\n".join(sections)), flush=True)
    print_notes(fit.cautions)


def _stan(options: argparse.Namespace) -> None:
    from sdtlang import api

    program = api.compile(options.model, options.data)
    passes = _passes(options.without)
    (program.fast(passes) if options.fast else program).write(options.output)
    print_notes([*program.notes, Note(f"wrote model.stan and data.json in `{options.output}`")])


def _examples(options: argparse.Namespace) -> None:
    from importlib.resources import files

    from sdtlang.files import writing

    folder = Path(options.folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for example in files("sdtlang_examples").iterdir():
            if example.is_file() and not example.name.startswith("_"):
                with suppress(FileExistsError), (folder / example.name).open("xb") as copy:
                    copy.write(example.read_bytes())
    print(f"the examples are in `{folder}`; files already there are unchanged", file=sys.stderr)
