"""A study's results on disk, one line of JSON for each replicate, added as they arrive."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from sdtlang.errors import Error
from sdtlang.files import writing

Result: TypeAlias = dict[str, Any]

FAILURE = "failure"
_MARK = '{"sdtlang_study": '


class Journal:
    """Lines are only ever added, so an interruption can spoil no more than the last."""

    def __init__(self, path: str | os.PathLike[str] | None, fingerprint: str) -> None:
        self.results: dict[str, Result] = {}
        self._path = None if path is None else Path(path).expanduser()
        if self._path is None:
            return
        heading = f'{_MARK}"{fingerprint}"}}'
        with writing(self._path):
            if self._path.exists() and not self._path.is_file():
                raise Error(
                    f"cannot write `{path}`: it is a folder or a device", hint="name a file"
                )
            if self._path.exists() and self._path.stat().st_size:
                self._read(self._path, heading)
            else:
                self._path.write_text(heading, encoding="utf-8")

    def add(self, key: str, result: Result) -> None:
        self.results[key] = result
        if self._path is not None:
            with writing(self._path), self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([key, result]))

    def _read(self, path: Path, heading: str) -> None:
        """Failures are left to be tried again, as their cause may have been the machine's."""
        with path.open(encoding="utf-8", errors="replace") as file:
            first = file.readline(2 * len(heading)).strip()
            if first != heading:
                what = "a study with other settings" if first.startswith(_MARK) else "no study"
                raise Error(f"`{path}` exists, and holds {what}", hint="choose another file")
            for line in file:
                with suppress(ValueError, TypeError):
                    key, result = json.loads(line)
                    if FAILURE not in result:
                        self.results[key] = result
