"""Studies on simulated data: `simulate`, `power` and `calibrate`."""

from sdtlang.studies.calibration import Calibration, calibrate
from sdtlang.studies.planning import Power, power
from sdtlang.studies.simulation import simulate

__all__ = ["Calibration", "Power", "calibrate", "power", "simulate"]
