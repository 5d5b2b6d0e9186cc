"""Projects a KITTI sweep into the left colour camera, and saves its sparse depth and reflectance.

python lidar_into_camera.py velodyne/000000.bin calib/000000.txt maps.npz
"""

import sys

import numpy as np

import pixelrace as pr

sweep_file, calibration_file, result_file = sys.argv[1:]
sweep = np.fromfile(sweep_file, np.float32).reshape(-1, 4)
camera = pr.read_calibration(calibration_file)

points, size = sweep[:, :3], (1242, 375)
out = camera.project(points, size=size)
if reason := out.why_empty():
    sys.exit(reason)
np.savez(result_file, depth=out.depth, reflectance=out.gather(sweep[:, 3]))

# The lidar sits above the camera and sees over things. Larger points close the gaps that those show in.
visible = camera.project(points, size=size, point_size=7).visible(tolerance=1.0)
print(
    f"{np.count_nonzero(out.depth)} pixels have depth; the camera sees {visible.sum()} of {len(sweep)} points"
)
