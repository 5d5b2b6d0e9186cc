"""Calibrated cameras from KITTI's and COLMAP's files, and the frames that they belong to."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array
from ._cloud import Cloud
from ._cloud import Path as AnyPath
from ._flags import input_of
from ._projection import Projection, project

_COEFFICIENT_COUNTS = (4, 5, 8, 12, 14)


@dataclass(frozen=True, eq=False)
class Calibration:
    """A camera's lens and pose, under the names that `project` gives them."""

    K: NDArray[np.float64]
    world_to_camera: NDArray[np.float64]
    size: tuple[int, int] | None = None
    """(W, H), or None if the file does not say."""
    distortion: NDArray[np.float64] | None = None
    fisheye: bool = False

    def project(
        self, points: Array | Cloud, *, size: Sequence[int] | None = None, point_size: int = 1
    ) -> Projection:
        """As `pixelrace.project` does through this camera.

        A `size` is needed if the calibration has none. One that differs from its own scales the lens, as
        `render --size` does.
        """
        size = self.size if size is None else size
        if size is None:
            raise ValueError("this calibration names no image size; give size=(W, H)")
        draw = points.project if isinstance(points, Cloud) else partial(project, points)
        return draw(
            self._fitted_to(size),
            self.world_to_camera,
            size=size,
            point_size=point_size,
            distortion=self.distortion,
            fisheye=self.fisheye,
        )

    def _fitted_to(self, size: Sequence[int]) -> NDArray[np.float64]:
        if self.size is None or tuple(size) == self.size:
            return self.K
        own, wanted = np.array(self.size), np.array(size)
        scale = (wanted / own).min()
        K = self.K.copy()
        K[:2, :2] *= scale
        K[:2, 2] = (wanted - 1) / 2 + (self.K[:2, 2] - (own - 1) / 2) * scale
        return K


@dataclass(frozen=True)
class Frame:
    """A cloud's file with its photograph and its camera. Whatever was not asked for is None."""

    name: str
    cloud: Path | None
    photo: Path | None
    calibration: Calibration | None


def _calibration_of(
    K: list[float], pose: list[float], width: int, height: int, coefficients: list[float], fisheye: bool
) -> Calibration:
    count = next(count for count in _COEFFICIENT_COUNTS if not any(coefficients[count:]))
    return Calibration(
        np.array(K).reshape(3, 3),
        np.array(pose).reshape(4, 4),
        (width, height) if width and height else None,
        np.array(coefficients[:count]) if fisheye or any(coefficients) else None,
        fisheye,
    )


def frames(
    clouds: AnyPath | Sequence[AnyPath] = (),
    *,
    calibration: AnyPath | None = None,
    camera: int | str | None = None,
    photo: AnyPath | None = None,
) -> list[Frame]:
    """Pairs clouds with their calibrations and photographs by name, as `render --sequence` does.

    No cloud and no photograph is read. One cloud, or none, gets a frame for each image of a COLMAP model.

    Args:
        clouds: A folder of sweeps, a file or a list of files.
        calibration: A file, a folder with one for each frame, or a COLMAP model.
        camera: One of KITTI's cameras, which is 2 otherwise, or the name or id of one of COLMAP's images.
        photo: A folder with a photograph for each frame, or the file of a single frame.

    Raises:
        OSError: A file or a folder is missing.
        RuntimeError: A frame has no partner, or a calibration cannot be read.
        ValueError: There is no such camera.
    """

    def name_of(path: AnyPath | None) -> bytes:
        return b"" if path is None else os.fsencode(input_of(path))

    listed = _core.list_frames(
        [name_of(path) for path in ([clouds] if isinstance(clouds, (str, os.PathLike)) else clouds)],
        name_of(calibration),
        b"" if camera is None else os.fsencode(str(camera)),
        name_of(photo),
    )
    return [
        Frame(
            name,
            Path(cloud) if cloud else None,
            Path(picture) if picture else None,
            _calibration_of(*lens) if lens else None,
        )
        for name, cloud, picture, lens in listed
    ]


def read_calibration(path: AnyPath, camera: int | str | None = None) -> Calibration:
    """Reads one camera from KITTI's files, a COLMAP model or Open3D's JSON, as `--calibration` does.

    Args:
        camera: One of KITTI's cameras, which is 2 otherwise, or the name or id of one of COLMAP's images.
            `frames` gives all of those.

    Raises:
        OSError: The file is missing.
        RuntimeError: It cannot be read.
        ValueError: There is no such camera, or a model has several images and none is named.
    """
    first, *others = frames(calibration=path, camera=camera)
    if others or first.calibration is None:
        raise ValueError(f"{path} has {len(others) + 1} images; name one, such as camera={first.name!r}")
    return first.calibration
