"""The `sdtlang` command. Its modules import the pipeline only when a command runs."""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from sdtlang.cli import answers, checking, classical, figures, fitting, porting, studies, toolchain
from sdtlang.errors import Error, SdtWarning

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="sdtlang", description="Bayesian signal detection theory, from a formula."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (fitting, checking, answers, figures, classical, porting, studies, toolchain):
        module.register(commands)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe's default encoding may have no d′
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parser.parse_args(arguments)
    # An exception, unlike the default, lets a half-written file be removed.
    previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        return _run(options)
    except Error as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        signal.signal(signal.SIGTERM, previous)


def _run(options: argparse.Namespace) -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SdtWarning)  # commands print these with their tables
            return options.run(options) or 0
    except RuntimeError as error:
        # Python 3.11 wraps a signal's exception that comes while an import is making a class.
        if isinstance(error.__cause__, KeyboardInterrupt | SystemExit):
            raise error.__cause__ from None
        raise
