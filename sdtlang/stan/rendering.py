"""A Stan program with its data, and the way back from its draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sdtlang.arrays import Floats
from sdtlang.ir import Parameters


@dataclass(frozen=True, eq=False)
class Rendering:
    """`read` takes each variable in `sizes` as draw × element, in Stan's order."""

    code: str = field(repr=False)
    data: dict[str, Any] = field(repr=False)
    sizes: Mapping[str, int]
    read: Callable[[Mapping[str, Floats]], Parameters] = field(repr=False)
