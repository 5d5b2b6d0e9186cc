"""Points that are prepared once, from an array or from files."""

from __future__ import annotations

import multiprocessing
import os
import warnings
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core
from ._arrays import Array, place_of, snapshot
from ._projection import Projection

Backend: TypeAlias = Literal["auto", "cuda", "cpu"]
Path: TypeAlias = str | os.PathLike[str]


_SYSTEM = ("crs", "crs_code", "unit", "vertical_unit", "z_scale")


def _with_z_scaled(world_to_camera: Array, scale: float) -> Array:
    if world_to_camera is None:
        return np.diag([1, 1, scale, 1])
    if isinstance(world_to_camera, np.ndarray) and world_to_camera.shape[-1:] == (4,):
        return world_to_camera * [1, 1, scale, 1]
    return world_to_camera  # for the library to refuse


class Cloud:
    """A sorted copy of some points, which projects to the same bytes as `project` does, and faster.

    Args:
        points: (N, 3) float32 or float64. Those on a GPU stay there.
        colours: Kept as `colours`, for `Projection.gather`, `render` and `show`.
        backend: For points on the host. "auto" takes a GPU for four million points or more, if one has room
            and this is no worker process. The results are on the host either way.
    """

    colours: Array
    """(N, 3), or None. Those of a file are uint8."""
    fields: dict[str, Array]
    """The fields that `load` was asked for, each (N,) float64."""
    crs: str | None = None
    """A file's coordinate system. It and the next three are as `pixelrace info --json` gives them."""
    crs_code: str | None = None
    """Such as "EPSG:2992"."""
    unit: str | None = None
    """Of x and y, such as "metre", "US survey foot" or "degree"."""
    vertical_unit: str | None = None
    """Of z, if the file names one for it."""
    z_scale: float = 1.0
    """What z is multiplied by to have the unit of x and y."""

    def __init__(self, points: Array, colours: Array = None, *, backend: Backend = "auto") -> None:
        self._place, array = place_of("points", points)
        # A data loader's workers must not each take a share of the GPU that trains.
        stays = backend == "auto" and self._place.is_on_host() and multiprocessing.parent_process()
        lent, stream = self._place.lend_own(array), self._place.stream()
        self._sorted = _core.PreparedCloud(lent, "cpu" if stays else str(backend), stream)
        self._rows, self._dtype, self._wanted, self._process = len(array), array.dtype, backend, os.getpid()
        if colours is not None and len(colours) != self._rows:
            raise ValueError(
                f"colours: expected a row for each of the {self._rows} points, found {len(colours)}"
            )
        self.colours, self.fields = colours, {}
        # A forked worker cannot reach its parent's GPU, and prepares these again.
        self._spare = None
        if self._place.is_on_host() and self.backend == "cuda":
            self._spare = self._place.to_numpy(array).copy()

    @property
    def backend(self) -> str:
        """Where it is drawn: "cuda" or "cpu"."""
        return self._prepared().backend()

    @property
    def points(self) -> Array:
        """A new (N, 3) array of the points in their rows. A row that was not finite is NaN."""
        points = self._place.empty((self._rows, 3), self._dtype)
        self._prepared().copy_points(self._place.lend_own(points), self._place.stream())
        return points

    def project(
        self,
        K: Array,
        world_to_camera: Array = None,
        *,
        size: Sequence[int],
        point_size: int = 1,
        distortion: Array = None,
        fisheye: bool = False,
    ) -> Projection:
        """As `pixelrace.project` does for these points, once z is multiplied by `z_scale`."""
        if self.unit == "degree":
            raise ValueError(
                "x and y are longitude and latitude, which no camera can project; "
                "convert `points` to lengths, and make a Cloud of those"
            )
        if self.z_scale != 1:
            world_to_camera = _with_z_scaled(snapshot("world_to_camera", world_to_camera), self.z_scale)
        cameras = size, K, world_to_camera, distortion, fisheye
        return Projection(self._place, None, self, cameras, point_size)

    def __len__(self) -> int:
        return self._rows

    def __repr__(self) -> str:
        return f"<Cloud of {self._rows} points on the {self.backend} back end>"

    def __getstate__(self) -> tuple[Any, ...]:
        return (
            self.points,
            self.colours,
            self.fields,
            self._wanted,
            *(getattr(self, name) for name in _SYSTEM),
        )

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        points, colours, fields, backend, *system = state
        Cloud.__init__(self, points, colours, backend=backend)
        self.fields = fields
        vars(self).update(zip(_SYSTEM, system, strict=False))

    def _prepared(self) -> _core.PreparedCloud:
        spare = self._spare if self._process != os.getpid() else None
        if spare is not None:
            self._sorted, self._spare = _core.PreparedCloud(spare, "cpu", 0), None
        return self._sorted


def load(
    path: Path | Sequence[Path],
    *,
    fields: Sequence[str] = (),
    columns: str = "",
    withheld: bool = False,
    keep_going: bool = False,
    merge: bool = False,
    backend: Backend = "auto",
) -> Cloud:
    """Reads a point-cloud file, a folder or a list of them, in any format that the program opens.

    The points are float64, in the file's own coordinates and units. Row i is the i-th record, and files
    follow one another.

    Args:
        fields: Those to read as well, such as "intensity". `pixelrace info` lists a file's.
        columns: Names the columns of a text file, as `--columns` does.
        withheld: Keeps the points that the file marks as deleted. Otherwise their rows are NaN.
        keep_going: Gives the rest, with a warning, if a file is cut short or cannot be read.
        merge: Takes several files as one cloud even if they are sweeps that lie on top of one another.
        backend: As for `Cloud`.

    Raises:
        OSError: A file is missing.
        RuntimeError: A file is cut short, or cannot be read.
        ValueError: The files are in different coordinate systems, or are such sweeps.
    """
    paths = [path] if isinstance(path, (str, os.PathLike)) else list(path)
    for each in paths:
        os.stat(each)
    names = [os.fsencode(each) for each in paths]
    if not merge and _core.sweeps_overlap(names, columns):
        raise ValueError(
            "these sweeps lie on top of one another; load each of pixelrace.frames(path), or give merge=True"
        )
    points, colours, values, system, messages = _core.read_scan(
        names,
        [fields] if isinstance(fields, str) else list(fields),
        columns,
        bool(withheld),
        bool(keep_going),
    )
    for message in messages:
        warnings.warn(message, stacklevel=2)
    cloud = Cloud(points, colours, backend=backend)
    cloud.fields = values
    vars(cloud).update(zip(_SYSTEM, system, strict=True))
    return cloud
