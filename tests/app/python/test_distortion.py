import numpy as np
import pytest
from oracle import assert_matches, blob, pose

import pixelrace as pr

SIZE = (640, 480)
K = np.array([[520.0, 0, 321.3], [0, 515.0, 238.9], [0, 0, 1]])
WIDE = np.array([[190.0, 0, 321.3], [0, 191.0, 238.9], [0, 0, 1]])
COEFFICIENTS = np.array(
    [-0.28, 0.09, 1e-3, -2e-3, 0.01, 0.05, -0.01, 4e-3, 2e-3, -1e-3, 1e-3, 5e-4, 0.02, -0.03]
)
FISHEYE = np.array([0.04, -0.01, 3e-3, -4e-4])
LENSES = [(K, COEFFICIENTS[:n], False) for n in (4, 5, 8, 12, 14)] + [(WIDE, FISHEYE, True)]


@pytest.mark.parametrize(("K", "coefficients", "fisheye"), LENSES)
def test_matches_opencv(kind, rng, K, coefficients, fisheye):
    cv2 = pytest.importorskip("cv2")
    points, camera = blob(rng, 200_000, np.float64), pose()
    seen = points @ camera[:3, :3].T + camera[:3, 3]
    # OpenCV also lands points that are behind the camera, or so far out that its polynomial has turned back.
    kept = (seen[:, 2] > 0) & (fisheye | (np.hypot(seen[:, 0], seen[:, 1]) < 1.5 * seen[:, 2]))
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    turn = cv2.Rodrigues(camera[:3, :3])[0]
    u, v = project(points[kept, None], turn, camera[:3, 3].copy(), K, coefficients)[0].reshape(-1, 2).T
    out = pr.project(kind.put(points[kept]), K, camera, size=SIZE, distortion=coefficients, fisheye=fisheye)
    assert_matches(kind.get(out.depth), kind.get(out.index), (u, v, seen[kept, 2]), SIZE)


@pytest.mark.parametrize(("K", "coefficients", "fisheye"), LENSES)
def test_every_route_gives_the_same_bytes(kind, rng, K, coefficients, fisheye):
    points, lens = blob(rng, 200_000), {"size": SIZE, "fisheye": fisheye}
    expected = pr.project(points, K, pose(), distortion=coefficients, **lens)
    cloud = pr.Cloud(kind.put(points))
    for form in coefficients[None], coefficients[:, None], kind.put(coefficients):
        for out in (
            pr.project(kind.put(points), K, pose(), distortion=form, **lens),
            cloud.project(K, pose(), distortion=form, **lens),
        ):
            assert np.array_equal(kind.get(out.index), expected.index)
            assert np.array_equal(kind.get(out.visible(0.1)), expected.visible(0.1))


@pytest.mark.parametrize(("K", "coefficients", "fisheye"), LENSES)
def test_unprojected_pixels_land_on_themselves(kind, rng, K, coefficients, fisheye):
    lens = {"distortion": coefficients, "fisheye": fisheye}
    points = pr.unproject(kind.put(rng.uniform(1, 5, SIZE[::-1])), K, pose(), **lens)
    has_ray = np.isfinite(kind.get(points)[..., 0])
    # A fisheye's corners look backwards, where there is no depth.
    v, u = np.indices(has_ray.shape)
    assert has_ray[np.hypot(u - 321, v - 239) < (300 if fisheye else 500)].all()
    index = kind.get(pr.project(points.reshape(-1, 3), K, pose(), size=SIZE, **lens).index)
    assert np.array_equal(index, np.where(has_ray, v * SIZE[0] + u, -1))


@pytest.mark.parametrize(("coefficients", "far_out"), [([-0.3, 0, 0, 0], 1.8), ([0, 0, 0, 0.01], -33.3)])
def test_a_point_far_outside_does_not_fold_back_into_view(coefficients, far_out):
    out = pr.project([[far_out, 0, 1], [0.1, 0, 1]], K, size=SIZE, distortion=coefficients)
    assert out.visible().tolist() == [False, True]


def test_each_camera_of_a_stack_may_have_its_own_lens(kind, rng):
    points, lenses = blob(rng), np.array([COEFFICIENTS[:5], -0.5 * COEFFICIENTS[:5]])
    index = kind.get(pr.project(kind.put(points), np.array([K, K]), size=SIZE, distortion=lenses).index)
    for own, lens in zip(index, lenses, strict=True):
        assert np.array_equal(own, pr.project(points, K, size=SIZE, distortion=lens).index)
