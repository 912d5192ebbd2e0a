"""A model from wherever the user keeps it."""

import os
from pathlib import Path
from typing import TypeAlias

from sdtlang.errors import Error
from sdtlang.model.spec import Model
from sdtlang.model.statements import parse
from sdtlang.syntax.nodes import TILDES
from sdtlang.syntax.parser import MAX_MODEL_CHARACTERS

ModelSource: TypeAlias = Model | str | os.PathLike[str]


def read(model: ModelSource) -> Model:
    """A model from a path or from its text. A `Model` is returned as it is."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise Error(
            f"a model is its text or the path of a formula file, not a {type(model).__name__}",
            hint="the model comes before the data",
        )
    if isinstance(model, str) and not _is_path(model):
        return parse(model)
    return parse(read_text(model, MAX_MODEL_CHARACTERS), os.fspath(model))


def read_text(path: str | os.PathLike[str], limit: int, errors: str = "strict") -> str:
    """A text file, or just enough of it to show that it is longer than `limit`."""
    try:
        with Path(os.path.expanduser(path)).open(encoding="utf-8", errors=errors) as file:
            return file.read(limit + 1)
    except FileNotFoundError:
        raise Error(f"there is no file `{path}`", hint=f"looked from {Path.cwd()}") from None
    except UnicodeDecodeError:
        raise Error(f"`{path}` is not UTF-8 text", hint="save it again as UTF-8") from None
    except OSError as error:
        raise Error(f"cannot read `{path}`: {error.strerror}") from None


def _is_path(text: str) -> bool:
    """Every model has a tilde after its first character, and few paths do."""
    if not text.strip() or not text.isprintable():
        return False
    has_formula = any(tilde in text[1:] for tilde in TILDES)
    is_named_file = text.lower().endswith(".sdt") and "#" not in text
    return not has_formula or is_named_file or os.path.isfile(text)
