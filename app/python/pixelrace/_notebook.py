"""The `%%cuda` cell of IPython and Jupyter."""

from __future__ import annotations

import base64
import dataclasses
import shlex
from html import escape
from typing import Any

from ._running import Run, run

_MOST_PICTURES = 16
_MOST_CHARACTERS = 100_000
# Jupyter would take what stands between two dollar signs for mathematics.
_PLAIN = "tex2jax_ignore mathjax_ignore"


def _shortened(text: str) -> str:
    half, gap = _MOST_CHARACTERS // 2, len(text) - _MOST_CHARACTERS
    return text if gap <= 0 else f"{text[:half]}\n[{gap:,} characters are left out]\n{text[-half:]}"


def _text_in_html(text: str) -> str:
    return f'<pre style="white-space:pre-wrap">{escape(_shortened(text).rstrip())}</pre>' if text else ""


def _caption(facts: dict[str, Any]) -> str:
    shape = " by ".join(f"{side:,}" for side in reversed(facts["shape"]))
    channels = f"{facts['channels']} x " if facts["channels"] > 1 else ""
    return f"{facts['name']}: {shape}, {channels}{facts['type']}"


def _picture_in_html(facts: dict[str, Any]) -> str:
    width, height = facts["picture"].size
    zoom = min(max(480 // max(width, height), 1), 32)
    legend = "".join(
        f' <span style="color:{fault["colour"]}">&#9632;</span> {fault["count"]:,} {fault["legend"]}'
        for fault in facts["faults"]
    )
    data = base64.b64encode(facts["picture"]._repr_png_()).decode()
    style = f"image-rendering:pixelated;width:{width * zoom}px;max-width:100%;min-height:24px"
    return (
        f"<p><b>{escape(_caption(facts))}</b>{legend}<br>"
        f'<img src="data:image/png;base64,{data}" alt="{escape(facts["name"])}" style="{style}"></p>'
    )


@dataclasses.dataclass(frozen=True, repr=False)
class Cell:
    """What a `%%cuda` cell shows."""

    run: Run

    def _repr_html_(self) -> str:
        pictures = self.run.pictures
        parts = [_text_in_html(self.run.output), _text_in_html(self.run.report)]
        parts += map(_picture_in_html, pictures[:_MOST_PICTURES])
        if len(pictures) > _MOST_PICTURES:
            parts.append(f"<p>{len(pictures) - _MOST_PICTURES} more pictures are left out.</p>")
        return f'<div class="{_PLAIN}">{"".join(parts)}</div>'

    def __repr__(self) -> str:
        return "\n".join([_shortened(repr(self.run)), *map(_caption, self.run.pictures[:_MOST_PICTURES])])


def cuda(line: str, cell: str) -> Cell:
    """Builds the cell as a CUDA program, runs it with no GPU, and shows its output, findings and pictures.

    Flags for nvcc may follow `%%cuda`, and after `--` the program's arguments.
    """
    words = shlex.split(line)
    end = words.index("--") if "--" in words else len(words)
    # The first line stands for `%%cuda`, so that the findings have the cell's own line numbers.
    return Cell(run("\n" + cell, words[end + 1 :], flags=words[:end], pictures=True))


def load_ipython_extension(shell: Any) -> None:
    """Is called by `%load_ext pixelrace`."""
    # IPython would put Python's variables in place of the braces and the dollar signs in the flags.
    cuda._ipython_magic_no_var_expand = True  # type: ignore[attr-defined]
    shell.register_magic_function(cuda, "cell")
