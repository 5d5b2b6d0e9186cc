"""A temporary folder that is removed even if Python is killed."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

# A job scheduler sends SIGTERM to every process of a job, and this one must outlive the others.
_REMOVER = """
import os, shutil, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.read(0, 1)
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class Scratch:
    """A folder that a small process removes on `close`, or once all holders of `lifeline` have ended."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="pixelrace-")).absolute()
        self._remover = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _REMOVER, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl+C must not reach it.
        )
        assert self._remover.stdin is not None
        self.lifeline = self._remover.stdin.fileno()

    def close(self) -> None:
        self._remover.communicate(b"\n")
