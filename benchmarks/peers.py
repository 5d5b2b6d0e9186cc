"""What people use in place of Pixelrace. Each function makes a call that is ready to be timed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Call = Callable[[], Any]
Matrix = NDArray[np.float64]
Size = tuple[int, int]


def matrices(K: Matrix, poses: Matrix) -> NDArray[np.float32]:
    """(B, 3, 4), with half a pixel added so that a floor rounds."""
    centred = K + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
    return np.asarray(centred @ poses.reshape(-1, 4, 4)[:, :3], np.float32)


def scatter(points: Any, K: Matrix, poses: Matrix, size: Size, compiled: bool) -> Call:
    """A projection, and scatter_reduce on keys that hold the depth above the row."""
    import torch

    (width, height), empty = size, torch.iinfo(torch.int64).max
    area = width * height

    def project(points: Any, cameras: Any) -> tuple[Any, Any]:
        x, y, z = points.unbind(1)
        u, v, depth = (
            row[:, :1] * x + row[:, 1:2] * y + row[:, 2:3] * z + row[:, 3:] for row in cameras.unbind(1)
        )
        u, v = u / depth, v / depth
        seen = (depth > 0) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
        rows = torch.arange(len(points), device=points.device)
        # Points that miss spread over the image with a key that cannot win, so nothing waits for a count.
        pixels = torch.where(seen, v.long() * width + u.long(), rows % area)
        keys = torch.where(seen, depth.view(torch.int32).long() << 32 | rows, empty)
        cells = torch.full((len(cameras), area), empty, device=points.device)
        cells.scatter_reduce_(1, pixels, keys, "amin")
        hit = cells != empty
        return torch.where(hit, cells >> 32, 0).int().view(torch.float32), torch.where(
            hit, cells & 0xFFFFFFFF, -1
        )

    torch.compiler.reset()
    run = torch.compile(project, dynamic=False) if compiled else project
    cameras = torch.tensor(matrices(K, poses), device=points.device)
    return lambda: run(points, cameras)


FUSED = r"""
typedef unsigned long long Cell;
extern "C" __global__ void draw(const float* __restrict__ points, const float4* __restrict__ cameras,
                                Cell* cells) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= POINTS) return;
  const float x = points[3ull * i], y = points[3ull * i + 1], z = points[3ull * i + 2];
  for (int c = 0; c < CAMERAS; ++c) {
    const float4 a = cameras[3 * c], b = cameras[3 * c + 1], d = cameras[3 * c + 2];
    const float depth = d.x * x + d.y * y + d.z * z + d.w, shrink = 1 / depth;
    const float u = (a.x * x + a.y * y + a.z * z + a.w) * shrink;
    const float v = (b.x * x + b.y * y + b.z * z + b.w) * shrink;
    if (!(depth > 0 && u >= 0 && u < WIDTH && v >= 0 && v < HEIGHT)) continue;
    Cell* cell = cells + ((size_t)c * HEIGHT + (int)v) * WIDTH + (int)u;
    const Cell key = (Cell)__float_as_uint(depth) << 32 | i;
    if (key < *cell) atomicMin(cell, key);
  }
}
extern "C" __global__ void resolve(const Cell* __restrict__ cells, float* depth, long long* index) {
  const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= (size_t)CAMERAS * WIDTH * HEIGHT) return;
  const Cell cell = cells[i];
  depth[i] = cell == ~0ull ? 0.0f : __uint_as_float(cell >> 32);
  index[i] = cell == ~0ull ? -1ll : (long long)(unsigned)cell;
}
"""


def fused(points: Any, K: Matrix, poses: Matrix, size: Size) -> Call:
    """One CuPy kernel between a clear and a resolve. Sizes are compiled in, and arrays made beforehand."""
    import cupy

    points, cameras = cupy.from_dlpack(points), cupy.array(matrices(K, poses))
    sizes = {"POINTS": len(points), "CAMERAS": len(cameras), "WIDTH": size[0], "HEIGHT": size[1]}
    module = cupy.RawModule(code=FUSED, options=tuple(f"-D{name}={value}" for name, value in sizes.items()))
    draw, resolve = module.get_function("draw"), module.get_function("resolve")
    count = len(cameras) * size[0] * size[1]
    cells, depth, index = (cupy.empty(count, dtype) for dtype in ("uint64", "float32", "int64"))
    point_blocks, cell_blocks = ((len(points) + 255) // 256,), ((count + 255) // 256,)

    def call() -> tuple[Any, Any]:
        cells.data.memset_async(0xFF, 8 * count)
        draw(point_blocks, (256,), (points, cameras, cells))
        resolve(cell_blocks, (256,), (cells, depth, index))
        return depth, index

    return call


def open3d_depth(points: NDArray[np.float32], K: Matrix, pose: Matrix, size: Size) -> Call:
    """project_to_depth_image, on a cloud that was made beforehand. It gives no index."""
    import open3d

    tensor: Any = open3d.core.Tensor
    cloud, lens, camera = open3d.t.geometry.PointCloud(tensor.from_numpy(points)), tensor(K), tensor(pose)
    return lambda: (cloud.project_to_depth_image(*size, lens, camera, 1.0, 1e9).as_tensor().numpy(), None)
