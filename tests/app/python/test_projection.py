import doctest

import numpy as np
import pytest
from oracle import SIZE, K, assert_matches, blob, landing, maps, pose

import pixelrace as pr

AXIS = [[100, 0, 1], [0, 100, 1], [0, 0, 1]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("point_size", [1, 2, 5])
def test_matches_the_oracle(kind, rng, dtype, point_size):
    points = blob(rng, 60_000 // point_size**2, dtype)
    out = pr.project(kind.put(points), K, pose(), size=SIZE, point_size=point_size)
    landed = landing(points, K, pose())
    assert_matches(kind.get(out.depth), kind.get(out.index), landed, point_size=point_size)


def test_keeps_a_surveys_digits(kind, rng):
    far = np.array([512_345.678, 5_432_109.876, 321.0])
    points, camera = blob(rng, dtype=np.float64) + far, pose(eye=far - [0, 0, 1])
    out = pr.project(kind.put(points), K, camera, size=SIZE)
    assert_matches(kind.get(out.depth), kind.get(out.index), landing(points, K, camera))


def test_takes_skew_a_mirror_and_a_pose_of_three_rows(kind, rng):
    points, odd = blob(rng), K * [[1], [-1], [1]] + [[0, 7, 0], [0, 0, 120], [0, 0, 0]]
    out = pr.project(kind.put(points), odd, pose()[:3], size=SIZE)
    assert_matches(kind.get(out.depth), kind.get(out.index), landing(points, odd, pose()))


def test_a_border_belongs_to_the_next_pixel():
    points = [[-0.5, 0, 1], [0.5, 0, 1], [2.5, 0, 1], [-0.51, 0, 0.5]]
    assert pr.project(points, np.eye(3), size=(3, 1)).index.tolist() == [[0, 1, -1]]


def test_the_lowest_row_wins_a_tie(kind):
    points = np.tile(np.float32([0, 0, 2]), (300_000, 1))
    points[:1234, 2] = 3
    out = pr.project(kind.put(points), AXIS, size=(3, 3))
    assert kind.get(out.index).tolist() == [[-1, -1, -1], [-1, 1234, -1], [-1, -1, -1]]
    assert kind.get(out.depth).tolist() == [[0, 0, 0], [0, 2, 0], [0, 0, 0]]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.parametrize("axis", range(3))
def test_rows_that_are_not_finite_keep_their_numbers(kind, bad, axis):
    points = np.array([[0, 0, 1], [0, 0, 2.0]])
    points[0, axis] = bad
    for out in (
        pr.project(kind.put(points), AXIS, size=(3, 3)),
        pr.Cloud(kind.put(points)).project(AXIS, size=(3, 3)),
    ):
        assert sorted(kind.get(out.index).flat)[-2:] == [-1, 1]
        assert kind.get(out.visible(np.inf)).tolist() == [False, True]


def test_strides_and_precision_change_nothing(kind, rng):
    points = blob(rng)
    expected = pr.project(points, K, pose(), size=SIZE)
    wide = kind.put(np.repeat(np.repeat(points, 2, axis=0), 2, axis=1))
    sweep = kind.put(np.c_[points, points[:, 0]])
    forms = [wide[::2, ::2], sweep[:, :3], kind.put(points.T.copy()).T, kind.put(points.astype(np.float64))]
    if not kind.name.startswith("torch"):
        forms.append(kind.put(points[::-1, ::-1].copy())[::-1, ::-1])
    for form in forms:
        for out in pr.project(form, K, pose(), size=SIZE), pr.Cloud(form).project(K, pose(), size=SIZE):
            assert np.array_equal(kind.get(out.depth), expected.depth)
            assert np.array_equal(kind.get(out.index), expected.index)


def test_takes_what_numpy_users_really_hold(rng):
    points = blob(rng, 5000)
    expected = pr.project(points, K, pose(), size=SIZE).index
    records = np.zeros(len(points), [("xyz", "<f4", 3), ("ring", "<u2")])
    records["xyz"] = points
    read_only = np.frombuffer(points.tobytes(), np.float32).reshape(-1, 3)
    for form in records["xyz"], points.astype(">f4"), read_only, points.tolist():
        assert np.array_equal(pr.project(form, K.tolist(), pose(), size=np.array(SIZE)).index, expected)
    masked = np.ma.masked_array([[0, 0, 1.0], [0, 0, 2]], [[1, 1, 1], [0, 0, 0]])
    assert pr.project(masked, np.array(AXIS), size=(3, 3)).index.max() == 1


def test_a_matrix_gives_the_same_however_it_is_stored(rng):
    points, lens = blob(rng, 5000), np.array([[150.0, 0, 80], [0, 140, 60], [0, 0, 1]])
    expected = pr.project(points, lens.tolist(), pose().tolist(), size=list(SIZE)).index
    records = np.zeros(3, [("tag", "u1"), ("row", "<f8", 3)])
    records["row"] = lens
    shifted = np.frombuffer(b"\0" + lens.tobytes(), offset=1).reshape(3, 3)
    typed = [lens.astype(dtype) for dtype in ("f4", "f8", ">f8", "i4", "u1")]
    for form in *typed, records["row"], shifted, np.asfortranarray(lens), np.ma.masked_array(lens):
        assert np.array_equal(pr.project(points, form, pose(), size=SIZE).index, expected)


@pytest.mark.parametrize("count", [0, 1, 3, 70])
@pytest.mark.parametrize("point_size", [1, 3])
def test_a_stack_is_its_cameras_one_by_one(kind, rng, count, point_size):
    points = blob(rng, 20_000)
    poses = np.array([pose(turn=(0.1, 0.02 * i, 0.2)) for i in range(count)]).reshape(-1, 4, 4)
    lenses = np.array([K + np.diag([i, i, 0]) for i in range(count)]).reshape(-1, 3, 3)
    given = kind.put(points)
    for lens, camera in (K, poses), (lenses, pose()), (lenses, poses), (K[None], poses):
        out = pr.project(given, lens, camera, size=SIZE, point_size=point_size)
        depth, index = kind.get(out.depth), kind.get(out.index)
        assert depth.shape == index.shape == (count, 120, 160)
        for i in range(0, count, 23 if count > 3 else 1):
            own = np.broadcast_to(lens, (count, 3, 3))[i], np.broadcast_to(camera, (count, 4, 4))[i]
            one = pr.project(points, *own, size=SIZE, point_size=point_size)
            assert np.array_equal(depth[i], one.depth) and np.array_equal(index[i], one.index)


def test_cameras_may_be_with_the_points(kind, rng):
    points, poses = blob(rng), np.float32([pose(), pose(turn=(0, 0.3, 0))])
    for camera in poses, poses[0]:
        expected = pr.project(points, K, camera, size=SIZE).index
        for lens, given in (kind.put(K), kind.put(camera)), (K, kind.put(camera)), (kind.put(K), camera):
            assert np.array_equal(
                kind.get(pr.project(kind.put(points), lens, given, size=SIZE).index), expected
            )
    whole = pr.project(kind.put(np.float32([[0, 0, 1]])), kind.put(np.array(AXIS)), size=(3, 3))
    assert kind.get(whole.index)[1, 1] == 0


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((), np.int64), ((3,), np.uint8), ((2, 5), np.float32), ((4,), np.float16), ((), bool)],
)
def test_gathers_features(kind, rng, shape, dtype):
    points = blob(rng, 9000)
    features = rng.integers(0, 100, (len(points), *shape)).astype(dtype)
    out = pr.project(kind.put(points), K, np.array([pose(), np.eye(4)]), size=SIZE)
    index = kind.get(out.index)
    expected = features[index]
    expected[index < 0] = 1
    for given in kind.put(features), features:
        image = kind.get(out.gather(given, fill=1))
        assert image.dtype == dtype and np.array_equal(image, expected)


def test_a_gradient_flows_through_gathering():
    torch = pytest.importorskip("torch")
    points = torch.tensor([[0, 0, 2.0], [0, 0, 1]], requires_grad=True)
    pr.project(points, AXIS, size=(3, 3), point_size=2).gather(points[:, 2]).sum().backward()
    assert points.grad.tolist() == [[0, 0, 0], [0, 0, 4]]


@pytest.mark.parametrize("tolerance", [0, 0.5])
@pytest.mark.parametrize("point_size", [1, 3])
def test_visible_points_are_near_their_pixels_depth(kind, rng, tolerance, point_size):
    points = blob(rng, 30_000)
    cameras = np.array([pose(), np.eye(4)])
    out = pr.project(kind.put(points), K, cameras, size=SIZE, point_size=point_size)
    for camera, flags in zip(cameras, kind.get(out.visible(tolerance)), strict=True):
        u, v, z = landing(points, K, camera)
        x, y = np.floor(u + 0.5).astype(int), np.floor(v + 0.5).astype(int)
        inside = (z > 0) & (x >= 0) & (x < SIZE[0]) & (y >= 0) & (y < SIZE[1])
        front = maps(u, v, z, SIZE, point_size)[0][y * inside, x * inside]
        assert flags.dtype == bool and 500 < flags.sum() < inside.sum()
        assert (flags != (inside & (z <= front + tolerance))).sum() <= 4


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        ([[0, 0, -1], [0, 0, 0]], "all points are behind the camera"),
        ([[9, 0, 1]], "all points are outside the image"),
        ([[np.nan, 0, 1]], "all points are NaN"),
        (
            [[9, 0, 1], [0, 0, -1], [0, 0, -2]],
            "2 of 3 points are behind the camera, 1 of 3 points are outside",
        ),
        (np.zeros((0, 3)), "there are no points"),
    ],
)
def test_an_empty_result_says_why(kind, points, reason):
    points = kind.put(np.float32(points))
    for out in pr.project(points, AXIS, size=(3, 3)), pr.Cloud(points).project(AXIS, size=(3, 3)):
        assert kind.get(out.index).max() == -1 and out.why_empty().startswith(reason)


def test_only_the_empty_cameras_of_a_stack_are_named():
    turned = np.diag([-1.0, 1, -1, 1])
    assert pr.project([[0, 0, 1]], AXIS, size=(3, 3)).why_empty() is None
    reasons = pr.project([[0, 0, 1]], AXIS, [np.eye(4), turned], size=(3, 3)).why_empty()
    assert reasons.startswith("camera 1: all points are behind") and "\n" not in reasons


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_unprojecting_undoes_projecting(kind, rng, dtype):
    depth = rng.uniform(1, 5, (2, 120, 160)).astype(dtype)
    depth[:, 5, :4] = 0, -1, np.nan, np.inf
    cameras, skewed = np.array([pose(), pose(turn=(1, 0, 0))]), K + np.diag([3, 0], 1)
    points = kind.get(pr.unproject(kind.put(depth), skewed, cameras))
    assert points.shape == (2, 120, 160, 3) and points.dtype == dtype
    assert np.array_equal(np.isnan(points).all(-1), ~(np.isfinite(depth) & (depth > 0)))
    for image, places, camera in zip(depth, points, cameras, strict=True):
        u, v, z = landing(places.reshape(-1, 3), skewed, camera)
        rows = np.flatnonzero(np.isfinite(z))
        close = 1e-3 if dtype == np.float32 else 1e-10
        np.testing.assert_allclose(
            [u[rows], v[rows], z[rows]], [rows % 160, rows // 160, image.flat[rows]], atol=close
        )
    one_image = kind.get(pr.unproject(kind.put(depth[0]), skewed, cameras))
    one_camera = kind.get(pr.unproject(kind.put(depth), skewed, cameras[0]))
    assert one_image.shape == one_camera.shape == points.shape
    assert np.array_equal(one_image[0], points[0], equal_nan=True)
    assert np.array_equal(one_camera[0], points[0], equal_nan=True)


def test_the_packages_own_example():
    assert doctest.testmod(pr) == (0, 3)
