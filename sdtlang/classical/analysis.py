"""Where an ROC analysis starts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlang.classical.curve import Curve
from sdtlang.classical.curves import Curves
from sdtlang.classical.inference import Inference
from sdtlang.classical.scores import entries, need_layout
from sdtlang.classical.trials import Groups, Names, Trials, describe
from sdtlang.data import Data
from sdtlang.errors import Error, Note

_FEW_PARTICIPANTS = 10


def roc(
    data: Data, *, partial: float | None = None, smallest: float | None = None, **options: Any
) -> pd.DataFrame:
    """The area under each empirical ROC curve, as in `roc(data, score="rating", signal="old")`.

    This is `roc_curves(data, **options).auc(partial=partial, smallest=smallest)`.
    """
    return roc_curves(data, **options).auc(partial=partial, smallest=smallest)


def roc_curves(
    data: Data,
    *,
    score: str | Sequence[str] | None = None,
    signal: str | None = None,
    count: str | None = None,
    counts: Names = None,
    signal_counts: Names = None,
    noise_counts: Names = None,
    levels: Names = None,
    by: Names = None,
    participant: Names = None,
    pair: Names = None,
    filter: str | None = None,
    interval: str | None = None,
    level: float = 0.95,
    replicates: int = 2000,
    seed: int = 1,
) -> Curves:
    """An empirical ROC curve for each combination of the `by` columns, and for each score.

    Higher scores always count as signal; `levels` orders labels from noise to signal. Wide counts
    are `counts` with `signal`, or `signal_counts` and `noise_counts`. `interval` is "delong" or
    "bootstrap". With `participant`, the bootstrap is the default and draws whole participants.
    `pair` names the columns that mark the same trial in two curves.
    """
    trials = Trials(data, filter)
    layout = need_layout(
        trials,
        score=score,
        signal=signal,
        count=count,
        counts=counts,
        signal_counts=signal_counts,
        noise_counts=noise_counts,
    )
    grouping = trials.need_columns(by, "by")
    people, pairs = (
        trials.need_columns(participant, "participant"),
        trials.need_columns(pair, "pair"),
    )
    if people and (interval == "delong" or pairs):
        raise Error(
            "`participant` cannot go with `pair` or with DeLong's interval",
            hint="it draws whole participants, which also pairs their curves",
        )
    inference = Inference(
        interval or ("bootstrap" if people else "delong"), level, replicates, seed
    )
    trials.drop_incomplete()
    long = entries(trials, layout, levels)
    groups = trials.groups(grouping)
    ids = [trials.groups(nodes).of_row if nodes else None for nodes in (people, pairs)]
    members = [
        rows[long.counts[rows] > 0] for rows in Groups(groups.keys, groups.of_row[long.rows]).rows()
    ]
    curves = [long.curve(scale, rows, *ids) for rows in members for scale in long.scales]
    keys = groups.keys.iloc[np.arange(len(groups)).repeat(len(long.scales))].reset_index(drop=True)
    score_column = None
    if len(long.scales) > 1:
        score_column = "roc_score" if "score" in keys else "score"
        keys[score_column] = [scale.name for scale in long.scales] * len(groups)
    labels = [scale.labels for scale in long.scales] * len(groups)
    notes = [*trials.notes, *_check_samples(keys, curves)]
    return Curves(keys, curves, labels, inference, notes, score_column)


def _check_samples(keys: pd.DataFrame, curves: Sequence[Curve]) -> list[Note]:
    notes = []
    if empty := [at for at, curve in enumerate(curves) if not curve.is_defined]:
        message = f"there is no curve for {describe(keys, empty)}: it needs signal and noise trials"
        if len(empty) == len(curves):
            raise Error(message)
        notes.append(Note(message, warning=True))
    sizes = {
        at: len(np.unique(curve.participants))
        for at, curve in enumerate(curves)
        if curve.participants is not None and curve.is_defined
    }
    if alone := [at for at, size in sizes.items() if size == 1]:
        raise Error(
            f"there is only one participant to resample for {describe(keys, alone)}",
            hint="for a curve for each person, name their column in `by` alone",
        )
    if few := [at for at, size in sizes.items() if size < _FEW_PARTICIPANTS]:
        message = f"with fewer than {_FEW_PARTICIPANTS} participants, intervals are too narrow"
        notes.append(Note(f"{message} for {describe(keys, few)}", warning=True))
    return notes
