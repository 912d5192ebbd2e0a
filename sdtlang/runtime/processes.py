"""Child processes and scratch files that never outlive the call that made them.

Python's own clean-up does not run after SIGTERM or SIGKILL, and a worker thread never hears of
Ctrl-C. So two small shells wait on a pipe that closes when this process ends, however it ends.
The leader heads the process group that all children join, and kills it. The sentry stays in our
group, where the terminal's signals arrive; it kills the children too, and removes the folder.
"""

import os
import selectors
import shutil
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from sdtlang.errors import Error
from sdtlang.files import writing

Command: TypeAlias = Sequence[str | Path]
Listener: TypeAlias = Callable[[int, bytes], None]

TEMPORARY_HINT = "free some space, or set TMPDIR to a folder that you can write to"
_LEADER = "read _; kill -s KILL 0"
_SENTRY = 'trap : INT TERM HUP; read _; kill -s KILL -- "-$1"; rm -rf -- "$2"'


@dataclass(frozen=True)
class Finished:
    """How a process ended. A negative `status` is the signal that killed it."""

    status: int
    output: str
    cpu_seconds: float

    @property
    def ran_out_of_space(self) -> bool:
        # "iostream error" is all that a chain says when it cannot write its draws.
        signs = ("No space left", "quota exceeded", "File size limit", "iostream error")
        said = any(sign in self.output for sign in signs)
        return self.status == -signal.SIGXFSZ or (self.status != 0 and said)


@dataclass(frozen=True)
class _Running:
    index: int
    process: subprocess.Popen[bytes]
    output: bytearray = field(default_factory=bytearray)

    def finish(self) -> Finished:
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = os.waitstatus_to_exitcode(status)
        output = self.output.decode(errors="replace")
        return Finished(self.process.returncode, output, usage.ru_utime + usage.ru_stime)


class Workspace:
    """A scratch folder, and the processes that run in it."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder = folder
        self._children: list[subprocess.Popen[bytes]] = []
        lifeline, held = os.pipe()
        stack.callback(os.close, held)
        with open(lifeline, "rb") as watched:
            self._leader = _shell(_LEADER, [], watched.fileno(), group=0)
            self._sentry = _shell(_SENTRY, [str(self._leader.pid), folder], watched.fileno())
        stack.callback(self._stop)

    def run(self, command: Command, environment: Mapping[str, str] | None = None) -> Finished:
        return self.run_all([command], environment=environment)[0]

    def run_all(
        self,
        commands: Sequence[Command],
        *,
        parallel: int = 1,
        listener: Listener | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> dict[int, Finished]:
        """Run commands, `parallel` at a time. After a failure, return only those that ended."""
        queue = deque(enumerate(commands))
        finished: dict[int, Finished] = {}
        with selectors.DefaultSelector() as running:
            while queue or running.get_map():
                while queue and len(running.get_map()) < parallel:
                    index, command = queue.popleft()
                    process = self._start(command, environment or {})
                    assert process.stdout is not None
                    running.register(process.stdout, selectors.EVENT_READ, _Running(index, process))
                for key, _ in running.select():
                    child: _Running = key.data
                    if text := os.read(key.fd, 1 << 16):
                        child.output.extend(text)
                        if listener:
                            listener(child.index, text)
                        continue
                    running.unregister(key.fileobj)
                    finished[child.index] = child.finish()
                    self._raise_if_interrupted(finished[child.index])
                    if finished[child.index].status:
                        return finished
        return finished

    def _start(self, command: Command, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
        try:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.folder), "LC_ALL": "C", **environment},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=self._leader.pid,
            )
        except OSError as error:
            raise Error(
                f"cannot run `{command[0]}`: {error.strerror}", hint="run `sdtlang doctor`"
            ) from error
        self._children.append(process)
        return process

    def _raise_if_interrupted(self, finished: Finished) -> None:
        """A child that was killed together with the leader was stopped by the sentry."""
        if finished.status == -signal.SIGKILL:
            with suppress(subprocess.TimeoutExpired):
                self._leader.wait(timeout=0.5)
                raise KeyboardInterrupt

    def _stop(self) -> None:
        self._sentry.kill()
        # macOS refuses to signal a group whose members have all ended.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader.pid, signal.SIGKILL)
        for process in (self._sentry, self._leader, *self._children):
            with process:
                process.wait()


@contextmanager
def workspace(parent: Path | None = None, hint: str = TEMPORARY_HINT) -> Iterator[Workspace]:
    """A workspace under `parent`, or among the system's temporary files."""
    with ExitStack() as stack:
        with writing(parent or "temporary files", hint):
            folder = Path(tempfile.mkdtemp(prefix="sdtlang-", dir=parent)).resolve()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with writing(folder.parent, hint):
            yield Workspace(folder, stack)


def _shell(
    script: str, arguments: Command, lifeline: int, group: int | None = None
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", *arguments],
        stdin=lifeline,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=group,
    )
