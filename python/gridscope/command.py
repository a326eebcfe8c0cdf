"""The gridscope program that this package carries, and how to call it."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

PROGRAM = Path(__file__).parent / "program/bin/gridscope"
SITE = Path(__file__).parent / "program/share/gridscope/site"
COULD_NOT_RUN = 2


class Error(Exception):
    """gridscope could not run what it was given. A mistake that a run shows is a Finding."""

    def _render_traceback_(self) -> list[str]:
        # In a notebook, the frames of this package would bury the message.
        return [f"{type(self).__name__}: {self}"]


class CompileError(Error):
    """The source does not compile. The message is the compiler's."""


def cuda_home() -> Path:
    """Where NVIDIA's wheels lay the toolkit out."""
    return Path(str(metadata.distribution("nvidia-cuda-nvrtc").locate_file("nvidia/cu13")))


def environment() -> dict[str, str]:
    folders = [str(cuda_home() / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    return os.environ | {
        "GRIDSCOPE_CUDA_HOME": str(cuda_home()),
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, folders)),
    }


def call(words: Sequence[str], scratch: Path, typed: str = "") -> str:
    """What the program prints. `scratch` is left out of its messages."""
    with subprocess.Popen(
        [PROGRAM, *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(),
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            output, problem = process.communicate(typed)
        except BaseException:
            # It stops its own children and removes its files first.
            process.terminate()
            process.communicate()
            raise
    if process.returncode < 0:
        raise Error(f"gridscope was killed: {signal.strsignal(-process.returncode)}.")
    if process.returncode >= COULD_NOT_RUN:
        message = problem.replace(f"{scratch}/", "").replace("gridscope: ", "", 1).strip()
        raise (CompileError if re.search(r"[:)] ?(fatal )?error\b", message) else Error)(message)
    return output.replace(f"{scratch}/", "")


def main() -> None:
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(PROGRAM, ["gridscope", *sys.argv[1:]], environment())
