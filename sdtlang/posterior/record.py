"""Draws with the design that gives them meaning."""

from dataclasses import dataclass

from sdtlang.design import Design
from sdtlang.errors import Note
from sdtlang.ir import IR, Parameters


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """`cautions` say why the draws may not be trusted, and go on every table made from them."""

    design: Design
    parameters: Parameters
    chains: int
    cautions: tuple[Note, ...]

    @property
    def ir(self) -> IR:
        return self.design.ir
