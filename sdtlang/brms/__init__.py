"""To and from brms: R scripts as formula files, and models as R scripts."""

from sdtlang.brms.exporting import export
from sdtlang.brms.porting import Ported, port

__all__ = ["Ported", "export", "port"]
