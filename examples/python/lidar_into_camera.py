"""Projects a KITTI sweep into the left colour camera, and saves its sparse depth and reflectance.

python lidar_into_camera.py velodyne/000000.bin calib/000000.txt maps.npz
"""

import sys
from pathlib import Path

import numpy as np

import pixelrace as pr

sweep_file, calibration_file, result_file = sys.argv[1:]
sweep = np.fromfile(sweep_file, np.float32).reshape(-1, 4)
lines = (line.split(":") for line in Path(calibration_file).read_text().splitlines() if line.strip())
calibration = {name: np.array(numbers.split(), float).reshape(3, -1) for name, numbers in lines}

# KITTI's P is K [I | t], for points in the rectified frame of the first camera.
K = calibration["P2"][:, :3]
lidar_to_camera = calibration["R0_rect"] @ calibration["Tr_velo_to_cam"]
lidar_to_camera[:, 3] += np.linalg.solve(K, calibration["P2"][:, 3])

points, size = sweep[:, :3], (1242, 375)
out = pr.project(points, K, lidar_to_camera, size=size)
if reason := out.why_empty():
    sys.exit(reason)
np.savez(result_file, depth=out.depth, reflectance=out.gather(sweep[:, 3]))

# The lidar sits above the camera and sees over things. Larger points close the gaps that those show in.
visible = pr.project(points, K, lidar_to_camera, size=size, point_size=7).visible(tolerance=1.0)
print(
    f"{np.count_nonzero(out.depth)} pixels have depth; the camera sees {visible.sum()} of {len(sweep)} points"
)
