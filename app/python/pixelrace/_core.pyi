"""The compiled library. An array is a NumPy array or a DLPack capsule, and a stream is an address."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

version: str

class Cameras:
    def __init__(
        self, width: int, height: int, K: object, poses: object, distortion: object, fisheye: bool, /
    ) -> None: ...
    def output_sizes(self, shape_of_points: tuple[int, ...], /) -> tuple[tuple[int, ...], int]: ...
    def unprojected_shape(self, depth: object, /) -> list[int]: ...

def plain_cameras(
    size: object, K: object, poses: object, distortion: object, fisheye: object, /
) -> Cameras | None: ...

class PreparedCloud:
    def __init__(self, points: object, backend: str, stream: int, /) -> None: ...
    def backend(self) -> str: ...
    def copy_points(self, points: object, stream: int, /) -> None: ...

def project(
    points: object,
    cameras: Cameras,
    device: int,
    depth_address: int,
    index_address: int,
    checksums_address: int,
    checksum_count: int,
    point_size: int,
    stream: int,
    /,
) -> None: ...
def require_unchanged(points: object, cameras: Cameras, checksums: object, stream: int, /) -> None: ...
def find_visible(
    points: object, cameras: Cameras, depth: object, tolerance: float, visible: object, stream: int, /
) -> None: ...
def why_empty(points: object, cameras: Cameras, point_size: int, stream: int, /) -> list[str]: ...
def gather(index: object, features: object, image: object, stream: int, /) -> None: ...
def unproject(depth: object, cameras: Cameras, points: object, stream: int, /) -> None: ...
def read_scan(
    paths: Sequence[bytes], fields: Sequence[str], columns: str, withheld: bool, keep_going: bool, /
) -> tuple[
    NDArray[np.float64],
    NDArray[np.uint8] | None,
    dict[str, NDArray[np.float64]],
    tuple[str | None, str | None, str | None, str | None, float],
    list[str],
]: ...
def list_frames(
    paths: Sequence[bytes], calibration: bytes, camera: bytes, photos: bytes, /
) -> list[tuple[str, str, str, tuple[list[float], list[float], int, int, list[float], bool] | None]]: ...
def sweeps_overlap(paths: Sequence[bytes], columns: str, /) -> bool: ...
def decode_png(data: bytes, /) -> NDArray[np.uint8]: ...
