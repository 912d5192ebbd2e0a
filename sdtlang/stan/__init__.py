"""The IR as Stan code and data, in a readable and a fast rendering."""

from sdtlang.stan.fast import render_fast
from sdtlang.stan.readable import render_readable
from sdtlang.stan.rendering import Rendering

__all__ = ["Rendering", "render_fast", "render_readable"]
