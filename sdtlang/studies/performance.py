"""How an interval estimate did over many replicates, with Monte Carlo errors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sdtlang.errors import Note
from sdtlang.posterior.reading import Rope, rope_ends
from sdtlang.studies.journal import FAILURE

ESTIMATES = ("truth", "mean", "lower", "upper", "ess")
_ROUNDING = 1e-7  # a true effect of zero is solved for, so it is not exactly zero


def performance(fits: pd.DataFrame, rope: Rope) -> dict[str, float]:
    """Decisions are shares of all replicates, so that a failed fit is one that found nothing."""
    fitted = fits[fits[FAILURE].isna()]
    truth, lower, upper = fitted["truth"], fitted["lower"], fitted["upper"]
    truth = truth.mask(truth.abs() < _ROUNDING, 0.0)
    decisions = {"power": (lower > 0) | (upper < 0)}
    if rope is not None:
        low, high = rope_ends(rope)
        decisions["outside_rope"] = (lower > high) | (upper < low)
        decisions["inside_rope"] = (lower >= low) & (upper <= high)
    row = {"truth": truth.mean()}
    for name, made in decisions.items():
        row |= _share(name, int(made.sum()), len(fits))
    wrong_sign = ((lower > 0) & (truth < 0)) | ((upper < 0) & (truth > 0))
    row["wrong_sign"] = wrong_sign.sum() / len(fits)
    for name, values in (("width", upper - lower), ("bias", fitted["mean"] - truth)):
        row |= {name: values.mean(), f"{name}_mcse": float(values.sem())}  # type: ignore[arg-type]
    row |= _share("coverage", int(((lower <= truth) & (truth <= upper)).sum()), len(fitted))
    counts = {"replicates": len(fits), "failed": len(fits) - len(fitted)}
    return (
        row | counts | {"doubtful": fits["doubtful"].sum(), "least_ess": fitted["ess"].min() // 1}
    )


def _share(name: str, count: int, total: int) -> dict[str, float]:
    """The error is Agresti and Coull's, which is not zero when all replicates agree."""
    padded = (count + 2) / (total + 4)
    error = np.sqrt(padded * (1 - padded) / (total + 4))
    return {name: count / total if total else np.nan, f"{name}_mcse": error if total else np.nan}


def performance_notes(summaries: pd.DataFrame, level: float, rope: Rope) -> Iterator[Note]:
    yield Note(
        f"`power` is the share of studies whose {100 * level:g}% interval excludes 0, on either "
        "side; each `_mcse` is a Monte Carlo standard error"
    )
    if rope is not None:
        yield Note("`outside_rope` and `inside_rope` are the shares with the whole interval there")
    if (summaries["width"] == 0).any():
        message = "where `width` is 0 the formula fixes the value, so no study can estimate it"
        yield Note(message, hint="add the term to the model", warning=True)
    if summaries["doubtful"].any():
        yield Note(
            "`doubtful` counts fits that diverged or mixed slowly, even in a longer run; they "
            "are included",
            hint="try more `draws`, or `sampler(adapt_delta = 0.99)` in the model",
            warning=bool((summaries["doubtful"] > 0.05 * summaries["replicates"]).any()),
        )
