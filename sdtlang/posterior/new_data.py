"""The rows to predict: the fitted ones, or new data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats
from sdtlang.columns import evaluate
from sdtlang.data import Data, read
from sdtlang.design import SIGNAL_COLUMN, Design
from sdtlang.errors import Error, Note, quote_all
from sdtlang.ir import Parameters, Rows
from sdtlang.model.spec import OutcomeCounts, Response
from sdtlang.options import check_count
from sdtlang.posterior.population import with_new_levels
from sdtlang.posterior.request import By, listed
from sdtlang.syntax import names

_MAX_NEW_EFFECTS = 100_000_000


@dataclass(frozen=True, eq=False)
class Targets:
    design: Design
    frame: pd.DataFrame
    is_fitted: bool
    rows: Rows
    groups: list[str]
    unseen: tuple[tuple[str, ...], ...]  # each block's new levels

    @property
    def labels(self) -> pd.DataFrame:
        """The columns that the predictions rest on."""
        sources = [s for group in self.groups for s in self.design.group_sources[group]]
        read = {*self.design.predictor_sources, *sources}
        return self.frame[[name for name in self.frame if name in read]].reset_index(drop=True)

    @property
    def notes(self) -> list[Note]:
        notes = [] if self.is_fitted else list(self.frame.attrs.get("notes", ()))
        if absent := [group for group in self.design.group_sources if group not in self.groups]:
            notes.append(
                Note(f"for a typical level of {quote_all(absent)}, whose effects are zero")
            )
        for block, levels in zip(self.design.ir.blocks, self.unseen, strict=True):
            if levels:
                new = f"{quote_all(levels, 4)} of `{block.group}`"
                notes.append(Note(f"the effects of {new} are drawn from the population"))
        return notes

    def extended(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        counts = [len(levels) for levels in self.unseen]
        sizes = [len(block.effects) for block in self.design.ir.blocks]
        if np.dot(counts, sizes) * len(parameters) > _MAX_NEW_EFFECTS:
            message = f"{sum(counts):,} new levels are too many for {len(parameters):,} draws"
            raise Error(message, hint="predict for part of the data at a time")
        return with_new_levels(self.design.ir, parameters, counts, rng)

    def trials(self, given: int | None) -> Floats:
        """Each row's number of trials. New data may have the model's own columns for it."""
        if given is not None:
            check_count("trials", given)
            return np.full(len(self.frame), float(given))
        if self.is_fitted:
            return self.design.trials
        trials, columns = np.ones(len(self.frame)), self.design.replay(self.frame)
        if isinstance(response := self.design.model.response, Response):
            for node in filter(None, (response.trials, response.weights)):
                if all(name.text in columns for name in names(node)):
                    counts = pd.to_numeric(evaluate(node, columns), errors="coerce").to_numpy(float)
                    if not (np.isfinite(counts) & (counts >= 0)).all():
                        raise Error("every row needs a number of trials, zero or more", node.span)
                    trials = trials * counts
        return trials


def targets(design: Design, data: Data | None, groups: By, new_levels: bool) -> Targets:
    frame = design.data if data is None else read(data)
    if not len(frame):
        raise Error("the data have no rows")
    if isinstance(design.model.response, OutcomeCounts) and SIGNAL_COLUMN not in frame:
        doubled = frame.iloc[np.repeat(np.arange(len(frame)), 2)]
        frame = doubled.assign(**{SIGNAL_COLUMN: np.tile([False, True], len(frame))})
    present = [name for name, s in design.group_sources.items() if set(s) <= set(frame.columns)]
    wanted = present if groups is None else [str(name) for name in listed(groups)]
    rows, unseen = design.rows_with_new_levels(frame, wanted)
    for block, levels in zip(design.ir.blocks, unseen, strict=True):
        if levels and not new_levels:
            raise Error(
                f"the fitted data did not have {quote_all(levels, 4)} of `{block.group}`",
                hint="to draw new ones from the population, give --new-levels or new_levels=True",
            )
    return Targets(design, frame, data is None, rows, wanted, unseen)
