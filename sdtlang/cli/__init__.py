"""The `sdtlang` command. Its modules import the pipeline only when a command runs."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from sdtlang.errors import Error

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]


def main(arguments: Sequence[str] | None = None) -> int:
    from importlib import import_module
    from importlib.util import find_spec

    parser = argparse.ArgumentParser(
        prog="sdtlang", description="Bayesian signal detection theory, from a formula."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in ("fitting", "answers", "figures", "classical", "porting", "studies", "toolchain"):
        if find_spec(f"sdtlang.cli.{name}"):
            import_module(f"sdtlang.cli.{name}").register(commands)
    options = parser.parse_args(arguments)
    try:
        return options.run(options) or 0
    except Error as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
