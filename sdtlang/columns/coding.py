"""All that a design learns from its data, so that it can treat other data in the same way."""

import json
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, dataclass, field
from typing import TypeVar

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.errors import Note

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


@dataclass(frozen=True)
class Levels:
    labels: tuple[str, ...]
    ordered: bool = False


@dataclass(frozen=True)
class Contrast:
    """A row for each level. `names` end the names of the columns."""

    levels: tuple[str, ...]
    names: tuple[str, ...]
    rows: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, levels: Iterable[str], names: Iterable[str] | None, matrix: Floats) -> "Contrast":
        numbered = (str(at + 1) for at in range(matrix.shape[1]))
        return cls(tuple(levels), tuple(names or numbered), tuple(map(tuple, matrix.tolist())))

    @property
    def matrix(self) -> Floats:
        return np.array(self.rows, dtype=float)


@dataclass(frozen=True)
class Coding:
    """Each entry is learnt when first needed, and recalled from then on.

    `contrasts` and `groups` go by the names in the formulas. The other keys say where in the
    model an entry arose.
    """

    constants: dict[str, tuple[float, ...]] = field(default_factory=dict)
    levels: dict[str, Levels] = field(default_factory=dict)
    contrasts: dict[str, Contrast] = field(default_factory=dict)
    groups: dict[str, Levels] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    # What was noticed in rows and columns that the design no longer holds.
    notes: list[Note] = field(default_factory=list)

    def copy(self) -> "Coding":
        return Coding(
            dict(self.constants),
            dict(self.levels),
            dict(self.contrasts),
            dict(self.groups),
            dict(self.kinds),
            list(self.notes),
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Coding":
        stored = json.loads(text)

        def levels(part: str) -> dict[str, Levels]:
            return {k: Levels(tuple(v["labels"]), v["ordered"]) for k, v in stored[part].items()}

        return cls(
            {key: tuple(values) for key, values in stored["constants"].items()},
            levels("levels"),
            {
                key: Contrast.of(value["levels"], value["names"], np.array(value["rows"]))
                for key, value in stored["contrasts"].items()
            },
            levels("groups"),
            stored["kinds"],
            [Note(**note) for note in stored["notes"]],
        )


def recall(memory: dict[K, V], key: K, learn: Callable[[], V]) -> V:
    if key not in memory:
        memory[key] = learn()
    return memory[key]
