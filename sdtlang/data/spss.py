"""SPSS files."""

from pathlib import Path

import pandas as pd
import pyreadstat


def read_spss(path: Path) -> pd.DataFrame:
    """The file's columns. One with a label for each value is a factor in the order of its codes."""
    frame, description = pyreadstat.read_sav(path)
    assert isinstance(frame, pd.DataFrame)
    for name, labels in description.variable_value_labels.items():
        # A scale with only its ends labelled is still numbers.
        if frame[name].dropna().isin(labels).all() and len(set(labels.values())) == len(labels):
            ordered = description.variable_measure.get(name) == "ordinal"
            levels = [labels[code] for code in sorted(labels)]
            frame[name] = pd.Categorical(frame[name].map(labels), levels, ordered=ordered)
    return frame
