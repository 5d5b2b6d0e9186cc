"""The geometry in float64 NumPy, written apart from the kernels, and scenes to try it on."""

import numpy as np

SIZE = (160, 120)
K = np.array([[140.0, 0, 79.5], [0, 135.0, 60.25], [0, 0, 1]])


def rotation(vector):
    angle = np.linalg.norm(vector)
    x, y, z = np.asarray(vector) / angle
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def pose(turn=(0.1, -0.2, 0.3), eye=(0.3, -0.2, -1.0)):
    matrix = np.eye(4)
    matrix[:3, :3] = rotation(turn)
    matrix[:3, 3] = -matrix[:3, :3] @ eye
    return matrix


def blob(rng, count=60_000, dtype=np.float32):
    """Some of it is behind the camera, and some beside the image."""
    return (rng.normal(size=(count, 3)) * [2, 2, 2.5] + [0, 0, 4]).astype(dtype)


def landing(points, K, world_to_camera):
    """u, v and depth, with pixel centres on whole numbers."""
    seen = points.astype(np.float64) @ world_to_camera[:3, :3].T + world_to_camera[:3, 3]
    with np.errstate(all="ignore"):
        pixels = seen @ K.T / seen[:, 2:]
    return pixels[:, 0], pixels[:, 1], seen[:, 2]


def maps(u, v, z, size, point_size=1):
    depth, index = np.zeros(size[::-1]), np.full(size[::-1], -1)
    rows = np.flatnonzero((z > 0) & (np.abs(u) < 1e6) & (np.abs(v) < 1e6))
    steps = np.arange(point_size) - (point_size - 1) // 2
    rows, dx, dy = (each.ravel() for each in np.meshgrid(rows, steps, steps))
    x, y = np.floor(u[rows] + 0.5).astype(int) + dx, np.floor(v[rows] + 0.5).astype(int) + dy
    inside = (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1])
    rows, pixels = rows[inside], (y * size[0] + x)[inside]
    order = np.lexsort((rows, z[rows], pixels))
    pixels, first = np.unique(pixels[order], return_index=True)
    index.flat[pixels] = rows[order][first]
    depth.flat[pixels] = z[index.flat[pixels]]
    return depth, index


def assert_matches(depth, index, landed, size=SIZE, point_size=1, border=1e-3):
    """A pixel may differ only if one of its two winners lies on a pixel's border, or they all but tie."""
    u, v, z = landed
    expected = maps(u, v, z, size, point_size)[1]
    assert (expected >= 0).any()
    assert depth.dtype == np.float32 and index.dtype == np.int64
    assert np.array_equal(depth > 0, index >= 0) and index.min() >= -1 and depth.min() >= 0
    np.testing.assert_allclose(depth[index >= 0], z[index[index >= 0]], rtol=1e-6, atol=1e-6)
    with np.errstate(invalid="ignore"):
        on_border = np.append((np.abs(u % 1 - 0.5) < border) | (np.abs(v % 1 - 0.5) < border), False)
    found, wanted = index[index != expected], expected[index != expected]
    tied = (found >= 0) & (wanted >= 0) & np.isclose(z[found], z[wanted], rtol=5e-7, atol=0)
    assert (on_border[found] | on_border[wanted] | tied).all()
    assert len(found) <= 0.002 * index.size + point_size
