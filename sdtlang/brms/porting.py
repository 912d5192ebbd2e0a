"""Port the models of an R script, each to a formula file."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from sdtlang.brms.script import Found, find_models
from sdtlang.brms.translation import one_line, translate
from sdtlang.errors import Error, Note, printable
from sdtlang.files import save_texts
from sdtlang.model import Model, parse
from sdtlang.model.files import read_text
from sdtlang.syntax.parser import MAX_SCRIPT_CHARACTERS, make_source


@dataclass(frozen=True)
class Ported:
    """One model call. It has a `model`, or else a `refusal` that says why not."""

    name: str
    line: int
    model: Model | None = field(default=None, repr=False)
    carried: str = ""
    notes: tuple[Note, ...] = ()
    refusal: Error | None = None

    @property
    def text(self) -> str | None:
        return self.model.source.text if self.model else None

    @property
    def report(self) -> str:
        if self.refusal:
            lines = [f"{self.name} (line {self.line}): not ported", one_line(self.refusal)]
        else:
            lines = [f"{self.name}.sdt (line {self.line})", f"carried over: {self.carried}"]
            lines += [f"{'warning' if n.warning else 'note'}: {one_line(n)}" for n in self.notes]
        return printable("\n  ".join(lines))


def port(
    script: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> dict[str, Ported]:
    """The models of a script, by name. `script` is an .R, .Rmd or .qmd file, or its text.

    With `output`, each is written to NAME.sdt in that folder. A file that is there with other
    contents is replaced only with `force`.
    """
    is_text = isinstance(script, str) and "(" in script and not os.path.isfile(script)
    name = "<script>" if is_text else os.fspath(script)
    # A byte of another encoding, usually in a comment, stops only the models that hold it.
    text = str(script) if is_text else read_text(script, MAX_SCRIPT_CHARACTERS, "replace")
    found = find_models(make_source(text, name, MAX_SCRIPT_CHARACTERS))
    if not found:
        raise Error(f"{name} has no model", hint="it needs a call of `brm()`, `glmer()` or `glm()`")
    pairs = zip(_file_names(found), found, strict=True)
    ported = {stem: _ported(stem, each, Path(name).name) for stem, each in pairs}
    if output is not None:
        save_texts(
            {Path(output, f"{k}.sdt"): each.text for k, each in ported.items() if each.text}, force
        )
    return ported


def _file_names(found: list[Found]) -> list[str]:
    """Names that are safe in a path, and distinct even where a file system ignores case."""
    wanted = [
        re.sub(r"[^\w.]", "_", each.name or f"model_{each.span.line}").lstrip(".")[:60] or "model"
        for each in found
    ]
    reserved, taken = {name.casefold() for name in wanted}, set()
    names = []
    for stem in wanted:
        name, number = stem, 1
        while name.casefold() in taken or (number > 1 and name.casefold() in reserved):
            number += 1
            name = f"{stem}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _ported(name: str, found: Found, script: str) -> Ported:
    if isinstance(found.fit, Error):
        return Ported(name, found.span.line, refusal=found.fit)
    try:
        text, carried, notes = translate(found, found.fit, script)
        return Ported(name, found.span.line, parse(text, f"{name}.sdt"), carried, tuple(notes))
    except Error as error:
        in_script = error.span and error.span.source == found.span.source
        span = error.span if in_script else found.span
        return Ported(name, found.span.line, refusal=Error(error.message, span, error.hint))
