"""`port` and `export`: from brms scripts to formula files, and back."""

import argparse
from typing import TYPE_CHECKING

from sdtlang.cli.output import add_data

if TYPE_CHECKING:
    from sdtlang.cli import Commands


def register(commands: "Commands") -> None:
    port = commands.add_parser("port", help="write a formula file for each model of a brms script")
    port.add_argument("script", metavar="SCRIPT", help="an .R, .Rmd or .qmd file; it is never run")
    port.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder to write to")
    port.add_argument("--force", action="store_true", help="replace formula files that differ")
    port.set_defaults(run=_port)

    export = commands.add_parser("export", help="write a model as an R script for brms")
    export.add_argument("model", metavar="MODEL", help="a formula file")
    add_data(export)
    export.add_argument("--to", choices=("brms",), default="brms", help="the package to write for")
    export.add_argument("-o", "--output", metavar="FILE", help="by default, standard output")
    export.add_argument("--force", action="store_true", help="replace a file that differs")
    export.set_defaults(run=_export)


def _port(options: argparse.Namespace) -> None:
    from pathlib import Path

    from sdtlang.brms import port

    models = port(Path(options.script), options.output, force=options.force).values()
    print("\n\n".join(each.report for each in models), flush=True)
    written = sum(each.model is not None for each in models)
    if not written:
        raise next(each.refusal for each in models if each.refusal)
    print(f"\n{written} of {len(models)} models ported")


def _export(options: argparse.Namespace) -> None:
    from pathlib import Path

    from sdtlang.brms import export
    from sdtlang.files import save_texts

    script = export(options.model, options.data, to=options.to)
    if options.output:
        save_texts({Path(options.output): script}, options.force)
    else:
        print(script, end="")
