"""Calibrations from files, frames, and the program's lenses against `project`."""

import numpy as np
import pytest
from PIL import Image

import pixelrace as pr

P2 = np.array([[70, 0, 60.5, 4.4], [0, 72, 18.25, 0.2], [0, 0, 1, 0.003]])
R0 = np.array([[0.96, 0, 0.28], [0, 1, 0], [-0.28, 0, 0.96]])
TR = np.array([[0, -1, 0, 0.02], [0, 0, -1, -0.08], [1, 0, 0, -0.27]])
SIZE = (120, 40)


@pytest.fixture
def kitti(tmp_path):
    for folder in ("velodyne", "calib", "image_2"):
        (tmp_path / folder).mkdir()
    matrices = {"P2": P2, "R0_rect": R0, "Tr_velo_to_cam": TR}
    text = "".join(f"{name}: {' '.join(map(str, matrix.ravel()))}\n" for name, matrix in matrices.items())
    for frame in range(2):
        sweep = np.random.default_rng(frame).uniform((-30, -30, -2, 0), (30, 30, 1, 1), (8000, 4))
        sweep.astype(np.float32).tofile(tmp_path / f"velodyne/{frame:06}.bin")
        (tmp_path / f"calib/{frame:06}.txt").write_text(text)
        Image.new("RGB", SIZE, (9, 9, frame)).save(tmp_path / f"image_2/{frame:06}.png")
    return tmp_path


def test_kittis_matrices_are_multiplied_out(kitti):
    camera = pr.read_calibration(kitti / "calib/000000.txt")
    assert camera.size is None
    assert camera.distortion is None
    np.testing.assert_array_equal(camera.K, P2[:, :3])
    whole = P2 @ np.vstack([R0 @ TR, [0, 0, 0, 1]])
    np.testing.assert_allclose(camera.K @ camera.world_to_camera[:3], whole, atol=1e-12)
    with pytest.raises(ValueError, match="give size"):
        camera.project(np.zeros((1, 3)))
    with pytest.raises(RuntimeError, match="P3"):
        pr.read_calibration(kitti / "calib/000000.txt", camera=3)
    with pytest.raises(FileNotFoundError):
        pr.read_calibration(kitti / "none.txt")


def test_frames_are_drawn_on_their_photographs(kitti):
    frames = pr.frames(kitti / "velodyne", calibration=kitti / "calib", photo=kitti / "image_2")
    assert [frame.name for frame in frames] == ["000000", "000001"]
    for number, frame in enumerate(frames):
        depth = frame.calibration.project(pr.load(frame.cloud), size=SIZE).depth
        picture = np.asarray(pr.render(frame.cloud, calibration=frame.calibration, photo=frame.photo))
        assert np.count_nonzero(depth) > 500
        assert np.count_nonzero((picture[..., :3] == (9, 9, number)).all(axis=2) != (depth == 0)) <= 2
        from_files = pr.render(frame.cloud, calibration=kitti / "calib", photo=kitti / "image_2")
        np.testing.assert_array_equal(from_files, picture)


def test_sweeps_are_not_merged_without_asking(kitti):
    with pytest.raises(ValueError, match="on top of one another"):
        pr.load(kitti / "velodyne")
    assert len(pr.load(kitti / "velodyne", merge=True)) == 16000
    with pytest.raises(ValueError, match="2 frames"):
        pr.render(kitti / "velodyne", calibration=kitti / "calib", size=SIZE)
    assert np.asarray(pr.render(kitti / "velodyne", merge=True, size=SIZE)).shape == (40, 120, 4)


def test_a_colmap_model_gives_a_frame_for_each_image(tmp_path):
    (tmp_path / "cameras.txt").write_text("1 RADIAL 32 24 40 16.5 12.5 -0.1 0.01\n")
    (tmp_path / "images.txt").write_text("4 1 0 0 0 0 0 1 1 b.jpg\n\n2 0 0 0 1 0 0 3 1 my a.jpg\n\n")
    assert [frame.name for frame in pr.frames(calibration=tmp_path)] == ["b.jpg", "my a.jpg"]
    with pytest.raises(ValueError, match="2 images"):
        pr.read_calibration(tmp_path)
    camera = pr.read_calibration(tmp_path, 2)
    assert (camera.size, camera.fisheye) == ((32, 24), False)
    np.testing.assert_array_equal(camera.distortion, [-0.1, 0.01, 0, 0])
    assert camera.project(np.zeros((1, 3))).depth[12, 16] == 3
    assert camera.project(np.zeros((1, 3)), size=(96, 72)).depth[37, 49] == 3


@pytest.mark.parametrize(
    ("distortion", "fisheye"),
    [
        (None, False),
        ([-0.3, 0.1, 0.001, -0.002, -0.01], False),
        ([0.2, 0.05, 0.001, 0.002, 0.01, 0.5, 0.1, 0.02, 0.003, 0.001, -0.002, 0.001, 0.02, -0.03], False),
        ([0.05, -0.01, 0.002, 0], True),
    ],
)
def test_render_has_the_lenses_of_project(tmp_path, distortion, fisheye):
    points = np.random.default_rng(1).uniform((-4, -4, -1), (4, 4, 5), (20_000, 3)).astype(np.float32)
    K = np.array([[90, 2, 80.25], [0, 95, 59.5], [0, 0, 1]])
    lens = {"size": (160, 120), "distortion": distortion, "fisheye": fisheye}
    pr.render(points, K, index_out=tmp_path / "index.npy", **lens)
    expected = pr.project(points, K, **lens).index
    assert np.count_nonzero(expected >= 0) > 3000
    assert np.count_nonzero(np.load(tmp_path / "index.npy") != expected) <= 2
