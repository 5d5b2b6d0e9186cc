"""Whether a whole CUDA program is right."""

from __future__ import annotations

import dataclasses
import json
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from . import _program
from ._checking import is_text
from ._picture import Picture
from ._scratch import Scratch

_NAME_OF_TEXT = "main.cu"

Word = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True, repr=False)
class Run:
    """What `pixelrace run --findings` says. It is true for a right program that ends with status 0."""

    verdict: str
    """"right", "race", "hang", "fault", "error" or "inconclusive"."""
    message: str
    status: int | None
    """The program's own exit status, or None if it did not run to its end."""
    launches: int
    findings: list[dict[str, Any]]
    """Each has `kind`, `message`, `hint`, `count` and `places`, each with `file`, `line` and `role`."""
    output: str
    """The program's standard output."""
    report: str
    """Standard error: the findings as the command prints them, with the compiler's and the program's own."""
    pictures: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    """If they were asked for, each has `name`, `picture`, `shape`, `type`, `channels` and `faults`."""

    def __bool__(self) -> bool:
        return self.verdict == "right" and self.status == 0

    def __repr__(self) -> str:
        gap = "\n" if self.output and not self.output.endswith("\n") else ""
        return (self.output + gap + self.report).rstrip("\n")


def _words(given: Word | Sequence[object]) -> list[str]:
    items = [given] if isinstance(given, (str, os.PathLike)) else given
    return [os.fspath(item) if isinstance(item, os.PathLike) else str(item) for item in items]


def run(
    source: Word | Sequence[Word] = (),
    args: Sequence[object] = (),
    *,
    flags: Sequence[Word] = (),
    command: Sequence[Word] = (),
    input: str | bytes = b"",
    cwd: Word | None = None,
    pictures: bool = False,
) -> Run:
    """Builds a CUDA program, runs it and checks it, as `pixelrace run` does. It needs nvcc, but no GPU.

    Host code runs as it is, with no sandbox. A program that does not compile gets the verdict "error", and
    raises nothing.

    Args:
        source: CUDA text, the path of a file of it, or several paths.
        args: The program's arguments.
        flags: Flags for nvcc, such as `["-I", "include", "-DTILE=16"]`.
        command: In place of a source, a command that builds or starts programs, such as `["make", "test"]`.
        input: The program's standard input.
        cwd: The folder in which it is built and run.
        pictures: Also gives a picture of each buffer that a kernel has written, with its faults painted.

    Raises:
        ValueError: There is neither a source nor a command, or there are both.
    """
    if bool(source) == bool(command):
        raise ValueError("give either a source or a command")
    with closing(Scratch()) as scratch:
        findings, text = scratch.folder / "findings.json", scratch.folder / _NAME_OF_TEXT
        if isinstance(source, str) and is_text(source):
            text.write_bytes(source.encode())
            source, flags = text, [*_words(flags), "-I.", "--no-cache"]
        words = [
            f"--findings={findings}",
            *([f"--pictures={scratch.folder / 'pictures'}"] if pictures else []),
            *_words(source),
            *_words(flags),
            "--",
            *_words(command),
            *_words(args),
        ]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [_program.program(), "run", *words],
            env=_program.environment(),
            cwd=cwd,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
        ) as process:
            try:
                output, errors = process.communicate(input.encode() if isinstance(input, str) else input)
            except BaseException:
                process.send_signal(signal.SIGINT)  # which ends the program too
                raise
        if not findings.exists():
            _program.pass_on(process.returncode, errors, stacklevel=2)
        # The scratch folder's name means nothing to the caller.
        names = (text.resolve(), text, os.path.relpath(text.resolve(), os.path.realpath(cwd or ".")))
        paths = "|".join(re.escape(str(name)) for name in names)

        def renamed(words: str) -> str:
            return re.sub(paths, _NAME_OF_TEXT, words)

        found = json.loads(renamed(findings.read_text(encoding="utf-8")))
        for each in found.get("pictures", []):
            each["picture"] = Picture(Path(each.pop("file")).read_bytes())
    del found["format"]
    return Run(
        **found, output=output.decode(errors="replace"), report=renamed(errors.decode(errors="replace"))
    )
