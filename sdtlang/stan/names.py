"""Users' text as Stan identifiers and comments, where it can only ever be text."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import count

_LONGEST = 80


@dataclass
class Identifiers:
    """Hands out distinct identifiers. Callers add a prefix, which keeps clear of Stan's words."""

    taken: set[str] = field(default_factory=set)

    def __call__(self, wanted: str) -> str:
        plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W", "_", plain)[:_LONGEST].rstrip("_")
        stem += "_" * ("_" not in stem)  # the prefix alone might be a word of Stan's
        options = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
        name = next(option for option in options if option not in self.taken)
        self.taken.add(name)
        return name


def comment(text: str) -> str:
    """One line of ASCII."""
    return text.replace("′", "'").encode("unicode_escape").decode().replace("#", r"\x23")[:400]
