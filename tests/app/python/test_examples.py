import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[3] / "examples/python"


def run(name, *files):
    return subprocess.run(
        [sys.executable, EXAMPLES / name, *files], check=True, capture_output=True, text=True
    ).stdout


def test_a_lidar_sweep_into_a_camera(tmp_path):
    # Ahead, hidden behind that, to the left, and behind the car.
    sweep = [[10, 0, 0, 0.25], [20, 0.06, 0.02, 0.5], [10, 2, 0, 0.75], [-10, 0, 0, 1]]
    np.float32(sweep).tofile(tmp_path / "sweep.bin")
    (tmp_path / "calib.txt").write_text(
        "P2: 700 0 600 70 0 700 180 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\n"
        "Tr_velo_to_cam: 0 -1 0 -0.1 0 0 -1 0 1 0 0 0\n\n"
    )
    said = run("lidar_into_camera.py", *(tmp_path / name for name in ("sweep.bin", "calib.txt", "maps.npz")))
    assert said == "3 pixels have depth; the camera sees 2 of 4 points\n"
    maps = np.load(tmp_path / "maps.npz")
    assert maps["depth"][180, [600, 460]].tolist() == [10, 10] and maps["depth"][179, 598] == 20
    assert maps["reflectance"][180, [600, 460]].tolist() == [0.25, 0.75]


def test_an_rgbd_frame_into_a_second_camera(tmp_path):
    image = pytest.importorskip("PIL.Image")
    # From 10 cm to the right, a wall at 5.25 m moves 10 pixels and a red post at 1.05 m moves 50.
    depth, colour = np.full((480, 640), 5250, np.uint16), np.full((480, 640, 3), 200, np.uint8)
    depth[:, 300:320], colour[:, 300:320] = 1050, (255, 0, 0)
    depth[0] = 0
    image.fromarray(depth).save(tmp_path / "depth.png")
    image.fromarray(colour).save(tmp_path / "colour.png")
    said = run(
        "rgbd_into_second_camera.py", *(tmp_path / name for name in ("colour.png", "depth.png", "second.png"))
    )
    assert said == f"the second camera sees {479 * 610} of {479 * 640} points\n"
    expected = np.full((640, 3), 200)
    expected[250:270], expected[290:310], expected[630:] = (255, 0, 0), 0, 0
    assert np.array_equal(np.asarray(image.open(tmp_path / "second.png"))[240], expected)
