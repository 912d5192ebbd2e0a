"""`compile`, `fit` and `load`."""

from pathlib import Path

from sdtlang.api.fitting import fit, prepare
from sdtlang.api.program import Program, compile
from sdtlang.api.record import Fit

__all__ = ["Fit", "Program", "compile", "fit", "load", "prepare"]


def load(path: str | Path) -> Fit:
    """Open a saved fit. This needs neither CmdStan nor the original files."""
    # xarray takes a while to import, and a plain fit has no use for it.
    from sdtlang.api import store

    return store.load(Path(path).expanduser())
