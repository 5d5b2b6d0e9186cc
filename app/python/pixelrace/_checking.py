"""Whether a CUDA kernel is right."""

from __future__ import annotations

import dataclasses
import json
import os
from contextlib import ExitStack, closing
from typing import Any

from . import _program
from ._flags import argument_of, flags_of, input_of
from ._scratch import Scratch

_NAME_OF_TEXT = "kernel.cu"


@dataclasses.dataclass(frozen=True, repr=False)
class Verdict:
    """What `pixelrace check --json` says of a kernel. It is true for a right one, and prints its report."""

    file: str
    """The path as it was given, or "kernel.cu" for text."""
    verdict: str
    """"right", "inconclusive", or the kind of fault, such as "race"."""
    message: str
    races: list[dict[str, Any]]
    """Each has two `lines`, and its `memory`: "global" or "shared"."""
    schedules: int
    """How many were tried."""
    exhaustive: bool
    """Whether those were all that there are."""
    cost: dict[str, int] | None
    witness: dict[str, Any] | None
    """A schedule that breaks it: its `threads`, its `steps`, and a `scene` that opens in the stepper."""
    report: str

    def __bool__(self) -> bool:
        return self.verdict == "right"

    def __repr__(self) -> str:
        return self.report.rstrip("\n")


def is_text(source: str) -> bool:
    return any(mark in source for mark in "\n{;") and not os.path.isfile(source)


def check(
    source: str | os.PathLike[str], task: str | os.PathLike[str] | None = None, **options: object
) -> Verdict:
    """Looks for races, hangs and wild accesses in a kernel, as `pixelrace check` does. It needs no GPU.

    A kernel that does not compile gets the verdict "error", and raises nothing.

    Args:
        source: CUDA text, or the path of a file of it.
        task: A built-in task such as "zbuffer", or a task's JSON file. The result is then checked too.
        **options: The command's flags. With no task, give the launch: `grid=2, block=(8, 8),
            args=["zeros:512", 128]`. Among the arguments, a short list is a buffer and a tuple a struct.

    Raises:
        ValueError: The task or an option is wrong.
        RuntimeError: There is no NVRTC, or the task's file is broken.
    """
    if isinstance(arguments := options.get("args"), (list, tuple)):
        options["args"] = [argument_of(argument) for argument in arguments]
    flags = flags_of({"task": task, **options}, refused=("json", "ptx", "csv"))
    with ExitStack() as stack:
        if isinstance(source, str) and is_text(source):
            file = stack.enter_context(closing(Scratch())).folder / _NAME_OF_TEXT
            file.write_bytes(source.encode())
            name, path = _NAME_OF_TEXT, str(file)
        else:
            name, path = os.fspath(source), input_of(source)
        [found] = json.loads(_program.run(["check", path, "--json", *flags]))
    for key in ("message", "report", "file"):
        found[key] = found[key].replace(found["file"], name)
    return Verdict(**{field.name: found[field.name] for field in dataclasses.fields(Verdict)})
