"""A formula file as a `Model`: terms, parameters and priors, before any data are seen."""

from sdtlang.model.files import ModelSource, read
from sdtlang.model.spec import Model
from sdtlang.model.statements import parse

__all__ = ["Model", "ModelSource", "parse", "read"]
