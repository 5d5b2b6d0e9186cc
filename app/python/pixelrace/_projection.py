"""From points to depth and index maps, and back."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

from . import _core
from ._arrays import Array, Place, place_of, snapshot


class SortedPoints(Protocol):
    """Points that the library has sorted already, such as a `Cloud`."""

    def __len__(self) -> int: ...
    def _prepared(self) -> _core.PreparedCloud: ...


GivenCameras: TypeAlias = tuple[Sequence[int], Array, Array, Array, bool]
"""A call's `size`, `K`, `world_to_camera`, `distortion` and `fisheye`."""


def _lend(place: Place, cameras: GivenCameras) -> _core.Cameras:
    if plain := _core.plain_cameras(*cameras):
        return plain
    size, K, world_to_camera, distortion, fisheye = cameras
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        raise TypeError(f"size: expected (width, height) in whole pixels, found {size!r}") from None
    if not (0 < width < 2**31 and 0 < height < 2**31):
        raise ValueError(f"size: expected a positive width and height, found {size!r}")
    if K is None:
        raise TypeError("K: expected a (3, 3) matrix, found None")
    return _core.Cameras(
        width,
        height,
        place.lend_matrix("K", K),
        place.lend_matrix("world_to_camera", world_to_camera),
        place.lend_matrix("distortion", distortion),
        bool(fisheye),
    )


class Projection:
    """What `project` gives. With a stack of cameras, every array has a leading batch axis.

    `visible` and `why_empty` read the points again. They raise RuntimeError if that array, or a camera's
    matrix on a GPU, has changed since.
    """

    __slots__ = ("_cameras", "_checksums", "_cloud", "_place", "_point_size", "_points", "depth", "index")

    depth: Array
    """(H, W) float32: the camera-space z of each pixel's nearest point, or 0 where there is none."""
    index: Array
    """(H, W) int64: that point's row, or -1. At equal depth the lowest row wins."""

    def __init__(
        self, place: Place, points: Array, cloud: SortedPoints | None, cameras: GivenCameras, point_size: int
    ) -> None:
        try:
            point_size = operator.index(point_size)
        except TypeError:
            raise TypeError(f"point_size: expected whole pixels from 1 to 64, found {point_size!r}") from None
        if not 1 <= point_size <= 64:
            raise ValueError(f"point_size: expected 1 to 64, found {point_size}")
        # A GPU is idle until the launch, so whatever can wait comes after it.
        lent, address_of = _lend(place, cameras), place.address_of
        shape, count = lent.output_sizes(points.shape if cloud is None else ())
        depth, index, checksums = place.empty_maps(shape, count)
        _core.project(
            place.lend_own(points) if cloud is None else cloud._prepared(),
            lent,
            place.gpu,
            address_of(depth),
            address_of(index),
            address_of(checksums) if count else 0,
            count,
            point_size,
            place.stream(),
        )
        _, K, world_to_camera, distortion, fisheye = cameras
        self._cameras: GivenCameras = (
            (shape[-1], shape[-2]),
            snapshot("K", K),
            snapshot("world_to_camera", world_to_camera),
            snapshot("distortion", distortion),
            bool(fisheye),
        )
        self._place, self._points, self._cloud = place, points, cloud
        self.depth, self.index, self._checksums, self._point_size = depth, index, checksums, point_size

    def gather(self, features: Array, fill: float = 0) -> Array:
        """Each pixel's point's row of `features`, such as its colour or label.

        Args:
            features: (N, ...) of any type. A tensor's gradient flows through.
            fill: What empty pixels get.

        Returns:
            (H, W, ...) of that type.
        """
        place, lend = self._place, self._place.lend_own
        features = place.adopt("features", features)
        rows, trailing = self._rows(), tuple(features.shape[1:])
        if tuple(features.shape[:1]) != (rows,):
            raise ValueError(
                f"features: expected a row for each of the {rows} points, "
                f"found the shape {tuple(features.shape)}"
            )
        image = place.full((*self.index.shape, *trailing), fill, features.dtype)
        if getattr(features, "requires_grad", False) and features.device == image.device:
            covered = self.index >= 0
            return image.index_put((covered,), features[self.index[covered]])
        channels = math.prod(trailing)
        rows_of_channels = features.reshape(rows, channels)
        pixels_of_channels = image.reshape(*self.index.shape, channels)
        _core.gather(lend(self.index), lend(rows_of_channels), lend(pixels_of_channels), place.stream())
        return image

    def visible(self, tolerance: float = 0.0) -> Array:
        """(N,) bool: whether each point lands in the image, at most `tolerance` behind its pixel's depth.

        In a sparse cloud, far points show between near ones. A larger `point_size` closes those gaps.

        It waits for the GPU, unless the points are a `Cloud` and the matrices are on the host. In a CUDA
        graph it never waits, and a changed array fails an assert on the GPU.
        """
        place, lend = self._place, self._place.lend_own
        flags = place.empty((*self.depth.shape[:-2], self._rows()), bool)
        cameras = _lend(place, self._cameras)
        _core.find_visible(
            self._lent_points(), cameras, lend(self.depth), float(tolerance), lend(flags), place.stream()
        )
        self._require_unchanged(cameras)
        return flags

    def why_empty(self) -> str | None:
        """Why no point landed, such as that all are behind the camera; None if some did.

        For a stack, it has a line for each camera that sees nothing. It waits for the GPU.
        """
        cameras = _lend(self._place, self._cameras)
        reasons = _core.why_empty(self._lent_points(), cameras, self._point_size, self._place.stream())
        self._require_unchanged(cameras)
        if self.depth.ndim == 3:
            reasons = [f"camera {number}: {reason}" for number, reason in enumerate(reasons) if reason]
        return "\n".join(reasons) or None

    def __repr__(self) -> str:
        return (
            f"<Projection of {self._rows()} points, with depth and index of shape {tuple(self.depth.shape)}>"
        )

    def _require_unchanged(self, cameras: _core.Cameras) -> None:
        if self._checksums is not None:
            checksums = self._place.lend_own(self._checksums)
            _core.require_unchanged(self._lent_points(), cameras, checksums, self._place.stream())

    def _rows(self) -> int:
        return len(self._points if self._cloud is None else self._cloud)

    def _lent_points(self) -> object:
        return self._place.lend_own(self._points) if self._cloud is None else self._cloud._prepared()


def project(
    points: Array,
    K: Array,
    world_to_camera: Array = None,
    *,
    size: Sequence[int],
    point_size: int = 1,
    distortion: Array = None,
    fisheye: bool = False,
) -> Projection:
    """Finds each pixel's nearest point, exactly. For points that stay the same, a `Cloud` is faster.

    Camera space is x right, y down, z forward, and a point lands on the pixel floor(fx*x/z + cx + 0.5),
    floor(fy*y/z + cy + 0.5). The results are of the points' kind and on their device. On a GPU the work is
    queued on the current stream.

    Args:
        points: (N, 3) float32 or float64. Rows that are not finite are skipped, and keep their numbers.
        K: (3, 3), or a stack (B, 3, 3). Like the other matrices, it is on the host or with the points.
        world_to_camera: (4, 4) or (3, 4), or a stack of them. Without it the points are in camera space.
        size: (width, height).
        point_size: The side of the square that a point covers, from 1 to 64 pixels.
        distortion: OpenCV's 4, 5, 8, 12 or 14 coefficients, or a row of them for each camera of a stack.
        fisheye: Uses the model of `cv2.fisheye`, which has 4 coefficients.

    Raises:
        TypeError: An array has the wrong type.
        ValueError: An array has the wrong shape or device, or a matrix on the host is no camera's.
    """
    place, array = place_of("points", points)
    return Projection(place, array, None, (size, K, world_to_camera, distortion, fisheye), point_size)


def unproject(
    depth: Array, K: Array, world_to_camera: Array = None, *, distortion: Array = None, fisheye: bool = False
) -> Array:
    """The point that each pixel of a depth image shows. The cameras are as for `project`.

    Args:
        depth: (H, W) or (B, H, W) camera-space z, as float32 or float64.

    Returns:
        (H, W, 3) or (B, H, W, 3) of the depth's type, in the world, or in camera space without a pose. It is
        NaN where the depth is not positive and finite, so `reshape(-1, 3)` keeps a row for each pixel.
    """
    place, array = place_of("depth", depth)
    lend = place.lend_own
    if array.ndim not in (2, 3) or 0 in array.shape[-2:]:
        raise ValueError(f"depth: expected (H, W) or (B, H, W), found the shape {tuple(array.shape)}")
    if array.ndim == 3 and array.shape[2] == 1:
        raise ValueError(
            f"depth: expected no axis of channels, found the shape {tuple(array.shape)}; drop the last"
        )
    size: Any = array.shape[-1], array.shape[-2]
    cameras = _lend(place, (size, K, world_to_camera, distortion, fisheye))
    points = place.empty(cameras.unprojected_shape(lend(array)), array.dtype)
    _core.unproject(lend(array), cameras, lend(points), place.stream())
    return points
