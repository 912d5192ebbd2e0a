"""Why a Stan program stopped, in the user's terms."""

import re
import signal
from pathlib import Path

from sdtlang.errors import Error
from sdtlang.files import disk_full
from sdtlang.runtime.processes import TEMPORARY_HINT, Finished

_EXCEPTION = re.compile(r"(?:Exception: )+(?:program_model\S*: )?(.*?)(?: \(in '.*)?$", re.M)
_CAUSES = {
    "Log probability evaluates to log(0)": "the data are impossible at its starting values",
    "Gradient evaluated at the initial value is not finite": (
        "the model has no finite slope at its starting values"
    ),
}
_START_HINT = (
    "check that the formula gives a probability between 0 and 1 for every row, that bounds and "
    "priors keep each parameter where the formula is defined, and that no predictor is huge"
)


def failure(subject: str, finished: Finished, folder: Path) -> Error:
    """The error for a process that failed. `subject` is, for example, "chain 2"."""
    output = finished.output
    if finished.ran_out_of_space:
        return disk_full(folder.parent, TEMPORARY_HINT)
    if finished.status == -signal.SIGKILL or "bad_alloc" in output:
        return Error(
            f"{subject} was stopped, most likely for lack of memory",
            hint="run fewer chains at once, or close other programs",
        )
    if finished.status < 0:
        return Error(
            f"{subject} was stopped by a signal: {signal.strsignal(-finished.status)}",
            hint="if you did not stop it, run `sdtlang doctor`",
        )
    if "Initialization failed" in output:
        cause = next((words for sign, words in _CAUSES.items() if sign in output), _reason(output))
        return Error(f"{subject} could not start: {cause}", hint=_START_HINT)
    if "Posterior is improper" in output:
        return Error(
            f"{subject} ran off to infinity: nothing in the data or the priors limits a parameter",
            hint="give every parameter a proper prior, such as normal(0, 2)",
        )
    if "No acceptably small step size" in output:
        return Error(
            f"{subject} could not move: the posterior jumps, or is far too narrow",
            hint="rescale very large predictors, and check that the formula is continuous",
        )
    return Error(f"{subject} failed: {_reason(output)}")


def _reason(output: str) -> str:
    reasons: list[str] = _EXCEPTION.findall(output) or output.strip().splitlines()
    return reasons[-1].strip() if reasons else "Stan gave no reason"
