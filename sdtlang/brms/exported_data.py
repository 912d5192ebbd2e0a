"""R code that reads a model's data into `d`, and gives brms the columns that we would use."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sdtlang.columns import Contrast
from sdtlang.data import Data
from sdtlang.design import Design
from sdtlang.model.spec import Column, Contrasts, Cumulative, Filter, OutcomeCounts, Response
from sdtlang.syntax import deparse, quote_name, quote_string, walk
from sdtlang.syntax.printer import exact_number
from sdtlang.syntax.tree import Call, Name, Node

_AS_TEXT = 'na.strings = c("", "NA"), strip.white = TRUE, check.names = FALSE'
_READERS = {
    ".csv": f'read.csv({{}}, fileEncoding = "UTF-8-BOM",\n              {_AS_TEXT})',
    ".tsv": f'read.delim({{}}, fileEncoding = "UTF-8-BOM",\n                {_AS_TEXT})',
    ".rds": "readRDS({})",
    ".rda": "get(load({}))",
    ".xlsx": "readxl::read_excel({})",
    ".sav": "haven::as_factor(haven::read_sav({}))",
    ".parquet": "arrow::read_parquet({})",
}
_PACKAGES = {
    **dict.fromkeys(("fct_relevel", "fct_rev"), "forcats"),
    **dict.fromkeys(("if_else", "between", "case_when"), "dplyr"),
    "contr.sdif": "MASS",
    "contr.equalprior": "bayestestR",
}


def reading(data: Data) -> str:
    paths = data if isinstance(data, list | tuple) else [data]
    if len(paths) == 1 and isinstance(path := paths[0], str | os.PathLike):
        reader = _READERS.get(Path(path).suffix.lower(), _READERS[".csv"])
        return f"d <- {reader.format(quote_string(os.fspath(path)))}"
    return "# Put the data in `d` before running this."


def packages(design: Design) -> list[str]:
    model = design.model
    nodes = [step.value for step in model.steps if isinstance(step, Column)]
    nodes += [step.condition for step in model.steps if isinstance(step, Filter)]
    nodes += [node for _, node in design.layout.reads()] + [*filter(None, [model.signal])]
    used = {part.function for node in nodes for part in walk(node) if isinstance(part, Call)}
    used |= {deparse(coding) for coding in model.default_contrasts or ()}
    return sorted({_PACKAGES[name] for name in used if name in _PACKAGES})


def _strings(labels: tuple[str, ...]) -> str:
    return f"c({', '.join(map(quote_string, labels))})"


@dataclass
class Preparation:
    """The lines of R so far, and the columns that they have to work with."""

    design: Design
    lines: list[str] = field(default_factory=list)
    added: set[str] = field(default_factory=set)

    def define(self, name: str, code: str) -> None:
        self.lines.append(f"d${quote_name(name)} <- with(d, {code})")

    def new_column(self, name: str, code: str) -> str:
        name = self.unused(name)
        self.define(name, code)
        return name

    def unused(self, name: str) -> str:
        while name in (*self.design.columns, *self.design.layout.parameters, *self.added):
            name += "0"
        self.added.add(name)
        return name

    def run_steps(self) -> None:
        model = self.design.model
        if model.default_contrasts:
            codings = _strings(tuple(map(deparse, model.default_contrasts)))
            self.lines.append(f"options(contrasts = {codings})")
        for step in model.steps:
            match step:
                case Column(name, value):
                    self.define(name, deparse(value))
                case Filter(condition):
                    self.lines.append(f"d <- subset(d, {deparse(condition)})")
                case Contrasts(column):
                    self.define(column, f"as.factor({quote_name(column)})")

    def code_factors(self) -> None:
        """Level order and contrasts are stated in full, so that R's locale has no say."""
        coding = self.design.coding
        for name in dict.fromkeys(
            n.text for _, n in self.design.layout.reads() if isinstance(n, Name)
        ):
            if levels := coding.levels.get(f"predictor {name}"):
                kind = "ordered" if levels.ordered else "factor"
                self.define(name, f"{kind}({quote_name(name)}, levels = {_strings(levels.labels)})")
                contrast = coding.contrasts.get(name)
                is_usual = not levels.ordered and not self.design.model.default_contrasts
                if contrast and not (is_usual and _is_treatment(contrast)):
                    self.lines.append(f"contrasts(d${quote_name(name)}) <- {_matrix(contrast)}")

    def indicator(self, node: Node, label: str, name: str) -> str:
        """A column that is 1 where `node` is `label`, and otherwise 0."""
        if self._is_numeric(node) and set(self.design.columns[deparse(node)]) <= {0, 1}:
            return deparse(node)
        return self.new_column(name, f"as.integer(({deparse(node)}) == {quote_string(label)})")

    def _is_numeric(self, node: Node) -> bool:
        columns = self.design.columns
        is_column = isinstance(node, Name) and deparse(node) in columns
        return is_column and columns[deparse(node)].dtype.kind in "iuf"

    def outcomes(self, counts: OutcomeCounts) -> tuple[str, str]:
        """The left side and the signal, after each row has become a signal row and a noise row."""
        signal, yes, total = map(self.unused, ("signal", "yes", "total"))
        halves = [
            (1, counts.hits, counts.misses),
            (0, counts.false_alarms, counts.correct_rejections),
        ]
        rows = [
            f"  transform(d, {signal} = {kind}, {yes} = {deparse(said)}, "
            f"{total} = ({deparse(said)}) + ({deparse(unsaid)}))"
            for kind, said, unsaid in halves
        ]
        self.lines.append("d <- rbind(\n" + ",\n".join(rows) + "\n)")
        return f"{yes} | trials({total})", signal

    def left_side(self, response: Response) -> str:
        additions = {"trials": response.trials, "weights": response.weights}
        terms = [f"{name}({deparse(node)})" for name, node in additions.items() if node]
        if isinstance(self.design.model.family, Cumulative):
            value = self._rating(response.value)
            terms += self._thresholds(response)
        elif response.trials is None:
            value = self.indicator(response.value, self.design.ir.categories[1], "yes")
        elif isinstance(response.value, Name):
            value = deparse(response.value)
        else:
            value = self.new_column("yes", deparse(response.value))
        return f"{value} | {' + '.join(terms)}" if terms else value

    def _rating(self, node: Node) -> str:
        scale = self.design.ir.categories
        if self._is_numeric(node) and scale == tuple(str(k + 1) for k in range(len(scale))):
            return deparse(node)
        code = f"as.integer(factor({deparse(node)}, levels = {_strings(scale)}))"
        return self.new_column("category", code)

    def _thresholds(self, response: Response) -> Iterator[str]:
        """Left to itself, brms ends the scale at the highest rating that it sees."""
        count = len(self.design.ir.categories) - 1
        if response.threshold_groups:
            yield f"thres({count}, gr = {deparse(response.threshold_groups)})"
        elif not self.design.ir.rows.counts[:, -1].any():
            yield f"thres({count})"


def _is_treatment(contrast: Contrast) -> bool:
    treatment = np.eye(len(contrast.levels))[:, 1:]
    return contrast.names == contrast.levels[1:] and np.array_equal(contrast.matrix, treatment)


def _matrix(contrast: Contrast) -> str:
    columns = [f"c({', '.join(map(exact_number, column))})" for column in contrast.matrix.T]
    if contrast.names != tuple(str(at + 1) for at in range(len(columns))):
        pairs = zip(contrast.names, columns, strict=True)
        columns = [f"{quote_name(name)} = {column}" if name else column for name, column in pairs]
    return f"cbind({', '.join(columns)})"
