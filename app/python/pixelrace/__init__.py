"""Exact depth and index maps of point clouds, on the CPU or a GPU.

>>> import pixelrace as pr
>>> out = pr.project([[0, 0, 4], [0, 0, 2]], [[100, 0, 1], [0, 100, 1], [0, 0, 1]], size=(3, 3))
>>> float(out.depth[1, 1]), int(out.index[1, 1])
(2.0, 1)
"""

from ._calibration import Calibration, Frame, frames, read_calibration
from ._checking import Verdict, check
from ._cloud import Cloud, load
from ._core import version as __version__
from ._notebook import load_ipython_extension
from ._picture import Picture
from ._projection import Projection, project, unproject
from ._running import Run, run
from ._viewing import render, show

__all__ = [
    "Calibration",
    "Cloud",
    "Frame",
    "Picture",
    "Projection",
    "Run",
    "Verdict",
    "__version__",
    "check",
    "frames",
    "load",
    "load_ipython_extension",
    "project",
    "read_calibration",
    "render",
    "run",
    "show",
    "unproject",
]
