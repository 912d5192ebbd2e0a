"""`setup` and `doctor`."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sdtlang.cli import Commands


def register(commands: "Commands") -> None:
    for name, purpose, handler in (
        ("setup", "install CmdStan and build the yes/no model ahead of the first fit", _setup),
        ("doctor", "say whether models can be fitted here, and how to mend what is wrong", _doctor),
    ):
        commands.add_parser(name, help=purpose, description=purpose).set_defaults(run=handler)


def _setup(options: argparse.Namespace) -> None:
    from sdtlang.api import prepare
    from sdtlang.runtime.toolchain import toolchain

    tools = toolchain(thorough=True)
    print(f"Using CmdStan {tools.version} in {tools.cmdstan}.", file=sys.stderr)
    print("Building the yes/no model, unless it is built already.", file=sys.stderr)
    prepare()
    print("Ready to fit.")


def _doctor(options: argparse.Namespace) -> int:
    from sdtlang.runtime.checkup import checkup

    problems = 0
    for note in checkup():
        problems += note.warning
        print(f"problem: {note}" if note.warning else note)
    print("Models cannot be fitted until this is mended." if problems else "Nothing is wrong.")
    return 1 if problems else 0
