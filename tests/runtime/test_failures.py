import signal
from pathlib import Path

import pytest

from sdtlang.runtime.failures import failure
from sdtlang.runtime.processes import Finished


@pytest.mark.parametrize(
    ("status", "output", "words"),
    [
        (-signal.SIGKILL, "", "lack of memory"),
        (1, "std::bad_alloc", "lack of memory"),
        (-signal.SIGSEGV, "", "Segmentation fault"),
        (1, "basic_ios::clear: iostream error", "the disk is full"),
        (1, "Posterior is improper. Please check your model.", "proper prior"),
        (1, "No acceptably small step size could be found.", "could not move"),
        (1, "", "no reason"),
    ],
)
def test_causes(status, output, words):
    assert words in str(failure("chain 1", Finished(status, output, 0), Path("scratch/run")))
