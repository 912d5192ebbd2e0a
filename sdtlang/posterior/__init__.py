"""Every number that is read off a fit. Each function takes a `Posterior` first."""

from sdtlang.posterior.convergence import Convergence, convergence
from sdtlang.posterior.raw import summary
from sdtlang.posterior.record import Posterior
from sdtlang.posterior.tables import Table

__all__ = ["Convergence", "Posterior", "Table", "convergence", "summary"]
