"""Bad programs are written with the span that their error must blame between « and »."""

import pytest

from sdtlang.errors import Error


def assert_refused(read, marked, words):
    with pytest.raises(Error) as caught:
        read(marked.replace("«", "").replace("»", ""))
    error = caught.value
    assert words in f"{error.message} {error.hint}"
    text, span = error.span.source.text, error.span
    assert f"{text[: span.start]}«{span.text}»{text[span.end :]}" == marked
