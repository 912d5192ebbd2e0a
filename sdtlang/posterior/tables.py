"""Tables of estimates, which carry their notes and their draws."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from sdtlang.arrays import Floats, Indices
from sdtlang.errors import Error, Note, quote_all, warn
from sdtlang.options import check_choice, check_share
from sdtlang.posterior.batches import slices
from sdtlang.posterior.convergence import convergence, sorted_quantile

Interval = Literal["eti", "hdi"]


@dataclass(frozen=True, eq=False, repr=False)
class _Draws:
    labels: pd.DataFrame
    values: Floats

    def __deepcopy__(self, _: object) -> Self:
        """pandas copies `attrs` deeply at every step."""
        return self


class Table(pd.DataFrame):
    """A DataFrame with `notes` and `draws`. Its warnings show wherever it is displayed."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    @property
    def notes(self) -> tuple[Note, ...]:
        """What the numbers mean, and any reason not to trust them."""
        return tuple(self.attrs.get("notes", ()))

    @property
    def draws(self) -> Floats:
        """Row × draw, chain after chain. Rows may have been filtered or sorted."""
        kept: _Draws | None = self.attrs.get("draws")
        if kept is None:
            hint = "they are lost when tables are joined, and not kept for very long predictions"
            raise Error("this table has no draws", hint=hint)
        names = list(kept.labels.columns)
        if not set(names) <= set(self.columns):
            raise Error(f"finding the draws needs the columns {quote_all(names)}")
        # The index would not do: it may have been reset since.
        places = {key: place for place, key in enumerate(_keys(kept.labels))}
        wanted = _keys(self[names])
        if not all(key in places for key in wanted):
            raise Error(f"the draws cannot be found once {quote_all(names)} have been changed")
        return kept.values[[places[key] for key in wanted]]

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self._warnings()])

    def _repr_html_(self) -> str | None:
        table: str | None = pd.DataFrame(self)._repr_html_()  # type: ignore[operator]
        shown = (f"<pre><strong>{html.escape(line)}</strong></pre>" for line in self._warnings())
        return table and table + "".join(shown)

    def to_parquet(self, *arguments: Any, **options: Any) -> Any:
        """Parquet would store `attrs` as JSON, which notes and draws are not."""
        return pd.DataFrame(self).to_parquet(*arguments, **options)

    def _warnings(self) -> list[str]:
        return [f"warning: {note}" for note in self.notes if note.warning]


def _keys(labels: pd.DataFrame) -> list[tuple[str, ...]]:
    return [tuple(map(str, row)) for row in labels.itertuples(index=False)]


def make_table(
    labels: pd.DataFrame,
    numbers: Mapping[str, Any],
    notes: Iterable[Note],
    draws: Floats | None = None,
) -> Table:
    """Also warns of each note that is a warning. A label named like another column gains a `_`."""
    names: list[str] = []
    for name in map(str, labels.columns):
        while name in numbers or name in names:
            name += "_"
        names.append(name)
    labels = labels.set_axis(names, axis=1).reset_index(drop=True)
    table = Table({**{name: labels[name] for name in names}, **numbers})
    table.attrs = {"notes": tuple(dict.fromkeys(notes))}
    if draws is not None:
        table.attrs["draws"] = _Draws(labels, draws)
    warn(table.notes, stacklevel=3)
    return table


def stacked(name: str, values: Sequence[Any], labels: pd.DataFrame) -> pd.DataFrame:
    """The labels once for each value, which is in a new first column."""
    result = labels.iloc[np.tile(np.arange(len(labels)), len(values))].reset_index(drop=True)
    result.insert(0, name, pd.Index(values).repeat(len(labels)), allow_duplicates=True)
    return result


def evenly_spaced(count: int, wanted: int) -> Indices:
    """The places of `wanted` draws among `count`, or of all if there are no more."""
    return np.linspace(0, count, min(count, wanted), endpoint=False).astype(np.intp)


def describe(draws: Floats, level: float = 0.95, interval: Interval = "eti") -> dict[str, Floats]:
    """The columns from `mean` to `upper`, for draws as row × draw."""
    check_share("level", level)
    check_choice("interval", interval, ("eti", "hdi"))
    parts = [_described(draws[part], level, interval) for part in slices(*draws.shape)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _described(draws: Floats, level: float, interval: Interval) -> dict[str, Floats]:
    ordered = np.array(draws, order="C")
    ordered.sort()
    ordered[np.isnan(ordered[:, -1])] = np.nan
    if interval == "hdi":
        lower, upper = _narrowest(ordered, level)
    else:
        lower, upper = (sorted_quantile(ordered, (1 + sign * level) / 2) for sign in (-1, 1))
    median = sorted_quantile(ordered, 0.5)
    constant = ordered[:, 0] == ordered[:, -1]
    with np.errstate(all="ignore"):
        mean = np.where(constant, ordered[:, 0], ordered.mean(axis=1))
        ordered -= mean[:, None]
        variance = np.einsum("ij,ij->i", ordered, ordered) / (ordered.shape[1] - 1)
    return {"mean": mean, "sd": np.sqrt(variance), "median": median, "lower": lower, "upper": upper}


def _narrowest(ordered: Floats, level: float) -> tuple[Floats, Floats]:
    count = ordered.shape[1]
    width = min(int(np.ceil(level * count)), count - 1)
    start = np.argmin(ordered[:, width:] - ordered[:, : count - width], axis=1)
    rows = np.arange(len(ordered))
    return ordered[rows, start], ordered[rows, start + width]


def estimates(draws: Floats, chains: int, level: float, interval: Interval) -> dict[str, Floats]:
    """The columns from `mean` to `ess_tail`."""
    direction = np.maximum((draws > 0).mean(axis=1), (draws < 0).mean(axis=1))
    return {
        **describe(draws, level, interval),
        "pd": np.where(direction > 0, direction, np.nan),
        **convergence(draws.reshape(len(draws), chains, -1))._asdict(),
    }


def interval_notes(level: float, interval: Interval) -> list[Note]:
    if (level, interval) == (0.95, "eti"):
        return []
    kind = "highest-density" if interval == "hdi" else "equal-tailed"
    return [Note(f"intervals are {100 * level:g}% {kind}")]
