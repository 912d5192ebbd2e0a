import warnings

import pytest
from hypothesis import settings

import sdtlang
from tests.shared import EXAMPLES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def lies_fit():
    """The lie-detection example, which runs on the probit GLMM's binary."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", sdtlang.SdtWarning)
        return sdtlang.fit(EXAMPLES / "lies.sdt", EXAMPLES / "lies.csv", seed=1, progress=False)
