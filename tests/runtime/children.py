"""Python programs run as a terminal runs them, so that tests can signal them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PRELUDE = """
from sdtlang import runtime
from tests.runtime.tiny import CODE, DATA
def fit(**settings):
    return runtime.sample(
        CODE, DATA, runtime.Settings(**settings), [], variables=["x"], progress=False,
        optimise=False,
    )
"""


@contextmanager
def python(program):
    with subprocess.Popen(
        # A test run in the background hands down an ignored SIGINT.
        [
            sys.executable,
            "-c",
            f"import signal as s; s.signal(2, s.default_int_handler)\n{program}",
        ],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            for member in session(process):
                with suppress(psutil.Error):
                    member.kill()


def session(process):
    """The live processes that `process` started, orphans included, and itself."""
    members = []
    for other in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                members.append(other)
    return members


def running(process, word):
    count = 0
    for member in session(process):
        with suppress(psutil.Error):
            count += word in member.cmdline()
    return count


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("the condition never held")


STOPS = {
    "ctrl-c": lambda process: os.killpg(process.pid, signal.SIGINT),
    "sigint": lambda process: process.send_signal(signal.SIGINT),
    "sigterm": lambda process: process.terminate(),
    "sigkill": lambda process: process.kill(),
}


def stop(process, how):
    """Signal it, and wait until nothing that it started is left."""
    STOPS[how](process)
    wait_until(lambda: not session(process))
    assert process.wait() != 0
