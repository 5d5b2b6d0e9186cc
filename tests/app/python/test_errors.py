import numpy as np
import pytest
from oracle import K, pose

import pixelrace as pr

POINTS = np.ones((5, 3), np.float32)
GOOD = {"points": POINTS, "K": K, "world_to_camera": pose(), "size": (8, 6)}


@pytest.mark.parametrize(
    ("wrong", "error", "words"),
    [
        (
            {"points": np.ones((5, 4))},
            ValueError,
            r"points: expected \(N, 3\), such as the first three.*\(5, 4\)",
        ),
        ({"points": POINTS.T}, ValueError, "the transpose"),
        ({"points": np.ones(3)}, ValueError, r"found the shape \(3,\)"),
        ({"points": POINTS.astype(int)}, TypeError, "points: expected float32 or float64, found int64"),
        ({"points": POINTS.astype(np.float16)}, TypeError, "found float16"),
        ({"points": "scan.laz"}, TypeError, "points: expected a NumPy, PyTorch or CuPy array.*found str"),
        ({"points": None}, TypeError, "points: expected"),
        ({"points": [[1, 2, 3], [1, 2]]}, ValueError, "points: expected"),
        ({"K": None}, TypeError, "K: expected"),
        ({"K": [500, 500, 320, 240]}, ValueError, r"K: expected \(3, 3\) or \(B, 3, 3\)"),
        ({"K": K.T}, ValueError, "K: .*transposed"),
        ({"K": K * [[0], [1], [1]]}, ValueError, "focal lengths"),
        ({"world_to_camera": pose().T}, ValueError, "world_to_camera: .*transposed"),
        ({"world_to_camera": np.eye(3)}, ValueError, r"world_to_camera: expected \(4, 4\)"),
        ({"world_to_camera": [pose(), pose() * np.nan]}, ValueError, "camera 1: expected finite"),
        ({"K": [K] * 2, "world_to_camera": [pose()] * 3}, ValueError, "one for each of the 2 in K"),
        ({"size": 640}, TypeError, r"size: expected \(width, height\)"),
        ({"size": (8.5, 6)}, TypeError, "whole pixels"),
        ({"size": (0, 6)}, ValueError, "positive"),
        ({"size": (100_000, 6)}, ValueError, "past the limits"),
        ({"point_size": 0}, ValueError, "point_size: expected 1 to 64"),
        ({"point_size": 1.5}, TypeError, "point_size: expected"),
        ({"distortion": [0.1, 0, 0]}, ValueError, "4, 5, 8, 12 or 14"),
        ({"distortion": np.zeros(5), "fisheye": True}, ValueError, "a fisheye's 4"),
        ({"distortion": np.zeros((2, 5))}, ValueError, "each camera of a stack"),
    ],
)
def test_project_says_what_it_expected(wrong, error, words):
    with pytest.raises(error, match=words):
        pr.project(**GOOD | wrong)


def test_the_other_calls_say_what_they_expected(kind):
    out = pr.project(**GOOD | {"points": kind.put(POINTS)})
    with pytest.raises(ValueError, match="a row for each of the 5 points"):
        out.gather(np.ones((4, 3)))
    with pytest.raises(ValueError, match="tolerance: expected 0 or more"):
        out.visible(-1)
    with pytest.raises(TypeError, match="depth: expected float32 or float64, found int16"):
        pr.unproject(kind.put(np.ones((6, 8), np.int16)), K)
    with pytest.raises(ValueError, match=r"depth: expected \(H, W\)"):
        pr.unproject(kind.put(np.ones(8)), K)
    with pytest.raises(ValueError, match="no axis of channels"):
        pr.unproject(kind.put(np.ones((6, 8, 1))), K)
    with pytest.raises(ValueError, match="one for each of the 2 cameras"):
        pr.unproject(kind.put(np.ones((3, 6, 8))), [K, K])
    with pytest.raises(ValueError, match=r"backend: expected auto\|cuda\|cpu"):
        pr.Cloud(kind.put(POINTS), backend="gpu")
    with pytest.raises(ValueError, match="colours: expected a row for each"):
        pr.Cloud(kind.put(POINTS), np.ones((4, 3)))


def test_arrays_on_a_gpu_do_not_follow_points_to_the_host(gpu_kind):
    with pytest.raises(
        ValueError, match=r"K: expected it with the other arrays on the CPU, found it on GPU 0"
    ):
        pr.project(**GOOD | {"K": gpu_kind.put(K)})
    with pytest.raises(ValueError, match="features: expected it with the other arrays on the CPU"):
        pr.project(**GOOD).gather(gpu_kind.put(POINTS))
    with pytest.raises(ValueError, match="stay there"):
        pr.Cloud(gpu_kind.put(POINTS), backend="cpu")


def test_a_bad_matrix_on_a_gpu_draws_nothing_and_says_why(gpu_kind):
    out = pr.project(gpu_kind.put(np.float32([[0, 0, 1]])), gpu_kind.put(K.T), size=(8, 6))
    assert gpu_kind.get(out.index).max() == -1 and "transposed" in out.why_empty()
