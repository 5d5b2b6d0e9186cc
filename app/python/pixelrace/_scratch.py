"""A temporary folder that goes even if Python is killed."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path


class Scratch:
    """A folder that a small process removes on `close`, or once all holders of `lifeline` have ended."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="pixelrace-")).absolute()
        self._remover = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r line; command -p rm -rf -- "$0"', self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of reach of Ctrl+C
        )
        assert self._remover.stdin is not None
        self.lifeline = self._remover.stdin.fileno()

    def close(self) -> None:
        self._remover.communicate(b"\n")
