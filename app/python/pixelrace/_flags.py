"""From keywords and paths to the program's arguments."""

from __future__ import annotations

import errno
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import numpy as np

from ._arrays import to_numpy

_JOINED_BY_X = {"size", "intrinsics-size", "grid", "block"}
_REPEATABLE = {"filter", "hide", "tint", "measure", "include-path", "define-macro"}


def _words(value: object) -> list[str]:
    if isinstance(value, (str, bytes, os.PathLike)):
        return [os.fsdecode(value)]
    if isinstance(value, (bool, np.bool_)):
        return ["on" if value else "off"]
    if isinstance(value, Mapping):
        return [f"{name}={','.join(_words(item))}" for name, item in value.items()]
    if hasattr(value, "__dlpack__"):
        return _words(to_numpy(value).tolist())
    if isinstance(value, Iterable):
        return [word for item in value for word in _words(item)]
    # A float32 must not be rounded to the few digits that print it.
    return [str(float(value) if isinstance(value, np.floating) else value)]


def argument_of(value: object) -> str:
    """One item of `--args`. A list or an array is a buffer, and a tuple is a struct."""
    if hasattr(value, "__dlpack__"):
        value = to_numpy(value).tolist()
    if isinstance(value, (list, tuple)):
        items = ",".join(map(argument_of, value))
        return f"{{{items}}}" if isinstance(value, tuple) else f"[{items}]"
    return str(int(value)) if isinstance(value, (bool, np.bool_)) else ",".join(_words(value))


def flags_of(settings: Mapping[str, object], refused: Collection[str] = ()) -> list[str]:
    """`point_size=2` becomes `--point-size=2`. None leaves a flag out."""
    flags = []
    for keyword, value in settings.items():
        name = keyword.replace("_", "-")
        if value is None:
            continue
        if name in ("help", "version", *refused):
            raise ValueError(f"{keyword} is for the command line, and does not apply here")
        words = _words(value)
        if name == "measure" and not any("," in word for word in words):
            words = [",".join(words[first : first + 6]) for first in range(0, len(words), 6)]
        for text in words if name in _REPEATABLE else [("x" if name in _JOINED_BY_X else ",").join(words)]:
            # After "=", a value that begins with a dash is no flag, but an empty one would take the next.
            flags += [f"--{name}={text}"] if text else [f"--{name}", ""]
    return flags


def input_of(path: str | os.PathLike[str]) -> str:
    """A whole path, which cannot be taken for a flag or a command."""
    if not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return str(Path(path).absolute())
