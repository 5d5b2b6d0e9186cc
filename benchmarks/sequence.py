"""Times `render` on a sequence, beside a loop that only reads and writes the same kinds of file.

python benchmarks/sequence.py PIXELRACE KITTI_FOLDER

The folder holds velodyne, calib and image_2. Its frames are repeated to make up the number.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

ENDINGS = {"velodyne": ".bin", "calib": ".txt", "image_2": ".png"}


def repeat_frames(source: Path, folder: Path, count: int) -> None:
    names = sorted(sweep.stem for sweep in (source / "velodyne").glob("*.bin"))
    for kind, ending in ENDINGS.items():
        (folder / kind).mkdir()
        for frame in range(count):
            (folder / kind / f"{frame:06}{ending}").symlink_to(
                source / kind / (names[frame % len(names)] + ending)
            )


def render(program: str, folder: Path, flags: list[str]) -> tuple[float, float]:
    """The seconds, and the peak memory in MB."""
    command = [program, "render", "velodyne", "--calibration", "calib", *flags]
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, env=os.environ | {"XDG_CONFIG_HOME": str(folder)})
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0 or len(list(folder.glob("out-*"))) != len(list(folder.glob("velodyne/*"))):
        sys.exit("render did not write every frame")
    return seconds, usage.ru_maxrss / 1e3


def read_and_write(folder: Path, has_photo: bool) -> float:
    depth = np.zeros((375, 1242), np.float32)
    start = time.perf_counter()
    for sweep in sorted((folder / "velodyne").iterdir()):
        np.fromfile(sweep, np.float32)
        if has_photo:
            Image.open(folder / "image_2" / f"{sweep.stem}.png").save(
                folder / f"{sweep.stem}.png", compress_level=1
            )
        else:
            np.save(folder / f"{sweep.stem}.npy", depth)
    return time.perf_counter() - start


def main() -> None:
    program, source = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
    jobs = {
        "depth": ["--size", "1242x375", "--depth-out", "out.npy"],
        "photo": ["--photo", "image_2", "-o", "out.png"],
    }
    print("job    frames  render s  peak MB  only reading and writing s")
    for job, flags in jobs.items():
        for count in (100, 1000):
            with tempfile.TemporaryDirectory() as name:
                repeat_frames(source, Path(name), count)
                seconds, peak = render(program, Path(name), flags)
                floor = read_and_write(Path(name), job == "photo")
                print(f"{job:6} {count:6} {seconds:9.2f} {peak:8.0f} {floor:9.2f}")


if __name__ == "__main__":
    main()
