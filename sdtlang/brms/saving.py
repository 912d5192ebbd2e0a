"""Write generated files, which users go on to edit, without losing those edits."""

from collections.abc import Mapping
from pathlib import Path

from sdtlang.errors import Error
from sdtlang.runtime.files import replacing, writing


def save(files: Mapping[Path, str], force: bool) -> None:
    for path, text in files.items():
        with writing(path):
            if not force and path.is_file() and path.read_bytes() != text.encode():
                hint = "write elsewhere, or replace it with `--force` (`force=True`)"
                raise Error(f"`{path}` exists and differs, so nothing was written", hint=hint)
    for path, text in files.items():
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(text.encode())
