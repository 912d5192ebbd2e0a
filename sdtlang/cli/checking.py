"""`check`: the model in words, or its mistakes, with no CmdStan."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from sdtlang.cli.output import add_data, format_table, print_notes
from sdtlang.errors import Error, Note, Span, printable

if TYPE_CHECKING:
    from sdtlang.cli import Commands


def register(commands: "Commands") -> None:
    check = commands.add_parser("check", help="describe a model, its coding and priors")
    check.add_argument("model", metavar="MODEL", help="a formula file")
    add_data(check, required=False)
    check.add_argument(
        "--format",
        choices=("table", "json"),
        default="table",
        help="json gives an editor the errors and notes, each with its place",
    )
    check.set_defaults(run=_check)


def _check(options: argparse.Namespace) -> int:
    if options.format == "table":
        sections, notes = _describe(options)
        print(printable("\n\n".join(sections)), flush=True)
        print_notes(notes)
        return 0
    found: list[Note] | list[Error]
    try:
        found = _describe(options)[1]
    except Error as error:
        found = [error]
    print(json.dumps([_diagnostic(each) for each in found], indent=2))
    return 2 * any(isinstance(each, Error) for each in found)


def _describe(options: argparse.Namespace) -> tuple[list[str], list[Note]]:
    from sdtlang.model import read

    model = read(options.model)
    if not options.data:
        from sdtlang.report.outline import outline

        lines, notes = outline(model)
        return ["\n".join(lines)], notes

    from sdtlang.api.program import checked_design
    from sdtlang.posterior import criterion_meaning
    from sdtlang.report.description import coding_table, overview, prior_table

    design, found = checked_design(model, options.data)
    tables = [table for table in (coding_table(design), prior_table(design)) if len(table)]
    words = [*overview(design), *(f"- {note.message}" for note in criterion_meaning(design))]
    return ["\n".join(words), *map(format_table, tables)], list(found)


def _diagnostic(found: Error | Note) -> dict[str, Any]:
    severity = "error" if isinstance(found, Error) else "warning" if found.warning else "note"
    place: dict[str, Any] = dict.fromkeys(("file", "line", "column", "end_line", "end_column"))
    if span := found.span:
        end = Span(span.source, span.end, span.end)
        values = (span.source.name, span.line, span.column, end.line, end.column)
        place = dict(zip(place, values, strict=True))
    return {"severity": severity, "message": found.message, "hint": found.hint, **place}
